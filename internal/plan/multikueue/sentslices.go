package multikueue

import (
	"cmp"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/observe"
)

// After a restore of the manager, an elastic job may run on the copy of a slice that the backup lacks.
// That copy stands for the job's present Workload, whose own name then means nothing on the worker.

// standsFor returns the Workload that a name on this worker stands for, or nil. named is the manager's of that name, or nil.
func (r *remoteObjects) standsFor(named *ledger.Workload) *ledger.Workload {
	if _, w := r.State.SentSlice(r.UID, r.name.Namespace, r.name.Name); w != nil && r.State.CopyName(w, r.worker) == r.name.Name {
		return w
	}
	if named != nil && r.State.CopyName(named, r.worker) != named.Name {
		return nil
	}
	return named
}

func (r *remoteObjects) underOtherName() bool { return r.desired.Name != r.name.Name }

// sliceUnlogged reports whether the log has yet to see that a job runs on a slice which another log has sent.
func (r *remoteObjects) sliceUnlogged() bool {
	if r.remoteWorkload == nil {
		return false
	}
	object := r.remoteWorkload.Object.(*v1beta2.Workload)
	if r.State.Objects[observe.SliceJob(object)] == nil || !r.State.SentBefore(observe.RemoteWorkload(object)) {
		return false
	}
	logged, _ := r.State.SentSlice(r.UID, r.name.Namespace, r.name.Name)
	return logged == nil || !r.State.SentBefore(logged) || (logged.Job == "" && r.State.Format >= events.Format2)
}

// pastSliceOfSentJob reports whether another log's copy has had a job that goes on here.
func (r *remoteObjects) pastSliceOfSentJob() bool {
	c, w := r.State.SentSlice(r.UID, r.name.Namespace, r.name.Name)
	if w == nil || r.remoteWorkload == nil || c.Stamp.Log == r.State.Log || (r.desired != nil && !endedSlice(r.desired)) {
		return false
	}
	return (c.HasJob || c.Finished == events.SliceReplaced) && (w.StaysOnWorker(r.worker) || r.State.CopyName(w, r.worker) != w.Name)
}

// markSlice has a slice's copy name its job, and the slices before it as the worker knows them.
func (r *remoteObjects) markSlice(object *v1beta2.Workload) {
	job := r.desired.Principal().Job
	if job == nil || !jobs.ResizesOnWorker(job.Kind) {
		return
	}
	// That goes for a job which has no slices so far, too: its Workload gets another name once they are turned on.
	if live := r.manager.LiveObject(job); r.desired.Elastic() == nil && (live == nil || !jobs.MarkedElastic(live.Object)) {
		return
	}
	object.Annotations[api.OriginUIDAnnotation] = string(job.UID)
	old := r.desired.Replaced()
	if old == nil {
		return
	}
	name := r.State.CopyName(old, r.worker)
	object.Annotations[api.SliceReplacementForAnnotation] = object.Namespace + "/" + name
	if live := r.LiveWorkload(object.Namespace, name); live != nil {
		object.Annotations[api.SliceNameAnnotation] = cmp.Or(live.Object.GetAnnotations()[api.SliceNameAnnotation], name)
	}
}

// sliceCounts returns the most pods that the remote job may have. What a backup has no quota for runs on while it queues for that.
func (r *remoteObjects) sliceCounts() []int32 {
	counts, sent := ledger.Counts(r.desired.Spec), r.copyPodSets()
	if r.underOtherName() && len(sent) == len(counts) {
		for i := range counts {
			counts[i] = sent[i].Count
		}
	}
	return counts
}
