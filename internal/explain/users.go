package explain

import (
	"fmt"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
)

// userCap words a wait for the cap on a user. It names no user and no job, since the user's other work may be in any namespace.
func userCap(w *ledger.Workload, r *events.Reason) Wait {
	limit := capText(w, r)
	switch {
	case r.Cause == events.WaitOverUserCap:
		message := "It alone asks for more than " + limit + "; ask for less, or have the cap raised"
		return Wait{Reason: Pending, Stuck: true, Message: message}
	case w.User() == "":
		return Wait{Reason: Pending, Message: "It has no known user, and all such work of its namespace counts as one user's. " +
			"That would pass " + limit + "; it waits until some of that work ends"}
	}
	return Wait{Reason: Pending, Message: "Its user would pass " + limit + "; it waits until some of that user's other work ends"}
}

func capText(w *ledger.Workload, r *events.Reason) string {
	policy := "a QueuePolicy"
	if cq := w.Queue.ClusterQueue; cq.Name == r.ClusterQueue && cq.CapsUsers() {
		policy = "QueuePolicy " + cq.Policies.PerUser.Policy
	}
	return fmt.Sprintf("the cap of %s %s that %s sets for each user of ClusterQueue %s",
		amount(r.Resource, r.Limit), r.Resource, policy, r.ClusterQueue)
}

// GrowthOverCap says why the cap on its user keeps a running job at its size. It is empty if the cap does not.
func GrowthOverCap(s *ledger.State, w *ledger.Workload) string {
	switch r := s.GrowthHeldByCap(w); {
	case r == nil:
		return ""
	case r.Cause == events.WaitOverUserCap:
		return "At its new size the job alone would pass " + capText(w, r) +
			", so it keeps its size; ask for less, or have the cap raised"
	default:
		return "The new pods would take its user past " + capText(w, r) +
			", so the job keeps its size until some of that user's other work ends"
	}
}
