package admit

import (
	"cmp"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide/preempt"
	"github.com/docket-queue/docket/internal/decide/topology"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
	"github.com/docket-queue/docket/internal/ledger/requests"
)

// assigner chooses flavors for one Workload's pod sets, in order and without
// going back on a choice.
type assigner struct {
	*pass
	cq       *ledger.ClusterQueue
	w        *ledger.Workload
	promised *quota.View

	flexible   int   // the pod set that may get fewer pods, or -1
	count      int32 // how many it is to get
	preempting bool
	pinned     *events.Admission // if set, only its flavors are considered
	unmetered  bool              // every eligible flavor counts as having room
	idle       bool              // nothing counts as running

	podSets []events.PodSetAssignment // a charge has no flavor until it is chosen
	worst   outcome
	placing placing
	nodes   topology.View

	// blocked is the last assignment that found no victims.
	blocked *nominee
	// probes are what the attempts without preemption have asked, and crowded what
	// they could not place. Unless volatile is set, these alone have decided them.
	probes   []preempt.Probe
	crowded  []*topology.Task
	volatile bool
}

func (p *pass) assigner(w *ledger.Workload) *assigner {
	a := &assigner{pass: p, cq: w.Queue.ClusterQueue, w: w, promised: &p.promised, flexible: -1}
	if a.cq.Places() {
		a.nodes = topology.Open(p.s, w)
		a.volatile = a.nodes.Supposes()
	}
	for i := range w.Spec.PodSets {
		if least := w.Spec.PodSets[i].MinCount; least > 0 && least < w.Count(i) {
			a.flexible, a.count = i, w.Count(i)
			break
		}
	}
	return a
}

// assign chooses all flavors, or says why it cannot.
func (a *assigner) assign() *events.Reason {
	demand := a.s.Demand(a.w)
	if demand.Problem != nil {
		return demand.Problem
	}
	a.worst, a.placing = fit, placing{}
	reason := a.charge(demand)
	for i := 0; reason == nil && i < len(a.podSets); i++ {
		reason = a.choose(i)
	}
	if reason == nil {
		reason = a.finishPlacing()
	}
	if reason == nil && reserveSize(a.cq.Name, a.podSets) > maxReserveBytes {
		reason = &events.Reason{Cause: events.WaitUnreadable}
	}
	if reason != nil {
		reason.ClusterQueue = a.cq.Name
	}
	return reason
}

// charge lists what each pod set takes of the resources that the queue covers.
func (a *assigner) charge(demand *requests.Demand) *events.Reason {
	a.podSets = make([]events.PodSetAssignment, len(demand.PerPod))
	for i, perPod := range demand.PerPod {
		podSet := events.PodSetAssignment{Name: a.w.Spec.PodSets[i].Name, Count: a.w.Count(i)}
		if i == a.flexible {
			podSet.Count = a.count
		}
		for _, q := range perPod {
			amount := q.Value * int64(podSet.Count)
			switch {
			case q.Resource == "pods":
			case a.group(q.Resource) != nil:
				podSet.Charges = append(slices.Grow(podSet.Charges, len(perPod)-len(podSet.Charges)), events.Charge{Resource: q.Resource, Amount: amount})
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
	together, charges := a.together(podSet), a.podSets[podSet].Charges
	for i := range charges {
		if charges[i].Flavor != "" {
			continue
		}
		if rejections, found := a.scan(a.group(charges[i].Resource), together, a.pin(podSet, i)); !found {
			return &events.Reason{Cause: events.WaitNoFit, PodSet: a.podSets[podSet].Name, Rejections: rejections}
		}
	}
	return nil
}

// together returns the pod sets that get the same flavors as one.
func (a *assigner) together(podSet int) (together []int) {
	name := a.w.Spec.PodSets[podSet].Group
	for i := range a.podSets {
		if i == podSet || (name != "" && a.w.Spec.PodSets[i].Group == name) {
			together = append(together, i)
		}
	}
	return together
}

// pin returns the only flavor that a charge may have, or "".
func (a *assigner) pin(podSet, charge int) string {
	if a.pinned == nil || podSet >= len(a.pinned.PodSets) || charge >= len(a.pinned.PodSets[podSet].Charges) {
		return ""
	}
	return a.pinned.PodSets[podSet].Charges[charge].Flavor
}

// taken sums what the pod sets take of a pair so far.
func (a *assigner) taken(pair quota.FlavorResource) (sum quota.Amount) {
	for _, podSet := range a.podSets {
		for _, c := range podSet.Charges {
			if c.Flavor == pair.Flavor && c.Resource == pair.Resource {
				sum = sum.Add(quota.AmountOf(c.Amount))
			}
		}
	}
	return sum
}
