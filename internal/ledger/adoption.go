package ledger

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// The log says what was decided, and the cluster says what runs. This file is how
// the log gives way: it forgets Workloads, and takes admissions from the records
// of starts.

// Adopting reports whether the last cycle left a part of what runs uncharged.
// Nothing may be done to the cluster until the rest is.
func (s *State) Adopting() bool { return s.AdoptingCycle != 0 && s.AdoptingCycle == s.Cycle }

// KindUnserved reports whether the jobs of a kind cannot be seen at present. The state
// has them as they last were.
func (s *State) KindUnserved(kind events.Kind) bool { return slices.Contains(s.Unserved, kind) }

// beginListing notes the last cycle that can have stamped what the lists will show.
func (s *State) beginListing() {
	if s.Format >= events.Format2 && s.ListingSince == 0 {
		s.ListingSince = s.Cycle
	}
}

func (s *State) watchPods() {
	if s.Format >= events.Format2 && s.PodsWatchedSince == 0 && s.Config.PodsReady != nil {
		s.PodsWatchedSince = s.Now
	}
}

// checkStart notes a start or growth that comes from a cycle which this log has lost.
func (s *State) checkStart(job *events.Job) {
	if job == nil || job.Start == nil {
		return
	}
	if stamp := job.Start.Stamp; stamp.Log == s.Log && max(stamp.Cycle, job.Start.GrownCycle) > cmp.Or(s.ListingSince, s.Cycle) {
		s.Diverged = cmp.Or(s.Diverged, events.LogBehind)
	}
}

// diverge also forgets which workers were connected, so that none is judged by what
// it had before the log's gap. Ingest tells of each again.
func (s *State) diverge(cause events.Divergence) {
	s.Diverged = cmp.Or(s.Diverged, cause)
	for _, worker := range s.All(events.KindMultiKueueCluster, "") {
		worker.Connection = nil
		s.setQueues(worker, QueuesUnknown, 0)
		s.markObject(worker)
	}
	s.checksChanged()
}

// noteMarks remembers what a user could take off a job, or put back on it.
func (s *State) noteMarks(o *Object) {
	job := o.Job
	if job == nil || s.Format < events.Format2 {
		return
	}
	o.Recorded = job.Start != nil || (o.Recorded && !job.Suspended)
	if stamp := job.Stamp; job.PodGroup == nil && job.Suspended && !stamp.Start && (stamp.Log == s.Log || o.Stopped == events.Stamp{}) {
		if stamp.Log != o.Stopped.Log || stamp.Cycle > o.Stopped.Cycle {
			o.Stopped = stamp
		}
	}
}

// replayed reports whether a record was saved, and put back after the job's stop.
func (s *State) replayed(job *Object, start *events.Start) bool {
	if start.Stamp.Log == job.Stopped.Log {
		return start.Stamp.Cycle < job.Stopped.Cycle
	}
	return job.Stopped.Log == s.Log
}

// dequeueKind keeps the jobs of a kind out of their queues while they could not be
// started. Format 1 leaves them in.
func (s *State) dequeueKind(kind events.Kind, held bool) {
	if s.Format < events.Format2 || slices.Contains(s.DequeuedKinds, kind) == held || (held && !slices.Contains(s.Config.Kinds, kind)) {
		return
	}
	others := slices.DeleteFunc(slices.Clone(s.DequeuedKinds), func(k events.Kind) bool { return k == kind })
	s.DequeuedKinds = append([]events.Kind(nil), others...)
	if held {
		s.DequeuedKinds = append(s.DequeuedKinds, kind)
	}
	for job := range s.members[scope{kind: kind}] {
		if job.Bound != nil {
			s.reindex(job.Bound)
		}
	}
}

func (s *State) kindDequeued(w *Workload) bool {
	return w.Job != nil && slices.Contains(s.DequeuedKinds, w.Job.Kind)
}

func (s *State) readoptAll(d *events.Readopt) error {
	if d.Log == "" {
		return errors.New("the cluster cannot be adopted again without a new name for the stamps")
	}
	for _, id := range slices.Sorted(maps.Keys(s.Workloads)) {
		if w := s.Workloads[id]; w != nil && !s.stopsUnshown(w) {
			s.close(w)
		}
	}
	for _, o := range s.Objects {
		if o.Bound == nil {
			s.forgetJob(o)
		}
	}
	s.doubtMeters(d.Cause)
	s.Log, s.Diverged, s.PodsWatchedSince = d.Log, "", 0
	s.watchPods()
	s.MarkAllDirty()
	return nil
}

// stopsUnshown reports whether a job still has pods under an admission that only the log has. The stop
// took the record off the job, but its stamp shows that nothing has been done to the job since.
func (s *State) stopsUnshown(w *Workload) bool {
	if !w.Stopping() || JobGone(w.Job) || (w.Object != nil && w.Object.Workload.Status.Admission != nil) {
		return false
	}
	job := w.Job.Job
	return job.PodGroup == nil && !job.Delegated && job.Suspended && job.Active && job.Stamp == s.Stamp(w)
}

func (s *State) readopt(w *Workload) {
	job := s.Objects[w.JobUID]
	s.close(w)
	if job != nil && job.Bound == nil {
		s.forgetJob(job)
		s.markObject(job)
	}
}

// forgetJob leaves a job as if it had just been listed.
func (s *State) forgetJob(o *Object) {
	if o.Job != nil {
		o.Known, o.Fresh = false, o.Job.Spec != nil
		o.Hold, o.HoldCycle = events.JobHold{}, 0
		if !o.Job.Suspended {
			o.Stopped = events.Stamp{} // the cluster may have gone back to before it
		}
	}
}

// recover gives a Workload the admission that its job was started under.
func (s *State) recover(w *Workload) error {
	if w.Job == nil || w.Job.Job.Start == nil || w.Ended() {
		return errors.New("there is no start to recover")
	}
	start := w.Job.Job.Start
	if w.Admission() == nil || !SameAdmission(w.Admission(), &start.Admission) {
		w.Status.Admission, w.Status.ReservedCycle = &start.Admission, s.Cycle
		w.Status.CheckStates, w.Status.Dispatch, w.Status.TopologyFailure = nil, Dispatch{}, nil
		w.Status.FormerFlavors = nil
		w.Status.Shown = w.Object != nil && w.Object.Workload.Status.Admission != nil
		s.recoverDispatch(w)
	}
	w.Status.ReservedAt, w.Status.Limit = start.ReservedAt, start.Limit
	if w.Object == nil && start.Counts != nil && len(start.Counts) == len(w.Spec.PodSets) {
		w.Spec = WithCounts(w.Spec, start.Counts) // the job may ask for more again
	}
	w.Status.Admitted = events.Condition{True: true, Reason: "Admitted", Since: start.AdmittedAt}
	w.Status.Adopted, w.Status.Releasing, w.Status.Withdrawn, w.Status.Freed = true, false, false, false
	w.Status.Revoked = false
	w.Status.Evictions, w.Status.RunSeconds, w.Status.Requeues = start.Evictions, start.RunSeconds, start.Requeues
	w.Status.Tried = w.Tried() || len(w.Evictions()) > 0
	if w.AwaitsRequeue() {
		w.Status.Requeued, w.Status.RequeueAt = s.condition(true, "BackoffFinished"), 0
	}
	s.clearEviction(w)
	return nil
}

// recoverDispatch finds the worker of a job whose status has lost its admission. The record of a start names none.
func (s *State) recoverDispatch(w *Workload) {
	if !w.Job.Job.Delegated || w.Object == nil {
		return
	}
	worker, checks := cmp.Or(s.SentTo(w), w.Object.Workload.Status.Worker), s.Checks(w)
	i := slices.IndexFunc(checks, func(check string) bool { return s.Controller(check) == events.MultiKueueController })
	if worker != "" && i >= 0 {
		w.Status.CheckStates = []events.AdmissionCheckState{{Check: checks[i], State: events.CheckReady}}
		s.adoptDispatch(w, checks[i], &events.Status{Worker: worker})
	}
}

// Evictions sums a Workload's evictions. They only rise, so they order its admissions.
func Evictions(counts []events.EvictionCount) (total int64) {
	for _, c := range counts {
		total += int64(c.Count)
	}
	return total
}

// LacksStart reports whether a job runs under a start that its Workload neither
// has nor has taken back. Such a job is adopted, and never stopped.
func (s *State) LacksStart(w *Workload, job *events.Job) bool {
	start := job.Start
	switch {
	case start == nil || w.Ended() || w.Inactive() || Evictions(w.Evictions()) > Evictions(start.Evictions):
		return false
	case w.Adopted() && w.Admission() != nil && w.Evicted().True:
		return false // the eviction is of this start, as the next one has to wait until the release shows
	case w.ShouldRun() && (w.Adopted() || (start.Stamp == s.Stamp(w) && w.HasAdmission(&start.Admission))):
		return false
	case w.ObjectUID != "" && w.ObjectUID != start.Object:
		return false // it is that of an earlier Workload
	case w.Job != nil && s.replayed(w.Job, start):
		return false
	}
	earlier := start.Stamp.Log == s.Log && start.Stamp.Cycle < w.StampCycle
	return !earlier || (!w.Tried() && w.ObjectUID != "")
}

// Recoverable is LacksStart for a job that has no Workload. now is the job's fact.
func (s *State) Recoverable(job *Object, now *events.Job) bool {
	return now.Prebuilt == "" && s.RunsOnRecord(job, now)
}

// RunsOnRecord reports whether a job has the record of a start that the log does not know.
func (s *State) RunsOnRecord(job *Object, now *events.Job) bool {
	if now.Start == nil || now.Spec == nil || len(now.Spec.PodSets) == 0 || now.WorkloadName == "" {
		return false
	}
	if s.replayed(job, now.Start) || (now.PodGroup == nil && now.Elastic == nil && enlarged(now)) {
		return false
	}
	// The log forgets a group along with its last pod, so it may have known this one.
	known := job.Known || (now.PodGroup != nil && now.PodGroup.MultiPod)
	return now.Start.Stamp.Log != s.Log || !known
}

// enlarged reports whether a job has more pods than it was started with.
func enlarged(job *events.Job) bool {
	for i, podSet := range job.Spec.PodSets {
		pods := podsAtWork(job, i)
		if !slices.ContainsFunc(
			job.Start.Admission.PodSets,
			func(a events.PodSetAssignment) bool { return a.Name == podSet.Name && a.Count >= pods },
		) {
			return !job.Spec.Misshapen()
		}
	}
	return false
}

// Overdrawn reports whether a Workload's queue uses more than it can get, of something that the Workload holds.
func (w *Workload) Overdrawn() bool {
	view := quota.View{Basis: quota.Current}
	cq, uses := w.Usage()
	return slices.ContainsFunc(uses, func(u quota.Use) bool { return view.Overdrawn(cq.Account(u.FlavorResource)) })
}

// Inherits reports whether an object was made for an adopted reservation: by another
// log, by Kueue, or by this log before it adopted the Workload again.
func (s *State) Inherits(w *Workload, stamp events.Stamp) bool {
	return w.Adopted() && (stamp.Log != s.Log || stamp.Cycle < w.ReservedCycle())
}

// SentBefore reports whether a worker runs a job that another log has sent it.
func (s *State) SentBefore(c *events.RemoteWorkload) bool {
	return c.Stamp.Log != s.Log && c.HasJob && c.Admitted != 0 && !c.Evicted && c.Finished == ""
}

// SentTo returns the worker that another log has last sent a Workload's job to, or "".
// Only a manager that was restored from a backup has no other trace of that. A Workload
// that has had quota does not go back to a worker that is lost.
func (s *State) SentTo(w *Workload) (worker string) {
	var latest events.Time
	for uid := range s.copies {
		c, o := s.copyOn(w, uid), s.Objects[uid]
		if c == nil || o == nil || c.Deleting || (w.ReservedCycle() != 0 && !w.Adopted() && !o.Connected()) {
			continue
		}
		if s.SentBefore(c.RemoteWorkload) && cmp.Or(c.RemoteWorkload.Worker, o.Name) == o.Name &&
			cmp.Or(cmp.Compare(c.RemoteWorkload.Admitted, latest), cmp.Compare(o.Name, worker)) > 0 {
			worker, latest = o.Name, c.RemoteWorkload.Admitted
		}
	}
	return worker
}

// SentLater reports whether another log went on to send a job to some other worker, after
// it gave up on the one that has c.
func (s *State) SentLater(w *Workload, c *events.RemoteWorkload) bool {
	latest := s.Worker(s.SentTo(w))
	return latest.Connected() && s.copyOn(w, latest.UID).RemoteWorkload.Admitted > c.Admitted
}

// Superseded reports whether a backup names a worker that the job has left since, for the one that has a copy.
func (s *State) Superseded(w *Workload, by *events.RemoteWorkload) bool {
	if !w.Adopted() || w.Dispatch().AssignedCycle != w.ReservedCycle() || by == nil || !s.SentBefore(by) {
		return false
	}
	placed := s.RemoteWorkloadOn(w, w.Dispatch().Worker)
	return placed == nil || placed.Admitted < by.Admitted || (placed.Stamp.Log == by.Stamp.Log && placed.Stamp.Cycle < by.Stamp.Cycle)
}

// adoptSent is for a Workload that was given quota before its worker was listed.
func (s *State) adoptSent(worker events.UID, c *RemoteWorkload) {
	if s.Format < events.Format2 || c.Deleting || !s.SentBefore(c.RemoteWorkload) {
		return
	}
	adopt := func(w *Workload) {
		if w != nil && w.DispatchWanted() && (!w.Remote() || w.Replaced() != nil) && !w.Adopted() && s.copyOn(w, worker) == c {
			w.Status.Adopted = true
			s.reindex(w)
		}
	}
	if o := s.Named(events.KindWorkload, c.Namespace, c.Name); o != nil {
		adopt(o.Bound)
	}
	if w := s.workloadOfJob(c.RemoteWorkload.Job); w != nil {
		adopt(w)
		adopt(w.Replacement())
	}
}

// Unwritten returns the Workload of a name that has no object yet, or nil. It looks at all.
func (s *State) Unwritten(namespace, name string) *Workload {
	for _, w := range s.Workloads {
		if w.ObjectUID == "" && w.Name == name && w.Namespace == namespace && !w.Ended() {
			return w
		}
	}
	return nil
}
