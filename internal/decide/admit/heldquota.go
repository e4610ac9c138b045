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
	return cq.Strict() && cq.Parent != nil && cq.Spec.Preemption.Reclaim != events.AnyPriority
}

// heldQuota is the quota that is held back for the rest of a pass.
type heldQuota struct {
	list []*proposal
	// owned supposes the holds of heads that would not borrow, and all supposes
	// every hold. Nobody's own quota is held back for a borrower.
	owned, all quota.View
	fresh      bool // the views are up to date
}

func (h *heldQuota) add(proposed *proposal) {
	h.list = append(h.list, proposed)
	h.fresh = false
}

// view returns the view that a need must fit in.
func (h *heldQuota) view(need preempt.Need, afterPreemptions *quota.View) *quota.View {
	if !h.fresh {
		h.owned = quota.View{Basis: quota.AfterPreemptions}
		h.all = quota.View{Basis: quota.AfterPreemptions}
		h.fresh = true
		for _, proposed := range h.list {
			hold(&h.all, proposed)
			if proposed.level == 0 {
				hold(&h.owned, proposed)
			}
		}
	}
	if afterPreemptions.Level(need.Account, need.Amount) == 0 {
		return &h.owned
	}
	return &h.all
}

// hold supposes that a proposal has its quota, as far as its queue could get that.
func hold(view *quota.View, proposed *proposal) {
	for _, need := range proposed.needs {
		most, limited := need.Account.Ceiling()
		if proposed.level == 0 {
			most, limited = need.Account.Quota, true
		}
		amount := need.Amount
		if room := most.Sub(view.Used(need.Account)).Positive(); limited && room.Less(amount) {
			amount = room
		}
		view.Add(need.Account, amount)
	}
}

// leavesRoomFor reports whether the holds leave room for a need.
func (h *heldQuota) leavesRoomFor(need preempt.Need) bool {
	return len(h.list) == 0 || h.view(need, &quota.View{Basis: quota.AfterPreemptions}).Fits(need.Account, need.Amount)
}

// leavesRoomAfterVictims reports whether the holds leave room for a proposal once its victims are gone.
func (h *heldQuota) leavesRoomAfterVictims(proposed *proposal) bool {
	if len(h.list) == 0 {
		return true
	}
	without := func(view *quota.View) *quota.View {
		for _, v := range proposed.victims {
			v.RemoveFrom(view)
		}
		return view
	}
	after := without(&quota.View{Basis: quota.AfterPreemptions})
	return !slices.ContainsFunc(proposed.needs, func(need preempt.Need) bool {
		return !without(h.view(need, after).Fork()).Fits(need.Account, need.Amount)
	})
}

// holder names the first queue that holds back a FlavorResource.
func (h *heldQuota) holder(fr quota.FlavorResource) string {
	for _, proposed := range h.list {
		if slices.ContainsFunc(proposed.needs, func(need preempt.Need) bool { return need.Account.FlavorResource == fr }) {
			return proposed.admission.ClusterQueue
		}
	}
	return ""
}
