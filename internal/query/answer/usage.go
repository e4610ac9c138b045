package answer

import (
	"cmp"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
	"github.com/docket-queue/docket/internal/query"
)

// Usage is what a queue, or all below a cohort, has and uses.
type Usage struct {
	query.Counts
	Resources []ResourceUsage // by flavor and resource
}

// ResourceUsage is the nominal quota of one resource in one flavor, and how much is reserved.
type ResourceUsage struct {
	quota.FlavorResource
	Nominal, Used quota.Amount
	// Only Usages has these. See query.Quota.
	Lent, Shared, Idle quota.Amount
}

// UsageOf adds up some subtrees.
func UsageOf(nodes ...*quota.Node) (u Usage) {
	for nodes = slices.Clone(nodes); len(nodes) > 0; nodes = nodes[1:] {
		n := nodes[0]
		nodes = append(nodes, n.Children...)
		if cq := ledger.QueueAt(n); cq != nil {
			if cq.Object != nil {
				u.Pending += cq.Pending()
			}
			u.Reserving += cq.Reserving
			u.Admitted += cq.Admitted
			for pair, amount := range cq.Reserved {
				r := u.resourceUsage(pair)
				r.Used = r.Used.Add(amount)
			}
		}
		u.addNominal(n.Groups())
	}
	return u
}

// NominalOf returns the nominal quotas of one ClusterQueue or cohort.
func NominalOf(groups []events.ResourceGroup) []ResourceUsage {
	var u Usage
	u.addNominal(groups)
	return u.Resources
}

func (u *Usage) addNominal(groups []events.ResourceGroup) {
	for _, g := range groups {
		for _, f := range g.Flavors {
			for _, q := range f.Quotas {
				r := u.resourceUsage(quota.FlavorResource{Flavor: f.Flavor, Resource: q.Resource})
				r.Nominal = r.Nominal.Add(quota.AmountOf(q.Nominal).Positive())
			}
		}
	}
}

// FlavorResourceOrder is by flavor, and then by resource.
func FlavorResourceOrder(a, b quota.FlavorResource) int {
	return cmp.Or(cmp.Compare(a.Flavor, b.Flavor), cmp.Compare(a.Resource, b.Resource))
}

func (u *Usage) resourceUsage(pair quota.FlavorResource) *ResourceUsage {
	at, found := slices.BinarySearchFunc(
		u.Resources,
		pair,
		func(s ResourceUsage, p quota.FlavorResource) int { return FlavorResourceOrder(s.FlavorResource, p) },
	)
	if !found {
		u.Resources = slices.Insert(u.Resources, at, ResourceUsage{FlavorResource: pair})
	}
	return &u.Resources[at]
}

func (u *Usage) quotas(n *quota.Node) []query.Quota {
	quotas := make([]query.Quota, len(u.Resources))
	for i, s := range u.Resources {
		var most quota.Amount
		if a := n.Account(s.FlavorResource); a != nil {
			most = a.Capacity
		}
		quotas[i] = query.Quota{
			Flavor: s.Flavor, Resource: s.Resource, Nominal: quantity(s.Resource, s.Nominal), Used: quantity(s.Resource, s.Used),
			Borrowed: quantity(s.Resource, s.Used.Sub(s.Nominal).Positive()), Most: quantity(s.Resource, most),
			Lent: quantity(s.Resource, s.Lent), Shared: quantity(s.Resource, s.Shared), Idle: quantity(s.Resource, s.Idle),
		}
	}
	return quotas
}
