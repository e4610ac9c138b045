package admit

import (
	"reflect"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide/topology"
)

// These two let any one step fit in what a full cycle leaves of a message.
const (
	// maxAdmissionBytes is reached only by thousands of resources with very long names.
	maxAdmissionBytes = 192 << 10
	// maxVictims bounds one claim. A Workload that needs more waits.
	maxVictims = 16_384
)

const perItem, perName, perID = 48, 320, 9

// Size returns an upper bound on a decision's encoded size. It does not ask the
// encoder, whose output may change while the policy stays the same.
func Size(d *events.Decision) int {
	switch {
	case d.Reserve != nil:
		return perItem + admissionSize(d.Reserve.ClusterQueue, d.Reserve.PodSets) + topologySizes(d.Reserve.PodSets)
	case d.Admit != nil:
		return perItem
	}
	return perItem + valueSize(reflect.ValueOf(d).Elem())
}

// valueSize bounds any part of a decision. It is too slow for the kinds that come with each admission.
func valueSize(v reflect.Value) (size int) {
	const perKey, perLength = 3, 5
	switch v.Kind() {
	case reflect.Pointer:
		return valueSize(v.Elem())
	case reflect.String:
		return perLength + v.Len()
	case reflect.Slice, reflect.Array:
		for i := range v.Len() {
			size += valueSize(v.Index(i))
		}
		return perLength + size
	case reflect.Struct:
		for i := range v.NumField() {
			if field := v.Field(i); !field.IsZero() {
				size += perKey + valueSize(field)
			}
		}
		return perKey + size
	}
	return perID // a number
}

func admissionSize(clusterQueue string, podSets []events.PodSetAssignment) int {
	size := len(clusterQueue)
	for _, a := range podSets {
		size += perItem + len(a.Name)
		for _, c := range a.Charges {
			size += perItem + len(c.Flavor) + len(c.Resource)
		}
	}
	return size
}

// topologySize does not count on packing, which depends on how names are spelled.
func topologySize(l *events.TopologyAssignment) (size int) {
	if l == nil {
		return 0
	}
	for _, d := range l.Domains {
		size += len(d.Path) + perID
	}
	for _, level := range l.Levels {
		size += max(perName, perItem+len(level))
	}
	for _, q := range l.PerPod {
		size += max(perName, perItem+len(q.Resource))
	}
	return size + perName + max(perName, len(l.Flavor))
}

func topologySizes(podSets []events.PodSetAssignment) (size int) {
	for _, a := range podSets {
		size += topologySize(a.Topology)
	}
	return size
}

// recordableTopology reports whether an admission is within its bound with its topology assignments, too.
func recordableTopology(podSets []events.PodSetAssignment) bool {
	if size := topologySizes(podSets); size == 0 || size+admissionSize("", podSets) <= maxAdmissionBytes {
		return true
	}
	assignments := make([]*events.TopologyAssignment, len(podSets))
	for i, a := range podSets {
		assignments[i] = a.Topology
	}
	return admissionSize("", podSets) <= maxAdmissionBytes/32 && topology.Recordable(assignments...)
}

func victimCount(claim *events.Preempt) (n int) {
	for _, group := range claim.Victims {
		n += len(group.IDs)
	}
	return n
}
