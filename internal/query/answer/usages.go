package answer

import (
	"slices"

	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// Usages has the usage of each ClusterQueue and cohort, and under nil that of the whole cluster.
type Usages map[*quota.Node]*Usage

// UsagesOf has all but what is idle, which takes a look at each Workload that holds quota.
func UsagesOf(s *ledger.State) Usages {
	all := Usages{}
	var roots []*quota.Node
	note := func(n *quota.Node) {
		all[n] = new(UsageOf(n))
		if n.Parent == nil {
			roots = append(roots, n)
		}
	}
	for _, cq := range s.ClusterQueues {
		note(&cq.Node)
	}
	for _, n := range s.Quota.Cohorts {
		note(n)
	}
	all[nil] = new(UsageOf(roots...))
	for _, lq := range s.LocalQueues {
		if !feedsLine(lq) {
			all.upFrom(&lq.ClusterQueue.Node, func(u *Usage) { u.Blocked += lq.Pending })
		}
	}
	for _, root := range roots {
		for _, r := range all[root].Resources {
			if root.Account(r.FlavorResource) != nil {
				all.lend(root, r.FlavorResource, quota.Amount{})
			}
		}
	}
	return all
}

// feedsLine reports whether a LocalQueue's pending Workloads have a place in a ClusterQueue.
func feedsLine(lq *ledger.LocalQueue) bool { return lq.Stop() == "" && lq.ClusterQueue.Object != nil }

// upFrom visits a node's usage, that of each cohort above it, and the cluster's.
func (all Usages) upFrom(n *quota.Node, visit func(*Usage)) {
	for ; n != nil; n = n.Parent {
		visit(all[n])
	}
	visit(all[nil])
}

func (all Usages) addIdle(s *ledger.State) {
	for _, cq := range s.ClusterQueues {
		var held totals
		workloads := 0
		for _, w := range slices.Concat(cq.Running, cq.Stopping) {
			if idle(s, w) {
				held.add(w.Uses()...)
				workloads++
			}
		}
		all.upFrom(&cq.Node, func(u *Usage) {
			u.Idle += workloads
			for _, use := range held {
				r := u.resourceUsage(use.FlavorResource)
				r.Idle = r.Idle.Add(use.Amount)
			}
		})
	}
}

// idle reports whether a Workload holds quota and does not run.
func idle(s *ledger.State, w *ledger.Workload) bool {
	if !w.Charged() {
		return false
	}
	waitsFor, _ := s.Idle(w)
	return waitsFor != ""
}
