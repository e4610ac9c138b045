package v1beta1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/internal/api/v1beta2"
)

// LocalQueue is where a namespace submits work to a ClusterQueue.
// +kubebuilder:printcolumn:name="ClusterQueue",type=string,JSONPath=`.spec.clusterQueue`
// +kubebuilder:printcolumn:name="Pending Workloads",type=integer,JSONPath=`.status.pendingWorkloads`
// +kubebuilder:printcolumn:name="Admitted Workloads",type=integer,JSONPath=`.status.admittedWorkloads`
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Namespaced,shortName={queue,queues,lq}
// +kubebuilder:deprecatedversion:warning="kueue.x-k8s.io/v1beta1 LocalQueue is deprecated; use kueue.x-k8s.io/v1beta2"
// +kubebuilder:subresource:status
type LocalQueue struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   v1beta2.LocalQueueSpec `json:"spec,omitempty"`
	Status LocalQueueStatus       `json:"status,omitempty"`
}

// LocalQueueList is a list of LocalQueue objects.
// +kubebuilder:object:root=true
type LocalQueueList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []LocalQueue `json:"items"`
}

// LocalQueueStatus is a LocalQueue's health and usage.
type LocalQueueStatus struct {
	// Conditions are the latest observations of the object.
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// PendingWorkloads counts the Workloads that wait for quota.
	// +optional
	PendingWorkloads int32 `json:"pendingWorkloads"`
	// ReservingWorkloads counts the unfinished Workloads that hold quota, admitted or not.
	// +optional
	ReservingWorkloads int32 `json:"reservingWorkloads"`
	// AdmittedWorkloads counts the unfinished Workloads that are admitted.
	// +optional
	AdmittedWorkloads int32 `json:"admittedWorkloads"`
	// FlavorsReservation is the quota held by all Workloads that have some.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=64
	FlavorsReservation []v1beta2.LocalQueueFlavorUsage `json:"flavorsReservation,omitempty"`
	// FlavorUsage is the quota held by admitted Workloads. It is flavorsUsage in v1beta2.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=64
	FlavorUsage []v1beta2.LocalQueueFlavorUsage `json:"flavorUsage,omitempty"`
	// Flavors is accepted but not stored.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=64
	Flavors []LocalQueueFlavorStatus `json:"flavors,omitempty"`
	// FairSharing is the queue's past usage, under admission fair sharing.
	FairSharing *v1beta2.LocalQueueFairSharingStatus `json:"fairSharing,omitempty"`
}

// LocalQueueFlavorStatus describes a flavor that a LocalQueue can use.
type LocalQueueFlavorStatus struct {
	// Name of the ResourceFlavor.
	Name v1beta2.ObjectName `json:"name"`
	// Resources that the flavor provides.
	// +listType=set
	// +kubebuilder:validation:MaxItems=64
	Resources []corev1.ResourceName `json:"resources,omitempty"`
	// NodeLabels of the flavor.
	// +mapType=atomic
	// +kubebuilder:validation:MaxProperties=8
	NodeLabels map[string]string `json:"nodeLabels,omitempty"`
	// NodeTaints of the flavor.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=8
	NodeTaints []corev1.Taint `json:"nodeTaints,omitempty"`
	// Topology of the flavor.
	Topology *TopologyInfo `json:"topology,omitempty"`
}

// TopologyInfo summarises a Topology.
type TopologyInfo struct {
	// Name of the Topology.
	Name v1beta2.ObjectName `json:"name"`
	// Levels are its node label keys, widest first.
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=16
	Levels []string `json:"levels"`
}
