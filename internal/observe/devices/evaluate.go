package devices

import (
	"cmp"
	"slices"

	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/utils/ptr"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api/config"
)

func (x *index) evaluate(requests []resourcev1.DeviceRequest) *events.ClaimTemplate {
	fact, onNode := &events.ClaimTemplate{}, amounts{}
	var needs []need
	for i, r := range requests {
		if r.Exactly != nil && ptr.Deref(r.Exactly.AdminAccess, false) {
			continue // it takes the devices from nobody
		}
		request, chosen, fault := x.request(r.Exactly)
		request.Index = int32(i)
		if fault.Cause != "" {
			fault.Request, fault.Class = request.Index, request.Class
			return &events.ClaimTemplate{Fault: fault}
		}
		fact.Requests = append(fact.Requests, request)
		if chosen != nil {
			needs = append(needs, need{chosen.usable, request.Count})
			x.count(chosen.selection, r.Exactly.Selectors)
		}
		if x.entriesOf(request.Class) != nil && !x.blind() {
			x.addOnNode(onNode, request.Class, r.Exactly.Selectors, request.Count)
		}
	}
	fact.MaxClaims, fact.OnNode = x.maxClaims(needs), onNode.sorted()
	return fact
}

// candidates are the devices among which a request gets its own.
type candidates struct {
	selection *selection
	// usable is the selection, or the part of it that a source picks.
	usable *selection
}

// request evaluates one. It has no candidates if the present devices have no say in its admission.
func (x *index) request(r *resourcev1.ExactDeviceRequest) (fact events.DeviceRequest, _ *candidates, fault events.DeviceFault) {
	if r == nil {
		return fact, nil, events.DeviceFault{Cause: events.DevicesFirstAvailable}
	}
	fact.Class, fact.Count = r.DeviceClassName, max(r.Count, 1)
	if cmp.Or(r.AllocationMode, resourcev1.DeviceAllocationModeExactCount) != resourcev1.DeviceAllocationModeExactCount {
		return fact, nil, events.DeviceFault{Cause: events.DevicesAllocationMode}
	}
	if fault := x.narrowed(nil, events.OfRequest, r.Selectors).compileFault(); fault.Cause != "" {
		return fact, nil, fault
	}
	entries := x.entriesOf(fact.Class)
	measured := slices.ContainsFunc(entries, func(m *config.DeviceClassMapping) bool { return len(m.Sources) > 0 })
	switch {
	case entries == nil: // the ledger holds it back
		return fact, nil, fault
	case len(r.Selectors) == 0 && !measured: // quota alone judges a mere count, since an autoscaler adds nodes only for pods that exist
		return fact, nil, fault
	case x.blind():
		return fact, nil, events.DeviceFault{Cause: events.DevicesUnwatched}
	case x.classes[fact.Class] == nil:
		return fact, nil, events.DeviceFault{Cause: events.DevicesNoClass}
	}
	chosen := x.narrowed(x.ofClass(nil, fact.Class), events.OfRequest, r.Selectors)
	if measured {
		return x.measured(fact, r, entries, chosen)
	}
	return fact, &candidates{chosen, chosen}, x.matching(chosen).fault()
}

// measured adds up the sources of each entry. A selector has to work only on the devices that a source picks.
func (x *index) measured(
	fact events.DeviceRequest, r *resourcev1.ExactDeviceRequest, entries []*config.DeviceClassMapping, chosen *selection,
) (events.DeviceRequest, *candidates, events.DeviceFault) {
	total, fewest := amounts{}, (*matching)(nil)
	for _, entry := range entries {
		for i, source := range entry.Sources {
			_, amount := source.Amount()
			found := x.matching(x.narrowed(x.ofClass(x.ofSource(i, amount), fact.Class), events.OfRequest, r.Selectors))
			if fault := found.fault(); fault.Cause != "" {
				return fact, nil, fault
			}
			largest, cause := x.sizes(found.selection, entry, i, r.Capacity).largest()
			if cause != "" {
				return fact, nil, events.DeviceFault{Cause: cause}
			}
			total.add(string(entry.Name), product(largest, fact.Count))
			if fewest == nil || found.devices < fewest.devices {
				fewest = found
			}
		}
	}
	fact.Measured = total.sorted()
	// Kubernetes knows nothing of the sources, and may allocate any of the chosen.
	if x.matching(chosen).fault().Cause == "" && fewest.devices >= fact.Count {
		return fact, &candidates{chosen, chosen}, events.DeviceFault{}
	}
	return fact, &candidates{chosen, fewest.selection}, events.DeviceFault{}
}
