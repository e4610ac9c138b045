package validation

import (
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
)

// What Docket lacks, and what happens instead. When a feature lands, delete its
// text here and the lines that use it.
const (
	noGates          = "Docket does not honour preemption gates yet, so the Workload preempts without waiting for them"
	noConcurrency    = "Docket does not support concurrent admission yet, so a Workload keeps the first flavor that fits"
	noChecks         = "Docket does not run admission checks yet, so a ClusterQueue that lists one stays inactive"
	noTopology       = "Docket does not place pods by topology yet, so only quota is checked"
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
	case *v1beta2.ResourceFlavor:
		w.add(obj.Spec.TopologyName != "", specPath.Child("topologyName"), noTopology)
	case *v1beta2.Workload:
		w.workload(obj)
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
	checks := spec.AdmissionChecksStrategy
	w.add(spec.ConcurrentAdmissionPolicy != nil, specPath.Child("concurrentAdmissionPolicy"), noConcurrency)
	w.add(checks != nil && len(checks.AdmissionChecks) > 0, specPath.Child("admissionChecksStrategy"), noChecks)
}

func (w *warnings) workload(wl *v1beta2.Workload) {
	w.add(elastic(wl), annotationsPath.Key(api.ElasticJobAnnotation), noElastic)
	for i := range wl.Spec.PodSets {
		podSet, path := &wl.Spec.PodSets[i], podSetsPath.Index(i)
		w.add(len(podSet.Template.Spec.ResourceClaims) > 0, path.Child("template", "spec", "resourceClaims"), noResourceClaims)
		if r, path := podSet.TopologyRequest, path.Child("topologyRequest"); r != nil {
			w.add(asksForPlacement(r), path, noTopology)
			w.add(r.SubGroupCount != nil && *r.SubGroupCount < 0, path.Child("subGroupCount"), "a negative count means nothing and is ignored")
		}
	}
	w.add(len(wl.Spec.PreemptionGates) > 0, specPath.Child("preemptionGates"), noGates)
}

// asksForPlacement is false for a request that only says how pods are ranked,
// as one made for any Job may.
func asksForPlacement(r *v1beta2.PodSetTopologyRequest) bool {
	return r.Required != nil || r.Preferred != nil || (r.Unconstrained != nil && *r.Unconstrained) || r.PodSetGroupName != nil ||
		r.PodSetSliceRequiredTopology != nil || len(r.PodsetSliceRequiredTopologyConstraints) > 0
}
