package v1beta1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/internal/api/v1beta2"
)

// AdmissionCheck is a test, run by a controller, that Workloads must pass once they have quota.
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,shortName={ac}
// +kubebuilder:deprecatedversion:warning="kueue.x-k8s.io/v1beta1 AdmissionCheck is deprecated; use kueue.x-k8s.io/v1beta2"
// +kubebuilder:subresource:status
type AdmissionCheck struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   AdmissionCheckSpec   `json:"spec,omitempty"`
	Status AdmissionCheckStatus `json:"status,omitempty"`
}

// AdmissionCheckList is a list of AdmissionCheck objects.
// +kubebuilder:object:root=true
type AdmissionCheckList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []AdmissionCheck `json:"items"`
}

// AdmissionCheckSpec says who runs a check, and how.
type AdmissionCheckSpec struct {
	// ControllerName identifies the controller that runs the check. It cannot change.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="cannot change; create another AdmissionCheck"
	ControllerName string `json:"controllerName"`
	// RetryDelayMinutes has no effect and is not stored.
	// +kubebuilder:default=15
	RetryDelayMinutes *int64 `json:"retryDelayMinutes,omitempty"`
	// Parameters names an object that configures the check.
	Parameters *v1beta2.AdmissionCheckParameters `json:"parameters,omitempty"`
}

// AdmissionCheckStatus says whether a check can run.
type AdmissionCheckStatus struct {
	// Conditions are the latest observations of the object.
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}
