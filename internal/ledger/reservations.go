package ledger

import (
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// ReservationPhase is where a Reservation stands.
type ReservationPhase string

// The phases. A Reservation is in force in the first two.
const (
	ReservationUpcoming ReservationPhase = "Upcoming"
	ReservationActive   ReservationPhase = "Started"
	ReservationEnded    ReservationPhase = "Ended"

	ReservationOfNobody    ReservationPhase = "NotFound"       // its ClusterQueue or cohort does not exist
	ReservationNotCovered  ReservationPhase = "NotCovered"     // that has no entry for Lacking in the flavor
	ReservationTooLarge    ReservationPhase = "ExceedsQuota"   // there is less of Lacking in all
	ReservationOverlapping ReservationPhase = "OverlapsOthers" // the Earlier ones leave less of Lacking
)

// Reservation is what follows from a Reservation object, the cohort trees and the time. It is replaced, never changed.
type Reservation struct {
	Name  string
	Spec  *events.Reservation
	Phase ReservationPhase
	// These are in the log's time.
	Made, Start, End events.Time
	// Node is its ClusterQueue or cohort, or nil.
	Node *quota.Node
	// Quota is what it keeps, for each resource. It is nil unless it is in force.
	Quota []quota.Reserved

	// Lacking is the resource that keeps it from being in force, and the most that it could have of that.
	Lacking events.Quantity
	Earlier []string

	uid events.UID
}

// InForce reports whether a Reservation keeps quota, now or later.
func (r *Reservation) InForce() bool { return r.Quota != nil }

// In returns what a Reservation keeps of a FlavorResource, or nil.
func (r *Reservation) In(fr quota.FlavorResource) *quota.Reserved {
	for i := range r.Quota {
		if r.Quota[i].Account.FlavorResource == fr {
			return &r.Quota[i]
		}
	}
	return nil
}

// reservationIndex is derived anew when a Reservation or a tree changes, and when a Reservation starts or ends.
type reservationIndex struct {
	byUID   map[events.UID]*Reservation
	inForce map[*quota.Node][]*Reservation // by root, the oldest first
	stale   bool
	// It is good from one time until another, or 0, while the API server's clock is as far off as this.
	from, until events.Time
	skew        events.Duration
}

// Reservation returns what follows from a Reservation object as of the last cycle, or nil if its spec is invalid.
func (s *State) Reservation(uid events.UID) *Reservation { return s.reserved.byUID[uid] }

// ReservationsIn returns those that are in force in the tree of a root, the oldest first. The caller must not change the slice.
func (s *State) ReservationsIn(root *quota.Node) []*Reservation { return s.reserved.inForce[root] }

// NextReservationTime returns when the next Reservation starts or ends, or 0.
func (s *State) NextReservationTime() events.Time { return s.reserved.until }

// followReservations puts those in force that their trees can honour, in the order in which they were made.
func (s *State) followReservations() {
	old, now := s.reserved, s.SureNow()
	if !s.HasReservations() && old.byUID == nil {
		return
	}
	if !old.stale && old.skew == material(s.Skew) && old.from <= now && (old.until == 0 || now < old.until) {
		return
	}
	s.reserved = reservationIndex{from: now, skew: material(s.Skew)}
	if s.HasReservations() {
		s.reserved.byUID, s.reserved.inForce = map[events.UID]*Reservation{}, map[*quota.Node][]*Reservation{}
	}
	for _, o := range s.Reservations() {
		r := s.judgeReservation(o, now)
		s.reserved.byUID[o.UID] = r
		if r.InForce() {
			s.reserved.inForce[r.Node.Root] = append(s.reserved.inForce[r.Node.Root], r)
		}
		for _, at := range []events.Time{r.Start, r.End} {
			if at > now && (s.reserved.until == 0 || at < s.reserved.until) {
				s.reserved.until = at
			}
		}
		s.markObject(o)
	}
	for root := range old.inForce {
		s.reserveIn(root)
	}
	for root := range s.reserved.inForce {
		s.reserveIn(root)
	}
}

func (s *State) reserveIn(root *quota.Node) {
	var all []quota.Reserved
	for _, r := range s.ReservationsIn(root) {
		all = append(all, r.Quota...)
	}
	root.SetReserved(all)
	s.SpecVersion++
	for cq := range QueuesIn(root) {
		s.markQueue(cq)
		s.markShares(&cq.Node)
	}
}

func (s *State) judgeReservation(o *Object, now events.Time) *Reservation {
	spec := o.Reservation
	r := &Reservation{
		Name: o.Name, Spec: spec, Node: s.ReservationNode(spec), uid: o.UID,
		Made: s.FromCluster(o.Created), Start: s.FromCluster(spec.Start), End: s.FromCluster(spec.End),
	}
	switch {
	case r.End <= now:
		r.Phase = ReservationEnded
		return r
	case r.Node == nil:
		r.Phase = ReservationOfNobody
		return r
	}
	var kept []quota.Reserved
	for _, q := range spec.Resources {
		fr := quota.FlavorResource{Flavor: spec.Flavor, Resource: q.Resource}
		if !covers(r.Node, fr) {
			r.Phase, r.Lacking = ReservationNotCovered, events.Quantity{Resource: q.Resource}
			return r
		}
		next := quota.Reserved{
			Account: r.Node.Account(fr), Amount: quota.AmountOf(q.Value), Start: r.Start, End: r.End, Active: r.Start <= now,
		}
		if !s.honours(r, next, now) {
			return r
		}
		kept = append(kept, next)
	}
	r.Quota, r.Phase = kept, ReservationUpcoming
	if r.Start <= now {
		r.Phase = ReservationActive
	}
	return r
}

// covers goes by the specs, since an account outlasts its entry while work holds some of it.
func covers(n *quota.Node, fr quota.FlavorResource) bool {
	if n.Account(fr) == nil {
		return false
	}
	listed := slices.ContainsFunc(n.Groups(), func(g events.ResourceGroup) bool {
		return slices.Contains(g.Resources, fr.Resource) &&
			slices.ContainsFunc(g.Flavors, func(f events.FlavorQuota) bool { return f.Flavor == fr.Flavor })
	})
	return listed || slices.ContainsFunc(n.Children, func(child *quota.Node) bool { return covers(child, fr) })
}

// honours reports whether a tree has room for what a Reservation keeps of one resource, and else notes why not.
// A queue's may come from the whole tree. A cohort can keep empty only what is beneath it.
func (s *State) honours(r *Reservation, next quota.Reserved, now events.Time) bool {
	for a := next.Account; a != nil; a = a.Parent {
		if a.Parent != nil && r.Node.IsQueue() {
			continue
		}
		rivals := slices.DeleteFunc(slices.Clone(s.ReservationsIn(r.Node.Root)), func(other *Reservation) bool {
			counts := a.Parent == nil || (!other.Node.IsQueue() && a.Node.Contains(other.Node))
			return !counts || other.In(a.FlavorResource) == nil || other.End <= r.Start || r.End <= other.Start
		})
		most, names := peak(rivals, a.FlavorResource, max(r.Start, now))
		switch total := a.Total(); {
		case total.Less(next.Amount):
			r.Phase, r.Lacking = ReservationTooLarge, events.Quantity{Resource: a.Resource, Value: total.Int64()}
			return false
		case total.Sub(most).Less(next.Amount):
			r.Phase, r.Earlier = ReservationOverlapping, names
			r.Lacking = events.Quantity{Resource: a.Resource, Value: total.Sub(most).Positive().Int64()}
			return false
		}
	}
	return true
}

// peak returns the most that some Reservations keep at once from a time on, and which do then.
func peak(all []*Reservation, fr quota.FlavorResource, from events.Time) (most quota.Amount, names []string) {
	for _, latest := range all {
		var sum quota.Amount
		var together []string
		for _, r := range all {
			if at := max(latest.Start, from); r.Start <= at && at < r.End {
				sum, together = sum.Add(r.In(fr).Amount), append(together, r.Name)
			}
		}
		if most.Less(sum) {
			most, names = sum, together
		}
	}
	return most, names
}

// ShortOf returns how much of what a Reservation keeps is taken by other work, in a view of a time at which it holds.
// A shortfall is the queues' before it is a cohort's, whose quota stays empty if any does, and the later Reservation's first.
func (s *State) ShortOf(r *Reservation, kept quota.Reserved, view *quota.View) quota.Amount {
	left, borne := view.Shortfall(kept.Account), map[*quota.Account]quota.Amount{}
	for _, queues := range []bool{true, false} {
		for _, other := range slices.Backward(s.ReservationsIn(r.Node.Root)) {
			its := other.In(kept.Account.FlavorResource)
			if its == nil || other.Node.IsQueue() != queues || !view.Holding(*its) {
				continue
			}
			part := left
			for _, most := range []quota.Amount{its.Amount, view.Idle(its.Account).Sub(borne[its.Account])} {
				if most.Less(part) {
					part = most
				}
			}
			if other == r {
				return part
			}
			left, borne[its.Account] = left.Sub(part), borne[its.Account].Add(part)
		}
	}
	return quota.Amount{}
}

// Shortfall returns how much of a Reservation other work holds: now or, before its start, then if that runs to its limits.
func (s *State) Shortfall(r *Reservation) (short []events.Quantity) {
	view := &quota.View{Basis: quota.Current}
	if r.Phase == ReservationUpcoming {
		view = &quota.View{Basis: quota.AfterPreemptions, At: r.Start}
	}
	for _, kept := range r.Quota {
		if amount := s.ShortOf(r, kept, view); amount != (quota.Amount{}) {
			short = append(short, events.Quantity{Resource: kept.Account.Resource, Value: amount.Int64()})
		}
	}
	return short
}

// markReservationsIn notes that the shortfalls in a tree may have changed.
func (s *State) markReservationsIn(root *quota.Node) {
	if s.Changes == nil {
		return
	}
	for _, r := range s.ReservationsIn(root) {
		s.Changes.Objects.add(r.uid)
	}
}
