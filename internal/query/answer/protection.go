package answer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide/admit"
	"github.com/docket-queue/docket/internal/decide/preempt"
	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// awaitsReservation reports whether a request that cannot fit as things are will once its queue's Reservation has started.
func awaitsReservation(never *events.Reason) bool {
	return slices.ContainsFunc(never.Rejections, func(r events.FlavorRejection) bool { return r.Cause == events.RejectedUntilReserved })
}

// reserved says which Reservations keep from a queue what it could borrow otherwise. It is empty if none does.
func (r Reader) reserved(need admit.Need) string {
	view := &quota.View{}
	if view.Fits(need.Account, need.Amount) || !view.FitsUnreserved(need.Account, need.Amount) {
		return ""
	}
	var parts []string
	for _, other := range r.State.ReservationsIn(need.Account.Node.Root) {
		if other.Phase == ledger.ReservationActive && other.Node != need.Account.Node && other.In(need.Account.FlavorResource) != nil {
			parts = append(parts, "Reservation "+other.Name+": "+explain.Reservation(r.State, other))
		}
	}
	return strings.Join(parts, ". ")
}

func stillProtected(c preempt.Count) string {
	return fmt.Sprintf("it may preempt %d of %s now, and %d more after their minRunTime", c.Allowed, withThatQuota(c.Holders), c.Protected)
}
