package ledger

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/docket-queue/docket/events"
)

func (s *State) reserve(w *Workload, d *events.Admission) {
	w.Status.Limit = w.limitToGive()
	w.Status.Scavenges = s.scavengesWith(w, d)
	w.Status.Adopted = s.Format >= events.Format2 && s.SentTo(w) != ""
	w.Status.Admission, w.Status.ReservedAt, w.Status.ReservedCycle, w.Status.CheckStates = d, s.Now, s.Cycle, nil
	w.Status.HeadStart = w.headStart()
	if s.Config.Observing { // it is taken from the object, and its start will have no stamp
		w.Status.Adopted, w.Status.Shown = true, true
	}
	s.clearEviction(w)
}

func (s *State) clearEviction(w *Workload) {
	for _, mark := range []*events.Condition{&w.Status.Evicted, &w.Status.Preempted} {
		if mark.True {
			*mark = s.condition(false, "QuotaReserved")
		}
	}
}

// AwaitsPodsSince returns when an admitted Workload began to wait for its pods. A growth does not restart that wait.
func (w *Workload) AwaitsPodsSince() events.Time {
	return cmp.Or(w.PodsReady().Since, w.Admitted().Since)
}

func (s *State) podsReady(w *Workload, ready bool) {
	reason := events.WaitForRecovery
	if ready && w.PodsReady().Reason == events.WaitForRecovery {
		reason = events.PodsRecovered
	} else if ready {
		reason = events.PodsStarted
	}
	w.Status.PodsReady = s.condition(ready, reason)
}

func (s *State) deactivate(w *Workload, cause string) {
	w.Status.Inactive, w.Status.DeactivationCause, w.Status.Deactivating = true, cause, cause != ""
	w.Status.Freed = w.Admission() != nil && (w.Freed() || !s.outlastsDeactivation(w))
	w.Status.Requeues, w.Status.RequeueAt, w.Status.PreemptionChain = 0, 0, 0
	if cause == events.ExecutionTimeExceeded {
		w.Status.Limit = w.GivenLimit()
		w.Status.RunSeconds, w.Status.TimeUp = 0, w.Admission() != nil
	}
}

func (s *State) evict(w *Workload, d *events.Evict) {
	reason := string(d.Reason)
	if d.Reason == events.EvictedDeactivated && d.Cause != "" {
		reason += "DueTo" + d.Cause
	}
	s.countRetries(w, d)
	w.Status.Evicted, w.Status.Eviction = s.condition(true, reason), *d
	if by := s.Workloads[d.By]; by != nil {
		if by.Admission() != nil { // it preempts for a delayed placement, one victim at a time
			s.markWorkload(by)
		}
		if w.Notice() != nil && by.QuotaClaim() != nil {
			s.noteVictim(by, w)
		}
		w.Status.Preempted, w.Status.Preemptor, w.Status.PreemptedUnder = s.condition(true, string(d.Rule)), s.refTo(by), d.Rule
		w.Status.PreemptionChain = s.chainLength(by, w)
		if s.Now.Sub(w.ReservedAt()) >= s.LoopStep() {
			w.Status.PreemptionChain = 0
		}
	}
	if d.Reservation != "" {
		w.Status.Preempted, w.Status.Preemptor, w.Status.PreemptedUnder = s.condition(true, string(d.Rule)), WorkloadRef{}, d.Rule
	}
	w.Status.RequeueAt = max(w.RequeueAt(), d.RequeueAt)
	if d.RequeueAt != 0 && d.Reason != events.EvictedAdmissionCheck {
		w.Status.Requeues = min(w.Requeues(), math.MaxInt32-1) + 1
	}

	// The old slice may be a fact's.
	w.Status.Evictions = slices.Clone(w.Evictions())
	i := slices.IndexFunc(w.Evictions(), func(c events.EvictionCount) bool { return c.Reason == d.Reason && c.Cause == d.Cause })
	if i < 0 {
		i, w.Status.Evictions = len(w.Evictions()), append(w.Evictions(), events.EvictionCount{Reason: d.Reason, Cause: d.Cause})
	}
	w.Evictions()[i].Count = min(w.Evictions()[i].Count, math.MaxInt32-1) + 1
	slices.SortFunc(w.Evictions(), EvictionOrder)
}

// EvictionOrder is the order of a Workload's eviction counts.
func EvictionOrder(a, b events.EvictionCount) int {
	return cmp.Or(cmp.Compare(a.Reason, b.Reason), cmp.Compare(a.Cause, b.Cause))
}

func (s *State) release(w *Workload, d *events.Release) error {
	if w.Admission() == nil {
		return errors.New("there is no reservation to release")
	}
	if w.Admitted().True {
		// One that was stopped at its time limit gets its time afresh.
		if !w.TimeUp() {
			ran := int64(max(s.Now.Sub(w.Admitted().Since), 0) / events.Second)
			w.Status.RunSeconds = int32(min(int64(w.RunSeconds())+ran, math.MaxInt32))
		}
		w.Status.Admitted = s.condition(false, "NoReservation")
		if len(s.Checks(w)) > 0 {
			w.Status.Admitted.Reason = "NoReservationUnsatisfiedChecks"
		}
	}
	if w.Evicted().True {
		w.Status.Requeued = s.condition(d.Requeue, w.Evicted().Reason)
	}
	w.Status.Attempt = Attempt{}
	w.MustStop = false
	w.Status.Tried, w.Status.Releasing = true, !s.Config.Observing
	if w.Object != nil {
		w.seeRelease(w.Object.Workload)
	}
	return nil
}

func (s *State) adopt(w *Workload) error {
	if w.Object == nil {
		return errors.New("there is no object to adopt")
	}
	o := w.Object.Workload
	status := &o.Status
	w.Status.Admitted, w.Status.Evicted, w.Status.Preempted, w.Status.Requeued = status.Admitted, status.Evicted, status.Preempted, status.Requeued
	w.Status.Reclaimed, w.Status.Evictions, w.Status.RunSeconds, w.Status.Requeues = status.Reclaimable, status.Evictions, status.RunSeconds, status.Requeues
	if status.RequeueAt > s.Now {
		w.Status.RequeueAt = status.RequeueAt
	}
	if status.Finished.True {
		w.Status.Finished = status.Finished
	}
	if w.Evicted().True {
		reason, cause, _ := strings.Cut(w.Evicted().Reason, "DueTo")
		w.Status.Eviction = events.Evict{Reason: events.EvictReason(reason), Cause: cause}
		// If it was reactivated since, it was a user who deactivated it again.
		if reactivated := w.Requeued().True && w.Requeued().Since >= w.Evicted().Since; o.Inactive && cause != "" && !reactivated {
			w.Status.Inactive, w.Status.DeactivationCause = true, cause
		}
	}
	w.Status.Tried, w.Status.Releasing = len(w.Evictions()) > 0, false
	defer s.adoptChecks(w, status)
	if status.Admission == nil {
		w.Status.Admitted.True = false
		return nil
	}
	w.Status.Admission, w.Status.ReservedAt = s.AdoptedAdmission(w, status.Admission), status.Reserved.Since
	w.Status.Adopted, w.Status.Shown = true, true
	w.Status.ReservedCycle, w.Status.Limit = s.Cycle, status.Limit
	w.Status.Scavenges = status.Scavenges
	w.Status.Freed = w.Finished().True || (o.Inactive && !s.outlastsDeactivation(w))
	w.Status.TimeUp = w.Evicted().True && w.Eviction().Cause == events.ExecutionTimeExceeded
	if status.PodsReady.True || status.PodsReady.Reason == events.WaitForRecovery {
		w.Status.PodsReady = status.PodsReady
	}
	return nil
}
