package v1beta1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/internal/api/v1beta2"
)

// ClusterQueue is a pool of quota, with the rules for admitting Workloads to it.
// +kubebuilder:printcolumn:name="Cohort",type=string,JSONPath=`.spec.cohort`
// +kubebuilder:printcolumn:name="Strategy",type=string,JSONPath=`.spec.queueingStrategy`,priority=1
// +kubebuilder:printcolumn:name="Pending Workloads",type=integer,JSONPath=`.status.pendingWorkloads`
// +kubebuilder:printcolumn:name="Admitted Workloads",type=integer,JSONPath=`.status.admittedWorkloads`,priority=1
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,shortName={cq}
// +kubebuilder:deprecatedversion:warning="kueue.x-k8s.io/v1beta1 ClusterQueue is deprecated; use kueue.x-k8s.io/v1beta2"
// +kubebuilder:subresource:status
type ClusterQueue struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   ClusterQueueSpec   `json:"spec,omitempty"`
	Status ClusterQueueStatus `json:"status,omitempty"`
}

// ClusterQueueList is a list of ClusterQueue objects.
// +kubebuilder:object:root=true
type ClusterQueueList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []ClusterQueue `json:"items"`
}

// ClusterQueueSpec is a ClusterQueue's quota and policies.
// +kubebuilder:validation:XValidation:rule="has(self.cohort) || !has(self.resourceGroups) || self.resourceGroups.all(g, g.flavors.all(f, f.resources.all(r, !has(r.borrowingLimit))))",message="borrowingLimit needs a cohort; set cohort or remove the limit",fieldPath=".resourceGroups"
type ClusterQueueSpec struct {
	// ResourceGroups hold the quota. A resource or a flavor is in one group at most.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=16
	ResourceGroups []v1beta2.ResourceGroup `json:"resourceGroups,omitempty"`
	// Cohort names the cohort whose queues lend each other unused quota. It is cohortName in v1beta2.
	Cohort v1beta2.ObjectName `json:"cohort,omitempty"`
	// QueueingStrategy says whether a Workload that does not fit blocks those behind it (StrictFIFO) or not.
	// +kubebuilder:default=BestEffortFIFO
	QueueingStrategy v1beta2.QueueingStrategy `json:"queueingStrategy,omitempty"`
	// NamespaceSelector selects the namespaces that may use the queue. Absent selects none, and {} all.
	NamespaceSelector *metav1.LabelSelector `json:"namespaceSelector,omitempty"`
	// FlavorFungibility says when to try the next flavor rather than borrow or preempt.
	// +kubebuilder:default={}
	FlavorFungibility *FlavorFungibility `json:"flavorFungibility,omitempty"`
	// Preemption says which admitted Workloads may be evicted to make room.
	// +kubebuilder:default={}
	Preemption *v1beta2.ClusterQueuePreemption `json:"preemption,omitempty"`
	// AdmissionChecks names checks for every flavor. It is stored as admissionChecksStrategy, and replaces that.
	// +kubebuilder:validation:items:MaxLength=316
	AdmissionChecks []string `json:"admissionChecks,omitempty"`
	// AdmissionChecksStrategy lists the checks that a Workload must pass once it has quota.
	AdmissionChecksStrategy *AdmissionChecksStrategy `json:"admissionChecksStrategy,omitempty"`
	// StopPolicy pauses the queue. Hold admits nothing new; HoldAndDrain also evicts admitted work.
	// +kubebuilder:default=None
	StopPolicy v1beta2.StopPolicy `json:"stopPolicy,omitempty"`
	// FairSharing sets the queue's share of what its cohort lends.
	FairSharing *v1beta2.FairSharing `json:"fairSharing,omitempty"`
	// AdmissionScope says how the queue chooses among its LocalQueues.
	AdmissionScope *AdmissionScope `json:"admissionScope,omitempty"`
}

// FlavorFungibility steers the search through a group's flavors.
// +kubebuilder:validation:XValidation:rule="!has(self.preference) || (self.whenCanBorrow == 'TryNextFlavor' && self.whenCanPreempt == 'TryNextFlavor')",message="needs both whenCanBorrow and whenCanPreempt to be TryNextFlavor",fieldPath=".preference"
type FlavorFungibility struct {
	// WhenCanBorrow applies at a flavor where the Workload fits by borrowing. Borrow means MayStopSearch.
	// +kubebuilder:validation:Enum=MayStopSearch;TryNextFlavor;Borrow
	// +kubebuilder:default=MayStopSearch
	WhenCanBorrow v1beta2.FlavorFungibilityPolicy `json:"whenCanBorrow,omitempty"`
	// WhenCanPreempt applies at a flavor where the Workload fits by preempting. Preempt means MayStopSearch.
	// +kubebuilder:validation:Enum=MayStopSearch;TryNextFlavor;Preempt
	// +kubebuilder:default=TryNextFlavor
	WhenCanPreempt v1beta2.FlavorFungibilityPolicy `json:"whenCanPreempt,omitempty"`
	// Preference chooses between borrowing and preempting once every flavor was tried.
	Preference v1beta2.FlavorFungibilityPreference `json:"preference,omitempty"`
}

// Older spellings of MayStopSearch.
const (
	Borrow  v1beta2.FlavorFungibilityPolicy = "Borrow"
	Preempt v1beta2.FlavorFungibilityPolicy = "Preempt"
)

// AdmissionChecksStrategy says which checks apply on which flavors.
type AdmissionChecksStrategy struct {
	// AdmissionChecks has one rule for each check.
	AdmissionChecks []AdmissionCheckStrategyRule `json:"admissionChecks,omitempty"`
}

// AdmissionCheckStrategyRule applies one check.
type AdmissionCheckStrategyRule struct {
	// Name of the AdmissionCheck.
	// +kubebuilder:validation:MaxLength=316
	Name string `json:"name"`
	// OnFlavors limits the check to these flavors of the queue. Empty means all.
	OnFlavors []v1beta2.ObjectName `json:"onFlavors,omitempty"`
}

// AdmissionScope says how a ClusterQueue chooses among its LocalQueues.
type AdmissionScope struct {
	// AdmissionMode is UsageBasedAdmissionFairSharing or NoAdmissionFairSharing.
	AdmissionMode v1beta2.AdmissionMode `json:"admissionMode"`
}

// ClusterQueueStatus is a ClusterQueue's health and usage.
type ClusterQueueStatus struct {
	// Conditions are the latest observations of the object.
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// FlavorsReservation is the quota held by all Workloads that have some.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=64
	FlavorsReservation []v1beta2.FlavorUsage `json:"flavorsReservation,omitempty"`
	// FlavorsUsage is the quota held by admitted Workloads.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=64
	FlavorsUsage []v1beta2.FlavorUsage `json:"flavorsUsage,omitempty"`
	// PendingWorkloads counts the Workloads that wait for quota.
	// +optional
	PendingWorkloads int32 `json:"pendingWorkloads"`
	// ReservingWorkloads counts the unfinished Workloads that hold quota, admitted or not.
	// +optional
	ReservingWorkloads int32 `json:"reservingWorkloads"`
	// AdmittedWorkloads counts the unfinished Workloads that are admitted.
	// +optional
	AdmittedWorkloads int32 `json:"admittedWorkloads"`
	// PendingWorkloadsStatus is accepted but not stored.
	PendingWorkloadsStatus *PendingWorkloadsStatus `json:"pendingWorkloadsStatus,omitempty"`
	// FairSharing is the queue's share, when fair sharing is on.
	FairSharing *v1beta2.LocalQueueFairSharingStatus `json:"fairSharing,omitempty"`
}

// PendingWorkloadsStatus is the head of a queue.
type PendingWorkloadsStatus struct {
	// ClusterQueuePendingWorkload lists the first waiting Workloads.
	// +listType=atomic
	ClusterQueuePendingWorkload []PendingWorkload `json:"clusterQueuePendingWorkload,omitempty"`
	// LastChangeTime is when the list last changed.
	LastChangeTime metav1.Time `json:"lastChangeTime"`
}

// PendingWorkload names a waiting Workload.
type PendingWorkload struct {
	// Name of the Workload.
	Name string `json:"name"`
	// Namespace of the Workload.
	Namespace string `json:"namespace"`
}
