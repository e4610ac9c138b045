package events

// Aside keeps the scheduler away from what it has failed to decide on, until that
// changes. It is about an Object if it names one, and else about the decision's Workload.
type Aside struct {
	Object UID        `cbor:"1,keyasint,omitzero" json:"object,omitzero"` // a queue, or work that has no Workload yet
	Cause  AsideCause `cbor:"2,keyasint,omitzero" json:"cause,omitzero"`  // empty to try it again
}

// AsideCause is how deciding has failed.
type AsideCause string

// The causes.
const (
	AsideInternalError AsideCause = "InternalError"
	AsideTooLarge      AsideCause = "DecisionTooLarge"
)
