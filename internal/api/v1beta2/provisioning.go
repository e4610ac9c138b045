package v1beta2

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ProvisioningRequestConfig configures an admission check that asks the cluster autoscaler for nodes.
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,shortName={prc}
// +kubebuilder:storageversion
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
	ProvisioningClassName ObjectName `json:"provisioningClassName"`
	// Parameters are passed to the provisioning class.
	// +kubebuilder:validation:MaxProperties=100
	Parameters map[string]ParameterValue `json:"parameters,omitempty"`
	// ManagedResources limits requests to the pod sets that use one of these. Empty means all.
	// +listType=set
	// +kubebuilder:validation:MaxItems=100
	ManagedResources []corev1.ResourceName `json:"managedResources,omitempty"`
	// RetryStrategy says how often and how soon a failed request is repeated.
	// +kubebuilder:default={}
	RetryStrategy *ProvisioningRetryStrategy `json:"retryStrategy,omitempty"`
	// PodSetUpdates steer the pods to the provided nodes.
	PodSetUpdates *ProvisioningPodSetUpdates `json:"podSetUpdates,omitempty"`
	// PodSetMergePolicy says which pod sets are requested as one. Absent merges none.
	PodSetMergePolicy PodSetMergePolicy `json:"podSetMergePolicy,omitempty"`
}

// ProvisioningRetryStrategy is an exponential backoff.
type ProvisioningRetryStrategy struct {
	// BackoffLimitCount is the number of retries before the Workload is deactivated.
	// +kubebuilder:default=3
	BackoffLimitCount *int32 `json:"backoffLimitCount,omitempty"`
	// BackoffBaseSeconds is the first wait. Each later one is twice as long.
	// +kubebuilder:default=60
	BackoffBaseSeconds *int32 `json:"backoffBaseSeconds,omitempty"`
	// BackoffMaxSeconds is the longest wait.
	// +kubebuilder:default=1800
	BackoffMaxSeconds *int32 `json:"backoffMaxSeconds,omitempty"`
}

// ProvisioningPodSetUpdates is what a fulfilled request adds to pods.
type ProvisioningPodSetUpdates struct {
	// NodeSelector entries to add.
	// +listType=map
	// +listMapKey=key
	// +kubebuilder:validation:MaxItems=8
	NodeSelector []ProvisioningNodeSelector `json:"nodeSelector,omitempty"`
}

// ProvisioningNodeSelector is a node selector entry whose value the autoscaler supplies.
type ProvisioningNodeSelector struct {
	// Key of the node label.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=317
	Key LabelKey `json:"key"`
	// ValueFromProvisioningClassDetail names the detail in the request's status that holds the value.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=32768
	ValueFromProvisioningClassDetail string `json:"valueFromProvisioningClassDetail"`
}

// PodSetMergePolicy says which pod sets count as alike.
// +kubebuilder:validation:Enum=IdenticalPodTemplates;IdenticalWorkloadSchedulingRequirements
type PodSetMergePolicy string

// The values of PodSetMergePolicy.
const (
	IdenticalPodTemplates                   PodSetMergePolicy = "IdenticalPodTemplates"
	IdenticalWorkloadSchedulingRequirements PodSetMergePolicy = "IdenticalWorkloadSchedulingRequirements"
)

// ParameterValue is the value of a provisioning parameter.
// +kubebuilder:validation:MaxLength=255
type ParameterValue string
