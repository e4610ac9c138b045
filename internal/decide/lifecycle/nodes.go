package lifecycle

import (
	"cmp"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide/preempt"
	"github.com/docket-queue/docket/internal/decide/topology"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/nodes"
)

// namedNodes bounds the failed nodes that a decision names.
const namedNodes = 16

// place puts the pods on nodes once those have been provisioned. There is no
// deadline: the nodes exist by then, and giving up would only ask for more.
func (l *life) place() *events.Decision {
	if !l.KeepsQuota() || !ledger.Delayed(l.Admission) || l.s.DispatchCheck(l.Workload) != "" || !l.passed(l.s.Checks(l.Workload), "") {
		return nil
	}
	tasks, why := topology.Delayed(l.s, l.Workload)
	if why == nil {
		topologyAssignments, failed := topology.Place(tasks, topology.Open(l.s, l.Workload))
		if failed == nil {
			return l.settleOn(topologyAssignments)
		}
		if d := l.makeRoom(tasks); d != nil {
			return d
		}
		why = &events.Reason{PodSet: l.Spec.PodSets[failed.Workers.PodSet].Name, Rejections: []events.FlavorRejection{topology.Why(tasks, failed)}}
	}
	why.Cause, why.ClusterQueue = events.WaitNoFit, l.Admission.ClusterQueue
	if old := l.TopologyFailure; old != nil && old.PodSet == why.PodSet && slices.Equal(old.Rejections, why.Rejections) {
		return nil
	}
	return &events.Decision{TopologyFailure: why}
}

func (l *life) settleOn(topologyAssignments topology.TopologyAssignments) *events.Decision {
	d := &events.Relocate{Cause: events.NodesProvisioned}
	for _, a := range l.Admission.PodSets {
		if a.Delayed && a.Topology == nil { // one with no pods gets an empty topology assignment
			d.PodSets = append(d.PodSets, events.Move{PodSet: a.Name, Topology: cmp.Or(topologyAssignments[l.PodSet(a.Name)], &events.TopologyAssignment{})})
		}
	}
	return l.relocate(d)
}

// relocate evicts instead if the topology assignments would not fit in the log.
func (l *life) relocate(d *events.Relocate) *events.Decision {
	var topologyAssignments []*events.TopologyAssignment
	for _, move := range d.PodSets {
		topologyAssignments = append(topologyAssignments, move.Topology)
	}
	if !topology.Recordable(topologyAssignments...) {
		return &events.Decision{Evict: &events.Evict{Reason: events.EvictedNodeFailures, Nodes: d.Nodes}}
	}
	return &events.Decision{Relocate: d}
}

// makeRoom evicts the next victim for a delayed placement. It needs no claim: it
// has its quota, and [topology.Open] keeps the room for it.
func (l *life) makeRoom(tasks []topology.Task) *events.Decision {
	if cq := l.Queue.ClusterQueue; cq.Name != l.Admission.ClusterQueue || !cq.Active() {
		return nil
	}
	space := topology.NewSpace(l.s, tasks, l.Admission.PodSets)
	if space.Fits() {
		return nil
	}
	victims, after := (&preempt.Finder{State: l.s}).Find(l.Workload, nil, space)
	if after == nil || slices.ContainsFunc(victims, func(v preempt.Victim) bool { return v.QuotaClaim != nil }) {
		return nil
	}
	for _, v := range victims {
		if !v.Draining() {
			return &events.Decision{Workload: v.ID, Evict: &events.Evict{Reason: events.EvictedPreempted, By: l.ID, Rule: v.Rule}}
		}
	}
	return nil
}

// vacate gives back the places of pods that are done.
func (l *life) vacate() *events.Decision {
	if l.Reclaimed == nil || l.DomainAssignments() == nil || !l.ShouldRun() {
		return nil
	}
	for i := range l.Admission.PodSets {
		a := &l.Admission.PodSets[i]
		if vacant := topology.Vacant(l.s, l.Workload, a); vacant != nil {
			return &events.Decision{Relocate: &events.Relocate{Cause: events.PodsDone, PodSets: []events.Move{{PodSet: a.Name, Vacate: vacant}}}}
		}
	}
	return nil
}

// followNodes replaces failed nodes, or else evicts. A pod by itself cannot be moved.
func (l *life) followNodes() *events.Decision {
	if l.DomainAssignments() == nil || !l.ShouldRun() || (l.PodGroup() != nil && !l.MultiPod) {
		return nil
	}
	failed := func(a *events.PodSetAssignment, hostname string) bool { return l.s.NodeFailed(l.Workload, a, hostname) }
	var names []string
	for i := range l.Admission.PodSets {
		a := &l.Admission.PodSets[i]
		for j := 0; nodes.ByHostname(a.Topology) && j < len(a.Topology.Domains) && len(names) < namedNodes; j++ {
			if hostname := a.Topology.Domains[j].Path; failed(a, hostname) && !slices.Contains(names, hostname) {
				names = append(names, hostname)
			}
		}
	}
	if names == nil {
		return nil
	}
	if moves := topology.Replace(l.s, l.Workload, failed); moves != nil {
		return l.relocate(&events.Relocate{Cause: events.NodesFailed, PodSets: moves, Nodes: names})
	}
	return &events.Decision{Evict: &events.Evict{Reason: events.EvictedNodeFailures, Nodes: names}}
}

// lacksPlaces reports whether a reservation left its placement to a worker, and
// its queue has stopped dispatching since.
func (l *life) lacksPlaces() bool {
	cq := l.s.ClusterQueues[l.Admission.ClusterQueue]
	if l.Remote() || l.ReservedCycle == l.s.Cycle || cq.Placing == ledger.PlacesRemotely {
		return false
	}
	return slices.ContainsFunc(l.Admission.PodSets, func(a events.PodSetAssignment) bool {
		i := l.PodSet(a.Name)
		if i < 0 || a.Topology != nil || a.Count == 0 || len(a.Charges) == 0 {
			return false
		}
		return l.Spec.PodSets[i].Topology != nil || cq.Placing == ledger.PlacesAll
	})
}
