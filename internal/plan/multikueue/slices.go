package multikueue

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/jobs/remote"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/observe"
	"github.com/docket-queue/docket/internal/plan/cache"
	"github.com/docket-queue/docket/internal/plan/patch"
)

// Each slice of an elastic job has a copy on the worker, and the one remote job belongs to the slice that
// runs. A growth sends the replacement's copy first, and resizes the job once that has taken over. A shrink
// resizes the job first, and lowers the copy once the other pods are going, which frees the manager's quota.

// endedSlice reports whether a Workload has finished and left its job to another, so that it waits for no job.
func endedSlice(w *ledger.Workload) bool {
	reason := events.FinishReason(w.Finished().Reason)
	return reason == events.SliceReplaced || reason == events.OutOfSync
}

// leftToLaterSlice reports whether the job goes on here under a later slice. A replaced copy stays until
// the job leaves, since the worker would stop a job whose Workload goes before it has seen the next name.
func (r *remoteObjects) leftToLaterSlice() bool {
	goesOn := func(job *ledger.Object) bool {
		return job != nil && job.Bound != nil && job.Bound != r.desired && job.Bound.StaysOnWorker(r.worker)
	}
	w := r.desired
	switch {
	case w != nil && w.JobUID != "":
		return false
	case w != nil && r.remoteWorkload != nil && w.Finished().Reason == events.SliceReplaced && w.Object != nil && w.Object.Owner != nil:
		return goesOn(r.State.Objects[w.Object.Owner.UID])
	}
	return slices.ContainsFunc(r.remoteJobs, func(job *cache.Object) bool {
		return remote.Resizable(job.Kind, job.Object) && goesOn(r.State.Named(job.Kind, r.name.Namespace, job.Object.GetName()))
	})
}

// jobOfEarlierSlice returns the Workload's remote job if that still names another slice, or nil.
func (r *remoteObjects) jobOfEarlierSlice() *cache.Object {
	w := r.desired
	if w == nil || w.Job == nil || w.Dispatch().Worker != r.worker || len(r.remoteJobs) > 0 {
		return nil
	}
	job := r.Cache.Get(apiwrite.Ref{Kind: w.Job.Kind, Namespace: w.Namespace, Name: w.Job.Name})
	if job == nil || !remote.Resizable(job.Kind, job.Object) || r.MadeByLaterState(job) || r.sentElsewhere(job) {
		return nil
	}
	return job
}

// awaitsGrowth reports whether a Workload is a slice that its job's worker has yet to admit.
func awaitsGrowth(w *ledger.Workload) bool {
	return w.Remote() && w.DispatchWanted() && !w.Admitted().True && (w.Replaced() != nil || w.RunsAhead())
}

// resizeJob gives the remote job the name of the running slice, and as many pods as both clusters have quota for.
func (r *remoteObjects) resizeJob(original, remoteJob *cache.Object) *apiwrite.Write {
	counts := r.remoteCounts(remoteJob)
	if counts == nil {
		return nil
	}
	name := r.name.Name
	ops := remote.Resize(original.Object, remoteJob.Object, name, counts)
	if ops == nil {
		return nil
	}
	write := patch.JSON(remoteJob, ops)
	write.Class, write.Purpose, write.Goal = apiwrite.ClassStart, apiwrite.ForJob, fmt.Sprint(name, counts)
	write.Doing = "resize the " + string(remoteJob.Kind) + " on the worker, which needs the right to patch that kind there"
	write.Took = func(reply observe.Seen) bool { return remote.PrebuiltName(reply.Object) == name }
	return write
}

// remoteCounts returns the counts that the remote job is to have, or nil to leave it alone. Under one slice
// they only fall, since the worker gives away the quota of the pods that have gone.
func (r *remoteObjects) remoteCounts(remoteJob *cache.Object) []int32 {
	w := r.desired
	if w == nil || r.remoteWorkload == nil || !w.ShouldRun() || ledger.JobGone(w.Job) ||
		!remote.Resizable(remoteJob.Kind, remoteJob.Object) || remoteJob.Object.GetDeletionTimestamp() != nil {
		return nil
	}
	counts, sent, has := r.sliceCounts(), r.copyPodSets(), remote.Counts(remoteJob.Object)
	named, job := remote.PrebuiltName(remoteJob.Object) == r.name.Name, w.Job.Job
	follows := job.Elastic != nil && ledger.SamePodSets(w.Spec, job.Spec) && !job.Spec.Misshapen()
	if len(sent) != len(counts) || len(has) != len(counts) || (named && !follows) {
		return nil
	}
	if !named && observe.RemoteWorkload(r.remoteWorkload.Object.(*v1beta2.Workload)).Finished != "" {
		return nil // the job has gone on to a later slice
	}
	for i := range counts {
		counts[i] = min(counts[i], sent[i].Count)
		if follows {
			counts[i] = min(counts[i], max(job.Spec.PodSets[i].Count, 0))
		}
		if named {
			counts[i] = min(counts[i], has[i])
		}
	}
	return counts
}

func (r *remoteObjects) copyPodSets() []v1beta2.PodSet {
	return r.remoteWorkload.Object.(*v1beta2.Workload).Spec.PodSets
}

// lowerCopy lowers a copy's counts to those of its slice, and to the pods that its job still has.
func (r *remoteObjects) lowerCopy() *apiwrite.Write {
	podSets, counts := slices.Clone(r.copyPodSets()), r.sliceCounts()
	if !jobs.MarkedElastic(r.remoteWorkload.Object) || len(podSets) != len(counts) {
		return nil
	}
	for _, remoteJob := range r.remoteJobs {
		if r.remoteCounts(remoteJob) == nil || remote.PrebuiltName(remoteJob.Object) != r.name.Name {
			return nil
		}
		needed := jobs.Of(remoteJob.Object).Progress().Needed
		for i, pods := range remote.Counts(remoteJob.Object) {
			if i < len(needed) {
				pods = max(pods, needed[i])
			}
			counts[i] = min(counts[i], pods)
		}
	}
	lower := false
	for i := range podSets {
		lower = lower || counts[i] < podSets[i].Count
		podSets[i].Count = min(podSets[i].Count, counts[i])
	}
	if !lower {
		return nil
	}
	type request struct {
		PodSets []v1beta2.PodSet `json:"podSets"`
	}
	return r.editCopy(fmt.Sprint(counts), patch.Spec(patch.Guard(r.remoteWorkload.Object), &request{podSets}))
}

// allowResize returns the write that has to precede a resize of the job, or nil. A Kueue worker
// ends a prebuilt Workload whose counts differ from its job's, unless it has a replacement's annotation.
func (r *remoteObjects) allowResize() *apiwrite.Write {
	if _, marked := r.remoteWorkload.Object.GetAnnotations()[api.SliceReplacementForAnnotation]; marked {
		return nil
	}
	metadata := patch.Guard(r.remoteWorkload.Object)
	metadata.Annotations = map[string]*string{api.SliceReplacementForAnnotation: new(""), api.ElasticJobAnnotation: new("true")}
	return r.editCopy("allow", patch.Metadata(metadata))
}

func (r *remoteObjects) editCopy(goal string, body any) *apiwrite.Write {
	return &apiwrite.Write{
		Class: apiwrite.ClassStart, Purpose: apiwrite.ForObject, Goal: goal, Verb: apiwrite.MergePatch, Target: r.name, Body: body,
		Doing: "resize the Workload on the worker, which needs the right to patch Workloads there",
	}
}

// resize returns the next write that brings a remote job to its slice's size, or nil.
func (r *remoteObjects) resize(original, remoteJob *cache.Object) *apiwrite.Write {
	write := r.resizeJob(original, remoteJob)
	if write == nil {
		return nil
	}
	if first := r.allowResize(); first != nil {
		return first
	}
	return write
}

// Message is CheckMessage, with what keeps an elastic job from its new size on its worker.
func (d Dispatch) Message(e v1beta2.AdmissionCheckState) string {
	w := d.Desired
	name := w.Dispatch().Worker
	worker, key := d.manager.worker(name), Key(w.Namespace, d.State.CopyName(w, name))
	if w.Elastic() == nil || worker == nil {
		return d.CheckMessage(e)
	}
	if w.ShouldRun() {
		if block := worker.Blockage(key, worker.For(key)...); block.Failed() {
			return explain.Clean(name+": "+block.Message, patch.MaxMessage)
		}
	} else if live := worker.LiveWorkload(w.Namespace, w.Name); live != nil && awaitsGrowth(w) {
		conditions := live.Object.(*v1beta2.Workload).Status.Conditions
		for _, step := range []string{api.ConditionQuotaReserved, api.ConditionAdmitted} {
			if c := meta.FindStatusCondition(conditions, step); c != nil && c.Status == metav1.ConditionFalse {
				return explain.Clean("Waiting for the job's worker to admit its new size. "+name+": "+c.Message, patch.MaxMessage)
			}
		}
	}
	return d.CheckMessage(e)
}
