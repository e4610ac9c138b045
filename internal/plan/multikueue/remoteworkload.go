package multikueue

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/jobs/remote"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/plan/patch"
	"github.com/docket-queue/docket/internal/plan/reconcile"
)

// releaseTimeout is how long a worker gets to release a remote Workload that it
// has evicted before its admission. Docket does so at once, and Kueue never.
const releaseTimeout = 10 * events.Second

func (r *remoteObjects) stuckEvicted(state *events.RemoteWorkload) bool {
	evicted := meta.FindStatusCondition(r.remoteWorkload.Object.(*v1beta2.Workload).Status.Conditions, api.ConditionEvicted)
	if !state.Reserved || evicted == nil || evicted.Status != metav1.ConditionTrue {
		return false
	}
	due := events.TimeOf(evicted.LastTransitionTime.Time).Add(releaseTimeout)
	if due > r.Now {
		r.Wake(Key(r.name.Namespace, r.name.Name), due)
	}
	return due <= r.Now
}

// differs reports whether someone has edited the remote Workload to ask for something else.
func (r *remoteObjects) differs() bool {
	spec := r.Observe(r.remoteWorkload).Workload.Spec
	// A slice's counts follow by an edit.
	slice := jobs.MarkedElastic(r.remoteWorkload.Object) && (r.desired.Remote() || undecided(r.desired, r.worker))
	same := func(a, b events.PodSet) bool { return a.Name == b.Name && (a.Count == b.Count || slice) }
	if spec == nil || spec.Queue != r.desired.Spec.Queue {
		return true
	}
	for i := range min(len(spec.PodSets), len(r.desired.Spec.PodSets)) {
		if !r.desired.MultiPod && !ledger.SameContent(spec, r.desired.Spec, i) {
			return true
		}
	}
	rest := remaining(r.desired, r.desired.Spec.PodSets, func(p *events.PodSet) *int32 { return &p.Count })
	return !slices.EqualFunc(spec.PodSets, r.desired.Spec.PodSets, same) && !slices.EqualFunc(spec.PodSets, rest, same)
}

// remaining leaves out a group's pods that have succeeded in earlier attempts.
// They are not sent again, and the worker would wait for them.
func remaining[PodSet any](w *ledger.Workload, podSets []PodSet, count func(*PodSet) *int32) (rest []PodSet) {
	if !w.Replaceable() || len(podSets) != len(w.Spec.PodSets) {
		return podSets
	}
	for i, podSet := range podSets {
		if n := w.AdmittedCount(i); n > 0 {
			*count(&podSet) = n
			rest = append(rest, podSet)
		}
	}
	return rest
}

func (r *remoteObjects) createWorkload() *apiwrite.Write {
	original := r.original.Object.(*v1beta2.Workload)
	marks := remote.Marks{Origin: r.State.Config.MultiKueue.Origin, Worker: r.worker, Attempt: r.State.AttemptStamp(r.desired)}
	spec := original.Spec
	spec.PreemptionGates = r.preemptionGates()
	spec.PodSets = remaining(r.desired, spec.PodSets, func(p *v1beta2.PodSet) *int32 { return &p.Count })
	object := &v1beta2.Workload{TypeMeta: reconcile.WorkloadType, ObjectMeta: remote.Meta(original, marks), Spec: spec}
	r.setBoost(object.Annotations)
	r.markSlice(object)
	return r.create(apiwrite.ForObject, r.name, object, marks)
}

// markJobSent notes on the remote Workload that the job of an external kind is there, since
// nothing on the worker need ever bind the two.
func (r *remoteObjects) markJobSent(state *events.RemoteWorkload) *apiwrite.Write {
	if job := r.State.JobToDispatch(r.desired); state.HasJob || job == nil || !r.State.External(job.Kind) || len(r.remoteJobs) == 0 {
		return nil
	}
	metadata := patch.Guard(r.remoteWorkload.Object)
	metadata.Annotations = map[string]*string{api.JobSentAnnotation: new("true")}
	return &apiwrite.Write{
		Class:   apiwrite.ClassStart,
		Purpose: apiwrite.ForCondition,
		Goal:    string(r.remoteWorkload.UID()),
		Doing:   "mark the Workload on the worker",
		Verb:    apiwrite.MergePatch,
		Target:  r.name,
		Body:    patch.Metadata(metadata),
	}
}

func (r *remoteObjects) reprioritize() *apiwrite.Write {
	have, w := r.Observe(r.remoteWorkload).Workload, r.desired
	if (have.Priority == w.Priority && have.Class == w.Class) || w.Class.Kind != events.KindWorkloadPriorityClass {
		return nil
	}
	return &apiwrite.Write{
		Class:   apiwrite.ClassWorkload,
		Purpose: apiwrite.ForStatus,
		Goal:    fmt.Sprint(w.Priority, w.Class),
		Doing:   "update the priority on the worker",
		Verb:    apiwrite.MergePatch,
		Target:  r.name,
		Body:    patch.Spec(patch.Guard(r.remoteWorkload.Object), &patch.PrioritySpec{Value: w.Priority, Class: patch.ClassRef(w.Class)}),
	}
}

// deactivate asks the worker to stop the job, and not to admit it again.
func (r *remoteObjects) deactivate(state *events.RemoteWorkload) *apiwrite.Write {
	object := r.remoteWorkload.Object.(*v1beta2.Workload)
	conditions := slices.Clone(object.Status.Conditions)
	if r.Observe(r.remoteWorkload).Workload.Inactive || state.Finished != "" || !state.HasJob ||
		meta.IsStatusConditionTrue(conditions, api.ConditionDeactivationTarget) {
		return nil
	}
	meta.SetStatusCondition(&conditions, metav1.Condition{
		Type: api.ConditionDeactivationTarget, Status: metav1.ConditionTrue, Reason: "EvictedOnManagerCluster",
		Message: "The Workload has lost its quota on the manager", LastTransitionTime: patch.Time(r.Now),
	})
	return &apiwrite.Write{
		Class:   apiwrite.ClassStart,
		Purpose: apiwrite.ForCondition,
		Goal:    string(object.UID),
		Doing:   "stop the job on the worker",
		Verb:    apiwrite.MergePatch,
		Target:  r.name,
		Status:  true,
		Body:    patch.Status(patch.Guard(object), &patch.Conditions{Conditions: conditions}),
	}
}
