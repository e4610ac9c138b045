package v1beta1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/internal/api/v1beta2"
)

// Topology is a hierarchy of nodes, such as blocks, racks and hosts.
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,shortName={topo}
// +kubebuilder:deprecatedversion:warning="kueue.x-k8s.io/v1beta1 Topology is deprecated; use kueue.x-k8s.io/v1beta2"
type Topology struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec v1beta2.TopologySpec `json:"spec,omitempty"`
}

// TopologyList is a list of Topology objects.
// +kubebuilder:object:root=true
type TopologyList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Topology `json:"items"`
}
