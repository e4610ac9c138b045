package admit

import (
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide/preempt"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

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

func setFlavor(charges []*events.Charge, flavor string) {
	for _, c := range charges {
		c.Flavor = flavor
	}
}

// chooseFlavor gives some pod sets one flavor of a group that suits them all. The scan is
// on behalf of one charge of one of them.
func (a *assigner) chooseFlavor(
	group *events.ResourceGroup,
	podSets []int,
	podSet, charge int,
) (_ grade, rejections []events.FlavorRejection) {
	charges := a.chargesIn(make([]*events.Charge, 0, 8), group, podSets)
	alone := len(group.Flavors) == 1 && !a.ahead
	var best struct {
		flavor  string
		grade   grade
		placing placing
	}
	for i := range group.Flavors {
		flavor := group.Flavors[i].Flavor
		if !a.eligible(podSet, charge, flavor) {
			continue
		}
		setFlavor(charges, flavor)
		g, rejection := a.gradeFlavor(flavor, podSets, charges, alone)
		next := a.placing
		if g.outcome != noFit {
			if tasks := a.tasksIn(flavor, podSets); tasks != nil {
				g, rejection, next = a.fit.nodes(a, g, a.placing.with(tasks), alone)
			}
		}
		if g.outcome == noFit {
			rejection.Flavor = flavor
			rejections = append(rejections, rejection)
			continue
		}
		if len(group.Flavors) > 1 && a.narrowsLaterGroups(flavor, podSets) {
			later, why := a.lookAhead(podSets, next)
			if later.outcome == noFit {
				rejections = mergeRejections(rejections, why)
				continue
			}
			g = a.order.worse(g, later)
		}
		goodEnough := a.order.settlesFor(g)
		if goodEnough || a.order.prefers(g, best.grade) {
			best.flavor, best.grade, best.placing = flavor, g, next
		}
		if goodEnough {
			break
		}
	}
	setFlavor(charges, best.flavor)
	a.worst = min(a.worst, best.grade.outcome)
	a.placing = best.placing
	return best.grade, rejections
}

// gradeFlavor returns the grade of a flavor's worst resource. For noFit it also
// says why, with the most lasting cause.
func (a *assigner) gradeFlavor(flavor string, podSets []int, charges []*events.Charge, alone bool) (grade, events.FlavorRejection) {
	if rejection := a.obstacle(flavor, podSets); rejection.Cause != "" {
		return grade{}, rejection
	}
	if rejection := a.beyondCapacity(charges); rejection.Cause != "" {
		return grade{}, rejection
	}
	worst, why := grade{outcome: fits}, events.FlavorRejection{}
	var keptBy *keep
	for _, c := range charges {
		fr := quota.FlavorResource{Flavor: flavor, Resource: c.Resource}
		need := preempt.Need{Account: a.cq.Account(fr), Amount: a.taken(fr)}
		if need.Amount == (quota.Amount{}) {
			continue
		}
		a.keptBy = nil
		g, cause := a.fit.quota(a, need, alone)
		worst = a.order.worse(worst, g)
		if slices.Index(shortages, cause) > slices.Index(shortages, why.Cause) {
			why = events.FlavorRejection{Cause: cause, Name: c.Resource, Need: need.Amount.Int64(), Limit: need.Account.Capacity.Int64()}
			keptBy = a.keptBy
			if cause == events.RejectedHeldBack {
				why.For = a.held.holder(fr)
			}
		}
	}
	if keptBy != nil {
		a.refusedBy(&a.kept, keptBy, &why)
	}
	a.nameReservation(&why, flavor)
	a.passed = a.passed || worst.outcome == fits
	return worst, why
}

// shortages is in rising order of how long each lasts.
var shortages = []events.Cause{
	events.RejectedHeldBack, events.RejectedKeptAhead, events.RejectedBooked, events.RejectedForPreemptor, events.RejectedReservedLater,
	events.RejectedClaimed, events.RejectedReserved, events.RejectedInUse, events.RejectedCapacity,
}
