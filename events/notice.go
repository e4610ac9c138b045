package events

// Notice tells a victim when it is to be stopped. It runs on until then, and an Evict follows, unless a Spare comes first.
// A second Notice only names another preemptor.
type Notice struct {
	StopAt Time `cbor:"1,keyasint,omitzero" json:"stopAt,omitzero"`
	// Either By or Reservation is set.
	By          WorkloadID `cbor:"2,keyasint,omitzero" json:"by,omitzero"`
	Rule        Rule       `cbor:"3,keyasint,omitzero" json:"rule,omitzero"`
	Reservation string     `cbor:"4,keyasint,omitzero" json:"reservation,omitzero"`
}

// Protection is how long a QueuePolicy makes a preemptor wait: for its victims' minimum run time or, if it has a claim, for their notice.
type Protection struct {
	Until Time `cbor:"1,keyasint,omitzero" json:"until,omitzero"`
	// These two are for a minimum run time. Members of the bucket with a lower priority may have no victims even then.
	Policy   string `cbor:"2,keyasint,omitzero" json:"policy,omitzero"`
	Priority int64  `cbor:"3,keyasint,omitzero" json:"priority,omitzero"`
}

// Equal reports whether two protections, either of which may be nil, are the same.
func (p *Protection) Equal(other *Protection) bool {
	return p == other || (p != nil && other != nil && *p == *other)
}

// ForReservation is the rule under which a Reservation preempts.
const ForReservation Rule = "Reservation"

// The outcomes of a shrink that has given notice. The shrink goes on after the first.
const (
	ShrinkBegun  ShrinkOutcome = "Begun"
	ShrinkSpared ShrinkOutcome = "Spared"
)

// RejectedForPreemptor means that the flavor is kept from Time on for a Workload of the ClusterQueue For, which preempts then.
const RejectedForPreemptor Cause = "KeptForPreemptor"

// Causes of a FlavorRejection whose For names a Reservation.
const (
	RejectedReserved      Cause = "QuotaReserved"      // it is free, but reserved until Time
	RejectedReservedLater Cause = "QuotaReservedLater" // it is reserved from Time on, and the job may last longer
	RejectedUntilReserved Cause = "AwaitsReservation"  // the queue can have that much only from Time on
)
