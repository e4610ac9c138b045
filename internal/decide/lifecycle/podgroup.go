package lifecycle

import (
	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
)

// replacementTimeout, in milliseconds, is how long an evicted Workload keeps its
// place while none of its pods exists. It holds no quota meanwhile.
const replacementTimeout = 3_600_000

// arrivalTimeout, in milliseconds, is how long a Workload may be ahead of its pods.
const arrivalTimeout = 60_000

// vacant reports whether all of a Workload's pods are gone because it was
// evicted. Any other job that is gone has ended.
func vacant(w *ledger.Workload) bool {
	return w.Replaceable() && w.Evicted.True && w.Object != nil && (w.Job == nil || (w.Job.Deleting && w.Job.Job.Outcome == ""))
}

// giveUp ends the wait for replacements. A deactivated Workload stays for its
// retention, or new pods would undo its deactivation.
func (l *life) giveUp() *events.Decision {
	keep := l.s.Config.KeepDeactivated
	if (!l.Inactive && l.silentUntil(max(l.Evicted.Since, l.RequeueAt)+replacementTimeout)) ||
		(l.DeactivationCause != "" && !l.Deactivating && keep != nil && l.silentUntil(l.Evicted.Since.Add(*keep))) {
		return finish(events.OwnerNotFound)
	}
	return nil
}

// lingers reports whether terminating pods still use a Workload's quota.
func (l *life) lingers() bool {
	podGroup := l.PodGroup()
	return l.Charged() && podGroup != nil && !l.due(l.s.FromCluster(podGroup.Lingers))
}

// podGroupIsMissing reports whether a Workload is for pods that no list has shown.
// Kubernetes would not collect it if it has no owner, or one with other pod groups.
func (l *life) podGroupIsMissing() bool {
	return l.Object.Workload.MultiPod && l.s.AwaitsJob(l.Workload) && !l.s.Unknown(l.Object.Owner.Kind) &&
		l.silentUntil(l.s.FromCluster(l.Object.Created)+arrivalTimeout)
}

// makeWay deletes a finished Workload whose name is, or may be, wanted again.
func (l *life) makeWay() *events.Decision {
	reason, podGroup := events.FinishReason(l.Finished.Reason), l.PodGroup()
	switch {
	case l.Object == nil && podGroup == nil, l.JobUID != "" && (!l.MultiPod || !l.Generated), l.JobUID == "" && !l.Object.Workload.MultiPod:
		return nil
	case reason == events.OwnerNotFound:
		return discard(events.DiscardWithdrawn)
	case reason == events.Succeeded && podGroup != nil && podGroup.Renewed && !l.Leftover && !ledger.JobGone(l.Job):
		return discard(events.DiscardJobChanged)
	}
	return nil
}

// followPodGroup is followJob for pods. They cannot be edited, but they can be
// replaced by others, and their parent can change.
func (l *life) followPodGroup(job *events.Job) *events.Decision {
	same := ledger.SameRequest(l.Spec, job.Spec)
	switch {
	case l.Admission == nil && job.PodGroup.Settled && l.Job.DecodeError == "" && (!same || l.Spec.GatedBy != job.Spec.GatedBy):
		return respec()
	case l.Admission == nil && !same && !job.Active && !job.Paused && l.Job.DecodeError == "" && l.unwritten():
		if job.PodGroup.Obstacle == "" {
			return respec()
		}
		return discard(events.DiscardJobChanged) // its object cannot be built any more
	case !l.KeepsQuota():
		return nil
	case l.Object == nil && !job.Active && !same:
		return discard(events.DiscardJobChanged) // its object cannot be built any more
	case job.Spec.Queue != l.Spec.Queue && !job.Active && job.PodGroup.Gated && job.PodGroup.Obstacle != events.HoldParentMissing,
		job.PodGroup.Settled && job.Spec.Queue != l.Spec.Queue && (job.Spec.Queue != "" || !job.Active),
		!l.s.Suffices(l.Workload, job):
		return discard(events.DiscardJobChanged)
	case l.Object != nil && l.unwritten() && (!l.Shown || l.Object.Workload.Status.Admission == nil) && l.notWrittenSince(l.ReservedAt):
		return discard(events.DiscardJobChanged) // nor has it been rewritten
	}
	return nil
}

// unwritten reports whether a Workload's object has yet to show its spec.
func (l *life) unwritten() bool {
	return l.Object == nil || (l.Object.DecodeError == "" && !l.s.Describes(l.Workload, l.Job.Job, l.Object.Workload.Spec))
}

// hasParent reports whether a Workload belongs to the parent that its pod group has
// now. One that was orphaned passes to the next of that name, with its pods.
func (l *life) hasParent(podGroup *events.PodGroup) bool {
	if l.Object == nil || !l.Generated {
		return podGroup.Parent == "" || l.Name == l.Job.Job.WorkloadName
	}
	return podGroup.Parent == "" || l.Object.Workload.Orphaned || l.Object.Workload.Parent == podGroup.Parent
}

// podGroupHold says why a pod group gets no Workload.
func podGroupHold(s *ledger.State, job *ledger.Object) events.JobHold {
	podGroup, name := job.Job.PodGroup, job.Job.WorkloadName
	switch {
	case podGroup == nil:
	case podGroup.Obstacle != "":
		return events.JobHold{Cause: podGroup.Obstacle, Name: podGroup.Disputed}
	case podGroup.MultiPod && job.Job.Prebuilt == "" && s.Named(events.KindWorkload, job.Namespace, name) != nil:
		return events.JobHold{Cause: events.HoldNameTaken, Kind: events.KindWorkload, Name: name}
	}
	return events.JobHold{}
}
