package topology

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/plan/cache"
)

// podVersion is a pod at one resourceVersion. A patch tests that version, so it may land
// at any time until the version changes, however its request ended. That is why a domain
// for which a patch was sent is never taken back: the pod's version is bumped first.
type podVersion struct {
	*cache.Object
	pod    *corev1.Pod
	podSet *podSet // nil once this version is outdated
	gated  bool

	// path is the domain that the pod selects or, if it is gated, was assigned.
	path     string
	assigned bool
	sent     bool // a patch for the assigned domain may exist
	// needsBump means that the pod's resourceVersion must change before it gets a domain.
	needsBump bool

	// These are as the pod set counts the pod at present.
	counted   bool
	inherited bool // an earlier leader may have sent a patch for it
	rank      int64
}

// outdated reports whether the pod has changed or gone since.
func (p *podVersion) outdated() bool { return p.podSet == nil }

func (p *podVersion) unscheduled() bool {
	return p.pod.Spec.NodeName == "" && cmp.Or(p.pod.Status.Phase, corev1.PodPending) == corev1.PodPending
}

func hasTopologyGate(pod *corev1.Pod) bool {
	return slices.Contains(pod.Spec.SchedulingGates, jobs.TopologyGate)
}

// pathOf returns the domain that a pod selects.
func pathOf(pod *corev1.Pod, levels []string) string {
	values := make([]string, len(levels))
	for i, level := range levels {
		values[i] = pod.Spec.NodeSelector[level]
	}
	return strings.Join(values, "/")
}

// selectorOf returns the node selector of a domain.
func selectorOf(path string, levels []string) map[string]string {
	selector := make(map[string]string, len(levels))
	for _, level := range levels {
		selector[level], path, _ = strings.Cut(path, "/")
	}
	return selector
}
