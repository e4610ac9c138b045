package workloads

import (
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/jobs/podgroup"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/observe"
	"github.com/docket-queue/docket/internal/plan/patch"
	"github.com/docket-queue/docket/internal/plan/reconcile"
)

// specAgrees reports whether the object asks for what the Workload was given.
func (r *Reconciler) specAgrees() bool {
	w := r.Desired
	if w.Admission() == nil || w.Ended() || w.Shown() && r.Observed.Status.Admission != nil {
		return true
	}
	if r.replaced != nil {
		return ledger.SameWork(w.Spec, r.Observed.Spec)
	}
	if r.Job == nil {
		return ledger.SameRequest(w.Spec, r.Observed.Spec)
	}
	return r.State.Describes(w, r.Job.Observed, r.Observed.Spec)
}

// objectWrite creates a Workload's object, or brings its spec and metadata up
// to date.
func (r *Reconciler) objectWrite() *apiwrite.Write {
	w := r.Desired
	switch {
	case w.Ended():
		return nil
	case r.Live == nil && r.replaced != nil:
		return r.createReplacement()
	case r.Live == nil:
		return r.create()
	case r.Object.DeletionTimestamp != nil:
		return nil
	case w.Deactivating() && !r.Observed.Inactive:
		return r.deactivate()
	case w.Reprioritized() && (r.Observed.Priority != w.Priority || r.Observed.Class != w.Class):
		return r.reprioritize()
	case r.replaced != nil:
		return r.replacementWrite()
	case r.Job.Gone():
		return nil
	case !w.Generated && w.MultiPod:
		return nil // its pods become its owners
	case !w.Generated:
		return r.takeOver()
	case r.outgrown() || r.misSized():
		return r.setCounts()
	case r.Observed.Status.Admission == nil && !w.Requests(r.Observed.Spec):
		return r.rewrite()
	case r.Observed.Spec != nil && r.Observed.Spec.GatedBy != "" && r.Observed.Spec.GatedBy != w.Spec.GatedBy:
		return r.liftAdmissionGate()
	}
	return nil
}

// buildable reports whether the live job is what the Workload was decided on.
func (r *Reconciler) buildable() bool {
	return !r.Job.Gone() && ledger.CleanlySuspended(r.Job.Observed) && r.Desired.MatchesJob(r.Job.Observed)
}

// recovered reports whether the job was adopted while it ran, so that it is all there is to build from.
func (r *Reconciler) recovered() bool {
	return !r.Job.Gone() && r.Desired.Adopted() && r.Desired.Generated && r.State.Running(r.Desired, r.Job.Observed) &&
		len(r.Job.PodSets()) > 0
}

func (r *Reconciler) objectClass() apiwrite.Class {
	if bucket := r.Desired.Bucket; r.Desired.KeepsQuota() ||
		(bucket != nil && bucket.Wait != nil && bucket.Wait.Cause == events.WaitObject) {
		return apiwrite.ClassStart
	}
	return apiwrite.ClassWorkload
}

func (r *Reconciler) create() *apiwrite.Write {
	if r.Desired.ObjectUID != "" || (!r.buildable() && !r.recovered()) {
		return nil
	}
	annotations := map[string]string{}
	r.markSlice(annotations)
	return r.creation(r.Job, r.podSets(), annotations)
}

func (r *Reconciler) creation(j *reconcile.Job, podSets []v1beta2.PodSet, annotations map[string]string) *apiwrite.Write {
	w := r.Desired
	object := &v1beta2.Workload{
		TypeMeta: reconcile.WorkloadType,
		ObjectMeta: metav1.ObjectMeta{
			Namespace: w.Namespace, Name: w.Name, Finalizers: []string{api.InUseFinalizer},
			Labels: map[string]string{}, Annotations: annotations,
			OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(j, j.GVK())},
		},
		Spec: v1beta2.WorkloadSpec{
			PodSets: podSets, QueueName: w.Spec.Queue, MaximumExecutionTimeSeconds: positive(w.Spec.MaxSeconds),
			Priority: new(w.Priority), PriorityClassRef: patch.ClassRef(w.Class),
		},
	}
	for _, key := range r.State.Config.LabelsToCopy {
		if value, found := j.CopiedLabels()[key]; found {
			object.Labels[key] = value
		}
	}
	copyMetricSources(&object.ObjectMeta, j, r.State.Config.Metrics.Custom)
	object.Labels[api.JobUIDLabel] = podgroup.JobUID(j)
	for key, value := range j.GetAnnotations() {
		if strings.HasPrefix(key, api.ProvReqAnnotationPrefix) {
			object.Annotations[key] = value
		}
	}
	if w.MultiPod {
		j.MarkWorkload(&object.ObjectMeta)
	}
	if r.replaced != nil {
		inherit(object, r.replaced.Object)
	}
	if user := cmp.Or(w.User(), j.GetAnnotations()[api.UserAnnotation]); user != "" { // a log of format 1 lacks it
		object.Annotations[api.UserAnnotation] = user
	}
	if w.Spec.GatedBy != "" {
		object.Annotations[api.AdmissionGatedByAnnotation] = w.Spec.GatedBy
	}
	return &apiwrite.Write{
		Class: r.objectClass(), Purpose: apiwrite.ForObject, Doing: "create the job's Workload",
		Verb: apiwrite.Create, Target: apiwrite.Ref{Kind: events.KindWorkload, Namespace: w.Namespace, Name: w.Name}, Body: object,
		Events: routine(j.Events("CreatedWorkload", "Created Workload "+w.Namespace+"/"+w.Name)),
	}
}

// podSets leaves out requests for placement while nothing checks or heeds them.
func (r *Reconciler) podSets() []v1beta2.PodSet {
	podSets := r.Job.PodSets()
	if r.recovered() {
		podSets = slices.Clone(podSets)
		for i := range podSets {
			podSets[i].Template = jobs.Stripped(podSets[i].Template)
			if at := r.Desired.PodSet(podSets[i].Name); at >= 0 {
				podSets[i].Count = r.Desired.Spec.PodSets[at].Count
			}
		}
	} else if r.Desired.ComesBack() {
		podSets = r.withCounts(podSets)
	}
	if r.State.Config.NoTopology {
		podSets = slices.Clone(podSets)
		for i := range podSets {
			podSets[i].TopologyRequest = nil
		}
	}
	return podSets
}

func positive(n int32) *int32 {
	if n <= 0 {
		return nil
	}
	return &n
}

// Edit returns a merge patch of the Workload's object. took reports whether a reply shows it.
func (r *Reconciler) Edit(doing string, body any, took func(*events.Workload) bool) *apiwrite.Write {
	return &apiwrite.Write{
		Class: r.objectClass(), Purpose: apiwrite.ForObject, Doing: doing, Verb: apiwrite.MergePatch, Target: r.Live.Ref(), Body: body,
		Took: func(reply observe.Seen) bool { return took(r.Observer().Object(reply).Workload) },
	}
}

func (r *Reconciler) deactivate() *apiwrite.Write {
	type activity struct {
		Active bool `json:"active"`
	}
	body := patch.Spec(patch.Guard(r.Object), &activity{})
	write := r.Edit("deactivate the Workload", body, func(o *events.Workload) bool { return o.Inactive })
	write.Class = apiwrite.ClassStart // the stop comes after it
	switch cause := r.Desired.DeactivationCause(); cause {
	case events.ExecutionTimeExceeded:
		write.Events = r.Events(true, cause, explain.Deactivation(r.Desired, cause))
	case events.RejectedByCheck:
		message := explain.Deactivation(r.Desired, cause)
		if e := findCheck(
			r.Object.Status.AdmissionChecks,
			r.Desired.RejectedBy(),
		); e != nil && e.State == v1beta2.CheckStateRejected &&
			e.Message != "" {
			message += ": " + e.Message
		}
		write.Events = r.Events(true, "AdmissionCheckRejected", message)
	}
	return write
}

func (r *Reconciler) reprioritize() *apiwrite.Write {
	value, class := r.Desired.Priority, r.Desired.Class
	body := patch.Spec(patch.Guard(r.Object), &patch.PrioritySpec{Value: value, Class: patch.ClassRef(class)})
	return r.Edit("update the Workload's priority", body, func(o *events.Workload) bool { return o.Priority == value && o.Class == class })
}

// rewrite keeps a waiting Workload's age and activity through an edit of its job.
func (r *Reconciler) rewrite() *apiwrite.Write {
	if !r.buildable() {
		return nil
	}
	if r.Desired.ComesBack() {
		return r.rewriteWith(r.podSets(), ledger.SameRecounted)
	}
	return r.rewriteWith(r.podSets(), ledger.SameRequest)
}

func (r *Reconciler) rewriteWith(podSets []v1beta2.PodSet, same func(a, b *events.Spec) bool) *apiwrite.Write {
	type request struct {
		PodSets    []v1beta2.PodSet `json:"podSets"`
		Queue      *string          `json:"queueName"`
		MaxSeconds *int32           `json:"maximumExecutionTimeSeconds"`
	}
	spec := r.Desired.Spec
	body := patch.Spec(patch.Guard(r.Object), &request{podSets, nonEmpty(spec.Queue), positive(spec.MaxSeconds)})
	write := r.Edit("update the Workload to match its job", body, func(o *events.Workload) bool { return same(spec, o.Spec) })
	write.Events = r.Job.Events("UpdatedWorkload", "Updated Workload "+r.Desired.Name+" to match the job")
	return write
}

func nonEmpty(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

func (r *Reconciler) liftAdmissionGate() *apiwrite.Write {
	gates, metadata := r.Desired.Spec.GatedBy, patch.Guard(r.Object)
	metadata.Annotations = map[string]*string{api.AdmissionGatedByAnnotation: nonEmpty(gates)}
	return r.Edit("lift the Workload's admission gate", patch.Metadata(metadata),
		func(o *events.Workload) bool { return o.Spec != nil && o.Spec.GatedBy == gates })
}

// takeOver makes a job the controller of its prebuilt Workload. One that has
// the label and no controller was orphaned, and is not taken back.
func (r *Reconciler) takeOver() *apiwrite.Write {
	uid := string(r.Job.GetUID())
	if r.Object.Labels[api.JobUIDLabel] == uid {
		return nil
	}
	metadata := patch.Guard(r.Object)
	metadata.Labels = map[string]string{api.JobUIDLabel: uid}
	if metav1.GetControllerOfNoCopy(r.Object) == nil {
		refs := slices.DeleteFunc(
			slices.Clone(r.Object.OwnerReferences),
			func(ref metav1.OwnerReference) bool { return ref.UID == r.Job.GetUID() },
		)
		metadata.OwnerReferences = new(append(refs, *metav1.NewControllerRef(r.Job, r.Job.GVK())))
	}
	write := r.Edit("make the job its Workload's owner", patch.Metadata(metadata), nil)
	write.Took = func(reply observe.Seen) bool { return reply.Object.GetLabels()[api.JobUIDLabel] == uid }
	return write
}

// Removal lets the object of a Workload that has ended go, once its job needs
// nothing more from it.
func (r *Reconciler) Removal(status *apiwrite.Write) *apiwrite.Write {
	w := r.Desired
	if r.Live == nil || !w.Ended() || w.Charged() || !r.State.Restored(w) {
		return nil
	}
	if w.Discarded() == "" && status != nil && r.Failure(r.Key(), status) == nil {
		return nil // it shows that it finished first
	}
	if write := patch.InUseFinalizer(
		r.Live,
		false,
		apiwrite.ClassWorkload,
	); write != nil || w.Discarded() == "" ||
		r.Object.DeletionTimestamp != nil {
		return write
	}
	write := patch.Delete(r.Live, apiwrite.ForFinalizer, "delete the Workload")
	if w.Discarded() == events.DiscardExpired {
		write.Events = r.Events(false, "Deleted", explain.Discard(w.Discarded()))
	} else {
		write.Events = r.owner().Events("DeletedWorkload", "Deleted Workload "+w.Name+": "+explain.Discard(w.Discarded()))
	}
	return write
}

// owner returns the Workload's job or, for a stray Workload that no job has taken, the job that it names as its owner. It may be nil.
func (r *Reconciler) owner() *reconcile.Job {
	ref := r.Observe(r.Live).Owner
	if r.Job != nil || ref == nil {
		return r.Job
	}
	switch o := r.State.Objects[ref.UID]; {
	case o == nil || o.Job == nil || o.Namespace != r.Desired.Namespace:
		return nil
	case o.Job.PodGroup != nil:
		return r.LivePodGroup(o)
	default:
		return r.LiveJob(o)
	}
}
