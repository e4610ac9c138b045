package ledger

import (
	"reflect"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger/nodes"
)

// WorkloadStatus is what has happened to a Workload since it was opened. It is five
// times the size of the rest, and empty for one that has only ever waited. Such a
// Workload has none, which is what lets a million of them wait.
type WorkloadStatus struct {
	Attempt

	// Reclaimed is, for each pod set, how many pods need no quota any more.
	Reclaimed []int32

	// Its conditions. PodsReady is a part of the Attempt.
	Admitted  events.Condition
	Evicted   events.Condition
	Preempted events.Condition
	Requeued  events.Condition
	Finished  events.Condition

	// Edits of Docket's that its object has yet to show. After that, spec.priority
	// and spec.active are the user's again.
	Reprioritized bool
	Deactivating  bool
	Releasing     bool

	// Its deactivation:
	Inactive          bool
	DeactivationCause string
	RejectedBy        string // the check that last deactivated it
	Expired           bool   // its job is to be deleted

	// Its end:
	Conflict    string // the key that made it fail to start
	Discarded   events.DiscardReason
	DiscardedAt events.Time

	// What outlasts an Attempt:
	ReservedCycle uint64       // of its present or last one
	Tried         bool         // it has had an earlier one
	Eviction      events.Evict // the last one
	Evictions     []events.EvictionCount
	RunSeconds    int32
	Limit         events.TimeLimit // of its present or last one
	Requeues      int32
	RequeueAt     events.Time
	// CheckStates are those of the checks that Docket runs, in its present or last Attempt.
	CheckStates []events.AdmissionCheckState
	// Retried counts the Attempts in a row that each check has ended.
	Retried          []events.AdmissionCheckState
	LastFailedWorker string // the worker that last failed to take its job

	// Booking lasts while it is in its queue. BookedAt is when that was last decided.
	Booking  *events.Booking
	BookedAt events.Time
	// EndsBy, unless it is 0, is by when it has to end. It lasts from a claim or reservation of quota to the admission.
	EndsBy events.Time

	// As a preemptor:
	QuotaClaim     *events.Preempt
	LostQuotaClaim bool // another has taken a claim over while it was in the queue
	// AwaitedAt is when it first could have preempted, had it had its object.
	// Uncreated means that this has lasted too long.
	AwaitedAt events.Time
	Uncreated bool

	// As a victim:
	Preemptor      WorkloadRef
	PreemptedUnder events.Rule
	// PreemptionChain counts, along the chain of preemptions that last hit it, those whose
	// victim had no lower priority than its preemptor.
	PreemptionChain int32

	Aside events.AsideCause // nothing is decided about it

	// Replaces is the slice whose replacement it is, until it ends or gets that slice's job.
	Replaces              events.WorkloadID
	replaced, replacement *Workload `ledger:"derived"`

	admissionCharge, claimCharge quotaCharge      `ledger:"derived"`
	nodeCharge                   nodes.Assignment `ledger:"derived"`
}

// Attempt is all that lasts from one reservation of quota to its release, which empties it.
type Attempt struct {
	Admission  *events.Admission // nil between attempts
	ReservedAt events.Time
	Adopted    bool // it was found in the cluster, not decided by this log
	Shown      bool // the Workload's object has shown the admission
	Withdrawn  bool // and then someone else took it off
	Freed      bool // the admission no longer counts against quota
	TimeUp     bool // it has reached its time limit
	Overdue    bool // it has not stopped in time after an eviction

	// Revoked is Withdrawn where that cannot have been Docket's own doing, as when it replaces an outdated admission.
	// It asks for an eviction, and is never set in a log of format 1.
	Revoked bool

	// HeadStart is by how many minutes backfill had put it ahead of long work.
	HeadStart int32

	// GrownCycle is the cycle that last enlarged the admission, or 0.
	GrownCycle uint64

	PodsReady events.Condition // absent until its pods first get ready
	Dispatch  Dispatch
	// OpenGates are the workers on which its copy may preempt, the last since GateOpenedAt.
	OpenGates    []string
	GateOpenedAt events.Time
	// TopologyFailure is why its delayed topology assignment has failed so far, or which failed nodes it waits to replace.
	TopologyFailure *events.Reason
	// FormerFlavors are those that it is placed in, and that have been edited since. It is empty in a log of format 1.
	FormerFlavors []events.Object

	// Victims are those whom it has evicted. They are noted before the admission.
	Victims []WorkloadRef
	// ClaimedBy is the preemptor that counts on its quota, under ClaimRule.
	ClaimedBy events.WorkloadID
	ClaimRule events.Rule

	// Unproven is how many of an elastic job's pods need not be ready, since they were added last.
	Unproven int32
	// Shrink is its latest partial preemption, or nil.
	Shrink *Shrink

	// RanBefore is for how long an elastic job had run on earlier slices when this one was admitted.
	RanBefore events.Duration
	// Notice is nil unless it has been told that it will be preempted.
	Notice *Notice

	// Scavenges means that it was given quota beyond its queue's budget, which has had no hours for it since.
	Scavenges bool
}

// ensureStatus comes before a write to the status of a Workload that may have none.
func (w *Workload) ensureStatus() {
	if w.Status == nil {
		w.Status = &WorkloadStatus{}
	}
}

func (w *Workload) dropEmptyStatus() {
	if reflect.ValueOf(w.Status).Elem().IsZero() {
		w.Status = nil
	}
}

// Clone returns a copy with a status of its own, whose fields can be set. It shares what they refer to.
func (w *Workload) Clone() *Workload {
	c := *w
	c.Status = &WorkloadStatus{}
	if w.Status != nil {
		*c.Status = *w.Status
	}
	return &c
}
