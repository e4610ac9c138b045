package lifecycle

import (
	"strings"

	"github.com/docket-queue/docket/events"
)

// stopTimeout, in milliseconds, is how long a claim counts on a victim. A stop
// takes seconds, since terminating pods are not awaited.
const stopTimeout = 600_000

func evict(reason events.EvictReason, cause string) *events.Decision {
	return &events.Decision{Evict: &events.Evict{Reason: reason, Cause: cause}}
}

// drain evicts from a queue under HoldAndDrain. A reservation that still waits
// for its checks is dropped as soon as its queue admits nothing.
func (l *life) drain() *events.Decision {
	if !l.Charged() || l.Evicted.True {
		return nil
	}
	cq := l.s.ClusterQueues[l.Admission.ClusterQueue]
	switch {
	case !l.Admitted.True:
		closed := cq.Object == nil || cq.Object.Deleting || cq.Spec.Stop != "" || l.Queue.Object == nil || l.Queue.Stop() != ""
		if closed && !l.Remote() {
			return &events.Decision{Release: &events.Release{Requeue: true}}
		}
	case cq.Spec.Stop == events.HoldAndDrain:
		return evict(events.EvictedClusterQueueStopped, "")
	case l.Queue.Stop() == events.HoldAndDrain:
		return evict(events.EvictedLocalQueueStopped, "")
	}
	return nil
}

// preempted evicts a victim whose eviction did not fit in its claim's cycle.
func (l *life) preempted() *events.Decision { return l.Preemption() }

// calm lets a loop of preemptions be tried again. The pause grows with each
// round, so that in a real loop every job gets to finish in the end.
func (l *life) calm() *events.Decision {
	if !l.InPreemptionLoop() || !l.ShouldRun() {
		return nil
	}
	var pause events.Time
	for _, e := range l.Evictions {
		if e.Reason == events.EvictedPreempted {
			pause += events.Time(e.Count) * l.s.LoopStep()
		}
	}
	if !l.due(l.ReservedAt + max(pause, l.s.LoopStep())) {
		return nil
	}
	return &events.Decision{ResetPreemptionChain: &events.Step{}}
}

// overdue gives up on a Workload that does not stop. It keeps its quota, since
// its pods may run, but preemptors look for other victims.
func (l *life) overdue() *events.Decision {
	since := l.DiscardedAt
	if l.Evicted.True {
		since = l.Evicted.Since
	}
	if l.Draining() && !l.Overdue && l.silentUntil(since+stopTimeout) {
		return &events.Decision{Overdue: &events.Step{}}
	}
	return nil
}

// checkStart ends an admission that cannot lead to a start.
func (l *life) checkStart() *events.Decision {
	if l.Job == nil || !l.KeepsQuota() || (l.Remote() && l.PodGroup() != nil) || (l.Admitted.True && l.s.Started(l.Workload, l.Job.Job)) {
		return nil
	}
	_, obstacle := l.s.Placements(l.Workload)
	switch {
	case obstacle.Conflict != "":
		return &events.Decision{Finish: &events.Finish{Reason: events.FailedToStart, Name: obstacle.Conflict}}
	case obstacle.MissingFlavor != "":
		return evict(events.EvictedFlavorNotFound, "")
	case l.ObjectUID == "" && l.notWrittenSince(l.ReservedAt):
		return evict(events.EvictedWorkloadNotCreated, "")
	}
	return nil
}

// release ends a reservation once nothing runs on it. Without a job, only the
// Workload's own controller knows when that is.
func (l *life) release() *events.Decision {
	if l.Admission == nil {
		return nil
	}
	var done bool
	switch {
	case l.s.AwaitsJob(l.Workload) || l.Dispatch.Worker != "":
	case l.JobUID == "":
		// A reactivated Workload cannot go on with quota that was freed.
		done = l.Withdrawn || (l.Freed && !l.Inactive) || (l.Evicted.True && (!l.Admitted.True || l.Remote()))
	case l.Evicted.True:
		done = l.s.Stopped(l.Workload) && !l.lingers()
	default:
		done = l.OnHold() && !l.Job.Job.Active && !l.lingers() && l.s.GatedPodsStamped(l.Workload)
	}
	if !done {
		return nil
	}
	return &events.Decision{Release: &events.Release{Requeue: requeuesAtOnce(l.Eviction.Reason)}}
}

func requeuesAtOnce(reason events.EvictReason) bool {
	switch reason {
	case events.EvictedPreempted, events.EvictedFlavorNotFound, events.EvictedWorkloadNotCreated, events.EvictedNodeFailures:
		return true
	}
	return false
}

// requeue lets a Workload back in once the cause of its eviction has passed.
func (l *life) requeue() *events.Decision {
	if !l.AwaitsRequeue() || l.Admission != nil || l.Inactive {
		return nil
	}
	reason := "BackoffFinished"
	switch cause := events.EvictReason(l.Requeued.Reason); {
	case strings.HasPrefix(string(cause), string(events.EvictedDeactivated)):
		reason = "Reactivated"
	case cause == events.EvictedClusterQueueStopped:
		reason = "ClusterQueueRestarted"
		if l.Queue.ClusterQueue.Spec.Stop != "" {
			return nil
		}
	case cause == events.EvictedLocalQueueStopped:
		reason = "LocalQueueRestarted"
		if l.Queue.Stop() != "" {
			return nil
		}
	case !l.due(l.RequeueAt):
		return nil
	}
	return &events.Decision{Requeue: &events.Requeue{Reason: reason}}
}
