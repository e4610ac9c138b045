package ledger

import (
	"errors"
	"maps"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger/nodes"
)

// DomainAssignments returns the domains of a Workload's quota claim, or else of its admission.
// A replacement has only those that it adds.
func (w *Workload) DomainAssignments() []nodes.DomainAssignment {
	if w.Status == nil {
		return nil
	}
	return w.Status.nodeCharge.Domains
}

// TopologyAssigned returns the Workloads that have a topology assignment, in no order.
func (s *State) TopologyAssigned() []*Workload { return slices.Collect(maps.Keys(s.assigned)) }

// Unplaced returns the Workloads whose delayed placement has failed so far, in no order.
func (s *State) Unplaced() []*Workload { return slices.Collect(maps.Keys(s.unplaced)) }

// Delayed reports whether an admission has a pod set that is yet to be placed.
func Delayed(admission *events.Admission) bool {
	return admission != nil &&
		slices.ContainsFunc(admission.PodSets, func(a events.PodSetAssignment) bool { return a.Delayed && a.Topology == nil })
}

func placed(admission *events.Admission) bool {
	return admission != nil && slices.ContainsFunc(admission.PodSets, func(a events.PodSetAssignment) bool { return a.Topology != nil })
}

func aboveHostname(a events.PodSetAssignment) bool {
	return a.Topology != nil && !nodes.ByHostname(a.Topology)
}

// chargeNodes makes the usage of the nodes agree with a Workload. As with quota, nothing else changes it.
func (s *State) chargeNodes(w *Workload) {
	var next nodes.Charge
	if w.Charged() && placed(w.Admission()) {
		next = nodes.Charge{Admission: w.Admission(), Current: true, AfterPreemptions: w.ClaimedBy() == 0, Stopping: !w.KeepsQuota()}
		next.Namespace, next.Name = w.Namespace, w.PodsName()
	} else if !w.Charged() && w.QuotaClaim() != nil && placed(&w.QuotaClaim().Admission) {
		next = nodes.Charge{Admission: &w.QuotaClaim().Admission, AfterPreemptions: true}
	}
	if next.Admission != nil {
		next.Beside = w.keptAdmission()
	}
	if next.Admission != nil && slices.ContainsFunc(next.Admission.PodSets, aboveHostname) {
		next.Spec = w.Spec
	}
	if w.TopologyFailure() != nil && w.KeepsQuota() {
		s.unplaced.add(w)
	}
	if len(s.unplaced) > 0 {
		if _, was := s.unplaced[w]; was || w.Stopping() {
			s.nodeRoomChanged() // room is kept for those that have victims
		}
		if w.TopologyFailure() == nil || !w.KeepsQuota() {
			delete(s.unplaced, w)
		}
	}
	if next == w.Status.nodeCharge.Charge {
		return
	}
	s.UsageVersion++
	slots := s.Nodes.Slots()
	s.Nodes.Unassign(w.ID, w.Status.nodeCharge)
	w.Status.nodeCharge = s.Nodes.Assign(w.ID, next)
	s.noteNewSlots(slots)
	delete(s.assigned, w)
	if next.Admission != nil {
		s.assigned.add(w)
	}
	s.nodeRoomChanged()
}

// PerPod returns what one pod of a pod set takes of its node.
func (s *State) PerPod(w *Workload, podSet int) []events.Quantity {
	return s.Requests.OnNode(w.Namespace, &w.Spec.PodSets[podSet].Pod)
}

// adoptedPerPod is PerPod for evolve, which must agree with any release that can read the log.
func (s *State) adoptedPerPod(w *Workload, podSet int) []events.Quantity {
	if s.Format == events.Format1 {
		return s.Requests.OnNodeInFormat1(w.Namespace, &w.Spec.PodSets[podSet].Pod)
	}
	return s.PerPod(w, podSet)
}

// AdoptedAdmission completes the topology assignments of an admission that was found in a status.
func (s *State) AdoptedAdmission(w *Workload, admission *events.Admission) *events.Admission {
	if !placed(admission) {
		return admission
	}
	own := &events.Admission{ClusterQueue: admission.ClusterQueue, PodSets: slices.Clone(admission.PodSets)}
	for i := range own.PodSets {
		a := &own.PodSets[i]
		if podSet := w.PodSet(a.Name); a.Topology != nil && podSet >= 0 {
			a.Topology = &events.TopologyAssignment{
				Levels:  a.Topology.Levels,
				Domains: a.Topology.Domains,
				Flavor:  s.PlacingFlavor(a),
				PerPod:  s.adoptedPerPod(w, podSet),
			}
		}
	}
	return own
}

func (s *State) relocate(w *Workload, d *events.Relocate) error {
	if w.Admission() == nil {
		return errors.New("there is no reservation to place")
	}
	next := &events.Admission{ClusterQueue: w.Admission().ClusterQueue, PodSets: slices.Clone(w.Admission().PodSets)}
	for _, move := range d.PodSets {
		i := slices.IndexFunc(next.PodSets, func(a events.PodSetAssignment) bool { return a.Name == move.PodSet })
		switch {
		case i < 0 || (move.Topology == nil && next.PodSets[i].Topology == nil):
			return errors.New("there is no such pod set to move")
		case move.Topology != nil:
			next.PodSets[i].Topology = move.Topology
		default:
			next.PodSets[i].Topology = vacated(*next.PodSets[i].Topology, move.Vacate)
		}
	}
	w.Status.Admission = next
	w.Status.TopologyFailure = nil
	return nil
}

func vacated(topology events.TopologyAssignment, vacate events.Domains) *events.TopologyAssignment {
	topology.Domains = nodes.Without(topology.Domains, vacate)
	return &topology
}
