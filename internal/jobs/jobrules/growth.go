package jobrules

import (
	"fmt"
	"slices"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/jobs"
)

const growsLater = "the new size takes effect once Docket has quota for the new pods; " +
	"if that quota is not free, the job is suspended and queues again"

// guardGrowth judges an edit after which a pod set of a running job needs more than its quota.
func (r Rules) guardGrowth(job, old jobs.Job) Verdict {
	grown := slices.DeleteFunc(r.grownPodSets(job, old), func(set v1beta2.PodSet) bool { return r.onlyResized(set, old) })
	if len(grown) == 0 {
		return Verdict{}
	}
	if upgradesBeside(job, grown[0]) {
		return Verdict{Errors: r.upgradeErrors(job, old, grown)}
	}
	v, ok := r.postponed(job, old)
	if ok {
		return v
	}
	return suspended(job, fmt.Sprintf(
		"pod set %s now needs more than the job's quota, so the job is suspended and queues again", grown[0].Name))
}

// postponed has an edit that only adds pods to a running job wait for quota, while the job runs on.
// A prebuilt Workload is not Docket's to enlarge.
func (r Rules) postponed(job, old jobs.Job) (Verdict, bool) {
	growable, ok := job.(jobs.Growable)
	if !ok || job.GetLabels()[api.PrebuiltWorkloadKey] != "" || job.GetAnnotations()[api.PrebuiltWorkloadKey] != "" {
		return Verdict{}, false
	}
	p := growable.Postpone(old)
	if p == nil || r.grownPodSets(p.Kept, old) != nil {
		return Verdict{}, false
	}
	v := Verdict{Patch: p.Revert, Warnings: []string{p.Field + ": " + growsLater}}
	if len(job.GetAnnotations()) == 0 {
		v.Patch.put("/metadata/annotations", map[string]string{jobs.GrowthAnnotation: p.Annotation})
	} else {
		v.Patch.put(growthPath, p.Annotation)
	}
	return v, true
}

var growthPath = jobs.KeyPath("/metadata/annotations", jobs.GrowthAnnotation)

// withoutStaleGrowth drops an edit that waited, if a later edit has replaced it.
func withoutStaleGrowth(job jobs.Job) Verdict {
	var v Verdict
	if _, found := job.GetAnnotations()[jobs.GrowthAnnotation]; found && jobs.GrowthOf(job) == nil {
		v.Patch.remove(growthPath)
	}
	return v
}
