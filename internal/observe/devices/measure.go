package devices

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api/config"
	"github.com/docket-queue/docket/internal/observe"
)

// amounts are by resource. Their sums saturate.
type amounts map[string]int64

func (a amounts) add(name string, amount int64) { a[name] = sum(a[name], amount) }

func (a amounts) sorted() (list []events.Quantity) {
	for _, name := range slices.Sorted(maps.Keys(a)) {
		list = append(list, events.Quantity{Resource: name, Value: a[name]})
	}
	return list
}

// sum and product are for numbers that are not negative.
func sum(a, b int64) int64 { return a + min(b, math.MaxInt64-a) }

func product(a, b int64) int64 {
	if b != 0 && a > math.MaxInt64/b {
		return math.MaxInt64
	}
	return a * b
}

// sizes is the tally of what a source charges for each device of a selection.
type sizes struct {
	selection *selection
	amountOf  func(device) (int64, events.DeviceCause)
	amounts   counts[int64]
	tooSmall  int64 // devices that cannot give what is asked
}

// sizes takes the source's position in its entry.
func (x *index) sizes(s *selection, entry *config.DeviceClassMapping, source int, asked *resourcev1.CapacityRequirements) *sizes {
	capacity, _ := json.Marshal(asked) // API types always encode
	return tallyOf(x, tallyKey{s, fmt.Sprintf("sizes %s %d %s", entry.Name, source, capacity)}, func() *sizes {
		return &sizes{selection: s, amounts: counts[int64]{}, amountOf: func(d device) (int64, events.DeviceCause) {
			return amountOf(string(entry.Name), entry.Sources[source], asked, d)
		}}
	})
}

func (z *sizes) add(s *slice, sign int64) {
	for _, d := range z.selection.in(s).devices {
		switch amount, fault := z.amountOf(d); fault {
		case "":
			z.amounts.add(amount, sign)
		case events.DevicesOverCapacity:
			z.tooSmall += sign
		}
	}
}

// largest returns the most that is charged for one of the devices, since Kubernetes may allocate any of them.
func (z *sizes) largest() (int64, events.DeviceCause) {
	switch {
	case len(z.amounts) > 0:
		return slices.Max(slices.Collect(maps.Keys(z.amounts))), ""
	case z.tooSmall > 0:
		return 0, events.DevicesOverCapacity
	}
	return 0, events.DevicesNothingToCharge
}

// amountOf returns what a source charges for one device, in the units of the resource that is charged.
func amountOf(
	charged string, source config.DeviceClassSource, asked *resourcev1.CapacityRequirements, d device,
) (amount int64, cause events.DeviceCause) {
	units := func(q resource.Quantity) int64 { return max(observe.Units(charged, q), 0) }
	cause = events.DevicesNothingToCharge
	if source.Counter != nil {
		for _, set := range d.spec().ConsumesCounters {
			if counter, found := set.Counters[source.Counter.Name]; found {
				amount, cause = max(amount, units(counter.Value)), ""
			}
		}
		return amount, cause
	}
	capacity, found := lookup(d.spec().Capacity, source.Capacity.Name, d.slice.Driver)
	if !found {
		return 0, cause
	}
	wanted, policy := capacity.Value, capacity.RequestPolicy
	if policy != nil && policy.Default != nil {
		wanted = *policy.Default
	}
	if asked != nil {
		if request, found := lookup(asked.Requests, source.Capacity.Name, d.slice.Driver); found {
			wanted = request
		}
	}
	amount, allowed := rounded(units(wanted), policy, units)
	if !allowed || amount > units(capacity.Value) {
		return 0, events.DevicesOverCapacity
	}
	return amount, ""
}

// lookup knows that a name without a domain is in the driver's.
func lookup[T any](values map[resourcev1.QualifiedName]T, name, driver string) (value T, found bool) {
	bare := strings.TrimPrefix(name, driver+"/")
	for _, spelling := range []string{name, bare, driver + "/" + bare} {
		if value, found := values[resourcev1.QualifiedName(spelling)]; found {
			return value, true
		}
	}
	return value, false
}

// rounded returns the least amount that a policy allows and that is no less than the wanted one.
func rounded(wanted int64, policy *resourcev1.CapacityRequestPolicy, units func(resource.Quantity) int64) (int64, bool) {
	switch {
	case policy == nil:
	case len(policy.ValidValues) > 0:
		for _, value := range policy.ValidValues { // Kubernetes has them ascend
			if units(value) >= wanted {
				return units(value), true
			}
		}
		return 0, false
	case policy.ValidRange != nil:
		r, least := policy.ValidRange, int64(0)
		if r.Min != nil {
			least = units(*r.Min)
		}
		wanted = max(wanted, least)
		if r.Step != nil && units(*r.Step) > 0 {
			step := units(*r.Step)
			wanted = sum(wanted, (step-(wanted-least)%step)%step)
		}
		return wanted, r.Max == nil || wanted <= units(*r.Max)
	}
	return wanted, true
}
