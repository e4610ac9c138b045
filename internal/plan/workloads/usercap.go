package workloads

import (
	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/explain"
)

// ConditionUserCapReached is true on a running Workload whose job is to grow beyond the cap on its user.
const ConditionUserCapReached = "UserCapReached"

func (r *Reconciler) userCapReached(c *conditions) {
	if message := explain.GrowthOverCap(r.State, r.Desired); message != "" {
		c.set(ConditionUserCapReached, events.Condition{True: true, Reason: api.ReasonGrowthWaits, Since: r.State.Now}, message)
	}
}
