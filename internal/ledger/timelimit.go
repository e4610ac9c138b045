package ledger

import (
	"cmp"

	"github.com/docket-queue/docket/events"
)

// A Workload can have three limits. Its maximum execution time and its queue's default count
// all its runs, and Docket enforces them. A job's activeDeadlineSeconds counts only the present
// run, since the job's controller starts that clock anew after each suspension, and enforces it.

// deadlineGrace lets Kubernetes fail a Job at its own deadline, before Docket steps in. That is needed only
// if the Job's user has raised the deadline, or has suspended the Job for a moment to restart its clock.
const deadlineGrace = events.Minute

func seconds(n int32) events.Duration { return events.Duration(n) * events.Second }

// least returns the lower of two limits, of which zero is none.
func least[T ~int64](a, b T) T {
	if a == 0 || b == 0 {
		return max(a, b)
	}
	return min(a, b)
}

// DeclaredLimit returns the lower of the Workload's maximum execution time and its Job's deadline, or 0.
func (w *Workload) DeclaredLimit() events.Duration {
	return least(seconds(max(w.Spec.MaxSeconds, 0)), seconds(w.jobSpec().DeadlineSeconds))
}

// ExceedsMaxRunTime reports whether the Workload declares more than its queue allows. A job that runs may always grow.
func (w *Workload) ExceedsMaxRunTime() bool {
	policy := w.Queue.ClusterQueue.Policies.RunTime.Spec
	return policy != nil && policy.Max != 0 && w.DeclaredLimit() > policy.Max && w.Replaced() == nil
}

// GivenLimit returns what a QueuePolicy holds the Workload to: since its reservation or, while it waits, if it got one now.
func (w *Workload) GivenLimit() events.TimeLimit {
	if w.Admission() != nil {
		return w.Status.Limit
	}
	return w.limitToGive()
}

// heldToLimit reports whether the Workload's queue has a policy that goes by time limits.
func (w *Workload) heldToLimit() bool {
	return w.Queue != nil && (w.Queue.ClusterQueue.Policies.RunTime.Spec != nil || w.Queue.ClusterQueue.Backfills())
}

// ChangesHeldLimit reports whether an edit of the spec would undo what a policy went by when the Workload got its quota.
func (w *Workload) ChangesHeldLimit(edited *events.Spec) bool {
	return edited.MaxSeconds != w.Spec.MaxSeconds && w.heldToLimit()
}

func (w *Workload) limitToGive() events.TimeLimit {
	if running := w.Replaced(); running != nil {
		return running.Status.Limit
	}
	if !w.heldToLimit() {
		return events.TimeLimit{}
	}
	var policy events.RunTimePolicy
	if section := w.Queue.ClusterQueue.Policies.RunTime.Spec; section != nil {
		policy = *section
	}
	switch job := w.jobSpec(); {
	case job.DeadlineSeconds > 0: // above the maximum if the job came after its prebuilt Workload's reservation
		return events.TimeLimit{Seconds: int32(least(seconds(job.DeadlineSeconds), policy.Max) / events.Second), Deadline: true}
	case w.Spec.MaxSeconds > 0 || job.Serving:
		return events.TimeLimit{}
	}
	return events.TimeLimit{Seconds: w.totalByDefault(wholeSeconds(cmp.Or(policy.Default, policy.Max)))}
}

// totalByDefault returns the limit for all runs that a default, which may be 0, comes to. Earlier runs count only against
// the default that they had. Otherwise a new or lower one would deactivate preempted jobs as it is applied.
func (w *Workload) totalByDefault(byDefault int32) int32 {
	if byDefault == 0 || w.Status == nil {
		return byDefault
	}
	total := clamped(int64(w.RunSeconds()) + int64(byDefault))
	if last := w.Status.Limit; last.Seconds > 0 && !last.Deadline {
		return min(total, max(last.Seconds, byDefault))
	}
	return total
}

// MaxExecutionSeconds returns for how long the Workload may be admitted in all its runs, or 0.
func (w *Workload) MaxExecutionSeconds() int32 {
	if w.Spec.MaxSeconds > 0 {
		return w.Spec.MaxSeconds
	}
	if given := w.GivenLimit(); !given.Deadline {
		return given.Seconds
	}
	return 0
}

// afterAdmission returns the time that is some seconds into the Workload's run.
func (w *Workload) afterAdmission(n int32) events.Time { return w.Admitted().Since.Add(seconds(n)) }

// executionEnd returns when an admitted Workload reaches its MaxExecutionSeconds, or 0.
func (w *Workload) executionEnd() events.Time {
	if total := w.MaxExecutionSeconds(); total > 0 {
		return w.afterAdmission(total).Add(-seconds(w.RunSeconds()))
	}
	return 0
}

// deadline returns how long a Job's present or next run may last, or 0.
func (w *Workload) deadline() events.Duration {
	own := seconds(w.jobSpec().DeadlineSeconds)
	if given := w.GivenLimit(); given.Deadline {
		return least(own, seconds(given.Seconds))
	}
	return own
}

// RunLimit returns how long the Workload's present or next run may last, or 0 if it has no limit.
func (w *Workload) RunLimit() events.Duration {
	var left events.Duration
	if total := w.MaxExecutionSeconds(); total > 0 {
		left = max(seconds(total)-seconds(w.RunSeconds()), events.Second)
	}
	return least(left, w.deadline())
}

// TimeLimit returns when an admitted Workload has to end, or 0.
func (w *Workload) TimeLimit() events.Time {
	if deadline := w.deadline(); deadline != 0 {
		return least(w.executionEnd(), w.Admitted().Since.Add(deadline))
	}
	return w.executionEnd()
}

// EnforcedTimeLimit returns when Docket stops an admitted Workload, or 0.
func (w *Workload) EnforcedTimeLimit() events.Time {
	if given := w.GivenLimit(); given.Deadline {
		return least(w.executionEnd(), w.afterAdmission(given.Seconds).Add(deadlineGrace))
	}
	return w.executionEnd()
}

// limitLateJob is for a prebuilt Workload that got quota before its job came, as on a MultiKueue worker.
// Only the job says whether it serves or has a deadline.
func (w *Workload) limitLateJob() {
	if !w.Generated && w.Admission() != nil && !w.Adopted() && (w.Serving() || w.jobSpec().DeadlineSeconds > 0) {
		w.Status.Limit = w.limitToGive()
	}
}
