package v1beta2

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// AdmissionCheck is a test, run by a controller, that Workloads must pass once they have quota.
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,shortName={ac}
// +kubebuilder:storageversion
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
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="cannot change; create another AdmissionCheck"
	ControllerName string `json:"controllerName"`
	// Parameters names an object that configures the check.
	Parameters *AdmissionCheckParameters `json:"parameters,omitempty"`
}

// AdmissionCheckParameters refers to a check's configuration.
type AdmissionCheckParameters struct {
	// APIGroup of the object.
	APIGroup ObjectName `json:"apiGroup"`
	// Kind of the object.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[A-Za-z]([-A-Za-z0-9]*[A-Za-z0-9])?$`
	Kind string `json:"kind"`
	// Name of the object.
	Name DNSLabel `json:"name"`
}

// AdmissionCheckStatus says whether a check can run.
type AdmissionCheckStatus struct {
	// Conditions are the latest observations of the object.
	// +listType=map
	// +listMapKey=type
	// +kubebuilder:validation:MaxItems=16
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}
