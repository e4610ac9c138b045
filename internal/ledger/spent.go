package ledger

import (
	"slices"

	"github.com/docket-queue/docket/events"
)

// What a spent budget does to new work that takes its resource: that waits, or it scavenges.
// Both follow from the queue's last reading, and so begin and end with a decision.

// spentFor returns a spent resource that the pods of some of a Workload's pod sets are charged for in a queue, or "".
func (s *State) spentFor(w *Workload, cq *ClusterQueue, addsPods func(podSet int) bool) string {
	for _, resource := range cq.spent.Spent {
		if !cq.Covers(resource) {
			continue
		}
		for i, perPod := range s.Demand(w).PerPod {
			if (resource == "pods" || requested(perPod, resource) > 0) && addsPods(i) {
				return resource
			}
		}
	}
	return ""
}

// Covers reports whether the queue has quota for a resource.
func (cq *ClusterQueue) Covers(resource string) bool {
	return slices.ContainsFunc(cq.Spec.Groups, func(g events.ResourceGroup) bool { return slices.Contains(g.Resources, resource) })
}

// takesSpent reports whether an admission has some of a resource whose budget is spent. The queue may be nil.
func (cq *ClusterQueue) takesSpent(admission *events.Admission) bool {
	return cq != nil && cq.spent != nil && slices.ContainsFunc(admission.PodSets, func(a events.PodSetAssignment) bool {
		return slices.ContainsFunc(a.Charges, func(c events.Charge) bool {
			return c.Amount > 0 && slices.Contains(cq.spent.Spent, c.Resource)
		})
	})
}

// HeldByBudget returns why a Workload without quota may not have any, or nil.
func (s *State) HeldByBudget(w *Workload) *events.Reason {
	cq := w.Queue.ClusterQueue
	switch old := w.Replaced(); {
	case cq.spent == nil:
		return nil
	case old != nil:
		return s.growthHeld(w, old, func(i int) bool { return w.Count(i) > old.PodsWithQuota(i) })
	case cq.spent.Scavenge:
		return nil
	}
	return cq.HeldFor(s.spentFor(w, cq, func(i int) bool { return w.Count(i) > 0 }))
}

// GrowthHeldByBudget returns why the edit that waits on a running Workload's job is not answered, or nil.
func (s *State) GrowthHeldByBudget(w *Workload) *events.Reason {
	growth := s.Growth(w)
	if growth == nil || w.HasQuotaFor(growth) {
		return nil
	}
	return s.growthHeld(w, w, func(i int) bool { return growth.Needed[i] > w.chargedCount(i) })
}

// growthHeld lets only a scavenger grow. A job is preempted as a whole, so it cannot scavenge for some of its pods.
func (s *State) growthHeld(asks, runs *Workload, addsPods func(podSet int) bool) *events.Reason {
	cq, _ := runs.Usage()
	if cq == nil || cq.spent == nil || (cq.spent.Scavenge && runs.Scavenging()) {
		return nil
	}
	return cq.HeldFor(s.spentFor(asks, cq, addsPods))
}

// HeldFor returns the reason to wait for a resource that is spent, or nil for "".
func (cq *ClusterQueue) HeldFor(resource string) *events.Reason {
	if resource == "" {
		return nil
	}
	reason := &events.Reason{Cause: events.WaitBudget, ClusterQueue: cq.Name, Resource: resource, Until: cq.spent.End}
	if spec := cq.Policies.Budget.Spec; spec != nil && slices.Contains(spec.Hours, events.Quantity{Resource: resource}) {
		reason.Until = 0
	}
	return reason
}

// ReservedBeyondBudget reports whether a Workload has quota for work that has not begun, and that a spent budget holds.
func (w *Workload) ReservedBeyondBudget() bool {
	cq, _ := w.Usage()
	return w.KeepsQuota() && !w.begun() && cq.takesSpent(w.Admission()) && !cq.spent.Scavenge
}

// begun reports whether pods may run on a Workload's quota.
func (w *Workload) begun() bool {
	return w.Admitted().True || w.Dispatch().Worker != "" || w.RunsAhead() || (w.Adopted() && w.Job != nil && w.Job.Job.Delegated)
}

// Scavenging reports whether a Workload holds quota beyond its queue's budget. Anybody may preempt it.
func (w *Workload) Scavenging() bool { return w.Status != nil && w.Status.admissionCharge.scavenging }

// Scavenges reports whether a Workload is Scavenging, or would be if it got quota. It preempts nobody.
func (s *State) Scavenges(w *Workload) bool {
	cq := w.Queue.ClusterQueue
	if w.Principal().Charged() {
		return w.Principal().Scavenging()
	}
	return cq.Scavenges() && s.spentFor(w, cq, func(i int) bool { return w.Count(i) > 0 }) != ""
}

// Scavenges reports whether some of the queue's new work would.
func (cq *ClusterQueue) Scavenges() bool { return cq.spent != nil && cq.spent.Scavenge }

// scavengesWith reports whether a Workload that has not begun scavenges with an admission.
func (s *State) scavengesWith(w *Workload, admission *events.Admission) bool {
	if old := w.Replaced(); old != nil {
		return old.Scavenging()
	}
	cq := s.ClusterQueues[admission.ClusterQueue]
	return cq.takesSpent(admission) && cq.spent.Scavenge
}

// followSpent looks at a queue's Workloads after a change in what is spent. Once that is
// settled, work that has hours again is ordinary work for the rest of its run.
func (s *State) followSpent(cq *ClusterQueue, settled bool) {
	for _, w := range slices.Concat(cq.Running, cq.Stopping) {
		switch {
		case !settled:
		case !cq.takesSpent(w.Admission()):
			w.Status.Scavenges = false
		case !w.begun():
			w.Status.Scavenges = s.scavengesWith(w, w.Admission())
		}
		s.reindex(w)
	}
}

// scavengersLast returns a queue's order with those who would scavenge behind all others.
func (s *State) scavengersLast(order func(a, b *Workload) int) func(a, b *Workload) int {
	return func(a, b *Workload) int {
		switch x, y := s.Scavenges(a), s.Scavenges(b); {
		case x == y:
			return order(a, b)
		case x:
			return 1
		}
		return -1
	}
}
