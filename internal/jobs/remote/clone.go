// Package remote makes the job that a worker cluster runs from the manager's,
// and the manager's status from the worker's.
package remote

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/jobs/framework"
	"github.com/docket-queue/docket/internal/jobs/podgroup"
)

// generationAnnotation is the generation of the original that an object follows.
const generationAnnotation = "docket-queue.github.io/origin-generation"

// versionAnnotation is a resourceVersion at which a pod's original existed.
const versionAnnotation = "docket-queue.github.io/origin-version"

// OriginVersion returns a resourceVersion at which a remote pod's original existed, or "".
func OriginVersion(pod metav1.Object) string { return pod.GetAnnotations()[versionAnnotation] }

// Source is a job, a pod or a set. A custom resource needs its JSON.
type Source struct {
	// NoSpecSync keeps an edit of a RayService's serveConfigV2 from its clone.
	NoSpecSync bool

	metav1.Object
	Raw []byte
}

// Marks tie an object on a worker to its manager.
type Marks struct {
	Origin, Worker, Workload string
	Attempt                  events.Stamp
	// Pods is the size of a group on the worker, or 0 if it is the original's.
	// Pods that have succeeded in an earlier attempt are not sent again.
	Pods int32
	// NameInLabel is that of the configuration.
	NameInLabel bool
}

// Meta returns the metadata of an object's copy, which has no owners or finalizers.
func Meta(o metav1.Object, marks Marks) metav1.ObjectMeta {
	meta := metav1.ObjectMeta{Namespace: o.GetNamespace(), Name: o.GetName(), Labels: map[string]string{}, Annotations: map[string]string{}}
	maps.Copy(meta.Labels, o.GetLabels())
	maps.Copy(meta.Annotations, o.GetAnnotations())
	for _, key := range []string{api.JobUIDLabel, api.PrebuiltWorkloadKey} {
		delete(meta.Labels, key)
	}
	for _, key := range []string{
		jobs.StampAnnotation, jobs.RecordAnnotation, jobs.GrowthAnnotation, jobs.StopAtAnnotation, jobs.OriginStopAtAnnotation,
		api.StoppingAnnotation, api.AncestorAnnotation, corev1.LastAppliedConfigAnnotation,
	} {
		delete(meta.Annotations, key)
	}
	meta.Labels[api.OriginLabel], meta.Annotations[jobs.AttemptAnnotation] = marks.Origin, jobs.FormatStamp(marks.Attempt)
	meta.Annotations[api.WorkerAnnotation] = marks.Worker
	return meta
}

// Clone returns the object to create on a worker, or nil if its JSON is missing.
// It is suspended or gated, so only the worker's own admission starts it.
func Clone(source Source, marks Marks) any {
	meta := Meta(source, marks)
	meta.Annotations[api.OriginUIDAnnotation] = string(source.GetUID())
	jobs.SetWorkloadName(meta.Labels, meta.Annotations, api.PrebuiltWorkloadKey, marks.Workload, marks.NameInLabel)
	if forwarded(source) != nil {
		meta.Annotations[generationAnnotation] = strconv.FormatInt(source.GetGeneration(), 10)
	}
	switch o := source.Object.(type) {
	case *batchv1.Job:
		return cloneJob(o, meta)
	case *corev1.Pod:
		meta.Annotations[versionAnnotation] = o.ResourceVersion
		if _, grouped := meta.Annotations[api.GroupTotalAnnotation]; grouped && marks.Pods > 0 {
			meta.Annotations[api.GroupTotalAnnotation] = strconv.Itoa(int(marks.Pods))
		}
		pod := &corev1.Pod{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: podgroup.PodGVK.Kind}, ObjectMeta: meta, Spec: o.Spec}
		pod.Spec.Priority, pod.Spec.PreemptionPolicy = nil, nil // the worker's API server derives them
		return pod
	case *appsv1.StatefulSet:
		return &appsv1.StatefulSet{
			TypeMeta:   metav1.TypeMeta{APIVersion: "apps/v1", Kind: podgroup.StatefulSetGVK.Kind},
			ObjectMeta: meta,
			Spec:       o.Spec,
		}
	case *podgroup.LeaderWorkerSet:
		delete(meta.Annotations, api.PrebuiltWorkloadKey) // it has one for each replica
		delete(meta.Labels, api.PrebuiltWorkloadKey)
	}
	return cloneCustom(source, meta)
}

func cloneJob(o *batchv1.Job, meta metav1.ObjectMeta) *batchv1.Job {
	job := &batchv1.Job{TypeMeta: metav1.TypeMeta{APIVersion: "batch/v1", Kind: "Job"}, ObjectMeta: meta, Spec: o.Spec}
	// With a time to live, it could go before its result was read.
	job.Spec.ManagedBy, job.Spec.TTLSecondsAfterFinished, job.Spec.Suspend = nil, nil, new(true)
	if job.Spec.ManualSelector == nil || !*job.Spec.ManualSelector {
		job.Spec.Selector, job.Spec.Template.Labels = nil, maps.Clone(o.Spec.Template.Labels)
		maps.DeleteFunc(job.Spec.Template.Labels, func(key, _ string) bool {
			return jobs.ControllerLabel(key) && key != batchv1.JobNameLabel
		})
	}
	return job
}

func cloneCustom(source Source, meta metav1.ObjectMeta) any {
	fields := fieldsOf(source)
	if fields == nil {
		return nil
	}
	delete(fields, "status")
	if o, ok := source.Object.(*framework.Object); ok {
		managedBy, suspend := o.Paths()
		unstructured.RemoveNestedField(fields, strings.Split(string(managedBy), ".")...)
		if suspend != "" && !strings.Contains(string(suspend), "[") {
			_ = unstructured.SetNestedField(
				fields,
				true,
				strings.Split(string(suspend), ".")...) // or else it is misshapen, and never dispatched
		}
		if patches, found, _ := unstructured.NestedSlice(fields, "spec", "runtimePatches"); found && o.GVK() == framework.TrainJob {
			_ = unstructured.SetNestedSlice(fields, slices.DeleteFunc(patches, func(patch any) bool {
				entry, _ := patch.(map[string]any)
				return entry["manager"] == framework.PatchManager
			}), "spec", "runtimePatches")
		}
	}
	fields["metadata"] = meta
	raw, _ := json.Marshal(fields) // it was just parsed
	return json.RawMessage(raw)
}

func fieldsOf(source Source) (fields map[string]any) {
	raw := source.Raw
	if set, ok := source.Object.(*appsv1.StatefulSet); ok {
		raw, _ = json.Marshal(set) // an API type
	}
	_ = utiljson.Unmarshal(raw, &fields) // nil if there is none
	return fields
}

// forwarded returns the fields of the spec whose edits reach the worker.
func forwarded(source Source) []string {
	switch o := source.Object.(type) {
	case *appsv1.StatefulSet:
		return []string{"template"}
	case *podgroup.LeaderWorkerSet:
		return []string{"replicas", "leaderWorkerTemplate"}
	case *framework.Object:
		if o.GVK().Group == "ray.io" && o.GVK().Kind == "RayService" && !source.NoSpecSync {
			return []string{"serveConfigV2"}
		}
	}
	return nil
}

// Forward returns the patch that passes an original's edits on to its clone, or nil.
func Forward(original Source, clone metav1.Object) (ops []jobs.Op) {
	class, old := original.GetLabels()[api.PriorityClassLabel], clone.GetLabels()[api.PriorityClassLabel]
	// A job that runs may change its class, but its webhook refuses it a first one.
	if job := jobs.Of(clone); class != "" && class != old && (old != "" || job == nil || job.Progress().Suspended) {
		ops = append(ops, jobs.Op{Op: "add", Path: jobs.KeyPath("/metadata/labels", api.PriorityClassLabel), Value: class})
	}
	followed, _ := strconv.ParseInt(clone.GetAnnotations()[generationAnnotation], 10, 64)
	if names := forwarded(original); names != nil && followed < original.GetGeneration() && len(clone.GetAnnotations()) > 0 {
		spec, known := fieldsOf(original)["spec"].(map[string]any)
		if !known {
			return ops
		}
		for _, name := range names {
			value, found := spec[name]
			ops = append(ops, jobs.Op{Op: "add", Path: "/spec/" + name, Value: value})
			if !found { // a removal alone would fail if the clone lacks it too
				ops = append(ops, jobs.Op{Op: "remove", Path: "/spec/" + name})
			}
		}
		ops = append(
			ops,
			jobs.Op{
				Op:    "add",
				Path:  jobs.KeyPath("/metadata/annotations", generationAnnotation),
				Value: strconv.FormatInt(original.GetGeneration(), 10),
			},
		)
	}
	return ops
}
