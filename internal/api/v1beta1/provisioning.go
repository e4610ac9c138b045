package v1beta1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/internal/api/v1beta2"
)

// ProvisioningRequestConfig configures an admission check that asks the cluster autoscaler for nodes.
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,shortName={prc}
// +kubebuilder:deprecatedversion:warning="kueue.x-k8s.io/v1beta1 ProvisioningRequestConfig is deprecated; use kueue.x-k8s.io/v1beta2"
type ProvisioningRequestConfig struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec ProvisioningRequestConfigSpec `json:"spec,omitempty"`
}

// ProvisioningRequestConfigList is a list of ProvisioningRequestConfig objects.
// +kubebuilder:object:root=true
type ProvisioningRequestConfigList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []ProvisioningRequestConfig `json:"items"`
}

// ProvisioningRequestConfigSpec shapes the ProvisioningRequests of a check.
type ProvisioningRequestConfigSpec struct {
	// ProvisioningClassName selects the autoscaler's way of providing nodes.
	ProvisioningClassName v1beta2.ObjectName `json:"provisioningClassName"`
	// Parameters are passed to the provisioning class.
	// +kubebuilder:validation:MaxProperties=100
	Parameters map[string]v1beta2.ParameterValue `json:"parameters,omitempty"`
	// ManagedResources limits requests to the pod sets that use one of these. Empty means all.
	// +listType=set
	// +kubebuilder:validation:MaxItems=100
	ManagedResources []corev1.ResourceName `json:"managedResources,omitempty"`
	// RetryStrategy says how often and how soon a failed request is repeated.
	// +kubebuilder:default={}
	RetryStrategy *v1beta2.ProvisioningRetryStrategy `json:"retryStrategy,omitempty"`
	// PodSetUpdates steer the pods to the provided nodes.
	PodSetUpdates *ProvisioningPodSetUpdates `json:"podSetUpdates,omitempty"`
	// PodSetMergePolicy says which pod sets are requested as one. Absent merges none.
	PodSetMergePolicy v1beta2.PodSetMergePolicy `json:"podSetMergePolicy,omitempty"`
}

// ProvisioningPodSetUpdates is what a fulfilled request adds to pods.
type ProvisioningPodSetUpdates struct {
	// NodeSelector entries to add.
	// +kubebuilder:validation:MaxItems=8
	NodeSelector []v1beta2.ProvisioningNodeSelector `json:"nodeSelector,omitempty"`
}
