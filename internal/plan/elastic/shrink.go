package elastic

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/observe"
	"github.com/docket-queue/docket/internal/plan/patch"
	"github.com/docket-queue/docket/internal/plan/reconcile"
	"github.com/docket-queue/docket/internal/plan/topology"
)

// A partial preemption deletes pods and leaves the job's spec alone, so there is nothing for an autoscaler to
// undo. The job's controller makes the pods again, and they wait at the gate like those of any growth.
//
// No actuator may ungate those on the old quota. So the job is marked first, which stops each whose log lacks
// the shrink. Then the gated pods that one may have sent a patch for are fenced: they get a new version.

// rayReplicaLabel is the same on the hosts of one replica.
const rayReplicaLabel = "ray.io/worker-group-replica-name"

// beyondShrink returns how many of a pod set's ungated pods have to go. The limit outlasts
// the shrink until the job grows, since a patch that lifts a gate may land late.
func (ps *podSet) beyondShrink(w *ledger.Workload, name string) int {
	shrink, i := w.Shrink(), w.PodSet(name)
	if shrink == nil || i < 0 || i >= len(shrink.Counts) || (shrink.Done && w.GrownCycle() >= shrink.Cycle) {
		return 0
	}
	return max(len(ps.ungated)-int(shrink.Counts[i]), 0)
}

func (u *Ungater) shrinkStamp(w *ledger.Workload) events.Stamp {
	return events.Stamp{Log: u.State.Log, Cycle: w.Shrink().Cycle}
}

// fencePrefix begins the annotation of a pod that gets a new version. It is empty unless the job is marked as shrinking.
func (u *Ungater) fencePrefix(w *ledger.Workload) string {
	if !w.Shrinking() || w.Elastic() == nil || w.Elastic().ShrinksFor != u.shrinkStamp(w) {
		return ""
	}
	return jobs.FormatStamp(u.shrinkStamp(w)) + "/"
}

// findUnfenced picks the waiting pods that the quota from before a shrink may have covered: those of the lowest versions.
func (u *Ungater) findUnfenced(w *ledger.Workload, name string, ps *podSet) {
	ps.unfenced = nil
	i, prefix := w.PodSet(name), u.fencePrefix(w)
	if prefix == "" || i < 0 || w.PodsKept(i) == w.PodsWithQuota(i) {
		return
	}
	pods := slices.DeleteFunc(slices.SortedFunc(maps.Keys(ps.waiting), byVersion), func(p *pod) bool {
		return strings.HasPrefix(p.object().Annotations[topology.BumpAnnotation], prefix)
	})
	fenced := len(ps.waiting) - len(pods)
	ps.unfenced = map[events.UID]bool{}
	for _, p := range pods[:min(max(int(w.PodsWithQuota(i))-fenced, 0), len(pods))] {
		ps.unfenced[p.UID()], u.due = true, append(u.due, p.UID())
	}
}

// hasShrunk reports whether no pod has to go, or can still be ungated. With no pods at all, their first list may be outstanding.
func (u *Ungater) hasShrunk(c *chain, w *ledger.Workload) bool {
	if u.fencePrefix(w) == "" || len(c.podSets) == 0 {
		return false
	}
	for name, ps := range c.podSets {
		if ps.beyondShrink(w, name) > 0 || len(ps.unfenced) > 0 {
			return false
		}
	}
	return c.newest == nil || u.watchHasReached(c, c.newest.Object.GetResourceVersion())
}

// chooseLeaving picks the pods to delete. One that was picked stays so, since its deletion may be under way.
func (u *Ungater) chooseLeaving(c *chain, w *ledger.Workload) {
	for name, ps := range c.podSets {
		u.findUnfenced(w, name, ps)
	}
	if shrunk := u.hasShrunk(c, w); shrunk != c.shrunk {
		c.shrunk = shrunk
		u.Wake(c.job, u.Now) // for shrinkWrite
	}
	for name, ps := range c.podSets {
		before, count := ps.leaving, ps.beyondShrink(w, name)
		ps.leaving = nil
		if count == 0 || (w.Shrinking() && u.fencePrefix(w) == "") {
			continue
		}
		ps.leaving = map[events.UID]bool{}
		order := func(a, b *pod) int { return cmp.Or(trueFirst(before[a.UID()], before[b.UID()]), leastLoss(a, b)) }
		for _, p := range slices.SortedFunc(maps.Keys(ps.ungated), order)[:count] {
			ps.leaving[p.UID()], u.due = true, append(u.due, p.UID())
		}
	}
}

// Leaves reports whether a pod is one that its job has to give up.
func (u *Ungater) Leaves(pod events.UID) bool {
	u.catchUp()
	p := u.byUID[pod]
	return p != nil && p.podSet.leaving[pod]
}

// leastLoss keeps the hosts of a replica together. Otherwise it puts first the pods that have done the least work.
func leastLoss(a, b *pod) int {
	x, y := a.object(), b.object()
	return cmp.Or(
		trueFirst(x.Annotations[jobs.StopAtAnnotation] != "", y.Annotations[jobs.StopAtAnnotation] != ""), // an earlier leader has told it
		cmp.Compare(y.Labels[rayReplicaLabel], x.Labels[rayReplicaLabel]),
		trueFirst(!a.tracked(), !b.tracked()), // an earlier leader has begun with it
		trueFirst(x.Spec.NodeName == "", y.Spec.NodeName == ""),
		trueFirst(!jobs.PodReady(x), !jobs.PodReady(y)),
		y.CreationTimestamp.Compare(x.CreationTimestamp.Time),
		cmp.Compare(y.Name, x.Name),
	)
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

// tracked reports whether the Job controller would count the pod's deletion as a failure.
func (p *pod) tracked() bool {
	return slices.Contains(p.object().Finalizers, batchv1.JobTrackingFinalizer)
}

// removal returns the next write for a pod that has to go. Like the Job
// controller when it scales down, it first takes the pod out of the Job's count.
func removal(p *pod) *apiwrite.Write {
	write := patch.Delete(p.Object, apiwrite.ForShrink, "")
	if p.tracked() {
		write = patch.Finalizer(p.Object, batchv1.JobTrackingFinalizer, false, apiwrite.ClassStart)
	}
	write.Class, write.Purpose, write.Goal = apiwrite.ClassStart, apiwrite.ForShrink, "shrink"
	write.Doing = "delete a pod that the elastic job has to give up"
	return write
}

// shrinkWrite first marks the job. In the end it tells the scheduler, through the
// Workload's object, that the pods which the job gives up are all stopping.
func (u *Ungater) shrinkWrite(c *chain, wl *reconcile.Workload) *apiwrite.Write {
	w := wl.Desired
	if !w.Shrinking() || w.Elastic() == nil || u.workloadOf(c) == nil {
		return nil
	}
	stamp := u.shrinkStamp(w)
	if w.Elastic().ShrinksFor != stamp {
		return markShrinking(wl.Job, stamp)
	}
	if wl.Observed.ShrunkFor == stamp || !u.hasShrunk(c, w) {
		return nil
	}
	const reason = "PartiallyPreempted"
	metadata, text, message := patch.Guard(wl.Object), jobs.FormatStamp(stamp), explain.OwnNamespace(w).Shrunk(w)
	metadata.Annotations = map[string]*string{jobs.ShrunkAnnotation: &text}
	return &apiwrite.Write{
		Class: apiwrite.ClassStart, Purpose: apiwrite.ForShrink, Doing: "note on the Workload that its job has shrunk",
		Verb: apiwrite.MergePatch, Target: wl.Live.Ref(), Body: patch.Metadata(metadata),
		Took:   func(reply observe.Seen) bool { return reply.Object.GetAnnotations()[jobs.ShrunkAnnotation] == text },
		Events: append(wl.Events(false, reason, message), wl.Job.Events(reason, message)...),
	}
}

func markShrinking(job *reconcile.Job, stamp events.Stamp) *apiwrite.Write {
	return &apiwrite.Write{
		Class: apiwrite.ClassStart, Purpose: apiwrite.ForShrink, Doing: "note on the job that it has to shrink",
		Verb: apiwrite.JSONPatch, Target: job.Live.Ref(), Body: jobs.MarkShrinking(job, stamp),
		Guard: func(live observe.Seen) string { return edition(live.Object) },
		Took:  func(reply observe.Seen) bool { return jobs.ShrinksFor(reply.Object) == stamp },
	}
}
