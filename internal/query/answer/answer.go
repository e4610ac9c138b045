// Package answer answers questions about one state, and changes nothing.
//
// It has no rules of its own: order, fit and victims come from decide, and what
// it suggests or estimates it has tried in package sandbox.
package answer

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
	"github.com/docket-queue/docket/internal/query"
)

// Reader is a state between two cycles, as someone may see it.
type Reader struct {
	State *ledger.State
	// At has the present time, which may be later than the last cycle's.
	At     query.Moment
	Viewer query.Viewer
}

func (r Reader) visibility() explain.Visibility { return r.Viewer.Sees }

// RefOf names a Workload's job, or else the Workload.
func RefOf(w *ledger.Workload) query.Ref {
	if w.Job != nil {
		return query.Ref{Kind: w.Job.Kind, Namespace: w.Namespace, Name: w.Job.Name}
	}
	return query.Ref{Kind: events.KindWorkload, Namespace: w.Namespace, Name: w.Name}
}

// QueueOf returns the ClusterQueue in which a Workload has quota, or else waits.
func QueueOf(w *ledger.Workload) string {
	if w.Admission() != nil {
		return w.Admission().ClusterQueue
	}
	return w.Queue.ClusterQueue.Name
}

func quantity(resource string, amount quota.Amount) resource.Quantity {
	return explain.Quantity(resource, amount)
}

func words(resource string, amount quota.Amount) string {
	return explain.Readable(resource, quantity(resource, amount))
}

// totals adds up amounts by flavor and resource.
type totals []quota.Use

func (t *totals) add(uses ...quota.Use) {
	for _, u := range uses {
		if i := slices.IndexFunc(*t, func(sum quota.Use) bool { return sum.FlavorResource == u.FlavorResource }); i >= 0 {
			(*t)[i].Amount = (*t)[i].Amount.Add(u.Amount)
		} else if u.Amount != (quota.Amount{}) {
			*t = append(*t, u)
		}
	}
}

func amounts(uses []quota.Use) (list []query.Amount) {
	var sums totals
	sums.add(uses...)
	slices.SortFunc(sums, func(a, b quota.Use) int { return FlavorResourceOrder(a.FlavorResource, b.FlavorResource) })
	for _, u := range sums {
		list = append(list, query.Amount{Flavor: u.Flavor, Resource: u.Resource, Quantity: quantity(u.Resource, u.Amount)})
	}
	return list
}
