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
		(l.InactiveCause != "" && !l.Deactivating && keep != nil && l.silentUntil(l.Evicted.Since.Add(*keep))) {
		return finish(events.OwnerNotFound)
	}
	return nil
}

// lingers reports whether terminating pods still use a Workload's quota.
func (l *life) lingers() bool {
	crew := l.Crew()
	return l.Charged() && crew != nil && !l.due(l.s.FromCluster(crew.Lingers))
}

// crewIsMissing reports whether a Workload is for pods that no list has shown.
// Kubernetes would not collect it if it has no owner, or one with other crews.
func (l *life) crewIsMissing() bool {
	return l.Object.Workload.Shared && l.s.AwaitsJob(l.Workload) && !l.s.Unknown(l.Object.Owner.Kind) &&
		l.silentUntil(l.s.FromCluster(l.Object.Created)+arrivalTimeout)
}

// makeWay deletes a finished Workload whose name is, or may be, wanted again.
func (l *life) makeWay() *events.Decision {
	reason, crew := events.FinishReason(l.Finished.Reason), l.Crew()
	switch {
	case l.Object == nil && crew == nil, l.JobUID != "" && (!l.Shared || !l.Generated), l.JobUID == "" && !l.Object.Workload.Shared:
		return nil
	case reason == events.OwnerNotFound:
		return discard(events.DiscardWithdrawn)
	case reason == events.Succeeded && crew != nil && crew.Renewed && !l.Leftover && !ledger.Over(l.Job):
		return discard(events.DiscardJobChanged)
	}
	return nil
}

// followCrew is followJob for pods. They cannot be edited, but they can be
// replaced by others, and their parent can change.
func (l *life) followCrew(job *events.Job) *events.Decision {
	same := ledger.SameRequest(l.Spec, job.Spec)
	switch {
	case l.Reservation == nil && job.Crew.Settled && l.Job.Flaw == "" && (!same || l.Spec.GatedBy != job.Spec.GatedBy):
		return respec()
	case l.Reservation == nil && !same && !job.Active && !job.Paused && l.Job.Flaw == "" && l.unwritten():
		if job.Crew.Obstacle == "" {
			return respec()
		}
		return discard(events.DiscardJobChanged) // its object cannot be built any more
	case !l.Holds():
		return nil
	case l.Object == nil && !job.Active && !same:
		return discard(events.DiscardJobChanged) // its object cannot be built any more
	case job.Spec.Queue != l.Spec.Queue && !job.Active && job.Crew.Gated && job.Crew.Obstacle != events.HoldParentMissing,
		job.Crew.Settled && job.Spec.Queue != l.Spec.Queue && (job.Spec.Queue != "" || !job.Active),
		!l.s.Suffices(l.Workload, job):
		return discard(events.DiscardJobChanged)
	case l.Object != nil && l.unwritten() && (!l.Shown || l.Object.Workload.Status.Reservation == nil) && l.notWrittenSince(l.ReservedAt):
		return discard(events.DiscardJobChanged) // nor has it been rewritten
	}
	return nil
}

// unwritten reports whether a Workload's object has yet to show its spec.
func (l *life) unwritten() bool {
	return l.Object == nil || (l.Object.Flaw == "" && !l.s.Describes(l.Workload, l.Job.Job, l.Object.Workload.Spec))
}

// hasParent reports whether a Workload belongs to the parent that its crew has
// now. One that was orphaned passes to the next of that name, with its pods.
func (l *life) hasParent(crew *events.Crew) bool {
	if l.Object == nil || !l.Generated {
		return crew.Parent == "" || l.Name == l.Job.Job.WorkloadName
	}
	return crew.Parent == "" || l.Object.Workload.Orphaned || l.Object.Workload.Parent == crew.Parent
}

// crewHold says why a crew gets no Workload.
func crewHold(s *ledger.State, job *ledger.Object) events.JobHold {
	crew, name := job.Job.Crew, job.Job.WorkloadName
	switch {
	case crew == nil:
	case crew.Obstacle != "":
		return events.JobHold{Cause: crew.Obstacle, Name: crew.Disputed}
	case crew.Shared && job.Job.Prebuilt == "" && s.Named(events.KindWorkload, job.Namespace, name) != nil:
		return events.JobHold{Cause: events.HoldNameTaken, Kind: events.KindWorkload, Name: name}
	}
	return events.JobHold{}
}
