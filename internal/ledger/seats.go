package ledger

import (
	"errors"
	"maps"
	"slices"

	"github.com/docket-queue/docket/events"
)

// Spot is what usage of nodes is counted on: a hostname, which all flavors share,
// or else a leaf of one flavor.
type Spot struct {
	Used   [2]Vector // by Basis
	Seated set[*Workload]
	Leaves []*Domain // in the terrains that are built

	key spotKey
}

type spotKey struct{ flavor, path string }

// Path returns the spot's path, as a layout has it.
func (spot *Spot) Path() string { return spot.key.path }

// Seat is a Workload's pods of one pod set on one spot.
type Seat struct {
	*Spot
	Pods   int32
	Layout *events.Layout
}

// seating is what a Workload's reservation, or its claim, takes of the nodes at present.
type seating struct {
	reserve           *events.Reserve
	present, promised bool
	seats             []Seat
}

// Seats returns the places of a Workload's claim, or else of its reservation.
func (w *Workload) Seats() []Seat { return w.seating.seats }

// Seated returns the Workloads that have places, in no order.
func (s *State) Seated() []*Workload { return slices.Collect(maps.Keys(s.seated)) }

// Unplaced returns the Workloads whose delayed placement has failed so far, in no order.
func (s *State) Unplaced() []*Workload { return slices.Collect(maps.Keys(s.unplaced)) }

// ByHost reports whether a layout names nodes.
func ByHost(l *events.Layout) bool {
	return l != nil && len(l.Levels) == 1 && l.Levels[0] == events.HostnameLabel
}

// Delayed reports whether a reservation has a pod set that is yet to be placed.
func Delayed(r *events.Reserve) bool {
	return r != nil && slices.ContainsFunc(r.PodSets, func(a events.Assignment) bool { return a.Delayed && a.Layout == nil })
}

func placed(r *events.Reserve) bool {
	return r != nil && slices.ContainsFunc(r.PodSets, func(a events.Assignment) bool { return a.Layout != nil })
}

func (s *State) spot(key spotKey) *Spot {
	spot := s.spots[key]
	if spot == nil {
		spot = &Spot{key: key}
		s.spots[key] = spot
	}
	return spot
}

func (s *State) pruneSpot(spot *Spot) {
	if len(spot.Seated)+len(spot.Leaves) == 0 {
		delete(s.spots, spot.key)
	}
}

// seat makes the spots agree with a Workload. As with quota, nothing else changes them.
func (s *State) seat(w *Workload) {
	var next seating
	if w.Charged() && placed(w.Reservation) {
		next = seating{reserve: w.Reservation, present: true, promised: w.ClaimedBy == 0}
	} else if !w.Charged() && w.Claim != nil && placed(&w.Claim.Reserve) {
		next = seating{reserve: &w.Claim.Reserve, promised: true}
	}
	if w.Unplaced != nil && w.Holds() {
		s.unplaced.add(w)
	}
	if len(s.unplaced) > 0 {
		if _, was := s.unplaced[w]; was || w.Draining() {
			s.groundChanged() // room is kept for those that have victims
		}
		if w.Unplaced == nil || !w.Holds() {
			delete(s.unplaced, w)
		}
	}
	if old := &w.seating; next.reserve == old.reserve && next.present == old.present && next.promised == old.promised {
		return
	}
	s.Stakes++
	s.bookSeats(w, -1)
	w.seating = next
	if delete(s.seated, w); next.reserve != nil {
		s.seated.add(w)
		w.seating.seats = s.seatsOf(next.reserve)
	}
	s.bookSeats(w, +1)
	s.groundChanged()
}

func (s *State) seatsOf(r *events.Reserve) (seats []Seat) {
	for _, a := range r.PodSets {
		if a.Layout == nil {
			continue
		}
		for _, d := range a.Layout.Domains {
			key := spotKey{a.Layout.Flavor, d.Path}
			if ByHost(a.Layout) {
				key.flavor = ""
			}
			seats = append(seats, Seat{s.spot(key), d.Count, a.Layout})
		}
	}
	return seats
}

func (s *State) bookSeats(w *Workload, sign int64) {
	for _, seat := range w.seating.seats {
		for basis, counts := range [...]bool{Present: w.seating.present, Promised: w.seating.promised} {
			if counts {
				s.addAll(&seat.Used[basis], seat.Layout.PerPod, sign*int64(seat.Pods))
			}
		}
		if noteChanged(seat.Leaves...); seat.Seated == nil {
			seat.Seated = set[*Workload]{}
		}
		if seat.Seated.add(w); sign < 0 {
			delete(seat.Seated, w)
			s.pruneSpot(seat.Spot)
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

// adopted completes the layouts of a reservation that was found in a status.
func (s *State) adopted(w *Workload, r *events.Reserve) *events.Reserve {
	if !placed(r) {
		return r
	}
	own := &events.Reserve{ClusterQueue: r.ClusterQueue, PodSets: slices.Clone(r.PodSets)}
	for i := range own.PodSets {
		a := &own.PodSets[i]
		if podSet := w.PodSet(a.Name); a.Layout != nil && podSet >= 0 {
			a.Layout = &events.Layout{Levels: a.Layout.Levels, Domains: a.Layout.Domains, Flavor: s.PlacingFlavor(a), PerPod: s.PerPod(w, podSet)}
		}
	}
	return own
}

// PlacingFlavor returns the one of a pod set's flavors that has a Topology, or "".
func (s *State) PlacingFlavor(a *events.Assignment) string {
	for _, c := range a.Charges {
		if flavor := s.Flavor(c.Flavor); flavor != nil && flavor.Topology != "" {
			return c.Flavor
		}
	}
	return ""
}

func (s *State) relocate(w *Workload, d *events.Relocate) error {
	if w.Reservation == nil {
		return errors.New("there is no reservation to place")
	}
	next := &events.Reserve{ClusterQueue: w.Reservation.ClusterQueue, PodSets: slices.Clone(w.Reservation.PodSets)}
	for _, move := range d.PodSets {
		i := slices.IndexFunc(next.PodSets, func(a events.Assignment) bool { return a.Name == move.PodSet })
		switch {
		case i < 0 || (move.Layout == nil && next.PodSets[i].Layout == nil):
			return errors.New("there is no such pod set to move")
		case move.Layout != nil:
			next.PodSets[i].Layout = move.Layout
		default:
			next.PodSets[i].Layout = vacated(*next.PodSets[i].Layout, move.Vacate)
		}
	}
	w.Reservation, w.Unplaced = next, nil
	return nil
}

func vacated(l events.Layout, places events.Domains) *events.Layout {
	less := map[string]int32{}
	for _, d := range places {
		less[d.Path] += d.Count
	}
	all := l.Domains
	l.Domains = nil
	for _, d := range all {
		if d.Count -= less[d.Path]; d.Count > 0 {
			l.Domains = append(l.Domains, d)
		}
	}
	return &l
}
