package admit

import (
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
)

// ineligible says why a pod cannot run on a flavor's nodes; its Cause is empty
// if it can.
func ineligible(pod *events.Pod, flavor *events.Flavor) events.Misfit {
	for _, taint := range flavor.Taints {
		if taint.Effect != "PreferNoSchedule" && !ledger.Tolerates(pod.Tolerations, taint) && !ledger.Tolerates(flavor.Tolerations, taint) {
			return events.Misfit{Cause: events.MisfitTaint, Name: taint.Key}
		}
	}
	// A key that the flavor lacks says nothing: its nodes may have any value.
	for _, l := range pod.NodeSelector {
		if value, known := ledger.Lookup(flavor.NodeLabels, l.Key); known && value != l.Value {
			return events.Misfit{Cause: events.MisfitAffinity, Name: l.Key}
		}
	}
	var misfit events.Misfit
	for _, term := range pod.Affinity {
		unmet := slices.IndexFunc(term.Requirements, func(r events.Requirement) bool {
			_, known := ledger.Lookup(flavor.NodeLabels, r.Key)
			return known && !ledger.Meets(r, flavor.NodeLabels)
		})
		if unmet < 0 {
			return events.Misfit{}
		}
		misfit = events.Misfit{Cause: events.MisfitAffinity, Name: term.Requirements[unmet].Key}
	}
	return misfit
}
