package ledger

import (
	"cmp"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/heap"
)

// dueList has the requests that have yet to get due, by when they will.
type dueList struct {
	requests heap.Heap[*Request]
	through  events.Time // the clusterNow of the last cycle
}

func newDueList() dueList {
	byTime := func(a, b *Request) int { return cmp.Compare(a.place.dueAt, b.place.dueAt) }
	return dueList{requests: heap.Indexed(byTime, func(r *Request, slot int) { r.place.dueSlot = int32(slot) })}
}

// clusterNow is the time by the API server's clock, which is that of QueuedAt.
func (h *Header) clusterNow() events.Time { return h.Now.Add(-material(h.Skew)) }

// dueAt returns when a Workload has waited its queue's bookAfter. Time that it has run is no waiting.
func (w *Workload) dueAt() events.Time {
	after := w.Queue.ClusterQueue.BookAfter()
	if after == 0 {
		return 0 // also if the API server's clock is a little ahead
	}
	return (w.queuedSecond * events.Time(events.Second)).Add(after + seconds(w.RunSeconds()))
}

// NextDue returns when the next request gets due, or 0.
func (s *State) NextDue() events.Time {
	if s.due.requests.Len() == 0 {
		return 0
	}
	return s.FromCluster(s.due.requests.Top().place.dueAt)
}

// noteDue moves the requests that have waited long enough to the front.
func (s *State) noteDue() {
	now := s.clusterNow()
	if now < s.due.through && len(s.lanes) > 0 { // the clock was set back
		for _, w := range s.Workloads {
			if w.Due() {
				s.placeInLane(&w.Request)
			}
		}
	}
	s.due.through = now
	for s.due.requests.Len() > 0 && s.due.requests.Top().place.dueAt <= now {
		s.placeInLane(s.due.requests.Top())
	}
}
