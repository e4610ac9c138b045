package explain

import (
	"fmt"
	"time"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
)

// nextSecond shows a time that must not seem earlier than it is.
func nextSecond(t events.Time) string {
	return ledger.NextSecond(t).Std().Format(time.RFC3339)
}

// Booked says what a booking promises a Workload.
func Booked(w *ledger.Workload, b *events.Booking) string {
	cq := w.Queue.ClusterQueue
	if b.Start == 0 {
		return "Booked with no start time, since work ahead of it has no time limit or has yet to start; what comes free is kept for it"
	}
	text := "Booked to start by " + nextSecond(b.Start) + " at the latest, if running jobs keep their time limits"
	if cq.Parent != nil && cq.Policies.Backfill.Cohort != cq.Root.Name {
		text += " and no other queue takes back quota of its own"
	}
	return text
}

// withBooking puts a Workload's booking before its reason to wait.
func withBooking(w *ledger.Workload, wait Wait) Wait {
	if w.Booking() != nil && w.QuotaClaim() == nil && wait.Message != "" {
		wait.Message = Booked(w, w.Booking()) + ". " + wait.Message
	}
	return wait
}

// keptFor says whose booking a flavor is kept for. It has no time, so that a new booking rewrites no other Workload.
func (v Visibility) keptFor(s *ledger.State, r events.FlavorRejection) string {
	keeper := s.Workloads[r.Booked]
	name := "a Workload of ClusterQueue " + r.For
	if keeper != nil && !v.hides(keeper.Namespace) { // the UIDs that would stand for its name may yet change
		name = v.nameOf(s, r.Booked)
	}
	if r.Cause == events.RejectedNodesBooked {
		return fmt.Sprintf("flavor %s has room for %s only on nodes that are booked for %s, which this job could delay",
			r.Flavor, podsWithin(r), name)
	}
	return fmt.Sprintf("flavor %s has its %s booked for %s, which this job could delay (%s needed)",
		r.Flavor, r.Name, name, amount(r.Name, r.Need))
}

func bookingStep(w *ledger.Workload, d *events.Decision) (action, detail string) {
	switch {
	case d.Book != nil && d.Book.Start == 0:
		return "book", Admission(&d.Book.Admission) + ", with no start time"
	case d.Book != nil:
		return "book", Admission(&d.Book.Admission) + ", to start by " + nextSecond(d.Book.Start)
	case d.Unbook != nil && d.Unbook.Reason == events.UnbookedNoPolicy:
		return "unbook", "its queue no longer has a QueuePolicy with backfill"
	case d.Unbook != nil:
		return "unbook", "it no longer waits only for running work to end"
	case d.EndBy.Time == 0:
		return "deadline", "none any more, since nobody else needs its quota"
	}
	return "deadline", "it must start by " + d.EndBy.Time.Add(-w.RunLimit()).Std().Format(time.RFC3339) +
		", to end before its quota is kept for another"
}
