package admit

import (
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/requests"
)

// eligibility says which of the queue's flavors are looked at for a pod set's charge.
type eligibility func(podSet, charge int, flavor string) bool

func anyFlavor(int, int, string) bool { return true }

// onlyFlavorsOf keeps each charge in the flavor that it has in an admission.
func onlyFlavorsOf(admission *events.Admission) eligibility {
	return func(podSet, charge int, flavor string) bool {
		if podSet >= len(admission.PodSets) || charge >= len(admission.PodSets[podSet].Charges) {
			return true
		}
		had := admission.PodSets[podSet].Charges[charge].Flavor
		return had == "" || had == flavor
	}
}

func repels(taint events.Taint, flavor *events.Flavor, pod *events.Pod) bool {
	return taint.Effect != "PreferNoSchedule" && !requests.Tolerates(pod.Tolerations, taint) &&
		!requests.Tolerates(flavor.Tolerations, taint)
}

// Untolerated returns the keys of a flavor's taints that keep some of a Workload's pods off it.
func Untolerated(w *ledger.Workload, flavor *events.Flavor) (keys []string) {
	for _, taint := range flavor.Taints {
		repelled := slices.ContainsFunc(w.Spec.PodSets, func(p events.PodSet) bool { return repels(taint, flavor, &p.Pod) })
		if repelled && !slices.Contains(keys, taint.Key) {
			keys = append(keys, taint.Key)
		}
	}
	return keys
}

// ineligible says why a pod cannot run on a flavor's nodes; its Cause is empty
// if it can.
func ineligible(pod *events.Pod, flavor *events.Flavor) events.FlavorRejection {
	for _, taint := range flavor.Taints {
		if repels(taint, flavor, pod) {
			return events.FlavorRejection{Cause: events.RejectedTaint, Name: taint.Key}
		}
	}
	// A key that the flavor lacks says nothing: its nodes may have any value.
	for _, l := range pod.NodeSelector {
		if value, known := requests.Lookup(flavor.NodeLabels, l.Key); known && value != l.Value {
			return events.FlavorRejection{Cause: events.RejectedAffinity, Name: l.Key}
		}
	}
	var rejection events.FlavorRejection
	for _, term := range pod.Affinity {
		unmet := slices.IndexFunc(term.Requirements, func(r events.Requirement) bool {
			_, known := requests.Lookup(flavor.NodeLabels, r.Key)
			return known && !requests.Meets(r, flavor.NodeLabels)
		})
		if unmet < 0 {
			return events.FlavorRejection{}
		}
		rejection = events.FlavorRejection{Cause: events.RejectedAffinity, Name: term.Requirements[unmet].Key}
	}
	return rejection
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
