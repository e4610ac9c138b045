package v1beta2

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// MultiKueueConfig configures an admission check that sends Workloads to worker clusters.
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,shortName={mkconf}
// +kubebuilder:storageversion
type MultiKueueConfig struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec MultiKueueConfigSpec `json:"spec,omitempty"`
}

// MultiKueueConfigList is a list of MultiKueueConfig objects.
// +kubebuilder:object:root=true
type MultiKueueConfigList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []MultiKueueConfig `json:"items"`
}

// MultiKueueConfigSpec lists the worker clusters.
type MultiKueueConfigSpec struct {
	// Clusters names the MultiKueueClusters, in order of preference.
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=20
	// +kubebuilder:validation:items:MaxLength=256
	// +kubebuilder:validation:XValidation:rule="self.all(a, self.exists_one(b, a == b))",message="must not name a cluster twice"
	Clusters []string `json:"clusters"`
	// QuotaManagement says whether the manager's quota follows the workers'. Absent means Manual.
	QuotaManagement QuotaManagement `json:"quotaManagement,omitempty"`
}

// QuotaManagement says who sets the manager's quota.
// +kubebuilder:validation:Enum=Manual;Automated
type QuotaManagement string

// The values of QuotaManagement.
const (
	QuotaManagementManual    QuotaManagement = "Manual"
	QuotaManagementAutomated QuotaManagement = "Automated"
)

// MultiKueueCluster is a worker cluster.
// +kubebuilder:printcolumn:name="Connected",type=string,JSONPath=`.status.conditions[?(@.type=='Active')].status`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,shortName={mkc}
// +kubebuilder:storageversion
// +kubebuilder:subresource:status
type MultiKueueCluster struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   MultiKueueClusterSpec   `json:"spec,omitempty"`
	Status MultiKueueClusterStatus `json:"status,omitempty"`
}

// MultiKueueClusterList is a list of MultiKueueCluster objects.
// +kubebuilder:object:root=true
type MultiKueueClusterList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []MultiKueueCluster `json:"items"`
}

// MultiKueueClusterSpec says how to reach a worker cluster.
type MultiKueueClusterSpec struct {
	// ClusterSource is where the address and credentials come from.
	ClusterSource ClusterSource `json:"clusterSource"`
}

// ClusterSource is a kubeconfig or a ClusterProfile.
// +kubebuilder:validation:XValidation:rule="has(self.kubeConfig) != has(self.clusterProfileRef)",message="needs exactly one of kubeConfig and clusterProfileRef"
type ClusterSource struct {
	// KubeConfig locates a kubeconfig.
	KubeConfig *KubeConfig `json:"kubeConfig,omitempty"`
	// ClusterProfileRef names a ClusterProfile.
	ClusterProfileRef *ClusterProfileRef `json:"clusterProfileRef,omitempty"`
}

// KubeConfig locates a kubeconfig.
type KubeConfig struct {
	// Location is a path, or the name of a Secret in the controller's namespace with the key "kubeconfig".
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=256
	Location string `json:"location"`
	// LocationType says which of the two the location is.
	// +kubebuilder:default=Secret
	LocationType LocationType `json:"locationType,omitempty"`
}

// LocationType says where a kubeconfig is kept.
// +kubebuilder:validation:Enum=Secret;Path
type LocationType string

// The values of LocationType.
const (
	LocationTypeSecret LocationType = "Secret"
	LocationTypePath   LocationType = "Path"
)

// ClusterProfileRef names a ClusterProfile.
type ClusterProfileRef struct {
	// Name of the ClusterProfile.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=256
	Name string `json:"name"`
}

// MultiKueueClusterStatus says whether a worker cluster is connected.
type MultiKueueClusterStatus struct {
	// Conditions are the latest observations of the object.
	// +listType=map
	// +listMapKey=type
	// +kubebuilder:validation:MaxItems=16
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}
