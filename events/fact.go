package events

// Fact is one thing that was seen. Exactly one of its pointers is set.
type Fact struct {
	// Cluster is the UID of a worker's MultiKueueCluster, and empty for the cluster
	// that Docket runs in.
	Cluster UID `cbor:"1,keyasint,omitzero" json:"cluster,omitzero"`

	IngestStarted *IngestStarted `cbor:"2,keyasint,omitzero" json:"claim,omitzero"`
	Config        *Config        `cbor:"3,keyasint,omitzero" json:"config,omitzero"`
	List          *List          `cbor:"4,keyasint,omitzero" json:"list,omitzero"`
	Object        *Object        `cbor:"5,keyasint,omitzero" json:"object,omitzero"`
	Deleted       *Deleted       `cbor:"6,keyasint,omitzero" json:"deleted,omitzero"`
	Watermark     *Watermark     `cbor:"7,keyasint,omitzero" json:"vouch,omitzero"`
	Connection    *Connection    `cbor:"8,keyasint,omitzero" json:"link,omitzero"`

	Diverged *Diverged `cbor:"12,keyasint,omitzero" json:"diverged,omitzero" since:"2"`
}

// IngestStarted says that an ingest has taken over. What happened before is a gap, so
// nothing is decided until each of the kinds has been listed again.
type IngestStarted struct {
	Log   string `cbor:"1,keyasint,omitzero" json:"log,omitzero"` // the log's ID, which goes into stamps
	Kinds []Kind `cbor:"2,keyasint,omitzero" json:"kinds,omitzero"`
}

// List is a part of a consistent list of one kind. An object that neither an
// Object fact nor Unchanged names between Begin and End is gone.
type List struct {
	Kind      Kind  `cbor:"1,keyasint,omitzero" json:"kind,omitzero"`
	Begin     bool  `cbor:"2,keyasint,omitzero" json:"begin,omitzero"`
	Unchanged []UID `cbor:"3,keyasint,omitzero" json:"unchanged,omitzero"`
	End       bool  `cbor:"4,keyasint,omitzero" json:"end,omitzero"`
	// Unserved, with End, means that the kind cannot be listed. For jobs it comes
	// with no Begin, so none counts as gone.
	Unserved bool `cbor:"5,keyasint,omitzero" json:"unserved,omitzero"`
}

// Deleted says that an object no longer exists.
type Deleted struct {
	UID UID `cbor:"1,keyasint,omitzero" json:"uid,omitzero"`
}

// Watermark says that ingest's watches were working at a time, so that silence
// until then means that nothing happened.
type Watermark struct {
	Time Time `cbor:"1,keyasint,omitzero" json:"time,omitzero"` // the scheduler's, when it asked
	// Cluster is what the API server's clock showed just after that, or 0.
	Cluster Time `cbor:"2,keyasint,omitzero" json:"cluster,omitzero" since:"2"`
}

// DecodeError says why an object's fields are missing from its fact.
type DecodeError string

// The flaws.
const (
	ObjectUnreadable DecodeError = "Unreadable"
	ObjectTooLarge   DecodeError = "TooLarge"
)

// Object holds an object's relevant fields. It replaces the last such fact for
// its UID. At most one of the pointers after Owner is set, according to Kind.
type Object struct {
	Kind        Kind        `cbor:"1,keyasint,omitzero" json:"kind,omitzero"`
	UID         UID         `cbor:"2,keyasint,omitzero" json:"uid,omitzero"`
	Namespace   string      `cbor:"3,keyasint,omitzero" json:"namespace,omitzero"`
	Name        string      `cbor:"4,keyasint,omitzero" json:"name,omitzero"`
	Created     Time        `cbor:"5,keyasint,omitzero" json:"created,omitzero"`
	Deleting    bool        `cbor:"6,keyasint,omitzero" json:"deleting,omitzero"`
	DecodeError DecodeError `cbor:"7,keyasint,omitzero" json:"flaw,omitzero"`
	Labels      []Label     `cbor:"8,keyasint,omitzero" json:"labels,omitzero"` // of a namespace or node; for others, the CustomLabels
	Owner       *Owner      `cbor:"9,keyasint,omitzero" json:"owner,omitzero"`  // jobs, Workloads and ProvisioningRequests only

	Job              *Job              `cbor:"10,keyasint,omitzero" json:"job,omitzero"`
	Workload         *Workload         `cbor:"11,keyasint,omitzero" json:"workload,omitzero"`
	LocalQueue       *LocalQueue       `cbor:"12,keyasint,omitzero" json:"localQueue,omitzero"`
	ClusterQueue     *ClusterQueue     `cbor:"13,keyasint,omitzero" json:"clusterQueue,omitzero"`
	Cohort           *Cohort           `cbor:"14,keyasint,omitzero" json:"cohort,omitzero"`
	Flavor           *Flavor           `cbor:"15,keyasint,omitzero" json:"flavor,omitzero"`
	Check            *Check            `cbor:"16,keyasint,omitzero" json:"check,omitzero"`
	Priority         *PriorityClass    `cbor:"17,keyasint,omitzero" json:"priority,omitzero"` // both kinds of class
	LimitRange       *LimitRange       `cbor:"18,keyasint,omitzero" json:"limitRange,omitzero"`
	RuntimeClass     *RuntimeClass     `cbor:"19,keyasint,omitzero" json:"runtimeClass,omitzero"`
	Provisioning     *Provisioning     `cbor:"20,keyasint,omitzero" json:"provisioning,omitzero"`
	Request          *Request          `cbor:"21,keyasint,omitzero" json:"request,omitzero"`
	MultiKueueConfig *MultiKueueConfig `cbor:"22,keyasint,omitzero" json:"fleet,omitzero"`
	RemoteWorkload   *RemoteWorkload   `cbor:"23,keyasint,omitzero" json:"copy,omitzero"` // a Workload on a worker
	Topology         *Topology         `cbor:"24,keyasint,omitzero" json:"topology,omitzero"`
	Node             *Node             `cbor:"25,keyasint,omitzero" json:"node,omitzero"`
	Load             *NodeLoad         `cbor:"26,keyasint,omitzero" json:"load,omitzero"`

	ClaimTemplate *ClaimTemplate `cbor:"85,keyasint,omitzero" json:"claimTemplate,omitzero" since:"2"`
	DeviceClass   *DeviceClass   `cbor:"86,keyasint,omitzero" json:"deviceClass,omitzero" since:"2"`

	QueuePolicy *QueuePolicy `cbor:"195,keyasint,omitzero" json:"queuePolicy,omitzero" since:"2"`
	Reservation *Reservation `cbor:"196,keyasint,omitzero" json:"reservation,omitzero" since:"2"`
}

// Owner is an object's controller.
type Owner struct {
	Kind Kind `cbor:"1,keyasint,omitzero" json:"kind,omitzero"`
	UID  UID  `cbor:"2,keyasint,omitzero" json:"uid,omitzero"`
}

// PriorityClass is a PriorityClass or a WorkloadPriorityClass.
type PriorityClass struct {
	Value   int32 `cbor:"1,keyasint,omitzero" json:"value,omitzero"`
	Default bool  `cbor:"2,keyasint,omitzero" json:"default,omitzero"`
}

// LimitRange holds a LimitRange's items of type Container and Pod.
type LimitRange struct {
	Container Limits `cbor:"1,keyasint,omitzero" json:"container,omitzero"`
	Pod       Limits `cbor:"2,keyasint,omitzero" json:"pod,omitzero"`
}

// Limits are the bounds and defaults for one type of a LimitRange.
type Limits struct {
	Min            []Quantity `cbor:"1,keyasint,omitzero" json:"min,omitzero"`
	Max            []Quantity `cbor:"2,keyasint,omitzero" json:"max,omitzero"`
	Default        []Quantity `cbor:"3,keyasint,omitzero" json:"default,omitzero"`
	DefaultRequest []Quantity `cbor:"4,keyasint,omitzero" json:"defaultRequest,omitzero"`
	// MaxRatio is the most that a limit may be, in thousandths of the request.
	MaxRatio []Quantity `cbor:"5,keyasint,omitzero" json:"maxRatio,omitzero" since:"2"`
}

// RuntimeClass holds what a RuntimeClass adds to each pod.
type RuntimeClass struct {
	Overhead     []Quantity   `cbor:"1,keyasint,omitzero" json:"overhead,omitzero"`
	NodeSelector []Label      `cbor:"2,keyasint,omitzero" json:"nodeSelector,omitzero" since:"2"`
	Tolerations  []Toleration `cbor:"3,keyasint,omitzero" json:"tolerations,omitzero" since:"2"`
}
