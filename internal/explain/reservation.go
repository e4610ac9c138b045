package explain

import (
	"fmt"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
)

// Reservation says what a Reservation does, or why it is not in force.
func Reservation(s *ledger.State, r *ledger.Reservation) string {
	spec := r.Spec
	holder, whose := "ClusterQueue "+spec.ClusterQueue, "for ClusterQueue "+spec.ClusterQueue
	if spec.ClusterQueue == "" {
		holder, whose = "Cohort "+spec.Cohort, "empty in Cohort "+spec.Cohort
	}
	most := amount(r.Lacking.Resource, r.Lacking.Value) + " " + r.Lacking.Resource + " in flavor " + spec.Flavor
	what := fmt.Sprintf("%s of flavor %s %s", quantities(spec.Resources), spec.Flavor, whose)
	switch r.Phase {
	case ledger.ReservationEnded:
		return "It ended at " + instant(spec.End) + " and keeps nothing; delete it, or give it a later end"
	case ledger.ReservationOfNobody:
		return holder + " does not exist; create it, or name another"
	case ledger.ReservationNotCovered:
		return fmt.Sprintf("%s has no quota for %s in flavor %s; correct spec.flavor or spec.resources, "+
			"or add them to the resourceGroups, where a nominalQuota of 0 will do", holder, r.Lacking.Resource, spec.Flavor)
	case ledger.ReservationTooLarge:
		return fmt.Sprintf("%s only %s, and a Reservation adds none; lower spec.resources", whoHas(r, holder), most)
	case ledger.ReservationOverlapping:
		return fmt.Sprintf("Earlier Reservations (%s) leave only %s for some of its time; lower spec.resources, or choose another time",
			list(r.Earlier, ", "), most)
	case ledger.ReservationUpcoming:
		return fmt.Sprintf("From %s until %s it keeps %s%s", instant(spec.Start), instant(spec.End), what, shortfall(s, r))
	case ledger.ReservationActive:
	}
	return fmt.Sprintf("Until %s it keeps %s%s", instant(spec.End), what, shortfall(s, r))
}

func whoHas(r *ledger.Reservation, holder string) string {
	switch {
	case !r.Node.IsQueue():
		return holder + " has"
	case r.Node.Parent == nil:
		return holder + " is in no cohort and has"
	}
	return "Cohort " + r.Node.Root.Name + " has"
}

func shortfall(s *ledger.State, r *ledger.Reservation) string {
	short := s.Shortfall(r)
	if short == nil {
		return ""
	}
	text := ". Other work holds " + quantities(short) + " of that"
	if r.Phase == ledger.ReservationUpcoming {
		text = ". Other work may still hold " + quantities(short) + " of that at the start"
	}
	if r.Spec.Preempt {
		return text + ", and is preempted once any minRunTime and notice allow"
	}
	return text + ", and is left to run unless spec.preempt is set"
}

func quantities(all []events.Quantity) string {
	texts := make([]string, len(all))
	for i, q := range all {
		texts[i] = q.Resource + "=" + amount(q.Resource, q.Value)
	}
	return list(texts, " ")
}

// timedRejection words a rejection for quota that is kept from or until a time, and is empty for others.
func timedRejection(r events.FlavorRejection) string {
	need := amount(r.Name, r.Need)
	switch r.Cause {
	case events.RejectedForPreemptor:
		return fmt.Sprintf("flavor %s is kept for a Workload of ClusterQueue %s that preempts at %s, after its victims' minRunTime, "+
			"so only a job whose time limit ends by then may take it", r.Flavor, r.For, nextSecond(r.Time))
	case events.RejectedReserved:
		return fmt.Sprintf("flavor %s has %s unused that Reservation %s keeps until %s (%s needed)",
			r.Flavor, r.Name, r.For, instant(r.Time), need)
	case events.RejectedReservedLater:
		return fmt.Sprintf("flavor %s has its %s kept by Reservation %s from %s, so only a job whose time limit ends by then may take it "+
			"(%s needed)", r.Flavor, r.Name, r.For, instant(r.Time), need)
	case events.RejectedUntilReserved:
		return fmt.Sprintf("flavor %s allows at most %s %s until Reservation %s starts at %s, and %s is needed",
			r.Flavor, amount(r.Name, r.Limit), r.Name, r.For, instant(r.Time), need)
	}
	return ""
}
