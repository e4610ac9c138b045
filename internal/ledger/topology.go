package ledger

import (
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger/nodes"
)

// LevelsOf returns the levels of a flavor's Topology, or nil.
func (s *State) LevelsOf(flavor string) []string {
	if f := s.Flavor(flavor); f != nil && f.Topology != "" {
		if o := s.Named(events.KindTopology, "", f.Topology); o != nil && o.Topology != nil {
			return o.Topology.Levels
		}
	}
	return nil
}

// TopologyTree returns a flavor's tree, or nil if the flavor has no Topology.
func (s *State) TopologyTree(flavor string) *nodes.Tree {
	levels := s.LevelsOf(flavor)
	if len(levels) == 0 {
		return nil
	}
	return s.Nodes.Tree(flavor, s.Flavor(flavor).NodeLabels, levels)
}

// PlacingFlavor returns the one of a pod set's flavors that has a Topology, or "".
func (s *State) PlacingFlavor(a *events.PodSetAssignment) string {
	for _, c := range a.Charges {
		if flavor := s.Flavor(c.Flavor); flavor != nil && flavor.Topology != "" {
			return c.Flavor
		}
	}
	return ""
}

// Placing says which of a ClusterQueue's pod sets are placed by topology.
type Placing int

// The values of Placing.
const (
	PlacesNone     Placing = iota
	PlacesSome             // those that ask
	PlacesAll              // all its flavors have a Topology
	PlacesRemotely         // MultiKueue leaves it to the workers
)

// Places reports whether a queue has pods placed in this cluster.
func (cq *ClusterQueue) Places() bool { return cq.Placing == PlacesSome || cq.Placing == PlacesAll }

func (s *State) notePlacing(cq *ClusterQueue) {
	flavors := flavorsOf(cq.Spec)
	withoutTopology := slices.DeleteFunc(
		slices.Clone(flavors),
		func(name string) bool { return s.Flavor(name) != nil && s.Flavor(name).Topology != "" },
	)
	multiKueue := slices.ContainsFunc(
		cq.Spec.Checks,
		func(rule events.CheckRule) bool { return s.Controller(rule.Name) == events.MultiKueueController },
	)
	delete(s.placing, cq)
	switch {
	case multiKueue:
		cq.Placing = PlacesRemotely
	case len(withoutTopology) == len(flavors):
		cq.Placing = PlacesNone
	default:
		cq.Placing = PlacesSome
		if len(withoutTopology) == 0 {
			cq.Placing = PlacesAll
		}
		s.placing.add(cq)
	}
}

// Provisions reports whether nodes are asked for before a queue's Workloads are placed in a flavor.
func (s *State) Provisions(cq *ClusterQueue, flavor string) bool {
	return slices.ContainsFunc(cq.Spec.Checks, func(rule events.CheckRule) bool {
		return s.Controller(rule.Name) == events.ProvisioningController && (len(rule.Flavors) == 0 || slices.Contains(rule.Flavors, flavor))
	})
}
