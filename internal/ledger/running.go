package ledger

import (
	"slices"

	"github.com/docket-queue/docket/events"
)

// Work that runs is held to its quota, not to its hashes. A hash also changes with
// the configuration, an image, or a runtime that the pods have long been made from.

// Unstamped stands for the stamp of a running job that has none, and holds a start's
// additions where its templates do not show them.
var Unstamped = events.Stamp{Start: true}

// Running reports whether a job runs under its Workload's admission.
func (s *State) Running(w *Workload, job *events.Job) bool {
	return w.ShouldRun() && !job.Suspended && s.Started(w, job)
}

// Suffices is Fits, but lets a running job go on while it asks for no more than it was given.
func (s *State) Suffices(w *Workload, job *events.Job) bool {
	runs := s.Running(w, job) || w.RunsAhead()
	if runs && s.Outgrown(w, job) && !w.gainsClaims(job) {
		return true
	}
	return s.Fits(w, job) || (runs && !w.gainsClaims(job) && s.covers(w, job.Spec, func(i int, count int32) bool {
		// A set's further pods stay gated, so its count can do no harm. Where it may be resized,
		// it queues again once its rollout has made the first new pod.
		if w.FromParent {
			return job.PodGroup == nil || !job.PodGroup.Resizable || !job.PodGroup.Gated || count == w.Spec.PodSets[i].Count
		}
		if job.Elastic != nil || (job.PodGroup == nil && !job.Delegated && podsAtWork(job, i) <= w.chargedCount(i)) {
			return true
		}
		// A worker runs a delegated job at the size that it was sent with.
		same := count == w.AdmittedCount(i) || (count == w.Spec.PodSets[i].Count && w.Count(i) <= w.AdmittedCount(i))
		return same && !s.regrown(w, job, i)
	}))
}

// podsAtWork returns how many pods of a pod set a job can run from now on.
func podsAtWork(job *events.Job, podSet int) int32 {
	count := job.Spec.PodSets[podSet].Count
	if podSet < len(job.Needed) {
		return min(count, job.Needed[podSet])
	}
	return count
}

func (w *Workload) chargedCount(podSet int) int32 {
	return min(w.Count(podSet), w.AdmittedCount(podSet))
}

// regrown reports whether a started job needs quota again that it has given back, as when it was
// scaled down and up. A running job that does not say what it needs has given nothing back that way.
func (s *State) regrown(w *Workload, job *events.Job, podSet int) bool {
	if job.PodGroup != nil || job.Delegated || w.Reclaimed() == nil || (job.Needed == nil && !job.Suspended) {
		return false
	}
	pods := podsAtWork(job, podSet)
	if w.Adopted() && !job.Suspended && pods < job.Spec.PodSets[podSet].Count {
		return false // Kueue gives back too much for the last pods of some Jobs
	}
	return w.ShouldRun() && s.Started(w, job) && pods > w.chargedCount(podSet)
}

// Describes reports whether the spec of a Workload's object may show its admission.
// job is nil if it has none.
func (s *State) Describes(w *Workload, job *events.Job, spec *events.Spec) bool {
	switch {
	case w.Requests(spec):
		return true
	case job != nil && s.Resizable(w, job) && SameButCounts(w.Spec, spec):
		return true
	case spec == nil || job == nil || !s.Running(w, job):
		return false
	}
	return w.Adopted() || (spec.Queue == w.Spec.Queue && s.covers(w, spec, func(i int, count int32) bool {
		return count == w.Spec.PodSets[i].Count || (w.GrownCycle() != 0 && count < w.Spec.PodSets[i].Count)
	}))
}

// covers reports whether no pod of a spec asks for more than the Workload's do.
// A spec that cannot be read is no edit.
func (s *State) covers(w *Workload, spec *events.Spec, countFits func(podSet int, count int32) bool) bool {
	if spec == nil || spec.Misshapen() || len(spec.PodSets) == 0 {
		return true
	}
	if len(spec.PodSets) != len(w.Spec.PodSets) {
		return false
	}
	for i := range spec.PodSets {
		asked := &spec.PodSets[i]
		if (w.Generated && asked.Name != w.Spec.PodSets[i].Name) || !countFits(i, asked.Count) || s.Exceeds(w, i, &asked.Pod) {
			return false
		}
	}
	return true
}

// Resized reports whether a running pod asks for more than its pod set was given.
func (s *State) Resized(w *Workload, job *events.Job) bool {
	if job.PodGroup == nil || job.PodGroup.FromParent || !job.Active {
		return false
	}
	return slices.ContainsFunc(job.Spec.PodSets, func(asked events.PodSet) bool {
		i := w.PodSet(asked.Name)
		if len(w.Spec.PodSets) == 1 && !w.MultiPod {
			i = 0
		}
		return i >= 0 && s.Exceeds(w, i, &asked.Pod)
	})
}

// bearsStart reports whether a job's templates have what a start adds, whatever has become of its stamp.
func (s *State) bearsStart(w *Workload, job *events.Job) bool {
	if job.Stamp == Unstamped || job.Spec == nil || job.Spec.Misshapen() || len(job.Spec.PodSets) != len(w.Spec.PodSets) {
		return true
	}
	if w.Generated {
		return !slices.EqualFunc(w.Spec.PodSets, job.Spec.PodSets, func(a, b events.PodSet) bool { return a.Placement == b.Placement })
	}
	// A prebuilt Workload's templates were never the job's.
	placements, _ := s.PlacementsOf(w, w.Admission())
	for i, p := range placements {
		for _, l := range p.NodeSelector {
			if !slices.Contains(job.Spec.PodSets[i].Pod.NodeSelector, l) {
				return false
			}
		}
	}
	return true
}
