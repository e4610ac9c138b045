package explain

import (
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// Hours writes unit-milliseconds as a decimal quantity of resource-hours, to some decimal places. Bytes are in Gi.
func Hours(resource string, a quota.Amount, places int) string {
	unit, suffix := int64(events.Hour), ""
	switch {
	case resource == "cpu":
		unit *= 1000
	case quota.InBytes(resource):
		unit, suffix = unit<<30, "Gi"
	}
	text := new(big.Rat).SetFrac(a.Big(), big.NewInt(unit)).FloatString(places)
	if places > 0 {
		text = strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	if text == "0" {
		return text
	}
	return text + suffix
}

// ExactPlaces is enough for Hours to tell one unit's second.
const ExactPlaces = 4

func spentBudget(r *events.Reason) string {
	if r.Until == 0 {
		return fmt.Sprintf("The budget of ClusterQueue %s has no hours of %s", r.ClusterQueue, r.Resource)
	}
	return fmt.Sprintf("ClusterQueue %s has spent its budget of %s", r.ClusterQueue, r.Resource)
}

func untilHours(r *events.Reason) string {
	if r.Until == 0 {
		return "until an administrator raises it"
	}
	return "until the next period begins at " + instant(r.Until) + ", or the budget is raised"
}

func heldByBudget(w *ledger.Workload, r *events.Reason) Wait {
	who := "the Workload waits "
	if w.Replaced() != nil {
		who = "the job's growth waits "
	}
	return Wait{Reason: Pending, Message: spentBudget(r) + ", so " + who + untilHours(r), Stuck: r.Until == 0}
}

// scavengingNote follows the reason of a Workload that finds no free quota.
func scavengingNote(r *events.Reason) string {
	if !r.Scavenges {
		return ""
	}
	return ". Its queue's budget is spent, so it gets only quota that nobody else wants, and preempts nobody"
}

// BudgetSpent returns the reason and message of that condition, for a Workload with quota. Both are empty if it has none.
func BudgetSpent(s *ledger.State, w *ledger.Workload) (reason, message string) {
	if w.Scavenging() {
		return api.ReasonScavenging, "The Workload runs beyond the budget of ClusterQueue " + w.Admission().ClusterQueue +
			", so any other that needs its quota preempts it first. That ends with the period, or when the budget is raised"
	}
	if r := s.GrowthHeldByBudget(w); r != nil {
		return api.ReasonGrowthWaits, spentBudget(r) + ", so the job keeps its size " + untilHours(r)
	}
	return "", ""
}

// BudgetRanOut words the Event of a resource's budget that was spent.
func BudgetRanOut(cq *ledger.ClusterQueue, r *events.BudgetReading, resource string) string {
	then := "waits"
	if r.Scavenge {
		then = "scavenges"
	}
	reason := cq.HeldFor(resource)
	return fmt.Sprintf("%s in QueuePolicy %s. Running work goes on, and new work that takes any %s %s",
		spentBudget(reason), cq.Policies.Budget.Policy, then, untilHours(reason))
}

// readingText has the action "meter" for a reading that changes only the figures.
func readingText(s *ledger.State, r *events.BudgetReading) DecisionText {
	text := DecisionText{Action: "budget", Subject: r.ClusterQueue}
	if r.End == 0 {
		text.Detail = "the queue has none any more"
		return text
	}
	parts := make([]string, len(r.Used))
	for i, used := range r.Used {
		parts[i] = used.Resource + "=" + Hours(used.Resource, quota.FromHours(used), ExactPlaces)
		if slices.Contains(r.Spent, used.Resource) {
			parts[i] += " (spent)"
		}
	}
	text.Detail = fmt.Sprintf("hours used since %s: %s", instant(r.Start), list(parts, ", "))
	switch last := s.Reading(r.ClusterQueue); {
	case r.Adopted:
		text.Detail += "; from the policy's status"
	case last != nil && ledger.SameEffect(last, r) && (last.End == r.End || !last.AnyUsed()):
		text.Action = "meter"
	case r.Scavenge:
		text.Detail += "; new work scavenges"
	case r.Spent != nil:
		text.Detail += "; new work waits"
	}
	return text
}

// reserveText words a Reserve.
func reserveText(s *ledger.State, w *ledger.Workload, admission *events.Admission) string {
	if s.Scavenges(w) {
		return Admission(admission) + ", scavenging"
	}
	return Admission(admission)
}
