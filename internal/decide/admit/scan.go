package admit

import (
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide/preempt"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// outcome is what it takes to get a flavor, the worst first.
type outcome int

const (
	noFit      outcome = iota
	noVictims          // it could fit, but nobody can be made to leave
	ownVictims         // some victims are of its own queue
	reclaim
	fit
)

type grade struct {
	outcome outcome
	level   int
}

func (g grade) beats(other grade, f events.Fungibility) bool {
	byLevel := g.outcome == other.outcome || (f.PreferPreemption && min(g.outcome, other.outcome) > noVictims && g.level != other.level)
	if byLevel {
		return g.level < other.level
	}
	return g.outcome > other.outcome
}

func (g grade) endsScan(f events.Fungibility) bool {
	return g.outcome > noVictims && (g.outcome == fit || f.StopAtPreemption) && (g.level == 0 || !f.ScanPastBorrowing)
}

// chargesIn appends the pod sets' charges for the resources of a group.
func (a *assigner) chargesIn(charges []*events.Charge, group *events.ResourceGroup, podSets []int) []*events.Charge {
	for _, i := range podSets {
		for j := range a.podSets[i].Charges {
			if c := &a.podSets[i].Charges[j]; a.group(c.Resource) == group {
				charges = append(charges, c)
			}
		}
	}
	return charges
}

func give(charges []*events.Charge, flavor string) {
	for _, c := range charges {
		c.Flavor = flavor
	}
}

// obstacle says why some pod set cannot run on a flavor's nodes.
func (a *assigner) obstacle(flavor string, podSets []int) (rejection events.FlavorRejection) {
	for _, i := range podSets {
		rejection = ineligible(&a.w.Spec.PodSets[i].Pod, a.s.Flavor(flavor))
		if rejection.Cause == "" {
			rejection = a.unplaceable(flavor, i)
		}
		if rejection.Cause != "" {
			break
		}
	}
	return rejection
}

// scan gives the pod sets one flavor of a group that suits them all.
func (a *assigner) scan(group *events.ResourceGroup, podSets []int, only string) (rejections []events.FlavorRejection, found bool) {
	charges := a.chargesIn(make([]*events.Charge, 0, 8), group, podSets)
	var best grade
	var placed placing
	chosen, fungibility := "", a.cq.Spec.Fungibility
	for i := range group.Flavors {
		flavor := group.Flavors[i].Flavor
		if only != "" && flavor != only {
			continue
		}
		give(charges, flavor)
		g, rejection := a.gradeFlavor(flavor, podSets, charges, len(group.Flavors) == 1)
		next := a.placing
		if g.outcome != noFit && a.cq.Places() {
			g, rejection, next = a.gradeNodes(g, flavor, podSets, len(group.Flavors) == 1)
		}
		if g.endsScan(fungibility) {
			best, chosen, placed = g, flavor, next
			break
		}
		if g.outcome == noFit {
			rejection.Flavor = flavor
			rejections = append(rejections, rejection)
		} else if g.beats(best, fungibility) {
			best, chosen, placed = g, flavor, next
		}
	}
	give(charges, chosen)
	a.worst, a.placing = min(a.worst, best.outcome), placed
	a.volatile = a.volatile || (chosen != "" && !a.preempting && fungibility.ScanPastBorrowing) // levels have a say
	return rejections, chosen != ""
}

// gradeFlavor returns the grade of a flavor's worst resource. For noFit it also
// says why, with the most lasting cause.
func (a *assigner) gradeFlavor(flavor string, podSets []int, charges []*events.Charge, alone bool) (grade, events.FlavorRejection) {
	if rejection := a.obstacle(flavor, podSets); rejection.Cause != "" {
		return grade{}, rejection
	}
	worst, why := grade{outcome: fit}, events.FlavorRejection{}
	for _, c := range charges {
		pair := quota.FlavorResource{Flavor: flavor, Resource: c.Resource}
		need := preempt.Need{Account: a.cq.Account(pair), Amount: a.taken(pair)}
		if a.unmetered || need.Amount == (quota.Amount{}) {
			continue
		}
		g, cause := a.gradeNeed(need, alone)
		if worst.beats(g, a.cq.Spec.Fungibility) {
			worst = g
		}
		if slices.Index(shortages, cause) > slices.Index(shortages, why.Cause) {
			why = events.FlavorRejection{Cause: cause, Name: c.Resource, Need: need.Amount.Int64(), Limit: need.Account.Capacity.Int64()}
			if cause == events.RejectedHeldBack {
				why.For = a.holds.keeper(pair)
			}
		}
	}
	return worst, why
}

// shortages is in rising order of how long each lasts.
var shortages = []events.Cause{events.RejectedHeldBack, events.RejectedClaimed, events.RejectedInUse, events.RejectedCapacity}

// shortage says why an amount does not fit both now and once all claims are
// fulfilled. It is empty if it does.
func shortage(present, promised *quota.View, account *quota.Account, amount quota.Amount) events.Cause {
	switch {
	case !present.Fits(account, amount):
		return events.RejectedInUse
	case !promised.Fits(account, amount):
		return events.RejectedClaimed
	}
	return ""
}

// gradeNeed grades one resource. If its flavor is alone in the group there is
// nothing to compare, so it is left to the search for the whole Workload.
func (a *assigner) gradeNeed(need preempt.Need, alone bool) (grade, events.Cause) {
	account, amount := need.Account, need.Amount
	if account.Capacity.Less(amount) {
		return grade{}, events.RejectedCapacity
	}
	if a.idle {
		return grade{outcome: fit}, ""
	}
	cause := shortage(&a.present, a.promised, account, amount)
	if !a.preempting {
		a.probes = append(a.probes, preempt.Probe{Account: account, Amount: amount, Shortage: cause})
	}
	if cause == "" && a.w.QuotaClaim == nil && !a.holds.leave(need) {
		return grade{}, events.RejectedHeldBack
	}
	if cause != "" && (!a.preempting || !a.finder.MayPreempt(a.promised, need)) {
		return grade{}, cause
	}
	g := grade{fit, a.promised.Level(account, amount)}
	switch {
	case cause == "":
	case a.promised.Fits(account, amount):
		g.outcome = noVictims
		if !a.gated {
			if v := preempt.Leaver(a.w, need); v != nil {
				g.outcome = a.outcomeOf([]preempt.Victim{{Workload: v}})
			}
		}
	case alone:
		g.outcome = ownVictims
	default:
		g.outcome = noVictims
		if victims, after := a.finder.Find(a.w, []preempt.Need{need}, nil); after != nil {
			g = grade{a.outcomeOf(victims), after.Level(account, amount)}
		}
	}
	return g, cause
}

func (a *assigner) outcomeOf(victims []preempt.Victim) outcome {
	for _, v := range victims {
		if cq, _ := v.Usage(); cq == a.cq {
			return ownVictims
		}
	}
	return reclaim
}
