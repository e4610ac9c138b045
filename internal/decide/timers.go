package decide

import (
	"container/heap"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
)

// timers holds at most one deadline for each Workload. Deadlines derive from
// the state, so this only says when to look again.
type timers struct {
	heap  []timer
	slots map[events.WorkloadID]int
}

type timer struct {
	at events.Time
	id events.WorkloadID
}

// set replaces a Workload's deadline; 0 removes it.
func (t *timers) set(id events.WorkloadID, at events.Time) {
	slot, exists := t.slots[id]
	switch {
	case exists && at == 0:
		heap.Remove(t, slot)
	case exists:
		t.heap[slot].at = at
		heap.Fix(t, slot)
	case at != 0:
		heap.Push(t, timer{at, id})
	}
}

func (t *timers) next() events.Time {
	if len(t.heap) == 0 {
		return 0
	}
	return t.heap[0].at
}

// fire puts the Workloads that are due on the worklist.
func (t *timers) fire(s *ledger.State, now events.Time) {
	for len(t.heap) > 0 && t.heap[0].at <= now {
		if w := s.Workloads[t.heap[0].id]; w != nil {
			s.Todo.Workloads.Add(w.ID, w)
		}
		heap.Pop(t)
	}
}

func (t *timers) Len() int           { return len(t.heap) }
func (t *timers) Less(i, j int) bool { return t.heap[i].at < t.heap[j].at }

func (t *timers) Swap(i, j int) {
	t.heap[i], t.heap[j] = t.heap[j], t.heap[i]
	t.slots[t.heap[i].id], t.slots[t.heap[j].id] = i, j
}

func (t *timers) Push(v any) {
	if t.slots == nil {
		t.slots = map[events.WorkloadID]int{}
	}
	t.slots[v.(timer).id] = len(t.heap)
	t.heap = append(t.heap, v.(timer))
}

func (t *timers) Pop() any {
	last := len(t.heap) - 1
	delete(t.slots, t.heap[last].id)
	t.heap = t.heap[:last]
	return nil
}
