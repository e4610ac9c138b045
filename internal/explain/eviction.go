package explain

import (
	"fmt"
	"strings"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
)

// Evicted says why a Workload was last evicted.
func (v Visibility) Evicted(w *ledger.Workload) string {
	if w.Eviction().Cause == events.ShrinkTimeout {
		return v.preempted(w) + notShrunk
	}
	if w.Eviction().Reason == events.EvictedPreempted && w.Eviction().Cause != events.ExternalRequest {
		return v.preempted(w)
	}
	return eviction(w, new(w.Eviction()))
}

func eviction(w *ledger.Workload, e *events.Evict) string {
	if e.Cause == events.ExternalRequest && e.Reason != events.EvictedAdmissionRemoved {
		return "Another controller has evicted the Workload, with the reason " + string(e.Reason)
	}
	switch e.Reason {
	case events.EvictedAdmissionRemoved:
		return "Another controller has removed the Workload's admission"
	case events.EvictedDeactivated:
		return Deactivation(w, e.Cause)
	case events.EvictedPodsReadyTimeout:
		if e.Cause == events.WaitForRecovery {
			return "Its pods did not get ready again within waitForPodsReady.recoveryTimeout"
		}
		return "Its pods did not get ready within waitForPodsReady.timeout"
	case events.EvictedAdmissionCheck:
		return retry(w, e.Checks)
	case events.EvictedClusterQueueStopped:
		return "The ClusterQueue was stopped and drained"
	case events.EvictedLocalQueueStopped:
		return "The LocalQueue was stopped and drained"
	case events.EvictedNodeFailures:
		return strings.TrimSuffix("Its pods on a failed node could not be placed elsewhere: "+list(e.Nodes, ", "), ": ")
	case events.EvictedFlavorNotFound:
		return "A flavor that it was given was deleted before the job started"
	case events.EvictedWorkloadNotCreated:
		return "The Workload's object could not be created in time"
	case events.EvictedGapMissed:
		return "Its admission checks did not pass in time for it to end before its quota is kept for another, so it has not started"
	case events.EvictedBudgetSpent:
		return "Its queue's budget ran out before its admission checks had passed, so it has not started"
	case events.EvictedJobChanged:
		return "The job no longer matches its prebuilt Workload"
	case events.EvictedPodDefaultsChanged:
		return "A LimitRange, RuntimeClass or claim template changed before the job started, so its pods would be refused or need more quota"
	}
	return "The Workload was evicted: " + string(e.Reason)
}

// Deactivation says why a Workload was deactivated.
func Deactivation(w *ledger.Workload, cause string) string {
	const deactivated = "The Workload was deactivated"
	switch cause {
	case "":
		return deactivated
	case events.ExecutionTimeExceeded:
		return deactivated + " " + timeExceeded(w)
	case events.RejectedByCheck:
		return strings.TrimSpace(deactivated + ", as it was rejected by " + checkName(w, w.RejectedBy()))
	case events.RequeuingLimitExceeded:
		return deactivated + ", as its pods were not ready in time and it has used up its backoffLimitCount"
	}
	return deactivated + ": " + cause
}

func (v Visibility) preempted(w *ledger.Workload) string {
	if w.PreemptedUnder() == events.ForReservation && w.Eviction().Reservation != "" {
		return "Preempted for Reservation " + w.Eviction().Reservation
	}
	if w.Preemptor() == (ledger.WorkloadRef{}) {
		return "The Workload was preempted"
	}
	return "Preempted for " + v.WorkloadName(w.Preemptor()) + rule(w.PreemptedUnder())
}

func rule(r events.Rule) string {
	switch r {
	case events.InClusterQueue:
		return ", which ranks higher in the same queue"
	case events.InCohortReclamation:
		return ", which takes back quota that was lent"
	case events.InCohortReclaimWhileBorrowing:
		return ", which borrows at a higher priority"
	case events.Scavenging:
		return ", since this Workload is beyond its queue's budget"
	case events.InCohortFairSharing:
		return ", whose side of the cohort has a lower share"
	}
	return ""
}

func (v Visibility) victims(w *ledger.Workload) string {
	names := make([]string, len(w.Victims()))
	for i, victim := range w.Victims() {
		names[i] = v.Victim(victim)
	}
	if len(names) == ledger.MaxNamed {
		return "at least " + fmt.Sprint(len(names), " Workloads, among them ") + list(names[:maxListed], ", ")
	}
	return list(names, ", ")
}

// Reserved says where a Workload has quota, and at whose expense.
func (v Visibility) Reserved(w *ledger.Workload) string {
	message := "Quota is reserved in ClusterQueue " + w.Admission().ClusterQueue
	if len(w.Victims()) > 0 {
		message += ", after preempting " + v.victims(w)
	}
	return message
}

func (v Visibility) claiming(w *ledger.Workload, clusterQueue string) string {
	message := "Has a claim on quota in ClusterQueue " + clusterQueue + ", and gets it once evicted Workloads have stopped"
	if len(w.Victims()) > 0 {
		message += "; it has preempted " + v.victims(w)
	}
	return message
}

// Stopping says what an evicted Workload's quota waits for.
func Stopping(w *ledger.Workload) string {
	message := "its quota is held until its job is suspended and has no active pods"
	if w.Job != nil && w.Job.QuietSince != 0 {
		message = "its job was stopped before it showed any pods, so its quota is held for a few seconds, in case some are being created"
	}
	switch {
	case w.JobUID != "":
	case w.Discarded() != "":
		message = "its quota is held until its own controller removes its finalizer, for a minute at most"
	case w.Object != nil && w.Object.Owner != nil:
		message = "its quota is held until its own controller removes status.admission, or it is deleted"
	default:
		message = "its quota is held until its own controller removes status.admission, or it is deactivated or deleted"
	}
	if w.MultiPod {
		message = "its quota is held until none of its pods runs"
	}
	if w.Dispatch().Worker != "" {
		message = fmt.Sprintf(
			"its quota is held until its job is gone from worker %q, or that was unreachable for multiKueue.workerLostTimeout",
			w.Dispatch().Worker,
		)
	}
	if w.Overdue() {
		message += ". That is overdue, so no preemptor counts on it any more"
	}
	return message
}

// PodsReady words the condition of that name.
func PodsReady(m events.Condition) string {
	switch {
	case m.True:
		return "All pods are ready or have succeeded"
	case m.Reason == events.WaitForRecovery:
		return "Some pods are no longer ready"
	}
	return "Not all pods are ready or have succeeded"
}
