package validation

import (
	"fmt"
	"slices"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1validation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
)

var (
	admissionPath = statusPath.Child("admission")
	checksPath    = statusPath.Child("admissionChecks")
	reclaimsPath  = statusPath.Child("reclaimablePods")
)

func statusFaults(wl *v1beta2.Workload) field.ErrorList {
	errs := metav1validation.ValidateConditions(wl.Status.Conditions, statusPath.Child("conditions"))
	if reserved(wl) {
		errs = append(errs, admission(wl)...)
	}
	for i, reclaim := range wl.Status.ReclaimablePods {
		errs = append(errs, knownPodSet(wl, reclaim.Name, reclaimsPath.Index(i))...)
	}
	for i, check := range wl.Status.AdmissionChecks {
		for j, update := range check.PodSetUpdates {
			path := checksPath.Index(i).Child("podSetUpdates").Index(j)
			errs = append(errs, knownPodSet(wl, update.Name, path)...)
			errs = append(errs, metav1validation.ValidateLabels(update.Labels, path.Child("labels"))...)
			errs = append(errs, apivalidation.ValidateAnnotations(update.Annotations, path.Child("annotations"))...)
			errs = append(errs, metav1validation.ValidateLabels(update.NodeSelector, path.Child("nodeSelector"))...)
			errs = append(errs, tolerations(update.Tolerations, path.Child("tolerations"))...)
		}
	}
	return errs
}

func knownPodSet(wl *v1beta2.Workload, name string, entry *field.Path) field.ErrorList {
	if findPodSet(wl, name) == nil {
		return field.ErrorList{field.Invalid(entry.Child("name"), name, "must name a pod set in spec.podSets")}
	}
	return nil
}

func admission(wl *v1beta2.Workload) field.ErrorList {
	if wl.Status.Admission == nil {
		return field.ErrorList{field.Required(admissionPath, "a Workload with QuotaReserved=True must say what it holds")}
	}
	var errs field.ErrorList
	for i, assignment := range wl.Status.Admission.PodSetAssignments {
		path := admissionPath.Child("podSetAssignments").Index(i)
		errs = append(errs, knownPodSet(wl, assignment.Name, path)...)
		if assignment.Count == nil || *assignment.Count <= 0 {
			continue
		}
		for name, usage := range assignment.ResourceUsage {
			if !divisible(name, usage, *assignment.Count) {
				errs = append(errs, field.Invalid(path.Child("resourceUsage").Key(string(name)), usage.String(),
					fmt.Sprintf("must divide evenly among the %d pods", *assignment.Count)))
			}
		}
	}
	return errs
}

// oversizeReclaims refuses more reclaimable pods than a pod set has. An entry
// that stays as it was may outlast the shrinking of an elastic pod set.
func oversizeReclaims(wl, old *v1beta2.Workload) field.ErrorList {
	var errs field.ErrorList
	for i, reclaim := range wl.Status.ReclaimablePods {
		podSet := findPodSet(wl, reclaim.Name)
		if podSet == nil || reclaim.Count <= podSet.Count {
			continue
		}
		if old != nil && slices.Contains(old.Status.ReclaimablePods, reclaim) {
			before := findPodSet(old, reclaim.Name)
			if elastic(wl) || (before != nil && before.Count == podSet.Count) {
				continue
			}
		}
		errs = append(errs, field.Invalid(reclaimsPath.Index(i).Child("count"), reclaim.Count,
			fmt.Sprintf("must not be above the pod set's count of %d", podSet.Count)))
	}
	return errs
}

func statusChanges(wl, old *v1beta2.Workload) field.ErrorList {
	errs := frozenPodSetUpdates(wl, old)
	if reserved(old) && reserved(wl) {
		errs = append(errs, shrunkReclaims(wl, old)...)
	}
	if now, before := wl.Status.Admission, old.Status.Admission; now != nil && before != nil &&
		!semantic.DeepEqual(withoutTopology(now), withoutTopology(before)) {
		errs = append(errs, field.Forbidden(admissionPath, "can be set or cleared, but only its topology can be edited"))
	}
	// A replacement slice inherits its cluster instead of being nominated.
	_, replacement := wl.Annotations[api.SliceReplacementForAnnotation]
	if name := wl.Status.ClusterName; name != nil && old.Status.ClusterName == nil && !replacement &&
		!slices.Contains(old.Status.NominatedClusterNames, *name) {
		errs = append(errs, field.Invalid(statusPath.Child("clusterName"), *name, "must first be in status.nominatedClusterNames"))
	}
	return errs
}

func withoutTopology(admission *v1beta2.Admission) v1beta2.Admission {
	bare := *admission
	bare.PodSetAssignments = slices.Clone(bare.PodSetAssignments)
	for i := range bare.PodSetAssignments {
		bare.PodSetAssignments[i].TopologyAssignment = nil
		bare.PodSetAssignments[i].DelayedTopologyRequest = ""
	}
	return bare
}

func frozenPodSetUpdates(wl, old *v1beta2.Workload) field.ErrorList {
	var errs field.ErrorList
	for i, check := range wl.Status.AdmissionChecks {
		for _, before := range old.Status.AdmissionChecks {
			staysReady := check.Name == before.Name && check.State == v1beta2.CheckStateReady && before.State == check.State
			if staysReady && !semantic.DeepEqual(check.PodSetUpdates, before.PodSetUpdates) {
				errs = append(
					errs,
					field.Forbidden(checksPath.Index(i).Child("podSetUpdates"), "cannot change while the check stays Ready"),
				)
			}
		}
	}
	return errs
}

// shrunkReclaims keeps a Workload from taking back quota that it gave up, and
// that others may hold by now.
func shrunkReclaims(wl, old *v1beta2.Workload) field.ErrorList {
	var errs field.ErrorList
	for _, before := range old.Status.ReclaimablePods {
		if scaledDown(wl, before.Name) {
			continue
		}
		now := wl.Status.ReclaimablePods
		switch i := slices.IndexFunc(now, func(r v1beta2.ReclaimablePod) bool { return r.Name == before.Name }); {
		case i < 0:
			errs = append(errs, field.Required(reclaimsPath,
				fmt.Sprintf("the entry for %q must stay while the Workload holds quota", before.Name)))
		case now[i].Count < before.Count:
			errs = append(errs, field.Invalid(reclaimsPath.Index(i).Child("count"), now[i].Count,
				fmt.Sprintf("cannot fall below %d while the Workload holds quota", before.Count)))
		}
	}
	return errs
}

// scaledDown reports whether an elastic pod set is smaller than when it was admitted.
func scaledDown(wl *v1beta2.Workload, name string) bool {
	podSet := findPodSet(wl, name)
	if !elastic(wl) || podSet == nil || wl.Status.Admission == nil {
		return false
	}
	return slices.ContainsFunc(wl.Status.Admission.PodSetAssignments, func(a v1beta2.PodSetAssignment) bool {
		return a.Name == name && a.Count != nil && *a.Count > podSet.Count
	})
}
