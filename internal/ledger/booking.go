package ledger

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger/nodes"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// Booking returns Status.Booking.
func (w *Workload) Booking() *events.Booking {
	if w.Status == nil {
		return nil
	}
	return w.Status.Booking
}

// BookedAt returns Status.BookedAt.
func (w *Workload) BookedAt() events.Time {
	if w.Status == nil {
		return 0
	}
	return w.Status.BookedAt
}

// BookedUses returns the quota that is kept for a booked Workload.
func (w *Workload) BookedUses() []quota.Use { return w.uses(&w.Booking().Admission, nil) }

// BookingOrder compares booked Workloads. Whoever comes first is the senior, and does not give way to the other.
func BookingOrder(a, b *Workload) int {
	return cmp.Or(
		cmp.Compare(b.EffectivePriority(), a.EffectivePriority()),
		cmp.Compare(a.Booking().Rank, b.Booking().Rank),
		cmp.Compare(a.ID, b.ID),
	)
}

// Booked returns all booked Workloads, in BookingOrder.
func (s *State) Booked() []*Workload { return slices.SortedFunc(maps.Keys(s.booked), BookingOrder) }

// HasBookings reports whether any Workload is booked.
func (s *State) HasBookings() bool { return len(s.booked) > 0 }

// PlacesOf returns the domains that an admission would add for a Workload, as far as they exist.
func (s *State) PlacesOf(w *Workload, admission *events.Admission) (domains []nodes.DomainAssignment, all bool) {
	all = true
	for i := range admission.PodSets {
		podSet := &admission.PodSets[i]
		if podSet.Topology == nil {
			continue
		}
		s.TopologyTree(podSet.Topology.Flavor) // its leaves exist only once it is built
		for _, d := range w.AddedPlaces(podSet) {
			if usage := s.Nodes.UsageOf(podSet.Topology, d.Path); usage != nil && len(usage.Leaves) > 0 {
				domains = append(domains, nodes.DomainAssignment{LeafUsage: usage, Pods: d.Count, Topology: podSet.Topology})
			} else {
				all = false
			}
		}
	}
	return domains, all
}

func (s *State) bookWorkload(w *Workload, d *events.Booking) error {
	if w.Bucket == nil {
		return errors.New("only a queued Workload can be booked")
	}
	s.setBooking(w, d)
	return nil
}

// setBooking takes nil for none. A reindex must follow.
func (s *State) setBooking(w *Workload, booking *events.Booking) {
	for _, b := range []*events.Booking{w.Booking(), booking} {
		if b != nil && placed(&b.Admission) {
			s.nodeRoomChanged() // other trees keep off its nodes if they can
		}
	}
	w.Status.Booking, w.Status.BookedAt = booking, 0
	if booking != nil {
		w.Status.BookedAt = s.Now
	}
	s.markQueue(w.Queue.ClusterQueue)
}

// indexBooking ends what lasts only while a Workload waits to start, and lists a booked one in its ClusterQueue.
func (s *State) indexBooking(w *Workload, queued bool) {
	if w.Status == nil {
		return
	}
	if w.Admitted().True || (w.Admission() == nil && w.QuotaClaim() == nil) {
		w.Status.EndsBy = 0
	}
	cq := w.Queue.ClusterQueue
	if b := w.Booking(); b != nil && (!queued || b.Admission.ClusterQueue != cq.Name) {
		s.setBooking(w, nil)
	}
	if last := s.booked[w]; last != nil {
		last.Booked = slices.DeleteFunc(last.Booked, func(other *Workload) bool { return other == w })
		if len(last.Booked) == 0 {
			last.Booked = nil
		}
		delete(s.booked, w)
		s.markQueue(last) // its job may have another limit
	}
	if w.Booking() != nil {
		cq.Booked = append(cq.Booked, w)
		slices.SortFunc(cq.Booked, BookingOrder)
		s.booked[w] = cq
	}
}

// shiftBooking moves the times that lie ahead as far as the time at which they were set.
func (x shift) shiftBooking(c *WorkloadStatus) {
	c.EndsBy = moved(c.EndsBy, x.by)
	before := c.BookedAt
	x.move(&c.BookedAt)
	if c.Booking != nil && c.BookedAt != before {
		booking := *c.Booking // the decision has it too
		booking.Start = moved(booking.Start, c.BookedAt.Sub(before))
		c.Booking = &booking
	}
}
