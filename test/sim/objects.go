package sim

import (
	"math"
	"math/big"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/plan/workloads"
	"github.com/docket-queue/docket/test/sim/cluster"
	"github.com/docket-queue/docket/test/sim/reference"
)

func live(w *v1beta2.Workload) bool {
	return ptr.Deref(w.Spec.Active, true) && !cluster.Is(w, api.ConditionFinished) && w.DeletionTimestamp == nil
}

func runnable(w *v1beta2.Workload) bool {
	return w != nil && live(w) && cluster.Is(w, api.ConditionAdmitted) && !cluster.Is(w, api.ConditionEvicted)
}

func over(job *batchv1.Job) bool {
	return job == nil || job.DeletionTimestamp != nil || cluster.Ended(job)
}

// checkCluster checks an idle cluster's Jobs and Workloads as a user sees them.
func (w *world) checkCluster(s *ledger.State) {
	workloadOf := map[cluster.Object]*v1beta2.Workload{}
	for _, wl := range cluster.List[*v1beta2.Workload](w.api, events.KindWorkload) {
		owner := w.api.Owner(wl.Namespace, metav1.GetControllerOfNoCopy(wl))
		entry := s.Objects[events.UID(wl.UID)].Bound
		if owner == nil || !jobs.MarkedElastic(owner) || entry.JobUID != "" { // checkSliceCount sees to the other slices
			if owner != nil && workloadOf[owner] != nil {
				w.fail("%s has two Workloads", owner.GetName())
			}
			workloadOf[owner] = wl
		}
		if (entry.PodGroup() != nil || entry.MultiPod) && !entry.Remote() && entry.Admitted().True {
			w.checkPodGroupWorkload(wl, entry)
		}
		if job, _ := owner.(*batchv1.Job); !w.stopping(entry) {
			w.checkWorkload(wl, job, entry)
		}
	}
	for _, job := range cluster.List[*batchv1.Job](w.api, jobs.BatchJob) {
		if entry := s.Objects[events.UID(job.UID)].Bound; !over(job) && !w.stopsQuietly(entry) &&
			(entry == nil || !entry.Remote() || !w.stopping(entry)) {
			w.checkJob(job, workloadOf[job])
		}
	}
	for _, t := range cluster.List[*cluster.Training](w.api, cluster.TrainingKind) {
		if entry := s.Objects[events.UID(t.UID)].Bound; entry == nil || !w.stopping(entry) {
			w.checkTraining(t, workloadOf[t])
		}
	}
}

// stopping reports whether a Workload's job or pods are slow to stop.
func (w *world) stopping(entry *ledger.Workload) bool {
	if entry.Dispatch().Worker != "" && !entry.DispatchWanted() && !entry.Dispatch().DeleteRequested &&
		(!entry.Ended() || !ledger.JobGone(entry.Job)) {
		return true
	}
	if ended := entry.Dispatch().EndedAt; ended != 0 && !entry.Ended() && ended+70_000 >= w.log.audit.timersRanUntil {
		return true // the minute that it waits for its result had not passed when timers stopped
	}
	if entry.PodGroup() != nil {
		return (entry.Discarded() != "" || entry.Revoked()) && entry.Charged() && entry.PodGroup().Lingers != 0
	}
	return entry.Job != nil && (w.api.Busy(types.UID(entry.JobUID)) || w.stopsQuietly(entry))
}

// stopsQuietly reports whether a job showed no pods at its stop, and its 4 seconds of waiting for some had not passed when timers stopped.
func (w *world) stopsQuietly(entry *ledger.Workload) bool {
	return entry != nil && entry.Job != nil && entry.Stopping() && entry.Job.QuietSince != 0 &&
		entry.Job.QuietSince+5000 >= w.log.audit.timersRanUntil
}

func (w *world) checkWorkload(wl *v1beta2.Workload, job *batchv1.Job, entry *ledger.Workload) {
	hadJob, holds := wl.Labels[api.JobUIDLabel] != "", live(wl) && wl.Status.Admission != nil
	reason := meta.FindStatusCondition(wl.Status.Conditions, api.ConditionQuotaReserved)
	checking := w.checkEntries(wl, job, entry)
	w.checkDispatch(wl, job, entry)
	w.checkReasons(wl, entry)
	switch {
	case holds != entry.Charged():
		w.fail("Workload %s shows that it holds quota: %t; the ledger says: %t", wl.Name, holds, entry.Charged())
	case entry.JobUID == "" && entry.Object.Workload.MultiPod && entry.Object.Created+70_000 >= w.log.audit.timersRanUntil:
		// It was created late, and the minute that it waits for its pods had not passed when timers stopped.
	case hadJob && (ledger.JobGone(entry.Principal().Job) || (job != nil && over(job))) && !cluster.Is(wl, api.ConditionFinished) &&
		(!entry.Replaceable() || !entry.Evicted().True):
		w.fail("Workload %s outlives its Job", wl.Name)
	case (wl.DeletionTimestamp != nil || cluster.Is(wl, api.ConditionFinished)) && len(wl.Finalizers) > 0:
		w.fail("Workload %s is done, but keeps its finalizer", wl.Name)
	case holds && job != nil && cluster.Suspended(job) && !cluster.Is(wl, workloads.ConditionBlocked) && !checking:
		w.fail("Workload %s holds quota for a suspended Job, and does not say why", wl.Name)
	case cluster.Is(wl, workloads.ConditionBlocked) && (job == nil || job.Annotations[frozen] == ""):
		w.fail("Workload %s says that a write is blocked", wl.Name)
	case live(wl) && !holds && (reason == nil || reason.Status != metav1.ConditionFalse || reason.Message == ""):
		w.fail("Workload %s waits without a reason", wl.Name)
	case w.restores > 0 && entry.BlockingCheck() != nil:
		// The backup has a check's last answer, and its controller does not look again.
	case live(wl) && !holds && entry.Bucket == nil && entry.RequeueAt() == 0 && !entry.NeedsReplacementPods() && !entry.OnHold() &&
		!overMaxRunTime(w.log.audit.fold.State, entry) &&
		entry.Queue.Stop()+entry.Queue.ClusterQueue.Spec.Stop == "":
		w.fail("Workload %s is in no queue: %s", wl.Name, reason.Message)
	case entry.Inactive() == ptr.Deref(wl.Spec.Active, true) && !entry.Ended(),
		entry.Priority != ptr.Deref(wl.Spec.Priority, 0) && !entry.Ended():
		w.fail("Workload %s and the ledger disagree on its activity or priority", wl.Name)
	}
}

func (w *world) checkJob(job *batchv1.Job, wl *v1beta2.Workload) {
	if cluster.Suspended(job) {
		switch {
		case w.api.Busy(job.UID):
		case job.Status.Active > 0 && (wl == nil || wl.Status.Admission == nil):
			w.fail("Job %s waits, and shows active pods", job.Name)
		case w.notice(job.UID) == nil:
			w.fail("Job %s waits, and has no Event that says why", job.Name)
		case wl == nil && job.Labels[api.PrebuiltWorkloadKey] == "":
			w.fail("Job %s has no Workload", job.Name)
		case job.Spec.Template.Labels[api.PodSetLabel] != "" || job.Annotations[api.StoppingAnnotation] != "":
			w.fail("Job %s waits with what a start has left on it", job.Name)
		}
		return
	}
	if !runnable(wl) {
		w.fail("Job %s runs without an admission", job.Name)
	}
	assignment := wl.Status.Admission.PodSetAssignments[0]
	pods := min(*job.Spec.Parallelism, *job.Spec.Completions-job.Status.Succeeded)
	if gatesPods(job) {
		w.checkElasticJob(job, wl)
	} else if pods > *assignment.Count && !cluster.Delegated(job) {
		w.fail("Job %s runs %d pods on quota for %d", job.Name, pods, *assignment.Count)
	}
	for _, flavor := range assignment.Flavors {
		if job.Spec.Template.Spec.NodeSelector["pool-"+flavor] != "yes" &&
			(w.restores == 0 || !w.jobs[events.UID(job.UID)].meddled) { // a backup may have it as a user resumed it
			w.fail("Job %s does not run on its flavor %s", job.Name, flavor)
		}
	}
}

// tally is the figures of a queue's status.
type tally struct {
	pending, reserving, admitted int32
	reserved                     reference.Amounts // in thousandths
}

func (t *tally) add(wl *v1beta2.Workload) {
	if wl.Status.Admission == nil {
		reserved := meta.FindStatusCondition(wl.Status.Conditions, api.ConditionQuotaReserved)
		if !cluster.Is(wl, api.ConditionWaitingForReplacementPods) && (reserved == nil || reserved.Reason != "OnHold") {
			t.pending++
		}
		return
	}
	t.reserving++
	if cluster.Is(wl, api.ConditionAdmitted) {
		t.admitted++
	}
	for i, a := range wl.Status.Admission.PodSetAssignments {
		pods := wl.Spec.PodSets[i].Count
		for _, reclaimed := range wl.Status.ReclaimablePods {
			if reclaimed.Name == a.Name {
				pods -= reclaimed.Count
			}
		}
		for name, amount := range a.ResourceUsage {
			t.reserved[reference.Pair{Flavor: a.Flavors[name], Resource: string(name)}] += amount.MilliValue() / int64(
				max(*a.Count, 1),
			) * int64(
				min(pods, *a.Count),
			)
		}
	}
}

// takeOver leaves out what a replacement shares with the slice that runs.
func (t *tally) takeOver(wl *v1beta2.Workload, all []*v1beta2.Workload) {
	for _, old := range all {
		if wl.Annotations[api.SliceReplacementForAnnotation] != old.Namespace+"/"+old.Name {
			continue
		}
		had, whole := tally{reserved: reference.Amounts{}}, tally{reserved: reference.Amounts{}}
		had.add(old)
		whole.add(wl)
		for pair, amount := range whole.reserved {
			t.reserved[pair] -= min(amount, had.reserved[pair])
		}
	}
}

// checkQueueStatus counts again from the Workload objects.
func (w *world) checkQueueStatus(s *ledger.State) {
	workloads := slices.DeleteFunc(
		cluster.List[*v1beta2.Workload](w.api, events.KindWorkload),
		func(wl *v1beta2.Workload) bool { return !live(wl) },
	)
	for _, entry := range s.Workloads {
		stale := entry.Object == nil || entry.Discarded() != "" || entry.Freed() || entry.Inactive() || entry.Revoked() ||
			!ledger.SameWork(entry.Spec, entry.Object.Workload.Spec)
		if stale && w.stopping(entry) {
			return // its Job is slow to stop, and the object follows after that
		}
	}
	check := func(name string, shown tally, counts func(*v1beta2.Workload, *v1beta2.LocalQueue) bool) {
		want := tally{reserved: reference.Amounts{}}
		for _, wl := range workloads {
			lq, _ := w.api.Get(apiwrite.Ref{Kind: events.KindLocalQueue, Namespace: wl.Namespace, Name: wl.Spec.QueueName}).(*v1beta2.LocalQueue)
			if counts(wl, lq) && (wl.Status.Admission != nil || lq.Spec.StopPolicy == "") {
				want.add(wl)
				want.takeOver(wl, workloads)
			}
		}
		for pair := range shown.reserved { // only the pairs that have quota are shown
			if shown.reserved[pair] != want.reserved[pair] {
				w.fail("%s shows %v, but a recount gives %v", name, shown, want)
			}
		}
		if shown.pending != want.pending || shown.reserving != want.reserving || shown.admitted != want.admitted {
			w.fail("%s shows %v, but a recount gives %v", name, shown, want)
		}
	}
	m := modelOf(s, false)
	for _, cq := range cluster.List[*v1beta2.ClusterQueue](w.api, events.KindClusterQueue) {
		shown := tally{cq.Status.PendingWorkloads, cq.Status.ReservingWorkloads, cq.Status.AdmittedWorkloads, reference.Amounts{}}
		for _, f := range cq.Status.FlavorsReservation {
			for _, r := range f.Resources {
				shown.reserved[reference.Pair{Flavor: f.Name, Resource: string(r.Name)}] = r.Total.MilliValue()
			}
		}
		check(cq.Name, shown, func(wl *v1beta2.Workload, lq *v1beta2.LocalQueue) bool {
			if wl.Status.Admission != nil {
				return wl.Status.Admission.ClusterQueue == cq.Name
			}
			return lq != nil && lq.Spec.ClusterQueue == cq.Name
		})
		if active := meta.IsStatusConditionTrue(cq.Status.Conditions, api.ConditionActive); active != m.queue(cq.Name).Active {
			w.fail("ClusterQueue %s shows Active=%t", cq.Name, active)
		}
		w.checkShare(m, m.queue(cq.Name), cq.Status.FairSharing)
	}
	for _, cohort := range cluster.List[*v1beta2.Cohort](w.api, events.KindCohort) {
		w.checkShare(m, m.cohorts[cohort.Name], cohort.Status.FairSharing)
	}
	for _, lq := range cluster.List[*v1beta2.LocalQueue](w.api, events.KindLocalQueue) {
		shown := tally{lq.Status.PendingWorkloads, lq.Status.ReservingWorkloads, lq.Status.AdmittedWorkloads, reference.Amounts{}}
		for _, f := range lq.Status.FlavorsReservation {
			for _, r := range f.Resources {
				shown.reserved[reference.Pair{Flavor: f.Name, Resource: string(r.Name)}] = r.Total.MilliValue()
			}
		}
		check(lq.Namespace+"/"+lq.Name, shown, func(_ *v1beta2.Workload, its *v1beta2.LocalQueue) bool { return its == lq })
	}
}

func (w *world) checkShare(m *model, n *reference.Node, shown *v1beta2.FairSharingStatus) {
	var want *v1beta2.FairSharingStatus
	if share := n.Share(); m.Config.FairSharing != nil && share.Infinite {
		want = &v1beta2.FairSharingStatus{WeightedShare: math.MaxInt64}
	} else if m.Config.FairSharing != nil {
		floorOfNegated := new(big.Int).Div(new(big.Int).Neg(share.Value.Num()), share.Value.Denom())
		want = &v1beta2.FairSharingStatus{WeightedShare: -floorOfNegated.Int64()}
	}
	if !ptr.Equal(shown, want) {
		w.fail("%s shows the share %v, but a recount gives %v", n.Name, shown, want)
	}
}
