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
