package decide

import (
	"cmp"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/heap"
)

// timers holds at most one deadline for each item. Deadlines derive from
// the state, so this only says when to look again.
type timers[T comparable] struct {
	heap  heap.Heap[timer[T]]
	slots map[T]int
}

type timer[T comparable] struct {
	at events.Time
	id T
}

func newTimers[T comparable]() timers[T] {
	slots := map[T]int{}
	byTime := func(a, b timer[T]) int { return cmp.Compare(a.at, b.at) }
	return timers[T]{heap.Indexed(byTime, func(t timer[T], slot int) { slots[t.id] = slot }), slots}
}

// set replaces an item's deadline; 0 removes it.
func (t *timers[T]) set(id T, at events.Time) {
	slot, exists := t.slots[id]
	switch {
	case exists && at == 0:
		t.heap.Remove(slot)
		delete(t.slots, id)
	case exists:
		t.heap.Items()[slot].at = at
		t.heap.Fix(slot)
	case at != 0:
		t.heap.Push(timer[T]{at, id})
	}
}

// next returns the earliest deadline, or 0.
func (t *timers[T]) next() events.Time {
	if t.heap.Len() == 0 {
		return 0
	}
	return t.heap.Top().at
}

// fire removes the deadlines that have passed, and calls due for each, in no fixed order.
func (t *timers[T]) fire(now events.Time, due func(T)) {
	for t.heap.Len() > 0 && t.heap.Top().at <= now {
		id := t.heap.Pop().id
		delete(t.slots, id)
		due(id)
	}
}
