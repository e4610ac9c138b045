package validation

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1validation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
)

var (
	annotationsPath = field.NewPath("metadata", "annotations")
	podSetsPath     = specPath.Child("podSets")
)

// Workload validates a Workload, also for a write to its status. old is nil on create.
func Workload(obj, old *v1beta2.Workload) field.ErrorList {
	errs := append(newFaults(obj, old, podSetFaults), newFaults(obj, old, statusFaults)...)
	errs = append(errs, oversizeReclaims(obj, old)...)
	var oldGates string
	if old != nil {
		oldGates = old.Annotations[api.AdmissionGatedByAnnotation]
		errs = append(errs, frozenPodSets(obj, old)...)
		errs = append(errs, User(obj.Annotations, old.Annotations)...)
		errs = append(errs, statusChanges(obj, old)...)
	}
	errs = append(errs, AdmissionGatedBy(obj.Annotations[api.AdmissionGatedByAnnotation], oldGates, old != nil,
		annotationsPath.Key(api.AdmissionGatedByAnnotation))...)
	return sorted(errs)
}

func reserved(wl *v1beta2.Workload) bool {
	return meta.IsStatusConditionTrue(wl.Status.Conditions, api.ConditionQuotaReserved)
}

func elastic(wl *v1beta2.Workload) bool {
	return wl.Annotations[api.ElasticJobAnnotation] == "true"
}

// findPodSet returns nil if wl has no pod set of that name.
func findPodSet(wl *v1beta2.Workload, name string) *v1beta2.PodSet {
	for i := range wl.Spec.PodSets {
		if wl.Spec.PodSets[i].Name == name {
			return &wl.Spec.PodSets[i]
		}
	}
	return nil
}

func podSetFaults(wl *v1beta2.Workload) field.ErrorList {
	var errs field.ErrorList
	hasMinCount := false
	for i := range wl.Spec.PodSets {
		podSet, path := &wl.Spec.PodSets[i], podSetsPath.Index(i)
		errs = append(errs, podTemplate(&podSet.Template, path.Child("template"))...)
		errs = append(errs, sliceRequest(podSet.TopologyRequest, path.Child("topologyRequest"))...)
		if podSet.MinCount == nil {
			continue
		}
		if elastic(wl) {
			errs = append(errs, field.Forbidden(path.Child("minCount"), "cannot be combined with the annotation "+api.ElasticJobAnnotation))
		} else if hasMinCount {
			errs = append(errs, field.Forbidden(path.Child("minCount"), "only one pod set may have a minCount"))
		}
		hasMinCount = true
	}
	return errs
}

func podTemplate(template *corev1.PodTemplateSpec, path *field.Path) field.ErrorList {
	errs := metav1validation.ValidateLabels(template.Labels, path.Child("metadata", "labels"))
	errs = append(errs, apivalidation.ValidateAnnotations(template.Annotations, path.Child("metadata", "annotations"))...)
	errs = errs.WithOrigin(metadataRule)
	pod, path := &template.Spec, path.Child("spec")
	for i := range pod.InitContainers {
		errs = append(errs, requirements(&pod.InitContainers[i].Resources, path.Child("initContainers").Index(i))...)
	}
	for i := range pod.Containers {
		errs = append(errs, requirements(&pod.Containers[i].Resources, path.Child("containers").Index(i))...)
	}
	if pod.Resources != nil {
		errs = append(errs, requirements(pod.Resources, path)...)
	}
	return errs
}

func requirements(r *corev1.ResourceRequirements, owner *field.Path) field.ErrorList {
	return append(amounts(r.Requests, owner.Child("resources", "requests")), amounts(r.Limits, owner.Child("resources", "limits"))...)
}

func amounts(list corev1.ResourceList, path *field.Path) field.ErrorList {
	var errs field.ErrorList
	for name, amount := range list {
		path := path.Key(string(name))
		if name == corev1.ResourcePods {
			errs = append(errs, field.Forbidden(path, "pods are counted from the pod set's count; remove this entry"))
		}
		errs = append(errs, nonNegative(amount, path).WithOrigin(negativeRule)...)
	}
	return errs
}

func sliceRequest(request *v1beta2.PodSetTopologyRequest, path *field.Path) field.ErrorList {
	if request == nil {
		return nil
	}
	var errs field.ErrorList
	level, size := request.PodSetSliceRequiredTopology, request.PodSetSliceSize
	if level != nil && size == nil {
		errs = append(errs, field.Required(path.Child("podSetSliceSize"), "must be set with podSetSliceRequiredTopology"))
	}
	if level == nil && size != nil {
		errs = append(errs, field.Required(path.Child("podSetSliceRequiredTopology"), "must be set with podSetSliceSize"))
	}
	if size != nil && *size <= 0 {
		errs = append(errs, field.Invalid(path.Child("podSetSliceSize"), *size, "must be above 0"))
	}
	return errs
}

// frozenPodSets keeps a Workload from outgrowing the quota it holds. The errors
// quote no template, since those can hold secrets.
func frozenPodSets(wl, old *v1beta2.Workload) field.ErrorList {
	if !reserved(old) {
		return nil
	}
	const why = " while the Workload holds quota; deactivate it first"
	if !slices.EqualFunc(wl.Spec.PodSets, old.Spec.PodSets, func(a, b v1beta2.PodSet) bool { return a.Name == b.Name }) {
		return field.ErrorList{field.Forbidden(podSetsPath, "pod sets cannot be added, removed, renamed or reordered"+why)}
	}
	var errs field.ErrorList
	for i, podSet := range wl.Spec.PodSets {
		before := old.Spec.PodSets[i]
		if podSet.Count > before.Count {
			errs = append(errs, field.Invalid(podSetsPath.Index(i).Child("count"), podSet.Count, "cannot rise"+why))
		}
		before.Count = podSet.Count
		if !semantic.DeepEqual(podSet, before) {
			errs = append(errs, field.Forbidden(podSetsPath.Index(i), "only count can change"+why))
		}
	}
	return errs
}
