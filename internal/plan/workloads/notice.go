package workloads

import (
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/plan/reconcile"
)

func (r *Reconciler) underNotice(c *conditions) {
	if rule, message := explain.OwnNamespace(r.Desired).Notice(r.Desired); message != "" {
		c.set(api.ConditionNotice, events.Condition{True: true, Reason: string(rule), Since: r.Now}, message)
	}
}

// markingBlockage says why the job or one of its pods cannot be told.
func (r *Reconciler) markingBlockage() reconcile.Blockage {
	if block := r.Blockage(r.Key(), r.mark); block.Failed() {
		return block
	}
	return r.notices.Blockage(r.Desired.JobUID)
}

// noticeEvents tells the Workload and its job of a notice, and of its withdrawal.
func (r *Reconciler) noticeEvents(have, want *status) []apiwrite.Event {
	old, now := meta.FindStatusCondition(
		have.Conditions,
		api.ConditionNotice,
	), meta.FindStatusCondition(
		want.Conditions,
		api.ConditionNotice,
	)
	w := r.Desired
	switch {
	case now != nil && (old == nil || old.Message != now.Message):
		list := append(r.Events(true, api.ConditionNotice, now.Message), r.Job.Events(api.ConditionNotice, now.Message)...)
		list[len(list)-1].Warning = true
		return list
	case now == nil && old != nil && w.ShouldRun() && w.Shrink() == nil && !r.evictedSince():
		return append(r.Events(false, "Spared", explain.Spared), r.Job.Events("Spared", explain.Spared)...)
	}
	return nil
}

// evictedSince reports whether the object has yet to show the Workload's last eviction.
func (r *Reconciler) evictedSince() bool {
	return ledger.Evictions(r.Observed.Status.Evictions) < ledger.Evictions(r.Desired.Evictions())
}
