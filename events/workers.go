package events

// MultiKueue holds the settings for dispatch to worker clusters.
type MultiKueue struct {
	Origin      string   `cbor:"1,keyasint,omitzero" json:"origin,omitzero"`
	LostTimeout Duration `cbor:"2,keyasint,omitzero" json:"lostTimeout,omitzero"`
	// StepSize is how many workers each round nominates, or 0 for all at once.
	StepSize int32 `cbor:"3,keyasint,omitzero" json:"stepSize,omitzero"`
	// ExternalDispatcher means that another controller nominates.
	ExternalDispatcher bool `cbor:"4,keyasint,omitzero" json:"externalDispatcher,omitzero"`
	// KeepOrphans spares remote objects that this log knows nothing of.
	KeepOrphans bool `cbor:"5,keyasint,omitzero" json:"keepOrphans,omitzero"`
	// ExternalKinds are dispatched but not queued. Each is Kind.version.group.
	ExternalKinds []string `cbor:"6,keyasint,omitzero" json:"externalKinds,omitzero"`
	Namespace     string   `cbor:"7,keyasint,omitzero" json:"namespace,omitzero"`    // of the Secrets with kubeconfigs
	ConfinePaths  bool     `cbor:"8,keyasint,omitzero" json:"confinePaths,omitzero"` // kubeconfig files must lie in one folder

	OrchestratePreemption bool `cbor:"125,keyasint,omitzero" json:"orchestratePreemption,omitzero" since:"2" setting:"featureGates.MultiKueueOrchestratedPreemption"`
	ClusterProfiles       bool `cbor:"126,keyasint,omitzero" json:"clusterProfiles,omitzero" since:"2" setting:"featureGates.MultiKueueClusterProfile"`
	AutomateQuota         bool `cbor:"127,keyasint,omitzero" json:"automateQuota,omitzero" since:"2" setting:"featureGates.MultiKueueManagerQuotaAutomation"`

	// Off and NoExternalKinds keep new work from being dispatched. What has been is followed to its end.
	Off             bool `cbor:"128,keyasint,omitzero" json:"off,omitzero" since:"2" setting:"featureGates.MultiKueue"`
	NoExternalKinds bool `cbor:"129,keyasint,omitzero" json:"noExternalKinds,omitzero" since:"2" setting:"featureGates.MultiKueueAdaptersForCustomJobs"`
	// ByName has the incremental dispatcher take the workers in alphabetical order.
	ByName bool `cbor:"130,keyasint,omitzero" json:"byName,omitzero" since:"2" setting:"featureGates.MultiKueueIncrementalDispatcherRespectConfigOrder"`
	// NoSpecSync keeps an edit of a RayService's serveConfigV2 from its worker.
	NoSpecSync bool `cbor:"131,keyasint,omitzero" json:"noSpecSync,omitzero" since:"2" setting:"featureGates.MultiKueueRemoteSpecSync"`
}

// MultiKueueConfig holds a MultiKueueConfig's spec.
type MultiKueueConfig struct {
	Workers []string `cbor:"1,keyasint,omitzero" json:"workers,omitzero"`
	// Automated is quotaManagement, and is set only under AutomateQuota.
	Automated bool `cbor:"125,keyasint,omitzero" json:"automated,omitzero" since:"2"`
}

// Connection says whether the watches of a worker cluster work. While they do, the
// log has every copy that is there.
type Connection struct {
	Problem ConnectionProblem `cbor:"1,keyasint,omitzero" json:"problem,omitzero"` // empty if they work
	// Detail is one of Docket's own words, never text from a kubeconfig or a server.
	Detail string `cbor:"2,keyasint,omitzero" json:"detail,omitzero"`
	// Lacks are the kinds of job or queue that the worker does not serve, or will not show.
	Lacks []Kind `cbor:"3,keyasint,omitzero" json:"lacks,omitzero"`
}

// ConnectionProblem is the reason of a MultiKueueCluster's Active=False.
type ConnectionProblem string

// The problems.
const (
	BadKubeConfig      ConnectionProblem = "BadKubeConfig"
	InsecureKubeConfig ConnectionProblem = "InsecureKubeConfig"
	ConnectionFailed   ConnectionProblem = "ClientConnectionFailed"
	ProfilesDisabled   ConnectionProblem = "MultiKueueClusterProfileFeatureDisabled"
	BadClusterProfile  ConnectionProblem = "BadClusterProfile"
	BadRestConfig      ConnectionProblem = "BadRestConfig"
)

// RemoteWorkload holds what a Workload's copy on a worker says.
type RemoteWorkload struct {
	Stamp    Stamp        `cbor:"1,keyasint,omitzero" json:"stamp,omitzero"` // names the reservation that it was made for
	Reserved bool         `cbor:"2,keyasint,omitzero" json:"reserved,omitzero"`
	Admitted Time         `cbor:"3,keyasint,omitzero" json:"admitted,omitzero"` // since when, or 0
	Evicted  bool         `cbor:"4,keyasint,omitzero" json:"evicted,omitzero"`  // or deactivated
	Finished FinishReason `cbor:"5,keyasint,omitzero" json:"finished,omitzero"`
	HasJob   bool         `cbor:"6,keyasint,omitzero" json:"taken,omitzero"`   // its job exists, and the worker has bound the two
	Unready  bool         `cbor:"7,keyasint,omitzero" json:"unready,omitzero"` // it says that its pods are not ready
	// Worker is the one that it was sent to, as two MultiKueueClusters may be one cluster.
	Worker string `cbor:"8,keyasint,omitzero" json:"worker,omitzero"`
	// EvictedFor is only for the metrics.
	EvictedFor EvictReason `cbor:"115,keyasint,omitzero" json:"evictedFor,omitzero" since:"2"`
	// Gate is set only under OrchestratePreemption.
	Gate *RemoteGate `cbor:"125,keyasint,omitzero" json:"gate,omitzero" since:"2"`
	// Counts are those of its pod sets, if it is a slice of an elastic job.
	Counts []int32 `cbor:"150,keyasint,omitzero" json:"counts,omitzero" since:"2"`
	// Needed is how many pods of each pod set its job can still run. It is nil while all can.
	Needed []int32 `cbor:"190,keyasint,omitzero" json:"needed,omitzero" since:"2"`
	// Job is the manager's job that it was sent for, if it is a slice.
	Job UID `cbor:"260,keyasint,omitzero" json:"job,omitzero" since:"2"`
}

// NominateWorkers replaces the workers that are to get a copy of a Workload.
type NominateWorkers struct {
	Workers []string `cbor:"1,keyasint,omitzero" json:"workers,omitzero"`
	Round   bool     `cbor:"2,keyasint,omitzero" json:"round,omitzero"` // it begins a round of the incremental dispatcher
}

// AssignWorker names the worker that is to run a Workload's job. With none, it says
// that nothing runs there any more, or that the worker is given up.
type AssignWorker struct {
	Worker string `cbor:"1,keyasint,omitzero" json:"worker,omitzero"`
	Check  string `cbor:"2,keyasint,omitzero" json:"check,omitzero"`
}

// WorkerContact starts the clock on a lost worker, or on a result that has yet to be
// mirrored. With neither, the worker is back.
type WorkerContact struct {
	Lost  bool `cbor:"1,keyasint,omitzero" json:"lost,omitzero"`
	Ended bool `cbor:"2,keyasint,omitzero" json:"ended,omitzero"`
}

// The causes of a MultiKueue check's check states.
const (
	Dispatched         CheckCause = "Dispatched"
	KindUnsupported    CheckCause = "KindUnsupported"
	NotDelegated       CheckCause = "NotDelegated" // its managedBy is wrong
	EvictedOnWorker    CheckCause = "EvictedOnWorker"
	RemoteWorkloadGone CheckCause = "CopyGone"
	JobNotCreated      CheckCause = "JobNotCreated"
	WorkerLost         CheckCause = "WorkerLost"
	WorkerRemoved      CheckCause = "WorkerRemoved"
	AdaptersDisabled   CheckCause = "AdaptersDisabled" // its kind is external, and NoExternalKinds is set
)
