package admit

import (
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide/preempt"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// FitsGrowth reports whether a Workload's queues are open, and have the quota free that a Grow adds.
// It may borrow, but takes nothing that a preemptor has claimed, delays no keep, and passes no cap on its user.
// It does not wait behind other Workloads, since the other answer would cost the job all its pods.
func FitsGrowth(s *ledger.State, w *ledger.Workload, d *events.Grow) bool {
	cq, _ := w.Usage()
	if cq == nil || !cq.Active() || w.Queue.ClusterQueue != cq || w.Queue.Stop() != "" || growsOverCap(w, cq, w.ExtraUses(d)) {
		return false
	}
	current, afterPreemptions := quota.View{Basis: quota.Current}, quota.View{Basis: quota.AfterPreemptions}
	p := passWithKeeps(s, cq.Root)
	kept := p.taker(w, allJuniors)
	for _, extra := range w.ExtraUses(d) {
		if extra.Amount == (quota.Amount{}) {
			continue
		}
		account := cq.Account(extra.FlavorResource)
		if !offers(cq, extra.FlavorResource) || shortage(&current, &afterPreemptions, account, extra.Amount) != "" {
			return false
		}
		current.Add(account, extra.Amount)
		afterPreemptions.Add(account, extra.Amount)
		added := current.Used(account).Sub(p.current.Used(account))
		if kept.delayed(preempt.Need{Account: account, Amount: added}) != nil {
			return false
		}
	}
	return true
}

// offers reports whether a queue still has a flavor for a resource. Its account outlasts that while work holds some.
func offers(cq *ledger.ClusterQueue, fr quota.FlavorResource) bool {
	return slices.ContainsFunc(cq.Spec.Groups, func(g events.ResourceGroup) bool {
		return slices.Contains(g.Resources, fr.Resource) &&
			slices.ContainsFunc(g.Flavors, func(f events.FlavorQuota) bool { return f.Flavor == fr.Flavor })
	})
}
