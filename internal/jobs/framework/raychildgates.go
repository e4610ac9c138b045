package framework

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/jobs"
)

// rayOriginLabel is the kind that KubeRay has made a RayCluster for.
const rayOriginLabel = "ray.io/originated-from-crd"

// marksOf reads the parts of a group's template by which its pods are gated and counted.
func marksOf(group node) slot {
	template := group.key("template").lenient()
	s := slotOf(template)
	s.template.Labels = as[map[string]string](template.at("metadata.labels"))
	s.template.Annotations = as[map[string]string](template.at("metadata.annotations"))
	s.template.Spec.SchedulingGates = as[[]corev1.PodSchedulingGate](template.at("spec.schedulingGates"))
	return s
}

// Orphaned reports whether the cluster was made for a RayJob or RayService, and has no owner now.
func (c *ChildCluster) Orphaned() bool { return c.madeForParent && len(c.OwnerReferences) == 0 }

// Regate returns the JSON patch that gives the cluster's templates the gate and the marks of
// its started parent's pod sets, or nil if they have them. A group that the parent lacks gets only the gate.
func (c *ChildCluster) Regate(parent []v1beta2.PodSet) []jobs.Op {
	return c.edit(func(name string, template corev1.PodTemplateSpec) *corev1.PodTemplateSpec {
		add := jobs.Addition{Gates: []corev1.PodSchedulingGate{jobs.ElasticGate}}
		if i := slices.IndexFunc(parent, func(set v1beta2.PodSet) bool { return set.Name == name }); i >= 0 {
			if slice := parent[i].Template.Annotations[api.SliceNameAnnotation]; slice != "" {
				add.Labels, add.Annotations = map[string]string{api.PodSetLabel: name}, map[string]string{api.SliceNameAnnotation: slice}
			}
		}
		return jobs.Extended(template, add)
	})
}

// WithoutGates returns the JSON patch that takes the elastic gate off the cluster's templates, or nil if none has it.
func (c *ChildCluster) WithoutGates() []jobs.Op {
	return c.edit(func(_ string, template corev1.PodTemplateSpec) *corev1.PodTemplateSpec {
		template.Spec.SchedulingGates = jobs.WithoutElasticGate(&template.Spec)
		return &template
	})
}

func (c *ChildCluster) edit(edit func(podSet string, template corev1.PodTemplateSpec) *corev1.PodTemplateSpec) []jobs.Op {
	var p patch
	for i := range c.templates {
		c.templates[i].write(&p, edit(c.sizes[i].Name, c.templates[i].template))
	}
	return p.Ops
}
