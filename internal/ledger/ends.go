package ledger

import (
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// EndsBy returns Status.EndsBy.
func (w *Workload) EndsBy() events.Time {
	if w.Status == nil {
		return 0
	}
	return w.Status.EndsBy
}

// End returns when a Workload's quota or claim ends, if it keeps its limit. That may be quota.NoEnd or quota.Forever.
func (w *Workload) End() events.Time {
	switch {
	case w.Replaced() != nil:
		return w.Replaced().End()
	case w.Overdue(): // it may never stop, and no quota is to idle for that
		return quota.Forever
	case w.Admitted().True:
		return w.EndAfter(0)
	case w.EndsBy() != 0:
		return w.EndsBy()
	}
	return w.EndAfter(quota.NoEnd)
}

// EndAfter returns the End that a Workload will have if it starts at a time, which may be
// quota.NoEnd. One that runs has its End already, and so has a replacement.
func (w *Workload) EndAfter(start events.Time) events.Time {
	switch limit := w.RunLimit(); {
	case w.Replaced() != nil:
		return w.Replaced().End()
	case limit == 0 && w.Serving():
		return quota.Forever
	case limit == 0:
		return quota.NoEnd
	case w.Admitted().True:
		return max(w.TimeLimit(), 1)
	case start == quota.NoEnd:
		return start
	default:
		return start.Add(limit)
	}
}

// trackedEnd returns the End that the accounts are told of, or 0 while nothing asks for it.
func (s *State) trackedEnd(w *Workload) events.Time {
	if !s.tracksEnds {
		return 0
	}
	return w.End()
}

// ChargedEnd is End for a Workload with quota or a claim, while there is a QueuePolicy or a Reservation. It costs far less.
func (w *Workload) ChargedEnd() events.Time {
	if end := w.charge().end; end != 0 {
		return end
	}
	return w.End()
}

// trackEnds has the accounts know when usage ends, for as long as there is a QueuePolicy or a Reservation.
func (s *State) trackEnds() {
	needed := s.HasPolicies() || s.HasReservations()
	if needed == s.tracksEnds {
		return
	}
	s.tracksEnds = needed
	for _, cq := range s.ClusterQueues {
		for _, w := range slices.Concat(cq.Running, cq.Stopping, cq.Claimants) {
			s.moveEnd(w)
		}
	}
}

// moveEnd makes the end of a charge agree with its Workload.
func (s *State) moveEnd(w *Workload) {
	c := w.charge()
	if c.cq == nil {
		return
	}
	end := s.trackedEnd(w)
	if end == c.end {
		return
	}
	c.bookEnd(-1)
	c.end = end
	c.bookEnd(+1)
	s.markQueue(c.cq)
	if w.DomainAssignments() != nil {
		s.nodeRoomChanged()
	}
}

func (c *quotaCharge) bookEnd(sign int) {
	if c.end != 0 && !c.claimed {
		c.cq.BookEnd(c.afterPreemptions(), c.end, sign)
	}
}
