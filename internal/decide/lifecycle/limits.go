package lifecycle

import (
	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
)

func deactivate(cause string) *events.Decision {
	return &events.Decision{Deactivate: &events.Deactivate{Cause: cause}}
}

// followPods notes whether an admitted Workload's pods are ready.
func (l *life) followPods() *events.Decision {
	if !l.ShouldRun() || (l.s.Config.PodsReady == nil && l.PodsReady.Reason == "") {
		return nil
	}
	var ready bool
	switch {
	case l.Remote() && l.PodGroup() != nil: // a set's pods are not mirrored
		c := l.s.RemoteWorkloadOn(l.Workload, l.Dispatch.Worker)
		ready = (c == nil && l.PodsReady.True) || (c != nil && !c.Unready)
	case l.Job != nil:
		job := l.Job.Job
		ready = job.Ready && !job.Suspended && l.s.Started(l.Workload, job)
	default:
		ready = l.Shown && l.Object.Workload.Status.PodsReady.True
	}
	if ready == l.PodsReady.True {
		return nil
	}
	return &events.Decision{PodsReady: &events.PodsReady{Ready: ready}}
}

// awaitPods takes quota back from work whose pods are not ready in time.
func (l *life) awaitPods() *events.Decision {
	policy := l.s.Config.PodsReady
	if policy == nil || !l.ShouldRun() || l.PodsReady.True || l.unseen() {
		return nil
	}
	cause, deadline := events.WaitForStart, max(l.Admitted.Since, l.s.PodsWatchedSince).Add(policy.Timeout)
	if l.PodsReady.Reason == events.WaitForRecovery {
		cause, deadline = events.WaitForRecovery, max(l.PodsReady.Since, l.s.PodsWatchedSince).Add(policy.Recovery)
		if policy.Recovery == 0 {
			return nil
		}
	}
	switch {
	case !l.silentUntil(deadline):
		return nil
	case policy.MaxRequeues != nil && l.Requeues >= *policy.MaxRequeues:
		return deactivate(events.RequeuingLimitExceeded)
	}
	d := evict(events.EvictedPodsReadyTimeout, cause)
	d.Evict.RequeueAt = wholeSeconds(l.s.Now.Add(backoff(policy.BackoffBase, policy.BackoffMax, l.Requeues)))
	return d
}

func backoff(wait, limit events.Duration, doublings int32) events.Duration {
	for ; doublings > 0 && wait > 0 && wait < limit; doublings-- {
		wait *= 2
	}
	return min(wait, limit)
}

// limitTime stops work at its maximum execution time. The job may have ended
// unseen, so the deadline needs vouching.
func (l *life) limitTime() *events.Decision {
	switch {
	case l.Spec.MaxSeconds <= 0 || l.Inactive:
	case l.Admission == nil && l.RunSeconds >= l.Spec.MaxSeconds, l.Charged() && l.Admitted.True && l.silentUntil(l.TimeLimit()):
		return deactivate(events.ExecutionTimeExceeded)
	}
	return nil
}

// expireJob ends the retention of a job that Docket deactivated, unless someone
// has reactivated it.
func (l *life) expireJob() *events.Decision {
	keep := l.s.Config.KeepDeactivated
	if keep == nil || l.DeactivationCause == "" || l.Eviction.Reason != events.EvictedDeactivated || l.Deactivating || l.Expired || ledger.JobGone(l.Job) || l.PodGroup() != nil {
		return nil
	}
	if !l.silentUntil(l.Evicted.Since.Add(*keep)) {
		return nil
	}
	return &events.Decision{Expire: &events.Step{}}
}

// expire ends the retention of a finished Workload.
func (l *life) expire() *events.Decision {
	if keep := l.s.Config.KeepFinished; keep != nil && l.Object != nil && l.due(l.Finished.Since.Add(*keep)) {
		return discard(events.DiscardExpired)
	}
	return nil
}

// unseen reports whether the job is of a kind that cannot be watched at present.
func (l *life) unseen() bool {
	if l.Job != nil {
		return l.s.Unknown(l.Job.Kind)
	}
	return l.s.AwaitsJob(l.Workload) && l.s.Unknown(l.Object.Owner.Kind)
}
