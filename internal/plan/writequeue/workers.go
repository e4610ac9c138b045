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
// up nobody. Feed it that cluster's watches; its writes come from q.Next.
func (q *Queue) Worker(uid events.UID) *Queue {
	if q.workers[uid] == nil {
		s := q.planner.State
		w := newQueue()
		w.manager = q
		w.planner = q.planner.NewWorker(uid, w.env(s, multikueue.NewWorkerCache(&s.Config)))
		q.workers[uid] = w
	}
	return q.workers[uid]
}

// Connect lets a worker be written to, once all its kinds are listed.
func (q *Queue) Connect(uid events.UID) {
	w := q.Worker(uid)
	q.planner.Manager.Workers[uid] = w.planner.Worker
	delete(q.planner.Manager.Unreachable, uid)
	q.markDirty(uid)
	for _, key := range w.planner.Cache.Parents() {
		w.markDirty(key)
	}
	q.markDispatchedDirty()
}

// DisconnectAll is Disconnect for every worker.
func (q *Queue) DisconnectAll() {
	clear(q.workers)
	clear(q.planner.Manager.Workers)
	clear(q.planner.Manager.Unreachable)
}

// Disconnect forgets a worker's objects and the writes that wait for it.
func (q *Queue) Disconnect(uid events.UID) {
	delete(q.workers, uid)
	delete(q.planner.Manager.Workers, uid)
	delete(q.planner.Manager.Unreachable, uid)
}

// Unreachable follows Disconnect, and has the worker's status and the Workloads that wait for it say why.
func (q *Queue) Unreachable(uid events.UID, why events.Connection) {
	q.planner.Manager.Unreachable[uid] = why
	q.markDirty(uid)
	q.markDispatchedDirty()
}

func (q *Queue) markDispatchedDirty() {
	for _, w := range q.planner.State.Workloads {
		if dispatched(w) || (w.KeepsQuota() && !w.Admitted().True) {
			q.markWorkloadDirty(w)
		}
	}
}

func dispatched(w *ledger.Workload) bool { return w.Remote() || w.Dispatch().Nominated != nil }

// connected returns the Queues of the connected workers. A worker has none.
func (q *Queue) connected() (list []*Queue) {
	if q.manager != nil {
		return nil
	}
	for _, uid := range slices.Sorted(maps.Keys(q.planner.Manager.Workers)) {
		list = append(list, q.workers[uid])
	}
	return list
}

// markRemoteKeysDirty has the workers look at a Workload again. It remembers the name,
// which the state will not have any more when the Workload is closed.
func (q *Queue) markRemoteKeysDirty(w *ledger.Workload) {
	if w == nil || len(q.workers) == 0 {
		return
	}
	for _, key := range slices.Concat(multikueue.KeysOf(q.planner.State, w), q.remoteKeys[w.ID]) {
		if q.markRemoteKeyDirty(key, dispatched(w)) && !slices.Contains(q.remoteKeys[w.ID], key) {
			q.remoteKeys[w.ID] = append(q.remoteKeys[w.ID], key)
		}
	}
}

func (q *Queue) markRemoteKeyDirty(key events.UID, always bool) (touched bool) {
	for _, worker := range q.workers {
		if always || worker.planner.Cache.Related(key) != nil {
			worker.markDirty(key)
			touched = true
		}
	}
	return touched
}

func (q *Queue) closed(id events.WorkloadID) {
	for _, key := range q.remoteKeys[id] {
		q.markRemoteKeyDirty(key, false)
	}
	delete(q.remoteKeys, id)
}

// classifyRemote is classify for a worker.
func (q *Queue) classifyRemote() {
	keys := slices.Sorted(maps.Keys(q.dirty))
	clear(q.dirty)
	for _, key := range keys {
		q.planNow(key)
	}
}

// markManagerDirty has the manager's Workload, which shows what happens on a worker, looked at again.
func (q *Queue) markManagerDirty(key events.UID) {
	if q.manager == nil {
		return
	}
	name := multikueue.WorkloadRef(key)
	if o := q.planner.State.Named(name.Kind, name.Namespace, name.Name); o != nil {
		q.manager.markDirty(o.UID)
	}
	if _, w := q.planner.State.SentSlice(q.planner.Worker.UID, name.Namespace, name.Name); w != nil {
		q.manager.markWorkloadDirty(w)
	}
}
