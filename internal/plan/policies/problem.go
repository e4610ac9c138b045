package policies

import "github.com/docket-queue/docket/internal/ledger"

// Problem returns what the status of a valid QueuePolicy or Reservation would say, if some of it is asked for in vain.
func Problem(s *ledger.State, o *ledger.Object) (message string, found bool) {
	switch {
	case o.QueuePolicy != nil:
		// A nearer policy is meant to overrule a cohort's, so that alone is no problem.
		status := policyStatusOf(s, o)
		return status.message, !status.active || coverageOf(s, o).missing != nil
	case o.Reservation != nil:
		status := reservationStatusOf(s, o)
		return status.message, !status.active && status.phase == ""
	}
	return "", false
}
