package ledger

import (
	"cmp"

	"github.com/docket-queue/docket/events"
)

// newerMargin is how much newer a victim of equal priority has to be, in seconds, under Config.NewerByMargin.
const newerMargin = 5 * 60

// EffectivePriority is what every rule of order and preemption compares: the priority and the boost.
func (w *Workload) EffectivePriority() int64 { return int64(w.Priority) + int64(w.boost) }

// Boost returns what is added to the Workload's priority.
func (w *Workload) Boost() int32 { return w.boost }

// AskedBoost returns the boost on the Workload's object, whether or not boosts are on.
// A replacement is created with that of the slice before.
func (w *Workload) AskedBoost() int32 {
	if w.Object == nil {
		w = w.Principal()
	}
	if w.Object == nil {
		return 0
	}
	return w.Object.Workload.Boost
}

func (s *State) deriveBoost(w *Workload) {
	w.boost = 0
	if s.Config.PriorityBoost {
		w.boost = w.AskedBoost()
	}
}

// Newer reports whether a's queue timestamp is so much later than b's that b may preempt it at an equal priority.
func (s *State) Newer(a, b *Workload) bool {
	if s.Config.NewerByMargin {
		return a.queuedSecond > b.queuedSecond+newerMargin
	}
	return a.queuedSecond > b.queuedSecond
}

// CohortOrder compares the requests of different ClusterQueues.
func (s *State) CohortOrder(a, b *Request) int {
	if !s.Config.NoCohortPriority && a.queuedPriority != b.queuedPriority {
		return cmp.Compare(b.queuedPriority, a.queuedPriority)
	}
	if shareBackfill(a.Workload.Queue.ClusterQueue, b.Workload.Queue.ClusterQueue) {
		return standingOrder(a, b)
	}
	return ageOrder(a, b)
}

// yieldsToBorrower reports whether a Workload has to queue behind the borrower that preempted it.
// Where age alone orders a cohort, it would otherwise take the quota back, and be preempted again.
func (s *State) yieldsToBorrower(w *Workload) bool {
	return s.Config.NoCohortPriority && w.Preempted().True && w.Preempted().Reason == string(events.InCohortReclaimWhileBorrowing)
}
