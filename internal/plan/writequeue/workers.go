package writequeue

import (
	"maps"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/plan"
)

// Worker returns the Dispatcher of a worker cluster, named by the UID of its
// MultiKueueCluster. It has queues and limits of its own, so a dead worker holds
// up nobody. Feed it that cluster's watches; its writes come from d.Next.
func (d *Dispatcher) Worker(uid events.UID) *Dispatcher {
	if d.workers[uid] == nil {
		s := d.planner.State
		w := newDispatcher(s, plan.NewWorkerCache(&s.Config))
		w.home, w.planner.Home, w.planner.Worker = d, &d.planner, uid
		d.workers[uid] = w
	}
	return d.workers[uid]
}

// Connect lets a worker be written to, once all its kinds are listed.
func (d *Dispatcher) Connect(uid events.UID) {
	w := d.Worker(uid)
	d.planner.Workers[uid] = &w.planner
	for _, site := range w.planner.Live.Parents() {
		w.touch(site)
	}
	d.touchDispatched()
}

// DisconnectAll is Disconnect for every worker.
func (d *Dispatcher) DisconnectAll() {
	clear(d.workers)
	clear(d.planner.Workers)
}

// Disconnect forgets a worker's objects and the writes that wait for it.
func (d *Dispatcher) Disconnect(uid events.UID) {
	delete(d.workers, uid)
	delete(d.planner.Workers, uid)
}

func (d *Dispatcher) touchDispatched() {
	for _, w := range d.planner.State.Workloads {
		if dispatched(w) || (w.KeepsQuota() && !w.Admitted.True) {
			d.touchWorkload(w)
		}
	}
}

func dispatched(w *ledger.Workload) bool { return w.Remote() || w.Dispatch.Nominated != nil }

func (d *Dispatcher) connected() (list []*Dispatcher) {
	for _, uid := range slices.Sorted(maps.Keys(d.planner.Workers)) {
		list = append(list, d.workers[uid])
	}
	return list
}

// touchSites has the workers look at a Workload again. It remembers the name,
// which the state will not have any more when the Workload is closed.
func (d *Dispatcher) touchSites(w *ledger.Workload) {
	if w == nil || len(d.workers) == 0 {
		return
	}
	for _, site := range slices.Concat(plan.SitesOf(w), d.sites[w.ID]) {
		if d.touchSite(site, dispatched(w)) && !slices.Contains(d.sites[w.ID], site) {
			d.sites[w.ID] = append(d.sites[w.ID], site)
		}
	}
}

func (d *Dispatcher) touchSite(site events.UID, always bool) (touched bool) {
	for _, worker := range d.workers {
		if always || worker.planner.Live.Related(site) != nil {
			worker.touch(site)
			touched = true
		}
	}
	return touched
}

func (d *Dispatcher) closed(id events.WorkloadID) {
	for _, site := range d.sites[id] {
		d.touchSite(site, false)
	}
	delete(d.sites, id)
}

// classifySites is classify for a worker.
func (d *Dispatcher) classifySites() {
	sites := slices.Sorted(maps.Keys(d.dirty))
	clear(d.dirty)
	for _, site := range sites {
		d.consider(site)
	}
}

// tellHome has the manager's Workload, which shows what happens at a site, looked at again.
func (d *Dispatcher) tellHome(site events.UID) {
	if d.home == nil {
		return
	}
	name := plan.SiteWorkload(site)
	if o := d.planner.State.Named(name.Kind, name.Namespace, name.Name); o != nil {
		d.home.touch(o.UID)
	}
}
