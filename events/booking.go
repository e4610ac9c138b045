package events

// Booking keeps quota, and any nodes, for a waiting Workload. It takes the place of any earlier
// one, and ends with an Unbook or when the Workload leaves its queue, as by a Reserve.
type Booking struct {
	Admission Admission `cbor:"1,keyasint,omitzero" json:"admission,omitzero"`
	// Start is when the limits of the running Workloads let it start. It is 0 if it needs what work with no limit holds.
	Start Time `cbor:"2,keyasint,omitzero" json:"start,omitzero"`
	// Rank orders the bookings of one priority in a cohort tree. The lowest was booked first.
	Rank uint64 `cbor:"3,keyasint,omitzero" json:"rank,omitzero"`
}

// Unbook ends a booking while its Workload goes on waiting.
type Unbook struct {
	Reason UnbookReason `cbor:"1,keyasint,omitzero" json:"reason,omitzero"`
}

// UnbookReason says why a booking ends.
type UnbookReason string

// The reasons.
const (
	UnbookedNoPolicy UnbookReason = "NoPolicy"    // its queue no longer has backfill
	UnbookedUnmet    UnbookReason = "CannotBeMet" // no end of running work would let it start
)

// EndBy is for a Workload that has quota or a claim, has yet to start, and was let into a gap before
// quota is kept for another. It must start early enough for its limit to end by the Time. A Time of 0 lifts that.
type EndBy struct {
	Time Time `cbor:"1,keyasint,omitzero" json:"time,omitzero"`
}

// EvictedGapMissed is the reason when a Workload has not been admitted in time for its EndBy.
const EvictedGapMissed EvictReason = "BackfillGapMissed"

// RejectedKeptAhead is for quota that a Workload of the ClusterQueue For keeps from those behind it, before it is booked.
// Booked is that Workload, or 0 in a long queue.
const RejectedKeptAhead Cause = "QuotaKeptAhead"

// Causes of a FlavorRejection. For is the ClusterQueue of the Workload that is Booked.
const (
	RejectedBooked      Cause = "QuotaBooked" // it is free, but the request could run into the booking
	RejectedNodesBooked Cause = "NodesBooked" // Name and Need are as for RejectedNodesInUse
)
