package explain

import (
	"fmt"

	"github.com/docket-queue/docket/events"
)

// topologyRejection says what is wrong with a flavor's Topology or nodes, and is empty for other causes.
func podsWithin(m events.FlavorRejection) string {
	pods := fmt.Sprintf("%d pods", m.Need)
	if m.Need == 1 {
		pods = "its pod"
	}
	if m.Name != "" {
		pods += " within one " + m.Name
	}
	return pods
}

func topologyRejection(m events.FlavorRejection) string {
	pods := podsWithin(m)
	var unlabelled string
	if m.For != "" {
		unlabelled = fmt.Sprintf(" (node %s is left out, as it lacks the label of a level)", m.For)
	}
	switch m.Cause {
	case events.RejectedNoTopology:
		return "has no topologyName, and the pod set asks to be placed by topology"
	case events.RejectedTopologyNotRequested:
		return "has a topologyName, and the pod set has no topology annotation"
	case events.RejectedSecondTopology:
		return "has a topologyName, as has the pod set's other flavor " + m.Name
	case events.RejectedLevelNotFound:
		return "has a Topology without the level " + m.Name
	case events.RejectedLevelOrder:
		return "has a Topology in which the slices' level " + m.Name + " is above the level that they must stay within"
	case events.RejectedElasticLevel:
		return "places no elastic job that requires or prefers a level, while the feature gate " +
			"ElasticJobsViaWorkloadSlicesWithTAS is on (ask for unconstrained topology instead)"
	case events.RejectedNodesInUse:
		return "has no room on its nodes for " + pods + " at present" + unlabelled
	case events.RejectedExceedsNodes:
		return "has too few ready nodes that match and are large enough for " + pods + unlabelled
	}
	return ""
}

// TopologyFailure says why a Workload with quota and provisioned nodes has no topology assignment,
// or that one has no replacement for a failed node.
func TopologyFailure(r *events.Reason) string {
	if r.Nodes != nil {
		return "No other node has room for the pods on " + list(r.Nodes, ", ") + ", which failed. " +
			"The Workload keeps its quota and its other nodes, and goes on once there is room or the failure ends"
	}
	parts := make([]string, len(r.Rejections))
	for i, m := range r.Rejections {
		parts[i] = Rejection(m)
	}
	if r.Cause == events.WaitPreemptionGate {
		parts = append(parts, "it would preempt, but one of its spec.preemptionGates is closed")
	}
	return fmt.Sprintf("Pod set %s keeps its quota, and is placed once the nodes allow it: %s", r.PodSet, list(parts, "; ")) +
		awaitedProtection(r.Protection)
}

// Domains lists some of a topology assignment's domains.
func Domains(domains events.Domains) string {
	parts := make([]string, len(domains))
	for i, d := range domains[:min(len(domains), maxListed)] {
		parts[i] = fmt.Sprintf("%s:%d", d.Path, d.Count)
	}
	return list(parts, " ")
}

// TopologyAssignments lists some domains of each pod set, and is empty if none has any.
func TopologyAssignments(r *events.Admission) string {
	var parts []string
	for _, a := range r.PodSets {
		if a.Topology != nil && len(r.PodSets) == 1 {
			return Domains(a.Topology.Domains)
		} else if a.Topology != nil {
			parts = append(parts, a.Name+" on "+Domains(a.Topology.Domains))
		}
	}
	return list(parts, ", ")
}

func onDomains(a *events.PodSetAssignment) string {
	switch {
	case a.Topology != nil:
		return " on " + Domains(a.Topology.Domains)
	case a.Delayed:
		return " on nodes yet to be provisioned"
	}
	return ""
}

func relocation(d *events.Relocate) string {
	moves := make([]string, len(d.PodSets))
	for i, m := range d.PodSets {
		moves[i] = m.PodSet + " leaves " + Domains(m.Vacate)
		if m.Topology != nil {
			moves[i] = m.PodSet + " on " + Domains(m.Topology.Domains)
		}
	}
	switch text := list(moves, ", "); d.Cause {
	case events.NodesFailed:
		return text + ", as " + list(d.Nodes, ", ") + " failed"
	case events.NodesRecovered:
		return "it stays on " + list(d.Nodes, ", ") + ", which no longer counts as failed"
	case events.PodsDone:
		return text + ", as pods are done"
	default:
		return text
	}
}
