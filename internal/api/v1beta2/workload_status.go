package v1beta2

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// WorkloadStatus is what became of a Workload.
// +kubebuilder:validation:XValidation:rule="!has(self.clusterName) || !has(self.nominatedClusterNames) || size(self.nominatedClusterNames) == 0",message="must be empty once clusterName is set",fieldPath=".nominatedClusterNames"
type WorkloadStatus struct {
	// Conditions are the latest observations of the object.
	// +listType=map
	// +listMapKey=type
	// +kubebuilder:validation:MaxItems=16
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// Admission is the quota that the Workload holds. It is set and cleared, never edited.
	Admission *Admission `json:"admission,omitempty"`
	// RequeueState is the backoff after evictions.
	RequeueState *RequeueState `json:"requeueState,omitempty"`
	// ReclaimablePods counts the pods whose quota is no longer needed.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=18
	ReclaimablePods []ReclaimablePod `json:"reclaimablePods,omitempty"`
	// AdmissionChecks has the state of each check that the Workload must pass.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=8
	AdmissionChecks []AdmissionCheckState `json:"admissionChecks,omitempty"`
	// ResourceRequests is what a waiting Workload asks for.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=18
	ResourceRequests []PodSetRequest `json:"resourceRequests,omitempty"`
	// AccumulatedPastExecutionTimeSeconds is the time spent admitted before the current admission.
	AccumulatedPastExecutionTimeSeconds *int32 `json:"accumulatedPastExecutionTimeSeconds,omitempty"`
	// SchedulingStats counts past evictions.
	SchedulingStats *SchedulingStats `json:"schedulingStats,omitempty"`
	// NominatedClusterNames are the worker clusters that may take the Workload.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=20
	// +kubebuilder:validation:items:MaxLength=256
	NominatedClusterNames []string `json:"nominatedClusterNames,omitempty"`
	// ClusterName is the worker cluster that took the Workload.
	// +kubebuilder:validation:MaxLength=256
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="can be set or cleared, but not changed"
	ClusterName *string `json:"clusterName,omitempty"`
	// UnhealthyNodes are assigned nodes that failed and need replacing.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=8
	UnhealthyNodes []UnhealthyNode `json:"unhealthyNodes,omitempty"`
	// PreemptionGates has the position of each gate in the spec.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=8
	PreemptionGates []PreemptionGateState `json:"preemptionGates,omitempty"`
}

// Admission is a grant of quota.
type Admission struct {
	// ClusterQueue names the queue that granted the quota.
	ClusterQueue ObjectName `json:"clusterQueue,omitempty"`
	// PodSetAssignments has one entry for each pod set.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=18
	PodSetAssignments []PodSetAssignment `json:"podSetAssignments,omitempty"`
}

// PodSetAssignment is the quota granted to one pod set.
type PodSetAssignment struct {
	// Name of the pod set.
	// +kubebuilder:default=main
	Name DNSLabel `json:"name,omitempty"`
	// Flavors names the flavor of each resource.
	Flavors FlavorsByResource `json:"flavors,omitempty"`
	// ResourceUsage is the quota taken by all the pods together.
	ResourceUsage corev1.ResourceList `json:"resourceUsage,omitempty"`
	// Count is the number of pods admitted.
	// +kubebuilder:validation:Minimum=0
	Count *int32 `json:"count,omitempty"`
	// TopologyAssignment says where the pods run.
	TopologyAssignment *TopologyAssignment `json:"topologyAssignment,omitempty"`
	// DelayedTopologyRequest is Pending while placement waits for an admission check.
	// +kubebuilder:validation:Enum=Pending;Ready
	DelayedTopologyRequest DelayedTopologyRequestState `json:"delayedTopologyRequest,omitempty"`
}

// DelayedTopologyRequestState is the progress of a placement that had to wait.
type DelayedTopologyRequestState string

// The values of DelayedTopologyRequestState.
const (
	DelayedTopologyRequestPending DelayedTopologyRequestState = "Pending"
	DelayedTopologyRequestReady   DelayedTopologyRequestState = "Ready"
)

// TopologyAssignment spreads a pod set over topology domains.
// +kubebuilder:validation:XValidation:rule="self.slices.all(s, size(s.valuesPerLevel) == size(self.levels))",message="valuesPerLevel must have one entry for each level",fieldPath=".slices"
type TopologyAssignment struct {
	// Levels are the node label keys that identify a domain, widest first.
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=16
	// +kubebuilder:validation:items:MaxLength=317
	Levels []string `json:"levels"`
	// Slices together list the domains.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=1000
	Slices []TopologyAssignmentSlice `json:"slices"`
}

// TopologyAssignmentSlice is a table of domains, stored by column.
// +kubebuilder:validation:XValidation:rule="self.valuesPerLevel.all(v, !has(v.individual) || size(v.individual.roots) == self.domainCount)",message="roots must have domainCount items",fieldPath=".valuesPerLevel"
// +kubebuilder:validation:XValidation:rule="!has(self.podCounts.individual) || size(self.podCounts.individual) == self.domainCount",message="must have domainCount items",fieldPath=".podCounts.individual"
type TopologyAssignmentSlice struct {
	// DomainCount is the number of domains in the slice.
	// +kubebuilder:validation:Minimum=1
	DomainCount int32 `json:"domainCount"`
	// ValuesPerLevel has the domains' label values, one entry for each level.
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=16
	ValuesPerLevel []TopologyLevelValues `json:"valuesPerLevel"`
	// PodCounts is the number of pods in each domain.
	PodCounts TopologyPodCounts `json:"podCounts"`
}

// TopologyLevelValues are the label values of a slice's domains at one level.
// +kubebuilder:validation:XValidation:rule="has(self.universal) != has(self.individual)",message="needs exactly one of universal and individual"
type TopologyLevelValues struct {
	// Universal is the value that all domains share.
	// +kubebuilder:validation:MaxLength=63
	Universal *string `json:"universal,omitempty"`
	// Individual has a value for each domain.
	Individual *TopologyIndividualValues `json:"individual,omitempty"`
}

// TopologyIndividualValues gives each domain the value prefix + root + suffix.
type TopologyIndividualValues struct {
	// Prefix starts every value.
	// +kubebuilder:validation:MaxLength=63
	Prefix string `json:"prefix,omitempty"`
	// Suffix ends every value.
	// +kubebuilder:validation:MaxLength=63
	Suffix string `json:"suffix,omitempty"`
	// Roots has the rest of each domain's value.
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=100000
	// +kubebuilder:validation:items:MaxLength=63
	Roots []string `json:"roots"`
}

// TopologyPodCounts are the numbers of pods in a slice's domains.
// +kubebuilder:validation:XValidation:rule="has(self.universal) != has(self.individual)",message="needs exactly one of universal and individual"
type TopologyPodCounts struct {
	// Universal is the count that all domains share.
	// +kubebuilder:validation:Minimum=1
	Universal *int32 `json:"universal,omitempty"`
	// Individual has a count for each domain.
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=100000
	// +kubebuilder:validation:items:Minimum=1
	Individual []int32 `json:"individual,omitempty"`
}

// RequeueState is the backoff of an evicted Workload.
type RequeueState struct {
	// Count is the number of times it was requeued.
	// +kubebuilder:validation:Minimum=0
	Count *int32 `json:"count,omitempty"`
	// RequeueAt is when it may queue again.
	RequeueAt *metav1.Time `json:"requeueAt,omitempty"`
}

// ReclaimablePod counts the pods of one pod set that need no more quota.
type ReclaimablePod struct {
	// Name of the pod set.
	Name DNSLabel `json:"name"`
	// Count is the number of such pods. It cannot fall while quota is held.
	// +kubebuilder:validation:Minimum=0
	Count int32 `json:"count"`
}

// AdmissionCheckState is one check's verdict on a Workload.
type AdmissionCheckState struct {
	// Name of the AdmissionCheck.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=316
	Name string `json:"name"`
	// State is the verdict. Retry evicts and requeues the Workload; Rejected deactivates it.
	State CheckState `json:"state"`
	// LastTransitionTime is when the state last changed.
	LastTransitionTime metav1.Time `json:"lastTransitionTime"`
	// Message explains the state.
	// +kubebuilder:validation:MaxLength=32768
	Message string `json:"message"`
	// RequeueAfterSeconds is how long to wait after a Retry.
	// +kubebuilder:validation:Minimum=0
	RequeueAfterSeconds *int32 `json:"requeueAfterSeconds,omitempty"`
	// RetryCount is the number of retries so far.
	// +kubebuilder:validation:Minimum=0
	RetryCount *int32 `json:"retryCount,omitempty"`
	// PodSetUpdates are added to the pods when they start.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=18
	PodSetUpdates []PodSetUpdate `json:"podSetUpdates,omitempty"`
}

// CheckState is the verdict of an admission check.
// +kubebuilder:validation:Enum=Pending;Ready;Retry;Rejected
type CheckState string

// The values of CheckState.
const (
	CheckStatePending  CheckState = "Pending"
	CheckStateReady    CheckState = "Ready"
	CheckStateRetry    CheckState = "Retry"
	CheckStateRejected CheckState = "Rejected"
)

// PodSetUpdate is what an admission check adds to the pods of one pod set.
type PodSetUpdate struct {
	// Name of the pod set.
	Name DNSLabel `json:"name"`
	// Labels to add.
	Labels map[string]string `json:"labels,omitempty"`
	// Annotations to add.
	Annotations map[string]string `json:"annotations,omitempty"`
	// NodeSelector entries to add.
	NodeSelector map[string]string `json:"nodeSelector,omitempty"`
	// Tolerations to add.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=8
	// +kubebuilder:validation:XValidation:rule="self.all(t, !has(t.operator) || t.operator in ['Equal', 'Exists'])",message="operator must be Equal or Exists"
	// +kubebuilder:validation:XValidation:rule="self.all(t, has(t.key) || (has(t.operator) && t.operator == 'Exists'))",message="a toleration without a key needs operator Exists"
	// +kubebuilder:validation:XValidation:rule="self.all(t, !has(t.value) || !has(t.operator) || t.operator != 'Exists')",message="a toleration with operator Exists cannot have a value"
	// +kubebuilder:validation:XValidation:rule="self.all(t, !has(t.tolerationSeconds) || (has(t.effect) && t.effect == 'NoExecute'))",message="tolerationSeconds needs effect NoExecute"
	// +kubebuilder:validation:XValidation:rule="self.all(t, !has(t.effect) || t.effect in ['NoSchedule', 'PreferNoSchedule', 'NoExecute'])",message="effect must be NoSchedule, PreferNoSchedule or NoExecute"
	Tolerations []corev1.Toleration `json:"tolerations,omitempty"`
}

// PodSetRequest is what one pod set asks for.
type PodSetRequest struct {
	// Name of the pod set.
	Name DNSLabel `json:"name"`
	// Resources is the request of all the pods together.
	Resources corev1.ResourceList `json:"resources,omitempty"`
}

// SchedulingStats is a Workload's history in numbers.
type SchedulingStats struct {
	// Evictions counts evictions by reason and cause.
	// +listType=map
	// +listMapKey=reason
	// +listMapKey=underlyingCause
	// +kubebuilder:validation:MaxItems=256
	Evictions []EvictionCount `json:"evictions,omitempty"`
}

// EvictionCount counts the evictions with one reason and cause.
type EvictionCount struct {
	// Reason for the evictions.
	// +kubebuilder:validation:MaxLength=316
	Reason string `json:"reason"`
	// UnderlyingCause refines the reason, or is empty.
	// +kubebuilder:validation:MaxLength=316
	UnderlyingCause string `json:"underlyingCause"`
	// Count is the number of evictions.
	// +kubebuilder:validation:Minimum=0
	Count int32 `json:"count"`
}

// UnhealthyNode is an assigned node that failed.
type UnhealthyNode struct {
	// Name of the node.
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`
}

// PreemptionGateState is the position of one preemption gate.
type PreemptionGateState struct {
	// Name of the gate.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`
	// Position starts as Closed, and returns to it on eviction.
	Position PreemptionGatePosition `json:"position"`
	// LastTransitionTime is when the position last changed.
	LastTransitionTime metav1.Time `json:"lastTransitionTime"`
}

// PreemptionGatePosition says whether a gate allows preemption.
// +kubebuilder:validation:Enum=Closed;Open
type PreemptionGatePosition string

// The values of PreemptionGatePosition.
const (
	PreemptionGateClosed PreemptionGatePosition = "Closed"
	PreemptionGateOpen   PreemptionGatePosition = "Open"
)
