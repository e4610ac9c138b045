package admit

import (
	"cmp"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
)

// assigner chooses flavors for one Workload's pod sets, in order and without
// going back on a choice.
type assigner struct {
	s       *ledger.State
	cq      *ledger.ClusterQueue
	w       *ledger.Workload
	podSets []events.Assignment // a charge has no flavor until it is chosen
}

// assign returns a reservation that fits, or why there is none.
func assign(s *ledger.State, cq *ledger.ClusterQueue, w *ledger.Workload) (*events.Reserve, *events.Reason) {
	demand := s.Demand(w)
	if demand.Problem != nil {
		return nil, demand.Problem
	}
	a := assigner{s: s, cq: cq, w: w}
	reason := a.charge(demand)
	for i := 0; reason == nil && i < len(a.podSets); i++ {
		reason = a.choose(i)
	}
	reserve := &events.Reserve{ClusterQueue: cq.Name, PodSets: a.podSets}
	if reason == nil && Size(&events.Decision{Reserve: reserve}) > maxReserveBytes {
		reason = &events.Reason{Cause: events.WaitUnreadable}
	}
	if reason != nil {
		reason.ClusterQueue = cq.Name
		return nil, reason
	}
	return reserve, nil
}

// charge lists what each pod set takes of the resources that the queue covers.
func (a *assigner) charge(demand *ledger.Demand) *events.Reason {
	a.podSets = make([]events.Assignment, len(demand.PerPod))
	for i, perPod := range demand.PerPod {
		podSet := events.Assignment{Name: a.w.Spec.PodSets[i].Name, Count: a.w.Count(i)}
		for _, q := range perPod {
			amount := q.Value * int64(podSet.Count)
			switch {
			case q.Resource == "pods":
			case a.group(q.Resource) != nil:
				podSet.Charges = append(podSet.Charges, events.Charge{Resource: q.Resource, Amount: amount})
			case amount > 0 && !a.s.Config.IgnoreUncovered:
				return &events.Reason{Cause: events.WaitUncovered, PodSet: podSet.Name, Resource: q.Resource}
			}
		}
		if a.group("pods") != nil {
			podSet.Charges = append(podSet.Charges, events.Charge{Resource: "pods", Amount: int64(podSet.Count)})
			slices.SortFunc(podSet.Charges, func(a, b events.Charge) int { return cmp.Compare(a.Resource, b.Resource) })
		}
		a.podSets[i] = podSet
	}
	return nil
}

func (a *assigner) group(resource string) *events.ResourceGroup {
	for i := range a.cq.Spec.Groups {
		if slices.Contains(a.cq.Spec.Groups[i].Resources, resource) {
			return &a.cq.Spec.Groups[i]
		}
	}
	return nil
}

// choose finds a flavor for each resource group that a pod set touches.
func (a *assigner) choose(podSet int) *events.Reason {
	together := []int{podSet}
	if name := a.w.Spec.PodSets[podSet].Group; name != "" {
		together = nil
		for i := range a.podSets {
			if a.w.Spec.PodSets[i].Group == name {
				together = append(together, i)
			}
		}
	}
	charges := a.podSets[podSet].Charges
	for i := range charges {
		if charges[i].Flavor != "" {
			continue
		}
		if misfits, found := a.scan(a.group(charges[i].Resource), together); !found {
			return &events.Reason{Cause: events.WaitNoFit, PodSet: a.podSets[podSet].Name, Misfits: misfits}
		}
	}
	return nil
}

// scan gives the pod sets the first flavor of a group that suits them all.
func (a *assigner) scan(group *events.ResourceGroup, podSets []int) (misfits []events.Misfit, found bool) {
	var charges []*events.Charge
	for _, i := range podSets {
		for j := range a.podSets[i].Charges {
			if c := &a.podSets[i].Charges[j]; a.group(c.Resource) == group {
				charges = append(charges, c)
			}
		}
	}
	for i := range group.Flavors {
		flavor := &group.Flavors[i]
		for _, c := range charges {
			c.Flavor = flavor.Flavor
		}
		misfit := a.misfit(flavor, podSets, charges)
		if misfit.Cause == "" {
			return nil, true
		}
		misfit.Flavor = flavor.Flavor
		misfits = append(misfits, misfit)
	}
	return misfits, false
}

func (a *assigner) misfit(flavor *events.FlavorQuota, podSets []int, charges []*events.Charge) (worst events.Misfit) {
	for _, i := range podSets {
		if misfit := ineligible(&a.w.Spec.PodSets[i].Pod, a.s.Flavor(flavor.Flavor)); misfit.Cause != "" {
			return misfit
		}
	}
	for _, c := range charges {
		pair := ledger.Pair{Flavor: c.Flavor, Resource: c.Resource}
		need, quota := a.taken(pair), ledger.Amount{}
		if i := slices.IndexFunc(flavor.Quotas, func(q events.Quota) bool { return q.Resource == c.Resource }); i >= 0 {
			quota = ledger.AmountOf(flavor.Quotas[i].Nominal)
		}
		misfit := events.Misfit{Cause: events.MisfitCapacity, Name: c.Resource, Need: need.Int64(), Limit: quota.Int64()}
		if quota.Less(need) {
			return misfit
		}
		if worst.Cause == "" && quota.Sub(a.cq.Reserved[pair]).Positive().Less(need) {
			misfit.Cause = events.MisfitInUse
			worst = misfit
		}
	}
	return worst
}

// taken sums what the pod sets take of a pair so far.
func (a *assigner) taken(pair ledger.Pair) (sum ledger.Amount) {
	for _, podSet := range a.podSets {
		for _, c := range podSet.Charges {
			if c.Flavor == pair.Flavor && c.Resource == pair.Resource {
				sum = sum.Add(ledger.AmountOf(c.Amount))
			}
		}
	}
	return sum
}
