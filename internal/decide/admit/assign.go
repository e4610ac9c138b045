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

// assigner chooses flavors for one request's pod sets, in order and without
// going back on a choice, though it may look ahead (agreement.go).
// It asks three things of each flavor: whether it is
// eligible, how it fits, and how that ranks in the queue's order.
type assigner struct {
	*pass
	request *ledger.Request
	w       *ledger.Workload // the request's
	cq      *ledger.ClusterQueue

	eligible eligibility
	fit      fitter // that of the present call of assign
	order    flavorOrder

	// These are the quota and the nodes that the request sees.
	afterPreemptions *quota.View
	nodeView         topology.View
	kept             taker
	// keptBy is the keep for which the last need was refused, or nil.
	keptBy *keep
	// keptFromPreempting is for blameKeeps.
	keptFromPreempting []keptRejection

	// diagnosing means that what its user holds is left out.
	diagnosing bool

	partial int   // the pod set that may get fewer pods, or -1
	count   int32 // how many it is to get
	// counts, unless nil, are the pods of a replacement that takes only a part of its growth.
	counts []int32

	// These are the result of the last call of assign.
	podSets []events.PodSetAssignment // a charge has no flavor until it is chosen
	worst   outcome
	placing placing
	// lookaheads counts the calls of lookAhead in it, and ahead means that one is under way.
	lookaheads int
	ahead      bool

	// blocked is the last assignment that found no victims.
	blocked *proposal
	// probes are what the attempts without preemption have asked, and unplaced what
	// they could not place. Unless uncacheable is set, these alone have decided them.
	probes      []preempt.Probe
	unplaced    []*topology.Task
	uncacheable bool
	// passed means that some flavor had the quota for a pod set.
	passed bool
}

func (p *pass) assigner(r *ledger.Request) *assigner { return p.assignerBeside(r, allJuniors) }

func (p *pass) assignerBeside(r *ledger.Request, juniorsBefore events.Time) *assigner {
	w := r.Workload
	cq := w.Queue.ClusterQueue
	a := &assigner{
		pass:             p,
		request:          r,
		w:                w,
		cq:               cq,
		eligible:         anyFlavor,
		order:            flavorOrderOf(&p.s.Config, cq.Spec),
		afterPreemptions: &p.afterPreemptions,
		kept:             p.taker(w, juniorsBefore),
	}
	if cq.Places() {
		a.nodeView = topology.Available(p.s, w)
		a.uncacheable = a.nodeView.Supposes()
	}
	if w.Elastic() != nil || w.Beside() != nil {
		a.eligible = a.suitsElasticJob
		a.uncacheable = a.uncacheable || w.Replaced() != nil || w.Beside() != nil
	}
	a.findPartial()
	return a
}

// findPartial finds the pod set that may get fewer pods, and begins with all of them.
func (a *assigner) findPartial() {
	a.partial = -1
	for i := range a.w.Spec.PodSets {
		if podSet := &a.w.Spec.PodSets[i]; podSet.MinCount != 0 && podSet.Fewest() < a.request.Pods(i) {
			a.partial, a.count = i, a.request.Pods(i)
			return
		}
	}
}

// assign chooses all flavors, or says why it cannot.
func (a *assigner) assign(by fitter) *events.Reason {
	demand := a.s.Demand(a.w)
	if demand.Problem != nil {
		return demand.Problem
	}
	a.fit = by
	a.worst = fits
	a.placing = placing{}
	a.lookaheads = 0
	reason := a.charge(demand)
	if reason == nil {
		reason = a.overCap(a.diagnosing)
		a.uncacheable = a.uncacheable || reason != nil
	}
	if reason == nil {
		reason = a.s.TooFewDevices(a.w, func(podSet int) int32 { return a.podSets[podSet].Count })
	}
	for i := 0; reason == nil && i < len(a.podSets); i++ {
		if g, rejections := a.chooseFlavors(i); g.outcome == noFit {
			reason = &events.Reason{Cause: events.WaitNoFit, PodSet: a.podSets[i].Name, Rejections: rejections}
		}
	}
	if reason == nil {
		reason = a.finishPlacing()
	}
	if reason == nil && admissionSize(a.cq.Name, a.podSets) > maxAdmissionBytes {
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
		podSet := events.PodSetAssignment{Name: a.w.Spec.PodSets[i].Name, Count: a.request.Pods(i)}
		if i == a.partial {
			podSet.Count = a.count
		}
		if a.counts != nil {
			podSet.Count = a.counts[i]
		}
		for _, q := range perPod {
			amount := q.Value * int64(podSet.Count)
			switch {
			case q.Resource == "pods":
			case a.group(q.Resource) != nil:
				podSet.Charges = append(
					slices.Grow(podSet.Charges, len(perPod)-len(podSet.Charges)),
					events.Charge{Resource: q.Resource, Amount: amount},
				)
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

// chooseFlavors finds a flavor for each resource group that a pod set touches. It returns
// the worst of their grades, and for noFit the reasons.
func (a *assigner) chooseFlavors(podSet int) (grade, []events.FlavorRejection) {
	worst := grade{outcome: fits}
	together, charges := a.together(podSet), a.podSets[podSet].Charges
	for i := range charges {
		if charges[i].Flavor != "" {
			continue
		}
		g, rejections := a.chooseFlavor(a.group(charges[i].Resource), together, podSet, i)
		if g.outcome == noFit {
			return g, rejections
		}
		worst = a.order.worse(worst, g)
	}
	return worst, nil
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

// choseAny reports whether any charge has a flavor.
func (a *assigner) choseAny() bool {
	return slices.ContainsFunc(a.podSets, func(podSet events.PodSetAssignment) bool {
		return slices.ContainsFunc(podSet.Charges, func(c events.Charge) bool { return c.Flavor != "" })
	})
}

// taken sums what the pod sets take of a FlavorResource so far.
func (a *assigner) taken(fr quota.FlavorResource) quota.Amount { return a.sum(fr, a.w.Added) }

func (a *assigner) sum(fr quota.FlavorResource, amount func(podSet string, c events.Charge) int64) (sum quota.Amount) {
	for _, podSet := range a.podSets {
		for _, c := range podSet.Charges {
			if c.Flavor == fr.Flavor && c.Resource == fr.Resource {
				sum = sum.Add(quota.AmountOf(amount(podSet.Name, c)))
			}
		}
	}
	return sum
}
