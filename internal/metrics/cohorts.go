package metrics

import (
	"math"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
)

// subtree is what lies under a cohort. Each pair that has quota there is in
// reserved, if only with 0.
type subtree struct {
	admitted int
	reserved map[ledger.FlavorResource]ledger.Amount
}

func (s *scrape) cohorts() {
	if s.state.Config.FairSharing != nil {
		for _, n := range s.state.Cohorts {
			s.set(cohortShare, share(n, math.Inf(1)), n.Name)
		}
	}
	if s.config.NoCohorts {
		return
	}
	trees := map[*ledger.QuotaNode]*subtree{}
	for _, cq := range s.state.ClusterQueues {
		addUp(trees, cq.Parent, cq.Spec.Groups, &cq.Tally)
		if cq.Object != nil {
			s.place(clusterInfo, &cq.QuotaNode)
		}
	}
	for _, n := range s.state.Cohorts {
		if n.Object != nil && n.Object.Cohort != nil {
			addUp(trees, n, n.Object.Cohort.Groups, &ledger.Tally{})
		}
	}
	for _, n := range s.state.Cohorts {
		s.cohort(n, entry(trees, n))
	}
}

func addUp(trees map[*ledger.QuotaNode]*subtree, from *ledger.QuotaNode, groups []events.ResourceGroup, tally *ledger.Tally) {
	own := quotas(groups)
	for n := from; n != nil; n = n.Parent {
		tree := entry(trees, n)
		tree.admitted += tally.Admitted
		if tree.reserved == nil {
			tree.reserved = map[ledger.FlavorResource]ledger.Amount{}
		}
		for pair := range own {
			tree.reserved[pair] = tree.reserved[pair].Add(ledger.Amount{})
		}
		for pair, amount := range tally.Reserved {
			tree.reserved[pair] = tree.reserved[pair].Add(amount)
		}
	}
}

// cohort leaves out amounts of 0, as Kueue does.
func (s *scrape) cohort(n *ledger.QuotaNode, tree *subtree) {
	s.copyBook(owner{cohort: n.Name})
	s.place(cohortInfo, n)
	s.set(cohortAdmitted, float64(tree.admitted), n.Name)
	for pair, reserved := range tree.reserved {
		if a := n.Account(pair); a != nil && a.Quota != (ledger.Amount{}) {
			s.set(cohortQuota, ledger.Units(pair.Resource, a.Quota.Float()), n.Name, pair.Flavor, pair.Resource)
		}
		if reserved != (ledger.Amount{}) {
			s.set(cohortReserved, ledger.Units(pair.Resource, reserved.Float()), n.Name, pair.Flavor, pair.Resource)
		}
	}
}

func (s *scrape) place(f *Family, n *ledger.QuotaNode) {
	parent, root := "", ""
	if n.Parent != nil {
		parent = n.Parent.Name
	}
	if n.Root != nil && n.Root.Queue == nil {
		root = n.Root.Name
	}
	s.set(f, 1, n.Name, parent, root)
}
