package admit

import (
	"cmp"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide/preempt"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// Order returns the order in which a queue's Workloads are tried.
func Order(s *ledger.State, cq *ledger.ClusterQueue) func(a, b *ledger.Workload) int {
	if !s.ByUsage(cq) {
		return ledger.QueueOrder
	}
	return func(a, b *ledger.Workload) int {
		return cmp.Or(cmp.Compare(a.Queue.Usage, b.Queue.Usage), ledger.QueueOrder(a, b))
	}
}

// inquirer returns an assigner for the fewest pods that a Workload takes, or nil
// if its queue is not whole enough to say anything.
func inquirer(s *ledger.State, w *ledger.Workload) *assigner {
	cq := w.Queue.ClusterQueue
	if cq.Object == nil || slices.ContainsFunc(cq.InactiveCauses, func(f events.InactiveCause) bool { return f.Reason != events.InactiveStopped }) {
		return nil
	}
	a := (&pass{s: s, promised: quota.View{Basis: quota.AfterPreemptions}}).assigner(w)
	if a.flexible >= 0 {
		a.count = w.Spec.PodSets[a.flexible].MinCount
	}
	return a
}

// NeverFits returns why a Workload would wait even if nothing ran, or nil.
func NeverFits(s *ledger.State, w *ledger.Workload) *events.Reason {
	a := inquirer(s, w)
	if a == nil {
		return s.Demand(w).Problem
	}
	a.idle = true
	return a.assign()
}

// Choice is the flavors among which a pod set gets one for a group of resources.
type Choice struct {
	PodSet string
	Fits   []Fit
	// Best is the Fit that later pod sets count on, or -1 if none is eligible.
	Best int
}

// Fit is how a pod set, with those before it, stands with one flavor.
type Fit struct {
	Flavor   string
	Obstacle events.FlavorRejection
	Needs    []Need
}

// Need is an amount that is sought, and how much is there both now and once all
// claims are fulfilled.
type Need struct {
	preempt.Need
	Free quota.Amount
}

// Short returns how much is lacking.
func (n Need) Short() quota.Amount { return n.Amount.Sub(n.Free).Positive() }

// Short returns the needs that are not met.
func (f Fit) Short() []Need {
	return slices.DeleteFunc(slices.Clone(f.Needs), func(n Need) bool { return !n.Free.Less(n.Amount) })
}

// distance is 0 for a flavor that fits, 1 for one that could, 2 for one that is
// too small and 3 for one that is ruled out.
func (f Fit) distance() int {
	switch {
	case f.Obstacle.Cause != "":
		return 3
	case slices.ContainsFunc(f.Needs, func(n Need) bool { return n.Account.Capacity.Less(n.Amount) }):
		return 2
	}
	return min(len(f.Short()), 1)
}

// Choices goes through a Workload's flavors as an assignment does, but does not
// stop at the first that fails or fits. Where several are as good, a pod set
// counts on the one named prefer.
func Choices(s *ledger.State, w *ledger.Workload, prefer string) []Choice {
	return inquire(s, w, prefer, func(*assigner, int, Fit) {})
}

// inquire is Choices. While visit sees a Fit, the pod set has that flavor.
func inquire(s *ledger.State, w *ledger.Workload, prefer string, visit func(*assigner, int, Fit)) (choices []Choice) {
	a, demand := inquirer(s, w), s.Demand(w)
	if a == nil || demand.Problem != nil || a.charge(demand) != nil {
		return nil
	}
	given := map[*events.Charge]bool{}
	for i := range a.podSets {
		for j := range a.podSets[i].Charges {
			if c := &a.podSets[i].Charges[j]; !given[c] {
				group := a.group(c.Resource)
				charges := a.chargesIn(nil, group, a.together(i))
				choices = append(choices, a.choice(i, group, charges, prefer, visit))
				for _, c := range charges {
					given[c] = true
				}
			}
		}
	}
	return choices
}

func (a *assigner) choice(podSet int, group *events.ResourceGroup, charges []*events.Charge, prefer string, visit func(*assigner, int, Fit)) Choice {
	choice, least, best := Choice{PodSet: a.podSets[podSet].Name, Best: -1}, 3, ""
	for i, flavor := range group.Flavors {
		give(charges, flavor.Flavor)
		f := Fit{Flavor: flavor.Flavor, Obstacle: a.obstacle(flavor.Flavor, a.together(podSet))}
		for _, c := range charges {
			pair := quota.FlavorResource{Flavor: c.Flavor, Resource: c.Resource}
			n := Need{Need: preempt.Need{Account: a.cq.Account(pair), Amount: a.taken(pair)}}
			n.Free = a.present.Free(n.Account)
			if a.promised.Free(n.Account).Less(n.Free) {
				n.Free = a.promised.Free(n.Account)
			}
			if n.Amount != (quota.Amount{}) && !slices.Contains(f.Needs, n) {
				f.Needs = append(f.Needs, n)
			}
		}
		distance := f.distance()
		if f.Flavor == prefer && distance < 3 && least > 0 {
			distance = min(distance, 1) // it is about to get more quota
		}
		if preferred := distance == 1 && f.Flavor == prefer; distance < least || (preferred && least == 1) {
			choice.Best, least, best = i, distance, f.Flavor
		}
		choice.Fits = append(choice.Fits, f)
		visit(a, podSet, f)
	}
	give(charges, best)
	return choice
}
