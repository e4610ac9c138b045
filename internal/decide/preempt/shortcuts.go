package preempt

import (
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide/topology"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// Probe is an amount that was sought in an account, and why it was not there.
type Probe struct {
	Account  *quota.Account
	Amount   quota.Amount
	Shortage events.Cause // empty if it was there
}

// NoVictimsHelp reports, without a search, that no victims can help a Workload to any
// of the amounts that it found short. It errs towards false.
func (f *Finder) NoVictimsHelp(w *ledger.Workload, probes []Probe) bool {
	cq := w.Queue.ClusterQueue
	switch {
	case f.State.Scavenges(w):
		return true
	case f.HasScavengers(cq):
		return f.noScavengersHelp(w, probes)
	}
	policy := &cq.Spec.Preemption
	limit := maxVictimPriority(policy.WithinQueue, w)
	for _, list := range [...][]*ledger.Workload{cq.Running, cq.Stopping, cq.Claimants} {
		if len(list) > 0 && list[0].EffectivePriority() <= limit {
			return false
		}
	}
	if policy.Reclaim == "" || cq.Parent == nil {
		return true
	}
	view := quota.View{Basis: quota.AfterPreemptions}
	return !slices.ContainsFunc(probes, func(p Probe) bool {
		switch {
		case p.Shortage == "":
			return false
		case f.State.Config.FairSharing != nil:
			return view.Fits(p.Account, p.Amount) || !f.hasHighestShare(Need{p.Account, p.Amount})
		}
		return policy.WhileBorrowing != "" || Entitled(&view, p.Account, p.Amount)
	})
}

// NoCandidates reports, without a search, that a Workload has no candidates at all. It errs towards false.
func (f *Finder) NoCandidates(w *ledger.Workload) bool {
	cq := w.Queue.ClusterQueue
	for ours := &cq.Node; ours.Parent != nil && cq.Spec.Preemption.Reclaim != ""; ours = ours.Parent {
		if slices.ContainsFunc(f.borrowersOf(ours.Parent), func(b borrower) bool { return b.Node != ours }) {
			return false
		}
	}
	return f.NoVictimsHelp(w, nil)
}

// NodesWithoutCandidates returns the nodes without all whose priorities let a Workload preempt
// them. What does not fit there is not helped by any victims.
func NodesWithoutCandidates(s *ledger.State, w *ledger.Workload) topology.View {
	view := topology.View{Scope: topology.AfterPreemptions}
	for cq := range ledger.QueuesIn(w.Queue.ClusterQueue.Root) {
		for _, list := range holdersUpTo(s, w, cq, maxVictimPriority(policyFor(w, cq), w)) {
			for _, v := range list {
				if v.ClaimedBy() == 0 {
					view.Suppose(s, v, -1)
				}
			}
		}
	}
	return view
}
