package explain

import (
	"fmt"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
)

// userCap words a wait for the cap on a user. It names no user and no job, since the user's other work may be in any namespace.
func userCap(w *ledger.Workload, r *events.Reason) Wait {
	policy := "a QueuePolicy"
	if cq := w.Queue.ClusterQueue; cq.Name == r.ClusterQueue && cq.CapsUsers() {
		policy = "QueuePolicy " + cq.Policies.PerUser.Policy
	}
	limit := fmt.Sprintf("the cap of %s %s that %s sets for each user of ClusterQueue %s",
		amount(r.Resource, r.Limit), r.Resource, policy, r.ClusterQueue)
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
