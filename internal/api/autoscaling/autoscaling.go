// Package autoscaling has what Docket uses of the cluster autoscaler's API.
package autoscaling

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is the only version that Docket uses.
var GroupVersion = schema.GroupVersion{Group: "autoscaling.x-k8s.io", Version: "v1"}

// ProvisioningRequest asks for nodes on which some pods could run.
type ProvisioningRequest struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              Spec   `json:"spec"`
	Status            Status `json:"status,omitzero"`
}

// Spec cannot be edited.
type Spec struct {
	Class      string            `json:"provisioningClassName"`
	PodSets    []PodSet          `json:"podSets"`
	Parameters map[string]string `json:"parameters,omitempty"`
}

// PodSet is a number of pods of one PodTemplate.
type PodSet struct {
	Template Reference `json:"podTemplateRef"`
	Count    int32     `json:"count"`
}

// Reference names an object in the request's namespace.
type Reference struct {
	Name string `json:"name"`
}

// Status is the autoscaler's answer.
type Status struct {
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	Details    map[string]string  `json:"provisioningClassDetails,omitempty"`
}
