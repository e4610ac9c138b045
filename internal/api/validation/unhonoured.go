package validation

import (
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
)

// What Docket lacks, and what happens instead. When a feature lands, delete its
// text here and the lines that use it.
const (
	noCohorts        = "Docket does not support cohorts yet, so each ClusterQueue uses only its own nominal quota"
	noPreemption     = "Docket does not preempt yet, so Workloads wait until quota is free"
	noFungibility    = "Docket does not borrow or preempt yet, so the first flavor that fits is used"
	noFairSharing    = "Docket does not support fair sharing yet, so Workloads are ordered by priority and age"
	noConcurrency    = "Docket does not support concurrent admission yet, so a Workload keeps the first flavor that fits"
	noChecks         = "Docket does not run admission checks yet, so a ClusterQueue that lists one stays inactive"
	noTopology       = "Docket does not place pods by topology yet, so only quota is checked"
	noPartial        = "Docket does not support partial admission yet, so the Workload waits until all its pods fit"
	noTimeLimit      = "Docket does not enforce time limits yet, so the Workload may run for longer"
	noElastic        = "Docket does not support elastic jobs yet, so an admitted Workload cannot grow"
	noResourceClaims = "Docket does not count resource claims yet, so their devices use no quota"
	noProvisioning   = "Docket does not create ProvisioningRequests yet, so this object has no effect"
	noMultiKueue     = "Docket does not send Workloads to other clusters yet, so this object has no effect"
)

// Unhonoured returns a warning for each setting of a v1beta2 object that differs
// from the default but that Docket does not act on. Each is one sentence that
// starts with the field's path.
func Unhonoured(obj runtime.Object) []string {
	var w warnings
	switch obj := obj.(type) {
	case *v1beta2.ClusterQueue:
		w.clusterQueue(&obj.Spec)
	case *v1beta2.LocalQueue:
		w.add(weighted(obj.Spec.FairSharing), specPath.Child("fairSharing", "weight"), noFairSharing)
	case *v1beta2.ResourceFlavor:
		w.add(obj.Spec.TopologyName != "", specPath.Child("topologyName"), noTopology)
	case *v1beta2.Workload:
		w.workload(obj)
	case *v1beta2.Cohort:
		w.add(true, specPath, noCohorts)
	case *v1beta2.AdmissionCheck:
		w.add(true, specPath, noChecks)
	case *v1beta2.Topology:
		w.add(true, specPath, noTopology)
	case *v1beta2.ProvisioningRequestConfig:
		w.add(true, specPath, noProvisioning)
	case *v1beta2.MultiKueueConfig, *v1beta2.MultiKueueCluster:
		w.add(true, specPath, noMultiKueue)
	}
	return w
}

type warnings []string

func (w *warnings) add(isSet bool, path *field.Path, text string) {
	if isSet {
		*w = append(*w, path.String()+": "+text)
	}
}

func (w *warnings) clusterQueue(spec *v1beta2.ClusterQueueSpec) {
	w.add(spec.CohortName != "", specPath.Child("cohortName"), noCohorts)
	eachQuota(spec.ResourceGroups, func(quota v1beta2.ResourceQuota, path *field.Path) {
		w.add(quota.BorrowingLimit != nil, path.Child("borrowingLimit"), noCohorts)
		w.add(quota.LendingLimit != nil, path.Child("lendingLimit"), noCohorts)
	})
	if p, path := spec.Preemption, specPath.Child("preemption"); p != nil {
		w.add(preempts(p.WithinClusterQueue), path.Child("withinClusterQueue"), noPreemption)
		w.add(preempts(p.ReclaimWithinCohort), path.Child("reclaimWithinCohort"), noPreemption)
		b := p.BorrowWithinCohort
		w.add(b != nil && (preempts(b.Policy) || b.MaxPriorityThreshold != nil), path.Child("borrowWithinCohort"), noPreemption)
	}
	if f, path := spec.FlavorFungibility, specPath.Child("flavorFungibility"); f != nil {
		w.add(f.WhenCanBorrow == v1beta2.TryNextFlavor, path.Child("whenCanBorrow"), noFungibility)
		w.add(f.WhenCanPreempt == v1beta2.MayStopSearch, path.Child("whenCanPreempt"), noFungibility)
		w.add(f.Preference != "", path.Child("preference"), noFungibility)
	}
	w.add(weighted(spec.FairSharing), specPath.Child("fairSharing", "weight"), noFairSharing)
	scope, checks := spec.AdmissionScope, spec.AdmissionChecksStrategy
	w.add(scope != nil && scope.AdmissionMode != v1beta2.NoAdmissionFairSharing, specPath.Child("admissionScope"), noFairSharing)
	w.add(spec.ConcurrentAdmissionPolicy != nil, specPath.Child("concurrentAdmissionPolicy"), noConcurrency)
	w.add(checks != nil && len(checks.AdmissionChecks) > 0, specPath.Child("admissionChecksStrategy"), noChecks)
}

func (w *warnings) workload(wl *v1beta2.Workload) {
	w.add(elastic(wl), annotationsPath.Key(api.ElasticJobAnnotation), noElastic)
	for i := range wl.Spec.PodSets {
		podSet, path := &wl.Spec.PodSets[i], podSetsPath.Index(i)
		w.add(podSet.MinCount != nil, path.Child("minCount"), noPartial)
		w.add(len(podSet.Template.Spec.ResourceClaims) > 0, path.Child("template", "spec", "resourceClaims"), noResourceClaims)
		if r, path := podSet.TopologyRequest, path.Child("topologyRequest"); r != nil {
			w.add(asksForPlacement(r), path, noTopology)
			w.add(r.SubGroupCount != nil && *r.SubGroupCount < 0, path.Child("subGroupCount"), "a negative count means nothing and is ignored")
		}
	}
	w.add(wl.Spec.MaximumExecutionTimeSeconds != nil, specPath.Child("maximumExecutionTimeSeconds"), noTimeLimit)
	w.add(len(wl.Spec.PreemptionGates) > 0, specPath.Child("preemptionGates"), noPreemption)
}

// asksForPlacement is false for a request that only says how pods are ranked,
// as one made for any Job may.
func asksForPlacement(r *v1beta2.PodSetTopologyRequest) bool {
	return r.Required != nil || r.Preferred != nil || (r.Unconstrained != nil && *r.Unconstrained) || r.PodSetGroupName != nil ||
		r.PodSetSliceRequiredTopology != nil || len(r.PodsetSliceRequiredTopologyConstraints) > 0
}

func weighted(sharing *v1beta2.FairSharing) bool {
	return sharing != nil && sharing.Weight != nil && compare(*sharing.Weight, *resource.NewQuantity(1, resource.DecimalSI)) != 0
}
