package workers

import (
	"context"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/kube"
	"github.com/docket-queue/docket/internal/observe"
)

const (
	// grace is how long the watches may be broken before the worker counts as lost.
	grace = 2 * time.Second
	// steady is how long a watch must last to count as having worked.
	steady = time.Second
	// silence is how long a server may leave the probe unanswered.
	silence    = 8 * time.Second
	probeEvery = 2 * time.Second
	// lackingEvery is how soon a new CRD or permission is noticed. It costs a
	// request for each lacking kind, and most workers lack a dozen.
	lackingEvery = 5 * time.Second
	reopenAfter  = 50 * time.Millisecond
)

// session is the watches of one connection. It ends at the first fault. Its
// timers never run while it waits for a Sink, so a slow Sink is no fault.
type session struct {
	conn     *connection
	patience time.Duration // for a list
	ctx      context.Context
	fail     context.CancelCauseFunc
	running  sync.WaitGroup
	// Neither has a buffer, which keeps each kind's lists and changes in order.
	lists   chan list
	changes chan change
}

// list is sent once the watch that continues it is open.
type list struct {
	kind    events.Kind
	items   []observe.Seen
	version string
	lacking bool
}

type change struct {
	item    observe.Seen
	deleted bool
}

func startSession(ctx context.Context, conn *connection, kinds []events.Kind, patience time.Duration) *session {
	s := &session{conn: conn, patience: patience, lists: make(chan list), changes: make(chan change)}
	s.ctx, s.fail = context.WithCancelCause(ctx)
	s.running.Go(func() {
		// One request first, so that a dead server costs one socket and the watches share it.
		if err := s.ping(time.Now().Add(silence)); err != nil {
			s.fail(classify(err))
			return
		}
		for _, kind := range kinds {
			s.running.Go((&follower{session: s, kind: kind}).run)
		}
		s.probe()
	})
	return s
}

// stop ends the watches, and leaves the connection open.
func (s *session) stop() {
	s.fail(nil)
	s.running.Wait()
}

func (s *session) ping(deadline time.Time) error {
	ctx, cancel := context.WithDeadline(s.ctx, deadline)
	defer cancel()
	err := s.conn.client.Ping(ctx)
	if apierrors.IsForbidden(err) || apierrors.IsNotFound(err) || apierrors.IsTooManyRequests(err) {
		return nil // it is alive, and the watches will tell the rest
	}
	return err
}

// probe notices a server that is silent without closing anything.
func (s *session) probe() {
	for deadline := time.Now().Add(silence); sleep(s.ctx, probeEvery); {
		if err := s.ping(deadline); err == nil {
			deadline = time.Now().Add(silence)
		} else if time.Until(deadline) < probeEvery+steady {
			s.fail(classify(err))
		}
	}
}

// follower keeps one kind's watch open. It is the kube.Sink of its own cursor.
type follower struct {
	*session
	kind    events.Kind
	pending *list
	worked  bool // some watch has opened
	lacking bool

	opened  time.Time   // of this run's watch, or zero
	overdue *time.Timer // ends the session unless this run's watch opens
}

func (f *follower) run() {
	cursor := f.conn.client.Cursor(f.kind, f)
	var broken time.Time
	for delay := reopenAfter; ; {
		err := f.attempt(cursor)
		if broken.IsZero() || (!f.opened.IsZero() && time.Since(f.opened) > steady) {
			broken, delay = time.Now(), reopenAfter
		}
		absent := apierrors.IsNotFound(err) || apierrors.IsForbidden(err)
		limit := grace
		if !f.worked && absent {
			limit = 0 // later, the grace covers a server that restarts and has not loaded its roles
		} else if !f.worked && apierrors.IsTooManyRequests(err) {
			limit = f.patience // the cache of a kind that nobody has asked for yet
		}
		switch {
		case !f.lacking && time.Since(broken) < limit:
			delay = min(2*delay, grace/4)
		case f.lacking || (absent && f.kind != events.KindWorkload):
			if !f.lacking {
				send(f.ctx, f.lists, list{kind: f.kind, lacking: true})
			}
			cursor.Rewind()
			f.lacking, f.pending, broken = true, nil, time.Time{}
			if !sleep(f.ctx, pollAfter(err)) {
				return
			}
			continue
		default:
			f.fail(f.diagnose(err))
		}
		if !sleep(f.ctx, delay) {
			return
		}
	}
}

// pollAfter hurries once a kind is there and only its cache is not.
func pollAfter(err error) time.Duration {
	if apierrors.IsTooManyRequests(err) {
		return steady
	}
	return lackingEvery
}

func (f *follower) attempt(cursor *kube.Cursor) error {
	limit, why := grace, errSilent
	if cursor.MustList() || !f.worked {
		limit, why = f.patience, errSlowList
	}
	f.opened, f.overdue = time.Time{}, time.AfterFunc(limit, func() { f.fail(why) })
	defer f.overdue.Stop()
	if f.lacking {
		f.overdue.Stop()
	}
	return cursor.Run(f.ctx)
}

func (s *session) diagnose(err error) *fault {
	switch {
	case apierrors.IsNotFound(err):
		return errNoWorkloads
	case apierrors.IsForbidden(err):
		return errForbidden
	case err == nil:
		// client-go turns a socket that closes into a watch that ends well.
		err = s.ping(time.Now().Add(steady))
	}
	return classify(err)
}

// Listed holds the list back, as the watch may yet be forbidden.
func (f *follower) Listed(items []observe.Seen, version string) {
	f.pending = &list{kind: f.kind, items: items, version: version}
}

func (f *follower) Connected(open bool) {
	if !open {
		return
	}
	f.overdue.Stop()
	f.opened, f.worked, f.lacking = time.Now(), true, false
	if f.pending != nil {
		send(f.ctx, f.lists, *f.pending)
		f.pending = nil
	}
}

func (f *follower) Changed(item observe.Seen, deleted bool) {
	send(f.ctx, f.changes, change{item, deleted})
}

// send drops nothing but a tail: once one value is dropped, so is every later one.
func send[T any](ctx context.Context, to chan<- T, value T) {
	if ctx.Err() != nil {
		return
	}
	select {
	case to <- value:
	case <-ctx.Done():
	}
}

// sleep reports whether ctx has outlasted the delay.
func sleep(ctx context.Context, delay time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(delay):
	}
	return ctx.Err() == nil
}
