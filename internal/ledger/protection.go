package ledger

import (
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// SureNow is Now, unless the clock has leapt ahead and that is still in doubt. No protection or Reservation begins or ends by such a leap.
func (h *Header) SureNow() events.Time { return h.Steady().Add(h.Stepped) }

// ToCluster converts one of the log's times, for an object.
func (h *Header) ToCluster(t events.Time) events.Time { return moved(t, -material(h.Skew)) }

// RunningSince returns when the present run of a Workload with quota began, whatever its job has grown by since.
// Until it is admitted, that is when it got its quota.
func (w *Workload) RunningSince() events.Time {
	switch {
	case w.Replaced() != nil:
		return w.Replaced().RunningSince()
	case !w.Admitted().True:
		return w.ReservedAt()
	}
	return w.Admitted().Since.Add(-w.Status.RanBefore)
}

// adoptRun takes from the record of its start for how long an adopted slice's job had run before it.
func (w *Workload) adoptRun() {
	if !w.Adopted() || w.Job == nil || w.Status.RanBefore != 0 {
		return
	}
	if start := w.Job.Job.Start; start != nil && start.Object == w.ObjectUID && slices.Equal(start.Evictions, w.Evictions()) {
		w.Status.RanBefore = start.RanBefore
	}
}

// beginProtection follows an admission, from which the minimum run time is counted anew.
func (s *State) beginProtection(w *Workload) {
	if cq, _ := w.Usage(); cq != nil && cq.Policies.Preemption.Spec != nil {
		s.markQueue(cq)
	}
}

// ProtectedUntil returns when a Workload has had the minimum run time of a section, or 0 if that does not apply.
// A claim, and work that is stopping anyway, have nothing to lose.
func (w *Workload) ProtectedUntil(section Section[events.PreemptionPolicy]) events.Time {
	if section.Spec == nil || section.Spec.MinRunTime == 0 || !w.KeepsQuota() {
		return 0
	}
	return w.RunningSince().Add(section.Spec.MinRunTime)
}

// PreemptionForReservation is PreemptionAgainst for a Reservation. A queue's own policy counts unless the queue borrows.
func (s *State) PreemptionForReservation(victim *ClusterQueue, borrows bool, r *Reservation) Section[events.PreemptionPolicy] {
	if !borrows {
		return victim.Policies.Preemption
	}
	return s.CohortPolicies(commonCohort(&victim.Node, r.Node)).Preemption
}

func commonCohort(queue, other *quota.Node) *quota.Node {
	common := queue.Parent
	for common != nil && !common.Contains(other) {
		common = common.Parent
	}
	return common
}
