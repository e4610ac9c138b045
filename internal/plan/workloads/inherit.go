package workloads

import (
	"slices"
	"strings"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/observe"
	"github.com/docket-queue/docket/internal/plan/patch"
)

// A replacement gets what other controllers put on the slice that runs. Without that a growth would get past a
// closed preemption gate, and would cost the job its boost. Only changes are passed on, so that Docket does not
// fight a controller that edits the replacement. These annotations say what the replacement was last given.
const (
	inheritedBoostAnnotation = "docket-queue.github.io/inherited-boost"
	inheritedGatesAnnotation = "docket-queue.github.io/inherited-gates"
)

const forInheritance apiwrite.Purpose = "inherit"

func gateNames(w *v1beta2.Workload) (names []string) {
	for _, gate := range w.Spec.PreemptionGates {
		names = append(names, gate.Name)
	}
	return names
}

// inheritance returns the annotations that a replacement has to get, with nil for those to remove, and all its gates.
func inheritance(next, running *v1beta2.Workload) (map[string]*string, []v1beta2.PreemptionGate) {
	annotations, gates := map[string]*string{}, slices.Clone(next.Spec.PreemptionGates)
	if boost := running.Annotations[api.PriorityBoostAnnotation]; boost != next.Annotations[inheritedBoostAnnotation] {
		annotations[api.PriorityBoostAnnotation], annotations[inheritedBoostAnnotation] = nonEmpty(boost), nonEmpty(boost)
	}
	now, given := gateNames(running), strings.Fields(next.Annotations[inheritedGatesAnnotation])
	if strings.Join(now, " ") == next.Annotations[inheritedGatesAnnotation] {
		return annotations, gates
	}
	annotations[inheritedGatesAnnotation] = nonEmpty(strings.Join(now, " "))
	gates = slices.DeleteFunc(gates, func(g v1beta2.PreemptionGate) bool {
		return slices.Contains(given, g.Name) && !slices.Contains(now, g.Name)
	})
	for _, gate := range running.Spec.PreemptionGates {
		if !slices.Contains(given, gate.Name) && !slices.Contains(gates, gate) {
			gates = append(gates, gate)
		}
	}
	return annotations, gates
}

// inherit completes a new replacement.
func inherit(next, running *v1beta2.Workload) {
	annotations, gates := inheritance(next, running)
	next.Spec.PreemptionGates = gates
	for key, value := range annotations {
		next.Annotations[key] = *value
	}
}

// followsRunning reports whether the Workload is a replacement that Docket has made, and both slices have their objects.
func (r *Reconciler) followsRunning() bool {
	old := r.replaced
	return old != nil && old.Desired.Generated && old.Live != nil && r.Live != nil && !old.Live.Unreadable && !r.Live.Unreadable
}

// inheritWrite passes later edits of the running slice on to its replacement.
func (r *Reconciler) inheritWrite() *apiwrite.Write {
	if !r.followsRunning() || r.Object.DeletionTimestamp != nil {
		return nil
	}
	type request struct {
		Gates []v1beta2.PreemptionGate `json:"preemptionGates"`
	}
	running, metadata, spec := r.replaced.Object, patch.Guard(r.Object), &request{}
	metadata.Annotations, spec.Gates = inheritance(r.Object, running)
	if len(metadata.Annotations) == 0 {
		return nil
	}
	write := r.Edit("give the growth the boost and the preemption gates of the running slice", patch.Spec(metadata, spec), nil)
	write.Purpose = forInheritance
	write.Took = func(reply observe.Seen) bool {
		missing, _ := inheritance(reply.Object.(*v1beta2.Workload), running)
		return len(missing) == 0
	}
	return write
}

// inheritedPosition returns a gate's state on the running slice, if it was moved there after the replacement's. Else it returns nil.
func (r *Reconciler) inheritedPosition(name string, have []gateState) *gateState {
	if !r.followsRunning() {
		return nil
	}
	running, since := r.replaced.Object.Status.PreemptionGates, r.Object.CreationTimestamp
	if i := findGate(have, name); i >= 0 {
		since = have[i].LastTransitionTime
	}
	if i := findGate(running, name); i >= 0 && since.Before(&running[i].LastTransitionTime) {
		return &running[i]
	}
	return nil
}
