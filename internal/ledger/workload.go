package ledger

import (
	"slices"

	"github.com/docket-queue/docket/events"
)

// Workload is one claim on quota, from its opening until it is closed. One for
// a job is opened before its object exists, so that jobs keep their order
// however the objects' creations overtake each other.
type Workload struct {
	ID        events.WorkloadID
	Namespace string
	Name      string
	// The UIDs stay when their objects go. They are empty until there is one.
	JobUID    events.UID
	ObjectUID events.UID
	Generated bool // its spec comes from its job, not from its object
	// As its job's pod group is:
	MultiPod   bool
	FromParent bool
	// Leftover means that pods which had no place in it have waited since it finished.
	Leftover bool

	Spec       *events.Spec // never nil
	QueuedAt   events.Time
	Priority   int32
	Class      events.Class
	ClassValue *int32 // the class's value when it was last applied

	// StampCycle is the cycle that last said whether the job is to run.
	StampCycle uint64
	// MustStop means that a start may be under way, so the job counts as
	// stopped only once it bears the stop's stamp.
	MustStop bool

	// Status is nil while the Workload has only ever waited. Read its fields by the methods of their names.
	Status *WorkloadStatus

	Job    *Object     `ledger:"derived"`
	Object *Object     `ledger:"derived"`
	Queue  *LocalQueue `ledger:"derived"`
	// Request is its request for admission.
	Request `ledger:"derived"`

	pending      bool         `ledger:"derived"`
	looping      bool         `ledger:"derived"`
	metricLabels MetricLabels `ledger:"derived"`
	boost        int32        `ledger:"derived"`
}

// Ended reports whether the Workload is finished or discarded.
func (w *Workload) Ended() bool { return w.Finished().True || w.Discarded() != "" }

// Pending reports whether the Workload counts among its queue's pending ones.
func (w *Workload) Pending() bool { return w.pending }

// Charged reports whether the Workload counts against quota.
func (w *Workload) Charged() bool { return w.Admission() != nil && !w.Freed() }

// KeepsQuota reports whether the Workload has quota and is to keep it.
func (w *Workload) KeepsQuota() bool { return w.Charged() && !w.Evicted().True && !w.Ended() }

// ShouldRun reports whether the Workload's job is to run.
func (w *Workload) ShouldRun() bool { return w.KeepsQuota() && w.Admitted().True }

// OnHold reports whether the Workload's job or own controller has set it aside.
func (w *Workload) OnHold() bool {
	if w.Job != nil {
		return w.Job.Job.Paused
	}
	return w.JobUID == "" && w.Object != nil && w.Object.Workload.Status.Reserved.Reason == "OnHold"
}

// AwaitsRequeue reports whether the Workload waits aside after an eviction.
func (w *Workload) AwaitsRequeue() bool {
	return (w.Requeued().Reason != "" && !w.Requeued().True) || w.RequeueAt() != 0
}

// Stopping reports whether the Workload holds quota only until it has stopped.
func (w *Workload) Stopping() bool { return w.Charged() && (w.Evicted().True || w.Discarded() != "") }

// AwaitsJob reports whether the Workload belongs to a job that it is not bound to.
func (s *State) AwaitsJob(w *Workload) bool {
	return w.JobUID == "" && w.Object != nil && s.OwnedByQueuedKind(w.Object) && w.Replaced() == nil
}

// PodSet returns the index of a pod set, or -1.
func (w *Workload) PodSet(name string) int {
	for i := range w.Spec.PodSets {
		if w.Spec.PodSets[i].Name == name {
			return i
		}
	}
	return -1
}

// Count returns how many pods of a pod set need quota.
func (w *Workload) Count(podSet int) int32 {
	count := max(w.Spec.PodSets[podSet].Count, 0)
	if podSet < len(w.Reclaimed()) {
		count -= min(max(w.Reclaimed()[podSet], 0), count)
	}
	return count
}

// Stamp returns the stamp that the Workload's job should bear.
func (s *State) Stamp(w *Workload) events.Stamp {
	return events.Stamp{Log: s.Log, Cycle: w.StampCycle, Start: w.ShouldRun()}
}

// CleanlySuspended reports whether a job is suspended, with nothing left of a start.
func CleanlySuspended(job *events.Job) bool {
	return job.Suspended && !job.Stopping && !job.Stamp.Start
}

// JobGone reports whether a job is gone, going or done, so that it needs no stop.
func JobGone(job *Object) bool { return job == nil || job.Deleting || job.Job.Outcome != "" }

// Stopped reports whether a Workload's job was seen stopped, with no active pods.
func (s *State) Stopped(w *Workload) bool {
	if JobGone(w.Job) || s.outOfReach(w) {
		return !w.Lingers() || s.outOfReach(w)
	}
	job := w.Job.Job
	if w.Dispatch().Worker != "" {
		return false
	}
	if job.PodGroup != nil {
		return s.podGroupStopped(w, job)
	}
	if w.MustStop && job.Stamp != s.Stamp(w) {
		return false
	}
	return (job.Suspended && !s.hasPods(w.Job)) || (!w.Charged() && !s.Manages(w.Job))
}

// Restored reports whether a Workload's job is stopped and needs nothing more
// from the Workload's object.
func (s *State) Restored(w *Workload) bool {
	return s.Stopped(w) && (JobGone(w.Job) || s.outOfReach(w) || !w.Job.Job.Stopping)
}

// outOfReach reports whether a deleted Workload's job is of a kind that may never come back.
func (s *State) outOfReach(w *Workload) bool {
	return w.Discarded() == events.DiscardDeleted && w.Dispatch().Worker == "" && s.KindUnserved(w.Job.Kind)
}

// reindex derives anew where a Workload is counted and queued.
func (s *State) reindex(w *Workload) {
	s.reindexSlices(w)
	last, wasPending := w.Queue, w.pending
	if key := (QueueKey{w.Namespace, w.Spec.Queue}); last == nil || last.Key != key {
		w.Queue = s.localQueue(key)
		w.Queue.members.add(w)
	}
	s.deriveBoost(w)
	s.deriveMetricLabels(w)
	w.looping = w.PreemptionChain() >= s.rules().maxChainLength
	w.Leftover = w.Leftover && w.hasStrays()
	w.pending = w.Admission() == nil && !w.Ended() && !w.Inactive() && w.Spec.GatedBy == "" && !w.OnHold() && !w.NeedsReplacementPods()
	if wasPending && (!w.pending || last != w.Queue) {
		last.Pending--
		s.markCounts(last)
	}
	if w.pending && (!wasPending || last != w.Queue) {
		w.Queue.Pending++
		s.markCounts(w.Queue)
	}
	w.countPendingUser()
	queued := w.pending && s.NotQueued(w) == NoBarrier
	if !queued {
		s.endQuotaClaim(w)
		if w.LostQuotaClaim() {
			w.Status.LostQuotaClaim = false
		}
	}
	s.indexBooking(w, queued)
	s.indexRemote(w)
	s.indexAside(w)
	s.templateUsers.reindex(w)
	s.enqueue(w, queued)
	if w.Status != nil { // or it has never had quota, nor a claim
		w.adoptRun()
		s.charge(w)
		s.chargeNodes(w)
		s.indexGrowth(w)
	}
	if last != nil && last != w.Queue {
		delete(last.members, w)
		s.pruneLocalQueue(last)
	}
	s.markWorkload(w)
	if s.Reindexed != nil {
		s.Reindexed(w, wasPending)
	}
	if next := w.Replacement(); next != nil { // what it adds has changed with this
		s.reindex(next)
	}
}

// takeInputs reads the fields of a Workload's object that others own, and sees
// which of Docket's own writes have landed. old is nil when it is first bound.
func (s *State) takeInputs(w *Workload, old, now *events.Workload) {
	if w.Reprioritized() {
		w.Status.Reprioritized = now.Priority != w.Priority || now.Class != w.Class
	} else if now.Spec != nil {
		if now.Class != w.Class {
			w.ClassValue = nil
		}
		w.Priority, w.Class = now.Priority, now.Class
	}
	if old != nil && w.Generated && !w.Shown() && !w.Requests(old.Spec) && w.Requests(now.Spec) {
		s.noteWriteLanded(w.ReservedAt()) // its rewrite
	}
	if w.Deactivating() && now.Inactive {
		w.Status.Deactivating = false
	}
	shows := now.Status.Admission != nil
	if w.Admission() != nil {
		w.Status.Withdrawn = w.Withdrawn() || (w.Shown() && !shows && old != nil && old.Status.Admission != nil)
		removed := !shows && old != nil && now.Spec != nil && w.ShowsAttempt(&old.Status)
		if s.Format >= events.Format2 && removed && !wentBack(&old.Status, &now.Status) {
			w.Status.Revoked = true
		}
		w.Status.Shown = w.Shown() || shows
	} else if shows && !w.Ended() && !s.Config.Observing {
		// A late write, or an earlier Workload of its job, has left that. Until it is
		// cleared, the next attempt could not be told from it.
		w.ensureStatus()
		w.Status.Releasing, w.Status.Tried = true, true
	}
	w.seeRelease(now)
}

// wentBack reports whether an admitted Workload's status was wiped, or replaced by an older one, as from a backup.
// That is nobody's request to stop. A controller that removes an admission keeps or renews Admitted, or sets Evicted.
func wentBack(old, now *events.Status) bool {
	evicts := now.Evicted.True && now.Evicted.Since >= old.Admitted.Since
	return old.Admitted.True && !evicts && (now.Admitted.Reason == "" || now.Admitted.Since < old.Admitted.Since)
}

// seeRelease compares the counts too, since an object that has yet to show the
// reservation shows none either.
func (w *Workload) seeRelease(o *events.Workload) {
	if w.Releasing() && o.Status.Admission == nil && slices.Equal(o.Status.Evictions, w.Evictions()) {
		w.Status.Releasing = false
	}
}
