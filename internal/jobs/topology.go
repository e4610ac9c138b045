package jobs

import (
	"encoding/json"
	"slices"
	"strconv"

	batchv1 "k8s.io/api/batch/v1"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
)

// Ranks names the pod labels that number a pod set's pods. Any may be missing.
type Ranks struct {
	Index, Subgroup string
	Subgroups       int32
}

// JobRanks are those of a Job's pods.
var JobRanks = Ranks{Index: batchv1.JobCompletionIndexAnnotation}

// placementAnnotations each ask for placement by themselves.
var placementAnnotations = []string{
	api.RequiredTopologyAnnotation, api.PreferredTopologyAnnotation, api.UnconstrainedTopologyAnnotation,
	api.SliceRequiredTopologyAnnotation, api.SliceTopologyConstraintsAnnotation,
}

// Placed reports whether these are the annotations of a pod, or a template, that
// was started with places on nodes.
func Placed(annotations map[string]string) bool {
	return annotations[api.WorkloadAnnotation] != "" && AsksForPlaces(annotations)
}

// AsksForPlaces reports whether some annotations ask for placement.
func AsksForPlaces(annotations map[string]string) bool {
	return slices.ContainsFunc(placementAnnotations, func(key string) bool {
		_, found := annotations[key]
		return found
	})
}

// TopologyRequest reads a pod template's annotations. It returns nil if there is
// nothing to say. Slices that cannot be read get the size 0, so that the job waits
// rather than runs without them.
func TopologyRequest(annotations map[string]string, ranks Ranks) *v1beta2.PodSetTopologyRequest {
	value := func(key string) *string {
		if text, found := annotations[key]; found {
			return &text
		}
		return nil
	}
	var r v1beta2.PodSetTopologyRequest
	r.Required = value(api.RequiredTopologyAnnotation)
	if r.Required == nil {
		r.Preferred = value(api.PreferredTopologyAnnotation)
	}
	if r.Required != nil || r.Preferred != nil {
		r.PodSetGroupName = value(api.PodSetGroupNameAnnotation)
	} else if text := value(api.UnconstrainedTopologyAnnotation); text != nil && annotations[api.WorkloadAnnotation] == "" {
		// Beside a Workload's name, it is taken for the one that a start adds.
		on, _ := strconv.ParseBool(*text)
		r.Unconstrained = &on
	}
	if text := value(api.SliceTopologyConstraintsAnnotation); text != nil {
		r.PodsetSliceRequiredTopologyConstraints = SliceConstraints(*text)
		if r.PodsetSliceRequiredTopologyConstraints == nil {
			r.PodsetSliceRequiredTopologyConstraints = make([]v1beta2.SliceTopologyConstraint, 1)
		}
	} else {
		r.PodSetSliceRequiredTopology = value(api.SliceRequiredTopologyAnnotation)
		if r.PodSetSliceRequiredTopology != nil {
			r.PodSetSliceSize = new(SliceSize(annotations[api.SliceSizeAnnotation]))
		}
	}
	if ranks.Index != "" {
		r.PodIndexLabel = &ranks.Index
	}
	if ranks.Subgroup != "" {
		r.SubGroupIndexLabel, r.SubGroupCount = &ranks.Subgroup, &ranks.Subgroups
	}
	if ranks.Index == "" && ranks.Subgroup == "" && r.Required == nil && r.Preferred == nil && r.Unconstrained == nil &&
		r.PodSetSliceSize == nil && r.PodsetSliceRequiredTopologyConstraints == nil {
		return nil
	}
	return &r
}

// SliceSize returns 0 unless the text is a number of pods.
func SliceSize(text string) int32 {
	size, err := strconv.ParseInt(text, 10, 32)
	if err != nil {
		return 0
	}
	return int32(max(size, 0))
}

// MaxSliceLayers is the most that a Workload can hold.
const MaxSliceLayers = 3

// SliceConstraints returns nil unless the text is a list of 1 to MaxSliceLayers.
func SliceConstraints(text string) (layers []v1beta2.SliceTopologyConstraint) {
	if json.Unmarshal([]byte(text), &layers) != nil || len(layers) == 0 || len(layers) > MaxSliceLayers {
		return nil
	}
	return layers
}
