package framework

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/internal/jobs"
)

// storable returns a template as a Workload gives it back. The Workload's
// schema fills in defaults that the job's may not, and a template that differed
// from its Workload's would pass for an edit.
func storable(template corev1.PodTemplateSpec) corev1.PodTemplateSpec {
	template.ObjectMeta = metav1.ObjectMeta{Labels: template.Labels, Annotations: template.Annotations}
	template.Spec = jobs.WithUniqueKeys(template.Spec)
	defaultContainers(template.Spec.Containers)
	defaultContainers(template.Spec.InitContainers)
	return template
}

func defaultContainers(containers []corev1.Container) {
	for i := range containers {
		c := &containers[i]
		c.Ports = slices.Clone(c.Ports)
		for j := range c.Ports {
			c.Ports[j].Protocol = cmp.Or(c.Ports[j].Protocol, corev1.ProtocolTCP)
		}
		for _, probe := range []*corev1.Probe{c.LivenessProbe, c.ReadinessProbe, c.StartupProbe} {
			if probe != nil && probe.GRPC != nil {
				probe.GRPC.Service = cmp.Or(probe.GRPC.Service, new(""))
			}
		}
		for _, v := range c.Env {
			if v.ValueFrom != nil && v.ValueFrom.FileKeyRef != nil {
				v.ValueFrom.FileKeyRef.Optional = cmp.Or(v.ValueFrom.FileKeyRef.Optional, new(false))
			}
		}
	}
}

// overlaid returns base with the entries of top, and changes neither.
func overlaid[M ~map[K]V, K comparable, V any](base, top M) M {
	if len(top) == 0 {
		return base
	}
	all := make(M, len(base)+len(top))
	maps.Copy(all, base)
	maps.Copy(all, top)
	return all
}

// upserted returns base with the items of top, each replacing its namesake.
func upserted[T any](base, top []T, name func(T) string) []T {
	all := slices.Clone(base)
	for _, item := range top {
		if i := slices.IndexFunc(all, func(have T) bool { return name(have) == name(item) }); i >= 0 {
			all[i] = item
		} else {
			all = append(all, item)
		}
	}
	return all
}

func containerName(c corev1.Container) string { return c.Name }

func volumeName(v corev1.Volume) string { return v.Name }

func claimName(c corev1.PodResourceClaim) string { return c.Name }

func envName(v corev1.EnvVar) string { return v.Name }

func overlayResources(base *corev1.ResourceRequirements, top corev1.ResourceRequirements) {
	base.Requests, base.Limits = overlaid(base.Requests, top.Requests), overlaid(base.Limits, top.Limits)
}

// podOverlay is the part of a template that a start adds to, for the kinds that
// keep additions apart from their templates.
type podOverlay struct {
	Labels       map[string]string          `json:"labels,omitempty"`
	Annotations  map[string]string          `json:"annotations,omitempty"`
	NodeSelector map[string]string          `json:"nodeSelector,omitempty"`
	Tolerations  []corev1.Toleration        `json:"tolerations,omitempty"`
	Gates        []corev1.PodSchedulingGate `json:"schedulingGates,omitempty"`
}

func (o podOverlay) addition() jobs.Addition {
	return jobs.Addition{NodeSelector: o.NodeSelector, Tolerations: o.Tolerations, Gates: o.Gates}
}
