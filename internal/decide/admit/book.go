package admit

import (
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// Each booking is planned around those before it, and is checked in each pass. So their number is bounded,
// and a job that is due beyond the bounds is booked when one of those ahead of it has started. Until then unbooked.go keeps its quota.
const (
	// A cohort tree in which at most shortBacklog wait books all that are due, up to allBookings.
	shortBacklog = 1000
	allBookings  = 32
	// bookingDepth is how many Workloads of a queue are booked for a flavor in any case. On real traces, more make no schedule better.
	bookingDepth = 4
	// treeBookings is how many a cohort tree has before the depth is one. So many queues cost little, and each gets its turn.
	treeBookings = 16
	// maxBookings bounds a queue's bookings over all flavors and priorities.
	maxBookings = 64
)

// wantsBooking reports whether a Workload that waits for a reason is due for a booking, if it can ever start.
func wantsBooking(w *ledger.Workload, reason *events.Reason) bool {
	return w.Queue.ClusterQueue.Backfills() && reason.Cause == events.WaitNoFit && w.Booking() == nil && w.Due() &&
		!reason.Scavenges && slices.ContainsFunc(reason.Rejections, passes)
}

// AwaitsBooking reports whether a Workload would be booked if there were fewer bookings ahead of it.
func AwaitsBooking(s *ledger.State, w *ledger.Workload) bool {
	if w.Bucket == nil || w.Bucket.Wait == nil || !wantsBooking(w, w.Bucket.Wait) {
		return false
	}
	behindUnbooked := func(r events.FlavorRejection) bool {
		return r.Cause == events.RejectedKeptAhead && r.For == w.Queue.ClusterQueue.Name
	}
	return slices.ContainsFunc(w.Bucket.Wait.Rejections, behindUnbooked) ||
		!passWithKeeps(s, w.Queue.ClusterQueue.Root).withinBookingBounds(w, w.Bucket.Wait)
}

// withinBookingBounds reports whether there may be a further booking, for a Workload that waits for a reason.
func (p *pass) withinBookingBounds(w *ledger.Workload, reason *events.Reason) bool {
	cq := w.Queue.ClusterQueue
	if len(cq.Booked) >= maxBookings {
		return false
	}
	awaits := func(c events.Charge) bool {
		return slices.ContainsFunc(reason.Rejections, func(r events.FlavorRejection) bool { return r.Flavor == c.Flavor && passes(r) })
	}
	ahead := 0
	for _, other := range cq.Booked {
		competes := slices.ContainsFunc(other.Booking().Admission.PodSets, func(a events.PodSetAssignment) bool {
			return slices.ContainsFunc(a.Charges, awaits)
		})
		if competes && other.EffectivePriority() >= w.EffectivePriority() {
			ahead++
		}
	}
	inTree := func(k *keep) bool { return k.root == cq.Root }
	return ahead == 0 || (ahead < bookingDepth && p.fewerBookings(treeBookings, inTree)) ||
		(p.fewerBookings(allBookings, inTree) && hasShortBacklog(cq.Root))
}

func hasShortBacklog(root *quota.Node) bool {
	waiting := 0
	for cq := range ledger.QueuesIn(root) {
		for bucket := range cq.Buckets {
			waiting += len(bucket.Members())
			if waiting > shortBacklog {
				return false
			}
		}
	}
	return true
}

// fewerBookings reports whether fewer than n bookings pass a test.
func (p *pass) fewerBookings(n int, counts func(*keep) bool) bool {
	for i := 0; i < len(p.keeps) && n > 0; i++ {
		if k := p.keeps[i]; k.booking != nil && counts(k) {
			n--
		}
	}
	return n > 0
}

// passes reports whether waiting can end a rejection.
func passes(r events.FlavorRejection) bool {
	return r.Cause == events.RejectedNodesInUse || r.Cause == events.RejectedNodesBooked ||
		(r.Cause != events.RejectedCapacity && slices.Contains(shortages, r.Cause))
}

// proposeBooking returns the proposal to book a request that was tried in vain, or nil.
func (p *pass) proposeBooking(q *queueState, r *ledger.Request, reason *events.Reason) *proposal {
	w := r.Workload
	if !wantsBooking(w, reason) || !p.mayBook(q, w, reason) {
		return nil
	}
	a := p.bookingPlanner(w, allJuniors)
	booking := a.book()
	if booking == nil {
		return nil
	}
	for _, other := range bookedIn(p.s, a.cq.Root) {
		booking.Rank = max(booking.Rank, other.Booking().Rank+1)
	}
	proposed := a.proposal()
	proposed.books = booking
	return proposed
}

// bookingPlanner leaves out the keeps that last only for the pass, since a booking outlasts them.
func (p *pass) bookingPlanner(w *ledger.Workload, juniorsBefore events.Time) *assigner {
	a := p.planner(w, juniorsBefore)
	a.kept.keeps = slices.DeleteFunc(a.kept.keeps, func(k *keep) bool { return k.keeper != nil && k.booking == nil })
	return a
}

// book returns the booking of the earliest start, or one with no time, or nil if no end of running work would help.
func (a *assigner) book() *events.Booking {
	start := a.earliest(anyTime)
	switch {
	case start == quota.NoEnd && a.assign(&fitAt{start: start}) == nil:
		return &events.Booking{Admission: *a.proposal().admission}
	case start == quota.NoEnd || a.w.EndAfter(start) <= start: // an elastic job would end before it could grow
		return nil
	}
	return &events.Booking{Admission: *a.proposal().admission, Start: start}
}
