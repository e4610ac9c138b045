package ledger

import (
	"cmp"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/heap"
)

// stage is how long a request has waited in a queue with backfill.
type stage int8

const (
	stageRecent stage = iota
	stageAged         // it has waited one part in agedParts of bookAfter
	stageDue          // it has waited bookAfter
)

const agedParts = 3

// dueList has the requests that have yet to get due, by when they reach their next stage.
type dueList struct {
	requests heap.Heap[*Request]
	through  events.Time // the clusterNow of the last cycle
}

func newDueList() dueList {
	byTime := func(a, b *Request) int { return cmp.Compare(a.place.until, b.place.until) }
	return dueList{requests: heap.Indexed(byTime, func(r *Request, slot int) { r.place.dueSlot = int32(slot) })}
}

// clusterNow is the time by the API server's clock, which is that of QueuedAt.
func (h *Header) clusterNow() events.Time { return h.Now.Add(-material(h.Skew)) }

// stageOf returns a Workload's stage, and when that ends. Time that it has run is no waiting.
func (s *State) stageOf(w *Workload) (_ stage, until events.Time) {
	after, now := w.Queue.ClusterQueue.BookAfter(), s.clusterNow()
	since := (w.queuedSecond * events.Time(events.Second)).Add(seconds(w.RunSeconds()))
	switch {
	case after == 0 || since.Add(after) <= now: // with 0, also if the API server's clock is a little ahead
		return stageDue, 0
	case since.Add(after/agedParts) <= now:
		return stageAged, since.Add(after)
	}
	return stageRecent, since.Add(after / agedParts)
}

// NextDue returns when the next request gets aged or due, or 0.
func (s *State) NextDue() events.Time {
	if s.due.requests.Len() == 0 {
		return 0
	}
	return s.FromCluster(s.due.requests.Top().place.until)
}

// noteDue moves the requests that have waited long enough to their next stage.
func (s *State) noteDue() {
	now := s.clusterNow()
	if now < s.due.through && len(s.lanes) > 0 { // the clock was set back
		for _, w := range s.Workloads {
			if w.Due() || w.Aged() {
				s.placeInLane(&w.Request)
			}
		}
	}
	s.due.through = now
	for s.due.requests.Len() > 0 && s.due.requests.Top().place.until <= now {
		s.placeInLane(s.due.requests.Top())
	}
}
