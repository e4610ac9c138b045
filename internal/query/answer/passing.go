package answer

import (
	"fmt"
	"slices"
	"time"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide/preempt"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
	"github.com/docket-queue/docket/internal/query"
)

// passing returns the work that has passed a Workload and still runs, or nil. A booked Workload cannot be delayed by any,
// and one beyond its budget is meant to be.
func (r Reader) passing(w *ledger.Workload, needs []preempt.Need) *query.Passing {
	if w.Booking() != nil || w.Bucket == nil || r.spentFor(w) {
		return nil
	}
	own := w.Queue.ClusterQueue
	var p query.Passing
	var held totals
	var ofOthers bool
	for cq := range ledger.QueuesIn(own.Root) {
		for _, other := range cq.Running {
			found := other.Adopted() && !r.State.Config.Observing // there all are
			if other.ID < w.ID || other.QueuedAt < w.QueuedAt || found || other.EffectivePriority() > w.EffectivePriority() {
				continue
			}
			uses := slices.DeleteFunc(slices.Clone(other.Uses()), func(u quota.Use) bool {
				return sought(needs, u) < 0 || (cq != own && r.hasReserved(cq, u))
			})
			if len(uses) > 0 {
				p.Workloads++
				held.add(uses...)
				ofOthers = ofOthers || cq != own
			}
		}
	}
	if p.Workloads == 0 {
		return nil
	}
	p.Quota = amounts(held)
	p.Message = fmt.Sprintf("%d later jobs have passed it, and hold quota that it needs. ", p.Workloads)
	if p.Workloads == 1 {
		p.Message = "A later job has passed it, and holds quota that it needs. "
	}
	p.Message += againstPassing(w, ofOthers && mustBorrow(needs))
	return &p
}

// hasReserved reports whether a queue has a Reservation for some quota now. No booking would keep that from it.
func (r Reader) hasReserved(cq *ledger.ClusterQueue, use quota.Use) bool {
	return slices.ContainsFunc(r.State.ReservationsIn(cq.Root), func(reservation *ledger.Reservation) bool {
		return reservation.Phase == ledger.ReservationActive && reservation.Node == &cq.Node && reservation.In(use.FlavorResource) != nil
	})
}

func mustBorrow(needs []preempt.Need) bool {
	return slices.ContainsFunc(needs, func(n preempt.Need) bool { return n.Account.Quota.Less(n.Amount) })
}

// againstPassing says what ends the passing. Only a policy on a cohort keeps other queues from their own quota.
func againstPassing(w *ledger.Workload, needsCohort bool) string {
	cq := w.Queue.ClusterQueue
	section := cq.Policies.Backfill
	switch {
	case !cq.Backfills():
		target := "clusterQueues: [" + cq.Name + "]"
		if needsCohort {
			target = "cohorts: [" + cq.Root.Name + "]"
		}
		return "More can follow, so it may never start. A QueuePolicy with the spec {" + target + ", backfill: {}} would book it a start"
	case needsCohort && section.Cohort != cq.Root.Name:
		return fmt.Sprintf("It needs quota of other queues, which QueuePolicy %s cannot book. Move that policy's backfill to Cohort %s",
			section.Policy, cq.Root.Name)
	case w.Due():
		return "It is booked once the jobs ahead of it have started"
	}
	return fmt.Sprintf("By the bookAfter of QueuePolicy %s, it goes ahead of later jobs once it has waited %s",
		section.Policy, time.Duration(cq.BookAfter()/events.Second)*time.Second)
}
