package elastic

import (
	"cmp"
	"maps"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/observe"
	"github.com/docket-queue/docket/internal/plan/patch"
	"github.com/docket-queue/docket/internal/plan/reconcile"
)

// While the webhook is down, anybody can ungate a pod. Such a pod stays if the job gets quota for it soon, and else is
// deleted. One that Docket has ungated never is, so a cache that lags behind a shrink costs no pod.
//
// The log has no pods, and only a decision may stop one. So the slice's object gets a note, which the scheduler answers with a hold.

// surplusGrace lets a growth be admitted, and a controller delete what it no longer wants.
const surplusGrace = events.Minute

func (p *pod) ungatedByDocket() bool {
	return p.object().Annotations[api.UngatedAnnotation] == string(p.UID())
}

// findSurplus chooses the newest of the pods that others have ungated, as many as lack quota. wl may be nil.
func (u *Ungater) findSurplus(wl *reconcile.Workload, name string, ps *podSet) {
	ps.surplus = nil
	if over := u.podsOverQuota(wl, name, ps); over > 0 {
		pods := slices.Collect(maps.Keys(ps.ungatedByOthers))
		slices.SortFunc(pods, func(a, b *pod) int {
			return cmp.Or(b.object().CreationTimestamp.Compare(a.object().CreationTimestamp.Time), cmp.Compare(b.Ref().Name, a.Ref().Name))
		})
		ps.surplus = map[*pod]bool{}
		for _, p := range pods[:min(over, len(pods))] {
			ps.surplus[p], u.due = true, append(u.due, p.UID())
		}
	}
	switch {
	case wl == nil: // an edit of the job gives them no more time
	case len(ps.surplus) == 0 && ps.deleteAt != 0:
		ps.deleteAt = 0
		u.Wake(wl.Key(), u.Now) // the note can go
	case len(ps.surplus) > 0 && ps.deleteAt == 0:
		ps.deleteAt = u.Now.Add(surplusGrace)
		u.Wake(wl.Key(), u.Now) // surplusWrite keeps the time
	}
}

// surplusWrite has the slice's object say whether pods are due to be deleted. A log of format 1 cannot be told.
func (u *Ungater) surplusWrite(c *chain, wl *reconcile.Workload) *apiwrite.Write {
	due := false
	for _, ps := range c.podSets {
		if ps.deleteAt > u.Now {
			u.Wake(wl.Key(), ps.deleteAt)
		}
		due = due || (ps.deleteAt != 0 && ps.deleteAt <= u.Now)
	}
	if due == wl.Observed.ExcessPods || u.State.Format < events.Format2 {
		return nil
	}
	metadata := patch.Guard(wl.Object)
	metadata.Annotations = map[string]*string{jobs.ExcessPodsAnnotation: nil}
	if due {
		metadata.Annotations[jobs.ExcessPodsAnnotation] = new("true")
	}
	return &apiwrite.Write{
		Class: apiwrite.ClassStart, Purpose: apiwrite.ForElasticGate, Doing: "note on the Workload whether pods run without quota",
		Verb: apiwrite.MergePatch, Target: wl.Live.Ref(), Body: patch.Metadata(metadata),
		Took: func(reply observe.Seen) bool { return jobs.HasExcessPods(reply.Object) == due },
	}
}

// podsOverQuota is 0 unless the pod set asks for more pods than it has quota for. Else its own controller deletes the others.
func (u *Ungater) podsOverQuota(wl *reconcile.Workload, name string, ps *podSet) int {
	if wl == nil || len(ps.ungatedByOthers) == 0 {
		return 0
	}
	w := wl.Desired
	i := w.PodSet(name)
	if i < 0 || !u.State.WantsMorePods(w) || u.State.PodsWanted(w, i) <= w.PodsWithQuota(i) {
		return 0
	}
	quota := w.PodsWithQuota(i)
	if next := w.Replacement(); next != nil {
		quota = max(quota, next.PodsWithQuota(i))
	}
	return len(ps.ungated) - int(quota)
}

func (u *Ungater) deleteSurplus(p *pod) *apiwrite.Write {
	wl := u.workloadOf(p.chain)
	if wl == nil || u.Now < p.podSet.deleteAt || wl.Desired.Job.Hold.Name != events.HeldForUngating {
		return nil
	}
	if u.podsOverQuota(wl, p.object().Labels[api.PodSetLabel], p.podSet) < len(p.podSet.surplus) {
		return nil
	}
	write := patch.Delete(p.Object, apiwrite.ForElasticGate, "delete a pod of the elastic job that has no quota")
	write.Class, write.Goal = apiwrite.ClassStart, "delete"
	write.Events = wl.Job.Events(
		"ExcessPodDeleted",
		"Deleted pod "+p.Ref().Name+", as it was ungated by hand and the job has no quota for it",
	)
	return write
}
