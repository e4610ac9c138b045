// Package lifecycle decides every step of a Workload's life except who gets
// quota. Its functions read the state and return decisions; the caller applies
// them and asks again.
package lifecycle

import (
	"cmp"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
)

// Introduce decides about a job or a Workload object that has no Workload in
// the ledger. The decisions belong in one cycle.
func Introduce(s *ledger.State, o *ledger.Object) []events.Decision {
	if o.Job != nil {
		return introduceJob(s, o)
	}
	return introduceObject(s, o)
}

func introduceObject(s *ledger.State, o *ledger.Object) []events.Decision {
	job := ownerOf(s, o)
	if job != nil && job.Bound != nil {
		for _, w := range [...]*ledger.Workload{job.Bound, job.Bound.Replacement()} {
			if w != nil && w.ObjectUID == "" && w.Name == o.Name {
				return []events.Decision{{Workload: w.ID, Bind: &events.Bind{Object: o.UID}}}
			}
		}
	}
	id := s.LastID + 1
	priority := events.Prioritize{Class: o.Workload.Class, Value: o.Workload.Priority}
	decisions := []events.Decision{{Workload: id, Open: &events.Open{Object: o.UID, QueuedAt: o.Created, Priority: priority}}}
	// If the log knows the job, the status is what this log once had written,
	// and has since taken back.
	adopts := hasHistory(&o.Workload.Status) && (job == nil || !job.Known)
	if s.Config.Observing {
		adopts = adoptsObserved(s, &o.Workload.Status)
	}
	if adopts {
		decisions = append(decisions, events.Decision{Workload: id, Adopt: &events.Step{}})
	}
	return decisions
}

func hasHistory(status *events.Status) bool {
	return status.Admission != nil || status.Finished.True || len(status.Evictions) > 0 ||
		status.Evicted.Reason != "" || status.Requeued.Reason != "" || status.Admitted.Reason != "" ||
		status.Requeues > 0 || status.RequeueAt != 0
}

// ownerOf returns the job that controls an object, if it is known and of a kind
// that is queued.
func ownerOf(s *ledger.State, o *ledger.Object) *ledger.Object {
	if !s.OwnedByQueuedKind(o) {
		return nil
	}
	if owner := s.Objects[o.Owner.UID]; owner != nil && owner.Job != nil && owner.Namespace == o.Namespace {
		return owner
	}
	return nil
}

func introduceJob(s *ledger.State, job *ledger.Object) []events.Decision {
	if s.Named(events.KindNamespace, "", job.Namespace) == nil {
		return nil // whether it is managed is not known yet
	}
	if s.KindUnserved(job.Kind) {
		return nil
	}
	var best *ledger.Workload
	for _, o := range s.Owned(job.UID) {
		switch {
		case o.Workload == nil || ownerOf(s, o) != job:
		case o.Bound == nil:
			return introduceObject(s, o)
		case o.Bound.JobUID == job.UID && !ledger.JobGone(job):
			return []events.Decision{{Workload: o.Bound.ID, Readopt: &events.Readopt{Cause: events.JobNotEnded}}}
		case wants(job, o.Bound) && (best == nil || suitsBetter(s, job, o.Bound, best)):
			best = o.Bound
		}
	}
	if best != nil && !outlivesItsSlice(s, job, best) {
		return bindJob(s, best, job)
	}
	decision, hold := open(s, job)
	if decision != nil {
		return decision
	}
	if hold.Cause != "" {
		hold.Job = job.UID
	}
	if hold == job.Hold {
		return nil
	}
	hold.Job = job.UID
	return []events.Decision{{Hold: &hold}}
}

// outlivesItsSlice reports whether a Workload only waited to replace the one that a job runs on, which is gone.
func outlivesItsSlice(s *ledger.State, job *ledger.Object, w *ledger.Workload) bool {
	return w.Object != nil && w.Object.Workload.Replaces != "" && !w.Charged() &&
		s.Recoverable(job, job.Job) && job.Job.Start.Object != w.ObjectUID
}

// suitsBetter compares two Workloads that a job would take.
func suitsBetter(s *ledger.State, job *ledger.Object, w, other *ledger.Workload) bool {
	if job.Job.GatesPods() {
		return sliceRank(s, job, w) > sliceRank(s, job, other)
	}
	return w.Charged() && !other.Charged()
}

// wants reports whether a job would take a Workload that it controls.
func wants(job *ledger.Object, w *ledger.Workload) bool {
	if w.JobUID != "" {
		return false
	}
	if job.Job.Prebuilt != "" {
		return w.Name == job.Job.Prebuilt || (job.Job.Elastic != nil && !job.Job.Suspended && w.ShouldRun()) // until it hands the job over
	}
	return !w.Ended() || (w.Name == job.Job.WorkloadName && (job.Job.Elastic == nil || !superseded(w)))
}

// open gives a job a Workload, or says why it gets none.
func open(s *ledger.State, job *ledger.Object) ([]events.Decision, events.JobHold) {
	if ledger.JobGone(job) {
		return nil, events.JobHold{}
	}
	if hold, child := parentHold(s, job); child || !s.Manages(job) {
		return nil, hold
	}
	if s.Config.Observing {
		return awaitWorkload(s, job)
	}
	switch hold := podGroupHold(s, job); {
	case s.Recoverable(job, job.Job):
		return openFromRecord(s, job), events.JobHold{}
	case job.Job.Start != nil && job.Job.Prebuilt != "" && s.Named(events.KindWorkload, job.Namespace, job.Job.Prebuilt) == nil:
		return stopWithoutPrebuilt(s, job)
	case runsOnNamedSlice(s, job):
		return takePrebuilt(s, job)
	case !ledger.CleanlySuspended(job.Job) || job.Job.Active:
		return nil, events.JobHold{Cause: events.HoldStopping}
	case job.DecodeError != "":
		return nil, events.JobHold{Cause: events.HoldTooLarge}
	case hold.Cause != "" || job.Job.Paused:
		return nil, hold
	case job.Job.Prebuilt != "":
		return takePrebuilt(s, job)
	}
	priority, found := priorityOf(s, job.Job)
	if !found {
		return nil, events.JobHold{Cause: events.HoldClassNotFound, Kind: priority.Class.Kind, Name: priority.Class.Name}
	}
	queuedAt := s.Now
	if job.Fresh && job.Created != 0 {
		queuedAt = job.Created
	}
	return []events.Decision{
		{Workload: s.LastID + 1, Open: &events.Open{Job: job.UID, Name: sliceName(s, job), QueuedAt: queuedAt, Priority: priority}},
	}, events.JobHold{}
}

func openFromRecord(s *ledger.State, job *ledger.Object) []events.Decision {
	priority, _ := priorityOf(s, job.Job) // it runs, even if its class is gone
	opening := &events.Open{Job: job.UID, Name: sliceName(s, job), QueuedAt: cmp.Or(job.Created, s.Now), Priority: priority}
	return []events.Decision{{Workload: s.LastID + 1, Open: opening}, recovery(s.LastID + 1)}
}

// stopWithoutPrebuilt is for a running job whose prebuilt Workload was deleted. The job is charged until it has stopped.
func stopWithoutPrebuilt(s *ledger.State, job *ledger.Object) ([]events.Decision, events.JobHold) {
	if job.Job.PodGroup != nil || job.Job.Delegated || !s.RunsOnRecord(job, job.Job) {
		return nil, events.JobHold{Cause: events.HoldStopping, Kind: events.KindWorkload, Name: job.Job.Prebuilt}
	}
	deletion := events.Decision{Workload: s.LastID + 1, Discard: &events.Discard{Reason: events.DiscardDeleted}}
	return append(openFromRecord(s, job), deletion), events.JobHold{}
}

func takePrebuilt(s *ledger.State, job *ledger.Object) ([]events.Decision, events.JobHold) {
	hold := events.JobHold{Cause: events.HoldPrebuiltNotFound, Kind: events.KindWorkload, Name: job.Job.Prebuilt}
	o := s.Named(events.KindWorkload, job.Namespace, job.Job.Prebuilt)
	switch {
	case o == nil || o.Deleting:
		return nil, hold
	case o.Bound == nil:
		return introduceObject(s, o), events.JobHold{}
	case o.Owner != nil || o.Bound.JobUID != "":
		hold.Cause = events.HoldPrebuiltTaken
		return nil, hold
	}
	return bindJob(s, o.Bound, job), events.JobHold{}
}

// bindJob recovers a start at once, so that all that runs is charged before any Workload is looked at.
func bindJob(s *ledger.State, w *ledger.Workload, job *ledger.Object) []events.Decision {
	decisions := []events.Decision{{Workload: w.ID, Bind: &events.Bind{Job: job.UID}}}
	if s.LacksStart(w, job.Job) {
		decisions = append(decisions, recovery(w.ID))
	}
	return decisions
}

// parentHold reports whether a job runs on an ancestor's Workload, and if so
// whether it has to wait.
func parentHold(s *ledger.State, job *ledger.Object) (hold events.JobHold, child bool) {
	var top *ledger.Object
	for depth, o := 0, ownerOf(s, job); o != nil; depth, o = depth+1, ownerOf(s, o) {
		if depth == ledger.MaxNesting {
			return events.JobHold{Cause: events.HoldNestingTooDeep}, true
		}
		if s.Manages(o) {
			top = o
		}
	}
	if top != nil && waits(top) && !leftRunning(top, job) && (!job.Job.Cleanup || !ownerOf(s, job).Deleting) {
		hold = events.JobHold{Cause: events.HoldParentWaits, Kind: top.Kind, Name: top.Name}
	}
	// The log lacks the kinds that are not queued, so it cannot see past them.
	return hold, top != nil || (job.Owner != nil && job.Job.Ancestor != "")
}

// leftRunning reports whether a job runs under an ancestor that is being deleted. It either goes too or is
// orphaned, and then is its user's. Nothing would start it again after a stop.
func leftRunning(top, job *ledger.Object) bool {
	w := top.Bound
	going := top.Deleting || (w != nil && w.Object != nil && w.Object.Workload.Orphaned)
	return going && !top.Job.Suspended && !job.Job.Suspended && job.Hold.Cause == ""
}

// waits reports whether an ancestor has no admission. One that runs is either about to
// be adopted or about to be stopped, and its children wait until that is known.
func waits(top *ledger.Object) bool {
	w := top.Bound
	if w != nil && w.ShouldRun() {
		return false
	}
	return top.Job.Suspended || ledger.JobGone(top) || top.Hold.Cause != "" || (w != nil && (w.Ended() || w.Stopping()))
}

// priorityOf resolves a job's class. If that is missing, it returns its name.
func priorityOf(s *ledger.State, job *events.Job) (p events.Prioritize, found bool) {
	p.Class = events.Class{Kind: events.KindPriorityClass, Name: cmp.Or(job.Class, job.PodClass)}
	if job.Class != "" {
		p.Class.Kind = events.KindWorkloadPriorityClass
	}
	if p.Class.Name == "" {
		return defaultPriority(s), true
	}
	class := s.Class(p.Class)
	if class != nil {
		p.Value = class.Value
	}
	return p, class != nil
}

func defaultPriority(s *ledger.State) (p events.Prioritize) {
	for _, o := range s.All(events.KindPriorityClass, "") {
		if c := o.Priority; c != nil && c.Default && (p.Class.Name == "" || c.Value < p.Value) {
			p = events.Prioritize{Class: events.Class{Kind: o.Kind, Name: o.Name}, Value: c.Value}
		}
	}
	return p
}
