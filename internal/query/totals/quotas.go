package totals

import (
	"cmp"
	"maps"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// openQuota is a node's quota since a time that no day tells of yet.
type openQuota struct {
	nodeQuota
	since events.Time
	// groups are what it was made from. A fact is never changed, so the same list is the same quota.
	groups []events.ResourceGroup
}

func parentOf(n *quota.Node) string {
	if n.Parent == nil {
		return ""
	}
	return n.Parent.Name
}

func quotaOf(n *quota.Node) nodeQuota {
	var nominal, limits []amount
	for _, g := range n.Groups() {
		for _, f := range g.Flavors {
			for _, q := range f.Quotas {
				of := quota.FlavorResource{Flavor: f.Flavor, Resource: q.Resource}
				nominal = append(nominal, amount{of, q.Nominal})
				if q.LendingLimit != nil {
					limits = append(limits, amount{of, *q.LendingLimit})
				}
			}
		}
	}
	return nodeQuota{parentOf(n), shapeOf(nominal...), shapeOf(limits...)}
}

// followQuotas notes each ClusterQueue and cohort that has come, gone or changed.
func (b *Book) followQuotas(s *ledger.State) {
	for _, cq := range s.ClusterQueues {
		if cq.Object != nil {
			b.followQuota(&cq.Node)
		}
	}
	for _, n := range s.Quota.Cohorts {
		b.followQuota(n)
	}
	for name, open := range b.nodes {
		exists := s.Quota.Cohorts[name.name] != nil
		if name.isQueue {
			cq := s.ClusterQueues[name.name]
			exists = cq != nil && cq.Object != nil
		}
		if !exists {
			b.noteQuota(name, open, b.through)
			delete(b.nodes, name)
		}
	}
}

func (b *Book) followQuota(n *quota.Node) {
	name, groups := nodeName{n.Name, n.IsQueue()}, n.Groups()
	open, known := b.nodes[name]
	if known && open.parent == parentOf(n) && len(groups) > 0 && len(open.groups) > 0 && &groups[0] == &open.groups[0] {
		return
	}
	now := quotaOf(n)
	if cq := ledger.QueueAt(n); cq != nil && now.parent != open.parent {
		for _, w := range slices.Concat(cq.Running, cq.Stopping) { // their hours go to another cohort from now on
			b.touched = append(b.touched, touch{workload: w})
		}
	}
	if !known || now != open.nodeQuota {
		if known {
			b.noteQuota(name, open, b.through)
		}
		open = openQuota{nodeQuota: now, since: b.through}
	}
	open.groups = groups
	b.nodes[name] = open
}

func (b *Book) noteQuota(name nodeName, open openQuota, until events.Time) {
	b.days.split(open.since, until, func(d *day, from, to events.Duration) {
		d.quotas = append(d.quotas, quotaSpan{from, to, name, open.nodeQuota})
	})
}

// closeQuotas notes all quotas up to a time, from which they go on.
func (b *Book) closeQuotas(until events.Time) {
	for _, name := range slices.SortedFunc(maps.Keys(b.nodes), nodeOrder) {
		open := b.nodes[name]
		b.noteQuota(name, open, until)
		open.since = max(open.since, until)
		b.nodes[name] = open
	}
}

func nodeOrder(a, b nodeName) int {
	return cmp.Or(cmp.Compare(bit(a.isQueue), bit(b.isQueue)), cmp.Compare(a.name, b.name))
}

func bit(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}
