package admit

import (
	"cmp"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide/preempt"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// Package quota keeps others out of a Reservation while it lasts. Here is what leads up to its start.

// reservedKeeps returns a keep for each Reservation of a tree. The views have its quota already,
// so the keep only adds the times at which a job that lasts until then is tested.
func (p *pass) reservedKeeps(root *quota.Node) (keeps []*keep) {
	for _, r := range p.s.ReservationsIn(root) {
		k := &keep{root: root, from: max(r.Start, p.s.SureNow()), until: r.End, cause: events.RejectedReservedLater, name: r.Name}
		if r.Phase == ledger.ReservationActive {
			k.cause = events.RejectedReserved
		}
		for _, kept := range r.Quota {
			k.needs = append(k.needs, preempt.Need{Account: kept.Account, Amount: kept.Amount})
		}
		keeps = append(keeps, k)
	}
	return keeps
}

// wakeAtNextEnd has a tree looked at again when the next limit passes in what a Reservation keeps now.
// Its views are of the present, so they leave that work out from then on, though it is stopped only later.
func (p *pass) wakeAtNextEnd(root *quota.Node) {
	for _, r := range p.s.ReservationsIn(root) {
		for _, kept := range r.Quota {
			if kept.Active {
				p.wakeAt(kept.Account.FirstEnd(p.s.Now, quota.NoEnd, func(events.Time) bool { return true }))
			}
		}
	}
}

// runsIntoReservation reports whether a claimant that started now would take what a Reservation keeps. That may be newer than the claim.
func (p *pass) runsIntoReservation(w *ledger.Workload) bool {
	if !p.s.HasReservations() {
		return false
	}
	cq := w.Queue.ClusterQueue
	t := taker{p: p, w: w, cq: cq, keeps: p.reservedKeeps(cq.Root), end: w.EndAfter(p.s.Now), slack: -1}
	t.gone = []preempt.Victim{{Workload: w}}
	defer t.wakeWhenLate()
	return slices.ContainsFunc(claimed(w), func(need preempt.Need) bool { return t.delayed(need) != nil })
}

// withinReservation reports whether what is reserved for a queue has room for a need that begins at a time.
// No Workload's keep binds it then. A start that is only planned comes after the bookings that will have begun.
func (t *taker) withinReservation(start events.Time, need preempt.Need) bool {
	if !t.p.s.HasReservations() {
		return false
	}
	view := t.usageAt(start, start)
	for _, k := range t.keeps {
		kept := k.need(need.Account.FlavorResource)
		if kept != nil && k.booking != nil && k.booking.Start != 0 && k.from <= start && start < k.until {
			view.AddWithinLimits(kept.Account, kept.Amount)
		}
	}
	return view.WithinReserved(need.Account, need.Amount)
}

func (t *taker) meetsReservation(need preempt.Need) bool {
	return slices.ContainsFunc(t.keeps, func(k *keep) bool { return k.keeper == nil && k.need(need.Account.FlavorResource) != nil })
}

// preemptForReservations clears the way for the Reservations that ask for it, the first to start first.
func (p *pass) preemptForReservations(root *quota.Node) {
	all := slices.DeleteFunc(slices.Clone(p.s.ReservationsIn(root)), func(r *ledger.Reservation) bool { return !r.Spec.Preempt })
	if len(all) == 0 {
		return
	}
	slices.SortStableFunc(all, func(a, b *ledger.Reservation) int { return cmp.Compare(a.Start, b.Start) })
	var longest events.Duration
	for cq := range ledger.QueuesIn(root) {
		if section := cq.Policies.Preemption.Spec; section != nil {
			longest = max(longest, section.Notice)
		}
	}
	for _, r := range all {
		if p.due(noticeTime(r, longest)) {
			p.preemptFor(r)
		}
	}
}

// noticeTime returns when a victim has to be told, to stop at a Reservation's start. A notice is rounded up to a second.
func noticeTime(r *ledger.Reservation, notice events.Duration) events.Time {
	if notice == 0 {
		return r.Start
	}
	return r.Start.Add(-notice - events.Second)
}

// due reports whether a time has come, and else has the tree looked at again then.
func (p *pass) due(at events.Time) bool {
	p.wakeAt(at)
	return at <= p.s.SureNow()
}

func (p *pass) preemptFor(r *ledger.Reservation) {
	view := &quota.View{Basis: quota.AfterPreemptions, At: max(r.Start, p.s.SureNow())}
	for cq := range ledger.QueuesIn(r.Node.Root) {
		for _, v := range cq.Stopping {
			if v.ClaimedBy() == 0 && !v.Overdue() && v.End() > view.At {
				view.Remove(v.QuotaCharge())
			}
		}
	}
	for v := range p.inReservations { // sums do not depend on their order
		if v.KeepsQuota() && v.End() > view.At {
			view.Remove(v.QuotaCharge())
		}
	}
	for _, v := range p.finder.ForReservation(r, view, p.inReservations) {
		if p.inReservations == nil {
			p.inReservations = map[*ledger.Workload]bool{}
		}
		p.inReservations[v] = true
		p.cycle.Consider(v)
		if d := p.nextStepFor(r, v); d != nil && !p.cycle.Full() {
			p.decide(*d)
		}
	}
	p.cycle.Consider(nil)
}

// nextStepFor returns the notice or the eviction that is due for a Reservation's victim, or nil.
func (p *pass) nextStepFor(r *ledger.Reservation, v *ledger.Workload) *events.Decision {
	cause := events.Notice{StopAt: r.Start, Rule: events.ForReservation, Reservation: r.Name}
	if v.Notice() == nil && !p.due(noticeTime(r, ledger.NoticeOf(v))) {
		return nil
	}
	if d := v.Renotify(cause); d != nil && !p.awaitedForPlaces(v) {
		return d
	}
	d, notBefore := p.s.Preemption(v, cause)
	if d.Evict != nil && !p.due(max(notBefore, r.Start)) {
		return nil
	}
	return d
}

// nameReservation has a rejection name the Reservation that lies behind it, if one does.
func (a *assigner) nameReservation(why *events.FlavorRejection, flavor string) {
	all, fr := a.s.ReservationsIn(a.cq.Root), quota.FlavorResource{Flavor: flavor, Resource: why.Name}
	for _, r := range all {
		kept := r.In(fr)
		switch own := r.Node == &a.cq.Node; {
		case kept == nil:
		case why.Cause == events.RejectedReserved && !own && kept.Active && a.current.Idle(kept.Account) != (quota.Amount{}):
			if why.For == "" {
				why.For, why.Time = r.Name, r.End
			}
			a.uncacheable = a.uncacheable || len(all) > 1 // another may be the one that is idle
		case why.Cause == events.RejectedInUse && kept.Active && (own || why.For == ""):
			why.For, why.Time = r.Name, r.End
		case (why.Cause == events.RejectedCapacity || why.Cause == events.RejectedUntilReserved) && own && !kept.Active:
			then := quota.View{At: r.Start}
			if !then.Reserved(kept.Account).Less(quota.AmountOf(why.Need)) && (why.For == "" || r.Start < why.Time) {
				why.Cause, why.For, why.Time = events.RejectedUntilReserved, r.Name, r.Start
			}
		}
	}
}
