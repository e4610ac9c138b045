package stored

import "github.com/docket-queue/docket/events"

// Nothing in this file may change: released snapshots consist of these types.

// LineKeyV1 names a bucket.
type LineKeyV1 struct {
	Queue QueueKeyV1 `cbor:"1,keyasint,omitzero"`
	Shape ShapeV1    `cbor:"2,keyasint,omitzero"`
}

// QueueKeyV1 names a LocalQueue.
type QueueKeyV1 struct {
	Namespace string `cbor:"1,keyasint,omitzero"`
	Name      string `cbor:"2,keyasint,omitzero"`
}

// ShapeV1 tells the buckets of a LocalQueue apart.
type ShapeV1 struct {
	Hash      events.Hash       `cbor:"1,keyasint,omitzero"`
	Reclaimed string            `cbor:"2,keyasint,omitzero"`
	Alone     events.WorkloadID `cbor:"3,keyasint,omitzero"`
}

// CopyKeyV1 names a copy.
type CopyKeyV1 struct {
	Worker events.UID `cbor:"1,keyasint,omitzero"`
	Copy   events.UID `cbor:"2,keyasint,omitzero"`
}

// CopyV1 is a Workload on a worker.
type CopyV1 struct {
	Object  *events.Object `cbor:"1,keyasint"`
	Unnamed bool           `cbor:"2,keyasint,omitzero"`
}

// HeaderV1 is format 1 of the header.
type HeaderV1 struct {
	Log      string            `cbor:"1,keyasint,omitzero"`
	Cycle    uint64            `cbor:"2,keyasint,omitzero"`
	Now      events.Time       `cbor:"3,keyasint,omitzero"`
	Vouched  events.Time       `cbor:"4,keyasint,omitzero"`
	LastID   events.WorkloadID `cbor:"5,keyasint,omitzero"`
	Arrivals uint64            `cbor:"6,keyasint,omitzero"`
	Config   events.Config     `cbor:"7,keyasint,omitzero"`
	Unserved []events.Kind     `cbor:"8,keyasint,omitzero"`
	Lagged   events.Time       `cbor:"9,keyasint,omitzero"`
}

// ObjectV1 is format 1 of an object.
type ObjectV1 struct {
	Object    *events.Object     `cbor:"1,keyasint"`
	Arrival   uint64             `cbor:"2,keyasint,omitzero"`
	Fresh     bool               `cbor:"3,keyasint,omitzero"`
	Known     bool               `cbor:"4,keyasint,omitzero"`
	Hold      events.JobHold     `cbor:"5,keyasint,omitzero"`
	HoldCycle uint64             `cbor:"6,keyasint,omitzero"`
	Past      events.PastUsage   `cbor:"7,keyasint,omitzero"`
	Link      *events.Connection `cbor:"8,keyasint,omitzero"`
	Lagged    events.Time        `cbor:"9,keyasint,omitzero"`
}

// WorkloadV1 is format 1 of a Workload, without its WorkloadStatus.
type WorkloadV1 struct {
	ID         events.WorkloadID `cbor:"1,keyasint,omitzero"`
	Namespace  string            `cbor:"2,keyasint,omitzero"`
	Name       string            `cbor:"3,keyasint,omitzero"`
	JobUID     events.UID        `cbor:"4,keyasint,omitzero"`
	ObjectUID  events.UID        `cbor:"5,keyasint,omitzero"`
	Generated  bool              `cbor:"6,keyasint,omitzero"`
	Shared     bool              `cbor:"51,keyasint,omitzero"`
	Sized      bool              `cbor:"52,keyasint,omitzero"`
	Leftover   bool              `cbor:"53,keyasint,omitzero"`
	Spec       *events.Spec      `cbor:"7,keyasint,omitzero"`
	QueuedAt   events.Time       `cbor:"9,keyasint,omitzero"`
	Priority   int32             `cbor:"10,keyasint,omitzero"`
	Class      events.Class      `cbor:"11,keyasint,omitzero"`
	ClassValue *int32            `cbor:"12,keyasint,omitzero"`
	StampCycle uint64            `cbor:"32,keyasint,omitzero"`
	MustStop   bool              `cbor:"33,keyasint,omitzero"`
}

// CourseV1 is format 1 of a WorkloadStatus. It shares its keys with the Workload.
type CourseV1 struct {
	Reclaimed      []int32                      `cbor:"8,keyasint,omitzero"`
	Reprioritized  bool                         `cbor:"13,keyasint,omitzero"`
	Inactive       bool                         `cbor:"14,keyasint,omitzero"`
	InactiveCause  string                       `cbor:"15,keyasint,omitzero"`
	Reservation    *events.Admission            `cbor:"16,keyasint,omitzero"`
	ReservedAt     events.Time                  `cbor:"17,keyasint,omitzero"`
	Adopted        bool                         `cbor:"18,keyasint,omitzero"`
	Shown          bool                         `cbor:"19,keyasint,omitzero"`
	Withdrawn      bool                         `cbor:"20,keyasint,omitzero"`
	Freed          bool                         `cbor:"21,keyasint,omitzero"`
	Releasing      bool                         `cbor:"22,keyasint,omitzero"`
	Admitted       events.Condition             `cbor:"23,keyasint,omitzero"`
	Evicted        events.Condition             `cbor:"24,keyasint,omitzero"`
	Requeued       events.Condition             `cbor:"25,keyasint,omitzero"`
	Finished       events.Condition             `cbor:"26,keyasint,omitzero"`
	Eviction       events.Evict                 `cbor:"27,keyasint,omitzero"`
	Conflict       string                       `cbor:"28,keyasint,omitzero"`
	Discarded      events.DiscardReason         `cbor:"29,keyasint,omitzero"`
	DiscardedAt    events.Time                  `cbor:"47,keyasint,omitzero"`
	Evictions      []events.EvictionCount       `cbor:"30,keyasint,omitzero"`
	RunSeconds     int32                        `cbor:"31,keyasint,omitzero"`
	PodsReady      events.Condition             `cbor:"34,keyasint,omitzero"`
	Requeues       int32                        `cbor:"35,keyasint,omitzero"`
	RequeueAt      events.Time                  `cbor:"36,keyasint,omitzero"`
	Deactivating   bool                         `cbor:"37,keyasint,omitzero"`
	Expired        bool                         `cbor:"38,keyasint,omitzero"`
	TimeUp         bool                         `cbor:"50,keyasint,omitzero"`
	Claim          *events.Preempt              `cbor:"39,keyasint,omitzero"`
	Outbid         bool                         `cbor:"40,keyasint,omitzero"`
	Victims        []PartyV1                    `cbor:"41,keyasint,omitzero"`
	ClaimedBy      events.WorkloadID            `cbor:"42,keyasint,omitzero"`
	ClaimRule      events.Rule                  `cbor:"43,keyasint,omitzero"`
	Overdue        bool                         `cbor:"44,keyasint,omitzero"`
	Preempted      events.Condition             `cbor:"45,keyasint,omitzero"`
	Preemptor      PartyV1                      `cbor:"46,keyasint,omitzero"`
	PreemptedUnder events.Rule                  `cbor:"48,keyasint,omitzero"`
	Upsets         int32                        `cbor:"49,keyasint,omitzero"`
	ReservedCycle  uint64                       `cbor:"54,keyasint,omitzero"`
	Tried          bool                         `cbor:"55,keyasint,omitzero"`
	Verdicts       []events.AdmissionCheckState `cbor:"56,keyasint,omitzero"`
	Retried        []events.AdmissionCheckState `cbor:"57,keyasint,omitzero"`
	Rejector       string                       `cbor:"58,keyasint,omitzero"`
	Dispatch       DispatchV1                   `cbor:"59,keyasint,omitzero"`
	Shunned        string                       `cbor:"60,keyasint,omitzero"`
	Unplaced       *events.Reason               `cbor:"61,keyasint,omitzero"`
}

// PartyV1 is the other side of a preemption.
type PartyV1 struct {
	Namespace    string `cbor:"1,keyasint,omitzero"`
	Name         string `cbor:"2,keyasint,omitzero"`
	ClusterQueue string `cbor:"3,keyasint,omitzero"`
}

// DispatchV1 is where a Workload was sent.
type DispatchV1 struct {
	Nominated   []string    `cbor:"1,keyasint,omitzero"`
	RoundAt     events.Time `cbor:"2,keyasint,omitzero"`
	Check       string      `cbor:"3,keyasint,omitzero"`
	Worker      string      `cbor:"4,keyasint,omitzero"`
	PlacedAt    events.Time `cbor:"5,keyasint,omitzero"`
	PlacedCycle uint64      `cbor:"6,keyasint,omitzero"`
	LostAt      events.Time `cbor:"7,keyasint,omitzero"`
	EndedAt     events.Time `cbor:"8,keyasint,omitzero"`
	Recalled    bool        `cbor:"9,keyasint,omitzero"`
}
