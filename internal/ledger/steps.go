package ledger

import (
	"errors"

	"github.com/docket-queue/docket/events"
)

// transition is what each step does to a Workload's own fields.
func (s *State) transition(w *Workload, kind events.DecisionKind, d *events.Decision) error {
	switch kind {
	case events.DecideBind:
		return s.bind(w, d.Bind)
	case events.DecideUpdateSpec:
		w.updateSpec()
	case events.DecidePrioritize:
		s.prioritize(w, d.Prioritize)
	case events.DecideReclaimablePods:
		w.Status.Reclaimed = d.ReclaimablePods.Pods
	case events.DecideResize:
		return w.resize(d.Resize)

	case events.DecideUncreated:
		w.Status.Uncreated = true
	case events.DecidePreempt:
		return s.claimQuota(w, d.Preempt)
	case events.DecideDropQuotaClaim:
		s.dropQuotaClaim(w, d.DropQuotaClaim)
	case events.DecideReserve:
		s.reserve(w, d.Reserve)
	case events.DecideBook:
		return s.bookWorkload(w, d.Book)
	case events.DecideUnbook:
		s.setBooking(w, nil)
	case events.DecideEndBy:
		w.Status.EndsBy = d.EndBy.Time

	case events.DecideSetCheckState:
		s.setCheckState(w, d.SetCheckState)
	case events.DecideRelocate:
		return s.relocate(w, d.Relocate)
	case events.DecideTopologyFailure:
		w.Status.TopologyFailure = d.TopologyFailure
	case events.DecideAdmit:
		w.Status.Admitted = s.condition(true, "Admitted")
		s.inheritTime(w)
		s.beginProtection(w)
	case events.DecideGrow:
		return s.grow(w, d.Grow)
	case events.DecideShrink:
		return s.shrink(w, d.Shrink)
	case events.DecidePodsReady:
		s.podsReady(w, d.PodsReady.Ready)
	case events.DecideResetPreemptionChain:
		w.Status.PreemptionChain = 0
		s.markAdmittingQueue(w)

	case events.DecideNominateWorkers, events.DecideAssignWorker, events.DecideWorkerContact, events.DecideDeleteRemote:
		return s.dispatch(w, d)
	case events.DecideOpenPreemptionGate:
		s.openPreemptionGate(w, d.OpenPreemptionGate)

	case events.DecideNotify:
		return s.notify(w, d.Notify)
	case events.DecideSpare:
		s.spare(w)
	case events.DecideEvict:
		s.evict(w, d.Evict)
	case events.DecideOverdue:
		w.Status.Overdue = true
		w.Status.ClaimedBy, w.Status.ClaimRule = 0, ""
		s.markAdmittingQueue(w) // it is no longer a candidate for preemption
	case events.DecideRelease:
		return s.release(w, d.Release)
	case events.DecideRequeue:
		w.Status.Requeued = s.condition(true, d.Requeue.Reason)
		w.Status.RequeueAt = 0
	case events.DecideDeactivate:
		s.deactivate(w, d.Deactivate.Cause)
		w.Status.RejectedBy = d.Deactivate.Check
	case events.DecideReactivate:
		w.Status.Inactive, w.Status.DeactivationCause = false, ""
		w.Status.Expired = false
	case events.DecideExpire:
		w.Status.Expired = true

	case events.DecideFinish:
		if err := s.handOver(w, d.Finish.Reason); err != nil {
			return err
		}
		s.finish(w, d.Finish)
	case events.DecideDiscard:
		w.Status.Discarded, w.Status.DiscardedAt = d.Discard.Reason, s.Now
		w.Status.Freed = w.Freed() || (w.Discarded() == events.DiscardDeleted && !s.outlastsDeletion(w))

	case events.DecideAdopt:
		if err := s.adopt(w); err != nil {
			return err
		}
		s.mendAdopted(w)
		w.dropEmptyStatus()
	case events.DecideRecover:
		if err := s.recover(w); err != nil {
			return err
		}
		s.mendAdopted(w)

	case events.NoDecision, events.DecideHold, events.DecideSample, events.DecideAside, events.DecideOpen, events.DecideAdopting,
		events.DecideBudget, events.DecideWait, events.DecideBlock, events.DecideClose, events.DecideReadopt:
		return errors.New("the decision is no transition") // Apply and step have taken these
	}
	return nil
}

func (s *State) markAdmittingQueue(w *Workload) {
	if w.Status.admissionCharge.cq != nil {
		s.markQueue(w.Status.admissionCharge.cq)
	}
}

func (s *State) prioritize(w *Workload, d *events.Prioritize) {
	w.Status.Reprioritized = w.Reprioritized() || w.Priority != d.Value || w.Class != d.Class
	w.Priority, w.Class, w.ClassValue = d.Value, d.Class, new(d.Value)
	w.dropEmptyStatus()
}

func (s *State) finish(w *Workload, d *events.Finish) {
	w.Status.Finished = s.condition(true, string(d.Reason))
	w.Status.Conflict = d.Name
	w.Status.Freed = true
	w.Leftover = w.hasStrays()
	if w.Job != nil && w.Job.Job.Outcome != "" {
		s.noteWriteLanded(w.Dispatch().EndedAt) // the mirror of its result
	}
}
