// Package patch builds the bodies of writes, and the small writes that several
// reconcilers need.
//
// Each names the UID and resourceVersion of the live object that it was made from,
// so the API server refuses it if the object has changed since.
package patch

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/observe"
	"github.com/docket-queue/docket/internal/plan/cache"
)

// Meta makes a merge patch or an apply fail on any other version.
type Meta struct {
	Name            string    `json:"name,omitempty"`
	UID             types.UID `json:"uid"`
	ResourceVersion string    `json:"resourceVersion"`

	Labels          map[string]string        `json:"labels,omitempty"`
	Annotations     map[string]*string       `json:"annotations,omitempty"`
	Finalizers      *[]string                `json:"finalizers,omitempty"`
	OwnerReferences *[]metav1.OwnerReference `json:"ownerReferences,omitempty"`
}

// Guard returns the metadata that ties a patch to an object's present version.
func Guard(o metav1.Object) Meta {
	return Meta{UID: o.GetUID(), ResourceVersion: o.GetResourceVersion()}
}

// Body is the body of a merge patch or of an apply.
type Body[Spec, Status any] struct {
	metav1.TypeMeta `json:",inline"`
	Metadata        Meta    `json:"metadata"`
	Spec            *Spec   `json:"spec,omitempty"`
	Status          *Status `json:"status,omitempty"`
}

// None stands for the part of a Body that it does not have.
type None struct{}

// Metadata returns a patch of the metadata alone.
func Metadata(metadata Meta) Body[None, None] { return Body[None, None]{Metadata: metadata} }

// Spec returns a patch of the spec.
func Spec[T any](metadata Meta, spec *T) Body[T, None] {
	return Body[T, None]{Metadata: metadata, Spec: spec}
}

// Status returns a patch of the status.
func Status[T any](metadata Meta, status *T) Body[None, T] {
	return Body[None, T]{Metadata: metadata, Status: status}
}

// InUseFinalizer adds or removes the finalizer resource-in-use, if the object differs.
func InUseFinalizer(live *cache.Object, hold bool, class apiwrite.Class) *apiwrite.Write {
	if slices.Contains(live.Object.GetFinalizers(), api.InUseFinalizer) == hold {
		return nil
	}
	return Finalizer(live, api.InUseFinalizer, hold, class)
}

// Finalizer adds a finalizer if hold is set, and otherwise removes it.
func Finalizer(live *cache.Object, name string, hold bool, class apiwrite.Class) *apiwrite.Write {
	finalizers := slices.DeleteFunc(append([]string{}, live.Object.GetFinalizers()...), func(f string) bool { return f == name })
	if hold {
		finalizers = append(finalizers, name)
	}
	metadata := Guard(live.Object)
	metadata.Finalizers = &finalizers
	return &apiwrite.Write{
		Class: class, Purpose: apiwrite.ForFinalizer, Doing: "update the finalizers",
		Verb: apiwrite.MergePatch, Target: live.Ref(), Body: Metadata(metadata),
		Took: func(reply observe.Seen) bool { return slices.Contains(reply.Object.GetFinalizers(), name) == hold },
	}
}

// Delete deletes an object, and its dependents in the background.
func Delete(live *cache.Object, purpose apiwrite.Purpose, doing string) *apiwrite.Write {
	return &apiwrite.Write{
		Class: apiwrite.ClassWorkload, Purpose: purpose, Doing: doing, Verb: apiwrite.Delete, Target: live.Ref(),
		Body: &metav1.DeleteOptions{
			Preconditions: &metav1.Preconditions{
				UID:             new(live.Object.GetUID()),
				ResourceVersion: new(live.Object.GetResourceVersion()),
			},
			PropagationPolicy: new(metav1.DeletePropagationBackground),
		},
	}
}

// JSON returns a JSON patch that fails with Conflict on any other version.
func JSON(live *cache.Object, ops []jobs.Op) *apiwrite.Write {
	return &apiwrite.Write{Verb: apiwrite.JSONPatch, Target: live.Ref(), Body: append([]jobs.Op{
		{Op: "test", Path: "/metadata/uid", Value: live.Object.GetUID()},
		{Op: "add", Path: "/metadata/resourceVersion", Value: live.Object.GetResourceVersion()},
	}, ops...)}
}

// PodSpec has what may change on a gated pod.
type PodSpec struct {
	Gates        []corev1.PodSchedulingGate `json:"schedulingGates"`
	NodeSelector map[string]string          `json:"nodeSelector,omitempty"`
	Tolerations  []corev1.Toleration        `json:"tolerations,omitempty"`
}

// Pod returns a merge patch of a pod. spec may be nil.
func Pod(live *cache.Object, metadata Meta, spec *PodSpec) *apiwrite.Write {
	return &apiwrite.Write{Verb: apiwrite.MergePatch, Target: live.Ref(), Body: Spec(metadata, spec)}
}

// PrioritySpec is the part of a Workload's spec that has its priority.
type PrioritySpec struct {
	Value int32                     `json:"priority"`
	Class *v1beta2.PriorityClassRef `json:"priorityClassRef"`
}

// ClassRef returns the reference to a priority class, or nil if there is none.
func ClassRef(class events.Class) *v1beta2.PriorityClassRef {
	switch class.Kind {
	case events.KindWorkloadPriorityClass:
		return &v1beta2.PriorityClassRef{
			Group: v1beta2.WorkloadPriorityClassGroup,
			Kind:  v1beta2.WorkloadPriorityClassKind,
			Name:  class.Name,
		}
	case events.KindPriorityClass:
		return &v1beta2.PriorityClassRef{Group: v1beta2.PodPriorityClassGroup, Kind: v1beta2.PodPriorityClassKind, Name: class.Name}
	}
	return nil
}
