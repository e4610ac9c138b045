package decide

import (
	"container/heap"

	"github.com/docket-queue/docket/events"
)

// timers holds at most one deadline for each item. Deadlines derive from
// the state, so this only says when to look again.
type timers[T comparable] struct {
	heap  []timer[T]
	slots map[T]int
}

type timer[T comparable] struct {
	at events.Time
	id T
}

// set replaces an item's deadline; 0 removes it.
func (t *timers[T]) set(id T, at events.Time) {
	slot, exists := t.slots[id]
	switch {
	case exists && at == 0:
		heap.Remove(t, slot)
	case exists:
		t.heap[slot].at = at
		heap.Fix(t, slot)
	case at != 0:
		heap.Push(t, timer[T]{at, id})
	}
}

func (t *timers[T]) next() events.Time {
	if len(t.heap) == 0 {
		return 0
	}
	return t.heap[0].at
}

// fire removes the deadlines that have passed, and calls due for each.
func (t *timers[T]) fire(now events.Time, due func(T)) {
	for len(t.heap) > 0 && t.heap[0].at <= now {
		due(t.heap[0].id)
		heap.Pop(t)
	}
}

func (t *timers[T]) Len() int           { return len(t.heap) }
func (t *timers[T]) Less(i, j int) bool { return t.heap[i].at < t.heap[j].at }

func (t *timers[T]) Swap(i, j int) {
	t.heap[i], t.heap[j] = t.heap[j], t.heap[i]
	t.slots[t.heap[i].id], t.slots[t.heap[j].id] = i, j
}

func (t *timers[T]) Push(v any) {
	if t.slots == nil {
		t.slots = map[T]int{}
	}
	t.slots[v.(timer[T]).id] = len(t.heap)
	t.heap = append(t.heap, v.(timer[T]))
}

func (t *timers[T]) Pop() any {
	last := len(t.heap) - 1
	delete(t.slots, t.heap[last].id)
	t.heap = t.heap[:last]
	return nil
}
