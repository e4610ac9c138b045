package plan

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/ledger"
)

// objectWrite creates a Workload's object, or brings its spec and metadata up
// to date.
func (u *unit) objectWrite() *Write {
	w := u.w
	switch {
	case w.Ended():
		return nil
	case u.live == nil:
		return u.create()
	case u.object.DeletionTimestamp != nil:
		return nil
	case w.Deactivating && !u.seen.Inactive:
		return u.deactivate()
	case w.Reprioritized && (u.seen.Priority != w.Priority || u.seen.Class != w.Class):
		return u.reprioritize()
	case u.job.over():
		return nil
	case !w.Generated && w.MultiPod:
		return nil // its pods become its owners
	case !w.Generated:
		return u.takeOver()
	case u.seen.Status.Admission == nil && !ledger.SameRequest(w.Spec, u.seen.Spec):
		return u.rewrite()
	case u.seen.Spec != nil && u.seen.Spec.GatedBy != "" && u.seen.Spec.GatedBy != w.Spec.GatedBy:
		return u.ungate()
	}
	return nil
}

// buildable reports whether the live job is what the Workload was decided on.
func (u *unit) buildable() bool {
	return !u.job.over() && ledger.CleanlySuspended(u.job.now) && ledger.SameRequest(u.w.Spec, u.job.now.Spec)
}

// recovered reports whether the job was adopted while it ran, so that it is all there is to build from.
func (u *unit) recovered() bool {
	return !u.job.over() && u.w.Adopted && u.w.Generated && u.State.Running(u.w, u.job.now) && len(u.job.PodSets()) > 0
}

func (u *unit) objectClass() Class {
	if line := u.w.Bucket; u.w.KeepsQuota() || (line != nil && line.Wait != nil && line.Wait.Cause == events.WaitObject) {
		return ClassStart
	}
	return ClassWorkload
}

func (u *unit) create() *Write {
	w, j := u.w, u.job
	if w.ObjectUID != "" || (!u.buildable() && !u.recovered()) {
		return nil
	}
	object := &v1beta2.Workload{
		TypeMeta: workloadType,
		ObjectMeta: metav1.ObjectMeta{
			Namespace: w.Namespace, Name: w.Name, Finalizers: []string{api.InUseFinalizer},
			Labels: map[string]string{}, Annotations: map[string]string{},
			OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(j, j.GVK())},
		},
		Spec: v1beta2.WorkloadSpec{
			PodSets: u.podSets(), QueueName: w.Spec.Queue, MaximumExecutionTimeSeconds: positive(w.Spec.MaxSeconds),
			Priority: new(w.Priority), PriorityClassRef: classRef(w.Class),
		},
	}
	for _, key := range u.State.Config.LabelsToCopy {
		if value, found := j.GetLabels()[key]; found {
			object.Labels[key] = value
		}
	}
	object.Labels[api.JobUIDLabel] = string(j.GetUID())
	for key, value := range j.GetAnnotations() {
		if strings.HasPrefix(key, api.ProvReqAnnotationPrefix) {
			object.Annotations[key] = value
		}
	}
	if w.MultiPod {
		j.mark(&object.ObjectMeta)
	}
	if w.Spec.GatedBy != "" {
		object.Annotations[api.AdmissionGatedByAnnotation] = w.Spec.GatedBy
	}
	return &Write{
		Class: u.objectClass(), Purpose: ForObject, Doing: "create the job's Workload",
		Verb: Create, Target: Ref{events.KindWorkload, w.Namespace, w.Name}, Body: object,
		Events: routine(j.events("CreatedWorkload", "Created Workload "+w.Namespace+"/"+w.Name)),
	}
}

// podSets leaves out requests for placement while nothing checks or heeds them.
func (u *unit) podSets() []v1beta2.PodSet {
	podSets := u.job.PodSets()
	if u.recovered() {
		podSets = slices.Clone(podSets)
		for i := range podSets {
			podSets[i].Template = jobs.Stripped(podSets[i].Template)
			if at := u.w.PodSet(podSets[i].Name); at >= 0 {
				podSets[i].Count = u.w.Spec.PodSets[at].Count
			}
		}
	}
	if u.State.Config.NoTopology {
		podSets = slices.Clone(podSets)
		for i := range podSets {
			podSets[i].TopologyRequest = nil
		}
	}
	return podSets
}

var workloadType = metav1.TypeMeta{APIVersion: v1beta2.GroupVersion.String(), Kind: "Workload"}

func positive(n int32) *int32 {
	if n <= 0 {
		return nil
	}
	return &n
}

func classRef(class events.Class) *v1beta2.PriorityClassRef {
	switch class.Kind {
	case events.KindWorkloadPriorityClass:
		return &v1beta2.PriorityClassRef{Group: v1beta2.WorkloadPriorityClassGroup, Kind: v1beta2.WorkloadPriorityClassKind, Name: class.Name}
	case events.KindPriorityClass:
		return &v1beta2.PriorityClassRef{Group: v1beta2.PodPriorityClassGroup, Kind: v1beta2.PodPriorityClassKind, Name: class.Name}
	}
	return nil
}

func (u *unit) edit(doing string, body any, took func(*events.Workload) bool) *Write {
	return &Write{
		Class: u.objectClass(), Purpose: ForObject, Doing: doing, Verb: MergePatch, Target: u.live.Ref(), Body: body,
		Took: func(reply *Live) bool { return took(u.fact(reply).Workload) },
	}
}

func (u *unit) deactivate() *Write {
	type activity struct {
		Active bool `json:"active"`
	}
	body := patch[activity, none]{Metadata: guard(u.object), Spec: &activity{}}
	write := u.edit("deactivate the Workload", body, func(o *events.Workload) bool { return o.Inactive })
	write.Class = ClassStart // the stop comes after it
	switch cause := u.w.DeactivationCause; cause {
	case events.ExecutionTimeExceeded:
		write.Events = u.events(true, cause, explain.Deactivation(u.w, cause))
	case events.RejectedByCheck:
		message := explain.Deactivation(u.w, cause)
		if e := findEntry(u.object.Status.AdmissionChecks, u.w.RejectedBy); e != nil && e.State == v1beta2.CheckStateRejected && e.Message != "" {
			message += ": " + e.Message
		}
		write.Events = u.events(true, "AdmissionCheckRejected", message)
	}
	return write
}

type priority struct {
	Value int32                     `json:"priority"`
	Class *v1beta2.PriorityClassRef `json:"priorityClassRef"`
}

func (u *unit) reprioritize() *Write {
	value, class := u.w.Priority, u.w.Class
	body := patch[priority, none]{Metadata: guard(u.object), Spec: &priority{value, classRef(class)}}
	return u.edit("update the Workload's priority", body, func(o *events.Workload) bool { return o.Priority == value && o.Class == class })
}

// rewrite keeps a waiting Workload's age and activity through an edit of its job.
func (u *unit) rewrite() *Write {
	type request struct {
		PodSets    []v1beta2.PodSet `json:"podSets"`
		Queue      *string          `json:"queueName"`
		MaxSeconds *int32           `json:"maximumExecutionTimeSeconds"`
	}
	if !u.buildable() {
		return nil
	}
	spec := u.w.Spec
	body := patch[request, none]{Metadata: guard(u.object), Spec: &request{u.podSets(), nonEmpty(spec.Queue), positive(spec.MaxSeconds)}}
	write := u.edit("update the Workload to match its job", body, func(o *events.Workload) bool { return ledger.SameRequest(spec, o.Spec) })
	write.Events = u.job.events("UpdatedWorkload", "Updated Workload "+u.w.Name+" to match the job")
	return write
}

func nonEmpty(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

func (u *unit) ungate() *Write {
	gates, metadata := u.w.Spec.GatedBy, guard(u.object)
	metadata.Annotations = map[string]*string{api.AdmissionGatedByAnnotation: nonEmpty(gates)}
	return u.edit("lift the Workload's admission gate", patch[none, none]{Metadata: metadata},
		func(o *events.Workload) bool { return o.Spec != nil && o.Spec.GatedBy == gates })
}

// takeOver makes a job the controller of its prebuilt Workload. One that has
// the label and no controller was orphaned, and is not taken back.
func (u *unit) takeOver() *Write {
	uid := string(u.job.GetUID())
	if u.object.Labels[api.JobUIDLabel] == uid {
		return nil
	}
	metadata := guard(u.object)
	metadata.Labels = map[string]string{api.JobUIDLabel: uid}
	if metav1.GetControllerOfNoCopy(u.object) == nil {
		refs := slices.DeleteFunc(slices.Clone(u.object.OwnerReferences), func(ref metav1.OwnerReference) bool { return ref.UID == u.job.GetUID() })
		metadata.OwnerReferences = new(append(refs, *metav1.NewControllerRef(u.job, u.job.GVK())))
	}
	write := u.edit("make the job its Workload's owner", patch[none, none]{Metadata: metadata}, nil)
	write.Took = func(reply *Live) bool { return reply.Object.GetLabels()[api.JobUIDLabel] == uid }
	return write
}

// removal lets the object of a Workload that has ended go, once its job needs
// nothing more from it.
func (u *unit) removal(status *Write) *Write {
	w := u.w
	if u.live == nil || !w.Ended() || w.Charged() || !u.State.Restored(w) {
		return nil
	}
	if w.Discarded == "" && status != nil && u.Failure(UnitOf(w), status) == nil {
		return nil // it shows that it finished first
	}
	if write := finalize(u.live, false, ClassWorkload); write != nil || w.Discarded == "" || u.object.DeletionTimestamp != nil {
		return write
	}
	write := deletion(u.live, ForFinalizer, "delete the Workload")
	if w.Discarded == events.DiscardExpired {
		write.Events = u.events(false, "Deleted", explain.Discard(w.Discarded))
	} else {
		write.Events = u.job.events("DeletedWorkload", "Deleted Workload "+w.Name+": "+explain.Discard(w.Discarded))
	}
	return write
}
