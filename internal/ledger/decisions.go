package ledger

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/docket-queue/docket/events"
)

// Begin starts the next cycle. The facts that it covers come before it.
func (s *State) Begin(now events.Time, policy uint32) {
	s.follow(policy)
	s.Cycle++
	s.Now = max(s.Now, now)
	s.rebuildTrees()
	if s.Synced() {
		s.ListingSince = 0
		s.watchPods()
	}
}

// Apply evolves the state by a decision, and keeps parts of it.
func (s *State) Apply(d *events.Decision) error {
	switch {
	case d.Hold != nil:
		return s.hold(d.Hold)
	case d.Sample != nil:
		return s.sample(d.Sample)
	case d.Aside != nil:
		return s.setAside(d)
	case d.Open != nil:
		return s.open(d.Workload, d.Open)
	case d.Readopt != nil && d.Workload == 0:
		return s.readoptAll(d.Readopt)
	case d.Adopting != nil:
		s.AdoptingCycle = s.Cycle
		return nil
	}
	w := s.Workloads[d.Workload]
	switch {
	case w == nil:
		return fmt.Errorf("there is no Workload %d", d.Workload)
	case d.Wait != nil || d.Block != nil:
		return s.wait(w, d)
	case d.Close != nil:
		s.close(w)
		return nil
	case d.Readopt != nil:
		s.readopt(w)
		return nil
	}
	if d.Bind == nil && d.UpdateSpec == nil {
		s.own(w)
	}
	ran := w.ShouldRun()
	if err := s.transition(w, d); err != nil {
		return fmt.Errorf("for Workload %d (%s/%s), %w", w.ID, w.Namespace, w.Name, err)
	}
	if d.Adopt != nil || d.Recover != nil {
		s.mendAdopted(w)
	}
	if d.Adopt != nil || d.Prioritize != nil {
		s.disown(w)
	}
	if runs := w.ShouldRun(); runs != ran {
		w.StampCycle, w.MustStop = s.Cycle, !runs
	}
	s.reindex(w)
	s.markAround(w)
	return nil
}

func (s *State) markAround(w *Workload) {
	s.markSiblings(w.PodGroup())
	if w.Job != nil {
		s.markRelatives(w.Job)
	}
	if w.Object != nil {
		s.markRelatives(w.Object)
	}
}

func (s *State) transition(w *Workload, d *events.Decision) error {
	switch {
	case d.Adopt != nil:
		return s.adopt(w)
	case d.Recover != nil:
		return s.recover(w)
	case d.Bind != nil:
		return s.bind(w, d.Bind)
	case d.UpdateSpec != nil:
		w.updateSpec()
	case d.Reserve != nil:
		return s.reserve(w, d.Reserve)
	case d.Release != nil:
		return s.release(w, d.Release)
	case d.Preempt != nil:
		return s.claimQuota(w, d.Preempt)
	case d.SetCheckState != nil, d.NominateWorkers != nil, d.AssignWorker != nil, d.WorkerContact != nil, d.DeleteRemote != nil:
		return s.dispatch(w, d)
	case d.Relocate != nil:
		return s.relocate(w, d.Relocate)
	case d.TopologyFailure != nil:
		w.TopologyFailure = d.TopologyFailure
	case d.DropQuotaClaim != nil:
		s.dropQuotaClaim(w, d.DropQuotaClaim)
	case d.ResetPreemptionChain != nil:
		w.PreemptionChain = 0
		if w.admissionCharge.cq != nil {
			s.markQueue(w.admissionCharge.cq)
		}
	case d.Overdue != nil:
		w.Overdue, w.ClaimedBy, w.ClaimRule = true, 0, ""
		if w.admissionCharge.cq != nil {
			s.markQueue(w.admissionCharge.cq) // it is no longer a candidate
		}
	case d.PodsReady != nil:
		s.podsReady(w, d.PodsReady.Ready)
	case d.Uncreated != nil:
		w.Uncreated = true
	case d.Expire != nil:
		w.Expired = true
	case d.Admit != nil:
		if w.Admission == nil {
			return errors.New("there is no reservation to admit")
		}
		w.Admitted = s.condition(true, "Admitted")
	case d.Prioritize != nil:
		value := d.Prioritize.Value
		w.Reprioritized = w.Reprioritized || w.Priority != value || w.Class != d.Prioritize.Class
		w.Priority, w.Class, w.ClassValue = value, d.Prioritize.Class, &value
	case d.ReclaimablePods != nil:
		w.Reclaimed = d.ReclaimablePods.Pods
	case d.Deactivate != nil:
		w.deactivate(d.Deactivate.Cause)
		w.RejectedBy = d.Deactivate.Check
	case d.Reactivate != nil:
		w.Inactive, w.DeactivationCause, w.Expired = false, "", false
	case d.Evict != nil:
		s.evict(w, d.Evict)
	case d.Requeue != nil:
		w.Requeued, w.RequeueAt = s.condition(true, d.Requeue.Reason), 0
	case d.Finish != nil:
		w.Finished, w.Conflict, w.Freed = s.condition(true, string(d.Finish.Reason)), d.Finish.Name, true
		w.Leftover = w.hasStrays()
		if w.Job != nil && w.Job.Job.Outcome != "" {
			s.landed(w.Dispatch.EndedAt) // the mirror of its result
		}
	case d.Discard != nil:
		w.Discarded, w.DiscardedAt = d.Discard.Reason, s.Now
		w.Freed = w.Freed || w.Discarded == events.DiscardDeleted
	default:
		return errors.New("the decision is empty")
	}
	return nil
}

func (s *State) condition(status bool, reason string) events.Condition {
	return events.Condition{True: status, Reason: reason, Since: s.Now}
}

func (s *State) hold(h *events.JobHold) error {
	job := s.Objects[h.Job]
	if job == nil || job.Job == nil {
		return fmt.Errorf("there is no job with UID %q to hold", h.Job)
	}
	job.Hold, job.HoldCycle = *h, s.Cycle
	if h.Cause == "" {
		job.Hold, job.HoldCycle = events.JobHold{}, 0
	}
	s.markObject(job)
	s.markRelatives(job)
	return nil
}

func (s *State) open(id events.WorkloadID, d *events.Open) error {
	source := s.Objects[cmp.Or(d.Job, d.Object)]
	if id <= s.LastID || source == nil || source.Bound != nil || (d.Job != "" && d.Object != "") {
		return fmt.Errorf("there is nothing to open Workload %d for", id)
	}
	w := &Workload{
		ID: id, Namespace: source.Namespace, Name: source.Name, QueuedAt: d.QueuedAt,
		Priority: d.Priority.Value, Class: d.Priority.Class, WorkloadStatus: s.blank,
	}
	if err := s.bind(w, &events.Bind{Job: d.Job, Object: d.Object}); err != nil {
		return err
	}
	if w.Job != nil {
		w.Name = w.Job.Job.WorkloadName
	}
	if class := s.Class(w.Class); class != nil {
		w.ClassValue = &class.Value
	}
	s.LastID, s.Workloads[id] = id, w
	w.updateSpec()
	s.reindex(w)
	s.markAround(w)
	return nil
}

func (s *State) bind(w *Workload, d *events.Bind) error {
	if d.Job == "" && d.Object == "" {
		s.unbind(w.Job)
		s.stopAwaitingJob(w)
		w.Job, w.JobUID, w.Generated, w.MustStop, w.MultiPod, w.FromParent = nil, "", false, false, false, false
		return nil
	}
	o := s.Objects[cmp.Or(d.Job, d.Object)]
	switch {
	case o == nil || o.Bound != nil:
		return errors.New("there is nothing free to bind")
	case d.Job != "" && o.Job != nil && w.JobUID == "":
		w.Job, w.JobUID, w.Generated, w.StampCycle = o, o.UID, o.Job.Prebuilt == "", s.Cycle
		o.Known, o.Fresh, o.Hold, o.HoldCycle = true, false, events.JobHold{}, 0
		if podGroup := o.Job.PodGroup; podGroup != nil {
			w.MultiPod, w.FromParent = podGroup.MultiPod, podGroup.FromParent
		}
		// An adopted eviction may have been begun without a stamp.
		w.MustStop = w.Charged() && !w.ShouldRun()
	case d.Job == "" && o.Workload != nil && w.ObjectUID == "":
		w.Object, w.ObjectUID = o, o.UID
		s.landed(w.ReservedAt)
		s.takeInputs(w, nil, o.Workload)
		if bucket := w.Bucket; bucket != nil && bucket.Wait != nil && bucket.Wait.Cause == events.WaitObject {
			s.markQueue(bucket.Queue.ClusterQueue)
		}
	default:
		return errors.New("it is bound already, or the object is of another kind")
	}
	if s.Changes != nil {
		s.Changes.Objects.add(o.UID)
	}
	o.Bound = w
	return nil
}

func (s *State) unbind(o *Object) {
	if o != nil {
		o.Bound = nil
		s.markObject(o)
		s.markRelatives(o)
	}
}

// Source returns the spec that a Workload takes its own from, or nil.
func (w *Workload) Source() *events.Spec {
	switch {
	case w.Generated && w.Job != nil:
		return w.Job.Job.Spec
	case !w.Generated && w.Object != nil:
		return w.Object.Workload.Spec
	}
	return nil
}

// updateSpec leaves a Workload whose object cannot be read with no pod sets.
func (w *Workload) updateSpec() {
	w.Spec = w.Source()
	if w.Spec == nil {
		w.Spec = &events.Spec{}
	}
}

func (s *State) wait(w *Workload, d *events.Decision) error {
	if w.Bucket == nil {
		return fmt.Errorf("there is no queued Workload %d", w.ID)
	}
	if d.Wait != nil {
		s.setWait(w.Bucket, d.Wait)
		s.awaitObject(w, d.Wait)
	} else {
		s.setHead(w.Queue.ClusterQueue, w.ID)
	}
	return nil
}

func (s *State) close(w *Workload) {
	s.own(w)
	w.Admission, w.Dispatch, w.Discarded = nil, Dispatch{}, cmp.Or(w.Discarded, events.DiscardDeleted)
	s.reindex(w)
	s.markSiblings(w.PodGroup())
	delete(s.Workloads, w.ID)
	delete(s.aside, w)
	s.stopAwaitingJob(w)
	delete(w.Queue.members, w)
	s.pruneLocalQueue(w.Queue)
	s.unbind(w.Job)
	s.unbind(w.Object)
}
