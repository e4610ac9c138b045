package admit

import (
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide/preempt"
	"github.com/docket-queue/docket/internal/decide/topology"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// eagerEvictions are recorded with their claim even if the cycle is full. Any
// more that do not fit open the next.
const eagerEvictions = 1000

// claim records a proposal's claim and evicts or shrinks its victims, or gives them notice. It reports whether
// that took over another's claim.
func (p *pass) claim(proposed *proposal) (tookOver bool) {
	d := &events.Preempt{Admission: *proposed.admission}
	add := func(rule events.Rule, v *ledger.Workload) {
		i := slices.IndexFunc(d.Victims, func(g events.VictimGroup) bool { return g.Rule == rule })
		if i < 0 {
			i = len(d.Victims)
			d.Victims = append(d.Victims, events.VictimGroup{Rule: rule})
		}
		d.Victims[i].IDs = append(d.Victims[i].IDs, v.ID)
	}
	for _, v := range proposed.victims {
		switch {
		case v.QuotaClaim() != nil:
			for inherited := range p.s.Awaited(v.Workload) {
				add(preempt.RuleAfterTakeover(proposed.w, inherited), inherited)
			}
			p.decide(events.Decision{Workload: v.ID, DropQuotaClaim: &events.DropQuotaClaim{By: proposed.w.ID}})
			tookOver = true
		case v.Keeps != nil:
			d.Shrinks = append(d.Shrinks, v.ID)
		case v.Stopping():
			add("", v.Workload)
		default:
			add(v.Rule, v.Workload)
		}
	}
	stopAt := p.noticeEnd(proposed.victims)
	p.decide(events.Decision{Workload: proposed.w.ID, Preempt: d})
	for i, v := range proposed.victims {
		if v.Keeps != nil {
			shrink := &events.Shrink{Counts: v.Keeps, By: proposed.w.ID, Rule: v.Rule, StopAt: stopAt}
			p.decide(events.Decision{Workload: v.ID, Shrink: shrink})
		} else if step, notBefore := p.s.ClaimedPreemption(v.Workload, stopAt); step != nil && notBefore == 0 &&
			(i < eagerEvictions || !p.cycle.Full()) {
			p.decide(*step)
		}
		if maySpare(v.Workload) && !slices.Contains(p.noticed, v.Workload) {
			p.noticed = append(p.noticed, v.Workload)
		}
	}
	return tookOver
}

// failsToStart ends a Workload whose flavors contradict each other, before anyone
// is evicted for it.
func (p *pass) failsToStart(proposed *proposal) bool {
	_, obstacle := p.s.PlacementsOf(proposed.w, proposed.admission)
	if proposed.w.Job == nil || obstacle.Conflict == "" {
		return false
	}
	p.decide(events.Decision{Workload: proposed.w.ID, Finish: &events.Finish{Reason: events.FailedToStart, Name: obstacle.Conflict}})
	return true
}

// recordableVictims reports whether a claim on some victims fits in a cycle, with the
// victims that it would inherit.
func recordableVictims(victims []preempt.Victim) bool {
	// A DropQuotaClaim takes the room of this many victims.
	const perTakeover = 4
	size := len(victims)
	for _, v := range victims {
		if v.QuotaClaim() != nil {
			size += perTakeover + victimCount(v.QuotaClaim())
		}
	}
	return size <= maxVictims
}

// reviewClaims ends the claims that no longer suffice, the weakest first. Then
// it admits the claimants whose victims are gone, before anyone else is.
func (p *pass) reviewClaims() {
	slices.SortFunc(p.claimants, ledger.QueueOrder)
	p.claimants = slices.Compact(p.claimants)
	for _, w := range slices.Backward(p.claimants) {
		p.cycle.Consider(w)
		if !p.cycle.Full() && (!p.claimSuffices(w) || !p.mayStopAll(w)) {
			p.decide(events.Decision{Workload: w.ID, DropQuotaClaim: &events.DropQuotaClaim{}})
		}
	}
	if p.acted {
		return // their victims count again, so other claims may have to go too
	}
	for _, w := range p.claimants {
		p.cycle.Consider(w)
		if p.cycle.Full() || p.s.Blocked() || p.awaitsVictims(w) {
			continue
		}
		if fitsAll(&p.current, claimed(w)) && p.nodesAreFree(w) {
			p.admit(w, &w.QuotaClaim().Admission)
		}
	}
	p.cycle.Consider(nil)
}

func (p *pass) awaitsVictims(w *ledger.Workload) bool {
	for range p.s.Awaited(w) {
		return true
	}
	return false
}

// claimed returns what a claim is for.
func claimed(w *ledger.Workload) []preempt.Need {
	return needsOf(w.Queue.ClusterQueue, w.AddedBy(w.QuotaClaim().Admission.PodSets))
}

// claimSuffices reports whether a claim is what its Workload would be charged, and
// will fit once all victims are gone.
func (p *pass) claimSuffices(w *ledger.Workload) bool {
	if w.Queue.ClusterQueue.Name != w.QuotaClaim().Admission.ClusterQueue || inadmissible(p.s, w) != nil || p.behindHead(w) {
		return false
	}
	if p.s.Scavenges(w) || p.runsIntoReservation(w) {
		return false
	}
	a := p.reassign(w)
	if a == nil {
		return false
	}
	same := sameCharges(a.podSets, w.QuotaClaim().Admission.PodSets)
	overdrawn := func(n preempt.Need) bool { return p.afterPreemptions.Overdrawn(n.Account) }
	return same && !slices.ContainsFunc(claimed(w), overdrawn) && topology.ClaimHolds(w, a.placing.tasks, topology.AfterPreemptions)
}

func sameCharges(a, b []events.PodSetAssignment) bool {
	return slices.EqualFunc(a, b, func(a, b events.PodSetAssignment) bool {
		return a.Name == b.Name && a.Count == b.Count && slices.Equal(a.Charges, b.Charges) && a.Delayed == b.Delayed
	})
}

// reassign gives a claimant its claim's flavors as if they had room, or returns nil.
func (p *pass) reassign(w *ledger.Workload) *assigner {
	a := p.claimant(w)
	a.eligible = onlyFlavorsOf(&w.QuotaClaim().Admission)
	if a.assign(fitAlways{}) != nil {
		return nil
	}
	return a
}

// nodesAreFree reports whether all that was on the nodes of a claim that suffices has gone.
func (p *pass) nodesAreFree(w *ledger.Workload) bool {
	return w.DomainAssignments() == nil || topology.ClaimHolds(w, p.reassign(w).placing.tasks, topology.Current)
}

// behindHead reports whether another Workload has come before w in a StrictFIFO queue. One that w may preempt does not count.
// It can be first by its LocalQueue's usage, and would be admitted and evicted again and again.
func (p *pass) behindHead(w *ledger.Workload) bool {
	cq := w.Queue.ClusterQueue
	if !cq.Strict() {
		return false
	}
	order := p.s.Order(cq)
	for bucket := range cq.Buckets {
		head := bucket.Head().Workload
		if order(head, w) < 0 && !preempt.WithinQueue(p.s, w, head) && inadmissible(p.s, head) == nil && blocksQueue(p.s, head) {
			return true
		}
	}
	return false
}

// claimant returns an assigner for as many pods as a claim is for.
func (p *pass) claimant(w *ledger.Workload) *assigner {
	a := p.assigner(&w.Request)
	if podSets := w.QuotaClaim().Admission.PodSets; a.partial >= 0 && a.partial < len(podSets) {
		a.count = min(max(podSets[a.partial].Count, w.Spec.PodSets[a.partial].Fewest()), a.count)
	}
	return a
}

// fitWithoutVictims returns a proposal for a claimant that needs none of its victims, or nil.
func (p *pass) fitWithoutVictims(w *ledger.Workload) *proposal {
	a := p.claimant(w)
	if a.order.StopAtPreemption || a.order.PreferPreemption {
		a.eligible = onlyFlavorsOf(&w.QuotaClaim().Admission) // it may have passed over a flavor that fits
	}
	a.afterPreemptions = &quota.View{Basis: quota.AfterPreemptions}
	a.afterPreemptions.Remove(w.QuotaCharge())
	a.nodeView.Suppose(p.s, w, -1)
	a.kept.gone = []preempt.Victim{{Workload: w}}
	for v := range p.s.Awaited(w) {
		a.afterPreemptions.Restore(v.QuotaCharge())
		a.nodeView.Suppose(p.s, v, +1)
		a.kept.back = append(a.kept.back, v)
	}
	if a.assign(fitAsIs{}) != nil {
		return nil
	}
	return a.proposal()
}
