package multikueue

import (
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/jobs/podgroup"
	"github.com/docket-queue/docket/internal/jobs/remote"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/observe"
	"github.com/docket-queue/docket/internal/plan/cache"
	"github.com/docket-queue/docket/internal/plan/patch"
)

// keeps reports whether a remote job is to stay, and returns its original if that is known.
func (r *remoteObjects) keeps(remoteJob *cache.Object, worker string) (original *cache.Object, keep bool) {
	original = r.manager.Cache.Get(remoteJob.Ref())
	if remoteJob.Kind == podgroup.Replica { // it stays while any replica does
		siblings := r.State.Siblings(events.UID(remoteJob.Object.GetAnnotations()[api.OriginUIDAnnotation]))
		return original, slices.ContainsFunc(
			siblings,
			func(w *ledger.Workload) bool { return w.StaysOnWorker(worker) || undecided(w, worker) },
		)
	}
	switch {
	case r.desired == nil:
		return nil, false
	case undecided(r.desired, worker):
		return nil, r.State.OfAttempt(r.desired, jobs.AttemptOf(remoteJob.Object))
	case !r.staysOnWorker():
		return nil, r.assignmentLost(remoteJob)
	case original == nil && !r.manager.Cache.Knows(remoteJob.Kind):
		return nil, true
	case r.originalUnseen(remoteJob, original):
		r.Wake(Key(r.name.Namespace, r.name.Name), r.Now.Add(recheckEvery))
		return nil, true
	case original == nil || original.Object.GetDeletionTimestamp() != nil:
		return nil, !r.desired.Replaceable() // any other Workload is about to end
	}
	return original, r.manager.isRemoteJobOf(r.desired, remoteJob, original)
}

// originalUnseen reports whether another actuator has sent a pod that this one's watch of the
// manager has yet to show. Versions from before a restore do not count, as the log had another name.
func (r *remoteObjects) originalUnseen(remoteJob, original *cache.Object) bool {
	from := events.UID(remoteJob.Object.GetAnnotations()[api.OriginUIDAnnotation])
	return (original == nil || original.UID() != from) && jobs.AttemptOf(remoteJob.Object).Log == r.State.Log &&
		!r.manager.Cache.Reached(remoteJob.Kind, remote.OriginVersion(remoteJob.Object))
}

// undecided reports whether another log may have sent the job to a worker, which
// this one has yet to choose.
func undecided(w *ledger.Workload, worker string) bool {
	return w.Adopted() && w.DispatchWanted() && slices.Contains(w.Dispatch().Nominated, worker)
}

// isRemoteJobOf reports whether an object was made from an original for a Workload's
// present assignment.
func (m *Manager) isRemoteJobOf(w *ledger.Workload, remoteJob, original *cache.Object) bool {
	stamp, from := jobs.AttemptOf(remoteJob.Object), remoteJob.Object.GetAnnotations()[api.OriginUIDAnnotation]
	// The log may have lost its first assignment, and made it again.
	own := stamp.Log == m.State.Log && stamp.Cycle >= w.FirstAttemptCycle()
	return (own || m.State.Inherits(w, stamp)) && (from == "" || events.UID(from) == original.UID())
}

func (r *remoteObjects) assignmentStamp(w *ledger.Workload) events.Stamp {
	return events.Stamp{Log: r.State.Log, Cycle: w.Dispatch().AssignedCycle, Start: true}
}

// createJob makes the next remote job that is missing. Only a group's pods are made
// again once the worker has taken the job.
func (r *remoteObjects) createJob(state *events.RemoteWorkload) *apiwrite.Write {
	job := r.State.JobToDispatch(r.desired)
	if ledger.JobGone(job) || (state.HasJob && !r.desired.Replaceable() && !r.State.External(job.Kind)) {
		return nil
	}
	marks := remote.Marks{
		Origin:   r.State.Config.MultiKueue.Origin,
		Worker:   r.worker,
		Workload: r.name.Name,
		Attempt:  r.assignmentStamp(r.desired),

		NameInLabel: r.State.Config.NameInLabel,
	}
	for _, podSet := range r.remoteWorkload.Object.(*v1beta2.Workload).Spec.PodSets {
		marks.Pods += podSet.Count
	}
	for _, original := range r.originals(job) {
		if original == nil || r.Cache.Get(original.Ref()) != nil {
			continue
		}
		if body := remote.Clone(source(original.Seen), marks); body != nil {
			return r.create(apiwrite.ForJob, original.Ref(), body, marks)
		}
	}
	return nil
}

// originals returns the objects that stand for a job on a worker.
func (r *remoteObjects) originals(job *ledger.Object) (list []*cache.Object) {
	manager := r.manager
	if job.Job.PodGroup == nil {
		return []*cache.Object{manager.LiveObject(job)}
	}
	j := manager.LivePodGroup(job)
	switch {
	case j == nil || (j.PodGroup.FromParent() && j.PodGroup.Parent == nil):
		return nil
	case j.PodGroup.FromParent():
		return []*cache.Object{manager.Cache.Get(apiwrite.Ref{Kind: job.Kind, Namespace: job.Namespace, Name: j.PodGroup.Speaker()})}
	}
	for _, m := range manager.NewWorkload(r.desired, j).Membership().Kept {
		if m.Waiting() {
			list = append(list, manager.Cache.Get(apiwrite.Ref{Kind: podgroup.Pod, Namespace: job.Namespace, Name: m.Name}))
		}
	}
	return list
}

func (r *remoteObjects) forward(original, remoteJob *cache.Object) *apiwrite.Write {
	from := source(original.Seen)
	from.NoSpecSync = r.State.Config.MultiKueue.NoSpecSync
	ops := remote.Forward(from, remoteJob.Object)
	if ops == nil || remoteJob.Object.GetDeletionTimestamp() != nil {
		return nil
	}
	write := patch.JSON(remoteJob, ops)
	write.Class, write.Purpose, write.Doing = apiwrite.ClassWorkload, apiwrite.ForMirror, "pass an edit on to the worker"
	write.Took = func(reply observe.Seen) bool { return remote.Forward(from, reply.Object) == nil }
	return write
}
