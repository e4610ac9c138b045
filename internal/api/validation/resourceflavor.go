package validation

import (
	corev1 "k8s.io/api/core/v1"
	metav1validation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/sets"
	k8svalidation "k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/docket-queue/docket/internal/api/v1beta2"
)

// ResourceFlavor validates a new ResourceFlavor.
func ResourceFlavor(obj *v1beta2.ResourceFlavor) field.ErrorList {
	return ResourceFlavorUpdate(obj, nil)
}

// ResourceFlavorUpdate validates a ResourceFlavor, passing the faults that old
// already has. old is nil on create.
func ResourceFlavorUpdate(obj, old *v1beta2.ResourceFlavor) field.ErrorList {
	return sorted(newFaults(obj, old, func(flavor *v1beta2.ResourceFlavor) field.ErrorList {
		errs := metav1validation.ValidateLabels(flavor.Spec.NodeLabels, specPath.Child("nodeLabels"))
		errs = append(errs, taints(flavor.Spec.NodeTaints, specPath.Child("nodeTaints"))...)
		return append(errs, tolerations(flavor.Spec.Tolerations, specPath.Child("tolerations"))...)
	}))
}

func taints(list []corev1.Taint, path *field.Path) field.ErrorList {
	var errs field.ErrorList
	seen := sets.New[string]()
	for i, taint := range list {
		path := path.Index(i)
		errs = append(errs, metav1validation.ValidateLabelName(taint.Key, path.Child("key"))...)
		for _, problem := range k8svalidation.IsValidLabelValue(taint.Value) {
			errs = append(errs, field.Invalid(path.Child("value"), taint.Value, problem))
		}
		id := taint.Key + ":" + string(taint.Effect)
		if seen.Has(id) {
			errs = append(errs, field.Invalid(path, id, "repeats the key and effect of an earlier taint"))
		}
		seen.Insert(id)
	}
	return errs
}

// tolerations checks the keys; CEL rules check the rest.
func tolerations(list []corev1.Toleration, path *field.Path) field.ErrorList {
	var errs field.ErrorList
	for i, toleration := range list {
		if toleration.Key != "" {
			errs = append(errs, metav1validation.ValidateLabelName(toleration.Key, path.Index(i).Child("key"))...)
		}
	}
	return errs
}
