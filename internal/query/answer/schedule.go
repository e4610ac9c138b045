package answer

import (
	"cmp"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
	"github.com/docket-queue/docket/internal/query"
)

// schedule lists all bookings, and the Reservations that have not ended.
func (r Reader) schedule() (all query.Schedule) {
	for _, w := range r.State.Booked() {
		all.Bookings = append(all.Bookings, r.booking(w))
	}
	for _, o := range r.State.All(events.KindReservation, "") {
		switch reservation := r.State.Reservation(o.UID); {
		case reservation == nil:
			all.Reservations = append(
				all.Reservations,
				query.Reservation{Name: o.Name, Message: "Its spec is invalid; its status says why"},
			)
		case reservation.Phase != ledger.ReservationEnded:
			all.Reservations = append(all.Reservations, r.reservation(reservation))
		}
	}
	return byStart(all)
}

// waitedFor lists the bookings and Reservations that a Workload's reason for waiting names.
func (r Reader) waitedFor(w *ledger.Workload) (named query.Schedule) {
	if w.Bucket == nil || w.Bucket.Wait == nil {
		return named
	}
	rejections, root := w.Bucket.Wait.Rejections, w.Queue.ClusterQueue.Root
	for _, booked := range r.State.Booked() {
		if booked != w && slices.ContainsFunc(rejections, func(x events.FlavorRejection) bool { return x.Booked == booked.ID }) {
			named.Bookings = append(named.Bookings, r.booking(booked))
		}
	}
	for _, reservation := range r.State.ReservationsIn(root) {
		if slices.ContainsFunc(
			rejections,
			func(x events.FlavorRejection) bool { return namesReservation(x) && x.For == reservation.Name },
		) {
			named.Reservations = append(named.Reservations, r.reservation(reservation))
		}
	}
	return byStart(named)
}

func namesReservation(r events.FlavorRejection) bool {
	return r.Cause == events.RejectedInUse || r.Cause == events.RejectedReserved ||
		r.Cause == events.RejectedReservedLater || r.Cause == events.RejectedUntilReserved
}

func byStart(s query.Schedule) query.Schedule {
	order := func(a, b events.Time) int { return cmp.Compare(cmp.Or(a, quota.Forever), cmp.Or(b, quota.Forever)) }
	slices.SortStableFunc(s.Bookings, func(a, b query.Booking) int { return order(a.Start, b.Start) })
	slices.SortStableFunc(s.Reservations, func(a, b query.Reservation) int { return order(a.Start, b.Start) })
	return s
}

func (r Reader) booking(w *ledger.Workload) query.Booking {
	b := w.Booking()
	item := query.Booking{ClusterQueue: b.Admission.ClusterQueue, Start: b.Start, Quota: amounts(w.BookedUses())}
	if r.Viewer.Sees(w.Namespace) {
		item.Job = new(RefOf(w.Principal()))
	}
	if b.Start != 0 {
		item.Start = ledger.NextSecond(b.Start)
		if limit := w.RunLimit(); limit != 0 && w.Replaced() == nil {
			item.End = item.Start.Add(limit)
		}
	}
	return item
}

func (r Reader) reservation(reservation *ledger.Reservation) query.Reservation {
	spec := reservation.Spec
	inFlavor := func(quantities []events.Quantity) (list []query.Amount) {
		for _, q := range quantities {
			list = append(
				list,
				query.Amount{Flavor: spec.Flavor, Resource: q.Resource, Quantity: quantity(q.Resource, quota.AmountOf(q.Value))},
			)
		}
		return list
	}
	return query.Reservation{
		Name: reservation.Name, ClusterQueue: spec.ClusterQueue, Cohort: spec.Cohort, Quota: inFlavor(spec.Resources),
		Start: reservation.Start, End: reservation.End, InForce: reservation.InForce(),
		Shortfall: inFlavor(r.State.Shortfall(reservation)), Message: explain.Reservation(r.State, reservation),
	}
}
