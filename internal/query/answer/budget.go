package answer

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/internal/query/sandbox"
)

// Budget returns a queue's, or nil.
func (r Reader) Budget(cq *ledger.ClusterQueue) *query.Budget {
	b := r.State.Budget(cq, r.At.Time)
	if b == nil {
		return nil
	}
	answer := &query.Budget{
		Policy: b.Policy, Period: string(b.Spec.Period), TimeZone: cmp.Or(b.Spec.TimeZone, "UTC"), WhenSpent: "Hold",
		Start: b.Start, End: b.End,
	}
	if b.Spec.Scavenge {
		answer.WhenSpent = "Scavenge"
	}
	for _, of := range b.Resources {
		unit, size := quota.ShownUnit(of.Resource)
		item := query.BudgetResource{Resource: of.Resource, Unit: unit, Spent: of.Spent(), RunsOut: of.RunsOut}
		hours := func(a quota.Amount) float64 { return a.Float() / size / float64(events.Hour) }
		item.Hours, item.Used, item.Left = hours(of.Limit), hours(of.Used), hours(of.Left())
		answer.Resources = append(answer.Resources, item)
	}
	return answer
}

// spentFor reports whether a spent budget holds a waiting Workload, or has it scavenge.
func (r Reader) spentFor(w *ledger.Workload) bool {
	return r.State.HeldByBudget(w) != nil || r.State.Scavenges(w)
}

// budgetNotes says how a spent budget bears on a Workload.
func (r Reader) budgetNotes(w *ledger.Workload) (notes []string) {
	if _, message := explain.BudgetSpent(r.State, w); message != "" {
		notes = append(notes, message)
	}
	if next := w.Replacement(); next != nil {
		w = next
	}
	if !w.Pending() || !r.spentFor(w) {
		return notes
	}
	if b := r.State.Budget(w.Queue.ClusterQueue, r.At.Time); b != nil {
		for _, of := range b.Resources {
			if of.Spent() {
				notes = append(notes, fmt.Sprintf("QueuePolicy %s gives its queue %s hours of %s each %s, and %s are used",
					b.Policy, hoursText(of.Resource, of.Limit), of.Resource, b.Spec.Period, hoursText(of.Resource, of.Used)))
			}
		}
	}
	return notes
}

func hoursText(resource string, a quota.Amount) string {
	return explain.Hours(resource, a, explain.ExactPlaces)
}

// untimedRun is for how long a larger budget is to carry a job that has no time limit.
const untimedRun = events.Hour

// largerBudget returns the whole hours that would carry a Workload, and what runs, through its run. It has only the
// resources that are spent, and is nil unless those are in the Workload's way.
func (a *adviser) largerBudget() (hours []events.Quantity) {
	s, w := a.State, a.w
	b := s.Budget(w.Queue.ClusterQueue, a.At.Time)
	if b == nil || !a.spentFor(w) {
		return nil
	}
	for _, of := range b.Resources {
		var asks quota.Amount
		for i, perPod := range s.Demand(w).PerPod {
			if at := slices.IndexFunc(perPod, func(q events.Quantity) bool { return q.Resource == of.Resource }); at >= 0 {
				asks = asks.Add(quota.AmountOf(perPod[at].Value * int64(w.Count(i))))
			} else if of.Resource == "pods" {
				asks = asks.Add(quota.AmountOf(int64(w.Count(i))))
			}
		}
		if !of.Spent() || asks == (quota.Amount{}) {
			continue
		}
		needed := of.Used.Add(asks.Add(of.Rate).For(min(cmp.Or(w.RunLimit(), untimedRun), b.End.Sub(b.At))))
		step := int64(1)
		if of.Resource == "cpu" {
			step = 1000
		} else if quota.InBytes(of.Resource) {
			step = 1 << 30
		}
		whole := needed.Add(quota.AmountOf(step).For(events.Hour)).Sub(quota.AmountOf(1)).Hours(of.Resource).Value
		hours = append(hours, events.Quantity{Resource: of.Resource, Value: whole - whole%step})
	}
	return hours
}

// raiseBudget edits the policy whose budget a trial's subject is under.
func raiseBudget(t *sandbox.Trial, hours []events.Quantity) {
	if hours == nil {
		return
	}
	o := *t.State.Named(events.KindQueuePolicy, "", t.Subject.Queue.ClusterQueue.Policies.Budget.Policy).Object
	policy, budget := *o.QueuePolicy, *o.QueuePolicy.Budget
	budget.Hours = slices.Clone(budget.Hours)
	for _, raised := range hours {
		budget.Hours[hoursOf(&budget, raised.Resource)] = raised
	}
	policy.Budget, o.QueuePolicy = &budget, &policy
	t.Put(&o)
	t.Settle()
}

func hoursOf(budget *events.BudgetPolicy, resource string) int {
	return slices.IndexFunc(budget.Hours, func(q events.Quantity) bool { return q.Resource == resource })
}

func budgetChange(cq *ledger.ClusterQueue, raised events.Quantity) query.Change {
	budget := cq.Policies.Budget.Spec
	return query.Change{
		Setting: query.SetBudget, Resource: raised.Resource,
		From: hoursText(raised.Resource, quota.FromHours(budget.Hours[hoursOf(budget, raised.Resource)])),
		To:   hoursText(raised.Resource, quota.FromHours(raised)),
	}
}

// suggestBudget reports whether a spent budget makes all other changes vain.
func (a *adviser) suggestBudget() bool {
	m := remedy{budget: a.largerBudget()}
	if m.budget == nil {
		return false
	}
	switch t, in := a.try(m); {
	case in:
		a.offer(m, t)
	case t != nil:
		a.raiseQuota(m, t, a.flavors()[0])
	}
	return a.State.HeldByBudget(a.w) != nil
}
