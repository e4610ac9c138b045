package lifecycle

import (
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
)

func updateSpec() *events.Decision { return &events.Decision{UpdateSpec: &events.Step{}} }

func (e *examination) followActive() *events.Decision {
	inactive := e.Object != nil && e.Object.Workload.Inactive
	switch {
	case inactive && !e.Inactive():
		return deactivate("")
	case !e.Inactive() && e.Object != nil && e.Object.Workload.Status.Deactivation != "":
		return deactivate(e.Object.Workload.Status.Deactivation)
	case e.Inactive() && !e.Evicted().True:
		return evict(events.EvictedDeactivated, e.DeactivationCause())
	case e.Inactive() && !inactive && !e.Deactivating() && (e.Object == nil || e.Object.Workload.Status.Deactivation == ""):
		return &events.Decision{Reactivate: &events.Step{}}
	}
	return nil
}

// followSpec reacts to an edit of the job or of the Workload's object.
func (e *examination) followSpec() *events.Decision {
	if e.Rehashed() {
		return updateSpec()
	}
	if e.Generated {
		return e.followJob()
	}
	if d := e.followObject(); d != nil || e.Job == nil {
		return d
	}
	if e.Job.Job.Spec != nil && !e.s.Suffices(e.Workload, e.Job.Job) {
		return e.endOutOfSync()
	}
	return nil
}

// endOutOfSync finishes a prebuilt Workload that its job no longer matches. That frees the
// quota at once, so a job with active pods is evicted first. Format 1 lacks that reason.
func (e *examination) endOutOfSync() *events.Decision {
	switch {
	case !e.Charged() || !e.Job.Job.Active || e.PodGroup() != nil || e.s.Format == events.Format1:
		return finish(events.OutOfSync)
	case e.Evicted().True:
		return nil
	}
	return evict(events.EvictedJobChanged, "")
}

func (e *examination) followJob() *events.Decision {
	job := e.Job.Job
	switch {
	case job.Spec == nil:
		return nil
	case e.Admission() == nil && e.Job.DecodeError != "":
		return discard(events.DiscardJobChanged)
	case job.PodGroup != nil:
		return e.followPodGroup(job)
	case e.Admission() == nil:
		// Until it is cleanly suspended, its template may hold what a start put there.
		if ledger.CleanlySuspended(job) &&
			(!e.MatchesJob(job) || e.Spec.GatedBy != job.Spec.GatedBy || e.Spec.InvalidField != job.Spec.InvalidField) {
			return updateSpec()
		}
		return nil
	case !e.KeepsQuota():
		return nil // it is edited in place after the release
	}
	moved := job.Spec.Queue != e.Spec.Queue && e.s.Manages(e.Job) && (job.Spec.Queue != "" || job.Suspended)
	editedBeforeStart := ledger.CleanlySuspended(job) && !e.Adopted() && !e.MatchesJob(job) && !e.OnlyResized(job)
	if moved || editedBeforeStart || e.objectEdited() || !e.s.Suffices(e.Workload, job) {
		return discard(events.DiscardJobChanged)
	}
	return nil
}

// objectEdited reports whether someone has made an admitted Workload's object
// differ from its job for good.
func (e *examination) objectEdited() bool {
	if e.Object == nil || e.Object.DecodeError != "" {
		return false
	}
	object := e.Object.Workload
	if object.Status.Admission != nil {
		return e.Shown() && !ledger.SameWork(e.Spec, object.Spec) && !e.s.Describes(e.Workload, e.Job.Job, object.Spec)
	}
	// It shows no admission until it is rewritten. That may be refused, and cannot be
	// done from a job that has started. The log may also just lack it so far.
	return !e.s.Describes(e.Workload, e.Job.Job, object.Spec) && e.notWrittenSince(e.ReservedAt())
}

func (e *examination) followObject() *events.Decision {
	spec := e.Object.Workload.Spec
	switch {
	case spec == nil && (len(e.Spec.PodSets) == 0 || e.Admission() != nil):
		return nil
	case spec != nil && ledger.SameRequest(e.Spec, spec) && e.Spec.GatedBy == spec.GatedBy:
		return nil
	case len(e.Spec.PodSets) == 0 && spec != nil && len(spec.PodSets) == 0 && e.Spec.Queue == spec.Queue:
		return nil
	case e.lowered():
		return e.shrinkWithObject()
	case e.Admission() == nil || (ledger.Shrunk(e.Spec, spec) && !e.ChangesHeldLimit(spec)):
		return updateSpec()
	case e.Job != nil:
		return e.endOutOfSync()
	}
	// It was edited before the API server knew of the reservation and froze it.
	return &events.Decision{Release: &events.Release{Requeue: true}}
}

// followPriority applies a job's new class, or a class's new value.
func (e *examination) followPriority() *events.Decision {
	if podGroup := e.PodGroup(); podGroup != nil && e.Generated && e.Replaceable() && podGroup.Settled && e.Admission() == nil &&
		e.Evicted().True {
		// Its pods may all be new.
		if own, found := priorityOf(e.s, e.Job.Job); found && own.Class != e.Class {
			return &events.Decision{Prioritize: &own}
		}
	}
	class := e.Class
	if e.Job != nil && e.Job.Job.Class != "" && (e.Admission() == nil || class.Kind == events.KindWorkloadPriorityClass) {
		if labelled := (events.Class{Kind: events.KindWorkloadPriorityClass, Name: e.Job.Job.Class}); e.s.Class(labelled) != nil {
			class = labelled
		}
	}
	if class.Kind != events.KindWorkloadPriorityClass {
		return nil
	}
	now := e.s.Class(class)
	if now == nil || (class == e.Class && e.ClassValue != nil && *e.ClassValue == now.Value) {
		return nil
	}
	return &events.Decision{Prioritize: &events.Prioritize{Class: class, Value: now.Value}}
}

// reclaimPods gives back the quota of pods that will not run again.
func (e *examination) reclaimPods() *events.Decision {
	if e.s.Config.NoReclaim {
		return nil
	}
	var pods []int32
	if e.Job == nil {
		pods = e.Object.Workload.Status.Reclaimable
	} else if podGroup := e.PodGroup(); podGroup != nil {
		for _, podSet := range e.Spec.PodSets {
			pods = append(pods, min(ledger.PodSetCountOf(podGroup, podSet.Name).Succeeded, podSet.Count))
		}
	} else if needed := e.s.PodsNeeded(e.Workload); len(needed) == len(e.Spec.PodSets) {
		growth := e.WaitingGrowth()
		for i, n := range needed {
			if growth != nil {
				n = max(n, growth.Needed[i]) // those pods are about to be created
			}
			if e.Admission() != nil && n >= e.AdmittedCount(i) {
				n = e.Spec.PodSets[i].Count // a partial admission has no quota for the rest to give back
			}
			pods = append(pods, max(e.Spec.PodSets[i].Count-n, 0))
		}
	}
	if e.Admission() != nil { // quota that was given back may be in use by now
		pods = slices.Grow(slices.Clone(pods), len(e.Reclaimed()))
		for i, n := range e.Reclaimed() {
			if i == len(pods) {
				pods = append(pods, n)
			}
			pods[i] = max(pods[i], n)
		}
	}
	if !slices.ContainsFunc(pods, func(n int32) bool { return n > 0 }) {
		pods = nil
	}
	if slices.Equal(pods, e.Reclaimed()) {
		return nil
	}
	return &events.Decision{ReclaimablePods: &events.ReclaimablePods{Pods: pods}}
}
