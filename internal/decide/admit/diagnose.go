package admit

import (
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide/preempt"
	"github.com/docket-queue/docket/internal/decide/topology"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// This file answers questions about a waiting Workload. It decides nothing.

// diagnosingAssigner returns an assigner for the fewest pods that a Workload takes, or nil
// if its queue is missing or too broken to say anything.
func diagnosingAssigner(s *ledger.State, w *ledger.Workload) *assigner {
	cq := w.Queue.ClusterQueue
	if cq.Object == nil ||
		slices.ContainsFunc(cq.InactiveCauses, func(f events.InactiveCause) bool { return f.Reason != events.InactiveStopped }) {
		return nil
	}
	a := (&pass{s: s, afterPreemptions: quota.View{Basis: quota.AfterPreemptions}}).assigner(&ledger.Request{Workload: w})
	a.diagnosing = true
	if a.partial >= 0 {
		a.count = w.Spec.PodSets[a.partial].Fewest()
	}
	return a
}

// NeverFits returns why a Workload would wait even if nothing ran, or nil.
func NeverFits(s *ledger.State, w *ledger.Workload) *events.Reason {
	a := diagnosingAssigner(s, w)
	if a == nil {
		return s.Demand(w).Problem
	}
	return a.assign(fitIfIdle{})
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

// distance is how far a flavor is from fitting.
type distance int

const (
	fitsNow distance = iota
	couldFit
	tooSmall
	ruledOut
)

func (f Fit) distance() distance {
	switch {
	case f.Obstacle.Cause != "":
		return ruledOut
	case slices.ContainsFunc(f.Needs, func(n Need) bool { return n.Account.Capacity.Less(n.Amount) }):
		return tooSmall
	case len(f.Short()) > 0:
		return couldFit
	}
	return fitsNow
}

// Choices goes through a Workload's flavors as an assignment does, but does not
// stop at the first that fails or fits. Where several are as good, a pod set
// counts on the one named prefer.
func Choices(s *ledger.State, w *ledger.Workload, prefer string) []Choice {
	return visitChoices(s, w, prefer, func(*assigner, int, Fit) {})
}

// visitChoices is Choices. While visit sees a Fit, the pod set has that flavor.
func visitChoices(s *ledger.State, w *ledger.Workload, prefer string, visit func(*assigner, int, Fit)) (choices []Choice) {
	a, demand := diagnosingAssigner(s, w), s.Demand(w)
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

func (a *assigner) choice(
	podSet int,
	group *events.ResourceGroup,
	charges []*events.Charge,
	prefer string,
	visit func(*assigner, int, Fit),
) Choice {
	choice := Choice{PodSet: a.podSets[podSet].Name, Best: -1}
	least, best := ruledOut, ""
	for _, flavor := range group.Flavors {
		if !a.keepsFlavor(podSet, group, flavor.Flavor) {
			continue
		}
		setFlavor(charges, flavor.Flavor)
		f := Fit{Flavor: flavor.Flavor, Obstacle: a.obstacle(flavor.Flavor, a.together(podSet))}
		for _, c := range charges {
			fr := quota.FlavorResource{Flavor: c.Flavor, Resource: c.Resource}
			n := Need{Need: preempt.Need{Account: a.cq.Account(fr), Amount: a.taken(fr)}}
			n.Free = a.current.Free(n.Account)
			if a.afterPreemptions.Free(n.Account).Less(n.Free) {
				n.Free = a.afterPreemptions.Free(n.Account)
			}
			if n.Amount != (quota.Amount{}) && !slices.Contains(f.Needs, n) {
				f.Needs = append(f.Needs, n)
			}
		}
		distance := f.distance()
		if f.Flavor == prefer && distance < ruledOut && least > fitsNow {
			distance = min(distance, couldFit) // it is about to get more quota
		}
		if preferred := distance == couldFit && f.Flavor == prefer; distance < least || (preferred && least == couldFit) {
			choice.Best = len(choice.Fits)
			least = distance
			best = f.Flavor
		}
		choice.Fits = append(choice.Fits, f)
		visit(a, podSet, f)
	}
	setFlavor(charges, best)
	return choice
}

// Tasks returns what a waiting Workload would have to place in each flavor that it
// could have, each task by itself.
func Tasks(s *ledger.State, w *ledger.Workload) (tasks []topology.Task) {
	visitChoices(s, w, "", func(a *assigner, podSet int, fit Fit) {
		if fit.Obstacle.Cause == "" {
			tasks = append(tasks, a.tasksIn(fit.Flavor, a.together(podSet))...)
		}
	})
	return tasks
}
