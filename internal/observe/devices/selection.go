package devices

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"

	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/dynamic-resource-allocation/cel"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api/config"
)

// maxCost bounds one selector on one device, in CEL's units, of which a comparison takes about ten. Kubernetes allows
// a million. On every device of a large cluster, that would keep all other templates waiting for minutes.
const maxCost = 5000

// A selection is the devices that pass a chain of selectors. Each selector sees only what those before it have passed.
type selection struct {
	selectionKey
	hash    events.Hash // of the whole chain
	program *cel.CompilationResult
	bySlice map[*slice]matches // of usable slices
	used    bool               // since the last refresh
}

// selectionKey has either a driver or an expression. The nil selection has all devices.
type selectionKey struct {
	parent             *selection
	driver, expression string
	owner              events.SelectorOwner
	position           int32
}

// matches has no devices if it has a fault.
type matches struct {
	devices []device
	fault   events.DeviceFault
}

func compile(expression string) cel.CompilationResult {
	features := cel.Features{EnableConsumableCapacity: true, EnableListTypeAttributes: true} // whatever a cluster may have on
	return cel.GetCompiler(features).CompileCELExpression(expression, cel.Options{DisableCostEstimation: true})
}

// Check returns an error for each selector of the configuration that does not compile.
func Check(mappings []config.DeviceClassMapping) error {
	var errs []error
	for i, m := range mappings {
		for j, source := range m.Sources {
			kind, amount := source.Amount()
			if result := compile(amount.DeviceSelector.CEL.Expression); result.Error != nil {
				errs = append(errs, fmt.Errorf(
					"resources.deviceClassMappings[%d].sources[%d].%s.deviceSelector.cel.expression: %s; correct it",
					i, j, kind, result.Error.Detail))
			}
		}
	}
	return errors.Join(errs...)
}

func (x *index) selection(key selectionKey) *selection {
	s := x.selections[key]
	if s == nil {
		var parent events.Hash
		if key.parent != nil {
			parent = key.parent.hash
		}
		sum := sha256.Sum256(fmt.Appendf(parent[:], "%q %q", key.driver, key.expression))
		s = &selection{selectionKey: key, hash: events.Hash(sum[:]), bySlice: map[*slice]matches{}}
		if key.driver == "" {
			s.program = new(compile(key.expression))
		}
		x.selections[key] = s
	}
	s.used = true
	return s
}

func (x *index) narrowed(s *selection, owner events.SelectorOwner, selectors []resourcev1.DeviceSelector) *selection {
	for i, selector := range selectors {
		if selector.CEL != nil {
			s = x.selection(selectionKey{parent: s, expression: selector.CEL.Expression, owner: owner, position: int32(i)})
		}
	}
	return s
}

// ofClass narrows a selection to a class, which must exist.
func (x *index) ofClass(s *selection, class string) *selection {
	return x.narrowed(s, events.OfClass, x.classes[class].Spec.Selectors)
}

func (x *index) ofSource(position int, source *config.DeviceAmount) *selection {
	return x.selection(selectionKey{
		parent: x.selection(selectionKey{driver: source.Driver}), expression: source.DeviceSelector.CEL.Expression,
		owner: events.OfSource, position: int32(position),
	})
}

func (s *selection) fault(cause events.DeviceCause) events.DeviceFault {
	return events.DeviceFault{Cause: cause, SelectorOf: s.owner, Selector: s.position}
}

// compileFault is that of the first selector in the chain that does not compile.
func (s *selection) compileFault() (fault events.DeviceFault) {
	for ; s != nil; s = s.parent {
		if s.program != nil && s.program.Error != nil {
			fault = s.fault(events.DevicesNotCompiled)
		}
	}
	return fault
}

func (s *selection) in(of *slice) (found matches) {
	if s == nil {
		for i := range of.Devices {
			found.devices = append(found.devices, device{of, i})
		}
		return found
	}
	found, known := s.bySlice[of]
	if !known {
		found = s.filter(s.parent.in(of))
		if of.usable {
			s.bySlice[of] = found
		}
	}
	return found
}

func (s *selection) filter(before matches) (found matches) {
	found.fault = before.fault
	for _, d := range before.devices {
		passes, cause := s.passes(d)
		if cause != "" {
			return matches{fault: s.fault(cause)}
		}
		if passes {
			found.devices = append(found.devices, d)
		}
	}
	return found
}

func (s *selection) passes(d device) (bool, events.DeviceCause) {
	if s.program == nil {
		return d.slice.Driver == s.driver, ""
	}
	spec := d.spec()
	passes, details, err := s.program.DeviceMatches(context.Background(), cel.Device{
		Driver: d.slice.Driver, AllowMultipleAllocations: spec.AllowMultipleAllocations,
		Attributes: spec.Attributes, Capacity: spec.Capacity,
	})
	switch {
	case details != nil && details.ActualCost() != nil && *details.ActualCost() > maxCost:
		return false, events.DevicesSelectorCostly
	case err != nil:
		return false, events.DevicesSelectorFailed
	}
	return passes, ""
}
