package events

// Shrink is a partial preemption: an elastic job gives up some pods, and the others run on. It follows
// the preemptor's Preempt. The quota of those pods is held until a second Shrink has the Outcome Shrunk.
type Shrink struct {
	// Counts is how many pods of each pod set keep their quota.
	Counts []int32    `cbor:"1,keyasint,omitzero" json:"counts,omitzero"`
	By     WorkloadID `cbor:"2,keyasint,omitzero" json:"by,omitzero"`
	Rule   Rule       `cbor:"3,keyasint,omitzero" json:"rule,omitzero"`
	// Outcome, in place of the other fields, ends the shrink that is under way.
	Outcome ShrinkOutcome `cbor:"4,keyasint,omitzero" json:"outcome,omitzero"`
	// StopAt, unless it is 0, is the end of its notice. No pod goes before the Outcome ShrinkBegun.
	StopAt Time `cbor:"228,keyasint,omitzero" json:"stopAt,omitzero"`
}

// ShrinkOutcome is how a shrink ends, unless its Workload is evicted.
type ShrinkOutcome string

// The outcomes.
const (
	Shrunk          ShrinkOutcome = "Shrunk"
	ShrinkAbandoned ShrinkOutcome = "Abandoned" // it is overdue, and its preemptor no longer waits
)

// ShrinkTimeout is the cause of an eviction for EvictedPreempted, if the victim was only to shrink and has not.
const ShrinkTimeout = "ShrinkTimeout"
