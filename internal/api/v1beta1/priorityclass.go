package v1beta1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// WorkloadPriorityClass is a priority for queueing that leaves the pods' own priority alone.
// +kubebuilder:printcolumn:name="Value",type=integer,JSONPath=`.value`
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,shortName={wpc}
// +kubebuilder:deprecatedversion:warning="kueue.x-k8s.io/v1beta1 WorkloadPriorityClass is deprecated; use kueue.x-k8s.io/v1beta2"
type WorkloadPriorityClass struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Value is the priority. Higher goes first.
	Value int32 `json:"value"`
	// Description says when to use the class.
	Description string `json:"description,omitempty"`
}

// WorkloadPriorityClassList is a list of WorkloadPriorityClass objects.
// +kubebuilder:object:root=true
type WorkloadPriorityClassList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []WorkloadPriorityClass `json:"items"`
}
