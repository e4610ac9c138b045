package preempt

import (
	"cmp"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// Work beyond its queue's budget is anybody's first victim, whatever the policies, priorities and shares. A search
// supposes that all of it is gone, takes others only if that is not enough, and then spares whom it can.
// A scavenger preempts nobody, so no loop can result. It keeps its minimum run time and its notice.

// HasScavengers reports whether some Workload of a queue's tree is scavenging.
func (f *Finder) HasScavengers(cq *ledger.ClusterQueue) bool {
	return f.State.Scavenging > 0 && f.withoutScavengers(cq.Root) != nil
}

// FitsWithoutScavengers reports whether there are scavengers, and a need would fit if all were gone.
func (f *Finder) FitsWithoutScavengers(need Need) bool {
	cq := ledger.QueueAt(need.Account.Node)
	return f.HasScavengers(cq) && f.withoutScavengers(cq.Root).Fits(need.Account, need.Amount)
}

// withoutScavengers returns a view of a tree, or nil if that has none.
func (f *Finder) withoutScavengers(root *quota.Node) *quota.View {
	view, known := f.unscavenged[root]
	if known {
		return view
	}
	for cq := range ledger.QueuesIn(root) {
		if cq.Scavenging == 0 {
			continue
		}
		view = cmp.Or(view, &quota.View{Basis: quota.AfterPreemptions})
		for _, v := range slices.Concat(cq.Stopping, cq.Running) {
			if v.Scavenging() && v.ClaimedBy() == 0 {
				view.Remove(v.QuotaCharge())
			}
		}
	}
	if f.unscavenged == nil {
		f.unscavenged = map[*quota.Node]*quota.View{}
	}
	f.unscavenged[root] = view
	return view
}

// scavengersIn returns those of a queue that may be preempted now, and hold something that is contested.
func (q *search) scavengersIn(cq *ledger.ClusterQueue) []*ledger.Workload {
	if cq.Scavenging == 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Concat(cq.Stopping, q.withoutProtected(cq, cq.Running)), func(v *ledger.Workload) bool {
		return !v.Scavenging() || !q.available(v) || !holdsAny(v, q.contested)
	})
}

// takeScavengers takes them in order until that suffices, and else takes them all.
func (q *search) takeScavengers() bool {
	var all []*ledger.Workload
	for cq := range ledger.QueuesIn(q.cq.Root) {
		all = append(all, q.scavengersIn(cq)...)
	}
	slices.SortFunc(all, func(a, b *ledger.Workload) int {
		return cmp.Or(cmp.Compare(harm(a), harm(b)), ledger.VictimOrder(a, b))
	})
	for _, v := range all {
		q.take(v, events.Scavenging)
		if q.fits() {
			q.spareUnneeded(q.fits)
			return true
		}
	}
	return false
}

// mayPreemptOthers reports whether the queue's own policy lets it preempt for what the scavengers leave lacking.
func (q *search) mayPreemptOthers() bool {
	return !slices.ContainsFunc(q.needs, func(n Need) bool { return !q.view.Fits(n.Account, n.Amount) && !q.MayPreempt(&q.view, n) })
}

// startOver gives back all victims but the scavengers.
func (q *search) startOver() {
	taken := q.victims
	q.view.Reset()
	q.tracker.Reset()
	q.victims = nil
	for _, v := range taken {
		if v.Scavenging() {
			q.take(v.Workload, v.Rule)
		}
	}
}

// noScavengersHelp is NoVictimsHelp for a tree that has some.
func (f *Finder) noScavengersHelp(w *ledger.Workload, probes []Probe) bool {
	policy := &w.Queue.ClusterQueue.Spec.Preemption
	helped := func(p Probe) bool { return p.Shortage != "" && f.FitsWithoutScavengers(Need{p.Account, p.Amount}) }
	return policy.WithinQueue == "" && policy.Reclaim == "" && probes != nil && !slices.ContainsFunc(probes, helped)
}
