package events

// Start is the record that a start leaves on its job or pod. It is enough to
// charge the work again with no log, and no status on its Workload.
type Start struct {
	Stamp      Stamp     `cbor:"1,keyasint,omitzero" json:"stamp,omitzero"`
	Object     UID       `cbor:"2,keyasint,omitzero" json:"object,omitzero"` // the Workload's
	Admission  Admission `cbor:"3,keyasint,omitzero" json:"reserve,omitzero"`
	ReservedAt Time      `cbor:"4,keyasint,omitzero" json:"reservedAt,omitzero"`
	AdmittedAt Time      `cbor:"5,keyasint,omitzero" json:"admittedAt,omitzero"`
	// The Workload's counters, as they were before this run:
	Evictions  []EvictionCount `cbor:"6,keyasint,omitzero" json:"evictions,omitzero"`
	RunSeconds int32           `cbor:"7,keyasint,omitzero" json:"runSeconds,omitzero"`
	Requeues   int32           `cbor:"8,keyasint,omitzero" json:"requeues,omitzero"`
	// GrownCycle is the cycle of the stamp's log that last enlarged the admission, or 0.
	GrownCycle uint64 `cbor:"9,keyasint,omitzero" json:"grownCycle,omitzero"`
	// Unproven is how many pods of an elastic job need not be ready, since they were added last.
	Unproven int32 `cbor:"70,keyasint,omitzero" json:"unproven,omitzero"`
	// Limit is what a QueuePolicy holds this run to.
	Limit TimeLimit `cbor:"195,keyasint,omitzero" json:"limit,omitzero"`
	// Counts are those of an elastic job's slice. They are nil unless it has shrunk below its admission.
	Counts []int32 `cbor:"187,keyasint,omitzero" json:"counts,omitzero"`
	// RanBefore is for how long an elastic job had run on earlier slices at AdmittedAt.
	RanBefore Duration `cbor:"228,keyasint,omitzero" json:"ranBefore,omitzero"`
}

// Divergence is why the log no longer knows what runs.
type Divergence string

// What makes the log adopt the whole cluster again.
const (
	LogBehind       Divergence = "LogBehind" // it lacks decisions that were acted on
	OtherLogActed   Divergence = "OtherLogActed"
	KueueActed      Divergence = "KueueActed"
	ClusterRestored Divergence = "ClusterRestored" // or Docket's Lease was deleted
)

// What makes it adopt one Workload again.
const (
	StatusAhead  Divergence = "StatusAhead" // it shows an admission or eviction that the log lacks
	JobNotEnded  Divergence = "JobNotEnded" // the log has seen its job end or go
	KindNotKnown Divergence = "KindNotKnown"
)

// Diverged says that Docket's Lease does not match the log.
type Diverged struct {
	Cause Divergence `cbor:"1,keyasint,omitzero" json:"cause,omitzero"`
}

// Readopt forgets what was decided about a Workload, or about all if the decision
// names none. They are then adopted from the cluster, as by an empty log.
type Readopt struct {
	Cause Divergence `cbor:"1,keyasint,omitzero" json:"cause,omitzero"`
	// Log, for all Workloads, replaces the log's ID in stamps. A log that was cut
	// short would otherwise take the stamps of its lost cycles for those of new ones.
	Log string `cbor:"2,keyasint,omitzero" json:"log,omitzero"`
}

// ReadoptedPrefix begins each Readopt's Log.
const ReadoptedPrefix = "readopted-"
