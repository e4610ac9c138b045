package admit

import (
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide/preempt"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// taker is a Workload that wants quota, with the keeps that it must leave room for.
type taker struct {
	p  *pass
	w  *ledger.Workload
	cq *ledger.ClusterQueue
	// keeps are those that bind it, in the order of their times.
	keeps []*keep
	// end is its End if it gets the quota now.
	end events.Time
	// gone count for nothing if it does, and back count again.
	gone []preempt.Victim
	back []*ledger.Workload
	// claimsStand means that no other claim's victim is supposed to be spared.
	claimsStand bool

	// slack is for how long its answers stay true: until it no longer ends in time for some keep.
	slack events.Duration
}

// Which of the bookings that were made after its own bind a booked Workload: those that begin before this.
const (
	noJuniors  events.Time = 0
	allJuniors             = quota.Forever
)

func (p *pass) taker(w *ledger.Workload, juniorsBefore events.Time) taker {
	t := taker{p: p, w: w, cq: w.Queue.ClusterQueue, slack: -1}
	if len(p.keeps) == 0 && !p.s.HasBookings() {
		return t
	}
	if w.Admission() != nil {
		t.cq, _ = w.Usage()
	}
	t.end, t.keeps = w.EndAfter(p.s.Now), make([]*keep, 0, len(p.keeps))
	for _, k := range p.keeps {
		if k.root == t.cq.Root && (k.binds(w, juniorsBefore) || p.disregards(k, w) || (k.keeper != w && p.s.Scavenges(w))) {
			t.keeps = append(t.keeps, k)
		}
	}
	return t
}

func (k *keep) binds(w *ledger.Workload, juniorsBefore events.Time) bool {
	switch {
	case k.keeper == nil:
		return true
	case k.keeper == w:
		return false
	case k.keeper.EffectivePriority() != w.EffectivePriority():
		return k.keeper.EffectivePriority() > w.EffectivePriority()
	case w.Booking() == nil: // among due jobs of several queues, the cohort's order says who is booked next
		return !k.due || !w.Due() || w.Queue.ClusterQueue == k.keeper.Queue.ClusterQueue
	case k.booking == nil:
		return false
	}
	return ledger.BookingOrder(k.keeper, w) < 0 || (k.booking.Start != 0 && k.from < juniorsBefore)
}

// disregards reports whether a booking was not planned around a senior's, as it is for quota of its own that the senior
// may not keep. Then it is the senior who gives way.
func (p *pass) disregards(k *keep, senior *ledger.Workload) bool {
	if k.booking == nil || k.booking.Start == 0 || k.keeper == senior || k.keeper.EffectivePriority() != senior.EffectivePriority() {
		return false
	}
	if b := senior.Booking(); b != nil && b.Start != 0 && b.Start <= p.s.Now {
		return false // or two that are late would wait for each other
	}
	cq := senior.Queue.ClusterQueue
	if p.scopeOf(cq).Contains(&k.keeper.Queue.ClusterQueue.Node) {
		return false
	}
	if k.holders == nil {
		unbound := func(other *keep) bool { return other.root != k.root || !other.binds(k.keeper, noJuniors) }
		t := taker{p: p, keeps: slices.DeleteFunc(slices.Clone(p.keeps), unbound)}
		for _, need := range k.needs {
			k.holders = append(k.holders, t.holderAt(k.from, k.keeper, need))
		}
	}
	return slices.ContainsFunc(k.holders, func(holder *quota.Node) bool { return holder != nil && !holder.Contains(&cq.Node) })
}

// without returns the taker for a job whose victims are gone.
func (t taker) without(victims []preempt.Victim) *taker {
	t.gone = slices.Concat(t.gone, victims)
	return &t
}

// usageAt returns the usage at a time, which is 0 for now, without the work that has ended by another.
// The view is good until the next call.
func (t *taker) usageAt(ended, at events.Time) *quota.View {
	view := &t.p.later
	view.Reset()
	view.Basis, view.At, view.ReservedAt = quota.AfterPreemptions, ended, max(at, t.p.s.SureNow())
	for _, v := range t.gone {
		if v.ChargedEnd() > ended {
			v.RemoveFrom(view)
		}
	}
	for _, w := range t.back {
		if w.End() > ended {
			view.Restore(w.QuotaCharge())
		}
	}
	return view
}

// viewAt returns the usage of a FlavorResource at a time, with some keeps served if they cover that time.
func (t *taker) viewAt(at events.Time, fr quota.FlavorResource, keeps []*keep) *quota.View {
	view := t.usageAt(at, at)
	for _, v := range t.victimsOf(keeps, at) {
		v.RemoveFrom(view)
	}
	for _, k := range keeps {
		if k.keeper != nil && k.from <= at && at < k.until {
			need := k.need(fr)
			view.AddWithinLimits(need.Account, need.Amount)
		}
	}
	return view
}

// keepsOf returns the keeps that have a say in a need that begins now. The list is good until the next call.
func (t *taker) keepsOf(need preempt.Need) []*keep { return t.keepsFrom(0, need) }

// keepsFrom is keepsOf for a need that begins at a time. Outside its scope, a keep has no say in a queue's own quota, nor
// in that of a cohort which the keeper is not in, unless a booking that has a say must fit beside it.
func (t *taker) keepsFrom(start events.Time, need preempt.Need) []*keep {
	if len(t.keeps) > 0 && t.withinReservation(start, need) {
		return slices.DeleteFunc(slices.Clone(t.keeps), func(k *keep) bool {
			return k.keeper != nil || k.need(need.Account.FlavorResource) == nil
		})
	}
	fr, keeps := need.Account.FlavorResource, t.p.keepsOfNeed[:0]
	var holder *quota.Node
	if t.meetsOutsider(need) {
		holder = t.holderAt(start, t.w, need)
	}
	skipped := false
	for _, k := range t.keeps {
		switch {
		case k.need(fr) == nil:
		case k.hasSay(need, holder):
			keeps = append(keeps, k)
		case k.booking != nil:
			skipped = true
		}
	}
	t.p.keepsOfNeed = keeps
	if !skipped || len(keeps) == 0 {
		return keeps
	}
	return slices.DeleteFunc(slices.Clone(t.keeps), func(k *keep) bool {
		return k.need(fr) == nil || !slices.ContainsFunc(keeps, func(own *keep) bool { return own == k || t.yields(own, k, need) })
	})
}

// reaches reports whether a keep may keep even the own quota of a need's queue.
func (k *keep) reaches(need preempt.Need) bool {
	return k.keeper == nil || k.scope.Contains(need.Account.Node)
}

func (t *taker) meetsOutsider(need preempt.Need) bool {
	return slices.ContainsFunc(t.keeps, func(k *keep) bool { return !k.reaches(need) && k.need(need.Account.FlavorResource) != nil })
}

// hasSay takes the lowest node whose quota holds the need, or nil.
func (k *keep) hasSay(need preempt.Need, holder *quota.Node) bool {
	return k.reaches(need) || holder == nil || holder.Contains(k.need(need.Account.FlavorResource).Account.Node)
}

// holderAt returns the lowest node whose quota holds a Workload's need at a time, which is 0 for now; or nil. It goes by
// that time, or a short job could make a booked one a borrower for a while, and so put it behind other queues' bookings.
func (t *taker) holderAt(at events.Time, w *ledger.Workload, need preempt.Need, beside ...preempt.Need) *quota.Node {
	view := t.usageAt(at, at)
	for _, k := range t.keeps {
		kept := k.need(need.Account.FlavorResource)
		if kept != nil && k.keeper != nil && k.keeper != w && k.from <= at && at < k.until && k.reaches(need) {
			view.AddWithinLimits(kept.Account, kept.Amount)
		}
	}
	for _, other := range beside {
		view.Add(other.Account, other.Amount)
	}
	return view.Holder(need.Account, need.Amount)
}

// yields reports whether a keep is a booking that would have to fit beside another booking, if the taker had a need.
func (t *taker) yields(k, other *keep, taken preempt.Need) bool {
	if k.booking == nil || k.booking.Start == 0 || other.booking == nil || other.until <= k.from || k.until <= other.from {
		return false
	}
	need := *k.need(taken.Account.FlavorResource)
	binds := other.binds(k.keeper, noJuniors) || t.p.disregards(other, k.keeper)
	return binds && other.hasSay(need, t.holderAt(k.from, k.keeper, need, taken))
}

// rivalsFor is keepsOf, but leaves out all if the need and they fit together even now, as most do in all but one resource.
func (t *taker) rivalsFor(need preempt.Need) []*keep {
	keeps, total := t.keepsOf(need), need.Amount
	if len(keeps) < 2 || t.p.s.HasReservations() || len(t.p.noticed) > 0 {
		return keeps
	}
	for _, k := range keeps {
		total = total.Add(k.need(need.Account.FlavorResource).Amount)
	}
	if t.usageAt(0, 0).FitsEveryLimit(need.Account, total) {
		return nil
	}
	return keeps
}

// harms reports whether one of the keeps of a need would go short, if the need were still held at its time.
func (t *taker) harms(k *keep, need preempt.Need, keeps []*keep) bool {
	fr := need.Account.FlavorResource
	preempts := func(other *keep) bool { return other.victims != nil }
	// What is promised must not rest on a preemption that may never come.
	if !preempts(k) && slices.ContainsFunc(keeps, preempts) && t.harms(k, need, slices.DeleteFunc(slices.Clone(keeps), preempts)) {
		return true
	}
	if k.shortIn(t.viewAt(k.from, fr, keeps), need) {
		return true
	}
	if len(t.p.noticed) == 0 || t.claimsStand || !k.promised() {
		return false
	}
	view, _ := t.viewIfSpared(k.from, fr, keeps)
	return view != nil && k.shortIn(view, need)
}

// shortIn reports whether a keep would go short beside a need, in a view of its time.
func (k *keep) shortIn(view *quota.View, need preempt.Need) bool {
	if k.keeper == nil {
		return !view.Leaves(need.Account, need.Amount)
	}
	return view.Exceeds(need.Account, need.Amount, k.need(need.Account.FlavorResource).Account)
}

// delayed returns the first keep that a need would delay, or nil.
func (t *taker) delayed(need preempt.Need) *keep {
	if len(t.keeps) == 0 {
		return nil
	}
	keeps := t.rivalsFor(need)
	for _, k := range keeps {
		if t.harms(k, need, keeps) && !t.endsInTime(k) {
			return k
		}
	}
	return nil
}

// endsInTime reports whether the job is gone when a keep begins, and notes for how long that stays so.
func (t *taker) endsInTime(k *keep) bool {
	slack := k.deadline().Sub(t.end)
	switch {
	case k.endsBy == 0:
	case t.w.Replaced() != nil: // it gets no timer, so its answer must not change with the time
		slack = k.from.Sub(t.end)
	case slack > 0: // a provisional booking's endsBy comes nearer at most as fast as the job's end recedes
		slack /= 2
	}
	if slack >= 0 && (t.slack < 0 || slack < t.slack) {
		t.slack = slack
	}
	return slack >= 0
}

// wakeWhenLate has the tree looked at again once the answers so far may change with no event.
func (t *taker) wakeWhenLate() {
	if t.slack >= 0 && t.w.Replaced() == nil { // a replacement's end does not move
		t.p.wakeAt(t.p.s.Now.Add(t.slack + 1))
	}
}

// touchesKeep reports whether any amount that a request found free is one that a keep needs.
func (p *pass) touchesKeep(w *ledger.Workload, probes []preempt.Probe) bool {
	t := p.taker(w, allJuniors)
	t.end = quota.Forever
	return slices.ContainsFunc(probes, func(probe preempt.Probe) bool {
		return probe.Shortage == "" && t.delayed(preempt.Need{Account: probe.Account, Amount: probe.Amount}) != nil
	})
}

// refusedBy completes the rejection of a flavor that a keep is in the way of, and notes the longest limit that would do.
func (a *assigner) refusedBy(t *taker, k *keep, rejection *events.FlavorRejection) {
	rejection.For = k.name
	if k.keeper == nil || k.victims != nil {
		rejection.Cause, rejection.Time = k.cause, k.from
	}
	if k.cause == events.RejectedReserved {
		rejection.Time = k.until // its from is the present, which must not be part of a reason
	}
	if k.booking != nil || k.cause == events.RejectedKeptAhead {
		rejection.Booked = k.keeper.ID
	}
	delay := t.end.Sub(a.w.EndAfter(a.s.Now))
	a.shorter = max(a.shorter, k.deadline().Sub(a.s.Now)-delay)
	a.uncacheable = true
}
