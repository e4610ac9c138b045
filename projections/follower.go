package projections

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/docket-queue/docket/internal/log/fold"
	"github.com/docket-queue/docket/internal/query/history"
	"github.com/docket-queue/docket/store"
)

// saveEvery coalesces writes to Pebble. A crash costs only reading that much of
// the log again.
const saveEvery = time.Second

// Follower keeps a state up to date with a live log, and saves it in a [Cache].
//
// One goroutine owns a Follower. Its duties:
//
//   - Call Step in a loop. Only Step saves the state, or lends it to other
//     goroutines for a question or a snapshot.
//   - To write cycles, call Lead first. After deciding on the state, call TakeOwn
//     before the next Step, so that nobody sees a cycle that the log lacks.
//   - After any error, or a cycle that could not be appended, Close the Follower
//     and Resume another.
type Follower struct {
	log      *store.Log
	cache    *Cache
	monitor  Monitor
	fold     *fold.Fold
	source   *store.Follower
	recorder *history.Recorder // nil unless the cache has histories
	counter  *counter          // the same
	recount  recount
	// closedWith is, during Resume, the totals that the last Follower of the cache had.
	closedWith []byte
	leading    bool
	foldErr    error // why the state is of no use

	saves   *time.Ticker
	saved   uint64 // the last record that Pebble has
	saveErr error  // why Pebble is of no use; Close empties it, as nothing reads it then
	audit   startupAudit

	tasks      chan func() // see between
	life       context.Context
	stop       context.CancelFunc
	background sync.WaitGroup
}

// Resume returns a Follower that is at the log's present head, and that ends with
// ctx. It begins from the cache, else from the newest snapshot, else from the
// first record. Given a monitor, it also checks its state: against the digests
// in the cycles, and against the log if the state came from the cache.
func Resume(ctx context.Context, log *store.Log, cache *Cache, monitor Monitor) (*Follower, error) {
	f := &Follower{log: log, cache: cache, monitor: unmonitored{}, tasks: make(chan func())}
	var mismatched func(error) error
	if monitor != nil {
		f.monitor = monitor
		mismatched = monitor.Mismatched
	}
	f.life, f.stop = context.WithCancel(ctx)
	f.closedWith = cache.takeTotals()
	cached, err := f.resumeFromAny(mismatched)
	if err == nil && f.counter != nil && f.counter.missedCycles() && f.fold.State.CountEntries() > maxRecounted {
		cached, err = f.resumeByRecount(mismatched)
	}
	f.closedWith = nil
	if err != nil {
		f.stop()
		return nil, err
	}
	f.saves = time.NewTicker(saveEvery)
	if cached && monitor != nil {
		f.beginAudit()
	}
	if cache.history != nil {
		f.background.Go(f.pruneHistory)
		f.beginRecount()
	}
	return f, nil
}

func (f *Follower) resumeFromAny(mismatched func(error) error) (cached bool, err error) {
	cached, err = f.resumeFromCache(mismatched)
	if err == nil && !cached {
		err = f.resumeFromLog(mismatched)
	}
	return cached, err
}

// resumeFromCache reports whether the log continues the cache's state. If not, it leaves the cache empty.
func (f *Follower) resumeFromCache(mismatched func(error) error) (bool, error) {
	if f.cache.state == nil {
		return false, nil
	}
	saved, err := fold.Load(f.cache.state)
	if err == nil {
		if saved.At.Seq == 0 {
			return false, nil
		}
		saved.Mismatched = mismatched
		err = f.resume(saved)
		if err == nil || f.life.Err() != nil {
			return true, err
		}
	}
	f.monitor.Rebuilding(err)
	if f.cache.history != nil {
		f.noteHistory(f.cache.history.Reset()) // the log may have changed its past
	}
	return false, f.cache.state.Reset()
}

func (f *Follower) resumeFromLog(mismatched func(error) error) error {
	empty := fold.New()
	if f.cache.state != nil {
		empty.State.TakeChanges() // begins to track them
	}
	err := f.resume(empty)
	f.fold.Mismatched = mismatched // no sooner, as rebuilding would give the same state
	return err
}

func (f *Follower) resume(from *fold.Fold) (err error) {
	f.fold = from
	if f.cache.history != nil {
		f.recorder = history.NewRecorder(from, f.cache.history, "")
		f.beginCounting(from)
	}
	f.source, err = from.Resume(f.life, f.log)
	return err
}

// Fold returns the state and its position, for the goroutine that owns the Follower.
func (f *Follower) Fold() *fold.Fold { return f.fold }

// Event is what a [Follower.Step] has done.
type Event int

// The events.
const (
	Woken      Event = iota // nothing: one of the caller's channels was ready
	TookRecord              // it took a record from the log
	Saved                   // it saved what had changed, as it does every second
	LentState               // it lent the state for a question or a snapshot
)

// Step waits for one event, and handles it. Either channel may be nil.
func (f *Follower) Step(wake <-chan struct{}, alarm <-chan time.Time) (Event, error) {
	f.monitor.Idle()
	select {
	case <-wake:
		return Woken, nil
	case <-alarm:
		return Woken, nil
	case record, open := <-f.source.Records():
		f.monitor.Working("reading a record")
		return TookRecord, f.take(record, open)
	case <-f.saves.C:
		return Saved, f.save()
	case task := <-f.tasks:
		f.monitor.Working("answering a question, or taking a snapshot")
		task()
		return LentState, nil
	}
}

func (f *Follower) take(record store.Record, open bool) error {
	switch {
	case !open:
		return f.source.Err()
	case f.leading && record.Subject == store.Cycles:
		return store.ErrFenced
	}
	f.foldErr = f.fold.Take(record)
	return f.foldErr
}

// Lead takes the records up to the log's present head. From then on the caller
// writes the cycles, and one that is not its own gives [store.ErrFenced].
func (f *Follower) Lead(ctx context.Context) error {
	f.foldErr = f.fold.CatchUp(ctx, f.log, f.source)
	f.leading = true
	return f.foldErr
}

// TakeWaiting takes the records that have come, and waits for none.
func (f *Follower) TakeWaiting() error {
	for range len(f.source.Records()) {
		record, open := <-f.source.Records()
		if err := f.take(record, open); err != nil {
			return err
		}
	}
	return nil
}

// TakeOwn takes the records up to a cycle that the caller has decided on this
// state, and that the log has acknowledged at a position.
func (f *Follower) TakeOwn(at store.Position) error {
	for {
		record, open := <-f.source.Records()
		if open && record.Position == at {
			f.fold.TakeOwn(at)
			return nil
		}
		if open && record.Seq >= at.Seq {
			return store.ErrDiverged
		}
		if err := f.take(record, open); err != nil {
			return err
		}
	}
}

// A runner runs a task on the goroutine that owns the Follower, between two acknowledged cycles.
type runner func(task func()) error

// between is the runner for other goroutines. It gives up when ctx ends.
func (f *Follower) between(ctx context.Context) runner {
	return func(task func()) error {
		done := make(chan struct{})
		run := func() {
			defer close(done)
			task()
		}
		select {
		case f.tasks <- run:
			<-done
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// save stores the state and the histories, if they can be stored.
func (f *Follower) save() error {
	if f.cache.state == nil || f.saved == f.fold.At.Seq || f.saveErr != nil {
		return f.saveErr
	}
	f.monitor.Working("saving its state")
	f.saved = f.fold.At.Seq
	f.flushHistory() // first, so that a restart from Pebble leaves no gap in it
	f.saveErr = f.fold.Save(f.cache.state)
	return f.saveErr
}

// saveUnlessFailed is the last save of a Follower that has never led. Half a cycle must not be saved.
func (f *Follower) saveUnlessFailed() error {
	if f.foldErr != nil || f.saveErr != nil {
		return nil
	}
	return f.save()
}

// Close ends the Follower, and empties the cache's state if that is wrong or cannot
// be written. It does not save, as the state may hold a cycle that the log lacks.
func (f *Follower) Close() error {
	f.stop()
	f.background.Wait()
	f.saves.Stop()
	f.source.Close()
	wrong := f.audit.mismatch != nil || errors.Is(f.foldErr, fold.ErrMismatch)
	if c := f.counter; c != nil && c.following && c.failed == nil && !wrong {
		c.book.Seq = f.fold.At.Seq
		f.cache.keepTotals(c.book.Encode())
	}
	if f.cache.state != nil && (wrong || f.saveErr != nil) {
		return f.cache.state.Reset()
	}
	return nil
}
