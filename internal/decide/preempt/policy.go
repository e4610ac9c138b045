package preempt

import (
	"math"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// policyFor returns the policy under which w may preempt in a queue.
func policyFor(w *ledger.Workload, victims *ledger.ClusterQueue) events.Victims {
	own := w.Queue.ClusterQueue
	if victims == own {
		return own.Spec.Preemption.WithinQueue
	}
	return own.Spec.Preemption.Reclaim
}

// maxVictimPriority returns the highest priority that a policy may let w preempt.
func maxVictimPriority(policy events.Victims, w *ledger.Workload) int64 {
	switch policy {
	case events.AnyPriority:
		return math.MaxInt64
	case events.LowerOrNewerEqualPriority:
		return w.EffectivePriority()
	case events.LowerPriority:
		return w.EffectivePriority() - 1
	}
	return math.MinInt64
}

// allows reports whether a policy lets w preempt v.
func allows(s *ledger.State, policy events.Victims, w, v *ledger.Workload) bool {
	if v.Scavenging() {
		return true
	}
	if continuesLoop(w, v) {
		return false
	}
	if policy == events.LowerOrNewerEqualPriority && v.EffectivePriority() == w.EffectivePriority() {
		return s.Newer(v, w)
	}
	return v.EffectivePriority() <= maxVictimPriority(policy, w)
}

// WithinQueue reports whether w may preempt a Workload of its own queue, once that runs.
func WithinQueue(s *ledger.State, w, v *ledger.Workload) bool {
	return allows(s, w.Queue.ClusterQueue.Spec.Preemption.WithinQueue, w, v)
}

func continuesLoop(w, v *ledger.Workload) bool {
	return v.EffectivePriority() >= w.EffectivePriority() && w.InPreemptionLoop() && v.InPreemptionLoop()
}

// competesByShare reports whether w may preempt in a queue for the sake of fair shares.
// A delayed placement does not compete for claims, since it has its quota.
func competesByShare(s *ledger.State, w *ledger.Workload, cq *ledger.ClusterQueue) bool {
	own := w.Queue.ClusterQueue
	return s.Config.FairSharing != nil && cq != own && own.Spec.Preemption.Reclaim != "" && !w.Charged()
}

// claimGoesByShare reports whether v has a claim that w may take over with a lower share,
// whatever v's priority. That is so if w could have preempted the claim's victims itself.
// Otherwise whoever came first would keep their quota, and the shares would stay unfair.
func claimGoesByShare(s *ledger.State, w, v *ledger.Workload) bool {
	cq, _ := v.Usage()
	if v.QuotaClaim() == nil || !competesByShare(s, w, cq) || continuesLoop(w, v) {
		return false
	}
	limit, awaitsAny := maxVictimPriority(policyFor(w, cq), w), false
	for victim := range s.Awaited(v) {
		if victim.EffectivePriority() > limit {
			return false
		}
		awaitsAny = true
	}
	return awaitsAny
}

// MayPreempt reports whether a need is one that its queue may preempt for at all.
func (f *Finder) MayPreempt(view *quota.View, need Need) bool {
	return !view.Own(need.Account).Less(need.Amount) || f.WhileBorrowing(ledger.QueueAt(need.Account.Node)) ||
		Entitled(view, need.Account, need.Amount)
}

// WhileBorrowing reports whether a queue may preempt in order to borrow.
func (f *Finder) WhileBorrowing(cq *ledger.ClusterQueue) bool {
	policy := &cq.Spec.Preemption
	return policy.WhileBorrowing != "" || (f.State.Config.FairSharing != nil && policy.Reclaim != "")
}

// Entitled reports whether a queue, or a cohort above it other than the root,
// has room for an amount in its own quota.
func Entitled(view *quota.View, a *quota.Account, amount quota.Amount) bool {
	holder := view.Holder(a, amount)
	return holder != nil && holder.Parent != nil
}

// SharedVictim returns a victim of another's claim that holds the FlavorResource of a need, and
// that w could have preempted itself; or nil. It entitles w to claim what that
// other claim leaves over.
func SharedVictim(s *ledger.State, w *ledger.Workload, need Need) *ledger.Workload {
	own, view := w.Queue.ClusterQueue, quota.View{Basis: quota.AfterPreemptions}
	reclaims := own.Spec.Preemption.Reclaim != "" && view.Holder(need.Account, need.Amount) == &own.Node
	queues := []*quota.Node{&own.Node}
	sought := []quota.FlavorResource{need.Account.FlavorResource}
	if reclaims {
		queues = own.Root.Queues
	}
	for _, n := range queues {
		cq := ledger.QueueAt(n)
		policy := policyFor(w, cq)
		for _, v := range slices.Concat(cq.Stopping, cq.Noticed) {
			if v.ClaimedBy() != 0 && allows(s, policy, w, v) && holdsAny(v, sought) {
				return v
			}
		}
	}
	return nil
}
