package writequeue

import (
	"container/heap"

	"github.com/docket-queue/docket/events"
)

type timer struct {
	at   events.Time
	fire func()
}

type timers []timer

func (a *timers) set(at events.Time, ring func()) { heap.Push(a, timer{at, ring}) }

func (a timers) Len() int           { return len(a) }
func (a timers) Less(i, j int) bool { return a[i].at < a[j].at }
func (a timers) Swap(i, j int)      { a[i], a[j] = a[j], a[i] }
func (a *timers) Push(v any)        { *a = append(*a, v.(timer)) }
func (a *timers) Pop() any {
	last := len(*a) - 1
	v := (*a)[last]
	(*a)[last], *a = timer{}, (*a)[:last]
	return v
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
	for len(d.timers) > 0 && d.timers[0].at <= now {
		heap.Pop(&d.timers).(timer).fire()
	}
}

// Wake returns when to call Next again if nothing else happens, or 0.
func (d *Queue) Wake() (at events.Time) {
	for _, each := range append(d.connected(), d) {
		if len(each.timers) > 0 && (at == 0 || each.timers[0].at < at) {
			at = each.timers[0].at
		}
		if each.retryAt != 0 && (at == 0 || each.retryAt < at) {
			at = each.retryAt
		}
	}
	return at
}
