package jobrules

import "github.com/docket-queue/docket/internal/jobs"

const keepsItsLimit = "activeDeadlineSeconds: does not prolong this run, which a QueuePolicy holds to the limit " +
	"that it was admitted with; the condition TimeLimited of the job's Workload shows that limit"

// GuardDeadline warns of an edit that is meant to give a running job more time than Docket will.
func GuardDeadline(job, old jobs.Job) Verdict {
	now := job.Progress()
	if now.Suspended || now.DeadlineSeconds == old.Progress().DeadlineSeconds {
		return Verdict{}
	}
	start := jobs.ReadUnverified(old.GetAnnotations()[jobs.RecordAnnotation])
	if start == nil || start.Limit.Seconds == 0 || (now.DeadlineSeconds != 0 && now.DeadlineSeconds <= start.Limit.Seconds) {
		return Verdict{}
	}
	return Verdict{Warnings: []string{keepsItsLimit}}
}
