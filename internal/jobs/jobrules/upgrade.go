package jobrules

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/jobs/framework"
)

// upgradesBeside reports whether a pod set is that of a running elastic RayService, whose edit gives it a second cluster.
func upgradesBeside(job jobs.Job, set v1beta2.PodSet) bool {
	service, described := job.(*framework.Object)
	return described && service.UpgradesBeside() && jobs.MarkedElastic(job) && counted(&set.Template)
}

// upgradeErrors refuses an upgrade to larger pods that could not get a slice of their own, since that would stop the service.
func (r Rules) upgradeErrors(job, old jobs.Job, grown []v1beta2.PodSet) field.ErrorList {
	prebuilt := cmp.Or(job.GetLabels()[api.PrebuiltWorkloadKey], job.GetAnnotations()[api.PrebuiltWorkloadKey]) != ""
	had := old.PodSets()
	for _, set := range grown {
		what := "be larger than those that the service has quota for"
		if at := podSetNamed(had, set.Name); at >= 0 && r.ElasticJobs && !r.Format1 && !prebuilt {
			what = r.newRequest(&set, &had[at])
		}
		if what != "" {
			return field.ErrorList{field.Forbidden(field.NewPath("spec", "rayClusterConfig"),
				"the pods of pod set "+set.Name+" would "+what+"; set spec.active to false on its Workload first")}
		}
	}
	return nil
}

// newRequest words what a pod set asks for that may need another flavor, or returns "".
func (r Rules) newRequest(set, had *v1beta2.PodSet) string {
	asked, before := r.requestsOf(&set.Template.Spec), r.requestsOf(&had.Template.Spec)
	for _, name := range slices.Sorted(maps.Keys(asked)) {
		if now, was := asked[name], before[name]; !now.IsZero() && was.IsZero() {
			return "ask for " + string(name) + ", for which the service has no flavor"
		}
	}
	if claimsMore(set.Template.Spec.ResourceClaims, had.Template.Spec.ResourceClaims) {
		return "claim other devices than the service has quota for"
	}
	return ""
}
