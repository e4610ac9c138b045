package lifecycle

import (
	"cmp"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide/admit"
	"github.com/docket-queue/docket/internal/decide/preempt"
	"github.com/docket-queue/docket/internal/decide/topology"
	"github.com/docket-queue/docket/internal/ledger"
)

// assignDelayedTopology puts the pods on nodes once those have been provisioned. There is no
// deadline: the nodes exist by then, and giving up would only ask for more.
func (e *examination) assignDelayedTopology() *events.Decision {
	if !e.KeepsQuota() || !ledger.Delayed(e.Admission()) || e.s.DispatchCheck(e.Workload) != "" || !e.passed(e.s.Checks(e.Workload), "") {
		return nil
	}
	tasks, why := topology.Delayed(e.s, e.Workload)
	cause := events.WaitNoFit
	var protection *events.Protection
	if why == nil {
		topologyAssignments, failed := topology.PlaceDelayed(e.s, e.Workload, admit.BookedPlaces(e.s, e.Workload), tasks)
		if failed == nil {
			return e.assignProvisioned(topologyAssignments)
		}
		var d *events.Decision
		if d, protection = e.makeRoom(tasks); d != nil {
			if e.ClosedPreemptionGates() == nil || d.Spare != nil {
				return d
			}
			cause = events.WaitPreemptionGate
		}
		why = &events.Reason{
			PodSet:     e.Spec.PodSets[failed.Workers.PodSet].Name,
			Rejections: []events.FlavorRejection{topology.Rejection(tasks, failed)},
		}
	}
	why.Cause, why.ClusterQueue, why.Protection = cause, e.Admission().ClusterQueue, protection
	if old := e.TopologyFailure(); old != nil && old.Cause == cause && old.PodSet == why.PodSet &&
		slices.Equal(old.Rejections, why.Rejections) && old.Protection.Equal(protection) {
		return nil
	}
	return &events.Decision{TopologyFailure: why}
}

func (e *examination) assignProvisioned(topologyAssignments topology.Assignments) *events.Decision {
	d := &events.Relocate{Cause: events.NodesProvisioned}
	for _, a := range e.Admission().PodSets {
		if a.Delayed && a.Topology == nil { // one with no pods gets an empty topology assignment
			places := topology.Extended(e.s, e.Workload, &a, topologyAssignments[e.PodSet(a.Name)])
			d.PodSets = append(d.PodSets, events.Move{PodSet: a.Name, Topology: cmp.Or(places, &events.TopologyAssignment{})})
		}
	}
	return e.relocate(d)
}

// relocate evicts instead if the topology assignments would not fit in the log.
func (e *examination) relocate(d *events.Relocate) *events.Decision {
	var topologyAssignments []*events.TopologyAssignment
	for _, move := range d.PodSets {
		topologyAssignments = append(topologyAssignments, move.Topology)
	}
	if !topology.Recordable(topologyAssignments...) {
		return &events.Decision{Evict: &events.Evict{Reason: events.EvictedNodeFailures, Nodes: d.Nodes}}
	}
	return &events.Decision{Relocate: d}
}

// makeRoom preempts the next victim for a delayed placement, or says what protects them. It needs no claim: it
// has its quota, and [topology.Available] keeps the room for it.
func (e *examination) makeRoom(tasks []topology.Task) (*events.Decision, *events.Protection) {
	var victims []preempt.Victim
	finder := &preempt.Finder{State: e.s}
	if cq := e.Queue.ClusterQueue; cq.Name == e.Admission().ClusterQueue && cq.Active() {
		victims = e.victimsForRoom(finder, tasks)
	}
	if d := e.spareOthers(victims); d != nil {
		return d, nil
	}
	if victims != nil {
		e.awaitProtections(finder)
		return e.preemptForRoom(victims)
	}
	protection := finder.FirstChance(func() bool { return e.victimsForRoom(finder, tasks) != nil })
	e.awaitProtections(finder)
	return nil, protection
}

func (e *examination) victimsForRoom(finder *preempt.Finder, tasks []topology.Task) []preempt.Victim {
	tracker := topology.NewFitTracker(e.s, tasks, e.Admission().PodSets)
	if tracker.Fits() {
		return nil
	}
	victims, _ := finder.FindVictims(e.Workload, nil, tracker)
	if slices.ContainsFunc(victims, func(v preempt.Victim) bool { return v.QuotaClaim() != nil }) {
		return nil
	}
	return victims
}

// freeFinishedPodsNodes gives back the places of pods that are done, or that an elastic job has shed.
func (e *examination) freeFinishedPodsNodes() *events.Decision {
	if (e.Reclaimed() == nil && e.Elastic() == nil) || e.DomainAssignments() == nil || !e.ShouldRun() {
		return nil
	}
	for i := range e.Admission().PodSets {
		a := &e.Admission().PodSets[i]
		if vacant := topology.UnneededDomains(e.s, e.Workload, a); vacant != nil {
			return &events.Decision{
				Relocate: &events.Relocate{Cause: events.PodsDone, PodSets: []events.Move{{PodSet: a.Name, Vacate: vacant}}},
			}
		}
	}
	return nil
}

// lacksPlaces reports whether a reservation left its placement to a worker, and
// its queue has stopped dispatching since.
func (e *examination) lacksPlaces() bool {
	cq := e.s.ClusterQueues[e.Admission().ClusterQueue]
	if e.Remote() || e.ReservedCycle() == e.s.Cycle || cq.Placing == ledger.PlacesRemotely {
		return false
	}
	return slices.ContainsFunc(e.Admission().PodSets, func(a events.PodSetAssignment) bool {
		i := e.PodSet(a.Name)
		if i < 0 || a.Topology != nil || a.Count == 0 || len(a.Charges) == 0 {
			return false
		}
		return e.Spec.PodSets[i].Topology != nil || cq.Placing == ledger.PlacesAll
	})
}
