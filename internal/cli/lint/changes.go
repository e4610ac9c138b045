package lint

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/cli/manifests"
	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// Change is what new files do to one quota of a ClusterQueue. Its JSON names are a promise to users.
type Change struct {
	ClusterQueue string `json:"clusterQueue"`
	Flavor       string `json:"flavor"`
	Resource     string `json:"resource"`
	// Before or After is absent if the queue has no such quota then.
	Before *Entitlement `json:"before,omitempty"`
	After  *Entitlement `json:"after,omitempty"`
}

// Entitlement is what a ClusterQueue can get. All is zero while it is inactive.
type Entitlement struct {
	// Guarantee is its nominal quota.
	Guarantee resource.Quantity `json:"guarantee"`
	// AtOnce is the part of that for which it never waits until borrowers are done: what it does not lend, or all if it reclaims from any.
	AtOnce resource.Quantity `json:"atOnce"`
	// Ceiling is the most that it gets while nothing else runs.
	Ceiling  resource.Quantity `json:"ceiling"`
	Inactive bool              `json:"inactive,omitempty"`
}

func (e *Entitlement) equal(other *Entitlement) bool {
	return e != nil && other != nil && e.Inactive == other.Inactive &&
		e.Guarantee.Equal(other.Guarantee) && e.AtOnce.Equal(other.AtOnce) && e.Ceiling.Equal(other.Ceiling)
}

type queueQuota struct {
	queue string
	quota.FlavorResource
}

// Changes compares two sets of files, by queue, flavor and resource. It is never nil.
func Changes(base, next *manifests.Set, now events.Time) []Change {
	before, after := entitlements(base, now), entitlements(next, now)
	all := maps.Clone(before)
	maps.Copy(all, after)
	changes := []Change{}
	for key := range all {
		if !before[key].equal(after[key]) {
			changes = append(changes, Change{key.queue, key.Flavor, key.Resource, before[key], after[key]})
		}
	}
	slices.SortFunc(changes, func(a, b Change) int {
		return cmp.Or(cmp.Compare(a.ClusterQueue, b.ClusterQueue), cmp.Compare(a.Flavor, b.Flavor), cmp.Compare(a.Resource, b.Resource))
	})
	return changes
}

func entitlements(set *manifests.Set, now events.Time) map[queueQuota]*Entitlement {
	s, all := stateOf(set, now), map[queueQuota]*Entitlement{}
	for _, o := range s.All(events.KindClusterQueue, "") {
		cq := s.ClusterQueues[o.Name]
		inactive := !cq.Active()
		for _, group := range o.ClusterQueue.Groups {
			for _, flavor := range group.Flavors {
				for _, q := range flavor.Quotas {
					key := queueQuota{o.Name, quota.FlavorResource{Flavor: flavor.Flavor, Resource: q.Resource}}
					all[key] = &Entitlement{Inactive: true}
					if !inactive {
						all[key] = entitlementOf(cq.Account(key.FlavorResource), o.ClusterQueue.Preemption.Reclaim)
					}
				}
			}
		}
	}
	return all
}

func entitlementOf(a *quota.Account, reclaim events.Victims) *Entitlement {
	atOnce := a.Quota
	if len(a.Node.Root.Queues) > 1 && reclaim != events.AnyPriority {
		atOnce = new(quota.View).Withheld(a)
	}
	return &Entitlement{
		Guarantee: explain.Quantity(a.Resource, a.Quota),
		AtOnce:    explain.Quantity(a.Resource, atOnce),
		Ceiling:   explain.Quantity(a.Resource, a.Capacity),
	}
}
