package events

// Config holds the settings that decisions and writes depend on.
type Config struct {
	Kinds        []Kind   `cbor:"1,keyasint,omitzero" json:"kinds,omitzero"`      // the job kinds that are queued
	Namespaces   Selector `cbor:"2,keyasint,omitzero" json:"namespaces,omitzero"` // where they are queued
	Unlabelled   bool     `cbor:"3,keyasint,omitzero" json:"unlabelled,omitzero"` // jobs are queued even without a queue's name
	LabelsToCopy []string `cbor:"4,keyasint,omitzero" json:"labelsToCopy,omitzero"`
	NoReclaim    bool     `cbor:"5,keyasint,omitzero" json:"noReclaim,omitzero"`    // pods that are done keep their quota
	ShortNames   bool     `cbor:"10,keyasint,omitzero" json:"shortNames,omitzero"`  // Workload names fit in a label
	IgnoreGates  bool     `cbor:"11,keyasint,omitzero" json:"ignoreGates,omitzero"` // the annotation admission-gated-by has no effect
	NoPartial    bool     `cbor:"19,keyasint,omitzero" json:"noPartial,omitzero"`   // minCount has no effect
	// Described holds, as JSON, the description of each kind that the user has added.
	Described []string `cbor:"20,keyasint,omitzero" json:"described,omitzero"`

	ExcludedPrefixes []string         `cbor:"6,keyasint,omitzero" json:"excludedPrefixes,omitzero"`
	IgnoreUncovered  bool             `cbor:"7,keyasint,omitzero" json:"ignoreUncovered,omitzero"`
	Transformations  []Transformation `cbor:"8,keyasint,omitzero" json:"transformations,omitzero"`

	Devices Devices `cbor:"85,keyasint,omitzero" json:"devices,omitzero" since:"2" setting:"resources.deviceClassMappings and the DRA gates"`

	// Observing means that Kueue runs the cluster. The log then records what Kueue decides, and nothing acts on it.
	Observing bool `cbor:"273,keyasint,omitzero" json:"observing,omitzero" since:"2" setting:"--observe"`
	// KueueLease is the lease whose holder means that Kueue still runs.
	KueueLease Lease `cbor:"9,keyasint,omitzero" json:"kueueLease,omitzero"`
	// QPS and Burst limit the writes to the cluster, if QPS is positive.
	QPS   float32 `cbor:"12,keyasint,omitzero" json:"qps,omitzero"`
	Burst int32   `cbor:"13,keyasint,omitzero" json:"burst,omitzero"`

	MultiKueue MultiKueue `cbor:"21,keyasint,omitzero" json:"multiKueue,omitzero"`
	Metrics    Metrics    `cbor:"30,keyasint,omitzero" json:"metrics,omitzero"`
	// NoTopology means that no flavor has a Topology, and no pod set asks for one.
	NoTopology bool `cbor:"31,keyasint,omitzero" json:"noTopology,omitzero"`

	Topology TopologyPolicy `cbor:"105,keyasint,omitzero" json:"topology,omitzero" since:"2"`

	// PriorityBoost adds each Workload's Boost to its priority.
	PriorityBoost bool `cbor:"135,keyasint,omitzero" json:"priorityBoost,omitzero" since:"2" setting:"featureGates.PriorityBoost"`
	// NewerByMargin spares a victim of equal priority that is only a little newer.
	NewerByMargin bool `cbor:"136,keyasint,omitzero" json:"newerByMargin,omitzero" since:"2" setting:"featureGates.SchedulerTimestampPreemptionBuffer"`
	// EarlyRelease means that the terminating pods of a pod group hold no quota.
	EarlyRelease bool `cbor:"137,keyasint,omitzero" json:"earlyRelease,omitzero" since:"2" setting:"featureGates.FastQuotaReleaseInPodIntegration"`
	// FailureRecovery forces out the pods that are stuck on unreachable nodes.
	FailureRecovery bool `cbor:"138,keyasint,omitzero" json:"failureRecovery,omitzero" since:"2" setting:"featureGates.FailureRecoveryPolicy"`
	// NoFungibility means that a ClusterQueue's Fungibility has no effect.
	NoFungibility bool `cbor:"139,keyasint,omitzero" json:"noFungibility,omitzero" since:"2" setting:"featureGates.FlavorFungibility"`
	// NoCohortPriority means that priority orders Workloads only within a ClusterQueue.
	NoCohortPriority bool `cbor:"140,keyasint,omitzero" json:"noCohortPriority,omitzero" since:"2" setting:"featureGates.PrioritySortingWithinCohort"`
	// NoQueueLabels means that a start does not label the pods with their queues.
	NoQueueLabels bool `cbor:"141,keyasint,omitzero" json:"noQueueLabels,omitzero" since:"2" setting:"featureGates.AssignQueueLabelsForPods"`
	// NameInLabel has a Workload's name written to a label, where it fits, and not to an annotation.
	NameInLabel bool `cbor:"142,keyasint,omitzero" json:"nameInLabel,omitzero" since:"2" setting:"featureGates.WorkloadIdentifierAnnotations"`
	// KeepRequests leaves an evicted Workload its ProvisioningRequests until it has quota again.
	KeepRequests bool    `cbor:"143,keyasint,omitzero" json:"keepRequests,omitzero" since:"2" setting:"featureGates.CleanupProvisioningRequestsOnEviction"`
	Allowed      Allowed `cbor:"144,keyasint,omitzero" json:"allowed,omitzero" since:"2"`

	// SpecificReasons has the conditions of a waiting Workload use Kueue's finer reasons, and a gauge count them.
	SpecificReasons bool `cbor:"115,keyasint,omitzero" json:"specificReasons,omitzero" since:"2" setting:"featureGates.UnadmittedWorkloadsObservability"`
	// ExplicitStatus has those conditions written before the Workload was tried.
	ExplicitStatus bool `cbor:"116,keyasint,omitzero" json:"explicitStatus,omitzero" since:"2" setting:"featureGates.UnadmittedWorkloadsExplicitStatus"`

	// TrustTemplates means that a ProvisioningRequest's PodTemplates are not compared with their pod sets.
	TrustTemplates bool `cbor:"95,keyasint,omitzero" json:"trustTemplates,omitzero" since:"2" setting:"featureGates.EnforceProvisioningPodTemplateContents"`
	// NoElastic means that no job gets slices.
	NoElastic bool `cbor:"70,keyasint,omitzero" json:"noElastic,omitzero" since:"2" setting:"featureGates.ElasticJobsViaWorkloadSlices"`

	// Each of these is nil while its feature is off.
	FairSharing *FairSharing     `cbor:"14,keyasint,omitzero" json:"fairSharing,omitzero"`
	UsageDecay  *UsageDecay      `cbor:"15,keyasint,omitzero" json:"usageDecay,omitzero"`
	PodsReady   *PodsReadyPolicy `cbor:"16,keyasint,omitzero" json:"podsReady,omitzero"`
	// How long to keep a finished Workload, and a job that Docket deactivated.
	KeepFinished    *Duration `cbor:"17,keyasint,omitzero" json:"keepFinished,omitzero"`
	KeepDeactivated *Duration `cbor:"18,keyasint,omitzero" json:"keepDeactivated,omitzero"`
}

// Allowed is what the webhooks would refuse by default.
type Allowed struct {
	BadMetadata bool `cbor:"1,keyasint,omitzero" json:"badMetadata,omitzero" since:"2" setting:"featureGates.WorkloadValidationForPodSetMetadata"`
	Negative    bool `cbor:"2,keyasint,omitzero" json:"negative,omitzero" since:"2" setting:"featureGates.WorkloadValidateResourcesAreNonNegative"`
	GroupResize bool `cbor:"3,keyasint,omitzero" json:"groupResize,omitzero" since:"2" setting:"featureGates.LWSImmutableGroupSize"`
}

// Metrics says which metrics are served. No decision depends on it.
type Metrics struct {
	QueueResources    bool     `cbor:"1,keyasint,omitzero" json:"queueResources,omitzero"`
	NoLocalQueues     bool     `cbor:"2,keyasint,omitzero" json:"noLocalQueues,omitzero"`
	LocalQueues       Selector `cbor:"3,keyasint,omitzero" json:"localQueues,omitzero"`
	NoCohorts         bool     `cbor:"4,keyasint,omitzero" json:"noCohorts,omitzero"`
	NoCreationLatency bool     `cbor:"5,keyasint,omitzero" json:"noCreationLatency,omitzero"`

	Custom *CustomLabels `cbor:"115,keyasint,omitzero" json:"custom,omitzero" since:"2" setting:"metrics.customLabels"`
}

// Transformation turns one requested resource into others.
type Transformation struct {
	Input      string     `cbor:"1,keyasint,omitzero" json:"input,omitzero"`
	Replace    bool       `cbor:"2,keyasint,omitzero" json:"replace,omitzero"`
	MultiplyBy string     `cbor:"3,keyasint,omitzero" json:"multiplyBy,omitzero"`
	Outputs    []Quantity `cbor:"4,keyasint,omitzero" json:"outputs,omitzero"` // for each whole unit of input
}

// Lease names a coordination Lease.
type Lease struct {
	Namespace string `cbor:"1,keyasint,omitzero" json:"namespace,omitzero"`
	Name      string `cbor:"2,keyasint,omitzero" json:"name,omitzero"`
}

// FairSharing has shares order the queues of a cohort and choose the victims.
type FairSharing struct {
	Strategies []Strategy `cbor:"1,keyasint,omitzero" json:"strategies,omitzero"`
	// AdmitByShare means that a side which does not borrow is not admitted first for that.
	AdmitByShare bool `cbor:"135,keyasint,omitzero" json:"admitByShare,omitzero" since:"2" setting:"featureGates.FairSharingPrioritizeNonBorrowing"`
	// PreemptByShare means that even a preemptor within its nominal quota must pass a strategy.
	PreemptByShare bool `cbor:"136,keyasint,omitzero" json:"preemptByShare,omitzero" since:"2" setting:"featureGates.FairSharingPreemptWithinNominal"`
}

// Strategy is a test that a preemptor's share must pass.
type Strategy string

// The strategies.
const (
	AtMostFinalShare  Strategy = "LessThanOrEqualToFinalShare"
	BelowInitialShare Strategy = "LessThanInitialShare"
)

// UsageDecay says how a LocalQueue's past usage is measured.
type UsageDecay struct {
	HalfLife Duration         `cbor:"1,keyasint,omitzero" json:"halfLife,omitzero"`
	Interval Duration         `cbor:"2,keyasint,omitzero" json:"interval,omitzero"`
	Weights  []ResourceWeight `cbor:"3,keyasint,omitzero" json:"weights,omitzero"` // 1 for a resource not listed
	// Reserved means that quota counts as used from its reservation, not from the admission.
	Reserved bool `cbor:"4,keyasint,omitzero" json:"reserved,omitzero" since:"2" setting:"featureGates.AdmissionFairSharingAnchorAtQuotaReservation"`
}

// ResourceWeight is what one core, byte or unit of a resource counts for.
type ResourceWeight struct {
	Resource string  `cbor:"1,keyasint,omitzero" json:"resource,omitzero"`
	Weight   float64 `cbor:"2,keyasint,omitzero" json:"weight,omitzero"`
}

// PodsReadyPolicy says what becomes of admitted work whose pods are not ready.
type PodsReadyPolicy struct {
	Timeout     Duration `cbor:"1,keyasint,omitzero" json:"timeout,omitzero"`
	Recovery    Duration `cbor:"2,keyasint,omitzero" json:"recovery,omitzero"`  // 0 for no limit
	Block       bool     `cbor:"3,keyasint,omitzero" json:"block,omitzero"`     // nothing else is admitted meanwhile
	KeepPlace   bool     `cbor:"4,keyasint,omitzero" json:"keepPlace,omitzero"` // it queues again by its creation, not its eviction
	MaxRequeues *int32   `cbor:"5,keyasint,omitzero" json:"maxRequeues,omitzero"`
	BackoffBase Duration `cbor:"6,keyasint,omitzero" json:"backoffBase,omitzero"`
	BackoffMax  Duration `cbor:"7,keyasint,omitzero" json:"backoffMax,omitzero"`
}
