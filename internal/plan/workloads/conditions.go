package workloads

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/plan/patch"
	"github.com/docket-queue/docket/internal/plan/reconcile"
)

// ConditionWaitingForPlacement is true on a Workload whose delayed placement fails.
const ConditionWaitingForPlacement = "WaitingForPlacement"

const unplacedReason = "SecondPassFailed"

// ConditionBlocked is true on a Workload while a write that it waits for fails.
const ConditionBlocked = "WriteBlocked"

// ConditionAside is true on a Workload that the scheduler has failed on.
const ConditionAside = "SetAside"

// previously begins the message of an eviction that a reservation has ended.
const previously = "Previously: "

// ownedConditions are the types that Docket writes. Others are left alone.
var ownedConditions = []string{
	api.ConditionQuotaReserved, api.ConditionAdmitted, api.ConditionPodsReady, api.ConditionEvicted, api.ConditionPreempted,
	api.ConditionRequeued, api.ConditionWaitingForReplacementPods, api.ConditionFinished, api.ConditionDeactivationTarget, ConditionBlocked,
	ConditionWaitingForPlacement, ConditionAside, ConditionUnchargedDevices, api.ConditionBlockedOnPreemptionGates, api.ConditionNotice,
	api.ConditionTimeLimited, api.ConditionBudgetSpent, ConditionUserCapReached,
}

// writesCondition leaves those about pods to a Workload's own controller, if it has one.
func (r *Reconciler) writesCondition(c metav1.Condition) bool {
	aboutPods := c.Type == api.ConditionPodsReady || c.Type == api.ConditionWaitingForReplacementPods
	return slices.Contains(ownedConditions, c.Type) && (!aboutPods || r.hasHadJob())
}

// hasHadJob is also true of a slice that waits for its job, or has ended and left the job to another.
func (r *Reconciler) hasHadJob() bool {
	w := r.Desired
	withdrawn := w.Finished().True && r.Observed.Replaces != ""
	return w.Principal().JobUID != "" || w.Finished().Reason == events.SliceReplaced || withdrawn
}

// conditions builds a list of conditions, keeping times that are still right.
type conditions struct {
	have       []metav1.Condition
	generation int64
	list       []metav1.Condition
}

func (c *conditions) find(conditionType string) *metav1.Condition {
	return meta.FindStatusCondition(c.have, conditionType)
}

// keep carries a condition over as it is, and reports whether there was one.
func (c *conditions) keep(conditionType string) bool {
	have := c.find(conditionType)
	if have != nil {
		c.list = append(c.list, *have)
	}
	return have != nil
}

func (c *conditions) set(conditionType string, decided events.Condition, message string) {
	if decided.Reason == "" {
		return
	}
	want := metav1.Condition{
		Type: conditionType, Status: patch.ConditionStatus(decided.True), Reason: decided.Reason,
		Message: explain.Clean(message, patch.MaxMessage), ObservedGeneration: c.generation, LastTransitionTime: patch.Time(decided.Since),
	}
	if have := c.find(conditionType); have != nil && have.Status == want.Status {
		want.LastTransitionTime = have.LastTransitionTime
		if have.Reason == want.Reason && have.Message == want.Message {
			want.ObservedGeneration = have.ObservedGeneration
		}
	}
	c.list = append(c.list, want)
}

// setOnce is set for a condition whose first wording stands, whoever wrote it.
func (c *conditions) setOnce(conditionType string, decided events.Condition, message string) {
	if have := c.find(conditionType); have != nil && have.Status == patch.ConditionStatus(decided.True) && have.Reason == decided.Reason {
		c.keep(conditionType)
	} else {
		c.set(conditionType, decided, message)
	}
}

// conditions returns the conditions that the state gives a Workload. Unless
// reserved is set, it shows no reservation.
func (r *Reconciler) conditions(reserved bool, block reconcile.Blockage) []metav1.Condition {
	w := r.Desired
	c := &conditions{have: r.Object.Status.Conditions, generation: r.Object.Generation}
	if reserved {
		c.setOnce(api.ConditionQuotaReserved, events.Condition{True: true, Reason: "QuotaReserved", Since: w.ReservedAt()},
			explain.Reserved(w))
		r.timeLimited(c)
		r.budgetSpent(c)
		r.userCapReached(c)
	} else {
		r.unreserved(c)
	}
	admitted := reserved && w.Admitted().True
	if admitted {
		c.setOnce(api.ConditionAdmitted, w.Admitted(), "The Workload is admitted")
	} else {
		r.unadmitted(c, reserved)
	}
	r.evicted(c)
	r.requeued(c)
	r.unchargedDevices(c)
	if w.Finished().True {
		c.setOnce(api.ConditionFinished, w.Finished(), r.finishMessage())
	} else if w.JobUID == "" {
		c.keep(api.ConditionFinished) // an input that the log has yet to see
	}
	if !w.Inactive() || (w.Deactivating() && !r.Observed.Inactive) {
		c.keep(api.ConditionDeactivationTarget) // until the deactivation that it asks for is done
	}
	if block.Failed() {
		c.set(ConditionBlocked, events.Condition{True: true, Reason: block.Reason, Since: r.Now}, block.Message)
	} else if block.Outstanding {
		c.keep(ConditionBlocked) // until the write has been tried again
	}
	if reserved && w.KeepsQuota() && w.TopologyFailure() != nil {
		c.set(
			ConditionWaitingForPlacement,
			events.Condition{True: true, Reason: unplacedReason, Since: r.Now},
			explain.TopologyFailure(w.TopologyFailure()),
		)
	}
	if w.Aside() != "" {
		c.set(
			ConditionAside,
			events.Condition{True: true, Reason: string(w.Aside()), Since: r.Now},
			explain.Aside("The Workload", w.Aside()),
		)
	}
	r.blockedOnGates(c)
	r.underNotice(c)
	r.replacements(c)
	r.podsReady(c, admitted)
	return c.list
}

func (r *Reconciler) replacements(c *conditions) {
	const condition = api.ConditionWaitingForReplacementPods
	w := r.Desired
	switch decided := (events.Condition{Reason: "PodsReady", Since: r.Now}); {
	case w.JobUID == "":
	case w.Finished().True:
		c.keep(condition)
	case w.NeedsReplacementPods():
		decided.True, decided.Reason = true, "PodsFailed"
		if w.Evicted().True {
			decided.Reason = w.Evicted().Reason
		}
		fallthrough
	case c.find(condition) != nil:
		c.set(condition, decided, explain.Replacements(decided.True))
	}
}

// podsReady says that no pods are ready only along with the first of the other
// conditions or the admission, which spares a write.
func (r *Reconciler) podsReady(c *conditions, admitted bool) {
	w, shown := r.Desired, c.find(api.ConditionPodsReady) != nil
	switch ready := w.Principal().PodsReady(); { // a replacement is about to get that with the job
	case !r.hasHadJob():
	case ready.Reason != "" && admitted:
		c.setOnce(api.ConditionPodsReady, ready, explain.PodsReady(ready))
	case w.Finished().True:
		c.keep(api.ConditionPodsReady)
	case shown || (r.State.Config.PodsReady != nil && len(c.list) > 0 && (admitted || !slices.ContainsFunc(c.have, r.writesCondition))):
		decided := events.Condition{Reason: events.WaitForStart, Since: r.Now}
		c.setOnce(api.ConditionPodsReady, decided, explain.PodsReady(decided))
	}
}

func (r *Reconciler) evicted(c *conditions) {
	if r.externalEviction() != nil {
		r.keepExternalEviction(c)
		return
	}
	w := r.Desired
	message := explain.Evicted(w)
	switch have := c.find(api.ConditionEvicted); {
	case !w.Evicted().True && w.Eviction().Reason == "" && have != nil && have.Status == metav1.ConditionFalse:
		c.keep(api.ConditionEvicted) // adopted
	case !w.Evicted().True:
		c.set(api.ConditionEvicted, w.Evicted(), previously+message)
	case w.Charged():
		c.set(api.ConditionEvicted, w.Evicted(), message+"; "+explain.Stopping(w))
	default:
		c.set(api.ConditionEvicted, w.Evicted(), message)
	}
	message = explain.Preempted(w)
	if !w.Preempted().True {
		message = previously + message
	}
	if w.Preemptor().Name == "" { // adopted, so only its wording knows the preemptor
		c.setOnce(api.ConditionPreempted, w.Preempted(), message)
	} else {
		c.set(api.ConditionPreempted, w.Preempted(), message)
	}
}

func (r *Reconciler) finishMessage() string {
	message := cmp.Or(r.dispatch.FinishMessage(), explain.Finish(events.FinishReason(r.Desired.Finished().Reason), r.Desired.Conflict()))
	if r.Job != nil && string(r.Job.Observed.Outcome) == r.Desired.Finished().Reason {
		return cmp.Or(r.Job.Progress().Message, message)
	}
	return message
}
