package lifecycle

import (
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
)

// replacementRules stand in for those of its phase while a Workload is a replacement. It
// has no pods, so no rule waits for a stop, and none touches the slice that runs.
var replacementRules = []rule{
	(*examination).discardDeleted,
	(*examination).withdraw,
	(*examination).followActive,
	(*examination).followWantedSize,
	(*examination).followReplacedClass,
	(*examination).followPriority,
	(*examination).followEvictionRequest,
	(*examination).releaseReplacement,
	(*examination).requeue,
	(*examination).awaitObject,
	(*examination).drain,
	(*examination).evictClaimed,
	(*examination).provision,
	(*examination).joinWorker,
	(*examination).followReplacementsCopy,
	(*examination).checkAddedPlaces,
	(*examination).assignDelayedTopology,
	(*examination).followChecks,
	(*examination).takeOverJob,
}

// canResize reports whether a Workload follows the counts of an elastic job that has quota.
func canResize(s *ledger.State, w *ledger.Workload) bool {
	if !w.Generated || ledger.JobGone(w.Job) {
		return false
	}
	job := w.Job.Job
	return s.Resizable(w, job) && ledger.SamePodSets(w.Spec, job.Spec) && !job.Spec.Misshapen()
}

// grows is false during a shrink, or a replacement with quota would take over the pods that are given up.
func grows(s *ledger.State, w *ledger.Workload) bool {
	return canResize(s, w) && s.Started(w, w.Job.Job) && !w.Shrinking() && (s.WantsMorePods(w) || s.Outgrown(w, w.Job.Job))
}

// resize returns the step that gives each pod set a count, of which some pods need quota. It is nil if nothing changes.
func (e *examination) resize(size func(podSet int) (count, pods int32)) *events.Decision {
	d, changes := &events.Resize{}, false
	for i := range e.Spec.PodSets {
		count, pods := size(i)
		d.Counts, d.Reclaimable = append(d.Counts, count), append(d.Reclaimable, count-min(pods, count))
		changes = changes || count != e.Spec.PodSets[i].Count || min(pods, count) != e.Count(i)
	}
	if !changes {
		return nil
	}
	if slices.Max(d.Reclaimable) == 0 {
		d.Reclaimable = nil
	}
	return &events.Decision{Resize: d}
}

// coveredCount returns the highest count that a pod set's quota stands for.
func (e *examination) coveredCount(podSet int) int32 {
	return e.Spec.PodSets[podSet].Count - e.Count(podSet) + e.PodsWithQuota(podSet)
}

// shrink lowers a slice to its job's counts, as far as the other pods are gone or going.
func (e *examination) shrink() *events.Decision {
	switch {
	case !canResize(e.s, e.Workload):
		return nil
	case e.Remote() && e.Job.Job.Suspended: // it is from a backup, and can be started only at the size that it has
		return nil
	case e.Remote():
		return e.shrinkWithCopy()
	}
	return e.shrinkTo(e.Job.Job.Spec)
}

func (e *examination) shrinkTo(spec *events.Spec) *events.Decision {
	job := e.Job.Job
	return e.resize(func(i int) (count, pods int32) {
		count, pods = max(spec.PodSets[i].Count, 0), e.PodsWithQuota(i)
		if i < len(job.Needed) {
			count = max(count, min(job.Needed[i], pods))
		}
		return min(count, e.coveredCount(i)), pods
	})
}

// openReplacement lets a job that wants more pods queue for them.
func (e *examination) openReplacement() *events.Decision {
	if e.Replacement() != nil || !grows(e.s, e.Workload) {
		return nil
	}
	for _, o := range e.s.Owned(e.JobUID) {
		if o.Workload != nil && o.Bound != nil && mayReplace(o.Bound, e.Workload) {
			return &events.Decision{Workload: o.Bound.ID, Bind: &events.Bind{Replaces: e.ID}}
		}
	}
	return &events.Decision{Workload: e.s.LastID + 1, Open: &events.Open{
		Replaces: e.ID, Name: e.s.FreeSliceName(e.Job), QueuedAt: e.s.Now, Priority: events.Prioritize{Class: e.Class, Value: e.Priority},
	}}
}

// sliceName returns the name for a job's next Workload, or "" unless that is a slice.
func sliceName(s *ledger.State, job *ledger.Object) string {
	if job.Job.Elastic == nil {
		return ""
	}
	return s.FreeSliceName(job)
}

// mayReplace reports whether a Workload that was found in the cluster can serve as a slice's replacement.
func mayReplace(w, old *ledger.Workload) bool {
	return w.JobUID == "" && !w.Ended() && !w.Object.Deleting && w.Object.Workload.Replaces == old.Name &&
		old.Generated && old.KeepsQuota() && old.Replacement() == nil && ledger.SameButCounts(old.Spec, w.Spec)
}

// placeSlice is for an elastic job's Workload that the job does not run on.
func (e *examination) placeSlice(job *ledger.Object) *events.Decision {
	switch running := job.Bound; {
	case mayReplace(e.Workload, running):
		return &events.Decision{Bind: &events.Bind{Replaces: running.ID}}
	case hasSuccessor(e.s, job, e.Workload, func(*ledger.Workload) bool { return true }):
		return finish(events.SliceReplaced)
	}
	return finish(events.OutOfSync)
}

// hasSuccessor reports whether some slice of a job, of those that count, names a Workload as the one that it replaces.
func hasSuccessor(s *ledger.State, job *ledger.Object, w *ledger.Workload, counts func(*ledger.Workload) bool) bool {
	return slices.ContainsFunc(s.Owned(job.UID), func(o *ledger.Object) bool {
		return o.Workload != nil && o.Workload.Replaces == w.Name && o.Bound != nil && o.Bound != w && counts(o.Bound)
	})
}

// sliceRank is higher for the Workload that an elastic job is more likely to run on.
func sliceRank(s *ledger.State, job *ledger.Object, w *ledger.Workload) int {
	switch start := job.Job.Start; {
	case w.ShouldRun() && !hasSuccessor(s, job, w, (*ledger.Workload).ShouldRun):
		return 5
	case w.Charged() && w.Admitted().True: // its pods may be stopping
		return 4
	case start != nil && start.Object == w.ObjectUID:
		return 3
	case w.Charged():
		return 2
	case !w.Ended() && !hasSuccessor(s, job, w, func(next *ledger.Workload) bool { return !next.Ended() }):
		return 1
	}
	return 0
}

// superseded reports whether a slice has ended in a way that leaves its job to another.
func superseded(w *ledger.Workload) bool {
	reason := events.FinishReason(w.Finished().Reason)
	return reason == events.SliceReplaced || reason == events.OutOfSync
}

// withdrawal ends a slice's replacement once the job no longer runs on that slice, or has all the pods that it wants.
func withdrawal(s *ledger.State, old *ledger.Workload) *events.Decision {
	next := old.Replacement()
	if next == nil || grows(s, old) || takesPrebuiltSlices(old) || (canResize(s, old) && reservedOnWorker(s, next)) {
		return nil
	}
	d := finish(events.OutOfSync)
	d.Workload = next.ID
	return d
}

func (e *examination) withdraw() *events.Decision {
	if (e.Object != nil && e.Object.Workload.Status.Finished.True) || e.s.ReplacedOnWorker(e.Workload) {
		return finish(events.OutOfSync)
	}
	if old := e.Replaced(); !old.Generated && (e.Object == nil || !ledger.SameButCounts(old.Spec, e.Object.Workload.Spec)) {
		return finish(events.OutOfSync)
	}
	if elastic := e.Elastic(); elastic != nil && elastic.Upgrades && e.Replaced().Generated &&
		!ledger.SameButCounts(e.s.NextSpec(e.Replaced()), e.Spec) {
		return finish(events.OutOfSync) // the next is for pods of the new size
	}
	return withdrawal(e.s, e.Replaced())
}

// followWantedSize keeps a replacement at its job's size. It takes over all pods that still have quota,
// and once it has quota of its own, a further growth waits for the next slice.
func (e *examination) followWantedSize() *events.Decision {
	old := e.Replaced()
	if !old.Generated {
		return e.followSpec()
	}
	job := old.Job.Job
	return e.resize(func(i int) (count, pods int32) {
		count, pods = max(job.Spec.PodSets[i].Count, old.PodsWithQuota(i)), max(e.s.PodsWanted(old, i), old.PodsWithQuota(i))
		if e.Charged() {
			return min(count, e.coveredCount(i)), min(pods, e.PodsWithQuota(i))
		}
		return count, pods
	})
}

func (e *examination) followReplacedClass() *events.Decision {
	old := e.Replaced()
	if !old.Generated || old.Class == e.Class || old.Class.Kind != events.KindWorkloadPriorityClass {
		return nil
	}
	return &events.Decision{Prioritize: &events.Prioritize{Class: old.Class, Value: old.Priority}}
}

// releaseReplacement takes back the quota of a replacement that has been evicted, or cannot get its object.
func (e *examination) releaseReplacement() *events.Decision {
	switch {
	case e.Admission() == nil:
	case e.Withdrawn(), e.Evicted().True && (e.Admitted().True || e.nothingToStop()):
		return &events.Decision{Release: &events.Release{Requeue: requeuesAtOnce(e.Eviction())}}
	case e.KeepsQuota() && e.ObjectUID == "" && e.notWrittenSince(e.ReservedAt()):
		return evict(events.EvictedWorkloadNotCreated, "")
	}
	return nil
}

// takeOverJob waits until the replacement's status shows its admission.
// So whoever runs the cluster next finds a slice that covers the pods.
func (e *examination) takeOverJob() *events.Decision {
	old := e.Replaced()
	if !e.ShouldRun() || !showsAdmission(e.Object) || !e.ShowsAttempt(&e.Object.Workload.Status) || old.ClaimedBy() != 0 {
		return nil
	}
	if !old.Generated && old.Job.Job.Prebuilt != e.Name {
		return nil
	}
	d := finish(events.SliceReplaced)
	d.Workload = old.ID
	return d
}
