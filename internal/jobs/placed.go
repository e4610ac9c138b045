package jobs

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/docket-queue/docket/internal/api"
)

// TopologyGate keeps a pod of a placed pod set off the nodes until it has its place.
var TopologyGate = corev1.PodSchedulingGate{Name: api.TopologyGate}

// HasMode reports whether a pod's annotations say how close together its pod set is to be.
func HasMode(annotations map[string]string) bool {
	for _, key := range [...]string{api.RequiredTopologyAnnotation, api.PreferredTopologyAnnotation, api.UnconstrainedTopologyAnnotation} {
		if _, found := annotations[key]; found {
			return true
		}
	}
	return false
}

// PlacedMarks returns the annotations to add to a placed pod's. Without one of the
// modes, its requests would be counted against its node a second time.
func PlacedMarks(annotations map[string]string) map[string]string {
	if HasMode(annotations) {
		return nil
	}
	return map[string]string{api.UnconstrainedTopologyAnnotation: "true"}
}
