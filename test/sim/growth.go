package sim

import (
	"slices"

	batchv1 "k8s.io/api/batch/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/test/sim/cluster"
	"github.com/docket-queue/docket/test/sim/reference"
)

// resizeRunningJob mostly adds a pod. Few random Jobs have room for one, so it submits a Job that has if none runs.
func (w *world) resizeRunningJob() {
	const completions = 8
	found := slices.DeleteFunc(cluster.List[*batchv1.Job](w.api, jobs.BatchJob), func(job *batchv1.Job) bool {
		return !runs(job) || *job.Spec.Completions <= *job.Spec.Parallelism
	})
	if len(found) == 0 {
		job := w.newJob()
		job.Spec.Parallelism, job.Spec.Completions = new(int32(1)), new(int32(completions))
		delete(job.Annotations, api.MinParallelismAnnotation)
		w.create(jobs.BatchJob, job)
		return
	}
	_ = cluster.Edit(w.api, jobs.BatchJob, pick(w.clock, found...), func(job *batchv1.Job) { // a partial admission refuses it
		job.Spec.Parallelism = new(max(*job.Spec.Parallelism+pick[int32](w.clock, -1, 1, 1, 1), 1))
	})
}

// checkGrow wants the pods that a Grow adds to be charged like the others, and to fit.
func (a *audit) checkGrow(w *ledger.Workload, d *events.Grow) {
	s := a.fold.State
	if len(s.Checks(w)) > 0 || w.Remote() {
		a.fail("%s grows without its admission checks", w.Name)
	}
	podSets := slices.Clone(w.Spec.PodSets)
	if a.claims {
		podSets = asAdmitted(w, podSets)
	}
	for i := range podSets {
		podSets[i].Count = d.Admission.PodSets[i].Count
	}
	a.checkCharges(&reference.Work{ID: w.ID, PodSets: podSets}, &d.Admission)
	for i, n := range d.Reclaimable {
		podSets[i].Count -= n
	}
	extra := usageOf(&reference.Work{PodSets: podSets}, &d.Admission)
	for pair, amount := range usageOf(&reference.Work{PodSets: neededPodSets(w)}, w.Admission()) {
		extra[pair] -= amount
	}
	for _, promised := range []bool{false, true} {
		if !modelOf(s, promised).queue(d.Admission.ClusterQueue).Fits(extra) {
			a.fail("%s grows by %v, which %s does not have free", w.Name, extra, d.Admission.ClusterQueue)
		}
	}
	a.checkKept(modelOf(s, true), w, extra, false)
	a.checkRoomBesideLivePods(d.Admission.ClusterQueue, extra)
}

// checkNoGrowthWaits wants each edit that waited for quota to be made, once Docket is idle.
func (w *world) checkNoGrowthWaits(s *ledger.State) {
	for _, job := range cluster.List[*batchv1.Job](w.api, jobs.BatchJob) {
		o := s.Objects[events.UID(job.UID)]
		if jobs.GrowthOf(jobs.Of(job)) != nil && o != nil && o.Job.Growth != nil && o.Bound != nil && o.Bound.ShouldRun() &&
			job.Annotations[frozen] == "" && !growthWaitsForBudget(s, o.Bound) && !growthWaitsForCap(s, o.Bound) {
			w.fail("Job %s still waits to grow", job.Name)
		}
	}
}
