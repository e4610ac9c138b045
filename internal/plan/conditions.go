package plan

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/explain"
)

// ConditionBlocked is true on a Workload while a write that it waits for fails.
const ConditionBlocked = "WriteBlocked"

// ConditionAside is true on a Workload that the scheduler has failed on.
const ConditionAside = "SetAside"

// released stands until the Workload has been tried again.
const released = "The Workload's quota was released"

// maxMessage is far below the API's limit, yet holds any reason worth reading.
const maxMessage = 4000

// ownedConditions are the types that Docket writes. Others are left alone.
var ownedConditions = []string{
	api.ConditionQuotaReserved, api.ConditionAdmitted, api.ConditionPodsReady, api.ConditionEvicted, api.ConditionPreempted,
	api.ConditionRequeued, api.ConditionWaitingForReplacementPods, api.ConditionFinished, api.ConditionDeactivationTarget, ConditionBlocked,
	ConditionUnplaced, ConditionAside,
}

// writesCondition leaves those about pods to a Workload's own controller, if it has one.
func (u *unit) writesCondition(c metav1.Condition) bool {
	aboutPods := c.Type == api.ConditionPodsReady || c.Type == api.ConditionWaitingForReplacementPods
	return slices.Contains(ownedConditions, c.Type) && (!aboutPods || u.w.JobUID != "")
}

func conditionStatus(is bool) metav1.ConditionStatus {
	if is {
		return metav1.ConditionTrue
	}
	return metav1.ConditionFalse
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

func (c *conditions) set(conditionType string, mark events.Condition, message string) {
	if mark.Reason == "" {
		return
	}
	want := metav1.Condition{
		Type: conditionType, Status: conditionStatus(mark.True), Reason: mark.Reason,
		Message: explain.Clean(message, maxMessage), ObservedGeneration: c.generation, LastTransitionTime: timeOf(mark.Since),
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
func (c *conditions) setOnce(conditionType string, mark events.Condition, message string) {
	if have := c.find(conditionType); have != nil && have.Status == conditionStatus(mark.True) && have.Reason == mark.Reason {
		c.keep(conditionType)
	} else {
		c.set(conditionType, mark, message)
	}
}

// conditions returns the conditions that the state gives a Workload. Unless
// reserved is set, it shows no reservation.
func (u *unit) conditions(reserved bool, block blockage) []metav1.Condition {
	w := u.w
	c := &conditions{have: u.object.Status.Conditions, generation: u.object.Generation}
	admitted := w.Admitted
	if reserved {
		c.setOnce(api.ConditionQuotaReserved, events.Condition{True: true, Reason: "QuotaReserved", Since: w.ReservedAt},
			explain.Reserved(w))
	} else {
		u.unreserved(c)
		if admitted.True || meta.IsStatusConditionTrue(c.have, api.ConditionAdmitted) {
			admitted = events.Condition{}
			if c.find(api.ConditionAdmitted) != nil {
				admitted = events.Condition{Reason: "NoReservation", Since: cmp.Or(w.Admitted.Since, u.Now)}
			}
		}
	}
	if admitted.True {
		c.setOnce(api.ConditionAdmitted, admitted, "The Workload is admitted")
	} else {
		c.setOnce(api.ConditionAdmitted, admitted, "The Workload has no reservation")
	}
	u.evicted(c)
	c.setOnce(api.ConditionRequeued, w.Requeued, explain.Requeue(w.Requeued))
	if w.Finished.True {
		c.setOnce(api.ConditionFinished, w.Finished, u.finishMessage())
	} else if w.JobUID == "" {
		c.keep(api.ConditionFinished) // an input that the log has yet to see
	}
	if !w.Inactive || (w.Deactivating && !u.seen.Inactive) {
		c.keep(api.ConditionDeactivationTarget) // until the deactivation that it asks for is done
	}
	if block.message != "" {
		c.set(ConditionBlocked, events.Condition{True: true, Reason: block.reason, Since: u.Now}, block.message)
	} else if block.outstanding {
		c.keep(ConditionBlocked) // until the write has been tried again
	}
	if reserved && w.KeepsQuota() && w.TopologyFailure != nil {
		c.set(ConditionUnplaced, events.Condition{True: true, Reason: unplacedReason, Since: u.Now}, explain.Unplaced(w.TopologyFailure))
	}
	if w.Aside != "" {
		c.set(ConditionAside, events.Condition{True: true, Reason: string(w.Aside), Since: u.Now}, explain.Aside("The Workload", w.Aside))
	}
	u.replacements(c)
	u.podsReady(c, admitted.True)
	return c.list
}

func (u *unit) replacements(c *conditions) {
	const condition = api.ConditionWaitingForReplacementPods
	w := u.w
	switch mark := (events.Condition{Reason: "PodsReady", Since: u.Now}); {
	case w.JobUID == "":
	case w.Finished.True:
		c.keep(condition)
	case w.NeedsReplacementPods():
		mark.True, mark.Reason = true, "PodsFailed"
		if w.Evicted.True {
			mark.Reason = w.Evicted.Reason
		}
		fallthrough
	case c.find(condition) != nil:
		c.set(condition, mark, explain.Replacements(mark.True))
	}
}

// podsReady says that no pods are ready only along with the first of the other
// conditions or the admission, which spares a write.
func (u *unit) podsReady(c *conditions, admitted bool) {
	w, shown := u.w, c.find(api.ConditionPodsReady) != nil
	switch {
	case w.JobUID == "":
	case w.PodsReady.Reason != "" && admitted:
		c.setOnce(api.ConditionPodsReady, w.PodsReady, explain.PodsReady(w.PodsReady))
	case w.Finished.True:
		c.keep(api.ConditionPodsReady)
	case shown || (u.State.Config.PodsReady != nil && len(c.list) > 0 && (admitted || !slices.ContainsFunc(c.have, u.writesCondition))):
		mark := events.Condition{Reason: events.WaitForStart, Since: u.Now}
		c.setOnce(api.ConditionPodsReady, mark, explain.PodsReady(mark))
	}
}

func (u *unit) unreserved(c *conditions) {
	var wait explain.Wait
	if u.w.Admission == nil && !u.w.Ended() {
		wait = explain.Waiting(u.State, u.w)
	}
	have := c.find(api.ConditionQuotaReserved)
	switch {
	case have != nil && have.Status != metav1.ConditionTrue && (wait.Reason == "" || wait.Brief || (have.Reason == "OnHold" && u.w.JobUID == "")):
		c.keep(api.ConditionQuotaReserved)
	case wait.Reason != "":
		c.set(api.ConditionQuotaReserved, events.Condition{Reason: wait.Reason, Since: u.Now}, wait.Message)
	case have != nil || u.w.Releasing:
		c.set(api.ConditionQuotaReserved, events.Condition{Reason: explain.Pending, Since: u.Now}, released)
	}
}

func (u *unit) evicted(c *conditions) {
	w := u.w
	message := explain.Evicted(w)
	switch have := c.find(api.ConditionEvicted); {
	case !w.Evicted.True && w.Eviction.Reason == "" && have != nil && have.Status == metav1.ConditionFalse:
		c.keep(api.ConditionEvicted) // adopted
	case !w.Evicted.True:
		c.set(api.ConditionEvicted, w.Evicted, "Previously: "+message)
	case w.Charged():
		c.set(api.ConditionEvicted, w.Evicted, message+"; "+explain.Draining(w))
	default:
		c.set(api.ConditionEvicted, w.Evicted, message)
	}
	message = explain.Preempted(w)
	if !w.Preempted.True {
		message = "Previously: " + message
	}
	if w.Preemptor.Name == "" { // adopted, so only its wording knows the preemptor
		c.setOnce(api.ConditionPreempted, w.Preempted, message)
	} else {
		c.set(api.ConditionPreempted, w.Preempted, message)
	}
}

func (u *unit) finishMessage() string {
	message := cmp.Or(u.remoteResult(), explain.Finish(events.FinishReason(u.w.Finished.Reason), u.w.Conflict))
	if u.job != nil && string(u.job.now.Outcome) == u.w.Finished.Reason {
		return cmp.Or(u.job.Progress().Message, message)
	}
	return message
}
