package ledger

import (
	"slices"

	"github.com/docket-queue/docket/events"
)

// faults returns all that keeps a ClusterQueue inactive, the first to report first.
func (s *State) faults(cq *ClusterQueue) []events.Fault {
	switch {
	case cq.Object == nil:
		return nil
	case cq.Object.Deleting:
		return []events.Fault{{Reason: events.FaultTerminating}}
	case cq.Object.Flaw != "":
		return []events.Fault{{Reason: events.FaultInvalid}}
	}
	var faults []events.Fault
	report := func(reason events.FaultReason, names []string, applies func(string) bool) {
		names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !applies(name) })
		if slices.Sort(names); len(names) > 0 {
			faults = append(faults, events.Fault{Reason: reason, Names: slices.Compact(names)})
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
	report(events.FaultInvalid, negativeQuotas(cq.Spec.Groups), func(string) bool { return true })
	if cq.Spec.Stop != "" {
		faults = append(faults, events.Fault{Reason: events.FaultStopped})
	}
	if cq.above != nil && cq.fault.Reason != "" {
		faults = append(faults, cq.fault)
	}
	report(events.FaultFlavorNotFound, flavors, missing(events.KindResourceFlavor))
	report(events.FaultFlavorInvalid, flavors, func(name string) bool {
		return !missing(events.KindResourceFlavor)(name) && s.Flavor(name) == nil
	})
	report(events.FaultCheckNotFound, checks, missing(events.KindAdmissionCheck))
	report(events.FaultCheckInactive, checks, func(name string) bool {
		o := s.Named(events.KindAdmissionCheck, "", name)
		return o != nil && !s.CheckStatus(o).Active
	})
	faults = append(faults, CheckFaults(cq.Spec, s.Controller)...)
	if !slices.ContainsFunc(checks, func(name string) bool { return s.Controller(name) == events.MultiKueueController }) {
		report(events.FaultTopologyNotFound, topologies, missing(events.KindTopology)) // or else it is the workers' affair
	}
	return faults
}

// negativeQuotas returns flavor/resource for each quota or limit below zero.
func negativeQuotas(groups []events.ResourceGroup) []string {
	negative := func(limit *int64) bool { return limit != nil && *limit < 0 }
	var names []string
	for _, g := range groups {
		for _, f := range g.Flavors {
			for _, q := range f.Quotas {
				if q.Nominal < 0 || negative(q.BorrowingLimit) || negative(q.LendingLimit) {
					names = append(names, f.Flavor+"/"+q.Resource)
				}
			}
		}
	}
	return names
}
