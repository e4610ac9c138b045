package provisioning

import (
	"cmp"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/autoscaling"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/plan/reconcile"
)

// CheckMessage returns the message of a pending provisioning check. failed means
// that the message tells of an object which cannot be created.
func (r Requests) CheckMessage(check string) (message string, failed bool) {
	const waiting = "Waiting for the autoscaler to answer ProvisioningRequest "
	if live := r.liveRequest(check); live != nil {
		message = waiting + live.Object.GetName()
		conditions := live.Object.(*autoscaling.ProvisioningRequest).Status.Conditions
		if c := meta.FindStatusCondition(conditions, string(events.Provisioned)); c != nil && c.Message != "" {
			message += ": " + c.Message
		}
		return message, false
	}
	switch block := r.Blockage(r.Key(), r.request(check, map[apiwrite.Ref]bool{})); {
	case r.Desired.Admitted().True:
		return "The Workload was admitted before this check applied", false
	case r.State.Provisioning(check) == nil:
		return "Waiting for the check's ProvisioningRequestConfig; see the AdmissionCheck's conditions", false
	case block.Failed():
		return block.Message, true
	}
	return waiting + r.Desired.RequestName(check), false
}

// AutoscalerMessage returns the autoscaler's words on the request that ended an attempt.
func (r Requests) AutoscalerMessage(v events.AdmissionCheckState) string {
	for _, live := range r.Cache.Related(r.Live.UID()) {
		if request, ok := live.Object.(*autoscaling.ProvisioningRequest); ok {
			if c := meta.FindStatusCondition(
				request.Status.Conditions,
				string(v.Cause),
			); c != nil && c.Status == metav1.ConditionTrue &&
				c.Message != "" {
				return ": " + c.Message
			}
		}
	}
	return ""
}

// PodSetUpdates steers every covered pod set to its nodes, merged or not.
func (r Requests) PodSetUpdates(v events.AdmissionCheckState) (updates []v1beta2.PodSetUpdate) {
	if v.Cause != events.Provisioned {
		return nil
	}
	update := v1beta2.PodSetUpdate{
		Annotations: map[string]string{
			api.ConsumeRequestAnnotation:    r.Desired.RequestName(v.Check),
			api.ProvisioningClassAnnotation: v.Name,
		},
	}
	for _, selector := range v.NodeSelectors {
		update.NodeSelector = reconcile.LabelMap(selector.Labels)
	}
	for _, i := range r.Desired.Covered(cmp.Or(r.State.Provisioning(v.Check), &events.Provisioning{})) {
		update.Name = r.Desired.Spec.PodSets[i].Name
		updates = append(updates, update)
	}
	return updates
}
