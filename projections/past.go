package projections

import (
	"context"
	"errors"
	"time"

	"github.com/klauspost/compress/s2"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/log/fold"
	"github.com/docket-queue/docket/internal/log/logsource"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/store"
)

const (
	// keepPast is how long the second state stays after the last question about the past.
	keepPast = 5 * time.Minute
	// A checkpoint is made after checkpointBytes of records at least, and after several times
	// its own size, so that making them costs less than they save.
	checkpointBytes = 2 << 20
	maxCheckpoints  = 16
)

// past is a fold that moves to wherever it is asked. It goes forward by reading
// on, and back by starting from a checkpoint.
type past struct {
	log         logsource.Log
	fold        *fold.Fold
	checkpoints []checkpoint
	// checkpointing begins with the second question, as a command asks only one.
	checkpointing   bool
	sinceCheckpoint int // bytes since the last checkpoint
	spacing         int
	samples         samples
	preemptions     preemptions
	// These save reading on, as a view asks several questions about one moment. next is the
	// cycle that follows the one in the record beforeNext, and last ends a log that has ended.
	next             query.Moment
	beforeNext, last uint64
	// stepped turns steady times, which seek goes by, into those of the present clock.
	stepped events.Duration
	expiry  *time.Timer
}

// checkpoint is a compressed snapshot.
type checkpoint struct {
	store.Record
	last query.Moment // of its last cycle
}

func lastCycle(f *fold.Fold) query.Moment {
	return query.Moment{Time: f.State.Steady(), Sequence: f.LastCycle}
}

// inThePast lends the past. If the log was trimmed beyond it, it starts over.
func (a *answerer) inThePast(ctx context.Context, use func(*past) error) error {
	select {
	case a.pastLock <- struct{}{}:
		defer func() { <-a.pastLock }()
	case <-ctx.Done():
		return ctx.Err()
	}
	for retry := a.past != nil; ; retry = false {
		if a.past == nil {
			a.past = &past{log: a.log, fold: fold.New(), spacing: checkpointBytes, expiry: time.AfterFunc(keepPast, a.forget)}
		}
		err := use(a.past)
		a.past.checkpointing = true
		a.past.expiry.Reset(keepPast)
		_, refused := errors.AsType[*query.Error](err)
		if err == nil || refused || errors.Is(err, ctx.Err()) {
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
func (a *answerer) seekTime(ctx context.Context, p *past, m query.Moment) (reached bool, err error) {
	if m.Time == 0 || m.Sequence != 0 {
		return p.seek(ctx, m)
	}
	atEnd := func(f *fold.Fold) { p.stepped = f.State.Stepped }
	if a.present != nil {
		if err := a.present(ctx, atEnd); err != nil {
			return false, err
		}
	} else if p.last == 0 {
		_, err := p.seek(ctx, query.Moment{})
		atEnd(p.fold)
		if err != nil { // the moment may lie before the damage
			p.fold = fold.New()
		}
	}
	return p.seek(ctx, query.Moment{Time: max(m.Time.Add(-p.stepped), 1)})
}

// forget frees the past.
func (a *answerer) forget() {
	select {
	case a.pastLock <- struct{}{}:
		a.past = nil
		<-a.pastLock
	default: // it is in use, and that sets the timer again
	}
}

// seek moves to the last cycle at or before a moment, and reports whether a later one follows.
func (p *past) seek(ctx context.Context, m query.Moment) (reached bool, err error) {
	if err := p.jump(m); err != nil {
		return false, err
	}
	switch {
	case p.last != 0 && p.fold.At.Seq == p.last:
		return false, nil
	case p.beforeNext != 0 && p.fold.LastCycle == p.beforeNext && m.Before(p.next):
		return true, nil
	}
	for record, err := range p.fold.Ahead(p.log.Read(ctx, p.fold.At)) {
		if err == nil {
			reached, err = p.take(record, m)
		}
		if err != nil || reached {
			return reached, err
		}
	}
	if _, ended := p.log.(logsource.Ended); ended {
		p.last, p.stepped = p.fold.At.Seq, p.fold.State.Stepped
	}
	return false, nil
}

// jump goes to the last checkpoint that is not after a moment, unless the fold is nearer.
func (p *past) jump(m query.Moment) error {
	if m.Before(lastCycle(p.fold)) {
		p.fold = fold.New()
	}
	for i := len(p.checkpoints) - 1; i >= 0 && p.checkpoints[i].Seq > p.fold.At.Seq; i-- {
		if record := p.checkpoints[i].Record; !m.Before(p.checkpoints[i].last) {
			data, err := s2.Decode(nil, record.Data)
			record.Data = data
			p.fold = fold.New()
			if err != nil {
				return err
			}
			return p.fold.Take(record)
		}
	}
	return nil
}

// take folds a record, unless it is a cycle after a moment.
func (p *past) take(record store.Record, m query.Moment) (reached bool, err error) {
	f := p.fold
	var next query.Moment
	err = f.TakeIf(record, func(cycle *events.Cycle) bool {
		next = query.Moment{Time: f.State.SteadyAt(cycle), Sequence: record.Seq}
		reached = m.Before(next)
		p.next, p.beforeNext = next, f.LastCycle
		if !reached {
			p.samples.before(f.State, next)
			p.preemptions.watch(f, record.Seq)
		}
		return !reached
	})
	if record.Subject == store.Snapshot && err == nil && m.Before(lastCycle(f)) {
		next = lastCycle(f)
		reached = true
	}
	if reached && (f.LastCycle == 0 || record.Subject == store.Snapshot) {
		return true, query.BadRequest(
			"the log begins later, at %s with record %d",
			&query.Moment{Time: next.Time.Add(p.stepped)},
			next.Sequence,
		)
	}
	if err == nil && !reached && p.checkpointing {
		err = p.maybeCheckpoint(record)
	}
	return reached, err
}

// maybeCheckpoint counts a record that was taken, and makes a checkpoint after it if one is due.
func (p *past) maybeCheckpoint(record store.Record) error {
	if n := len(p.checkpoints); n > 0 && record.Seq <= p.checkpoints[n-1].Seq {
		p.sinceCheckpoint = 0
		return nil
	}
	p.sinceCheckpoint += len(record.Data)
	if p.sinceCheckpoint < p.spacing || record.Subject != store.Cycles {
		return nil
	}
	snapshot, err := p.fold.Snapshot()
	if err != nil {
		return err
	}
	p.sinceCheckpoint = 0
	p.spacing = max(p.spacing, 2*len(snapshot.Data))
	snapshot.Data = append([]byte(nil), s2.Encode(nil, snapshot.Data)...) // without the spare capacity
	p.checkpoints = append(p.checkpoints, checkpoint{snapshot, lastCycle(p.fold)})
	if len(p.checkpoints) == maxCheckpoints {
		p.checkpoints = everyOther(p.checkpoints)
		p.spacing *= 2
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
