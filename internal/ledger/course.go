package ledger

import (
	"reflect"

	"github.com/docket-queue/docket/events"
)

// Course is what has happened to a Workload since it was opened. It is five
// times the size of the rest, and empty for one that has only ever waited. So
// all those share their state's blank one, until a decision gives them their own.
type Course struct {
	Reclaimed []int32
	// Reprioritized means that the object has yet to show Docket's edit of the
	// priority. After that, the priority is the user's again.
	Reprioritized bool
	Inactive      bool
	InactiveCause string

	Reservation *events.Reserve
	ReservedAt  events.Time
	Adopted     bool // the reservation was found in the object's status
	Shown       bool // the object has shown the reservation
	Withdrawn   bool // and then someone else took it off
	Freed       bool // the reservation no longer counts
	Releasing   bool // the object has yet to show the release

	Admitted    events.Mark
	Evicted     events.Mark
	Requeued    events.Mark
	Finished    events.Mark
	Eviction    events.Evict // the last one
	Conflict    string       // the key that made it fail to start
	Discarded   events.DiscardReason
	DiscardedAt events.Time
	Evictions   []events.EvictionCount
	RunSeconds  int32

	PodsReady events.Mark // absent until its pods first get ready
	Requeues  int32
	RequeueAt events.Time
	// Deactivating means that the object has yet to show Docket's edit of
	// spec.active. After that, the field is the user's again.
	Deactivating bool
	Expired      bool // its job is to be deleted
	TimeUp       bool // its present admission has reached its time limit

	// As a preemptor:
	Claim   *events.Preempt
	Outbid  bool    // it has lost a claim to another while in the queue
	Victims []Party // whom it evicted for its present or next reservation
	// As a victim:
	ClaimedBy      events.WorkloadID
	ClaimRule      events.Rule
	Overdue        bool
	Preempted      events.Mark
	Preemptor      Party
	PreemptedUnder events.Rule
	// Upsets counts, along the chain of preemptions that last hit it, those whose
	// victim had no lower priority than its preemptor.
	Upsets int32

	ReservedCycle uint64
	Tried         bool // it has had an earlier reservation
	// Verdicts are those of the checks that Docket runs, on its present or last reservation.
	Verdicts []events.Verdict
	Retried  []events.Verdict
	Rejector string // the check that last deactivated it
	Dispatch Dispatch
	Shunned  string // the worker that last failed to take its job
	// Unplaced is why its delayed placement has failed so far.
	Unplaced *events.Reason

	Aside events.AsideCause // nothing is decided about it
	// AwaitedAt is when it first could have preempted, had it had its object. Uncreated means that this has lasted too long.
	AwaitedAt events.Time
	Uncreated bool

	holding, claiming holding `ledger:"derived"`
	seating           seating `ledger:"derived"`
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
