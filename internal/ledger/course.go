package ledger

import (
	"reflect"

	"github.com/docket-queue/docket/events"
)

// Course is what has happened to a Workload since it was opened. It is five
// times the size of the rest, and empty for one that has only ever waited. So
// all those share their state's blank one, until a decision gives them their own.
// Its fields are stored as the Workload's.
type Course struct {
	Reclaimed []int32 `cbor:"8,keyasint,omitzero"`
	// Reprioritized means that the object has yet to show Docket's edit of the
	// priority. After that, the priority is the user's again.
	Reprioritized bool   `cbor:"13,keyasint,omitzero"`
	Inactive      bool   `cbor:"14,keyasint,omitzero"`
	InactiveCause string `cbor:"15,keyasint,omitzero"`

	Reservation *events.Reserve `cbor:"16,keyasint,omitzero"`
	ReservedAt  events.Time     `cbor:"17,keyasint,omitzero"`
	Adopted     bool            `cbor:"18,keyasint,omitzero"` // the reservation was found in the object's status
	Shown       bool            `cbor:"19,keyasint,omitzero"` // the object has shown the reservation
	Withdrawn   bool            `cbor:"20,keyasint,omitzero"` // and then someone else took it off
	Freed       bool            `cbor:"21,keyasint,omitzero"` // the reservation no longer counts
	Releasing   bool            `cbor:"22,keyasint,omitzero"` // the object has yet to show the release

	Admitted    events.Mark            `cbor:"23,keyasint,omitzero"`
	Evicted     events.Mark            `cbor:"24,keyasint,omitzero"`
	Requeued    events.Mark            `cbor:"25,keyasint,omitzero"`
	Finished    events.Mark            `cbor:"26,keyasint,omitzero"`
	Eviction    events.Evict           `cbor:"27,keyasint,omitzero"` // the last one
	Conflict    string                 `cbor:"28,keyasint,omitzero"` // the key that made it fail to start
	Discarded   events.DiscardReason   `cbor:"29,keyasint,omitzero"`
	DiscardedAt events.Time            `cbor:"47,keyasint,omitzero"`
	Evictions   []events.EvictionCount `cbor:"30,keyasint,omitzero"`
	RunSeconds  int32                  `cbor:"31,keyasint,omitzero"`

	PodsReady events.Mark `cbor:"34,keyasint,omitzero"` // absent until its pods first get ready
	Requeues  int32       `cbor:"35,keyasint,omitzero"`
	RequeueAt events.Time `cbor:"36,keyasint,omitzero"`
	// Deactivating means that the object has yet to show Docket's edit of
	// spec.active. After that, the field is the user's again.
	Deactivating bool `cbor:"37,keyasint,omitzero"`
	Expired      bool `cbor:"38,keyasint,omitzero"` // its job is to be deleted
	TimeUp       bool `cbor:"50,keyasint,omitzero"` // its present admission has reached its time limit

	// As a preemptor:
	Claim   *events.Preempt `cbor:"39,keyasint,omitzero"`
	Outbid  bool            `cbor:"40,keyasint,omitzero"` // it has lost a claim to another while in the queue
	Victims []Party         `cbor:"41,keyasint,omitzero"` // whom it evicted for its present or next reservation
	// As a victim:
	ClaimedBy      events.WorkloadID `cbor:"42,keyasint,omitzero"`
	ClaimRule      events.Rule       `cbor:"43,keyasint,omitzero"`
	Overdue        bool              `cbor:"44,keyasint,omitzero"`
	Preempted      events.Mark       `cbor:"45,keyasint,omitzero"`
	Preemptor      Party             `cbor:"46,keyasint,omitzero"`
	PreemptedUnder events.Rule       `cbor:"48,keyasint,omitzero"`
	// Upsets counts, along the chain of preemptions that last hit it, those whose
	// victim had no lower priority than its preemptor.
	Upsets int32 `cbor:"49,keyasint,omitzero"`

	ReservedCycle uint64 `cbor:"54,keyasint,omitzero"`
	Tried         bool   `cbor:"55,keyasint,omitzero"` // it has had an earlier reservation
	// Verdicts are those of the checks that Docket runs, on its present or last reservation.
	Verdicts []events.Verdict `cbor:"56,keyasint,omitzero"`
	Retried  []events.Verdict `cbor:"57,keyasint,omitzero"`
	Rejector string           `cbor:"58,keyasint,omitzero"` // the check that last deactivated it
	Dispatch Dispatch         `cbor:"59,keyasint,omitzero"`
	Shunned  string           `cbor:"60,keyasint,omitzero"` // the worker that last failed to take its job
	// Unplaced is why its delayed placement has failed so far.
	Unplaced *events.Reason `cbor:"61,keyasint,omitzero"`

	holding, claiming holding
	seating           seating
}

// own must come before anything but a zero is written to a Workload's Course.
func (s *State) own(w *Workload) {
	if w.Course == s.blank {
		w.Course = &Course{}
	}
}

// disown takes back a Course that has stayed empty.
func (s *State) disown(w *Workload) {
	if reflect.ValueOf(w.Course).Elem().IsZero() {
		w.Course = s.blank
	}
}

// Clone returns a copy whose fields can be set. It shares what they refer to.
func (w *Workload) Clone() *Workload {
	c := *w
	c.Course = new(*w.Course)
	return &c
}
