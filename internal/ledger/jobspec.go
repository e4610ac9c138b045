package ledger

import "github.com/docket-queue/docket/events"

// jobSpec returns the spec of the Workload's job, or else its own. That lacks what only a job says, or has it as it once was.
func (w *Workload) jobSpec() *events.Spec {
	if job := w.Principal().Job; job != nil && job.Job.Spec != nil {
		return job.Job.Spec
	}
	return w.Spec
}

// User returns whoever created the Workload's job, or "" if that is not known.
func (w *Workload) User() string {
	if !w.Generated && w.Spec.User != "" {
		return w.Spec.User
	}
	return w.jobSpec().User
}

// SpecWithoutJob returns a spec that gives the Workload the same user and limits if it has no job.
func (w *Workload) SpecWithoutJob() *events.Spec {
	job := w.jobSpec()
	if w.Spec.User == w.User() && w.Spec.DeadlineSeconds == job.DeadlineSeconds && w.Spec.Serving == job.Serving {
		return w.Spec
	}
	spec := *w.Spec
	spec.User, spec.DeadlineSeconds, spec.Serving = w.User(), job.DeadlineSeconds, job.Serving
	return &spec
}

// Serving reports whether the Workload's job is of a kind that has no end.
func (w *Workload) Serving() bool { return w.jobSpec().Serving }
