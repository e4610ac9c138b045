// Package api names the labels, annotations, finalizers and conditions of the
// kueue.x-k8s.io API. Manifests and other controllers depend on these exact
// strings. The object types are in the packages v1beta2 and v1beta1.
package api

// Group is the API group that Docket serves.
const Group = "kueue.x-k8s.io"

// VisibilityGroup is that of the visibility API, which VisibilityGate turns on.
const (
	VisibilityGroup = "visibility." + Group
	VisibilityGate  = "VisibilityOnDemand"
)

// TopologyFeature is the feature gate of placement by topology.
const TopologyFeature = "TopologyAwareScheduling"

// The field managers that Docket writes under. Kueue can take an admission off
// again only if it was applied under its own.
const (
	FieldManager          = "docket"
	AdmissionFieldManager = "kueue-admission"
)

// Prefix starts every well-known key.
const Prefix = Group + "/"

// Keys that users set on jobs and Workloads.
const (
	// QueueLabel names the job's LocalQueue.
	QueueLabel = Prefix + "queue-name"
	// PriorityClassLabel names the job's WorkloadPriorityClass.
	PriorityClassLabel = Prefix + "priority-class"
	// MaxExecTimeLabel limits, in seconds, how long the job may be admitted.
	MaxExecTimeLabel = Prefix + "max-exec-time-seconds"
	// PrebuiltWorkloadKey names an existing Workload for the job. It is an
	// annotation or a label; the annotation wins.
	PrebuiltWorkloadKey = Prefix + "prebuilt-workload-name"
	// AdmissionGatedByAnnotation lists, with commas, who still holds back admission.
	AdmissionGatedByAnnotation = Prefix + "admission-gated-by"
	// ElasticJobAnnotation, when "true", lets the job resize while admitted.
	ElasticJobAnnotation = Prefix + "elastic-job"
	// MinParallelismAnnotation is the fewest pods that a Job can start with.
	MinParallelismAnnotation = Prefix + "job-min-parallelism"
	// CompletionsEqualParallelismAnnotation, when "true", keeps a Job's
	// completions equal to its admitted parallelism.
	CompletionsEqualParallelismAnnotation = Prefix + "job-completions-equal-parallelism"
	// PriorityBoostAnnotation is a signed integer added to a Workload's priority.
	PriorityBoostAnnotation = Prefix + "priority-boost"
	// ProvReqAnnotationPrefix starts annotations that become parameters of a
	// ProvisioningRequest.
	ProvReqAnnotationPrefix = "provreq." + Prefix
)

// Annotations on a pod template that ask for placement by topology.
const (
	RequiredTopologyAnnotation         = Prefix + "podset-required-topology"
	PreferredTopologyAnnotation        = Prefix + "podset-preferred-topology"
	UnconstrainedTopologyAnnotation    = Prefix + "podset-unconstrained-topology"
	SliceRequiredTopologyAnnotation    = Prefix + "podset-slice-required-topology"
	SliceSizeAnnotation                = Prefix + "podset-slice-size"
	SliceTopologyConstraintsAnnotation = Prefix + "podset-slice-required-topology-constraints"
	PodSetGroupNameAnnotation          = Prefix + "podset-group-name"
)

// Keys that Docket sets.
const (
	// JobUIDLabel on a Workload is its owner's UID.
	JobUIDLabel = Prefix + "job-uid"
	// PodSetLabel on a started pod template is its pod set's name.
	PodSetLabel = Prefix + "podset"
	// LocalQueueLabel on a started pod template names its LocalQueue.
	LocalQueueLabel = Prefix + "local-queue-name"
	// ClusterQueueLabel on a started pod template names its ClusterQueue, if
	// that name is a valid label value.
	ClusterQueueLabel = Prefix + "cluster-queue-name"
	// WorkloadAnnotation on a started pod template names its Workload.
	WorkloadAnnotation = Prefix + "workload"
	// StoppingAnnotation marks a Job whose stop is half done.
	StoppingAnnotation = Prefix + "stopping"
	// SliceReplacementForAnnotation on an elastic Workload is the
	// namespace/name of the slice that it replaces.
	SliceReplacementForAnnotation = Prefix + "workload-slice-replacement-for"
	// AncestorAnnotation on a job is the UID of the queued object whose Workload covers it.
	AncestorAnnotation = "docket-queue.github.io/ancestor"
	// InUseFinalizer keeps an object while others depend on it.
	InUseFinalizer = Prefix + "resource-in-use"
)

// Condition types. Active is for queues, admission checks and worker clusters;
// the others are for Workloads.
const (
	ConditionActive                    = "Active"
	ConditionQuotaReserved             = "QuotaReserved"
	ConditionAdmitted                  = "Admitted"
	ConditionPodsReady                 = "PodsReady"
	ConditionEvicted                   = "Evicted"
	ConditionPreempted                 = "Preempted"
	ConditionBlockedOnPreemptionGates  = "BlockedOnPreemptionGates"
	ConditionRequeued                  = "Requeued"
	ConditionDeactivationTarget        = "DeactivationTarget"
	ConditionFinished                  = "Finished"
	ConditionWaitingForReplacementPods = "WaitingForReplacementPods"
)

// Keys of plain pods and of the serving kinds.
const (
	// ManagedKey is the label, with the value "true", of each pod that is
	// queued, and the name of its finalizer.
	ManagedKey = Prefix + "managed"
	// AdmissionGate keeps a pod off the nodes until it is admitted.
	AdmissionGate = Prefix + "admission"
	// TopologyGate keeps a pod off the nodes until it is placed.
	TopologyGate = Prefix + "topology"
	// RoleHashAnnotation names the pod set of a group's pod.
	RoleHashAnnotation = Prefix + "role-hash"
	// SuspendingParentAnnotation on a pod template names the integration whose
	// pods are gated one by one.
	SuspendingParentAnnotation = Prefix + "pod-suspending-parent"
	// GroupNameKey is an annotation or a label; the annotation wins.
	GroupNameKey = Prefix + "pod-group-name"
	// GroupTotalAnnotation is the number of pods in a group.
	GroupTotalAnnotation = Prefix + "pod-group-total-count"
	// FastAdmissionAnnotation, when "true", queues a group with its first pod.
	FastAdmissionAnnotation = Prefix + "pod-group-fast-admission"
	// ServingAnnotation, when "true", means that a group never finishes.
	ServingAnnotation = Prefix + "pod-group-serving"
	// RetriableAnnotation, when "false", ends a group once its pods have ended.
	RetriableAnnotation = Prefix + "retriable-in-group"
	// PodIndexOffsetAnnotation is the index of a pod set's first pod.
	PodIndexOffsetAnnotation = Prefix + "pod-index-offset"
	// PodIndexLabel is a pod's rank in its group. A new pod gets it from the label
	// that PodIndexSourceAnnotation names.
	PodIndexLabel            = Prefix + "pod-group-pod-index"
	PodIndexSourceAnnotation = Prefix + "pod-group-pod-index-label"

	// GroupWorkloadAnnotation, when "true", marks the Workload of a group.
	GroupWorkloadAnnotation = Prefix + "is-group-workload"
	// OwnerGVKAnnotation and OwnerNameAnnotation name a Workload's
	// StatefulSet or LeaderWorkerSet.
	OwnerGVKAnnotation  = Prefix + "job-owner-gvk"
	OwnerNameAnnotation = Prefix + "job-owner-name"
	// ComponentIndexAnnotation is the replica that a LeaderWorkerSet's Workload is for.
	ComponentIndexAnnotation = Prefix + "component-workload-index"
)

// The integrations that queue pods one by one, as the configuration and
// SuspendingParentAnnotation name them.
const (
	PodFramework             = "pod"
	DeploymentFramework      = "deployment"
	StatefulSetFramework     = "statefulset"
	LeaderWorkerSetFramework = "leaderworkerset.x-k8s.io/leaderworkerset"
)

// Keys of provisioning and of MultiKueue.
const (
	// ConsumeRequestAnnotation on a pod names the ProvisioningRequest that it uses.
	ConsumeRequestAnnotation = "autoscaling.x-k8s.io/consume-provisioning-request"
	// ProvisioningClassAnnotation on a pod names that request's class.
	ProvisioningClassAnnotation = "autoscaling.x-k8s.io/provisioning-class-name"

	// MultiKueueManager is the managedBy of a job that runs on a worker cluster.
	MultiKueueManager = Prefix + "multikueue"
	// OriginLabel on a worker's object names the manager that made it.
	OriginLabel = Prefix + "multikueue-origin"
	// OriginUIDAnnotation on a worker's StatefulSet or LeaderWorkerSet is the original's UID.
	OriginUIDAnnotation = Prefix + "multikueue-origin-uid"
	// WorkerAnnotation on such an object names the MultiKueueCluster that it was sent to.
	WorkerAnnotation = "docket-queue.github.io/worker"
	// JobSentAnnotation on a Workload's copy says that its job, of an external kind, is on the worker too.
	JobSentAnnotation = "docket-queue.github.io/job-sent"
	// WorkerPodLabel, with the value "true", marks the pods of a job that a manager sent.
	WorkerPodLabel = Prefix + "multikueue-worker-workload-pod"
)
