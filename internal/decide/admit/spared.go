package admit

import (
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide/preempt"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// The views count a claim in place of its victims. But a victim under notice still runs, its stop may be put off,
// and it is spared if its preemptor leaves. So what is promised for a time must also hold if it runs to its limit.

// viewIfSpared is viewAt with the victims under notice in place of their claimants. It also returns the first of their
// ends. The view is nil if none runs at that time. The job's own claim, and one that it takes over, stay as they are.
func (t *taker) viewIfSpared(at events.Time, fr quota.FlavorResource, keeps []*keep) (view *quota.View, firstEnd events.Time) {
	gone := func(w *ledger.Workload) bool {
		return w == t.w || slices.ContainsFunc(t.gone, func(v preempt.Victim) bool { return v.Workload == w })
	}
	var claimants []*ledger.Workload
	firstEnd = quota.NoEnd
	for _, v := range t.p.noticed {
		by := t.p.preemptorOf(v)
		if by == nil || by.Queue.ClusterQueue.Root != t.cq.Root || !maySpare(v) || v.End() <= at || gone(by) || gone(v) {
			continue
		}
		if view == nil {
			view = t.viewAt(at, fr, keeps)
		}
		if v.ClaimedBy() == 0 {
			view.Remove(v.QuotaCharge()) // the pods that it keeps
		}
		view.Restore(v.ChargeAt(nil))
		if by.End() > at && !slices.Contains(claimants, by) {
			claimants = append(claimants, by)
			view.Remove(by.QuotaCharge())
		}
		firstEnd = min(firstEnd, v.End())
	}
	return view, firstEnd
}

// maySpare reports whether a victim has notice for a claim, for all of its pods or for some.
func maySpare(v *ledger.Workload) bool {
	return (v.UnderNotice() && v.ClaimedBy() != 0) || v.AwaitsShrink()
}

// promised reports whether a keep is for a time that somebody has been told: a booking's, or a Reservation's start.
func (k *keep) promised() bool {
	return k.cause == events.RejectedReservedLater || (k.booking != nil && k.booking.Start != 0)
}
