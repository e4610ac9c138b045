package admit

import (
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide/preempt"
	"github.com/docket-queue/docket/internal/decide/topology"
	"github.com/docket-queue/docket/internal/ledger"
)

// placing is an assignment's pod sets that go on nodes, as far as flavors are chosen.
type placing struct {
	tasks []topology.Task
	// topologyAssignments are nil unless all tasks fit with no victims.
	topologyAssignments topology.TopologyAssignments
}

// crowded reports whether some pods have no room as things are.
func (p *placing) crowded() bool { return p.tasks != nil && p.topologyAssignments == nil }

// unplaceable says why a pod set cannot have a flavor, for the Topology that it has or lacks.
func (a *assigner) unplaceable(flavor string, podSet int) events.FlavorRejection {
	request, placing := a.w.Spec.PodSets[podSet].Topology, a.cq.Placing
	if placing == ledger.PlacesRemotely || (placing == ledger.PlacesNone && request == nil) {
		return events.FlavorRejection{}
	}
	levels := a.s.LevelsOf(flavor)
	switch {
	case levels == nil && request != nil && a.takesFromNodes(flavor, podSet):
		return events.FlavorRejection{Cause: events.RejectedNoTopology}
	case levels == nil:
		return events.FlavorRejection{}
	case request == nil && placing != ledger.PlacesAll:
		return events.FlavorRejection{Cause: events.RejectedTopologyNotRequested}
	}
	for _, c := range a.podSets[podSet].Charges {
		if c.Flavor != flavor && a.s.LevelsOf(c.Flavor) != nil {
			return events.FlavorRejection{Cause: events.RejectedSecondTopology, Name: c.Flavor}
		}
	}
	return topology.Unfit(request, levels)
}

// takesFromNodes reports whether a flavor is to give a pod set something that its pods request.
func (a *assigner) takesFromNodes(flavor string, podSet int) bool {
	return slices.ContainsFunc(a.s.PerPod(a.w, podSet), func(q events.Quantity) bool {
		return q.Resource != "pods" && slices.ContainsFunc(a.podSets[podSet].Charges, func(c events.Charge) bool { return c.Flavor == flavor && c.Resource == q.Resource })
	})
}

// tasksIn returns what is to be placed now if some pod sets get a flavor.
func (a *assigner) tasksIn(flavor string, podSets []int) []topology.Task {
	if !a.cq.Places() || a.s.LevelsOf(flavor) == nil || a.s.Provisions(a.cq, flavor) {
		return nil
	}
	podSets = slices.DeleteFunc(slices.Clone(podSets), func(i int) bool {
		return !slices.ContainsFunc(a.podSets[i].Charges, func(c events.Charge) bool { return c.Flavor == flavor })
	})
	return topology.Tasks(a.s, a.w, a.s.TopologyTree(flavor), a.podSets, podSets)
}

// gradeNodes lowers the grade that a flavor has by its quota to what its nodes allow.
func (a *assigner) gradeNodes(g grade, flavor string, podSets []int, alone bool) (grade, events.FlavorRejection, placing) {
	tasks := a.tasksIn(flavor, podSets)
	if tasks == nil {
		return g, events.FlavorRejection{}, a.placing
	}
	next := placing{tasks: slices.Concat(a.placing.tasks, tasks)}
	var failed *topology.Task
	switch {
	case a.unmetered:
	case a.idle:
		failed = topology.Misplaced(next.tasks, topology.View{Scope: topology.Bare})
	default:
		next.topologyAssignments, failed = topology.Place(next.tasks, a.nodes)
	}
	if len(next.tasks) == 1 && failed != nil && !a.preempting {
		a.crowded = append(a.crowded, failed)
	} else if !a.preempting {
		a.volatile = true // where the first pods go has a say
	}
	switch {
	case failed == nil:
		return g, events.FlavorRejection{}, next
	case a.preempting && topology.Misplaced(next.tasks, topology.View{Scope: topology.Foreign}) == nil:
		g.outcome = min(g.outcome, a.outcomeForSpace(next.tasks, alone))
		return g, events.FlavorRejection{}, next
	case a.preempting: // the attempt that follows gives the reason
		return grade{}, events.FlavorRejection{}, next
	}
	return grade{}, topology.Why(next.tasks, failed), next
}

func (a *assigner) outcomeForSpace(tasks []topology.Task, alone bool) outcome {
	space := topology.NewSpace(a.s, tasks, a.podSets)
	switch {
	case a.gated || space.Fits(): // others' victims have yet to stop
		return noVictims
	case alone:
		return ownVictims
	}
	if victims, after := a.finder.Find(a.w, a.needsSoFar(), space); after != nil {
		return a.outcomeOf(victims)
	}
	return noVictims
}

func (a *assigner) needsSoFar() []preempt.Need {
	chosen := slices.Clone(a.podSets)
	for i := range chosen {
		chosen[i].Charges = slices.DeleteFunc(slices.Clone(chosen[i].Charges), func(c events.Charge) bool { return c.Flavor == "" })
	}
	return needsOf(a.cq, chosen)
}

// finishPlacing enters the topology assignments, once all flavors are chosen.
func (a *assigner) finishPlacing() *events.Reason {
	if a.cq.Placing == ledger.PlacesRemotely {
		return nil
	}
	for i := range a.podSets {
		podSet, asks := &a.podSets[i], a.w.Spec.PodSets[i].Topology != nil
		if podSet.Count == 0 || (a.cq.Placing == ledger.PlacesNone && !asks) {
			continue
		}
		flavor := a.s.PlacingFlavor(podSet)
		if flavor == "" && asks {
			return &events.Reason{Cause: events.WaitNoTopology, PodSet: podSet.Name}
		}
		podSet.Topology, podSet.Delayed = a.placing.topologyAssignments[i], flavor != "" && a.s.Provisions(a.cq, flavor)
	}
	if !recordableTopologyAssignments(a.podSets) {
		return &events.Reason{Cause: events.WaitAssignmentSize}
	}
	return nil
}

// Tasks returns what a waiting Workload would have to place in each flavor that it
// could have, each task by itself.
func Tasks(s *ledger.State, w *ledger.Workload) (tasks []topology.Task) {
	inquire(s, w, "", func(a *assigner, podSet int, fit Fit) {
		if fit.Obstacle.Cause == "" {
			tasks = append(tasks, a.tasksIn(fit.Flavor, a.together(podSet))...)
		}
	})
	return tasks
}
