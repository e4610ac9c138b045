package writequeue

import (
	"container/heap"

	"github.com/docket-queue/docket/events"
)

type alarm struct {
	at   events.Time
	ring func()
}

type alarms []alarm

func (a *alarms) set(at events.Time, ring func()) { heap.Push(a, alarm{at, ring}) }

func (a alarms) Len() int           { return len(a) }
func (a alarms) Less(i, j int) bool { return a[i].at < a[j].at }
func (a alarms) Swap(i, j int)      { a[i], a[j] = a[j], a[i] }
func (a *alarms) Push(v any)        { *a = append(*a, v.(alarm)) }
func (a *alarms) Pop() any {
	last := len(*a) - 1
	v := (*a)[last]
	(*a)[last], *a = alarm{}, (*a)[:last]
	return v
}

// wakeAt has a unit planned again, unless that will happen sooner anyway.
func (d *Dispatcher) wakeAt(unit events.UID, at events.Time) {
	if set := d.wakes[unit]; set != 0 && set <= at {
		return
	}
	d.wakes[unit] = at
	d.alarms.set(at, func() {
		delete(d.wakes, unit)
		d.touch(unit)
	})
}

func (d *Dispatcher) ring(now events.Time) {
	for len(d.alarms) > 0 && d.alarms[0].at <= now {
		heap.Pop(&d.alarms).(alarm).ring()
	}
}

// Wake returns when to call Next again if nothing else happens, or 0.
func (d *Dispatcher) Wake() (at events.Time) {
	for _, each := range append(d.connected(), d) {
		if len(each.alarms) > 0 && (at == 0 || each.alarms[0].at < at) {
			at = each.alarms[0].at
		}
		if each.again != 0 && (at == 0 || each.again < at) {
			at = each.again
		}
	}
	return at
}
