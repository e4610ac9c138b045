package ledger

import (
	"cmp"

	"github.com/docket-queue/docket/events"
)

// Request is what waits in a bucket: a Workload asking for quota for some pods.
// The only kind is a Workload's admission, which is embedded in the Workload so
// that a million waiting ones cost no memory of their own.
type Request struct {
	Workload *Workload
	Bucket   *Bucket // nil unless it is queued

	// These are its place in the queue, as its bucket knows it.
	queuedSecond   events.Time
	queuedPriority int64
	slot           int32  // in the bucket's heap
	place          *place // nil unless the bucket has lanes

	pendingFor *UserUsage // nil unless the Workload is pending under a perUser section
}

// Pods returns for how many pods of a pod set the request is.
func (r *Request) Pods(podSet int) int32 { return r.Workload.Count(podSet) }

// RequestOrder compares requests as a queue does: by priority, and then by age or, with backfill, as order.go says.
func RequestOrder(a, b *Request) int {
	if a.queuedPriority != b.queuedPriority {
		return cmp.Compare(b.queuedPriority, a.queuedPriority)
	}
	if a.place == nil && b.place == nil {
		return ageOrder(a, b)
	}
	return standingOrder(a, b)
}

// arrivalOrder compares requests by priority, by age in whole seconds as the API shows it, then by arrival.
func arrivalOrder(a, b *Request) int {
	if a.queuedPriority != b.queuedPriority {
		return cmp.Compare(b.queuedPriority, a.queuedPriority)
	}
	return ageOrder(a, b)
}

func ageOrder(a, b *Request) int {
	if a.queuedSecond != b.queuedSecond {
		return cmp.Compare(a.queuedSecond, b.queuedSecond)
	}
	return cmp.Compare(a.Workload.ID, b.Workload.ID)
}

// QueueOrder compares the Workloads of a state by their requests for admission.
func QueueOrder(a, b *Workload) int { return RequestOrder(&a.Request, &b.Request) }

// queueTime sends work that failed to start to the back, so that it cannot
// keep the rest out by failing again and again.
func (s *State) queueTime(w *Workload) events.Time {
	keepsPlace := s.Config.PodsReady != nil && s.Config.PodsReady.KeepPlace
	if reason := w.Eviction().Reason; w.Evicted().True &&
		(reason == "AdmissionCheck" || (reason == events.EvictedPodsReadyTimeout && !keepsPlace)) {
		return w.Evicted().Since
	}
	if s.yieldsToBorrower(w) {
		return w.Preempted().Since.Add(events.Second) // the borrower may be of the same second
	}
	return w.QueuedAt
}
