package lifecycle

import (
	"strings"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
)

// After an Evict, package plan/workloads stops the job, or plan/pods its pods. Once the log shows
// that, release frees the quota, and requeue lets the Workload back into its queue.

// stopTimeout is how long a claim counts on a victim. A stop
// takes seconds, since terminating pods are not awaited.
const stopTimeout = 10 * events.Minute

// retryNotice is long enough for a controller that polls to see a status.
const retryNotice = 5 * events.Second

// quietStopWait is how long a job keeps its quota if it was stopped before it showed any pods. A controller
// that has seen the start and not the stop has made a pod by then, and ingest looks for one before its watermark.
const quietStopWait = 4 * events.Second

func evict(reason events.EvictReason, cause string) *events.Decision {
	return &events.Decision{Evict: &events.Evict{Reason: reason, Cause: cause}}
}

// drain evicts from a queue under HoldAndDrain. A reservation that still waits
// for its checks is dropped as soon as its queue admits nothing.
func (e *examination) drain() *events.Decision {
	if !e.Charged() || e.Evicted().True {
		return nil
	}
	cq := e.s.ClusterQueues[e.Admission().ClusterQueue]
	switch {
	case !e.Admitted().True && !e.RunsAhead():
		closed := cq.Object == nil || cq.Object.Deleting || cq.Spec.Stop != "" || e.Queue.Object == nil || e.Queue.Stop() != ""
		if closed && !e.Remote() && !e.mayBeSent() {
			return &events.Decision{Release: &events.Release{Requeue: true}}
		}
	case cq.Spec.Stop == events.HoldAndDrain:
		return evict(events.EvictedClusterQueueStopped, "")
	case e.Queue.Stop() == events.HoldAndDrain:
		return evict(events.EvictedLocalQueueStopped, "")
	}
	return nil
}

// resetPreemptionChain lets a loop of preemptions be tried again. The pause grows with each
// round, so that in a real loop every job gets to finish in the end.
func (e *examination) resetPreemptionChain() *events.Decision {
	if !e.InPreemptionLoop() || !e.ShouldRun() || e.Shrinking() {
		return nil
	}
	var pause events.Duration
	for _, count := range e.Evictions() {
		if count.Reason == events.EvictedPreempted {
			pause += events.Duration(count.Count) * e.s.LoopStep()
		}
	}
	if !e.due(e.ReservedAt().Add(max(pause, e.s.LoopStep()))) {
		return nil
	}
	return &events.Decision{ResetPreemptionChain: &events.Step{}}
}

// noteOverdue gives up on a Workload that does not stop. It keeps its quota, since
// its pods may run, but preemptors look for other victims.
func (e *examination) noteOverdue() *events.Decision {
	since := e.DiscardedAt()
	if e.Evicted().True {
		since = e.Evicted().Since
	}
	if e.Stopping() && !e.Overdue() && e.silentUntil(since.Add(stopTimeout)) {
		return &events.Decision{Overdue: &events.Step{}}
	}
	return nil
}

// checkStart ends an admission that cannot lead to a start.
func (e *examination) checkStart() *events.Decision {
	if e.Job == nil || !e.KeepsQuota() || (e.Remote() && e.PodGroup() != nil) || (e.Admitted().True && e.s.Started(e.Workload, e.Job.Job)) {
		return nil
	}
	_, obstacle := e.s.Placements(e.Workload)
	switch {
	case obstacle.Conflict != "":
		return &events.Decision{Finish: &events.Finish{Reason: events.FailedToStart, Name: obstacle.Conflict}}
	case obstacle.MissingFlavor != "":
		return evict(events.EvictedFlavorNotFound, "")
	case e.ObjectUID == "" && e.notWrittenSince(e.ReservedAt()):
		return evict(events.EvictedWorkloadNotCreated, "")
	}
	return nil
}

// followPodDefaults has a Workload queue again if its quota no longer fits the pods that it is about to get.
func (e *examination) followPodDefaults() *events.Decision {
	switch {
	case !e.s.DefaultsOutgrew(e.Workload):
	case e.s.Format > events.Format1: // format 1 lacks this reason
		return evict(events.EvictedPodDefaultsChanged, "")
	case !e.Admitted().True:
		return &events.Decision{Release: &events.Release{Requeue: true}}
	case e.Generated: // its start may be under way, so it needs a stop
		return discard(events.DiscardJobChanged)
	}
	return nil
}

// release ends a reservation once nothing runs on it. Without a job, only the
// Workload's own controller knows when that is.
func (e *examination) release() *events.Decision {
	if e.Admission() == nil {
		return nil
	}
	var done bool
	switch {
	case e.s.AwaitsJob(e.Workload) || e.Dispatch().Worker != "":
	case e.JobUID == "":
		// A reactivated Workload cannot go on with quota that was freed.
		done = e.Withdrawn() || (e.Freed() && !e.Inactive()) || (e.Evicted().True && e.nothingToStop())
	case e.Evicted().True:
		done = e.podsGone()
	default:
		done = e.OnHold() && !e.Job.Job.Active && !e.podsTerminating() && e.s.GatedPodsStamped(e.Workload)
	}
	if !done {
		return nil
	}
	return &events.Decision{Release: &events.Release{Requeue: requeuesAtOnce(e.Eviction())}}
}

// podsGone reports whether the job has stopped, and can have no pods that its status hides.
func (e *examination) podsGone() bool {
	return e.s.Stopped(e.Workload) && !e.podsTerminating() && !e.mayHideNewPods() && !e.mayHaveUnseenPods()
}

// mayHaveUnseenPods is for a set or a group that gets new pods. The actuator ungates those before the log has them,
// so no pods may also mean that their watch is behind. A gated pod with the stop's stamp shows that it is not.
func (e *examination) mayHaveUnseenPods() bool {
	podGroup := e.PodGroup()
	if podGroup == nil || !e.MustStop || podGroup.Gated {
		return false
	}
	getsPods := e.FromParent || (e.MultiPod && !ledger.JobGone(e.Job))
	return getsPods && !e.silentUntil(max(e.Evicted().Since, e.DiscardedAt()))
}

func (e *examination) mayHideNewPods() bool {
	if ledger.JobGone(e.Job) || e.Job.QuietSince == 0 || !e.MustStop {
		return false
	}
	return !e.silentUntil(e.Job.QuietSince.Add(quietStopWait))
}

// nothingToStop reports whether an evicted Workload with no job can lose its quota without its own controller.
// After a Retry with no delay it would have quota again at once, so that controller gets a moment to see the eviction.
func (e *examination) nothingToStop() bool {
	if e.Remote() || e.Admitted().True {
		return e.Remote()
	}
	immediateRetry := e.Eviction().Reason == events.EvictedAdmissionCheck && e.RequeueAt() == 0
	return !immediateRetry || e.due(e.Evicted().Since.Add(retryNotice))
}

func requeuesAtOnce(eviction events.Evict) bool {
	if eviction.Cause == events.ExternalRequest {
		return eviction.RequeueAt == 0
	}
	switch eviction.Reason {
	case events.EvictedPreempted, events.EvictedFlavorNotFound, events.EvictedWorkloadNotCreated, events.EvictedNodeFailures,
		events.EvictedPodDefaultsChanged, events.EvictedGapMissed, events.EvictedBudgetSpent:
		return true
	}
	return false
}

// requeue lets a Workload back in once the cause of its eviction has passed.
func (e *examination) requeue() *events.Decision {
	if !e.AwaitsRequeue() || e.Admission() != nil || e.Inactive() {
		return nil
	}
	reason := "BackoffFinished"
	switch cause := events.EvictReason(e.Requeued().Reason); {
	case strings.HasPrefix(string(cause), string(events.EvictedDeactivated)):
		reason = "Reactivated"
	case cause == events.EvictedClusterQueueStopped:
		reason = "ClusterQueueRestarted"
		if e.Queue.ClusterQueue.Spec.Stop != "" {
			return nil
		}
	case cause == events.EvictedLocalQueueStopped:
		reason = "LocalQueueRestarted"
		if e.Queue.Stop() != "" {
			return nil
		}
	case !e.due(e.RequeueAt()):
		return nil
	}
	return &events.Decision{Requeue: &events.Requeue{Reason: reason}}
}
