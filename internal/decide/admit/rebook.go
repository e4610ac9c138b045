package admit

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide/preempt"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

const (
	// A booking moves to an earlier time only if that cuts its wait by one part in rebookParts, and by
	// leastGain. So it moves at most some dozens of times, however many jobs end before their limits.
	rebookParts = 8
	leastGain   = 5 * events.Second
	// searchedNodes is among how many nodes each pass looks for places that are free sooner. That takes
	// several placements, so in a larger cluster a booking moves sooner only on the places that it has.
	searchedNodes = 512
)

// reviewBookings ends the bookings that cannot be met, and moves those that no longer hold or can be much sooner.
// The seniors go first, and are never moved for a junior.
func (p *pass) reviewBookings(roots []*quota.Node) {
	for _, root := range roots {
		booked := bookedIn(p.s, root)
		for i, w := range booked {
			p.cycle.Consider(w)
			d := p.reviewBooking(w)
			if d == nil || p.cycle.Full() {
				continue
			}
			if d.Book != nil && (slices.ContainsFunc(booked[:i], p.startsEarly) || p.keepForNow(w)) {
				break
			}
			p.decide(*d)
			p.loadKeeps(roots...)
		}
	}
	p.cycle.Consider(nil)
}

// reviewBooking returns the decision that a booking calls for, or nil.
func (p *pass) reviewBooking(w *ledger.Workload) *events.Decision {
	unbook := func(reason events.UnbookReason) *events.Decision {
		return &events.Decision{Workload: w.ID, Unbook: &events.Unbook{Reason: reason}}
	}
	old := w.Booking()
	p.wakeAt(old.Start) // from then on it gives way to no junior
	var next *events.Booking
	switch {
	case !w.Queue.ClusterQueue.Backfills():
		return unbook(events.UnbookedNoPolicy)
	case p.s.Scavenges(w), inadmissible(p.s, w) != nil:
		return unbook(events.UnbookedUnmet)
	case w.QuotaClaim() != nil:
		return nil
	case p.bookingHolds(w):
		next = p.sooner(w)
	default:
		next = p.rebook(w)
		if next == nil {
			return unbook(events.UnbookedUnmet)
		}
	}
	if next == nil || (next.Start == old.Start && reflect.DeepEqual(next.Admission, old.Admission)) {
		return nil
	}
	next.Rank = old.Rank
	return &events.Decision{Workload: w.ID, Book: next}
}

// rebook returns a booking in place of one that no longer holds, or nil. It puts off its juniors only to keep its own time.
func (p *pass) rebook(w *ledger.Workload) *events.Booking {
	a := p.bookingPlanner(w, allJuniors)
	if start := a.earliest(w.Booking().Start); start != quota.NoEnd && start < w.EndAfter(start) {
		return &events.Booking{Admission: *a.proposal().admission, Start: start}
	}
	return p.bookingPlanner(w, noJuniors).book()
}

// sooner returns a booking that is worth a decision in place of one that holds, or nil. What it must gain does
// not depend on the present time, so that time alone calls for no decision. Only the bookings
// that come first for their quota move, or one early end would move all of a cohort's.
func (p *pass) sooner(w *ledger.Workload) *events.Booking {
	own := p.keepOf(w)
	if own == nil || !p.fewerBookings(bookingDepth, func(k *keep) bool { return k.from < own.from && k.competesWith(own) }) {
		return nil
	}
	last := anyTime
	if start := w.Booking().Start; start != 0 {
		last = start.Add(-max(start.Sub(w.BookedAt())/rebookParts, leastGain))
	}
	next := &events.Booking{Admission: w.Booking().Admission}
	if own.places != nil && p.s.Nodes.Len() > searchedNodes {
		next.Start = p.asBooked(w, allJuniors).earliestAsBooked(own.places, last)
	} else {
		a := p.bookingPlanner(w, allJuniors)
		next.Start = a.earliest(last)
		next.Admission.PodSets = a.podSets
	}
	if next.Start == quota.NoEnd || w.EndAfter(next.Start) <= next.Start {
		return nil
	}
	return next
}

// startsEarly is keepForNow for a booking that gains too little to be moved. A junior that does move must not take its turn.
func (p *pass) startsEarly(w *ledger.Workload) bool {
	own := p.keepOf(w)
	return own != nil && fitsAll(&p.current, own.needs) && p.keepForNow(w)
}

// keepForNow spares the log a new booking for a Workload that can act in this pass, and keeps its quota until then.
// The logged booking binds others too, since the Workload may lose its turn, or take only a part of a growth.
func (p *pass) keepForNow(w *ledger.Workload) bool {
	if p.s.Blocked() {
		return false
	}
	proposed, _, _ := p.propose(&w.Request)
	if proposed == nil || proposed.reason != nil {
		return false
	}
	k := p.keepFor(w, proposed.admission, p.s.Now)
	k.booking = w.Booking()
	p.addKeep(k)
	return true
}

// asBooked returns an assigner with the flavors of a Workload's booking, or nil if it would now be charged otherwise.
func (p *pass) asBooked(w *ledger.Workload, juniorsBefore events.Time) *assigner {
	booked := &w.Booking().Admission
	a := p.bookingPlanner(w, juniorsBefore)
	if w.Booking().Start != 0 && juniorsBefore == noJuniors {
		// It was planned around these. Since then they may have come to keep more, which must not cost it its time.
		a.kept.keeps = slices.DeleteFunc(a.kept.keeps, func(k *keep) bool {
			return k.booking != nil && k.booking.Start == 0 && k.keeper.BookedAt() <= w.BookedAt()
		})
	}
	a.eligible = onlyFlavorsOf(booked)
	if a.assign(fitAlways{}) != nil || !sameCharges(a.podSets, booked.PodSets) {
		return nil
	}
	return a
}

// bookingHolds reports whether a booking's assignment fits at its time, after those of its seniors.
func (p *pass) bookingHolds(w *ledger.Workload) bool {
	b := w.Booking()
	a := p.asBooked(w, noJuniors)
	if a == nil {
		return false
	}
	start, needs := cmp.Or(b.Start, quota.NoEnd), a.needsSoFar()
	places, exist := p.s.PlacesOf(w, &b.Admission)
	holds := func(t *taker) bool {
		return exist && !slices.ContainsFunc(needs, func(need preempt.Need) bool { return t.firstFit(need, start, start) != start }) &&
			t.roomAt(start, places, a.placing.tasks, needs)
	}
	// It may have been planned without a claim's victims. They count again if the claim ends first, but they still stop.
	return holds(&a.kept) || (p.s.Now < b.Start && holds(a.kept.without(stoppingIn(a.cq.Root))))
}

// stoppingIn returns the Workloads of a tree that are stopping, and that no claim counts on.
func stoppingIn(root *quota.Node) (stopping []preempt.Victim) {
	for cq := range ledger.QueuesIn(root) {
		for _, v := range cq.Stopping {
			if v.ClaimedBy() == 0 && !v.Overdue() {
				stopping = append(stopping, preempt.Victim{Workload: v})
			}
		}
	}
	return stopping
}

// keepOf returns the keep of a Workload's booking, or nil.
func (p *pass) keepOf(w *ledger.Workload) *keep {
	if i := slices.IndexFunc(p.keeps, func(k *keep) bool { return k.keeper == w && k.booking != nil }); i >= 0 {
		return p.keeps[i]
	}
	return nil
}

// competesWith reports whether two keeps have a FlavorResource of one tree in common.
func (k *keep) competesWith(other *keep) bool {
	return k.root == other.root &&
		slices.ContainsFunc(k.needs, func(n preempt.Need) bool { return other.need(n.Account.FlavorResource) != nil })
}
