package lifecycle

import (
	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
)

func discard(reason events.DiscardReason) *events.Decision {
	return &events.Decision{Discard: &events.Discard{Reason: reason}}
}

func finish(reason events.FinishReason) *events.Decision {
	return &events.Decision{Finish: &events.Finish{Reason: reason}}
}

// abandon ends a Workload that its job no longer matches. A prebuilt one is
// the user's, so it is kept.
func (l *life) abandon(reason events.DiscardReason) *events.Decision {
	if l.Generated {
		return discard(reason)
	}
	return finish(events.OutOfSync)
}

func (l *life) discardDeleted() *events.Decision {
	if l.ObjectUID != "" && (l.Object == nil || l.Object.Deleting) {
		return discard(events.DiscardDeleted)
	}
	return nil
}

func (l *life) finish() *events.Decision {
	switch {
	case l.Job != nil && l.Job.Job.Outcome != "":
		return finish(l.Job.Job.Outcome)
	case l.JobUID != "" && l.Job == nil && l.Object != nil && l.Object.Owner != nil && !l.s.Adapted(l.Object):
		if l.ShouldRun() { // its kind is no longer watched, so it keeps its quota like a Workload with no job
			return readopt(events.KindNotKnown)
		}
		return l.abandon(events.DiscardWithdrawn)
	case l.JobUID != "" && ledger.JobGone(l.Job):
		return finish(events.OwnerNotFound)
	case l.Object == nil:
		return nil
	case l.JobUID == "" && l.Object.Workload.Status.Finished.True:
		return finish(events.FinishReason(l.Object.Workload.Status.Finished.Reason))
	case l.podGroupIsMissing():
		return finish(events.OwnerNotFound)
	case l.Object.Workload.Orphaned && !l.Object.Workload.MultiPod:
		// The garbage collector may strip the owner before the job is seen to go.
		return finish(events.OwnerNotFound)
	}
	return nil
}

// discardUnwanted ends a Workload that no job will run on.
func (l *life) discardUnwanted() *events.Decision {
	if l.Job == nil {
		if job := ownerOf(l.s, l.Object); job != nil && (job.Bound != nil || !wants(job, l.Workload)) {
			return discard(events.DiscardDuplicate)
		}
		return nil
	}
	// A job that runs is left to finish on its quota, also if a tool has reset its labels or annotations.
	running := l.ShouldRun() && !l.Job.Job.Suspended
	forgot := running && !l.Generated && l.Job.Job.Prebuilt == ""
	if !l.asked() && !forgot {
		return l.abandon(events.DiscardJobChanged)
	}
	if _, child := parentHold(l.s, l.Job); !running && (child || !l.s.Manages(l.Job)) {
		return l.abandon(events.DiscardWithdrawn)
	}
	return nil
}

// asked reports whether the job still asks for this kind of Workload.
func (l *life) asked() bool {
	if podGroup := l.PodGroup(); podGroup != nil && podGroup.FromParent {
		return l.hasParent(podGroup)
	}
	if l.Generated {
		return l.Job.Job.Prebuilt == ""
	}
	return l.Job.Job.Prebuilt == l.Name
}

// part frees a job from a finished Workload when it asks for another.
func (l *life) part() *events.Decision {
	if ledger.JobGone(l.Job) || l.asked() || !l.s.Restored(l.Workload) {
		return nil
	}
	if l.Generated {
		return discard(events.DiscardJobChanged)
	}
	return &events.Decision{Bind: &events.Bind{}}
}

func (l *life) releaseDiscarded() *events.Decision {
	if l.Charged() && l.s.Stopped(l.Workload) && !l.lingers() {
		return &events.Decision{Release: &events.Release{}}
	}
	return nil
}

// close forgets a Workload once nothing in the cluster depends on it.
func (l *life) close() *events.Decision {
	if l.Object == nil && l.s.Restored(l.Workload) && (l.Discarded != "" || l.Job == nil) {
		return &events.Decision{Close: &events.Step{}}
	}
	return nil
}
