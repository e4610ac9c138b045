package lifecycle

import (
	"cmp"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide/preempt"
	"github.com/docket-queue/docket/internal/decide/topology"
	"github.com/docket-queue/docket/internal/ledger"
)

// namedNodes bounds the failed nodes that a decision names.
const namedNodes = 16

// place puts the pods on nodes once those have been provisioned. There is no
// deadline: the nodes exist by then, and giving up would only ask for more.
func (l *life) place() *events.Decision {
	if !l.Holds() || !ledger.Delayed(l.Reservation) || l.s.DispatchCheck(l.Workload) != "" || !l.passed(l.s.Checks(l.Workload), "") {
		return nil
	}
	tasks, why := topology.Delayed(l.s, l.Workload)
	if why == nil {
		layouts, failed := topology.Place(tasks, topology.Open(l.s, l.Workload))
		if failed == nil {
			return l.settleOn(layouts)
		}
		if d := l.makeRoom(tasks); d != nil {
			return d
		}
		why = &events.Reason{PodSet: l.Spec.PodSets[failed.Workers.PodSet].Name, Misfits: []events.Misfit{topology.Why(tasks, failed)}}
	}
	why.Cause, why.ClusterQueue = events.WaitNoFit, l.Reservation.ClusterQueue
	if old := l.Unplaced; old != nil && old.PodSet == why.PodSet && slices.Equal(old.Misfits, why.Misfits) {
		return nil
	}
	return &events.Decision{Unplaced: why}
}

func (l *life) settleOn(layouts topology.Layouts) *events.Decision {
	d := &events.Relocate{Cause: events.NodesProvisioned}
	for _, a := range l.Reservation.PodSets {
		if a.Delayed && a.Layout == nil { // one with no pods gets an empty layout
			d.PodSets = append(d.PodSets, events.Move{PodSet: a.Name, Layout: cmp.Or(layouts[l.PodSet(a.Name)], &events.Layout{})})
		}
	}
	return l.relocate(d)
}

// relocate evicts instead if the layouts would not fit in the log.
func (l *life) relocate(d *events.Relocate) *events.Decision {
	var layouts []*events.Layout
	for _, move := range d.PodSets {
		layouts = append(layouts, move.Layout)
	}
	if !topology.Recordable(layouts...) {
		return &events.Decision{Evict: &events.Evict{Reason: events.EvictedNodeFailures, Nodes: d.Nodes}}
	}
	return &events.Decision{Relocate: d}
}

// makeRoom evicts the next victim for a delayed placement. It needs no claim: it
// has its quota, and [topology.Open] keeps the room for it.
func (l *life) makeRoom(tasks []topology.Task) *events.Decision {
	if cq := l.Queue.ClusterQueue; cq.Name != l.Reservation.ClusterQueue || !cq.Active() {
		return nil
	}
	space := topology.NewSpace(l.s, tasks, l.Reservation.PodSets)
	if space.Fits() {
		return nil
	}
	victims, after := (&preempt.Finder{State: l.s}).Find(l.Workload, nil, space)
	if after == nil || slices.ContainsFunc(victims, func(v preempt.Victim) bool { return v.Claim != nil }) {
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
	if l.Reclaimed == nil || l.Seats() == nil || !l.ShouldRun() {
		return nil
	}
	for i := range l.Reservation.PodSets {
		a := &l.Reservation.PodSets[i]
		if vacant := topology.Vacant(l.s, l.Workload, a); vacant != nil {
			return &events.Decision{Relocate: &events.Relocate{Cause: events.PodsDone, PodSets: []events.Move{{PodSet: a.Name, Vacate: vacant}}}}
		}
	}
	return nil
}

// followNodes replaces failed nodes, or else evicts. A pod by itself cannot be moved.
func (l *life) followNodes() *events.Decision {
	if l.Seats() == nil || !l.ShouldRun() || (l.Crew() != nil && !l.Shared) {
		return nil
	}
	failed := func(a *events.Assignment, hostname string) bool { return l.s.HostFailed(l.Workload, a, hostname) }
	var nodes []string
	for i := range l.Reservation.PodSets {
		a := &l.Reservation.PodSets[i]
		for j := 0; ledger.ByHost(a.Layout) && j < len(a.Layout.Domains) && len(nodes) < namedNodes; j++ {
			if hostname := a.Layout.Domains[j].Path; failed(a, hostname) && !slices.Contains(nodes, hostname) {
				nodes = append(nodes, hostname)
			}
		}
	}
	if nodes == nil {
		return nil
	}
	if moves := topology.Replace(l.s, l.Workload, failed); moves != nil {
		return l.relocate(&events.Relocate{Cause: events.NodesFailed, PodSets: moves, Nodes: nodes})
	}
	return &events.Decision{Evict: &events.Evict{Reason: events.EvictedNodeFailures, Nodes: nodes}}
}

// lacksPlaces reports whether a reservation left its placement to a worker, and
// its queue has stopped dispatching since.
func (l *life) lacksPlaces() bool {
	cq := l.s.ClusterQueues[l.Reservation.ClusterQueue]
	if l.Remote() || l.ReservedCycle == l.s.Cycle || cq.Placing == ledger.PlacesRemotely {
		return false
	}
	return slices.ContainsFunc(l.Reservation.PodSets, func(a events.Assignment) bool {
		i := l.PodSet(a.Name)
		if i < 0 || a.Layout != nil || a.Count == 0 || len(a.Charges) == 0 {
			return false
		}
		return l.Spec.PodSets[i].Topology != nil || cq.Placing == ledger.PlacesAll
	})
}
