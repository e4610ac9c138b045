package policies

import "github.com/docket-queue/docket/internal/ledger"

// Trouble returns what the status of a QueuePolicy or Reservation would say, unless it is wholly in force.
// It is for an imagined cluster, which has no live objects.
func Trouble(s *ledger.State, o *ledger.Object) string {
	switch {
	case o.QueuePolicy != nil:
		if status := policyStatusOf(s, o); status.reason != inForce {
			return status.message
		}
	case o.Reservation != nil:
		if status := reservationStatusOf(s, o); !status.active {
			return status.message
		}
	}
	return ""
}

// Mistake is Trouble without what is meant to happen: a Reservation ends, and a nearer policy overrules part of another.
func Mistake(s *ledger.State, o *ledger.Object) string {
	switch {
	case o.Reservation != nil && s.Reservation(o.UID).Phase == ledger.ReservationEnded:
	case o.QueuePolicy != nil && policyStatusOf(s, o).active && coverageOf(s, o).missing == nil:
	default:
		return Trouble(s, o)
	}
	return ""
}
