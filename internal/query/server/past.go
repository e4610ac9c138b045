package server

import (
	"context"
	"errors"
	"time"

	"github.com/klauspost/compress/s2"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/log/fold"
	"github.com/docket-queue/docket/internal/log/replay"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/store"
)

const (
	// keepPast is how long the second state stays after the last question about the past.
	keepPast = 5 * time.Minute
	// A mark is made after markBytes of records at least, and after several times
	// its own size, so that making them costs less than they save.
	markBytes = 2 << 20
	maxMarks  = 16
)

// past is a fold that moves to wherever it is asked. It goes forward by reading
// on, and back by starting from a mark.
type past struct {
	log   Log
	fold  *fold.Fold
	marks []mark
	// marking begins with the second question, as a command asks only one.
	marking  bool
	unmarked int // bytes since the last mark
	spacing  int
	samples  samples
	// stepped turns the steady times that it goes by into those of the present clock.
	stepped events.Duration
	expiry  *time.Timer
}

// mark is a compressed snapshot.
type mark struct {
	store.Record
	last query.Moment // of its last cycle
}

func lastCycle(f *fold.Fold) query.Moment {
	return query.Moment{Time: f.State.Steady(), Sequence: f.LastCycle}
}

// inThePast lends the past. If the log was trimmed beyond it, it starts over.
func (a *Archive) inThePast(ctx context.Context, use func(*past) error) error {
	select {
	case a.turn <- struct{}{}:
		defer func() { <-a.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	for retry := a.past != nil; ; retry = false {
		if a.past == nil {
			a.past = &past{log: a.Log, fold: fold.New(), spacing: markBytes, expiry: time.AfterFunc(keepPast, a.forget)}
		}
		err := use(a.past)
		a.past.marking = true
		a.past.expiry.Reset(keepPast)
		if _, refused := errors.AsType[*query.Error](err); err == nil || refused || errors.Is(err, ctx.Err()) {
			return err
		}
		a.past.expiry.Stop()
		a.past = nil
		if !retry || !errors.Is(err, store.ErrDiverged) {
			return err
		}
	}
}

// seekTime is seek for a moment by the present clock, whatever a clock showed then.
func (a *Archive) seekTime(ctx context.Context, p *past, m query.Moment) (reached bool, err error) {
	if m.Time == 0 || m.Sequence != 0 {
		return p.seek(ctx, m)
	}
	atEnd := func(f *fold.Fold) { p.stepped = f.State.Stepped }
	if a.Present != nil {
		if err := a.Present(ctx, atEnd); err != nil {
			return false, err
		}
	} else {
		_, err := p.seek(ctx, query.Moment{})
		atEnd(p.fold)
		if err != nil { // the moment may lie before the damage
			p.fold = fold.New()
		}
	}
	return p.seek(ctx, query.Moment{Time: max(m.Time.Add(-p.stepped), 1)})
}

func (a *Archive) forget() {
	select {
	case a.turn <- struct{}{}:
		a.past = nil
		<-a.turn
	default: // it is in use, and that sets the timer again
	}
}

// seek moves to the last cycle at or before a moment, and reports whether a later one follows.
func (p *past) seek(ctx context.Context, m query.Moment) (reached bool, err error) {
	if err := p.jump(m); err != nil {
		return false, err
	}
	for record, err := range p.fold.Ahead(p.log.Read(ctx, p.fold.At)) {
		if err == nil {
			reached, err = p.take(record, m)
		}
		if err != nil || reached {
			return reached, err
		}
	}
	return false, nil
}

// jump goes to the last mark that is not after a moment, unless the fold is nearer.
func (p *past) jump(m query.Moment) error {
	if m.Before(lastCycle(p.fold)) {
		p.fold = fold.New()
	}
	for i := len(p.marks) - 1; i >= 0 && p.marks[i].Seq > p.fold.At.Seq; i-- {
		if record := p.marks[i].Record; !m.Before(p.marks[i].last) {
			data, err := s2.Decode(nil, record.Data)
			record.Data, p.fold = data, fold.New()
			if err != nil {
				return err
			}
			return p.fold.Take(record)
		}
	}
	return nil
}

func (p *past) take(record store.Record, m query.Moment) (reached bool, err error) {
	f := p.fold
	var next query.Moment
	err = replay.Contained(record.Seq, func() error {
		return f.TakeIf(record, func(cycle *events.Cycle) bool {
			next = query.Moment{Time: f.State.SteadyAt(cycle), Sequence: record.Seq}
			reached = m.Before(next)
			if !reached {
				p.samples.before(f.State, next)
			}
			return !reached
		})
	})
	if record.Subject == store.Snapshot && err == nil && m.Before(lastCycle(f)) {
		next, reached = lastCycle(f), true
	}
	if reached && (f.LastCycle == 0 || record.Subject == store.Snapshot) {
		return true, query.BadRequest("the log begins later, at %s with record %d", &query.Moment{Time: next.Time.Add(p.stepped)}, next.Sequence)
	}
	if err == nil && !reached && p.marking {
		err = p.mark(record)
	}
	return reached, err
}

func (p *past) mark(record store.Record) error {
	if n := len(p.marks); n > 0 && record.Seq <= p.marks[n-1].Seq {
		p.unmarked = 0
		return nil
	}
	p.unmarked += len(record.Data)
	if p.unmarked < p.spacing || record.Subject != store.Cycles {
		return nil
	}
	snapshot, err := p.fold.Snapshot()
	if err != nil {
		return err
	}
	p.unmarked, p.spacing = 0, max(p.spacing, 2*len(snapshot.Data))
	snapshot.Data = append([]byte(nil), s2.Encode(nil, snapshot.Data)...) // without the spare capacity
	p.marks = append(p.marks, mark{snapshot, lastCycle(p.fold)})
	if len(p.marks) == maxMarks {
		p.marks, p.spacing = everyOther(p.marks), 2*p.spacing
	}
	return nil
}

// everyOther keeps the first item, the third and so on.
func everyOther[T any](items []T) (kept []T) {
	for i := 0; i < len(items); i += 2 {
		kept = append(kept, items[i])
	}
	return kept
}
