package admit

import (
	"cmp"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide/preempt"
	"github.com/docket-queue/docket/internal/decide/topology"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// proposal is a request with flavors, and what it will do if it wins.
type proposal struct {
	request   *ledger.Request
	w         *ledger.Workload // the request's
	admission *events.Admission
	needs     []preempt.Need
	level     int // how far up it borrows

	// inPart means that it is for fewer pods than a replacement asks for.
	inPart bool
	// scavenges means that it is beyond its queue's budget, and so comes after all others.
	scavenges bool

	// claims means that it has to wait for victims, which may be others' only.
	claims  bool
	victims []preempt.Victim
	// reason is set if it cannot be admitted, and only holds quota back.
	reason *events.Reason
	// books is set if it cannot be admitted, and is to be booked.
	books *events.Booking
}

// gated reports whether it has victims, and may not preempt them yet.
func (p *proposal) gated() bool { return len(p.victims) > 0 && p.w.ClosedPreemptionGates() != nil }

// propose returns what a request can do. If it can do nothing, it returns
// why it waits and, if that can be told, what the reason rests on.
func (p *pass) propose(r *ledger.Request) (*proposal, *events.Reason, *failure) {
	w := r.Workload
	p.shorter = 0
	if w.QuotaClaim() != nil {
		if proposed := p.fitWithoutVictims(w); proposed != nil {
			return proposed, nil, nil
		}
		return nil, p.claiming(w), nil
	}
	p.finder.BeginAttempt()
	a := p.assigner(r)
	proposed, reason := a.try()
	blocked := a.blocked
	if proposed == nil && a.partial >= 0 {
		proposed, reason = a.tryFewer()
	}
	if w.Replaced() != nil && (proposed == nil || proposed.gated()) {
		proposed = cmp.Or(a.tryFreePart(), proposed)
	}
	if w.Booking() != nil && (proposed == nil || proposed.claims || proposed.inPart) {
		proposed = cmp.Or(p.takeBooking(w), proposed)
	}
	if proposed == nil {
		a.awaitProtection(reason)
	}
	a.kept.wakeWhenLate()
	switch {
	case proposed != nil && proposed.gated():
		return nil, &events.Reason{Cause: events.WaitPreemptionGate, ClusterQueue: a.cq.Name}, nil
	case proposed != nil && proposed.claims && p.mayNeverStart(w):
		return nil, &events.Reason{Cause: events.WaitObject, ClusterQueue: a.cq.Name}, nil
	case proposed != nil:
		return proposed, nil, nil
	case blocked != nil && holdsBack(a.cq):
		blocked.reason = reason
		return blocked, nil, nil
	}
	if reason.Cause == events.WaitNoFit {
		reason.Scavenges = p.s.Scavenges(w)
	}
	return nil, reason, a.failure()
}

// mayNeverStart reports whether the API server may yet refuse a Workload's object,
// or its job is of a kind that is not served. Nobody is evicted for such a one.
func (p *pass) mayNeverStart(w *ledger.Workload) bool {
	return w.ObjectUID == "" || (w.Job != nil && p.s.KindUnserved(w.Job.Kind))
}

// try looks for flavors at the present count, with preemption and then without.
// The second can succeed where the first chose flavors whose victims suffice for
// each resource, but not for all at once. It also gives the reason.
func (a *assigner) try() (*proposal, *events.Reason) {
	policy := &a.cq.Spec.Preemption
	mayPreempt := !a.awaitsPodsReady && (policy.WithinQueue != "" || policy.Reclaim != "" || a.finder.HasScavengers(a.cq))
	if (mayPreempt || holdsBack(a.cq)) && !a.s.Scavenges(a.w) && a.assign(fitByPreempting{}) == nil {
		if proposed := a.withVictims(); proposed != nil {
			return proposed, nil
		}
	}
	reason := a.assign(fitAsIs{})
	if reason == nil {
		return a.proposal(), nil
	}
	a.blameKeeps(reason)
	if a.order.ScanPastBorrowing && a.choseAny() {
		a.uncacheable = true // how far up each flavor borrows has had a say
	}
	return nil, reason
}

// tryFewer is partial admission: it finds the most pods that fit. The reason is that of
// the fewest.
func (a *assigner) tryFewer() (*proposal, *events.Reason) {
	good, bad := a.w.Spec.PodSets[a.partial].Fewest(), a.count
	a.count = good
	best, reason := a.try()
	for best != nil && bad-good > 1 {
		a.count = good + (bad-good)/2
		if proposed, _ := a.try(); proposed != nil {
			best = proposed
			good = a.count
		} else {
			bad = a.count
		}
	}
	return best, reason
}

// withVictims completes an assignment that may count on preemption, or returns nil.
func (a *assigner) withVictims() *proposal {
	proposed := a.proposal()
	if !a.placing.lacksRoom() && fitsAll(a.afterPreemptions, proposed.needs) && fitsAll(&a.current, proposed.needs) {
		return proposed
	}
	tracker := topology.NewFitTracker(a.s, a.placing.tasks, a.podSets)
	switch {
	case a.awaitsPodsReady:
	case fitsAll(a.afterPreemptions, proposed.needs) && tracker.Fits():
		proposed.claims = a.worst > noVictims
	default:
		var after *quota.View
		proposed.victims, after = a.finder.FindVictims(a.w, proposed.needs, tracker)
		if after != nil && recordableVictims(proposed.victims) {
			proposed.claims = true
			proposed.level = levelOf(after, proposed.needs)
		}
	}
	if proposed.claims && !a.leavesKeeps(proposed.needs, proposed.victims, true) {
		return nil
	}
	if proposed.claims && tracker != nil {
		if !a.placeAfterVictims(tracker, proposed.victims) {
			return nil
		}
		proposed.claims = a.finishPlacing() == nil
	}
	if !proposed.claims {
		a.blocked = proposed
	}
	if !proposed.claims || !a.held.leavesRoomAfterVictims(proposed) {
		return nil
	}
	return proposed
}

// proposal describes the flavors that are chosen.
func (a *assigner) proposal() *proposal {
	needs := needsOf(a.cq, a.w.AddedBy(a.podSets))
	return &proposal{
		request:   a.request,
		w:         a.w,
		admission: &events.Admission{ClusterQueue: a.cq.Name, PodSets: a.podSets},
		needs:     needs,
		scavenges: a.s.Scavenges(a.w),
		level:     levelOf(a.afterPreemptions, needs),
	}
}

// needsOf sums the pod sets' charges by FlavorResource.
func needsOf(cq *ledger.ClusterQueue, podSets []events.PodSetAssignment) (needs []preempt.Need) {
	for _, podSet := range podSets {
		needs = slices.Grow(needs, len(podSet.Charges))
		for _, c := range podSet.Charges {
			account := cq.Account(quota.FlavorResource{Flavor: c.Flavor, Resource: c.Resource})
			amount := quota.AmountOf(c.Amount)
			if i := slices.IndexFunc(needs, func(n preempt.Need) bool { return n.Account == account }); i >= 0 {
				needs[i].Amount = needs[i].Amount.Add(amount)
			} else if c.Amount > 0 {
				needs = append(needs, preempt.Need{Account: account, Amount: amount})
			}
		}
	}
	return needs
}

func fitsAll(view *quota.View, needs []preempt.Need) bool {
	return !slices.ContainsFunc(needs, func(n preempt.Need) bool { return !view.Fits(n.Account, n.Amount) })
}

// levelOf returns how far up the tree a queue has to borrow for its needs.
func levelOf(view *quota.View, needs []preempt.Need) (level int) {
	for _, n := range needs {
		level = max(level, view.Level(n.Account, n.Amount))
	}
	return level
}
