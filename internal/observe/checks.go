package observe

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/autoscaling"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/jobs"
)

func check(o *v1beta2.AdmissionCheck) *events.Check {
	fact := &events.Check{Controller: o.Spec.ControllerName, Active: meta.IsStatusConditionTrue(o.Status.Conditions, api.ConditionActive)}
	if p := o.Spec.Parameters; p != nil && p.APIGroup == api.Group {
		fact.ConfigKind, fact.Config = events.Kind(p.Kind), p.Name
	}
	return fact
}

// checkStates leaves out messages, labels and annotations, which are others' texts.
func checkStates(w *v1beta2.Workload) []events.AdmissionCheckState {
	list := each(w.Status.AdmissionChecks, func(entry v1beta2.AdmissionCheckState) events.AdmissionCheckState {
		v := events.AdmissionCheckState{Check: entry.Name, State: events.CheckState(entry.State), Retries: ptr.Deref(entry.RetryCount, 0)}
		switch delay := events.Duration(ptr.Deref(entry.RequeueAfterSeconds, 0)) * events.Second; entry.State {
		case v1beta2.CheckStateRejected:
		case v1beta2.CheckStateRetry:
			if delay > 0 {
				v.RetryAt = events.TimeOf(entry.LastTransitionTime.Time).Add(delay)
			}
		case v1beta2.CheckStateReady:
			for _, update := range entry.PodSetUpdates {
				if len(update.NodeSelector)+len(update.Tolerations) > 0 {
					v.NodeSelectors = append(v.NodeSelectors, events.PodSetLabels{
						PodSet: update.Name, Labels: labels(update.NodeSelector), Tolerations: each(update.Tolerations, toleration),
					})
				}
			}
		default:
			v.State = ""
		}
		return v
	})
	slices.SortFunc(list, func(a, b events.AdmissionCheckState) int { return cmp.Compare(a.Check, b.Check) })
	return list
}

// Updates returns what the Ready checks add to a pod set.
func Updates(w *v1beta2.Workload, podSet string) (updates []v1beta2.PodSetUpdate) {
	for _, entry := range w.Status.AdmissionChecks {
		for _, update := range entry.PodSetUpdates {
			if entry.State == v1beta2.CheckStateReady && update.Name == podSet {
				updates = append(updates, update)
			}
		}
	}
	return updates
}

func clash(w *v1beta2.Workload) string {
	for i := range w.Spec.PodSets {
		template := &w.Spec.PodSets[i].Template
		given := [][3]map[string]string{{template.Labels, template.Annotations, template.Spec.NodeSelector}}
		for _, update := range Updates(w, w.Spec.PodSets[i].Name) {
			added := [3]map[string]string{update.Labels, update.Annotations, update.NodeSelector}
			for _, earlier := range given {
				for part := range added {
					if key := DifferingKey(earlier[part], added[part]); key != "" {
						return clip(key)
					}
				}
			}
			given = append(given, added)
		}
	}
	return ""
}

// DifferingKey returns the first key to which two maps give different values, or "".
func DifferingKey(a, b map[string]string) string {
	for _, key := range slices.Sorted(maps.Keys(b)) {
		if value, found := a[key]; found && value != b[key] {
			return key
		}
	}
	return ""
}

func provisioning(o *v1beta2.ProvisioningRequestConfig) *events.Provisioning {
	retry := ptr.Deref(o.Spec.RetryStrategy, v1beta2.ProvisioningRetryStrategy{})
	fact := &events.Provisioning{
		Resources: each(o.Spec.ManagedResources, text), MaxRetries: ptr.Deref(retry.BackoffLimitCount, 3),
		BackoffBase: events.Second * events.Duration(max(ptr.Deref(retry.BackoffBaseSeconds, 60), 0)),
		BackoffMax:  events.Second * events.Duration(max(ptr.Deref(retry.BackoffMaxSeconds, 1800), 0)),
	}
	if updates := o.Spec.PodSetUpdates; updates != nil {
		fact.NodeSelector = each(updates.NodeSelector, func(s v1beta2.ProvisioningNodeSelector) events.Label {
			return events.Label{Key: s.Key, Value: clip(s.ValueFromProvisioningClassDetail)}
		})
	}
	return fact
}

func request(o *autoscaling.ProvisioningRequest) *events.Request {
	fact := &events.Request{Stamp: jobs.AttemptOf(o), Class: clip(o.Spec.Class)}
	for _, answer := range []events.CheckCause{events.ProvisioningFailed, events.CapacityRevoked, events.BookingExpired, events.Provisioned} {
		if fact.Answer == "" && meta.IsStatusConditionTrue(o.Status.Conditions, string(answer)) {
			fact.Answer = answer
		}
	}
	for _, detail := range labels(o.Status.Details) {
		if len(validation.IsValidLabelValue(detail.Value)) == 0 {
			fact.Details = append(fact.Details, events.Label{Key: clip(detail.Key), Value: detail.Value})
		}
	}
	return fact
}

// RemoteWorkload returns what a Workload on a worker says.
func RemoteWorkload(w *v1beta2.Workload) *events.RemoteWorkload {
	is := func(condition string) bool { return meta.IsStatusConditionTrue(w.Status.Conditions, condition) }
	fact := &events.RemoteWorkload{
		Stamp:    jobs.AttemptOf(w),
		Reserved: is(api.ConditionQuotaReserved),
		HasJob:   len(w.OwnerReferences) > 0 || w.Labels[api.JobUIDLabel] != "" || w.Annotations[api.JobSentAnnotation] != "",
		Evicted: is(api.ConditionEvicted) ||
			!ptr.Deref(w.Spec.Active, true),
		Unready: meta.IsStatusConditionFalse(w.Status.Conditions, api.ConditionPodsReady),
		Worker:  clip(w.Annotations[api.WorkerAnnotation]),
	}
	if is(api.ConditionAdmitted) {
		fact.Admitted = max(events.TimeOf(meta.FindStatusCondition(w.Status.Conditions, api.ConditionAdmitted).LastTransitionTime.Time), 1)
	}
	if is(api.ConditionFinished) {
		fact.Finished = events.FinishReason(clip(meta.FindStatusCondition(w.Status.Conditions, api.ConditionFinished).Reason))
	}
	return fact
}
