package answer

import (
	"fmt"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide/admit"
	"github.com/docket-queue/docket/internal/decide/preempt"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/query"
)

// noteBooking says why a Workload that is due has no booking, and when a booking is not enough for it.
func (r Reader) noteBooking(e *query.Explanation, w *ledger.Workload, needs []preempt.Need) {
	cq := w.Queue.ClusterQueue
	if admit.AwaitsBooking(r.State, w) {
		e.Notes = append(e.Notes, fmt.Sprintf("It has waited the bookAfter of QueuePolicy %s, but only so many jobs are booked at a time. "+
			"It has no latest start until it is booked in its turn, and no later job of its queue may delay it meanwhile",
			cq.Policies.Backfill.Policy))
	}
	if (w.Booking() == nil && e.PassedBy == nil) || !mustBorrow(needs) {
		return
	}
	if lender := r.reclaimsAtOnce(cq, needs); lender != nil {
		e.Notes = append(e.Notes, fmt.Sprintf("It has to borrow, and ClusterQueue %s may take its quota back as soon as it has started. "+
			"A QueuePolicy with the spec {cohorts: [%s], preemption: {minRunTime: 1h}} would let it run for an hour", lender.Name, cq.Root.Name))
	}
}

// reclaimsAtOnce returns the first queue by name that lends some of the needs, and may preempt any borrower at any time; or nil.
func (r Reader) reclaimsAtOnce(borrower *ledger.ClusterQueue, needs []preempt.Need) (first *ledger.ClusterQueue) {
	for cq := range ledger.QueuesIn(borrower.Root) {
		if cq == borrower || cq.Spec.Preemption.Reclaim != events.AnyPriority || (first != nil && first.Name < cq.Name) {
			continue
		}
		lends := slices.ContainsFunc(needs, func(n preempt.Need) bool {
			account := cq.Account(n.Account.FlavorResource)
			return account != nil && account.Quota.Int64() > 0
		})
		if section := r.State.PreemptionAgainst(borrower, cq).Spec; lends && (section == nil || section.MinRunTime == 0) {
			first = cq
		}
	}
	return first
}
