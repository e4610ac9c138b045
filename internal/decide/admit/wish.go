package admit

import (
	"math"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide/preempt"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// wish is what a waiting Workload may come to take with its fewest pods, before any flavor is chosen.
type wish struct {
	w       *ledger.Workload
	options []option
	// No more than atOnce of its like can run in its queue, for lack of the resource bottleneck.
	atOnce     int64
	bottleneck string
	needs      []preempt.Need // those of all options
}

// option is the most that a Workload would take in one flavor.
type option struct {
	flavor string
	group  *events.ResourceGroup
	needs  []preempt.Need
	// whole means that it takes all of the needs or none, and placed that the flavor has a Topology.
	whole, placed bool
	keep          *dueKeep
}

// describe makes it a Workload's wish, and uses its memory again.
func (x *wish) describe(s *ledger.State, w *ledger.Workload) {
	cq := w.Queue.ClusterQueue
	*x = wish{w: w, options: x.options[:0], needs: x.needs[:0], atOnce: math.MaxInt64}
	for i := range cq.Spec.Groups {
		group := &cq.Spec.Groups[i]
		for _, f := range group.Flavors {
			o := option{
				flavor: f.Flavor, group: group, needs: x.needsIn(s, group, f.Flavor),
				whole:  len(w.Spec.PodSets) == 1 || len(group.Flavors) == 1,
				placed: cq.Places() && s.LevelsOf(f.Flavor) != nil && !s.Provisions(cq, f.Flavor),
			}
			if len(o.needs) > 0 && (!o.whole || w.Replaced() != nil || !slices.ContainsFunc(o.needs, exceedsCapacity)) {
				x.options = append(x.options, o)
			}
		}
	}
	for _, o := range x.options {
		for _, need := range o.needs {
			if n := (capacityIn(cq, o.group, need)-1)/need.Amount.Int64() + 1; n < x.atOnce {
				x.atOnce, x.bottleneck = n, need.Account.Resource
			}
		}
	}
}

// needsIn sums a group's resources over the pod sets that can run in a flavor.
func (x *wish) needsIn(s *ledger.State, group *events.ResourceGroup, flavor string) []preempt.Need {
	w, first := x.w, len(x.needs)
	add := func(resource string, amount int64) {
		if amount <= 0 || !slices.Contains(group.Resources, resource) {
			return
		}
		needs := x.needs[first:]
		if i := slices.IndexFunc(needs, func(n preempt.Need) bool { return n.Account.Resource == resource }); i >= 0 {
			needs[i].Amount = needs[i].Amount.Add(quota.AmountOf(amount))
			return
		}
		account := w.Queue.ClusterQueue.Account(quota.FlavorResource{Flavor: flavor, Resource: resource})
		x.needs = append(x.needs, preempt.Need{Account: account, Amount: quota.AmountOf(amount)})
	}
	for i, perPod := range s.Demand(w).PerPod {
		if ineligible(s.ScheduledPod(w, i), s.Flavor(flavor)).Cause != "" {
			continue
		}
		pods := int64(w.FewestPods(i))
		for _, q := range perPod {
			if q.Resource != "pods" {
				add(q.Resource, times(q.Value, pods))
			}
		}
		add("pods", pods)
	}
	return x.needs[first:]
}

// capacityIn returns the most that a queue could get of a need's resource in all flavors of a group.
func capacityIn(cq *ledger.ClusterQueue, group *events.ResourceGroup, need preempt.Need) int64 {
	sum := need.Account.Capacity
	for _, f := range group.Flavors {
		if f.Flavor != need.Account.Flavor {
			sum = sum.Add(cq.Account(quota.FlavorResource{Flavor: f.Flavor, Resource: need.Account.Resource}).Capacity)
		}
	}
	return sum.Int64()
}
