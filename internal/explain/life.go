package explain

import (
	"fmt"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
)

// Hold says why a job has no Workload.
func Hold(h events.JobHold) string {
	switch h.Cause {
	case events.HoldStopping:
		return "The job is not admitted, so it has to stop before it can queue"
	case events.HoldClassNotFound:
		return fmt.Sprintf("%s %s does not exist; create it, or name another", h.Kind, h.Name)
	case events.HoldPrebuiltNotFound:
		return fmt.Sprintf("The prebuilt Workload %s does not exist; create it, or name another", h.Name)
	case events.HoldPrebuiltTaken:
		return fmt.Sprintf("The prebuilt Workload %s belongs to another object; name another", h.Name)
	case events.HoldParentWaits:
		return fmt.Sprintf("The job runs on the quota of its ancestor %s, which is not admitted", h.Name)
	case events.HoldNestingTooDeep:
		return fmt.Sprintf("The job has more than %d ancestors, so Docket cannot tell whose quota it runs on", ledger.MaxNesting)
	case events.HoldTooLarge:
		return "The job's resources, tolerations and node affinity are too large for Docket's log; shorten them"
	}
	return string(h.Cause)
}

// Finish says how a Workload ended.
func Finish(reason events.FinishReason, conflict string) string {
	switch reason {
	case events.Succeeded:
		return "The job succeeded"
	case events.Failed:
		return "The job failed"
	case events.FailedToStart:
		return fmt.Sprintf("The job cannot start: its flavors and its template give the node label %s different values", conflict)
	case events.OutOfSync:
		return "The job does not match its prebuilt Workload, or no longer asks for it"
	case events.OwnerNotFound:
		return "The job that owned the Workload is gone"
	}
	return string(reason)
}

// Discard says why a Workload is deleted.
func Discard(reason events.DiscardReason) string {
	switch reason {
	case events.DiscardDeleted:
		return "The Workload was deleted"
	case events.DiscardJobChanged:
		return "The job no longer matches its Workload"
	case events.DiscardWithdrawn:
		return "The job is no longer queued"
	case events.DiscardExpired:
		return "The finished Workload's retention has passed"
	case events.DiscardDuplicate:
		return "The job has another Workload"
	}
	return string(reason)
}

// Requeue says why a Workload may queue again, or must not yet.
func Requeue(m events.Mark) string {
	switch {
	case !m.True:
		return "The Workload stays out of the queue until the cause of its eviction has passed"
	case m.Reason == "Reactivated":
		return "The Workload was reactivated"
	case m.Reason == "ClusterQueueRestarted" || m.Reason == "LocalQueueRestarted":
		return "The queue was resumed"
	}
	return "The Workload is back in the queue"
}
