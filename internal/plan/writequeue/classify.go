package writequeue

import (
	"maps"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/ledger"
)

// maxPlannedAtOnce is how many changed units are planned before the caller gets to
// hear of others, so that a large change does not delay a small one.
const maxPlannedAtOnce = 64

// classify queues each changed unit by its next write, in order of arrival.
func (d *Queue) classify() {
	d.collectDirty()
	for d.unplanned.len() > 0 && d.planned < maxPlannedAtOnce {
		key := d.unplanned.pop()
		if _, waits := d.isUnplanned[key]; waits {
			delete(d.isUnplanned, key)
			d.planNow(key)
			d.planned++
		}
	}
}

// collectDirty turns what was touched into units. Those with pods are planned at once,
// since one plan serves all their pods.
func (d *Queue) collectDirty() {
	for _, uid := range d.planner.Cache.TakeChangedPodGroups() {
		d.markDirty(uid)
	}
	if len(d.dirty) == 0 {
		return
	}
	if d.manager != nil {
		d.classifyRemote()
		return
	}
	keys := map[uint64]events.UID{}
	var topologyPods, changed []events.UID
	for uid := range d.dirty {
		if d.planner.IsTopologyPod(uid) {
			topologyPods = append(topologyPods, uid)
		}
		key := d.planner.KeyFor(uid)
		d.planner.Forget(key)
		if d.planner.State.Objects[key] != nil {
			keys[d.planner.State.Objects[key].Arrival] = key
		}
	}
	d.dirty = map[events.UID]struct{}{}
	for _, arrival := range slices.Sorted(maps.Keys(keys)) {
		key := keys[arrival]
		o := d.planner.State.Objects[key]
		changed = append(changed, key)
		d.markRemoteKeysDirty(o.Bound)
		if o.Job == nil || o.Job.PodGroup == nil {
			if w := o.Bound; w != nil && w.ShouldRun() && w.StampCycle > d.collectedCycle && !d.busyKeys[key] {
				d.expectStart(key, w)
			} else {
				d.planLater(key)
			}
			continue
		}
		d.planNow(key)
		for _, pod := range d.planner.PodKeys(key) {
			if have, queued := d.queued[pod]; !queued || have.class != apiwrite.ClassStart {
				d.planNow(pod)
			}
		}
	}
	d.collectedCycle = d.planner.State.Cycle
	slices.Sort(topologyPods)
	for _, pod := range append(d.planner.TopologyPods(changed), topologyPods...) {
		d.planNow(pod)
	}
}

// expectStart queues a unit that was just admitted without planning it. If it
// needs no start after all, take moves it to its class.
func (d *Queue) expectStart(key events.UID, w *ledger.Workload) {
	l := d.flowOf(key, nil)
	if w.ObjectUID == "" || (w.JobUID != "" && !w.Generated) { // its object may have to be created or taken over first
		l.step = stepCreateWorkload
	}
	delete(d.isUnplanned, key)
	d.enqueue(key, l, apiwrite.ClassStart)
}

func (d *Queue) planLater(key events.UID) {
	if _, waits := d.isUnplanned[key]; waits || d.busyKeys[key] {
		return
	}
	l := d.flowOf(key, nil)
	// One that could move no further ahead is planned when its turn comes. A queue has only its own class.
	have, queued := d.queued[key]
	if !queued || (have.class != apiwrite.ClassStart && have.class != apiwrite.ClassQueue) || l.step.overtakes(have.step) {
		d.isUnplanned[key] = struct{}{}
		d.unplanned.push(l, key)
	}
}

func (d *Queue) planNow(key events.UID) {
	if d.busyKeys[key] {
		return
	}
	if w, class := d.due(key); w != nil {
		d.enqueueFor(key, w, class)
	}
}
