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

// claim records a nominee's claim and evicts its victims. It reports whether
// that took over another's claim.
func (p *pass) claim(n *nominee) (tookOver bool) {
	d := &events.Preempt{Admission: *n.reserve}
	add := func(rule events.Rule, v *ledger.Workload) {
		i := slices.IndexFunc(d.Victims, func(g events.VictimGroup) bool { return g.Rule == rule })
		if i < 0 {
			i, d.Victims = len(d.Victims), append(d.Victims, events.VictimGroup{Rule: rule})
		}
		d.Victims[i].IDs = append(d.Victims[i].IDs, v.ID)
	}
	for _, v := range n.victims {
		switch {
		case v.QuotaClaim != nil:
			for inherited := range p.s.Awaited(v.Workload) {
				add("", inherited)
			}
			p.decide(events.Decision{Workload: v.ID, DropQuotaClaim: &events.DropQuotaClaim{By: n.w.ID}})
			tookOver = true
		case v.Stopping():
			add("", v.Workload)
		default:
			add(v.Rule, v.Workload)
		}
	}
	p.decide(events.Decision{Workload: n.w.ID, Preempt: d})
	for i, v := range n.victims {
		if evict := v.Preemption(); evict != nil && (i < eagerEvictions || !p.cycle.Full()) {
			p.decide(*evict)
		}
	}
	return tookOver
}

// failsToStart ends a Workload whose flavors contradict each other, before anyone
// is evicted for it.
func (p *pass) failsToStart(n *nominee) bool {
	_, obstacle := p.s.PlacementsOf(n.w, n.reserve)
	if n.w.Job == nil || obstacle.Conflict == "" {
		return false
	}
	p.decide(events.Decision{Workload: n.w.ID, Finish: &events.Finish{Reason: events.FailedToStart, Name: obstacle.Conflict}})
	return true
}

// recordable reports whether a claim on some victims fits in a cycle, with the
// victims that it would inherit.
func recordable(victims []preempt.Victim) bool {
	// An Unclaim takes the room of this many victims.
	const perTakeover = 4
	size := len(victims)
	for _, v := range victims {
		if v.QuotaClaim != nil {
			size += perTakeover + victimCount(v.QuotaClaim)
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
		if !p.cycle.Full() && !p.suffices(w) {
			p.decide(events.Decision{Workload: w.ID, DropQuotaClaim: &events.DropQuotaClaim{}})
		}
	}
	if p.acted {
		return // their victims count again, so other claims may have to go too
	}
	for _, w := range p.claimants {
		p.cycle.Consider(w)
		if !p.cycle.Full() && !p.s.Blocked() && !p.awaits(w) && fitsAll(&p.present, claimed(w)) && p.nodesAreFree(w) {
			p.admit(w, &w.QuotaClaim.Admission)
		}
	}
	p.cycle.Consider(nil)
}

func (p *pass) awaits(w *ledger.Workload) bool {
	for range p.s.Awaited(w) {
		return true
	}
	return false
}

// claimed returns what a claim is for.
func claimed(w *ledger.Workload) []preempt.Need {
	return needsOf(w.Queue.ClusterQueue, w.QuotaClaim.Admission.PodSets)
}

// suffices reports whether a claim is what its Workload would be charged, and
// will fit once all victims are gone.
func (p *pass) suffices(w *ledger.Workload) bool {
	if w.Queue.ClusterQueue.Name != w.QuotaClaim.Admission.ClusterQueue || unusable(p.s, w) != nil || p.behindHead(w) {
		return false
	}
	a := p.reassign(w)
	if a == nil {
		return false
	}
	same := slices.EqualFunc(a.podSets, a.pinned.PodSets, func(a, b events.PodSetAssignment) bool {
		return a.Name == b.Name && a.Count == b.Count && slices.Equal(a.Charges, b.Charges) && a.Delayed == b.Delayed
	})
	return same && !slices.ContainsFunc(claimed(w), func(n preempt.Need) bool { return p.promised.Overdrawn(n.Account) }) &&
		topology.Stands(w, a.placing.tasks, topology.Promised)
}

// reassign gives a claimant its claim's flavors as if they had room, or returns nil.
func (p *pass) reassign(w *ledger.Workload) *assigner {
	a := p.claimant(w)
	a.pinned, a.unmetered = &w.QuotaClaim.Admission, true
	if a.assign() != nil {
		return nil
	}
	return a
}

// nodesAreFree reports whether all that was on the nodes of a claim that suffices has gone.
func (p *pass) nodesAreFree(w *ledger.Workload) bool {
	return w.DomainAssignments() == nil || topology.Stands(w, p.reassign(w).placing.tasks, topology.Present)
}

// behindHead reports whether another Workload has come before w in a StrictFIFO queue.
func (p *pass) behindHead(w *ledger.Workload) bool {
	cq := w.Queue.ClusterQueue
	if !cq.Spec.Strict {
		return false
	}
	order := p.order(cq)
	for bucket := range cq.Buckets {
		if order(bucket, w.Bucket) < 0 && unusable(p.s, bucket.Head()) == nil {
			return true
		}
	}
	return false
}

// claimant returns an assigner for as many pods as a claim is for.
func (p *pass) claimant(w *ledger.Workload) *assigner {
	a := p.assigner(w)
	if podSets := w.QuotaClaim.Admission.PodSets; a.flexible >= 0 && a.flexible < len(podSets) {
		a.count = min(max(podSets[a.flexible].Count, w.Spec.PodSets[a.flexible].MinCount), a.count)
	}
	return a
}

// earlyFit returns a place for a claimant that needs none of its victims, or nil.
func (p *pass) earlyFit(w *ledger.Workload) *nominee {
	a := p.claimant(w)
	if f := a.cq.Spec.Fungibility; f.StopAtPreemption || f.PreferPreemption {
		a.pinned = &w.QuotaClaim.Admission // it may have passed over a flavor that fits
	}
	a.promised = &quota.View{Basis: quota.AfterPreemptions}
	a.promised.Remove(w.QuotaCharge())
	a.nodes.Suppose(p.s, w, -1)
	for v := range p.s.Awaited(w) {
		a.promised.Restore(v.QuotaCharge())
		a.nodes.Suppose(p.s, v, +1)
	}
	if a.assign() != nil {
		return nil
	}
	return a.nominee()
}
