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
	last := s.Now
	s.Now = max(s.Now, now)
	s.tidyMeters(last)
	s.timeQuietStops()
	s.rebuildTrees()
	s.timeWorkerQueues()
	s.noteDue()
	if s.Synced() {
		s.ListingSince = 0
		s.watchPods()
		s.noteBack()
	}
}

// Apply evolves the state by a decision, and keeps parts of it.
func (s *State) Apply(d *events.Decision) error {
	kind := d.Kind()
	switch kind {
	case events.NoDecision:
		return errors.New("the decision is empty")
	case events.DecideHold:
		return s.hold(d.Hold)
	case events.DecideSample:
		return s.sample(d.Sample)
	case events.DecideBudget:
		return s.readBudget(d.Budget)
	case events.DecideAside:
		return s.setAside(d)
	case events.DecideOpen:
		return s.open(d.Workload, d.Open)
	case events.DecideAdopting:
		s.AdoptingCycle = s.Cycle
		return nil
	default: // a step of one Workload
	}
	if kind == events.DecideReadopt && d.Workload == 0 {
		return s.readoptAll(d.Readopt)
	}
	w := s.Workloads[d.Workload]
	if w == nil {
		return fmt.Errorf("there is no Workload %d", d.Workload)
	}
	if err := s.step(w, kind, d); err != nil {
		return fmt.Errorf("for Workload %d (%s/%s), %w", w.ID, w.Namespace, w.Name, err)
	}
	return nil
}

// step takes a step that the Workload's phase allows, and derives anew what follows from it.
func (s *State) step(w *Workload, kind events.DecisionKind, d *events.Decision) error {
	if phase := w.Phase(); !phase.Allows(kind) {
		return fmt.Errorf("the step %s needs one of the phases %s, and it is %s", kind, legalIn[kind], phase)
	}
	switch kind {
	case events.DecideWait, events.DecideBlock:
		return s.wait(w, d)
	case events.DecideClose:
		s.close(w)
		return nil
	case events.DecideReadopt:
		s.readopt(w)
		return nil
	case events.DecideBind, events.DecideUpdateSpec: // these leave its status alone
	default:
		w.ensureStatus()
	}
	ran, run := w.ShouldRun(), w.run()
	if err := s.transition(w, kind, d); err != nil {
		return err
	}
	if runs := w.ShouldRun(); runs != ran {
		w.StampCycle = s.Cycle
		w.MustStop = !runs
		if ran {
			s.learn(w, run)
		}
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
	if d.Replaces != 0 {
		return s.openReplacement(id, d)
	}
	source := s.Objects[cmp.Or(d.Job, d.Object)]
	if id <= s.LastID || source == nil || source.Bound != nil || (d.Job != "" && d.Object != "") {
		return fmt.Errorf("there is nothing to open Workload %d for", id)
	}
	w := &Workload{
		ID: id, Namespace: source.Namespace, Name: source.Name, QueuedAt: d.QueuedAt,
		Priority: d.Priority.Value, Class: d.Priority.Class,
	}
	if err := s.bind(w, &events.Bind{Job: d.Job, Object: d.Object}); err != nil {
		return err
	}
	w.updateSpec()
	if w.Job != nil {
		w.Name = cmp.Or(d.Name, w.Job.Job.WorkloadName)
		w.Spec = cmp.Or(w.Job.Job.Spec, w.Spec) // also in place of a prebuilt Workload that is gone
	}
	if class := s.Class(w.Class); class != nil {
		w.ClassValue = &class.Value
	}
	s.LastID, s.Workloads[id] = id, w
	s.reindex(w)
	s.markAround(w)
	return nil
}

func (s *State) bind(w *Workload, d *events.Bind) error {
	if d.Replaces != 0 {
		return link(w, s.Workloads[d.Replaces])
	}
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
		w.Job, w.JobUID, w.Generated, w.StampCycle = o, o.UID, o.Job.Prebuilt == "" && !s.Config.Observing, s.Cycle
		o.Known, o.Fresh, o.Hold, o.HoldCycle = true, false, events.JobHold{}, 0
		if podGroup := o.Job.PodGroup; podGroup != nil {
			w.MultiPod, w.FromParent = podGroup.MultiPod, podGroup.FromParent
		}
		// An adopted eviction may have been begun without a stamp.
		w.MustStop = w.Charged() && !w.ShouldRun()
		w.limitLateJob()
	case d.Job == "" && o.Workload != nil && w.ObjectUID == "":
		w.Object, w.ObjectUID = o, o.UID
		s.noteWriteLanded(w.ReservedAt())
		s.takeInputs(w, nil, o.Workload)
		// The first of a lane may be tried without being the head, and then has no reason of its own.
		if bucket := w.Bucket; bucket != nil && bucket.Wait != nil && (bucket.Wait.Cause == events.WaitObject || w.leadsLane()) {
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
		return w.Asked(w.Job.Job)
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
	if next := w.Replacement(); next != nil { // it is adopted again with its slice
		s.close(next)
	}
	w.ensureStatus()
	w.Status.Admission, w.Status.Dispatch, w.Status.Discarded = nil, Dispatch{}, cmp.Or(w.Discarded(), events.DiscardDeleted)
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
