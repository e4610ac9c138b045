package workloads

import (
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/explain"
)

// timeLimited shows the limit that a QueuePolicy has given with a reservation. It has the
// time of that reservation, by which a new log tells it from a leftover of an earlier one.
func (r *Reconciler) timeLimited(c *conditions) {
	reason, message := explain.TimeLimited(r.Desired.GivenLimit())
	if reason == "" {
		return
	}
	since := meta.FindStatusCondition(c.list, api.ConditionQuotaReserved).LastTransitionTime
	c.set(api.ConditionTimeLimited, events.Condition{True: true, Reason: reason}, message)
	c.list[len(c.list)-1].LastTransitionTime = since
}
