package workloads

import (
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/explain"
)

// budgetSpent has the time of the reservation, by which a new log tells it from a leftover of an earlier one.
func (r *Reconciler) budgetSpent(c *conditions) {
	reason, message := explain.BudgetSpent(r.State, r.Desired)
	if reason == "" {
		return
	}
	since := meta.FindStatusCondition(c.list, api.ConditionQuotaReserved).LastTransitionTime
	c.set(api.ConditionBudgetSpent, events.Condition{True: true, Reason: reason}, message)
	c.list[len(c.list)-1].LastTransitionTime = since
}
