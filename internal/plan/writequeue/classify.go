package writequeue

import (
	"maps"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/plan"
)

// maxSifted is how many changed units are planned before the caller gets to
// hear of others, so that a large change does not delay a small one.
const maxSifted = 64

// classify queues each changed unit by its next write, in order of arrival.
func (d *Dispatcher) classify() {
	d.gather()
	for d.unsifted.len() > 0 && d.sifted < maxSifted {
		unit := d.unsifted.pop()
		if _, waits := d.isUnsifted[unit]; waits {
			delete(d.isUnsifted, unit)
			d.consider(unit)
			d.sifted++
		}
	}
}

// gather turns what was touched into units. Those with pods are planned at once,
// since one plan serves all their pods.
func (d *Dispatcher) gather() {
	for _, uid := range d.planner.Live.TakeChangedPodGroups() {
		d.touch(uid)
	}
	if len(d.dirty) == 0 {
		return
	}
	if d.home != nil {
		d.classifySites()
		return
	}
	units := map[uint64]events.UID{}
	var guests, changed []events.UID
	for uid := range d.dirty {
		if d.planner.IsGuest(uid) {
			guests = append(guests, uid)
		}
		unit := d.planner.Unit(uid)
		d.planner.Forget(unit)
		if d.planner.State.Objects[unit] != nil {
			units[d.planner.State.Objects[unit].Arrival] = unit
		}
	}
	d.dirty = map[events.UID]struct{}{}
	for _, arrival := range slices.Sorted(maps.Keys(units)) {
		unit := units[arrival]
		o := d.planner.State.Objects[unit]
		changed = append(changed, unit)
		d.touchSites(o.Bound)
		if o.Job == nil || o.Job.PodGroup == nil {
			if w := o.Bound; w != nil && w.ShouldRun() && w.StampCycle > d.gathered && !d.busyUnits[unit] {
				d.expectStart(unit, w)
			} else {
				d.sift(unit)
			}
			continue
		}
		d.consider(unit)
		for _, pod := range d.planner.Pods(unit) {
			if have, queued := d.queued[pod]; !queued || have.class != plan.ClassStart {
				d.consider(pod)
			}
		}
	}
	d.gathered = d.planner.State.Cycle
	slices.Sort(guests)
	for _, pod := range append(d.planner.Guests(changed), guests...) {
		d.consider(pod)
	}
}

// expectStart queues a unit that was just admitted without planning it. If it
// needs no start after all, take moves it to its class.
func (d *Dispatcher) expectStart(unit events.UID, w *ledger.Workload) {
	l := d.laneOf(unit, nil)
	if w.ObjectUID == "" || (w.JobUID != "" && !w.Generated) { // its object may have to be created or taken over first
		l.step = stepPrepare
	}
	delete(d.isUnsifted, unit)
	d.enqueue(unit, l, plan.ClassStart)
}

func (d *Dispatcher) sift(unit events.UID) {
	if _, waits := d.isUnsifted[unit]; waits || d.busyUnits[unit] {
		return
	}
	l := d.laneOf(unit, nil)
	// One that could move no further ahead is planned when its turn comes. A queue has only its own class.
	have, queued := d.queued[unit]
	if !queued || (have.class != plan.ClassStart && have.class != plan.ClassQueue) || l.step.overtakes(have.step) {
		d.isUnsifted[unit] = struct{}{}
		d.unsifted.push(l, unit)
	}
}

func (d *Dispatcher) consider(unit events.UID) {
	if d.busyUnits[unit] {
		return
	}
	if w, class := d.due(unit); w != nil {
		d.enqueueFor(unit, w, class)
	}
}
