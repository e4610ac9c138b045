package ledger

import (
	"iter"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// QueueAt returns the ClusterQueue at a node of a cohort tree, or nil for a cohort.
func QueueAt(n *quota.Node) *ClusterQueue {
	cq, _ := n.Owner.(*ClusterQueue)
	return cq
}

// QueuesIn yields the ClusterQueues of the tree with this root, in a fixed order.
func QueuesIn(root *quota.Node) iter.Seq[*ClusterQueue] {
	return func(yield func(*ClusterQueue) bool) {
		for _, n := range root.Queues {
			if !yield(QueueAt(n)) {
				return
			}
		}
	}
}

// ObjectAt returns the ClusterQueue or Cohort object of a node, or nil if none exists.
func (s *State) ObjectAt(n *quota.Node) *Object {
	if cq := QueueAt(n); cq != nil {
		return cq.Object
	}
	return s.Named(events.KindCohort, "", n.Name)
}

func (s *State) cohortChanged(o *Object) {
	s.policies.stale = true // a cohort that goes may leave no tree to rebuild
	if s.Objects[o.UID] == nil {
		s.Quota.DeleteCohort(o.Name)
	} else {
		s.Quota.SetCohort(o.Name, o.Cohort)
	}
}

// rebuildTrees makes the changes of ClusterQueues, Cohorts and QueuePolicies since the last cycle take effect.
func (s *State) rebuildTrees() {
	for _, n := range s.Quota.Rebuild() {
		s.SpecVersion++
		s.policies.stale = true
		cq := QueueAt(n)
		if cq == nil {
			s.markShares(n)
			continue
		}
		for _, w := range slices.Concat(cq.Running, cq.Stopping, cq.Claimants) {
			cq.book(w, +1)
		}
		if s.ClusterQueues[cq.Name] == cq {
			s.recheck(cq)
		}
	}
	s.resolvePolicies()
	s.followReservations()
	s.trackEnds()
}

// markShares notes that the shares of the cohorts from a node up may have changed.
func (s *State) markShares(n *quota.Node) {
	if s.Changes == nil || s.Config.FairSharing == nil {
		return
	}
	for ; n != nil; n = n.Parent {
		if !n.IsQueue() {
			s.Changes.Cohorts.add(n.Name)
		}
	}
}
