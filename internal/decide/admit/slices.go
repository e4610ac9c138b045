package admit

import (
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide/topology"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// The replacement of an elastic job's slice is assigned whole, in that slice's flavors, and needs
// only what it adds (ledger.Workload.Added). If that cannot be had, it takes the part that is free.

// cannotGrow returns why a replacement is not tried, or nil.
func cannotGrow(s *ledger.State, w *ledger.Workload) *events.Reason {
	old := w.Replaced()
	reason := &events.Reason{Cause: events.WaitCannotGrow, ClusterQueue: w.Queue.ClusterQueue.Name}
	dispatches := func(check string) bool { return s.Controller(check) == events.MultiKueueController }
	switch {
	case !old.ShouldRun() || old.ClaimedBy() != 0 || old.Shrinking():
		reason.Resource = events.GrowthOfStopping
	case old.Admission().ClusterQueue != reason.ClusterQueue:
		reason.Resource = events.GrowthInOtherQueue
	case !old.Remote() && slices.ContainsFunc(s.Checks(w), dispatches):
		reason.Resource = events.GrowthOfRemote
	case old.UnhealthyNodes() != nil:
		reason.Resource = events.GrowthOfUnhealthy
	case w.Queue.ClusterQueue.Placing != ledger.PlacesRemotely && !topology.CanExtend(s, old):
		reason.Resource = events.GrowthOfPlaced
	default:
		return nil
	}
	return reason
}

// blocksQueue reports whether others wait behind a StrictFIFO queue's head. A growth that could
// never be met, or is over its user's cap, holds up only itself.
func blocksQueue(s *ledger.State, w *ledger.Workload) bool {
	return w.Replaced() == nil || (NeverFits(s, w) == nil && OverCap(s, w) == nil)
}

// suitsElasticJob is the eligibility of flavors for a slice.
func (a *assigner) suitsElasticJob(podSet, charge int, flavor string) bool {
	group := a.group(a.podSets[podSet].Charges[charge].Resource)
	if a.w.Replaced() != nil || a.w.Beside() != nil {
		return a.keepsFlavor(podSet, group, flavor)
	}
	return a.mayServeLater(podSet, group, flavor)
}

// keepsFlavor reports whether the slice that is to be replaced has given a pod set no other flavor of a group.
func (a *assigner) keepsFlavor(podSet int, group *events.ResourceGroup, flavor string) bool {
	admission := a.w.Beside()
	return admission == nil || !slices.ContainsFunc(admission.PodSets, func(had events.PodSetAssignment) bool {
		return had.Name == a.podSets[podSet].Name &&
			slices.ContainsFunc(had.Charges, func(c events.Charge) bool { return c.Flavor != flavor && a.group(c.Resource) == group })
	})
}

// mayServeLater keeps a pod set with no pods off a flavor that could never run one, if another could.
// The start writes its flavor into the template, so it stays there when it grows.
func (a *assigner) mayServeLater(podSet int, group *events.ResourceGroup, flavor string) bool {
	if a.podSets[podSet].Count > 0 || len(a.together(podSet)) > 1 {
		return true
	}
	serves := func(f events.FlavorQuota) bool {
		tooSmall := func(q events.Quantity) bool {
			return a.group(q.Resource) == group &&
				a.cq.Account(quota.FlavorResource{Flavor: f.Flavor, Resource: q.Resource}).Capacity.Less(quota.AmountOf(q.Value))
		}
		return !slices.ContainsFunc(a.s.Demand(a.w).PerPod[podSet], tooSmall) && a.obstacle(f.Flavor, []int{podSet}).Cause == ""
	}
	return serves(events.FlavorQuota{Flavor: flavor}) || !slices.ContainsFunc(group.Flavors, serves)
}

// beyondCapacity says if a replacement's whole size is more than its queue could ever give, which what it adds need not be.
func (a *assigner) beyondCapacity(charges []*events.Charge) events.FlavorRejection {
	if a.w.Replaced() == nil {
		return events.FlavorRejection{}
	}
	for _, c := range charges {
		fr := quota.FlavorResource{Flavor: c.Flavor, Resource: c.Resource}
		whole, capacity := a.sum(fr, func(_ string, c events.Charge) int64 { return c.Amount }), a.cq.Account(fr).Capacity
		if capacity.Less(whole) && a.taken(fr) != (quota.Amount{}) {
			return events.FlavorRejection{Cause: events.RejectedCapacity, Name: c.Resource, Need: whole.Int64(), Limit: capacity.Int64()}
		}
	}
	return events.FlavorRejection{}
}

// tryFreePart finds the most pods that a replacement can add without victims, for one pod set after the other. It returns nil for none.
func (a *assigner) tryFreePart() (best *proposal) {
	old := a.w.Replaced()
	if !old.Generated && (a.w.Object == nil || !a.w.Object.Workload.TakesPart) {
		return nil // whoever has built it would not ask for the rest again
	}
	if !ledger.SameButCounts(old.Spec, a.w.Spec) {
		return nil // half of a second cluster is of no use
	}
	a.counts = make([]int32, len(a.w.Spec.PodSets))
	defer func() { a.counts = nil }()
	for i := range a.counts {
		a.counts[i] = old.PodsWithQuota(i)
	}
	for i, had := range slices.Clone(a.counts) {
		unit := int64(1)
		if elastic := a.w.Elastic(); elastic != nil && i < len(elastic.Units) {
			unit = int64(max(elastic.Units[i], 1))
		}
		if request := a.w.Spec.PodSets[i].Topology; request != nil && len(request.Slices) > 0 {
			// A slice that is not full could be completed only in its own domain.
			if size := int64(request.Slices[0].Size); size > unit && size%unit == 0 && int64(had)%size == 0 {
				unit = size
			}
		}
		// One unit is tried first, since mostly nothing is free.
		good, bad := int64(0), int64(a.request.Pods(i)-had)/unit+1
		for units := int64(1); bad-good > 1; units = good + (bad-good)/2 {
			a.counts[i] = had + int32(units*unit)
			if a.assign(fitAsIs{}) == nil {
				best, good = a.proposal(), units
				best.inPart = true
			} else {
				bad = units
			}
		}
		a.counts[i] = had + int32(good*unit)
	}
	return best
}

// growInPlace gives a part of a growth to the slice that runs, so that the replacement keeps its place for
// the rest. It reports whether it could: new pods that have to pass checks need a slice of their own,
// and so do those of a prebuilt slice, which its manager only ever lowers.
func (p *pass) growInPlace(proposed *proposal) bool {
	old := proposed.w.Replaced()
	if !proposed.inPart || !old.Generated || len(p.s.Checks(old)) > 0 {
		return false
	}
	d := old.Widened(proposed.admission)
	if d == nil {
		return false
	}
	p.sampleEntry(proposed.w, proposed.admission)
	p.decide(events.Decision{Workload: old.ID, Grow: d})
	return true
}
