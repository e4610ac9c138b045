package v1beta1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/internal/api/v1beta2"
)

// MultiKueueConfig configures an admission check that sends Workloads to worker clusters.
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,shortName={mkconf}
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
	// Clusters names the MultiKueueClusters.
	// +listType=set
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=20
	Clusters []string `json:"clusters"`
}

// MultiKueueCluster is a worker cluster.
// +kubebuilder:printcolumn:name="Connected",type=string,JSONPath=`.status.conditions[?(@.type=='Active')].status`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,shortName={mkc}
// +kubebuilder:deprecatedversion:warning="kueue.x-k8s.io/v1beta1 MultiKueueCluster is deprecated; use kueue.x-k8s.io/v1beta2"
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
	// KubeConfig locates a kubeconfig. Its location is empty when a ClusterProfile is used.
	KubeConfig KubeConfig `json:"kubeConfig"`
	// ClusterProfileRef names a ClusterProfile.
	ClusterProfileRef *v1beta2.ClusterProfileRef `json:"clusterProfileRef,omitempty"`
}

// KubeConfig locates a kubeconfig.
type KubeConfig struct {
	// Location is a path, or the name of a Secret in the controller's namespace with the key "kubeconfig".
	Location string `json:"location"`
	// LocationType says which of the two the location is.
	// +kubebuilder:default=Secret
	LocationType v1beta2.LocationType `json:"locationType"`
}

// MultiKueueClusterStatus says whether a worker cluster is connected.
type MultiKueueClusterStatus struct {
	// Conditions are the latest observations of the object.
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}
