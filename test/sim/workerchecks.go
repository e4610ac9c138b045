package sim

import (
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/utils/ptr"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/jobs/podgroup"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/test/sim/cluster"
)

// troubled reports whether a write from long ago may have landed, which Docket
// can only put right afterwards.
func (w *world) troubled() bool {
	return w.overlapped || w.faults.writes || w.seen["depose the actuator"] > 0
}

// runsOn returns the workers that run a clone of a job or pod.
func (w *world) runsOn(ref apiwrite.Ref, uid string) (names []string) {
	for _, worker := range w.workers {
		if o := worker.api.Get(
			ref,
		); o != nil && o.GetAnnotations()[api.OriginUIDAnnotation] == uid && cluster.Runs(o) &&
			!worker.abandoned &&
			worker.api.Get(
				apiwrite.Ref{Kind: events.KindWorkload, Namespace: ref.Namespace, Name: o.GetAnnotations()[api.PrebuiltWorkloadKey]},
			) != nil {
			names = append(names, worker.name)
		}
	}
	return names
}

func (w *world) unseen(worker string) bool { return w.worker(worker).unseen }

// checkRemoteChange wants a job to run in one place.
func (w *world) checkRemoteChange(on *worker, c cluster.Change) {
	w.checkRemoteStop(on, c)
	if c.Deleted || !cluster.Runs(c.New) || (c.Old != nil && cluster.Runs(c.Old)) {
		return
	}
	w.seen["run on a worker"]++
	ref, uid := cluster.RefOf(c.Kind, c.New), c.New.GetAnnotations()[api.OriginUIDAnnotation]
	if places := w.runsOn(ref, uid); len(places) > 1 && !w.overlapped && !slices.ContainsFunc(places, w.unseen) {
		w.fail("%s %s runs on %v", c.Kind, ref.Name, places)
	}
	if here := w.api.Get(ref); here != nil && string(here.GetUID()) == uid && cluster.Runs(here) && !on.abandoned && !w.troubled() {
		w.fail("%s %s runs on %s and on the manager", c.Kind, ref.Name, on.name)
	}
}

// checkPlace wants a worker given up only after its timeout, or once it was removed.
func (a *audit) checkPlace(w *ledger.Workload, place *events.AssignWorker) {
	s, p := a.fold.State, w.Dispatch()
	for _, name := range p.Nominated { // an adopted job waits that long for a worker that may have it
		if w.Adopted() && a.unseen(name) && !s.Worker(name).Connected() && p.RoundAt.Add(s.Config.MultiKueue.LostTimeout) <= s.Now {
			a.worker(name).abandoned = true
		}
	}
	switch fleet := s.MultiKueueConfig(p.Check); {
	case place.Worker != "" || s.Worker(p.Worker).Connected():
	case p.LostAt.Add(s.Config.MultiKueue.LostTimeout) > s.Now && (fleet == nil || slices.Contains(fleet.Workers, p.Worker)):
		a.fail("%s leaves %s before its timeout", w.Name, p.Worker)
	default:
		a.seen["give a worker up"]++
		a.worker(p.Worker).abandoned = true
	}
}

// checkWorkers checks that an idle worker has what the manager shows, and no more.
func (w *world) checkWorkers(s *ledger.State) {
	for _, worker := range w.workers {
		for _, there := range cluster.List[*v1beta2.Workload](worker.api, events.KindWorkload) {
			here, _ := w.api.Get(cluster.RefOf(events.KindWorkload, there)).(*v1beta2.Workload)
			if here != nil && w.stopping(s.Objects[events.UID(here.UID)].Bound) {
				continue
			}
			if here == nil || !live(here) ||
				(ptr.Deref(here.Status.ClusterName, "") != worker.name && !slices.Contains(here.Status.NominatedClusterNames, worker.name)) {
				w.leftOver(s, worker, there)
			}
		}
		for _, kind := range cluster.JobKinds {
			for _, o := range cluster.List[cluster.Object](worker.api, kind) {
				name := o.GetAnnotations()[api.PrebuiltWorkloadKey]
				if name != "" && o.GetLabels()[api.OriginLabel] != "" && o.GetDeletionTimestamp() == nil &&
					worker.api.Get(apiwrite.Ref{Kind: events.KindWorkload, Namespace: o.GetNamespace(), Name: name}) == nil {
					w.leftOver(s, worker, o)
				}
			}
		}
	}
}

// beyondBackup reports whether a restored cluster lacks the worker, or has gone back along with the log to before an object.
func (w *world) beyondBackup(s *ledger.State, on *worker, o cluster.Object) bool {
	stamp := jobs.AttemptOf(o)
	return w.restores > 0 && (s.Worker(on.name) == nil || (stamp.Log == s.Log && stamp.Cycle > s.Cycle))
}

// isPastSlice reports whether an object is the finished copy of a slice, which stays for as long as its job does.
func isPastSlice(on *worker, o cluster.Object) bool {
	there, isWorkload := o.(*v1beta2.Workload)
	return isWorkload && jobs.MarkedElastic(there) && cluster.Is(there, api.ConditionFinished) &&
		slices.ContainsFunc(cluster.List[*batchv1.Job](on.api, jobs.BatchJob), func(job *batchv1.Job) bool {
			return job.Namespace == there.Namespace &&
				ledger.NameStem(job.Annotations[api.PrebuiltWorkloadKey]) == ledger.NameStem(there.Name)
		})
}

func (w *world) leftOver(s *ledger.State, on *worker, o cluster.Object) {
	if w.beyondBackup(s, on, o) || isPastSlice(on, o) {
		return
	}
	for _, entry := range s.Workloads {
		stands := s.CopyName(entry, on.name) == o.GetName() && entry.Namespace == o.GetNamespace()
		if stands && s.SentTo(entry) == on.name && !entry.Remote() {
			return // it runs on until the manager has quota for it
		}
		if stands && w.restores > 0 && entry.Name != o.GetName() && entry.DispatchWanted() && entry.Dispatch().Worker == on.name {
			return // it is of a slice that the backup lacks
		}
		if entry.Dispatch().Worker == on.name && entry.Namespace == o.GetNamespace() && w.stopping(entry) {
			return
		}
	}
	for _, job := range s.Objects {
		if job.Job != nil && job.Hold.Cause != "" && job.Job.WorkloadName == o.GetName() && job.Namespace == o.GetNamespace() &&
			jobs.AttemptOf(o).Log != s.Log {
			return // or until it can queue there
		}
	}
	w.fail("%s is left over on %s", o.GetName(), on.name)
}

// checkDispatch checks an idle Workload that has quota and a MultiKueue check.
func (w *world) checkDispatch(wl *v1beta2.Workload, job *batchv1.Job, entry *ledger.Workload) {
	check := entryOf(wl, dispatching)
	if check == nil || !entry.DispatchWanted() {
		return
	}
	for _, name := range wl.Status.NominatedClusterNames {
		there, _ := w.worker(name).api.Get(cluster.RefOf(events.KindWorkload, wl)).(*v1beta2.Workload)
		if !entry.Remote() && (there == nil || cluster.Is(there, api.ConditionAdmitted)) {
			w.fail("Workload %s is not waiting on %s, nor placed there", wl.Name, name)
		}
	}
	if check.State != v1beta2.CheckStateReady {
		return
	}
	if wl.Status.ClusterName == nil {
		w.fail("Workload %s does not name its worker", wl.Name)
	}
	server := w.worker(*wl.Status.ClusterName).api
	sent := cluster.RefOf(events.KindWorkload, wl)
	if job != nil && w.restores > 0 && jobs.MarkedElastic(job) { // the backup may lack the slice that it runs on
		if clone := server.Get(cluster.RefOf(jobs.BatchJob, job)); clone != nil && entry.Replaced() == nil {
			sent.Name = clone.GetAnnotations()[api.PrebuiltWorkloadKey]
		}
	}
	if there, _ := server.Get(sent).(*v1beta2.Workload); !runnable(there) {
		w.fail("Workload %s holds quota, but is not admitted on its worker", wl.Name)
	}
	if job != nil && !cluster.Suspended(job) {
		clone, _ := server.Get(cluster.RefOf(jobs.BatchJob, job)).(*batchv1.Job)
		if clone == nil || !cluster.Runs(clone) || clone.Status.Active != job.Status.Active {
			w.fail("Job %s does not show what its worker runs", job.Name)
		}
	}
	for _, pod := range w.podsOfPodGroup(entry.JobUID) {
		if clone := server.Get(cluster.RefOf(podgroup.Pod, pod)); running(pod) {
			w.fail("pod %s runs on the manager", pod.Name)
		} else if clone == nil && staying(pod) && !entry.FromParent && w.notice(pod.UID) == nil {
			w.fail("pod %s is missing on its worker", pod.Name)
		}
	}
}
