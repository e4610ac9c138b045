package ledger

import (
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// inactiveCauses returns all that keeps a ClusterQueue inactive, the first to report first.
func (s *State) inactiveCauses(cq *ClusterQueue) []events.InactiveCause {
	switch {
	case cq.Object == nil:
		return nil
	case cq.Object.Deleting:
		return []events.InactiveCause{{Reason: events.InactiveTerminating}}
	case cq.Object.DecodeError != "":
		return []events.InactiveCause{{Reason: events.InactiveInvalid}}
	}
	var causes []events.InactiveCause
	report := func(reason events.InactiveReason, names []string, applies func(string) bool) {
		names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !applies(name) })
		slices.Sort(names)
		if len(names) > 0 {
			causes = append(causes, events.InactiveCause{Reason: reason, Names: slices.Compact(names)})
		}
	}
	missing := func(kind events.Kind) func(string) bool {
		return func(name string) bool { return s.Named(kind, "", name) == nil }
	}

	flavors, checks := flavorsOf(cq.Spec), checksOf(cq.Spec)
	var topologies []string
	for _, name := range flavors {
		if f := s.Flavor(name); f != nil && f.Topology != "" {
			topologies = append(topologies, f.Topology)
		}
	}
	report(events.InactiveInvalid, quota.NegativeQuotas(cq.Spec.Groups), func(string) bool { return true })
	if cq.Spec.Stop != "" {
		causes = append(causes, events.InactiveCause{Reason: events.InactiveStopped})
	}
	if cause, found := cq.CohortProblem(); found {
		causes = append(causes, cause)
	}
	report(events.InactiveFlavorNotFound, flavors, missing(events.KindResourceFlavor))
	report(events.InactiveFlavorInvalid, flavors, func(name string) bool {
		return !missing(events.KindResourceFlavor)(name) && s.Flavor(name) == nil
	})
	report(events.InactiveCheckNotFound, checks, missing(events.KindAdmissionCheck))
	report(events.InactiveCheckInactive, checks, func(name string) bool {
		o := s.Named(events.KindAdmissionCheck, "", name)
		return o != nil && !s.CheckStatus(o).Active
	})
	causes = append(causes, CheckFaults(cq.Spec, s.Controller)...)
	if !slices.ContainsFunc(checks, func(name string) bool { return s.Controller(name) == events.MultiKueueController }) {
		report(events.InactiveTopologyNotFound, topologies, missing(events.KindTopology)) // or else it is the workers' affair
	}
	return causes
}
