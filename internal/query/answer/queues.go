package answer

import (
	"cmp"
	"maps"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
	"github.com/docket-queue/docket/internal/query"
)

// Queues lists the cohorts, queues and flavors.
func (r Reader) Queues() query.Queues {
	s := r.State
	all := query.Queues{
		At: r.At, Cohorts: []query.Cohort{}, ClusterQueues: []query.ClusterQueue{}, LocalQueues: []query.LocalQueue{}, Flavors: []query.Flavor{},
	}
	for _, name := range slices.Sorted(maps.Keys(s.Quota.Cohorts)) {
		n := s.Quota.Cohorts[name]
		census := CensusOf(n)
		cohort := query.Cohort{Name: name, Quotas: census.quotas(n), Counts: census.Counts}
		if n.Parent != nil {
			cohort.Parent = n.Parent.Name
		}
		all.Cohorts = append(all.Cohorts, cohort)
	}
	for _, o := range s.All(events.KindClusterQueue, "") {
		cq := s.ClusterQueues[o.Name]
		census := CensusOf(&cq.Node)
		item := query.ClusterQueue{
			Name: o.Name, Cohort: cq.Spec.Cohort, Created: o.Created, Active: cq.Active(), Quotas: census.quotas(&cq.Node), Counts: census.Counts,
		}
		if !item.Active {
			item.Message = explain.Inactive(o.Name, cq.InactiveCauses)
		}
		all.ClusterQueues = append(all.ClusterQueues, item)
	}
	for _, o := range s.All(events.KindLocalQueue, "") {
		if lq := s.LocalQueues[ledger.QueueKey{Namespace: o.Namespace, Name: o.Name}]; r.Viewer.Sees(o.Namespace) {
			all.LocalQueues = append(all.LocalQueues, query.LocalQueue{
				Namespace: o.Namespace, Name: o.Name, ClusterQueue: lq.ClusterQueue.Name, Created: o.Created, Stopped: lq.Stop() != "",
				Counts: query.Counts{Pending: lq.Pending, Reserving: lq.Reserving, Admitted: lq.Admitted},
			})
		} else {
			all.HiddenLocalQueues++
		}
	}
	for _, o := range s.All(events.KindResourceFlavor, "") {
		flavor := query.Flavor{Name: o.Name, Created: o.Created}
		if o.Flavor != nil {
			flavor.NodeLabels, flavor.Topology = o.Flavor.NodeLabels, o.Flavor.Topology
		}
		all.Flavors = append(all.Flavors, flavor)
	}
	return all
}

// Namespaces lists those that have a LocalQueue or a Workload.
func (r Reader) Namespaces() query.Namespaces {
	names := []string{}
	for key := range r.State.LocalQueues {
		if r.Viewer.Sees(key.Namespace) {
			names = append(names, key.Namespace)
		}
	}
	slices.Sort(names)
	return query.Namespaces{Items: slices.Compact(names)}
}

// Backlog takes at most two passes over the LocalQueues, as every ingest keeps asking for it.
func (r Reader) Backlog(q query.Request) (query.Backlog, error) {
	if q.Name != "" {
		return query.Backlog{Expected: r.State.Expects(q.Namespace, q.Name)}, MayRead(r.Viewer, q.Namespace)
	}
	var backlog query.Backlog
	for _, lq := range r.State.LocalQueues {
		backlog.Waiting += lq.Pending
	}
	if q.Limit == 0 || backlog.Waiting < q.Limit {
		return backlog, nil
	}
	backlog.Namespaces = map[string]int{}
	for key, lq := range r.State.LocalQueues {
		if lq.Pending > 0 && r.Viewer.Sees(key.Namespace) {
			backlog.Namespaces[key.Namespace] += lq.Pending
		}
	}
	return backlog, nil
}

// Census is what a queue, or all below a cohort, has and uses.
type Census struct {
	query.Counts
	Stocks []Stock // by flavor and resource
}

// Stock is the nominal quota of a pair, and how much is reserved.
type Stock struct {
	quota.FlavorResource
	Nominal, Used quota.Amount
}

// CensusOf adds up some subtrees.
func CensusOf(nodes ...*quota.Node) (c Census) {
	for nodes = slices.Clone(nodes); len(nodes) > 0; nodes = nodes[1:] {
		n := nodes[0]
		nodes = append(nodes, n.Children...)
		if cq := ledger.QueueAt(n); cq != nil {
			c.Pending, c.Reserving, c.Admitted = c.Pending+cq.Pending(), c.Reserving+cq.Reserving, c.Admitted+cq.Admitted
			for pair, amount := range cq.Reserved {
				stock := c.stock(pair)
				stock.Used = stock.Used.Add(amount)
			}
		}
		c.addNominal(n.Groups())
	}
	return c
}

func (c *Census) addNominal(groups []events.ResourceGroup) {
	for _, g := range groups {
		for _, f := range g.Flavors {
			for _, q := range f.Quotas {
				stock := c.stock(quota.FlavorResource{Flavor: f.Flavor, Resource: q.Resource})
				stock.Nominal = stock.Nominal.Add(quota.AmountOf(q.Nominal).Positive())
			}
		}
	}
}

// PairOrder is by flavor, and then by resource.
func PairOrder(a, b quota.FlavorResource) int {
	return cmp.Or(cmp.Compare(a.Flavor, b.Flavor), cmp.Compare(a.Resource, b.Resource))
}

func (c *Census) stock(pair quota.FlavorResource) *Stock {
	at, found := slices.BinarySearchFunc(c.Stocks, pair, func(s Stock, p quota.FlavorResource) int { return PairOrder(s.FlavorResource, p) })
	if !found {
		c.Stocks = slices.Insert(c.Stocks, at, Stock{FlavorResource: pair})
	}
	return &c.Stocks[at]
}

func (c *Census) quotas(n *quota.Node) []query.Quota {
	quotas := make([]query.Quota, len(c.Stocks))
	for i, s := range c.Stocks {
		var most quota.Amount
		if a := n.Account(s.FlavorResource); a != nil {
			most = a.Capacity
		}
		quotas[i] = query.Quota{
			Flavor: s.Flavor, Resource: s.Resource, Nominal: quantity(s.Resource, s.Nominal), Used: quantity(s.Resource, s.Used),
			Borrowed: quantity(s.Resource, s.Used.Sub(s.Nominal).Positive()), Most: quantity(s.Resource, most),
		}
	}
	return quotas
}
