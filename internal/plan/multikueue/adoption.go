package multikueue

import (
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/observe"
	"github.com/docket-queue/docket/internal/plan/cache"
)

// recheckEvery is how often a key looks at what would not lead to it
// by changing, such as a job that has no Workload.
const recheckEvery = 5 * events.Second

// awaitsAdoption reports whether the worker runs a job that another log has sent, and
// that this one has yet to reserve quota for and nominate it.
func (r *remoteObjects) awaitsAdoption() bool {
	if r.remoteWorkload == nil {
		return false
	}
	w, sent := r.desired, observe.RemoteWorkload(r.remoteWorkload.Object.(*v1beta2.Workload))
	if !r.State.SentBefore(sent) {
		return false
	}
	if w == nil {
		w = r.State.Unwritten(r.name.Namespace, r.name.Name)
	}
	switch {
	case w == nil:
		return r.awaitsWorkload()
	case w.Ended() || w.Inactive() || w.OnHold() || w.Dispatch().Worker == r.worker:
		return false
	case w.Dispatch().Worker != "":
		return r.State.Superseded(w, sent)
	case r.State.SentLater(w, sent):
		return false
	case !w.DispatchWanted() || w.Remote() || r.State.UnknownWorkerCheck(w) != "":
		return true
	case !w.Adopted():
		return r.State.SentTo(w) == "" // the log has yet to see it
	}
	return w.Dispatch().Nominated == nil && r.State.DispatchCheck(w) != ""
}

// awaitsWorkload reports whether the manager holds the job back, as it does one that a
// backup has from before it could queue.
func (r *remoteObjects) awaitsWorkload() bool {
	held := slices.ContainsFunc(r.remoteJobs, func(remoteJob *cache.Object) bool {
		uid := events.UID(remoteJob.Object.GetAnnotations()[api.OriginUIDAnnotation])
		job := r.State.Objects[r.manager.KeyFor(uid)]
		return job != nil && job.Job != nil && !ledger.JobGone(job) && job.Hold.Cause != ""
	})
	if held {
		r.Wake(Key(r.name.Namespace, r.name.Name), r.Now.Add(recheckEvery))
	}
	return held
}

// assignmentLost reports whether a remote job was made for the present attempt by cycles that
// were cut off the log before the Lease named them. The log is about to assign it again.
// Or else another log has taken the cluster over, and has sent the job to this attempt's remote Workload.
func (r *remoteObjects) assignmentLost(remoteJob *cache.Object) bool {
	w, stamp := r.desired, jobs.AttemptOf(remoteJob.Object)
	nominated := w.DispatchWanted() && slices.Contains(w.Dispatch().Nominated, r.worker)
	if stamp.Log != r.State.Log && stamp.Log != "" && r.remoteWorkload != nil {
		stamp = jobs.AttemptOf(r.remoteWorkload.Object) // it was made when the jobs of earlier attempts were gone
	}
	return nominated && stamp.Log == r.State.Log && stamp.Cycle >= w.ReservedCycle()
}
