package sim

import (
	"slices"

	batchv1 "k8s.io/api/batch/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/test/sim/cluster"
	"github.com/docket-queue/docket/test/sim/reference"
)

// replacedSlice returns the slice that a Workload is to replace, as the reference sees it, or nil.
func replacedSlice(w *ledger.Workload) *reference.Slice {
	old := w.Replaced()
	if old == nil {
		return nil
	}
	slice := &reference.Slice{ID: old.ID, Flavors: map[string]string{}}
	if old.Charged() {
		podSets, assigned := neededPodSets(old), old.Admission().PodSets[0]
		slice.Pods, slice.Usage = min(podSets[0].Count, assigned.Count), usageOf(&reference.Work{PodSets: podSets}, old.Admission())
		for _, c := range assigned.Charges {
			slice.Flavors[c.Resource] = c.Flavor
		}
	}
	return slice
}

// coverRunningPods charges a replacement's pods no less than those that it takes over. Their claim template may have changed.
func coverRunningPods(work *reference.Work) {
	if work.Replaces == nil || work.Replaces.Pods == 0 {
		return
	}
	pod, asked := &work.PodSets[0].Pod, reference.Requests(work.PodSets[0], 1)
	for pair, held := range work.Replaces.Usage {
		if more := held/int64(work.Replaces.Pods) - asked[pair.Resource]; more > 0 {
			pod.Containers = append(pod.Containers, events.Container{Requests: []events.Quantity{{Resource: pair.Resource, Value: more}}})
		}
	}
}

// mayGrowIn reports whether a queue tries a Workload, if that is a replacement.
func mayGrowIn(w *ledger.Workload, queue *reference.Node) bool {
	old := w.Replaced()
	if old == nil {
		return true
	}
	return old.ShouldRun() && old.ClaimedBy() == 0 && !old.Shrinking() && old.UnhealthyNodes() == nil &&
		old.Admission().ClusterQueue == queue.Name && (old.Remote() || !hasCheck(queue.Spec, dispatching, ""))
}

// checkShrink wants a victim to keep the pods that it asks to, and the last shrink for a claim to make that fit.
func (a *audit) checkShrink(w *ledger.Workload, d *events.Shrink) {
	if d.Outcome != "" {
		a.seen[string(d.Outcome)]++
		return
	}
	s := a.fold.State
	m, by := modelOf(s, true), s.Workloads[d.By]
	if least := w.Elastic().MinCounts; least == nil || d.Counts[0] < least[0] || !m.Allows(m.works[by.ID], m.works[w.ID]) {
		a.fail("%s may not shrink %s to %v", by.Name, w.Name, d.Counts)
	}
	if shrinks := by.QuotaClaim().Shrinks; shrinks[len(shrinks)-1] != w.ID {
		return
	}
	victim, claim := m.works[w.ID], m.works[by.ID]
	victim.PodSets[0].Count = d.Counts[0]
	victim.Usage = usageOf(victim, w.Admission())
	if claim.Remove(); !claim.Queue.Fits(claim.Usage) {
		a.fail("the shrinks for %s do not suffice", by.Name)
	}
}

// keptPodSets returns the assignments of the slice that a Workload is to replace, or nil.
func keptPodSets(w *ledger.Workload) []events.PodSetAssignment {
	if old := w.Replaced(); old != nil && old.Charged() {
		return old.Admission().PodSets
	}
	return nil
}

// addedPlaces returns the places of some pod sets, without those that a replacement takes over.
func addedPlaces(w *ledger.Workload, podSets []events.PodSetAssignment) map[spot]int64 {
	added := addPlaces(map[spot]int64{}, podSets)
	for at, kept := range addPlaces(map[spot]int64{}, keptPodSets(w)) {
		if added[at] -= kept; added[at] <= 0 {
			delete(added, at)
		}
	}
	return added
}

// nameOnPods returns what grantOf makes of a Workload's name. All slices of a job have the same.
func nameOnPods(w *ledger.Workload) string {
	if w.Job != nil && w.Job.Job.GatesPods() {
		return ledger.NameStem(w.Name)
	}
	return w.Name
}

// besideItsJob reports whether a Workload is a slice whose job runs on another.
func besideItsJob(s *ledger.State, w *ledger.Workload) bool {
	job := s.Objects[ownerOf(w)]
	return w.Replaced() != nil || (job != nil && job.Job != nil && job.Job.GatesPods() && job.Bound != nil && job.Bound != w)
}

// checkPartialGrowth wants the pods that a running slice gains to be what its replacement would have been admitted with.
func (a *audit) checkPartialGrowth(w *ledger.Workload, d *events.Grow, unsampled *model) {
	a.seen["grow in part"]++
	if w.Replacement() == nil || len(a.fold.State.Checks(w)) > 0 {
		a.fail("%s grows without a replacement, or without its admission checks", w.Name)
	}
	assigned := d.Admission.PodSets[0]
	assigned.Charges = slices.Clone(assigned.Charges)
	for i, c := range assigned.Charges {
		assigned.Charges[i].Amount = c.Amount / int64(assigned.Count) * int64(d.Counts[0])
	}
	assigned.Count = d.Counts[0]
	admission := &events.Admission{ClusterQueue: d.Admission.ClusterQueue, PodSets: []events.PodSetAssignment{assigned}}
	if a.racked {
		a.checkPlaces(w.Replacement(), &events.Decision{Reserve: admission})
	}
	a.checkReserve(w.Replacement(), admission, unsampled)
}

// checkHandover wants a job to keep its time limit when it passes to the next slice.
func (a *audit) checkHandover(old *ledger.Workload) {
	next := old.Replacement()
	if next == nil {
		return
	}
	a.seen["replace a slice"]++
	a.firstAdmitted[next.ID] = a.runsSince(old.ID)
	if off := next.TimeLimit() - old.TimeLimit(); old.Spec.MaxSeconds > 0 && max(off, -off) >= 1000 {
		a.fail("a growth moves the time limit of %s by %d ms", old.Name, off)
	}
}

// runsSince returns the true time at which a Workload's job was admitted, or 0 if another log did that.
func (a *audit) runsSince(id events.WorkloadID) events.Time {
	if since, grown := a.firstAdmitted[id]; grown {
		return since
	}
	return a.admitted[id]
}

// checkTimeToGetReady wants no growth to have given a job's first pods more time.
func (w *world) checkTimeToGetReady(s *ledger.State) {
	for id, since := range w.log.audit.firstAdmitted {
		if wl := s.Workloads[id]; wl != nil && since != 0 && wl.ShouldRun() && wl.PodsReady().Reason == "" &&
			wl.AwaitsPodsSince() > since+2*timeSlack {
			w.fail("a growth has restarted the time that %s has to get ready", wl.Name)
		}
	}
}

// ungatedPods counts an elastic Job's pods that may be scheduled, and have neither ended nor been deleted.
func (w *world) ungatedPods(job *batchv1.Job) (n int32) {
	for _, pod := range w.api.PodsOf(job) {
		if !jobs.HasElasticGate(&pod.Spec) {
			n++
		}
	}
	return n
}

// checkSliceCount wants no Job to have more than a running slice and its replacement.
func (w *world) checkSliceCount() {
	for _, job := range w.elasticJobs() {
		found, most := w.unfinishedSlices(job), 2
		if cluster.Suspended(job) && !w.api.Busy(job.UID) {
			most = 1
		}
		if len(found) > most {
			w.fail("Job %s has %d unfinished slices", job.Name, len(found))
		}
	}
}

// checkElasticJob wants an idle Job that runs to have as many pods as it has quota for, and to queue for the others.
func (w *world) checkElasticJob(job *batchv1.Job, wl *v1beta2.Workload) {
	wanted, ungated := min(*job.Spec.Parallelism, *job.Spec.Completions-job.Status.Succeeded), w.ungatedPods(job)
	quota := wl.Spec.PodSets[0].Count
	for _, reclaimable := range wl.Status.ReclaimablePods {
		quota -= reclaimable.Count
	}
	quota = min(quota, *wl.Status.Admission.PodSetAssignments[0].Count)
	resizable := w.log.level >= events.Format2 && job.Labels[api.PrebuiltWorkloadKey] == ""
	if entry := w.log.audit.fold.State.Objects[events.UID(wl.UID)].Bound; entry != nil && entry.AwaitsShrink() {
		// It keeps the pods that run, and starts none that would have to go at the end of its notice.
		if least := min(wanted, quota, entry.Shrink().Counts[0]); least <= ungated && ungated < min(wanted, quota) {
			ungated = min(wanted, quota)
		}
	}
	switch grows := len(w.unfinishedSlices(job)) > 1; {
	case w.api.Busy(job.UID):
	case ungated != min(wanted, quota):
		w.fail("Job %s wants %d pods and has quota for %d, but %d are ungated", job.Name, wanted, quota, ungated)
	case resizable && quota > max(wanted, 1):
		w.fail("Job %s wants %d pods, and keeps quota for %d", job.Name, wanted, quota)
	case resizable && grows != (wanted > quota):
		w.fail("Job %s wants %d pods and has quota for %d; it has a replacement: %t", job.Name, wanted, quota, grows)
	}
}
