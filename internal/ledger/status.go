package ledger

import (
	"reflect"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger/nodes"
)

// WorkloadStatus is what has happened to a Workload since it was opened. It is five
// times the size of the rest, and empty for one that has only ever waited. So
// all those share their state's blank one, until a decision gives them their own.
type WorkloadStatus struct {
	Reclaimed []int32
	// Reprioritized means that the object has yet to show Docket's edit of the
	// priority. After that, the priority is the user's again.
	Reprioritized     bool
	Inactive          bool
	DeactivationCause string

	Admission  *events.Admission
	ReservedAt events.Time
	Adopted    bool // the reservation was found in the object's status
	Shown      bool // the object has shown the reservation
	Withdrawn  bool // and then someone else took it off
	Freed      bool // the reservation no longer counts
	Releasing  bool // the object has yet to show the release

	Admitted    events.Condition
	Evicted     events.Condition
	Requeued    events.Condition
	Finished    events.Condition
	Eviction    events.Evict // the last one
	Conflict    string       // the key that made it fail to start
	Discarded   events.DiscardReason
	DiscardedAt events.Time
	Evictions   []events.EvictionCount
	RunSeconds  int32

	PodsReady events.Condition // absent until its pods first get ready
	Requeues  int32
	RequeueAt events.Time
	// Deactivating means that the object has yet to show Docket's edit of
	// spec.active. After that, the field is the user's again.
	Deactivating bool
	Expired      bool // its job is to be deleted
	TimeUp       bool // its present admission has reached its time limit

	// As a preemptor:
	QuotaClaim     *events.Preempt
	LostQuotaClaim bool          // it has lost a claim to another while in the queue
	Victims        []WorkloadRef // whom it evicted for its present or next reservation
	// As a victim:
	ClaimedBy      events.WorkloadID
	ClaimRule      events.Rule
	Overdue        bool
	Preempted      events.Condition
	Preemptor      WorkloadRef
	PreemptedUnder events.Rule
	// PreemptionChain counts, along the chain of preemptions that last hit it, those whose
	// victim had no lower priority than its preemptor.
	PreemptionChain int32

	ReservedCycle uint64
	Tried         bool // it has had an earlier reservation
	// CheckStates are those of the checks that Docket runs, on its present or last reservation.
	CheckStates      []events.AdmissionCheckState
	Retried          []events.AdmissionCheckState
	RejectedBy       string // the check that last deactivated it
	Dispatch         Dispatch
	LastFailedWorker string // the worker that last failed to take its job
	// TopologyFailure is why its delayed placement has failed so far.
	TopologyFailure *events.Reason

	Aside events.AsideCause // nothing is decided about it
	// AwaitedAt is when it first could have preempted, had it had its object. Uncreated means that this has lasted too long.
	AwaitedAt events.Time
	Uncreated bool

	admissionCharge, claimCharge quotaCharge      `ledger:"derived"`
	nodeCharge                   nodes.Assignment `ledger:"derived"`
}

// own must come before anything but a zero is written to a Workload's WorkloadStatus.
func (s *State) own(w *Workload) {
	if w.WorkloadStatus == s.blank {
		w.WorkloadStatus = &WorkloadStatus{}
	}
}

// disown takes back a WorkloadStatus that has stayed empty.
func (s *State) disown(w *Workload) {
	if reflect.ValueOf(w.WorkloadStatus).Elem().IsZero() {
		w.WorkloadStatus = s.blank
	}
}

// Clone returns a copy whose fields can be set. It shares what they refer to.
func (w *Workload) Clone() *Workload {
	c := *w
	c.WorkloadStatus = new(*w.WorkloadStatus)
	return &c
}
