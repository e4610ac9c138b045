package conversion

import (
	"github.com/docket-queue/docket/internal/api/v1beta1"
	"github.com/docket-queue/docket/internal/api/v1beta2"
)

const (
	misspeltPastTime = "accumulatedPastExexcutionTimeSeconds"
	pastTime         = "accumulatedPastExecutionTimeSeconds"
)

var priorityClassKinds = []struct {
	source v1beta1.PriorityClassSource
	group  v1beta2.PriorityClassGroup
	kind   v1beta2.PriorityClassKind
}{
	{v1beta1.WorkloadPriorityClassSource, v1beta2.WorkloadPriorityClassGroup, v1beta2.WorkloadPriorityClassKind},
	{v1beta1.PodPriorityClassSource, v1beta2.PodPriorityClassGroup, v1beta2.PodPriorityClassKind},
}

func workloadUp(wl object) {
	spec, status := wl.child("spec"), wl.child("status")
	name := spec.text("priorityClassName")
	for _, class := range priorityClassKinds {
		if name != "" && spec.text("priorityClassSource") == string(class.source) {
			spec["priorityClassRef"] = v1beta2.PriorityClassRef{Group: class.group, Kind: class.kind, Name: name}
		}
	}
	delete(spec, "priorityClassName")
	delete(spec, "priorityClassSource")

	status.rename(misspeltPastTime, pastTime)
	convertTopologyAssignments(status, "domains", "slices", domainsToSlices)
}

func workloadDown(wl object) {
	spec, status := wl.child("spec"), wl.child("status")
	ref := spec.child("priorityClassRef")
	for _, class := range priorityClassKinds {
		if ref.text("kind") == string(class.kind) {
			spec["priorityClassSource"] = class.source
		}
	}
	ref.move("name", spec, "priorityClassName")
	delete(spec, "priorityClassRef")

	delete(spec, "preemptionGates")
	delete(status, "preemptionGates")
	for _, podSet := range spec.children("podSets") {
		delete(podSet.child("topologyRequest"), "podsetSliceRequiredTopologyConstraints")
	}

	status.rename(pastTime, misspeltPastTime)
	convertTopologyAssignments(status, "slices", "domains", slicesToDomains)
}

// convertTopologyAssignments replaces one list of each assignment by another.
func convertTopologyAssignments[T any](status object, from, to string, convert func([]object) []T) {
	for _, podSet := range status.child("admission").children("podSetAssignments") {
		assignment := podSet.child("topologyAssignment")
		if _, ok := assignment[from]; ok {
			assignment[to] = convert(assignment.children(from))
			delete(assignment, from)
		}
	}
}
