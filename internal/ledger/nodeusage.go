package ledger

import (
	"errors"
	"maps"
	"slices"

	"github.com/docket-queue/docket/events"
)

// LeafUsage is what usage of nodes is counted on: a hostname, which all flavors share,
// or else a leaf of one flavor.
type LeafUsage struct {
	Used      [2]Vector // by Basis
	Workloads set[*Workload]
	Leaves    []*Domain // in the topology trees that are built

	key leafKey
}

type leafKey struct{ flavor, path string }

// Path returns the spot's path, as a topology assignment has it.
func (spot *LeafUsage) Path() string { return spot.key.path }

// DomainAssignment is a Workload's pods of one pod set on one spot.
type DomainAssignment struct {
	*LeafUsage
	Pods     int32
	Topology *events.TopologyAssignment
}

// nodeCharge is what a Workload's reservation, or its claim, takes of the nodes at present.
type nodeCharge struct {
	reserve           *events.Admission
	present, promised bool
	domains           []DomainAssignment
}

// DomainAssignments returns the places of a Workload's claim, or else of its reservation.
func (w *Workload) DomainAssignments() []DomainAssignment { return w.nodeCharge.domains }

// TopologyAssigned returns the Workloads that have places, in no order.
func (s *State) TopologyAssigned() []*Workload { return slices.Collect(maps.Keys(s.assigned)) }

// Unplaced returns the Workloads whose delayed placement has failed so far, in no order.
func (s *State) Unplaced() []*Workload { return slices.Collect(maps.Keys(s.unplaced)) }

// ByHostname reports whether a topology assignment names nodes.
func ByHostname(l *events.TopologyAssignment) bool {
	return l != nil && len(l.Levels) == 1 && l.Levels[0] == events.HostnameLabel
}

// Delayed reports whether a reservation has a pod set that is yet to be placed.
func Delayed(r *events.Admission) bool {
	return r != nil && slices.ContainsFunc(r.PodSets, func(a events.PodSetAssignment) bool { return a.Delayed && a.Topology == nil })
}

func placed(r *events.Admission) bool {
	return r != nil && slices.ContainsFunc(r.PodSets, func(a events.PodSetAssignment) bool { return a.Topology != nil })
}

func (s *State) leafUsage(key leafKey) *LeafUsage {
	spot := s.leafUsages[key]
	if spot == nil {
		spot = &LeafUsage{key: key}
		s.leafUsages[key] = spot
	}
	return spot
}

func (s *State) pruneLeafUsage(spot *LeafUsage) {
	if len(spot.Workloads)+len(spot.Leaves) == 0 {
		delete(s.leafUsages, spot.key)
	}
}

// chargeNodes makes the spots agree with a Workload. As with quota, nothing else changes them.
func (s *State) chargeNodes(w *Workload) {
	var next nodeCharge
	if w.Charged() && placed(w.Admission) {
		next = nodeCharge{reserve: w.Admission, present: true, promised: w.ClaimedBy == 0}
	} else if !w.Charged() && w.QuotaClaim != nil && placed(&w.QuotaClaim.Admission) {
		next = nodeCharge{reserve: &w.QuotaClaim.Admission, promised: true}
	}
	if w.TopologyFailure != nil && w.KeepsQuota() {
		s.unplaced.add(w)
	}
	if len(s.unplaced) > 0 {
		if _, was := s.unplaced[w]; was || w.Draining() {
			s.nodeRoomChanged() // room is kept for those that have victims
		}
		if w.TopologyFailure == nil || !w.KeepsQuota() {
			delete(s.unplaced, w)
		}
	}
	if old := &w.nodeCharge; next.reserve == old.reserve && next.present == old.present && next.promised == old.promised {
		return
	}
	s.UsageVersion++
	s.bookDomains(w, -1)
	w.nodeCharge = next
	delete(s.assigned, w)
	if next.reserve != nil {
		s.assigned.add(w)
		w.nodeCharge.domains = s.domainsOf(next.reserve)
	}
	s.bookDomains(w, +1)
	s.nodeRoomChanged()
}

func (s *State) domainsOf(r *events.Admission) (seats []DomainAssignment) {
	for _, a := range r.PodSets {
		if a.Topology == nil {
			continue
		}
		for _, d := range a.Topology.Domains {
			key := leafKey{a.Topology.Flavor, d.Path}
			if ByHostname(a.Topology) {
				key.flavor = ""
			}
			seats = append(seats, DomainAssignment{s.leafUsage(key), d.Count, a.Topology})
		}
	}
	return seats
}

func (s *State) bookDomains(w *Workload, sign int64) {
	for _, seat := range w.nodeCharge.domains {
		for basis, counts := range [...]bool{Current: w.nodeCharge.present, AfterPreemptions: w.nodeCharge.promised} {
			if counts {
				s.addAll(&seat.Used[basis], seat.Topology.PerPod, sign*int64(seat.Pods))
			}
		}
		noteChanged(seat.Leaves...)
		if seat.Workloads == nil {
			seat.Workloads = set[*Workload]{}
		}
		seat.Workloads.add(w)
		if sign < 0 {
			delete(seat.Workloads, w)
			s.pruneLeafUsage(seat.LeafUsage)
		}
	}
}

// PerPod returns what one pod of a pod set takes of its node: its own requests,
// whatever quota is charged for, and one of the node's pods.
func (s *State) PerPod(w *Workload, podSet int) (amounts []events.Quantity) {
	pod := &w.Spec.PodSets[podSet].Pod
	requests := s.podRules(w.Namespace).requests(pod, s.overhead(pod))
	requests["pods"] = exactOf(events.Quantity{Value: 1})
	for _, name := range requests.names() {
		if value := requests[name].ceil(); value > 0 {
			amounts = append(amounts, events.Quantity{Resource: name, Value: value})
		}
	}
	return amounts
}

// PodRequests returns what a pod that exists requests, given its spec with all defaults.
func PodRequests(pod *events.Pod) (amounts []events.Quantity) {
	requests := new(podRules).requests(pod, pod.Overhead)
	for _, name := range requests.names() {
		amounts = append(amounts, events.Quantity{Resource: name, Value: requests[name].ceil()})
	}
	return amounts
}

// adopted completes the topology assignments of a reservation that was found in a status.
func (s *State) adopted(w *Workload, r *events.Admission) *events.Admission {
	if !placed(r) {
		return r
	}
	own := &events.Admission{ClusterQueue: r.ClusterQueue, PodSets: slices.Clone(r.PodSets)}
	for i := range own.PodSets {
		a := &own.PodSets[i]
		if podSet := w.PodSet(a.Name); a.Topology != nil && podSet >= 0 {
			a.Topology = &events.TopologyAssignment{Levels: a.Topology.Levels, Domains: a.Topology.Domains, Flavor: s.PlacingFlavor(a), PerPod: s.PerPod(w, podSet)}
		}
	}
	return own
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

func (s *State) relocate(w *Workload, d *events.Relocate) error {
	if w.Admission == nil {
		return errors.New("there is no reservation to place")
	}
	next := &events.Admission{ClusterQueue: w.Admission.ClusterQueue, PodSets: slices.Clone(w.Admission.PodSets)}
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
	w.Admission, w.TopologyFailure = next, nil
	return nil
}

func vacated(l events.TopologyAssignment, places events.Domains) *events.TopologyAssignment {
	less := map[string]int32{}
	for _, d := range places {
		less[d.Path] += d.Count
	}
	all := l.Domains
	l.Domains = nil
	for _, d := range all {
		d.Count -= less[d.Path]
		if d.Count > 0 {
			l.Domains = append(l.Domains, d)
		}
	}
	return &l
}
