package plan

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/jobs/remote"
	"github.com/docket-queue/docket/internal/ledger"
)

// wedgedAfter, in milliseconds, is how long a worker gets to release a copy that it
// has evicted before its admission. Docket does so at once, and Kueue never.
const wedgedAfter = 10_000

func (t *site) wedged(state *events.RemoteWorkload) bool {
	evicted := meta.FindStatusCondition(t.copy.Object.(*v1beta2.Workload).Status.Conditions, api.ConditionEvicted)
	if !state.Reserved || evicted == nil || evicted.Status != metav1.ConditionTrue {
		return false
	}
	due := events.TimeOf(evicted.LastTransitionTime.Time) + wedgedAfter
	if due > t.Now {
		t.Wake(SiteOf(t.name.Namespace, t.name.Name), due)
	}
	return due <= t.Now
}

// differs reports whether someone has edited the copy to ask for something else.
func (t *site) differs() bool {
	spec := t.fact(t.copy).Workload.Spec
	same := func(a, b events.PodSet) bool { return a.Name == b.Name && a.Count == b.Count }
	if spec == nil || spec.Queue != t.w.Spec.Queue {
		return true
	}
	for i := range min(len(spec.PodSets), len(t.w.Spec.PodSets)) {
		if !t.w.MultiPod && !ledger.SameContent(spec, t.w.Spec, i) {
			return true
		}
	}
	rest := remaining(t.w, t.w.Spec.PodSets, func(p *events.PodSet) *int32 { return &p.Count })
	return !slices.EqualFunc(spec.PodSets, t.w.Spec.PodSets, same) && !slices.EqualFunc(spec.PodSets, rest, same)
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

func (t *site) createCopy() *Write {
	original := t.original.Object.(*v1beta2.Workload)
	marks := remote.Marks{Origin: t.State.Config.MultiKueue.Origin, Worker: t.worker, Attempt: t.State.AttemptStamp(t.w)}
	spec := original.Spec
	spec.PodSets = remaining(t.w, spec.PodSets, func(p *v1beta2.PodSet) *int32 { return &p.Count })
	return t.create(ForObject, t.name, &v1beta2.Workload{TypeMeta: workloadType, ObjectMeta: remote.Meta(original, marks), Spec: spec}, marks)
}

// confirm notes on the copy that the job of an external kind is there, since
// nothing on the worker need ever bind the two.
func (t *site) confirm(state *events.RemoteWorkload) *Write {
	if job := t.State.JobToDispatch(t.w); state.HasJob || job == nil || !t.State.External(job.Kind) || len(t.clones) == 0 {
		return nil
	}
	metadata := guard(t.copy.Object)
	metadata.Annotations = map[string]*string{api.JobSentAnnotation: new("true")}
	return &Write{
		Class: ClassStart, Purpose: ForCondition, Goal: string(t.copy.UID()), Doing: "mark the Workload on the worker", Verb: MergePatch, Target: t.name,
		Body: patch[none, none]{Metadata: metadata},
	}
}

func (t *site) reprioritize() *Write {
	have, w := t.fact(t.copy).Workload, t.w
	if (have.Priority == w.Priority && have.Class == w.Class) || w.Class.Kind != events.KindWorkloadPriorityClass {
		return nil
	}
	return &Write{
		Class: ClassWorkload, Purpose: ForStatus, Goal: fmt.Sprint(w.Priority, w.Class), Doing: "update the priority on the worker", Verb: MergePatch, Target: t.name,
		Body: patch[priority, none]{Metadata: guard(t.copy.Object), Spec: &priority{w.Priority, classRef(w.Class)}},
	}
}

// recall asks the worker to stop the job, and not to admit it again.
func (t *site) recall(state *events.RemoteWorkload) *Write {
	object := t.copy.Object.(*v1beta2.Workload)
	conditions := slices.Clone(object.Status.Conditions)
	if t.fact(t.copy).Workload.Inactive || state.Finished != "" || !state.HasJob || meta.IsStatusConditionTrue(conditions, api.ConditionDeactivationTarget) {
		return nil
	}
	meta.SetStatusCondition(&conditions, metav1.Condition{
		Type: api.ConditionDeactivationTarget, Status: metav1.ConditionTrue, Reason: "EvictedOnManagerCluster",
		Message: "The Workload has lost its quota on the manager", LastTransitionTime: timeOf(t.Now),
	})
	return &Write{
		Class: ClassStart, Purpose: ForCondition, Goal: string(object.UID), Doing: "stop the job on the worker", Verb: MergePatch, Target: t.name, Status: true,
		Body: patch[none, conditionsOnly]{Metadata: guard(object), Status: &conditionsOnly{conditions}},
	}
}
