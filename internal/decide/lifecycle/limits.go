package lifecycle

import (
	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
)

func deactivate(cause string) *events.Decision {
	return &events.Decision{Deactivate: &events.Deactivate{Cause: cause}}
}

// followPods notes whether an admitted Workload's pods are ready.
func (e *examination) followPods() *events.Decision {
	if !e.ShouldRun() || (e.s.Config.PodsReady == nil && e.PodsReady().Reason == "") {
		return nil
	}
	var ready bool
	switch {
	case e.Remote() && e.PodGroup() != nil: // a set's pods are not mirrored
		c := e.s.RemoteWorkloadOn(e.Workload, e.Dispatch().Worker)
		ready = (c == nil && e.PodsReady().True) || (c != nil && !c.Unready)
	case e.Job != nil:
		job := e.Job.Job
		ready = e.PodsAreReady() && !job.Suspended && e.s.Started(e.Workload, job)
	default:
		ready = e.Shown() && e.Object.Workload.Status.PodsReady.True
	}
	if ready == e.PodsReady().True {
		return nil
	}
	return &events.Decision{PodsReady: &events.PodsReady{Ready: ready}}
}

// awaitPods takes quota back from work whose pods are not ready in time.
func (e *examination) awaitPods() *events.Decision {
	policy := e.s.Config.PodsReady
	if policy == nil || !e.ShouldRun() || e.PodsReady().True || e.unseen() {
		return nil
	}
	cause, deadline := events.WaitForStart, max(e.AwaitsPodsSince(), e.s.PodsWatchedSince).Add(policy.Timeout)
	if e.PodsReady().Reason == events.WaitForRecovery {
		cause, deadline = events.WaitForRecovery, max(e.PodsReady().Since, e.s.PodsWatchedSince).Add(policy.Recovery)
		if policy.Recovery == 0 {
			return nil
		}
	}
	switch {
	case !e.silentUntil(deadline):
		return nil
	case policy.MaxRequeues != nil && e.Requeues() >= *policy.MaxRequeues:
		return deactivate(events.RequeuingLimitExceeded)
	}
	d := evict(events.EvictedPodsReadyTimeout, cause)
	d.Evict.RequeueAt = wholeSeconds(e.s.Now.Add(backoff(policy.BackoffBase, policy.BackoffMax, e.Requeues())))
	return d
}

func backoff(wait, limit events.Duration, doublings int32) events.Duration {
	for ; doublings > 0 && wait > 0 && wait < limit; doublings-- {
		wait *= 2
	}
	return min(wait, limit)
}

// limitTime stops work at its maximum execution time. The job may have ended
// unseen, so the deadline waits for the watermark.
func (e *examination) limitTime() *events.Decision {
	end := e.EnforcedTimeLimit()
	switch {
	case end == 0 || e.Inactive() || e.TimeUp():
	case e.Admission() == nil && e.timeSpent(), e.Charged() && e.Admitted().True && e.silentUntil(end):
		return deactivate(events.ExecutionTimeExceeded)
	}
	return nil
}

// timeSpent reports whether a waiting Workload's earlier runs have used up its time. A queue's
// default counts only once it is in the queue, since its job may yet turn out to get none.
func (e *examination) timeSpent() bool {
	total := e.MaxExecutionSeconds()
	return total > 0 && e.RunSeconds() >= total && (e.Spec.MaxSeconds > 0 || e.Bucket != nil)
}

// expireJob ends the retention of a job that Docket deactivated, unless someone
// has reactivated it.
func (e *examination) expireJob() *events.Decision {
	keep := e.s.Config.KeepDeactivated
	if keep == nil || e.DeactivationCause() == "" || e.Eviction().Reason != events.EvictedDeactivated || e.Deactivating() || e.Expired() ||
		ledger.JobGone(e.Job) ||
		e.PodGroup() != nil {
		return nil
	}
	if !e.silentUntil(e.Evicted().Since.Add(*keep)) {
		return nil
	}
	return &events.Decision{Expire: &events.Step{}}
}

// expire ends the retention of a finished Workload.
func (e *examination) expire() *events.Decision {
	if keep := e.s.Config.KeepFinished; keep != nil && e.Object != nil && e.due(e.Finished().Since.Add(*keep)) {
		return discard(events.DiscardExpired)
	}
	return e.expireSlices()
}

// unseen reports whether the job is of a kind that cannot be watched at present.
func (e *examination) unseen() bool {
	if e.Job != nil {
		return e.s.KindUnserved(e.Job.Kind)
	}
	return e.s.AwaitsJob(e.Workload) && e.s.KindUnserved(e.Object.Owner.Kind)
}
