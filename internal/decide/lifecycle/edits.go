package lifecycle

import (
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
)

func respec() *events.Decision { return &events.Decision{UpdateSpec: &events.Step{}} }

func (l *life) followActive() *events.Decision {
	inactive := l.Object != nil && l.Object.Workload.Inactive
	switch {
	case inactive && !l.Inactive:
		return deactivate("")
	case !l.Inactive && l.Object != nil && l.Object.Workload.Status.Deactivation != "":
		return deactivate(l.Object.Workload.Status.Deactivation)
	case l.Inactive && !l.Evicted.True:
		return evict(events.EvictedDeactivated, l.DeactivationCause)
	case l.Inactive && !inactive && !l.Deactivating && (l.Object == nil || l.Object.Workload.Status.Deactivation == ""):
		return &events.Decision{Reactivate: &events.Step{}}
	}
	return nil
}

// followSpec reacts to an edit of the job or of the Workload's object.
func (l *life) followSpec() *events.Decision {
	if l.Rehashed() {
		return respec()
	}
	if l.Generated {
		return l.followJob()
	}
	if d := l.followObject(); d != nil || l.Job == nil {
		return d
	}
	if l.Job.Job.Spec != nil && !l.s.Suffices(l.Workload, l.Job.Job) {
		return finish(events.OutOfSync)
	}
	return nil
}

func (l *life) followJob() *events.Decision {
	job := l.Job.Job
	switch {
	case job.Spec == nil:
		return nil
	case l.Admission == nil && l.Job.DecodeError != "":
		return discard(events.DiscardJobChanged)
	case job.PodGroup != nil:
		return l.followPodGroup(job)
	case l.Admission == nil:
		// Until it is at rest, its template may hold what a start put there.
		if ledger.CleanlySuspended(job) && (!ledger.SameRequest(l.Spec, job.Spec) || l.Spec.GatedBy != job.Spec.GatedBy || l.Spec.InvalidField != job.Spec.InvalidField) {
			return respec()
		}
		return nil
	case !l.KeepsQuota():
		return nil // it is edited in place after the release
	}
	moved := job.Spec.Queue != l.Spec.Queue && l.s.Manages(l.Job) && (job.Spec.Queue != "" || job.Suspended)
	editedBeforeStart := ledger.CleanlySuspended(job) && !l.Adopted && !ledger.SameRequest(l.Spec, job.Spec)
	if moved || editedBeforeStart || l.objectEdited() || !l.s.Suffices(l.Workload, job) {
		return discard(events.DiscardJobChanged)
	}
	return nil
}

// objectEdited reports whether someone has made an admitted Workload's object
// differ from its job for good.
func (l *life) objectEdited() bool {
	if l.Object == nil || l.Object.DecodeError != "" {
		return false
	}
	object := l.Object.Workload
	if object.Status.Admission != nil {
		return l.Shown && !ledger.SameWork(l.Spec, object.Spec) && !l.s.Describes(l.Workload, l.Job.Job, object.Spec)
	}
	// It shows no admission until it is rewritten. That may be refused, and cannot be
	// done from a job that has started. The log may also just lack it so far.
	return !l.s.Describes(l.Workload, l.Job.Job, object.Spec) && l.notWrittenSince(l.ReservedAt)
}

func (l *life) followObject() *events.Decision {
	spec := l.Object.Workload.Spec
	switch {
	case spec == nil && (len(l.Spec.PodSets) == 0 || l.Admission != nil):
		return nil
	case spec != nil && ledger.SameRequest(l.Spec, spec) && l.Spec.GatedBy == spec.GatedBy:
		return nil
	case len(l.Spec.PodSets) == 0 && spec != nil && len(spec.PodSets) == 0 && l.Spec.Queue == spec.Queue:
		return nil
	case l.Admission == nil || ledger.Shrunk(l.Spec, spec):
		return respec()
	case l.Job != nil:
		return finish(events.OutOfSync)
	}
	// It was edited before the API server knew of the reservation and froze it.
	return &events.Decision{Release: &events.Release{Requeue: true}}
}

// followPriority applies a job's new class, or a class's new value.
func (l *life) followPriority() *events.Decision {
	if podGroup := l.PodGroup(); podGroup != nil && l.Generated && l.Replaceable() && podGroup.Settled && l.Admission == nil && l.Evicted.True {
		// Its pods may all be new.
		if own, found := priorityOf(l.s, l.Job.Job); found && own.Class != l.Class {
			return &events.Decision{Prioritize: &own}
		}
	}
	class := l.Class
	if l.Job != nil && l.Job.Job.Class != "" && (l.Admission == nil || class.Kind == events.KindWorkloadPriorityClass) {
		if labelled := (events.Class{Kind: events.KindWorkloadPriorityClass, Name: l.Job.Job.Class}); l.s.Class(labelled) != nil {
			class = labelled
		}
	}
	if class.Kind != events.KindWorkloadPriorityClass {
		return nil
	}
	now := l.s.Class(class)
	if now == nil || (class == l.Class && l.ClassValue != nil && *l.ClassValue == now.Value) {
		return nil
	}
	return &events.Decision{Prioritize: &events.Prioritize{Class: class, Value: now.Value}}
}

// reclaim gives back the quota of pods that will not run again.
func (l *life) reclaim() *events.Decision {
	if l.s.Config.NoReclaim {
		return nil
	}
	var pods []int32
	if l.Job == nil {
		pods = l.Object.Workload.Status.Reclaimable
	} else if podGroup := l.PodGroup(); podGroup != nil {
		for _, podSet := range l.Spec.PodSets {
			pods = append(pods, min(ledger.PodSetCountOf(podGroup, podSet.Name).Succeeded, podSet.Count))
		}
	} else if needed := l.Job.Job.Needed; len(needed) == len(l.Spec.PodSets) && (!l.Job.Job.Delegated || !l.Tried) {
		// On a worker a job starts afresh each time, whatever its mirror has counted.
		for i, n := range needed {
			pods = append(pods, max(l.Spec.PodSets[i].Count-n, 0))
		}
	}
	if l.Admission != nil { // quota that was given back may be in use by now
		pods = slices.Grow(slices.Clone(pods), len(l.Reclaimed))
		for i, n := range l.Reclaimed {
			if i == len(pods) {
				pods = append(pods, n)
			}
			pods[i] = max(pods[i], n)
		}
	}
	if !slices.ContainsFunc(pods, func(n int32) bool { return n > 0 }) {
		pods = nil
	}
	if slices.Equal(pods, l.Reclaimed) {
		return nil
	}
	return &events.Decision{ReclaimablePods: &events.ReclaimablePods{Pods: pods}}
}
