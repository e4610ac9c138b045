package plan

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/ledger"
)

// requestPart is one pod set of a ProvisioningRequest.
type requestPart struct {
	name     string
	count    int32
	template corev1.PodTemplateSpec
}

// requestParts returns the pods to ask the autoscaler for. Pod sets are compared
// with their flavors added, so those that go to different nodes stay apart.
func (u *unit) requestParts(config *events.Provisioning, policy v1beta2.PodSetMergePolicy) (parts []requestPart) {
	placements, obstacle := u.State.PlacementsOf(u.w, u.w.Admission)
	if obstacle != (ledger.Obstacle{}) || len(u.object.Spec.PodSets) != len(placements) {
		return nil
	}
	for _, i := range u.w.Covered(config) {
		podSet := &u.object.Spec.PodSets[i]
		template := *jobs.Extended(*podSet.Template.DeepCopy(), placed(placements[i]))
		for _, containers := range [][]corev1.Container{template.Spec.Containers, template.Spec.InitContainers} {
			for j := range containers {
				fillRequests(&containers[j].Resources)
			}
		}
		if at := slices.IndexFunc(parts, func(p requestPart) bool { return mergeable(policy, &p.template, &template) }); at >= 0 {
			parts[at].count += u.w.AdmittedCount(i)
		} else {
			parts = append(parts, requestPart{podSet.Name, u.w.AdmittedCount(i), template})
		}
	}
	return parts
}

// fillRequests does what the API server does for a pod, but not for a template.
func fillRequests(r *corev1.ResourceRequirements) {
	for name, limit := range r.Limits {
		if r.Requests == nil {
			r.Requests = corev1.ResourceList{}
		}
		if _, found := r.Requests[name]; !found {
			r.Requests[name] = limit
		}
	}
}

func mergeable(policy v1beta2.PodSetMergePolicy, a, b *corev1.PodTemplateSpec) bool {
	switch policy {
	case v1beta2.IdenticalPodTemplates:
		return equality.Semantic.DeepEqual(a, b)
	case v1beta2.IdenticalWorkloadSchedulingRequirements:
		return equality.Semantic.DeepEqual(requirements(&a.Spec), requirements(&b.Spec))
	}
	return false
}

func requirements(spec *corev1.PodSpec) corev1.PodSpec {
	requests := func(containers []corev1.Container) (bare []corev1.Container) {
		for _, c := range containers {
			bare = append(bare, corev1.Container{Resources: corev1.ResourceRequirements{Requests: c.Resources.Requests}})
		}
		return bare
	}
	return corev1.PodSpec{
		Containers: requests(spec.Containers), InitContainers: requests(spec.InitContainers), Resources: spec.Resources,
		NodeSelector: spec.NodeSelector, Tolerations: spec.Tolerations, Affinity: spec.Affinity, ResourceClaims: spec.ResourceClaims,
	}
}
