package events

// Cycle is one run of the scheduler.
type Cycle struct {
	Number    uint64     `cbor:"1,keyasint,omitzero" json:"number,omitzero"`  // 1 for a log's first cycle, then each the previous plus one
	Through   uint64     `cbor:"2,keyasint,omitzero" json:"through,omitzero"` // the last sequence that it had read
	Now       Time       `cbor:"3,keyasint,omitzero" json:"now,omitzero"`     // falls only by its Clock
	Policy    uint32     `cbor:"4,keyasint,omitzero" json:"policy,omitzero"`  // the version of the rules that it followed
	Decisions []Decision `cbor:"5,keyasint,omitzero" json:"decisions,omitzero"`
	Clock     *Clock     `cbor:"10,keyasint,omitzero" json:"clock,omitzero" since:"2"`

	Digest *Digest `cbor:"20,keyasint,omitzero" json:"digest,omitzero" since:"2"` // in some cycles

	// Format is that of its record. Set it to the log's level; encoding raises it as the cycle needs.
	Format Format `cbor:"-" json:"-"`
}

// Decision is one step in the life of a Workload, or a reason to wait. Exactly
// one of its pointers is set. Hold, Sample, Budget, Readopt, Adopting and Aside need no Workload.
type Decision struct {
	Workload WorkloadID `cbor:"1,keyasint,omitzero" json:"workload,omitzero"`

	Open                 *Open                `cbor:"2,keyasint,omitzero" json:"open,omitzero"`
	Adopt                *Step                `cbor:"3,keyasint,omitzero" json:"adopt,omitzero"` // take admission, counters and times from the object's status
	Bind                 *Bind                `cbor:"4,keyasint,omitzero" json:"bind,omitzero"`
	UpdateSpec           *Step                `cbor:"5,keyasint,omitzero" json:"respec,omitzero"` // take the spec anew from the job, or else the object
	Prioritize           *Prioritize          `cbor:"6,keyasint,omitzero" json:"prioritize,omitzero"`
	Wait                 *Reason              `cbor:"7,keyasint,omitzero" json:"wait,omitzero"` // holds for all of this Workload's bucket
	Block                *Block               `cbor:"8,keyasint,omitzero" json:"block,omitzero"`
	Reserve              *Admission           `cbor:"9,keyasint,omitzero" json:"reserve,omitzero"`
	Admit                *Step                `cbor:"10,keyasint,omitzero" json:"admit,omitzero"`
	ReclaimablePods      *ReclaimablePods     `cbor:"11,keyasint,omitzero" json:"reclaim,omitzero"`
	Deactivate           *Deactivate          `cbor:"12,keyasint,omitzero" json:"deactivate,omitzero"`
	Reactivate           *Step                `cbor:"13,keyasint,omitzero" json:"reactivate,omitzero"`
	Evict                *Evict               `cbor:"14,keyasint,omitzero" json:"evict,omitzero"`
	Release              *Release             `cbor:"15,keyasint,omitzero" json:"release,omitzero"`
	Requeue              *Requeue             `cbor:"16,keyasint,omitzero" json:"requeue,omitzero"`
	Finish               *Finish              `cbor:"17,keyasint,omitzero" json:"finish,omitzero"`
	Discard              *Discard             `cbor:"18,keyasint,omitzero" json:"discard,omitzero"`
	Close                *Step                `cbor:"19,keyasint,omitzero" json:"close,omitzero"` // forget the Workload
	Hold                 *JobHold             `cbor:"20,keyasint,omitzero" json:"hold,omitzero"`
	Preempt              *Preempt             `cbor:"21,keyasint,omitzero" json:"preempt,omitzero"`
	DropQuotaClaim       *DropQuotaClaim      `cbor:"22,keyasint,omitzero" json:"unclaim,omitzero"`
	Overdue              *Step                `cbor:"23,keyasint,omitzero" json:"overdue,omitzero"` // the victim has not stopped in time, so no claim counts on it
	PodsReady            *PodsReady           `cbor:"24,keyasint,omitzero" json:"podsReady,omitzero"`
	Expire               *Step                `cbor:"25,keyasint,omitzero" json:"expire,omitzero"` // delete the job, which Docket deactivated
	Sample               *Sample              `cbor:"26,keyasint,omitzero" json:"sample,omitzero"`
	ResetPreemptionChain *Step                `cbor:"27,keyasint,omitzero" json:"calm,omitzero"` // it no longer counts as caught in a loop of preemptions
	SetCheckState        *AdmissionCheckState `cbor:"28,keyasint,omitzero" json:"judge,omitzero"`
	NominateWorkers      *NominateWorkers     `cbor:"29,keyasint,omitzero" json:"nominate,omitzero"`
	AssignWorker         *AssignWorker        `cbor:"30,keyasint,omitzero" json:"place,omitzero"`
	WorkerContact        *WorkerContact       `cbor:"31,keyasint,omitzero" json:"contact,omitzero"`
	DeleteRemote         *Step                `cbor:"32,keyasint,omitzero" json:"recall,omitzero"` // delete what it has on its worker, stopped or not
	Relocate             *Relocate            `cbor:"33,keyasint,omitzero" json:"relocate,omitzero"`
	TopologyFailure      *Reason              `cbor:"34,keyasint,omitzero" json:"unplaced,omitzero"` // why its delayed placement fails

	Readopt  *Readopt `cbor:"40,keyasint,omitzero" json:"readopt,omitzero" since:"2"`
	Recover  *Step    `cbor:"41,keyasint,omitzero" json:"recover,omitzero" since:"2"`  // take the admission from the job's Start
	Adopting *Step    `cbor:"42,keyasint,omitzero" json:"adopting,omitzero" since:"2"` // the next cycle adopts more, so act on nothing yet

	Aside     *Aside `cbor:"50,keyasint,omitzero" json:"aside,omitzero" since:"2"`
	Uncreated *Step  `cbor:"51,keyasint,omitzero" json:"uncreated,omitzero" since:"2"` // its object is overdue, so its bucket goes on without it

	Grow *Grow `cbor:"60,keyasint,omitzero" json:"grow,omitzero" since:"2"`

	OpenPreemptionGate *OpenPreemptionGate `cbor:"125,keyasint,omitzero" json:"openPreemptionGate,omitzero" since:"2"`
	Resize             *Resize             `cbor:"70,keyasint,omitzero" json:"resize,omitzero" since:"2"`
	Shrink             *Shrink             `cbor:"155,keyasint,omitzero" json:"shrink,omitzero" since:"2"`

	Book   *Booking `cbor:"218,keyasint,omitzero" json:"book,omitzero" since:"2"`
	Unbook *Unbook  `cbor:"219,keyasint,omitzero" json:"unbook,omitzero" since:"2"`
	EndBy  *EndBy   `cbor:"220,keyasint,omitzero" json:"endBy,omitzero" since:"2"`

	Notify *Notice `cbor:"228,keyasint,omitzero" json:"notify,omitzero" since:"2"`
	Spare  *Step   `cbor:"229,keyasint,omitzero" json:"spare,omitzero" since:"2"` // withdraw its notice

	Budget *BudgetReading `cbor:"284,keyasint,omitzero" json:"budget,omitzero" since:"2"`
}

// Step is a decision that needs no details.
type Step struct{}

// Open begins a Workload, either for a job or for an object that exists.
type Open struct {
	Job      UID        `cbor:"1,keyasint,omitzero" json:"job,omitzero"`
	Object   UID        `cbor:"2,keyasint,omitzero" json:"object,omitzero"`
	QueuedAt Time       `cbor:"3,keyasint,omitzero" json:"queuedAt,omitzero"`
	Priority Prioritize `cbor:"4,keyasint,omitzero" json:"priority,omitzero"`
	// Replaces, in place of Job and Object, is the slice that a Workload of this Name is to replace.
	Replaces WorkloadID `cbor:"70,keyasint,omitzero" json:"replaces,omitzero" since:"2"`
	// Name is set only for a slice.
	Name string `cbor:"71,keyasint,omitzero" json:"name,omitzero" since:"2"`
}

// Bind gives a Workload its object, or its job. With neither, the Workload and
// its job part.
type Bind struct {
	Object UID `cbor:"1,keyasint,omitzero" json:"object,omitzero"`
	Job    UID `cbor:"2,keyasint,omitzero" json:"job,omitzero"`
	// Replaces, in place of both, makes it the replacement of a slice.
	Replaces WorkloadID `cbor:"70,keyasint,omitzero" json:"replaces,omitzero" since:"2"`
}

// Prioritize gives a Workload the value of a class.
type Prioritize struct {
	Class Class `cbor:"1,keyasint,omitzero" json:"class,omitzero"`
	Value int32 `cbor:"2,keyasint,omitzero" json:"value,omitzero"`
}

// Block names the Workload as the head that a StrictFIFO queue waits for.
type Block struct {
	ClusterQueue string `cbor:"1,keyasint,omitzero" json:"clusterQueue,omitzero"`
}

// Admission gives a Workload quota.
type Admission struct {
	ClusterQueue string             `cbor:"1,keyasint,omitzero" json:"clusterQueue,omitzero"`
	PodSets      []PodSetAssignment `cbor:"2,keyasint,omitzero" json:"podSets,omitzero"`
}

// PodSetAssignment is the quota for one pod set.
type PodSetAssignment struct {
	Name     string              `cbor:"1,keyasint,omitzero" json:"name,omitzero"`
	Count    int32               `cbor:"2,keyasint,omitzero" json:"count,omitzero"`
	Charges  []Charge            `cbor:"3,keyasint,omitzero" json:"charges,omitzero"` // sorted by resource
	Topology *TopologyAssignment `cbor:"4,keyasint,omitzero" json:"layout,omitzero"`  // nil unless it is placed by topology
	// Delayed means that it is placed only once its nodes are provisioned.
	Delayed bool `cbor:"5,keyasint,omitzero" json:"delayed,omitzero"`
}

// Charge is the amount of one resource for all of a pod set's pods.
type Charge struct {
	Resource string `cbor:"1,keyasint,omitzero" json:"resource,omitzero"`
	Flavor   string `cbor:"2,keyasint,omitzero" json:"flavor,omitzero"`
	Amount   int64  `cbor:"3,keyasint,omitzero" json:"amount,omitzero"`
}

// ReclaimablePods says how many pods of each pod set need no quota any more.
type ReclaimablePods struct {
	Pods []int32 `cbor:"1,keyasint,omitzero" json:"pods,omitzero"`
}

// PodsReady says that an admitted Workload's pods got ready, or no longer are.
type PodsReady struct {
	Ready bool `cbor:"1,keyasint,omitzero" json:"ready,omitzero"`
}

// The reasons of the condition PodsReady. The first two are also the causes of
// an eviction for EvictedPodsReadyTimeout.
const (
	WaitForStart    = "WaitForStart"
	WaitForRecovery = "WaitForRecovery"
	PodsStarted     = "Started"
	PodsRecovered   = "Recovered"
)

// Sample replaces a LocalQueue's past usage.
type Sample struct {
	LocalQueue UID        `cbor:"1,keyasint,omitzero" json:"localQueue,omitzero"`
	Consumed   []Quantity `cbor:"2,keyasint,omitzero" json:"consumed,omitzero"`
}

// The causes for which Docket deactivates a Workload.
const (
	RequeuingLimitExceeded = "RequeuingLimitExceeded"
	ExecutionTimeExceeded  = "MaximumExecutionTimeExceeded"
	RejectedByCheck        = "AdmissionCheck"
)

// Deactivate frees a Workload's quota and keeps it out of the queue.
type Deactivate struct {
	Cause string `cbor:"1,keyasint,omitzero" json:"cause,omitzero"` // empty if a user asked for it
	Check string `cbor:"2,keyasint,omitzero" json:"check,omitzero"` // for RejectedByCheck
}

// EvictReason says why a Workload has to stop.
type EvictReason string

// The reasons for an eviction. The last three are Docket's own.
const (
	EvictedDeactivated         EvictReason = "Deactivated"
	EvictedClusterQueueStopped EvictReason = "ClusterQueueStopped"
	EvictedLocalQueueStopped   EvictReason = "LocalQueueStopped"
	EvictedPreempted           EvictReason = "Preempted"
	EvictedPodsReadyTimeout    EvictReason = "PodsReadyTimeout"
	EvictedAdmissionCheck      EvictReason = "AdmissionCheck"
	EvictedNodeFailures        EvictReason = "NodeFailures"
	EvictedFlavorNotFound      EvictReason = "FlavorNotFound"
	EvictedWorkloadNotCreated  EvictReason = "WorkloadNotCreated"
	EvictedPodDefaultsChanged  EvictReason = "PodDefaultsChanged"
	EvictedJobChanged          EvictReason = "JobChanged" // of a prebuilt Workload; any other is discarded
)

// EvictedAdmissionRemoved is the reason when another controller has removed status.admission, and given no reason of its own.
const EvictedAdmissionRemoved EvictReason = "AdmissionRemoved"

// ExternalRequest is the cause of an eviction that another controller has asked for through the Workload's status.
// The reason is then that controller's, and may be any word.
const ExternalRequest = "ExternalRequest"

// Evict stops a Workload's job. Its quota is held until the Release.
type Evict struct {
	Reason EvictReason `cbor:"1,keyasint,omitzero" json:"reason,omitzero"`
	Cause  string      `cbor:"2,keyasint,omitzero" json:"cause,omitzero"`
	// For EvictedPreempted:
	By   WorkloadID `cbor:"3,keyasint,omitzero" json:"by,omitzero"`
	Rule Rule       `cbor:"4,keyasint,omitzero" json:"rule,omitzero"`
	// For EvictedPodsReadyTimeout, EvictedAdmissionCheck and an ExternalRequest, the end of the backoff:
	RequeueAt Time `cbor:"5,keyasint,omitzero" json:"requeueAt,omitzero"`
	// For EvictedAdmissionCheck, those that have asked for it:
	Checks []string `cbor:"6,keyasint,omitzero" json:"checks,omitzero"`
	// For EvictedNodeFailures, some of those:
	Nodes []string `cbor:"7,keyasint,omitzero" json:"nodes,omitzero"`
	// For EvictedPreempted, in place of By:
	Reservation string `cbor:"228,keyasint,omitzero" json:"reservation,omitzero" since:"2"`
}

// Release takes a Workload's reservation away.
type Release struct {
	Requeue bool `cbor:"1,keyasint,omitzero" json:"requeue,omitzero"` // false if it must wait for a Requeue
}

// Requeue lets a released Workload queue again.
type Requeue struct {
	Reason string `cbor:"1,keyasint,omitzero" json:"reason,omitzero"`
}

// FinishReason says how a Workload ended.
type FinishReason string

// The ways to end.
const (
	Succeeded     FinishReason = "Succeeded"
	Failed        FinishReason = "Failed"
	FailedToStart FinishReason = "FailedToStart"
	OutOfSync     FinishReason = "OutOfSync"
	OwnerNotFound FinishReason = "OwnerNotFound"
)

// Finish ends a Workload for good and frees its quota.
type Finish struct {
	Reason FinishReason `cbor:"1,keyasint,omitzero" json:"reason,omitzero"`
	Name   string       `cbor:"2,keyasint,omitzero" json:"name,omitzero"` // for FailedToStart, the key that got two values
}

// DiscardReason says why a Workload has to go.
type DiscardReason string

// The reasons for discarding. Only DiscardDeleted may free quota before the Release.
const (
	DiscardDeleted    DiscardReason = "WorkloadDeleted"
	DiscardJobChanged DiscardReason = "JobChanged"
	DiscardWithdrawn  DiscardReason = "JobWithdrawn"
	DiscardDuplicate  DiscardReason = "Duplicate"
	DiscardExpired    DiscardReason = "RetentionElapsed"
)

// Discard stops a Workload's job and then deletes its object.
type Discard struct {
	Reason DiscardReason `cbor:"1,keyasint,omitzero" json:"reason,omitzero"`
}

// JobHold says why a job has no Workload, or why it must stop in spite of one. An empty Cause lifts the hold.
type JobHold struct {
	Job   UID       `cbor:"1,keyasint,omitzero" json:"job,omitzero"`
	Cause HoldCause `cbor:"2,keyasint,omitzero" json:"cause,omitzero"`
	Kind  Kind      `cbor:"3,keyasint,omitzero" json:"kind,omitzero"` // of the object that Name names
	Name  string    `cbor:"4,keyasint,omitzero" json:"name,omitzero"`
}

// HoldCause is a reason for a job to have no Workload.
type HoldCause string

// The causes of a hold.
const (
	HoldStopping         HoldCause = "Stopping" // it must be suspended and restored first
	HoldClassNotFound    HoldCause = "PriorityClassNotFound"
	HoldPrebuiltNotFound HoldCause = "PrebuiltWorkloadNotFound"
	HoldPrebuiltTaken    HoldCause = "PrebuiltWorkloadTaken"
	HoldParentWaits      HoldCause = "ParentNotAdmitted"
	HoldNestingTooDeep   HoldCause = "JobNestingTooDeep"
	HoldTooLarge         HoldCause = "TooLarge"
	HoldTooFewPods       HoldCause = "TooFewPods"   // Name is the number that it needs
	HoldPodsDisagree     HoldCause = "PodsDisagree" // Name is the label or annotation
	HoldBadSize          HoldCause = "BadGroupSize"
	HoldTooManyRoles     HoldCause = "TooManyRoles"
	HoldParentMissing    HoldCause = "ParentMissing"
	HoldNameTaken        HoldCause = "WorkloadNameConflict"
)

// HeldForResize is the Name of a HoldStopping that stops only the pods which ask for more than their quota.
const HeldForResize = "Resized"
