package writequeue

import (
	"maps"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/plan/multikueue"
)

// Worker returns the Queue of a worker cluster, named by the UID of its
// MultiKueueCluster. It has queues and limits of its own, so a dead worker holds
// up nobody. Feed it that cluster's watches; its writes come from d.Next.
func (d *Queue) Worker(uid events.UID) *Queue {
	if d.workers[uid] == nil {
		s := d.planner.State
		w := newQueue()
		w.manager = d
		w.planner = d.planner.NewWorker(uid, w.env(s, multikueue.NewWorkerCache(&s.Config)))
		d.workers[uid] = w
	}
	return d.workers[uid]
}

// Connect lets a worker be written to, once all its kinds are listed.
func (d *Queue) Connect(uid events.UID) {
	w := d.Worker(uid)
	d.planner.Manager.Workers[uid] = w.planner.Worker
	for _, key := range w.planner.Cache.Parents() {
		w.markDirty(key)
	}
	d.markDispatchedDirty()
}

// DisconnectAll is Disconnect for every worker.
func (d *Queue) DisconnectAll() {
	clear(d.workers)
	clear(d.planner.Manager.Workers)
}

// Disconnect forgets a worker's objects and the writes that wait for it.
func (d *Queue) Disconnect(uid events.UID) {
	delete(d.workers, uid)
	delete(d.planner.Manager.Workers, uid)
}

func (d *Queue) markDispatchedDirty() {
	for _, w := range d.planner.State.Workloads {
		if dispatched(w) || (w.KeepsQuota() && !w.Admitted.True) {
			d.markWorkloadDirty(w)
		}
	}
}

func dispatched(w *ledger.Workload) bool { return w.Remote() || w.Dispatch.Nominated != nil }

// connected returns the Queues of the connected workers. A worker has none.
func (d *Queue) connected() (list []*Queue) {
	if d.manager != nil {
		return nil
	}
	for _, uid := range slices.Sorted(maps.Keys(d.planner.Manager.Workers)) {
		list = append(list, d.workers[uid])
	}
	return list
}

// markRemoteKeysDirty has the workers look at a Workload again. It remembers the name,
// which the state will not have any more when the Workload is closed.
func (d *Queue) markRemoteKeysDirty(w *ledger.Workload) {
	if w == nil || len(d.workers) == 0 {
		return
	}
	for _, key := range slices.Concat(multikueue.KeysOf(w), d.remoteKeys[w.ID]) {
		if d.markRemoteKeyDirty(key, dispatched(w)) && !slices.Contains(d.remoteKeys[w.ID], key) {
			d.remoteKeys[w.ID] = append(d.remoteKeys[w.ID], key)
		}
	}
}

func (d *Queue) markRemoteKeyDirty(key events.UID, always bool) (touched bool) {
	for _, worker := range d.workers {
		if always || worker.planner.Cache.Related(key) != nil {
			worker.markDirty(key)
			touched = true
		}
	}
	return touched
}

func (d *Queue) closed(id events.WorkloadID) {
	for _, key := range d.remoteKeys[id] {
		d.markRemoteKeyDirty(key, false)
	}
	delete(d.remoteKeys, id)
}

// classifyRemote is classify for a worker.
func (d *Queue) classifyRemote() {
	sites := slices.Sorted(maps.Keys(d.dirty))
	clear(d.dirty)
	for _, key := range sites {
		d.planNow(key)
	}
}

// markManagerDirty has the manager's Workload, which shows what happens at a site, looked at again.
func (d *Queue) markManagerDirty(key events.UID) {
	if d.manager == nil {
		return
	}
	name := multikueue.WorkloadRef(key)
	if o := d.planner.State.Named(name.Kind, name.Namespace, name.Name); o != nil {
		d.manager.markDirty(o.UID)
	}
}
