package ledger

import (
	"reflect"
	"slices"

	"github.com/docket-queue/docket/events"
)

// SameWork reports whether two specs ask for the same pods, wherever they are
// placed. A start changes nothing that it compares.
func SameWork(a, b *events.Spec) bool {
	return a != nil && b != nil && a.MaxSeconds == b.MaxSeconds &&
		slices.EqualFunc(a.PodSets, b.PodSets, func(a, b events.PodSet) bool {
			return a.Name == b.Name && a.Count == b.Count && a.MinCount == b.MinCount && a.Content == b.Content
		})
}

// SameRequest reports whether two specs ask one queue for the same pods in the
// same places.
func SameRequest(a, b *events.Spec) bool {
	return SameWork(a, b) && a.Queue == b.Queue && a.Shape == b.Shape &&
		slices.EqualFunc(a.PodSets, b.PodSets, func(a, b events.PodSet) bool { return a.Placement == b.Placement })
}

// Shrunk reports whether b is a with the same or fewer pods in each pod set.
func Shrunk(a, b *events.Spec) bool {
	return b != nil && a.Queue == b.Queue && slices.EqualFunc(a.PodSets, b.PodSets, func(a, b events.PodSet) bool {
		return a.Name == b.Name && a.Count >= b.Count && a.Content == b.Content && a.Placement == b.Placement
	})
}

// Fits reports whether a job may run on a Workload's spec. A prebuilt Workload
// names its own queue and pod sets.
func (w *Workload) Fits(job *events.Job) bool {
	if w.Generated {
		return SameWork(w.Spec, job.Spec)
	}
	untouched := AtRest(job) && !w.Admitted.True // a start adds tolerations
	return job.Spec != nil && job.Spec.MaxSeconds == w.Spec.MaxSeconds &&
		slices.EqualFunc(w.Spec.PodSets, job.Spec.PodSets, func(a, b events.PodSet) bool {
			return a.Count == b.Count && a.MinCount == b.MinCount && a.Content == b.Content &&
				(!untouched || reflect.DeepEqual(a.Pod.Tolerations, b.Pod.Tolerations))
		})
}
