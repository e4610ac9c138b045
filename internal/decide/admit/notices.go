package admit

import (
	"cmp"
	"slices"
	"sort"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide/preempt"
	"github.com/docket-queue/docket/internal/decide/topology"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// A victim under notice runs on, and a claim counts on it as on one that is stopping. Package lifecycle
// evicts it at its time. Until then each pass asks whether it is still needed.

func noticedIn(s *ledger.State, roots []*quota.Node) (noticed []*ledger.Workload) {
	if s.Noticed == 0 {
		return nil
	}
	for _, root := range roots {
		for cq := range ledger.QueuesIn(root) {
			noticed = append(noticed, cq.Noticed...)
		}
	}
	return noticed
}

// noticeEnd returns when all of a claim's victims are stopped, or 0 for at once. None gains by stopping before the last.
func (p *pass) noticeEnd(victims []preempt.Victim) (end events.Time) {
	for _, v := range victims {
		if v.Notice() == nil {
			end = max(end, p.s.NoticeEnd(v.Workload))
		}
	}
	return end
}

// claiming is the reason of a Workload that has a claim.
func (p *pass) claiming(w *ledger.Workload) *events.Reason {
	reason := &events.Reason{Cause: events.WaitVictims, ClusterQueue: w.Queue.ClusterQueue.Name}
	if len(p.noticed) == 0 {
		return reason
	}
	if end := p.s.NoticeEndFor(w); end != 0 {
		reason.Protection = &events.Protection{Until: end}
	}
	return reason
}

// mayStopAll reports whether a claimant may still preempt those of its victims that run.
func (p *pass) mayStopAll(w *ledger.Workload) bool {
	return !slices.ContainsFunc(p.noticed, func(v *ledger.Workload) bool {
		if v.AwaitsShrink() && v.Shrink().By == w.ID && v.Shrink().Rule == events.Scavenging && !v.Scavenging() {
			return true
		}
		return v.UnderNotice() && v.ClaimedBy() == w.ID && !p.finder.MayStop(w, v)
	})
}

// preemptorOf returns the claimant for which a Workload is under notice, or nil.
func (p *pass) preemptorOf(v *ledger.Workload) *ledger.Workload {
	by := p.s.Workloads[v.ClaimedBy()]
	if by == nil && v.AwaitsShrink() {
		by = p.s.Workloads[v.Shrink().By]
	}
	if by == nil || by.QuotaClaim() == nil {
		return nil
	}
	return by
}

// reclaimsFrom reports whether a Workload is under notice for a claimant of another queue.
func (p *pass) reclaimsFrom(v *ledger.Workload) bool {
	by := p.preemptorOf(v)
	cq, _ := v.Usage()
	return by != nil && by.Queue.ClusterQueue != cq
}

// spareUnneeded spares what the claims can do without by now, before anybody else gets the quota that has come free.
// Other queues' Workloads come first, and then those with the most to lose. Scavengers come last.
func (p *pass) spareUnneeded() {
	rank := func(v *ledger.Workload) int {
		switch {
		case v.Scavenging():
			return 2
		case p.reclaimsFrom(v):
			return 0
		}
		return 1
	}
	slices.SortFunc(p.noticed, func(a, b *ledger.Workload) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), ledger.VictimOrder(b, a))
	})
	for _, v := range p.noticed {
		p.cycle.Consider(v)
		switch {
		case p.cycle.Full() || v.Aside() != "":
		case v.UnderNotice() && v.ClaimedBy() != 0:
			if p.claimsHoldBeside(v, nil) {
				p.decide(events.Decision{Workload: v.ID, Spare: &events.Step{}})
			}
		case v.AwaitsShrink() && v.ClaimedBy() == 0:
			p.sparePods(v)
		}
	}
}

// claimsHoldBeside reports whether all claims can be fulfilled if a victim stays, or one that is to shrink keeps some counts.
func (p *pass) claimsHoldBeside(v *ledger.Workload, counts []int32) bool {
	by, view := p.preemptorOf(v), &quota.View{Basis: quota.AfterPreemptions}
	claimant := p.taker(by, noJuniors)
	claimant.claimsStand = true // or a harm that is only supposed would hide the one that sparing does
	beside := claimant
	if counts == nil {
		beside.back = []*ledger.Workload{v}
		view.Restore(v.QuotaCharge())
	} else {
		beside.gone = []preempt.Victim{{Workload: v, Keeps: counts}}
		beside.gone[0].RemoveFrom(view)
	}
	holds := func(w *ledger.Workload) bool {
		return w.QuotaClaim() == nil || !slices.ContainsFunc(claimed(w), func(n preempt.Need) bool { return view.Overdrawn(n.Account) })
	}
	if !holds(by) || slices.ContainsFunc(p.claimants, func(w *ledger.Workload) bool { return !holds(w) }) {
		return false
	}
	// Its queue may not come to borrow, and still take back from others what they borrow.
	reclaims := func(other *ledger.Workload) bool { return p.preemptorOf(other) == by && p.reclaimsFrom(other) }
	borrows := func(n preempt.Need) bool { return view.Borrows(n.Account) }
	if !p.reclaimsFrom(v) && slices.ContainsFunc(claimed(by), borrows) && slices.ContainsFunc(p.noticed, reclaims) {
		return false
	}
	admission := &by.QuotaClaim().Admission
	return beside.latestEnd(admission, 0) == claimant.latestEnd(admission, 0) && p.placesHoldBeside(v)
}

func (p *pass) placesHoldBeside(v *ledger.Workload) bool {
	if v.DomainAssignments() == nil {
		return true
	}
	view := topology.View{Scope: topology.AfterPreemptions}
	view.Suppose(p.s, v, +1)
	return !slices.ContainsFunc(p.claimants, func(w *ledger.Workload) bool {
		return w.QuotaClaim() != nil && w.DomainAssignments() != nil && !topology.ClaimHoldsIn(view, w, p.reassign(w).placing.tasks)
	})
}

// sparePods lets a victim that is to shrink keep as many pods as it can, for one pod set after the other.
func (p *pass) sparePods(v *ledger.Workload) {
	shrink := v.Shrink()
	all := make([]int32, len(v.Spec.PodSets))
	for i := range all {
		all[i] = v.PodsWithQuota(i)
	}
	if p.preemptorOf(v) == nil || p.claimsHoldBeside(v, all) {
		p.decide(events.Decision{Workload: v.ID, Shrink: &events.Shrink{Outcome: events.ShrinkSpared}})
		return
	}
	if !v.Shrinkable() || len(shrink.Counts) != len(all) {
		return
	}
	counts := slices.Clone(shrink.Counts)
	for i, kept := range shrink.Counts {
		_, size := v.SpareUnits(i)
		more := sort.Search(int(max(all[i]-kept, 0)/size), func(n int) bool {
			counts[i] = kept + int32(n+1)*size
			return !p.claimsHoldBeside(v, counts)
		})
		counts[i] = kept + int32(more)*size
	}
	if !slices.Equal(counts, shrink.Counts) {
		raised := &events.Shrink{Counts: counts, By: shrink.By, Rule: shrink.Rule, StopAt: shrink.StopAt}
		p.decide(events.Decision{Workload: v.ID, Shrink: raised})
	}
}

// spareUnclaimed ends the notices that nobody counts on any more. It comes last in a pass, so that
// a victim whose preemptor has only made its claim anew is not told a later time.
func (p *pass) spareUnclaimed() {
	for _, v := range p.noticed {
		p.cycle.Consider(v)
		if v.UnderNotice() && v.ClaimedBy() == 0 && !p.inReservations[v] && !p.awaitedForPlaces(v) && v.Aside() == "" && !p.cycle.Full() {
			p.decide(events.Decision{Workload: v.ID, Spare: &events.Step{}})
		}
	}
	p.cycle.Consider(nil)
}

// awaitedForPlaces reports whether a Workload is under notice for a delayed placement, which has no claim and spares it by itself.
func (p *pass) awaitedForPlaces(v *ledger.Workload) bool {
	by := p.s.Workloads[v.Notice().By]
	cq, _ := v.Usage()
	return by != nil && by.KeepsQuota() && ledger.Delayed(by.Admission()) && by.Queue.ClusterQueue.Root == cq.Root
}
