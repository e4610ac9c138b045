package events

// Reason says why Workloads wait. It holds only what stays true while they do,
// so it has no figures of present usage.
type Reason struct {
	Cause          Cause             `cbor:"1,keyasint,omitzero" json:"cause,omitzero"`
	ClusterQueue   string            `cbor:"2,keyasint,omitzero" json:"clusterQueue,omitzero"`
	PodSet         string            `cbor:"3,keyasint,omitzero" json:"podSet,omitzero"`
	Resource       string            `cbor:"4,keyasint,omitzero" json:"resource,omitzero"`
	Limit          int64             `cbor:"5,keyasint,omitzero" json:"limit,omitzero"`   // the bound that the request breaks
	InactiveCauses []InactiveCause   `cbor:"6,keyasint,omitzero" json:"faults,omitzero"`  // for WaitQueueInactive
	Rejections     []FlavorRejection `cbor:"7,keyasint,omitzero" json:"misfits,omitzero"` // for WaitNoFit, one for each flavor

	Devices DeviceFault `cbor:"85,keyasint,omitzero" json:"devices,omitzero" since:"2"` // for WaitDevices
	// Nodes is only for the TopologyFailure of an admitted Workload: some failed nodes that it has no replacement for.
	Nodes []string `cbor:"105,keyasint,omitzero" json:"nodes,omitzero" since:"2"`
	// Protection is nil unless a QueuePolicy makes it wait for its victims.
	Protection *Protection `cbor:"228,keyasint,omitzero" json:"protection,omitzero" since:"2"`
	// Until is for WaitBudget. Scavenges is for WaitNoFit: it may have only quota that nobody else wants.
	Until     Time `cbor:"284,keyasint,omitzero" json:"until,omitzero" since:"2"`
	Scavenges bool `cbor:"285,keyasint,omitzero" json:"scavenges,omitzero" since:"2"`
}

// Cause is a kind of reason.
type Cause string

// Causes that lie in a queue.
const (
	WaitLocalQueueNotFound   Cause = "LocalQueueNotFound"
	WaitLocalQueueStopped    Cause = "LocalQueueStopped"
	WaitClusterQueueNotFound Cause = "ClusterQueueNotFound"
	WaitQueueInactive        Cause = "ClusterQueueInactive"
	WaitNamespace            Cause = "NamespaceNotSelected"
	WaitBehindHead           Cause = "BehindHead"
	WaitPodsReady            Cause = "OthersNotReady"   // blockAdmission
	WaitVictims              Cause = "Preempting"       // it has a claim
	WaitObject               Cause = "ObjectNotCreated" // it would preempt
	WaitQueueAside           Cause = "ClusterQueueSetAside"
)

// Causes under Config.Observing. Each says what Docket would do in Kueue's place.
const (
	WaitKueueAdmits   Cause = "KueueToAdmit"
	WaitKueuePreempts Cause = "KueueToPreempt"
	WaitKueueReleases Cause = "KueueToRelease" // its victims are evicted, and still hold their quota
)

// Causes that lie in a request.
const (
	WaitUnreadable     Cause = "Unreadable"
	WaitInvalidField   Cause = "Misshapen" // Resource is the field
	WaitNegative       Cause = "NegativeRequest"
	WaitTooLarge       Cause = "RequestTooLarge"
	WaitRequestsPods   Cause = "RequestsPods"
	WaitOverLimit      Cause = "RequestOverLimit"
	WaitOverMax        Cause = "OverLimitRangeMax"
	WaitUnderMin       Cause = "UnderLimitRangeMin"
	WaitOverRatio      Cause = "OverLimitRangeRatio" // Limit is in thousandths
	WaitUncovered      Cause = "ResourceNotCovered"
	WaitNoFit          Cause = "NoFit"
	WaitSliceSize      Cause = "SliceSize"        // Limit is a size that does not divide the pods, or the wider slice
	WaitNoTopology     Cause = "NoTopologyFlavor" // it asks to be placed, and gets no flavor that could
	WaitAssignmentSize Cause = "LayoutTooLarge"
	WaitDevices        Cause = "Devices"
)

// BreaksLimitRange reports whether the cause is a bound of a LimitRange.
func (c Cause) BreaksLimitRange() bool {
	return c == WaitOverMax || c == WaitUnderMin || c == WaitOverRatio
}

// Causes of a FlavorRejection.
const (
	RejectedTaint    Cause = "UntoleratedTaint"
	RejectedAffinity Cause = "NodeLabelsDiffer" // For, if set, is the pod set's other flavor that they differ from
	RejectedCapacity Cause = "ExceedsQuota"     // it could not fit if nothing ran
	RejectedInUse    Cause = "QuotaInUse"
	RejectedClaimed  Cause = "QuotaClaimed"  // it is free, but a preemptor's
	RejectedHeldBack Cause = "QuotaHeldBack" // it is free, but kept for the head of a StrictFIFO queue

	RejectedNoTopology           Cause = "NoTopology"           // the pod set asks for one
	RejectedTopologyNotRequested Cause = "TopologyNotRequested" // and the queue has flavors without one
	RejectedSecondTopology       Cause = "SecondTopology"       // Name is its other flavor that has one
	RejectedLevelNotFound        Cause = "LevelNotFound"        // Name is the level
	RejectedLevelOrder           Cause = "LevelOutOfOrder"      // Name is that of a slice
	// For these two, Name is the required level if there is one, Need is the number
	// of pods, and For is a node that is left out for lack of a level's label.
	RejectedNodesInUse   Cause = "NodesInUse"
	RejectedExceedsNodes Cause = "ExceedsNodes" // it could not be placed if the nodes were empty
)

// FlavorRejection says why a pod set cannot have a flavor.
type FlavorRejection struct {
	Flavor string `cbor:"1,keyasint,omitzero" json:"flavor,omitzero"`
	Cause  Cause  `cbor:"2,keyasint,omitzero" json:"cause,omitzero"`
	Name   string `cbor:"3,keyasint,omitzero" json:"name,omitzero"` // the resource, or the taint's key
	Need   int64  `cbor:"4,keyasint,omitzero" json:"need,omitzero"`
	Limit  int64  `cbor:"5,keyasint,omitzero" json:"limit,omitzero"` // the most that the queue could ever give
	For    string `cbor:"6,keyasint,omitzero" json:"for,omitzero"`   // the ClusterQueue that holds it back

	Booked WorkloadID `cbor:"218,keyasint,omitzero" json:"booked,omitzero" since:"2"` // the Workload that it is kept for
	// Time is when the quota is kept from, or until.
	Time Time `cbor:"228,keyasint,omitzero" json:"time,omitzero" since:"2"`
}

// InactiveCause is one thing that keeps a ClusterQueue inactive.
type InactiveCause struct {
	Reason InactiveReason `cbor:"1,keyasint,omitzero" json:"reason,omitzero"`
	Names  []string       `cbor:"2,keyasint,omitzero" json:"names,omitzero"`
}

// InactiveReason is the reason of a ClusterQueue's Active=False.
type InactiveReason string

// The faults, in the order in which they are reported.
const (
	InactiveTerminating            InactiveReason = "Terminating"
	InactiveInvalid                InactiveReason = "InvalidSpec"
	InactiveStopped                InactiveReason = "Stopped"
	InactiveCohortCycle            InactiveReason = "CohortCycle"
	InactiveCohortInvalid          InactiveReason = "CohortInvalid"
	InactiveFlavorNotFound         InactiveReason = "FlavorNotFound"
	InactiveFlavorInvalid          InactiveReason = "FlavorInvalid"
	InactiveCheckNotFound          InactiveReason = "AdmissionCheckNotFound"
	InactiveCheckInactive          InactiveReason = "AdmissionCheckInactive"
	InactiveMultipleMultiKueue     InactiveReason = "MultipleMultiKueueAdmissionChecks"
	InactiveMultiKueuePerFlavor    InactiveReason = "MultiKueueAdmissionCheckAppliedPerFlavor"
	InactiveMultiKueueProvisioning InactiveReason = "MultiKueueWithProvisioningRequest" // Names has the MultiKueue check first
	InactiveTopologyNotFound       InactiveReason = "TopologyNotFound"
)
