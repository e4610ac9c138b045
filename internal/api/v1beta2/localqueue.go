package v1beta2

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// LocalQueue is where a namespace submits work to a ClusterQueue.
// +kubebuilder:printcolumn:name="ClusterQueue",type=string,JSONPath=`.spec.clusterQueue`
// +kubebuilder:printcolumn:name="Pending Workloads",type=integer,JSONPath=`.status.pendingWorkloads`
// +kubebuilder:printcolumn:name="Admitted Workloads",type=integer,JSONPath=`.status.admittedWorkloads`
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Namespaced,shortName={queue,queues,lq}
// +kubebuilder:storageversion
// +kubebuilder:subresource:status
type LocalQueue struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   LocalQueueSpec   `json:"spec,omitempty"`
	Status LocalQueueStatus `json:"status,omitempty"`
}

// LocalQueueList is a list of LocalQueue objects.
// +kubebuilder:object:root=true
type LocalQueueList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []LocalQueue `json:"items"`
}

// LocalQueueSpec points a LocalQueue at its ClusterQueue.
type LocalQueueSpec struct {
	// ClusterQueue names the queue whose quota is used. It cannot change.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="cannot change once set; create another LocalQueue"
	ClusterQueue ObjectName `json:"clusterQueue,omitempty"`
	// StopPolicy pauses the queue. Hold admits nothing new; HoldAndDrain also evicts admitted work.
	// +kubebuilder:default=None
	StopPolicy StopPolicy `json:"stopPolicy,omitempty"`
	// FairSharing sets the queue's share of its ClusterQueue under admission fair sharing.
	FairSharing *FairSharing `json:"fairSharing,omitempty"`
}

// LocalQueueStatus is a LocalQueue's health and usage.
type LocalQueueStatus struct {
	// Conditions are the latest observations of the object.
	// +listType=map
	// +listMapKey=type
	// +kubebuilder:validation:MaxItems=16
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
	FlavorsReservation []LocalQueueFlavorUsage `json:"flavorsReservation,omitempty"`
	// FlavorsUsage is the quota held by admitted Workloads.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=64
	FlavorsUsage []LocalQueueFlavorUsage `json:"flavorsUsage,omitempty"`
	// FairSharing is the queue's past usage, under admission fair sharing.
	FairSharing *LocalQueueFairSharingStatus `json:"fairSharing,omitempty"`
}

// LocalQueueFlavorUsage is a LocalQueue's use of one flavor.
type LocalQueueFlavorUsage struct {
	// Name of the ResourceFlavor.
	Name ObjectName `json:"name"`
	// Resources is the use of each resource.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=64
	Resources []LocalQueueResourceUsage `json:"resources"`
}

// LocalQueueResourceUsage is a LocalQueue's use of one resource on one flavor.
type LocalQueueResourceUsage struct {
	// Name of the resource.
	Name corev1.ResourceName `json:"name"`
	// Total is the amount in use.
	Total resource.Quantity `json:"total,omitempty"`
}

// LocalQueueFairSharingStatus is a queue's share and past usage.
type LocalQueueFairSharingStatus struct {
	// WeightedShare is the share in use, divided by the weight.
	WeightedShare int64 `json:"weightedShare"`
	// AdmissionFairSharingStatus is the usage that orders admissions.
	AdmissionFairSharingStatus *AdmissionFairSharingStatus `json:"admissionFairSharingStatus,omitempty"`
}

// AdmissionFairSharingStatus is usage averaged over time.
type AdmissionFairSharingStatus struct {
	// ConsumedResources is past usage, with older samples counting less.
	ConsumedResources corev1.ResourceList `json:"consumedResources"`
	// LastUpdate is the time of the last sample.
	LastUpdate metav1.Time `json:"lastUpdate"`
}
