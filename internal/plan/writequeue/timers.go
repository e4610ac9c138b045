package writequeue

import (
	"cmp"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/heap"
)

type timer struct {
	at   events.Time
	fire func()
}

type timers struct{ heap.Heap[timer] }

func newTimers() timers {
	return timers{heap.Of(nil, func(a, b timer) int { return cmp.Compare(a.at, b.at) })}
}

func (t *timers) set(at events.Time, fire func()) { t.Push(timer{at, fire}) }

// wakeAt has a key planned again, unless that will happen sooner anyway.
func (q *Queue) wakeAt(key events.UID, at events.Time) {
	if set := q.wakes[key]; set != 0 && set <= at {
		return
	}
	q.wakes[key] = at
	q.timers.set(at, func() {
		delete(q.wakes, key)
		q.markDirty(key)
	})
}

func (q *Queue) fireTimers(now events.Time) {
	for q.timers.Len() > 0 && q.timers.Top().at <= now {
		q.timers.Pop().fire()
	}
}

// Wake returns when to call Next again if nothing else happens, or 0.
func (q *Queue) Wake() (at events.Time) {
	for _, each := range append(q.connected(), q) {
		if each.timers.Len() > 0 && (at == 0 || each.timers.Top().at < at) {
			at = each.timers.Top().at
		}
		if each.retryAt != 0 && (at == 0 || each.retryAt < at) {
			at = each.retryAt
		}
	}
	return at
}
