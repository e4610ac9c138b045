package lifecycle

import (
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide/admit"
	"github.com/docket-queue/docket/internal/decide/topology"
	"github.com/docket-queue/docket/internal/ledger/nodes"
)

// namedNodes bounds the failed nodes that a decision names.
const namedNodes = 16

// followNodes replaces failed nodes. If it cannot, it evicts, or lists them and is asked again at each
// change of the nodes. That wait has no deadline: a site asks for it since its nodes come back.
// A pod by itself cannot be moved.
func (e *examination) followNodes() *events.Decision {
	if e.DomainAssignments() == nil || !e.ShouldRun() || (e.PodGroup() != nil && !e.MultiPod) || !e.s.KnowsNodes() {
		return nil
	}
	names := e.failedNodes()
	if names == nil && e.UnhealthyNodes() != nil {
		return &events.Decision{Relocate: &events.Relocate{Cause: events.NodesRecovered, Nodes: e.UnhealthyNodes()}}
	}
	if names == nil {
		return nil
	}
	failed := func(a *events.PodSetAssignment, hostname string) bool { return e.s.NodeFailed(e.Workload, a, hostname) }
	if moves := topology.Replace(e.s, e.Workload, admit.BookedPlaces(e.s, e.Workload), failed); moves != nil {
		return e.relocate(&events.Relocate{Cause: events.NodesFailed, PodSets: moves, Nodes: names})
	}
	if d, waits := e.reclaimAddedPlaces(names); waits {
		return d
	}
	switch policy := e.s.Config.Topology; {
	case !policy.Retry || (len(names) > 1 && !policy.RetryMany):
		return &events.Decision{Evict: &events.Evict{Reason: events.EvictedNodeFailures, Nodes: names}}
	case slices.Equal(names, e.UnhealthyNodes()):
		return nil
	}
	why := &events.Reason{Cause: events.WaitNoFit, ClusterQueue: e.Admission().ClusterQueue, Nodes: names}
	return &events.Decision{TopologyFailure: why}
}

// failedNodes returns some of the Workload's, and asks to be woken when the timer fails another.
func (e *examination) failedNodes() (names []string) {
	for i := range e.Admission().PodSets {
		a := &e.Admission().PodSets[i]
		domains := e.AddedPlaces(a)
		for j := 0; nodes.ByHostname(a.Topology) && j < len(domains) && len(names) < namedNodes; j++ {
			hostname := domains[j].Path
			if !e.s.NodeFailed(e.Workload, a, hostname) {
				e.silentUntil(e.s.NodeDeadline(hostname))
			} else if !slices.Contains(names, hostname) {
				names = append(names, hostname)
			}
		}
	}
	return names
}
