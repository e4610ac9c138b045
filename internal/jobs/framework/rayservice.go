package framework

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

const rayServiceCluster = "spec.rayClusterConfig"

func completeRayService(r *reading) {
	cluster := r.root.at(rayServiceCluster)
	r.progress.Serving = true
	r.suspendService()
	r.rayCluster(rayServiceCluster)
	r.followClusters("status.activeServiceStatus.rayClusterName")
	r.resizes("status.activeServiceStatus.rayClusterStatus")
	r.upgradesBeside = r.root.lenient().at("spec.upgradeStrategy.type").text() != "None"
	switch {
	case !r.upgradesBeside:
	case r.gated(): // the second cluster's pods are counted with the first's
		var names []string
		for _, p := range r.parts {
			names = append(names, p.name)
		}
		const why = "groups cannot be added, removed, renamed or reordered while the service runs; " + deactivateFirst
		r.freeze(cluster.key("workerGroupSpecs"), names, why)
	default:
		const why = "KubeRay would start a second cluster beside the one that runs, with no quota; " + deactivateFirst
		r.freeze(cluster, upgradingFields(cluster), why)
	}
}

// suspendService has both of a RayService's suspend fields written. Since KubeRay 1.7, the cluster's
// counts only when a cluster is created. Before 1.7, the API server drops the service's own.
func (r *reading) suspendService() {
	own := r.root.at("spec.suspend")
	if !r.suspend.blocked {
		r.alsoSuspend, r.halfSuspended = &own.place, own.flag() != r.progress.Suspended
	}
	onlyCluster := r.progress.Suspended && !own.flag() // KubeRay then keeps the cluster, with no pods
	r.progress.Suspended = r.progress.Suspended || own.flag()

	status := r.root.lenient().key("status")
	hasCluster := status.at("activeServiceStatus.rayClusterName").text() != "" ||
		status.at("pendingServiceStatus.rayClusterName").text() != "" || r.hasCondition("Suspending", metav1.ConditionTrue)
	if hasCluster && !onlyCluster && r.mayHaveRun() {
		r.progress.Active = true
	}
}

// upgradingFields returns a cluster's spec without the fields that KubeRay lets change with no new cluster.
// KubeRay writes the object back in its own spelling, which must not pass for a change.
func upgradingFields(cluster node) any {
	original, _ := cluster.value.(map[string]any)
	spec := runtime.DeepCopyJSON(original)
	cluster = cluster.lenient()
	cluster.value = spec
	for _, key := range []string{"suspend", "upgradeStrategy", "autoscalerOptions"} {
		delete(spec, key)
	}
	for _, group := range append(cluster.all("workerGroupSpecs[*]"), cluster.key("headGroupSpec")) {
		fields := typed[map[string]any](group)
		if fields == nil {
			continue
		}
		template := as[corev1.PodTemplateSpec](group.key("template"))
		template.Spec.Tolerations, template.Spec.SchedulingGates = nil, nil
		fields["template"] = template
		for _, key := range []string{"replicas", "minReplicas", "maxReplicas", "scaleStrategy"} {
			delete(fields, key)
		}
	}
	return withoutZeros(spec)
}

// withoutZeros drops the empty fields.
func withoutZeros(value any) any {
	switch v := value.(type) {
	case []any:
		for i := range v {
			v[i] = withoutZeros(v[i])
		}
	case map[string]any:
		for key := range v {
			v[key] = withoutZeros(v[key])
			if !matches(v[key], nil) {
				delete(v, key)
			}
		}
	}
	return value
}
