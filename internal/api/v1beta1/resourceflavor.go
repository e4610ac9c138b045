package v1beta1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/internal/api/v1beta2"
)

// ResourceFlavor describes one variety of nodes, such as a GPU model or spot capacity.
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,shortName={flavor,flavors,rf}
// +kubebuilder:deprecatedversion:warning="kueue.x-k8s.io/v1beta1 ResourceFlavor is deprecated; use kueue.x-k8s.io/v1beta2"
type ResourceFlavor struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec v1beta2.ResourceFlavorSpec `json:"spec,omitempty"`
}

// ResourceFlavorList is a list of ResourceFlavor objects.
// +kubebuilder:object:root=true
type ResourceFlavorList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []ResourceFlavor `json:"items"`
}
