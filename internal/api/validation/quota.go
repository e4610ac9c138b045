package validation

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1validation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/docket-queue/docket/internal/api/v1beta2"
)

var groupsPath = specPath.Child("resourceGroups")

// Cohort validates a new Cohort.
func Cohort(obj *v1beta2.Cohort) field.ErrorList { return CohortUpdate(obj, nil) }

// CohortUpdate validates a Cohort, passing the faults that old already has.
// old is nil on create.
func CohortUpdate(obj, old *v1beta2.Cohort) field.ErrorList {
	return sorted(newFaults(obj, old, func(cohort *v1beta2.Cohort) field.ErrorList {
		spec := &cohort.Spec
		errs := append(resourceGroups(spec.ResourceGroups), weight(spec.FairSharing)...)
		if spec.ParentName == "" {
			errs = append(errs, noLimits(spec.ResourceGroups, "parentName")...)
		}
		return errs
	}))
}

func resourceGroups(groups []v1beta2.ResourceGroup) field.ErrorList {
	var errs field.ErrorList
	resources, flavors := sets.New[corev1.ResourceName](), sets.New[string]()
	for i, group := range groups {
		for j, name := range group.CoveredResources {
			path := groupsPath.Index(i).Child("coveredResources").Index(j)
			errs = append(errs, metav1validation.ValidateLabelName(string(name), path)...)
			if resources.Has(name) {
				errs = append(errs, field.Invalid(path, name, "is already covered; list each resource once, in one group"))
			}
			resources.Insert(name)
		}
		for j, flavor := range group.Flavors {
			path := groupsPath.Index(i).Child("flavors").Index(j)
			if flavors.Has(flavor.Name) {
				errs = append(
					errs,
					field.Invalid(path.Child("name"), flavor.Name, "is already listed; list each flavor once, in one group"),
				)
			}
			flavors.Insert(flavor.Name)
			errs = append(errs, flavorQuotas(flavor.Resources, group.CoveredResources, path.Child("resources"))...)
		}
	}
	return errs
}

func flavorQuotas(quotas []v1beta2.ResourceQuota, covered []corev1.ResourceName, path *field.Path) field.ErrorList {
	var errs field.ErrorList
	for i, quota := range quotas {
		path := path.Index(i)
		// A CEL rule sees to it that the two lists are equally long.
		if i < len(covered) && quota.Name != covered[i] {
			errs = append(errs, field.Invalid(path.Child("name"), quota.Name,
				fmt.Sprintf("must be %q, to follow the order of coveredResources", covered[i])))
		}
		errs = append(errs, nonNegative(quota.NominalQuota, path.Child("nominalQuota"))...)
		for name, limit := range limits(quota) {
			errs = append(errs, nonNegative(limit, path.Child(name))...)
		}
	}
	return errs
}

// limits returns the limits that quota sets, by field name.
func limits(quota v1beta2.ResourceQuota) map[string]resource.Quantity {
	set := map[string]resource.Quantity{}
	if quota.BorrowingLimit != nil {
		set["borrowingLimit"] = *quota.BorrowingLimit
	}
	if quota.LendingLimit != nil {
		set["lendingLimit"] = *quota.LendingLimit
	}
	return set
}

func eachQuota(groups []v1beta2.ResourceGroup, visit func(v1beta2.ResourceQuota, *field.Path)) {
	for i, group := range groups {
		for j, flavor := range group.Flavors {
			for k, quota := range flavor.Resources {
				visit(quota, groupsPath.Index(i).Child("flavors").Index(j).Child("resources").Index(k))
			}
		}
	}
}

// noLimits refuses limits where there is no cohort to borrow from or lend to.
func noLimits(groups []v1beta2.ResourceGroup, cohortField string) field.ErrorList {
	var errs field.ErrorList
	eachQuota(groups, func(quota v1beta2.ResourceQuota, path *field.Path) {
		for name, limit := range limits(quota) {
			errs = append(errs, field.Invalid(path.Child(name), limit.String(),
				"needs a cohort to share with; set spec."+cohortField+" or remove the limit"))
		}
	})
	return errs
}

func weight(sharing *v1beta2.FairSharing) field.ErrorList {
	if sharing == nil || sharing.Weight == nil || sharing.Weight.IsZero() {
		return nil
	}
	if compare(*sharing.Weight, *resource.NewScaledQuantity(1, resource.Nano)) > 0 {
		return nil
	}
	return field.ErrorList{field.Invalid(specPath.Child("fairSharing", "weight"), sharing.Weight.String(), "must be 0, or above 1e-9")}
}
