package admit

import (
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide/preempt"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// holdsBack reports whether a queue's head keeps quota from those who rank after
// it, while it waits for more. Otherwise small borrowers would starve it. A
// queue that can reclaim from anyone has no need to.
func holdsBack(cq *ledger.ClusterQueue) bool {
	return cq.Spec.Strict && cq.Parent != nil && cq.Spec.Preemption.Reclaim != events.AnyPriority
}

// holds is the quota that is held back for the rest of a pass.
type holds struct {
	list []*nominee
	// owned supposes the holds of heads that would not borrow, and all supposes
	// every hold. Nobody's own quota is held back for a borrower.
	owned, all quota.View
	current    bool
}

func (h *holds) add(n *nominee) { h.list, h.current = append(h.list, n), false }

// view returns the view that a need must fit in.
func (h *holds) view(need preempt.Need, promised *quota.View) *quota.View {
	if !h.current {
		h.owned, h.all, h.current = quota.View{Basis: quota.AfterPreemptions}, quota.View{Basis: quota.AfterPreemptions}, true
		for _, n := range h.list {
			hold(&h.all, n)
			if n.level == 0 {
				hold(&h.owned, n)
			}
		}
	}
	if promised.Level(need.Account, need.Amount) == 0 {
		return &h.owned
	}
	return &h.all
}

func hold(view *quota.View, n *nominee) {
	for _, need := range n.needs {
		most, limited := need.Account.Ceiling()
		if n.level == 0 {
			most, limited = need.Account.Quota, true
		}
		amount := need.Amount
		if room := most.Sub(view.Used(need.Account)).Positive(); limited && room.Less(amount) {
			amount = room
		}
		view.Add(need.Account, amount)
	}
}

// leave reports whether the holds leave room for a need.
func (h *holds) leave(need preempt.Need) bool {
	return len(h.list) == 0 || h.view(need, &quota.View{Basis: quota.AfterPreemptions}).Fits(need.Account, need.Amount)
}

// allow reports whether the holds leave room for a nominee once its victims are gone.
func (h *holds) allow(n *nominee) bool {
	if len(h.list) == 0 {
		return true
	}
	without := func(view *quota.View) *quota.View {
		for _, v := range n.victims {
			view.Remove(v.QuotaCharge())
		}
		return view
	}
	after := without(&quota.View{Basis: quota.AfterPreemptions})
	return !slices.ContainsFunc(n.needs, func(need preempt.Need) bool {
		return !without(h.view(need, after).Fork()).Fits(need.Account, need.Amount)
	})
}

// keeper names the first queue that holds back a pair.
func (h *holds) keeper(pair quota.FlavorResource) string {
	for _, n := range h.list {
		if slices.ContainsFunc(n.needs, func(need preempt.Need) bool { return need.Account.FlavorResource == pair }) {
			return n.reserve.ClusterQueue
		}
	}
	return ""
}
