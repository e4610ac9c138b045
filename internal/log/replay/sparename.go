package replay

import (
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
)

// takeSpareName gives a slice that cannot have its job's name the one that was recorded. Any free
// name is right for it, and in an anonymized log the recorded one is no hash of the job's.
func takeSpareName(s *ledger.State, d *events.Decision, recorded *events.Cycle) {
	if d.Open == nil || d.Open.Name == "" {
		return
	}
	job := s.Objects[d.Open.Job]
	if old := s.Workloads[d.Open.Replaces]; old != nil {
		job = old.Job
	}
	if job == nil || d.Open.Name == job.Job.WorkloadName {
		return
	}
	i := slices.IndexFunc(recorded.Decisions, func(r events.Decision) bool { return r.Open != nil && r.Workload == d.Workload })
	if i >= 0 && !s.SliceNameTaken(job, recorded.Decisions[i].Open.Name) {
		d.Open.Name = recorded.Decisions[i].Open.Name
	}
}
