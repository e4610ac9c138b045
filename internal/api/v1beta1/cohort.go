package v1beta1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/internal/api/v1beta2"
)

// Cohort is a node in the tree of ClusterQueues that share quota.
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,shortName={co}
// +kubebuilder:deprecatedversion:warning="kueue.x-k8s.io/v1beta1 Cohort is deprecated; use kueue.x-k8s.io/v1beta2"
// +kubebuilder:subresource:status
type Cohort struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   v1beta2.CohortSpec `json:"spec,omitempty"`
	Status CohortStatus       `json:"status,omitempty"`
}

// CohortList is a list of Cohort objects.
// +kubebuilder:object:root=true
type CohortList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Cohort `json:"items"`
}

// CohortStatus is a Cohort's share.
type CohortStatus struct {
	// FairSharing is the cohort's share, when fair sharing is on.
	FairSharing *v1beta2.LocalQueueFairSharingStatus `json:"fairSharing,omitempty"`
}
