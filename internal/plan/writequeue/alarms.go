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

func (t *timers) set(at events.Time, fire func()) {
	if t.Len() == 0 { // the zero value has no order
		t.Heap = heap.Of(t.Items(), func(a, b timer) int { return cmp.Compare(a.at, b.at) })
	}
	t.Push(timer{at, fire})
}

// wakeAt has a unit planned again, unless that will happen sooner anyway.
func (d *Queue) wakeAt(key events.UID, at events.Time) {
	if set := d.wakes[key]; set != 0 && set <= at {
		return
	}
	d.wakes[key] = at
	d.timers.set(at, func() {
		delete(d.wakes, key)
		d.markDirty(key)
	})
}

func (d *Queue) fireTimers(now events.Time) {
	for d.timers.Len() > 0 && d.timers.Top().at <= now {
		d.timers.Pop().fire()
	}
}

// Wake returns when to call Next again if nothing else happens, or 0.
func (d *Queue) Wake() (at events.Time) {
	for _, each := range append(d.connected(), d) {
		if each.timers.Len() > 0 && (at == 0 || each.timers.Top().at < at) {
			at = each.timers.Top().at
		}
		if each.retryAt != 0 && (at == 0 || each.retryAt < at) {
			at = each.retryAt
		}
	}
	return at
}
