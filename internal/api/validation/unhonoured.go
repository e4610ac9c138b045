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
	noConcurrency     = "Docket does not support concurrent admission, so a Workload keeps the first flavor that fits"
	noVariants        = "Docket does not support concurrent admission, so this Workload and each of its variants would take quota; let it end under Kueue"
	noEffectiveQuotas = "Docket does not orchestrate quota, so the quota in the spec applies"
)

// What happens while a feature is off. Each is off at format level 1.
const (
	noGates = "these have no effect, so the Workload preempts without waiting for them; " +
		"turn on the feature gate MultiKueueOrchestratedPreemption" + atLevel2
	noQuotaAutomation = "the manager's ClusterQueues keep the quota that they state; " +
		"turn on the feature gate MultiKueueManagerQuotaAutomation" + atLevel2
	noClusterProfile = "this cluster stays inactive; turn on the feature gate MultiKueueClusterProfile" + atLevel2
	atLevel2         = ", which needs format level 2"
)

// Features says which of the features that objects can ask for are on.
type Features struct{ PreemptionGates, QuotaAutomation, ClusterProfiles bool }

// FeaturesOf takes the Gate of a Configuration.
func FeaturesOf(gate func(string) bool) Features {
	return Features{
		PreemptionGates: gate("MultiKueueOrchestratedPreemption"),
		QuotaAutomation: gate("MultiKueueManagerQuotaAutomation"),
		ClusterProfiles: gate("MultiKueueClusterProfile"),
	}
}

// Unhonoured returns a warning for each setting of an object that differs
// from the default but that Docket does not act on. Each is one sentence that
// starts with the field's path.
func Unhonoured(obj runtime.Object, on Features) []string {
	var w warnings
	switch obj := obj.(type) {
	case *v1beta2.Cohort:
		w.add(obj.Status.EffectiveQuotas != nil, statusPath.Child("effectiveQuotas"), noEffectiveQuotas)
	case *v1beta2.ClusterQueue:
		w = UnhonouredAnnotations(obj.Annotations, nil)
		w.add(obj.Status.EffectiveQuotas != nil, statusPath.Child("effectiveQuotas"), noEffectiveQuotas)
		w.add(obj.Spec.ConcurrentAdmissionPolicy != nil, specPath.Child("concurrentAdmissionPolicy"), noConcurrency)
	case *v1beta2.Workload:
		w.workload(obj)
		w.add(len(obj.Spec.PreemptionGates) > 0 && !on.PreemptionGates, specPath.Child("preemptionGates"), noGates)
	case *v1beta2.MultiKueueConfig:
		automated := obj.Spec.QuotaManagement == v1beta2.QuotaManagementAutomated
		w.add(automated && !on.QuotaAutomation, specPath.Child("quotaManagement"), noQuotaAutomation)
	case *v1beta2.MultiKueueCluster:
		profile := obj.Spec.ClusterSource.ClusterProfileRef
		w.add(profile != nil && !on.ClusterProfiles, specPath.Child("clusterSource", "clusterProfileRef"), noClusterProfile)
	}
	return w
}

// DeprecatedPath warns of a kubeconfig file, unless those are confined to one folder.
func DeprecatedPath(cluster *v1beta2.MultiKueueCluster, confined bool) []string {
	var w warnings
	source := cluster.Spec.ClusterSource.KubeConfig
	w.add(
		!confined && source != nil && source.LocationType == v1beta2.LocationTypePath,
		specPath.Child("clusterSource", "kubeConfig", "locationType"),
		"Path is deprecated while it can name any file; use a Secret, or turn on the feature gate MultiKueueKubeConfigPathValidation",
	)
	return w
}

type warnings []string

func (w *warnings) add(isSet bool, path *field.Path, text string) {
	if isSet {
		*w = append(*w, path.String()+": "+text)
	}
}

func (w *warnings) workload(wl *v1beta2.Workload) {
	*w = append(*w, UnhonouredAnnotations(wl.Annotations, nil)...)
	w.add(wl.Labels[api.ConcurrentParentLabel] == "true", field.NewPath("metadata", "labels").Key(api.ConcurrentParentLabel), noVariants)
	for i := range wl.Spec.PodSets {
		podSet, path := &wl.Spec.PodSets[i], podSetsPath.Index(i)
		*w = append(*w, UnhonouredAnnotations(podSet.Template.Annotations, path.Child("template"))...)
		if r, path := podSet.TopologyRequest, path.Child("topologyRequest"); r != nil {
			w.add(
				r.SubGroupCount != nil && *r.SubGroupCount < 0,
				path.Child("subGroupCount"),
				"a negative count means nothing and is ignored",
			)
		}
	}
}
