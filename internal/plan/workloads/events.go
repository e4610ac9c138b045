package workloads

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/plan/reconcile"
)

// statusEvents returns the Events for the transitions that a write shows.
func (r *Reconciler) statusEvents(have, want *status) []apiwrite.Event {
	var list []apiwrite.Event
	about := reconcile.WorkloadReference(r.Object)
	for _, c := range want.Conditions {
		old := meta.FindStatusCondition(have.Conditions, c.Type)
		if c.Type == api.ConditionQuotaReserved {
			list = append(list, r.victimEvents(old, &c)...)
		}
		if c.Type == ConditionWaitingForPlacement && (old == nil || old.Message != c.Message) {
			list = append(
				list,
				apiwrite.Event{About: about, Source: reconcile.AdmissionSource, Warning: true, Reason: c.Reason, Message: c.Message},
			)
		}
		if !isTransition(old, &c) {
			continue
		}
		event := apiwrite.Event{About: about, Source: reconcile.AdmissionSource, Reason: c.Reason, Message: c.Message}
		is := c.Status == metav1.ConditionTrue
		switch {
		case c.Type == api.ConditionQuotaReserved:
			if old != nil && old.Reason == explain.Gated && r.Desired.Spec.GatedBy == "" {
				list = append(
					list,
					apiwrite.Event{
						About:   about,
						Source:  reconcile.WorkloadSource,
						Reason:  "AdmissionGateCleared",
						Message: "Admission is no longer held back",
					},
				)
			}
			if c.Reason == explain.Gated {
				event.Source = reconcile.WorkloadSource
			} else {
				event.Warning = !is
				if !is && !r.failedInQueue(&c) {
					continue
				}
			}
			event.Routine = c.Reason != explain.Gated
		case c.Type == api.ConditionAdmitted && is:
			event.Routine = r.Desired.JobUID != "" // its job has the Event Started
		case c.Type == api.ConditionEvicted && is && (have.Admission != nil || want.Admission != nil || r.Desired.Releasing()):
			event.Source, event.Reason = reconcile.WorkloadSource, "EvictedDueTo"+c.Reason
		case c.Type == api.ConditionPreempted && is:
			event.Reason = api.ConditionPreempted
		case c.Type == api.ConditionFinished && is:
			list = append(list, r.finishEvents(&c)...)
			continue
		default:
			continue
		}
		list = append(list, event)
	}
	if e := r.Live.Admission; e != nil && e.Encoded == want.Admission {
		list = append(list, e.Events...)
	}
	list = append(list, r.noticeEvents(have, want)...)
	return append(list, r.checkEvents(have, want)...)
}

// isTransition reports whether a condition's change is worth an Event. The first reason
// for waiting after a release is, and only the live message shows that none was given yet.
func isTransition(old, now *metav1.Condition) bool {
	if old == nil || old.Status != now.Status || !sameKindOfReason(old, now) {
		return true
	}
	return untried(old) && !untried(now)
}

func routine(list []apiwrite.Event) []apiwrite.Event {
	for i := range list {
		list[i].Routine = true
	}
	return list
}

// checkEvents tells of the entries that Docket itself has changed.
func (r *Reconciler) checkEvents(have, want *status) (list []apiwrite.Event) {
	for _, e := range want.Checks {
		switch old := findCheck(have.Checks, e.Name); {
		case old == nil || !r.State.RunsCheck(r.Desired, e.Name) || (old.State == e.State && old.Message == e.Message):
		case r.State.Controller(e.Name) != events.ProvisioningController:
			if old.State != e.State {
				list = append(list, r.Events(e.State != v1beta2.CheckStateReady, "MultiKueue", e.Message)...)
			}
		case slices.Contains(r.failedCreates, e.Name):
			list = append(list, r.Events(true, "FailedCreate", e.Message)...)
		case old.Message != "" || old.State != e.State:
			list = append(list, r.Events(false, "AdmissionCheckUpdated", "AdmissionCheck "+e.Name+" is "+string(e.State)+": "+e.Message)...)
		}
	}
	return list
}

// victimEvents tells a preemptor, in one Event, of the victims that its condition newly names.
// The victim's own write cannot, as the preemptor's object may not exist yet.
func (r *Reconciler) victimEvents(old, now *metav1.Condition) []apiwrite.Event {
	told, victims := "", explain.Victims(r.Desired)
	if old != nil {
		told = old.Message
	}
	if !strings.Contains(now.Message, victims) || strings.Contains(told, victims) {
		return nil
	}
	visibility := explain.OwnNamespace(r.Desired)
	untold := slices.DeleteFunc(slices.Clone(r.Desired.Victims()), func(victim ledger.WorkloadRef) bool {
		return strings.Contains(told, visibility.Victim(victim))
	})
	if len(untold) == 0 {
		return nil
	}
	return []apiwrite.Event{{
		About:   reconcile.WorkloadReference(r.Object),
		Source:  reconcile.AdmissionSource,
		Reason:  "PreemptedWorkload",
		Message: "Preempted " + visibility.WorkloadNames(untold),
	}}
}
