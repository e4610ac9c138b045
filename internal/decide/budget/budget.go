// Package budget decides when a ClusterQueue's budget is read.
//
// The ledger counts the hours all the time. Only a reading makes them matter: it holds new
// work or has it scavenge, and it is what the policy's status shows.
package budget

import (
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// A reading that changes only the figures comes at the next multiple of one of these, so that one write
// of a status serves all its queues. If the log is lost, so are the hours of work that has ended since.
const (
	whileRunning = 5 * events.Minute
	onceIdle     = events.Minute
)

// Review returns the reading that is due for a queue or, if none is, when to ask again.
// Without routine, it leaves out those that change only the figures.
func Review(s *ledger.State, queue string, routine bool) (due *events.BudgetReading, wake events.Time) {
	cq, m := s.ClusterQueues[queue], s.Meter(queue)
	b, last := s.Budget(cq, s.Now), s.Reading(queue)
	switch {
	case b == nil && last == nil:
		return nil, 0
	case b == nil:
		return &events.BudgetReading{ClusterQueue: queue}, 0
	}
	if shown := s.ShownReading(cq); shown != nil {
		shown.Adopted = true
		return shown, 0
	}
	next := reading(queue, b)
	if last == nil || m.Trust != ledger.MeterRead || differs(b, last, next) {
		return next, 0
	}
	at := nextChange(b, routine)
	if unread := !slices.Equal(last.Used, next.Used); routine && (unread || runs(b)) {
		tick := nextTick(b.At.Add(-s.UnreadFor(m)), whileRunning)
		if !runs(b) {
			tick = min(tick, nextTick(b.At.Add(-s.IdleFor(m)), onceIdle))
		}
		if tick <= b.At || (unread && m.UnreadSince == 0) { // the second follows a correction of the clock
			return next, 0
		}
		at = min(at, tick)
	}
	if at == never {
		return nil, 0
	}
	return nil, s.Now.Add(at.Sub(b.At))
}

func reading(queue string, b *ledger.Budget) *events.BudgetReading {
	r := &events.BudgetReading{ClusterQueue: queue, Start: b.Start, End: b.End, At: b.At}
	for _, resource := range b.Resources {
		r.Used = append(r.Used, resource.Used.Hours(resource.Resource))
		if resource.Spent() {
			r.Spent, r.Scavenge = append(r.Spent, resource.Resource), b.Spec.Scavenge
		}
	}
	return r
}

// differs reports whether a reading cannot wait. A period in which nothing was used ends unnoticed.
func differs(b *ledger.Budget, last, next *events.BudgetReading) bool {
	sameResources := slices.EqualFunc(last.Used, next.Used, func(a, b events.Quantity) bool { return a.Resource == b.Resource })
	if !sameResources || !slices.Equal(last.Spent, next.Spent) || last.Scavenge != next.Scavenge {
		return true
	}
	return (last.Start != next.Start || last.End != next.End) && (last.AnyUsed() || (next.AnyUsed() && !runs(b)))
}

func nextTick(after events.Time, every events.Duration) events.Time {
	return (after - after%events.Time(every)).Add(every)
}

func runs(b *ledger.Budget) bool {
	return slices.ContainsFunc(b.Resources, func(r ledger.BudgetResource) bool { return r.Rate != quota.Amount{} })
}

const never = quota.Forever

// nextChange returns when a budget runs out, or its period ends and that matters.
func nextChange(b *ledger.Budget, routine bool) events.Time {
	at := never
	for _, r := range b.Resources {
		mayRunOut := r.Limit.Less(r.Rate.For(2 * b.End.Sub(b.Start))) // in a later period, which may be longer
		switch {
		case r.RunsOut != 0:
			at = min(at, r.RunsOut)
		case mayRunOut, r.Used != quota.Amount{} && (routine || r.Spent()):
			at = min(at, b.End)
		}
	}
	return at
}
