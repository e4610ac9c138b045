package admit

import (
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide/preempt"
	"github.com/docket-queue/docket/internal/decide/topology"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// nominee is a Workload with flavors, and what it will do if it wins.
type nominee struct {
	w       *ledger.Workload
	reserve *events.Admission
	needs   []preempt.Need
	level   int // how far up it borrows

	// claims means that it has to wait for victims, which may be others' only.
	claims  bool
	victims []preempt.Victim
	// reason is set if it cannot be admitted, and only holds quota back.
	reason *events.Reason
}

// nominate returns what a Workload can do, or else why it waits.
func (p *pass) nominate(w *ledger.Workload) (*nominee, *events.Reason, *failure) {
	if w.QuotaClaim != nil {
		if n := p.earlyFit(w); n != nil {
			return n, nil, nil
		}
		return nil, &events.Reason{Cause: events.WaitVictims, ClusterQueue: w.Queue.ClusterQueue.Name}, nil
	}
	a := p.assigner(w)
	n, reason := a.try()
	blocked := a.blocked
	if n == nil && a.flexible >= 0 {
		n, reason = a.tryFewer()
	}
	// Nobody is evicted for a Workload that the API server may refuse, or a job that cannot be started.
	if n != nil && n.claims && (w.ObjectUID == "" || (w.Job != nil && p.s.KindUnserved(w.Job.Kind))) {
		return nil, &events.Reason{Cause: events.WaitObject, ClusterQueue: a.cq.Name}, nil
	}
	if n != nil {
		return n, nil, nil
	}
	if blocked != nil && holdsBack(a.cq) {
		blocked.reason = reason
		return blocked, nil, nil
	}
	return nil, reason, a.failure()
}

// try looks for a place at the present count, with preemption and then without.
// The second can succeed where the first chose flavors whose victims suffice for
// each resource, but not for all at once. It also gives the reason.
func (a *assigner) try() (*nominee, *events.Reason) {
	policy := &a.cq.Spec.Preemption
	a.preempting = holdsBack(a.cq) || (!a.gated && (policy.WithinQueue != "" || policy.Reclaim != ""))
	if a.preempting {
		if reason := a.assign(); reason == nil {
			if n := a.withVictims(); n != nil {
				return n, nil
			}
		}
		a.preempting = false
	}
	if reason := a.assign(); reason != nil {
		return nil, reason
	}
	return a.nominee(), nil
}

// tryFewer finds the most pods that there is a place for. The reason is that of
// the fewest.
func (a *assigner) tryFewer() (*nominee, *events.Reason) {
	good, bad := a.w.Spec.PodSets[a.flexible].MinCount, a.count
	a.count = good
	best, reason := a.try()
	for best != nil && bad-good > 1 {
		a.count = good + (bad-good)/2
		if n, _ := a.try(); n != nil {
			best, good = n, a.count
		} else {
			bad = a.count
		}
	}
	return best, reason
}

// withVictims completes an assignment that may count on preemption, or returns nil.
func (a *assigner) withVictims() *nominee {
	n := a.nominee()
	if !a.placing.crowded() && fitsAll(a.promised, n.needs) && fitsAll(&a.present, n.needs) {
		return n
	}
	space := topology.NewSpace(a.s, a.placing.tasks, a.podSets)
	switch {
	case a.gated:
	case fitsAll(a.promised, n.needs) && space.Fits():
		n.claims = a.worst > noVictims
	default:
		var after *quota.View
		n.victims, after = a.finder.Find(a.w, n.needs, space)
		if after != nil && recordable(n.victims) {
			n.claims, n.level = true, levelOf(after, n.needs)
		}
	}
	if n.claims && space != nil {
		a.placing.topologyAssignments = space.TopologyAssignments()
		n.claims = a.finishPlacing() == nil
	}
	if !n.claims {
		a.blocked = n
	}
	if !n.claims || !a.holds.allow(n) {
		return nil
	}
	return n
}

// nominee describes the flavors that are chosen.
func (a *assigner) nominee() *nominee {
	needs := needsOf(a.cq, a.podSets)
	return &nominee{w: a.w, reserve: &events.Admission{ClusterQueue: a.cq.Name, PodSets: a.podSets}, needs: needs, level: levelOf(a.promised, needs)}
}

// needsOf sums the pod sets' charges by pair.
func needsOf(cq *ledger.ClusterQueue, podSets []events.PodSetAssignment) (needs []preempt.Need) {
	for _, podSet := range podSets {
		needs = slices.Grow(needs, len(podSet.Charges))
		for _, c := range podSet.Charges {
			account, amount := cq.Account(quota.FlavorResource{Flavor: c.Flavor, Resource: c.Resource}), quota.AmountOf(c.Amount)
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

func levelOf(view *quota.View, needs []preempt.Need) (level int) {
	for _, n := range needs {
		level = max(level, view.Level(n.Account, n.Amount))
	}
	return level
}
