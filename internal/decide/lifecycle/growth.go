package lifecycle

import (
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide/admit"
	"github.com/docket-queue/docket/internal/ledger"
)

// grow answers an edit that waits for quota. It never waits itself: the job either gets
// the quota now, or stops and queues again at its new size, where it may preempt or change flavors.
// Only a spent budget or the cap on its user leaves it unanswered, since the job would not start again.
func (e *examination) grow() *events.Decision {
	growth := e.s.Growth(e.Workload)
	if growth == nil || !e.Generated || e.HasQuotaFor(growth) {
		return nil
	}
	if e.s.GrowthHeldByBudget(e.Workload) != nil || e.s.GrowthHeldByCap(e.Workload) != nil {
		return nil
	}
	if e.growsInPlace() {
		if d := e.s.Enlarged(e.Workload, growth); d != nil && admit.FitsGrowth(e.s, e.Workload, d) {
			return &events.Decision{Grow: d}
		}
	}
	return discard(events.DiscardJobChanged)
}

// growsInPlace reports whether quota is all that new pods need. A check has passed for the old
// size, a topology assignment has no place for more pods, and a partial admission has chosen its size.
func (e *examination) growsInPlace() bool {
	placed := slices.ContainsFunc(e.Admission().PodSets, func(a events.PodSetAssignment) bool {
		return a.Topology != nil || a.Delayed || (a.Count == 0 && e.s.PlacingFlavor(&a) != "")
	})
	constrained := slices.ContainsFunc(e.Spec.PodSets, func(p events.PodSet) bool { return p.Topology != nil || p.MinCount != 0 })
	return !placed && !constrained && !e.Remote() && len(e.s.Checks(e.Workload)) == 0
}

// chargeLargerPods has the quota follow pods that a later default has made larger. They run, so it need not be free.
func (e *examination) chargeLargerPods() *events.Decision {
	if d := e.s.ForLargerPods(e.Workload); d != nil {
		return &events.Decision{Grow: d}
	}
	return nil
}

// adoptGrowth follows an object that a lost end of the log has enlarged. Nobody else can while it shows an admission.
func (e *examination) adoptGrowth() *events.Decision {
	if e.Adopted() || !e.Shown() || !showsAdmission(e.Object) {
		return nil
	}
	shown := e.Object.Workload
	morePods := e.Generated && e.s.Growth(e.Workload) != nil && ledger.FewerPods(e.Spec, shown.Spec)
	largerPods := e.s.LargerPods(e.Workload) != nil && ledger.Enlarges(e.Admission(), shown.Status.Admission)
	if !morePods && !largerPods {
		return nil
	}
	return readopt(events.StatusAhead)
}
