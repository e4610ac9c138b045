package devices

import (
	"bytes"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api/config"
	"github.com/docket-queue/docket/internal/observe"
)

func parse[T any](text string) *T {
	var value T
	if err := yaml.UnmarshalStrict([]byte(text), &value); err != nil {
		panic(err)
	}
	return &value
}

func named(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Name: name, UID: types.UID(name)} }

func classOf(name, spec string) observe.Seen {
	return observe.Seen{
		Kind:   events.KindDeviceClass,
		Object: &resourcev1.DeviceClass{ObjectMeta: named(name), Spec: *parse[resourcev1.DeviceClassSpec](spec)},
	}
}

func sliceOf(name, spec string) observe.Seen {
	slice := &resourcev1.ResourceSlice{ObjectMeta: named(name), Spec: *parse[resourcev1.ResourceSliceSpec](spec)}
	return observe.Seen{Kind: observe.ResourceSlice, Object: slice}
}

// onNode returns a whole pool with one device for each model.
func onNode(node string, models ...string) observe.Seen {
	var devices []string
	for i, model := range models {
		devices = append(devices, fmt.Sprintf("{name: d%d, attributes: {model: {string: %s}}}", i, model))
	}
	return sliceOf(node, fmt.Sprintf("{driver: d, nodeName: %s, pool: {name: %[1]s, resourceSliceCount: 1}, devices: [%s]}",
		node, strings.Join(devices, ",")))
}

func templateOf(name string, requests ...string) observe.Seen {
	template := &resourcev1.ResourceClaimTemplate{ObjectMeta: named(name)}
	template.Spec.Spec.Devices.Requests = *parse[[]resourcev1.DeviceRequest]("[" + strings.Join(requests, ",") + "]")
	return observe.Seen{Kind: events.KindClaimTemplate, Object: template}
}

func asking(count int64, expression string) string {
	return fmt.Sprintf("{exactly: {deviceClassName: gpu, count: %d, selectors: [{cel: {expression: %q}}]}}", count, expression)
}

func model(name string) string { return fmt.Sprintf("device.attributes['d'].model == '%s'", name) }

var counted = *parse[[]config.DeviceClassMapping]("[{name: card, deviceClassNames: [gpu]}]")

func factOf(mappings []config.DeviceClassMapping, objects ...observe.Seen) *events.ClaimTemplate {
	facts := Evaluate(mappings, append(objects, classOf("gpu", "{}"))).Objects
	return facts[slices.IndexFunc(facts, func(o *events.Object) bool { return o.ClaimTemplate != nil })].ClaimTemplate
}

func TestHowManyClaimsTheDevicesCanServe(t *testing.T) {
	const unbounded = -1
	const pooled = "{driver: d, nodeName: n, pool: {name: p, generation: %d, resourceSliceCount: %d}, devices: [{name: x}]}"
	either := model("a") + " || " + model("b")
	for name, c := range map[string]struct {
		requests []string
		slices   []observe.Seen
		want     int64
	}{
		"each node serves whole claims": {[]string{asking(2, "true")}, []observe.Seen{onNode("n1", "a", "a", "a"), onNode("n2", "a")}, 1},
		"no device serves two requests": {[]string{asking(1, model("a")), asking(1, either)}, []observe.Seen{onNode("n1", "a", "c")}, 0},
		"a wide request leaves a narrow one its device": {
			[]string{asking(1, either), asking(1, model("a"))}, []observe.Seen{onNode("n1", "a", "b")}, 1,
		},
		"requests must meet on one node": {
			[]string{asking(1, model("a")), asking(1, model("b"))}, []observe.Seen{onNode("n1", "a"), onNode("n2", "b")}, 0,
		},
		"a device that all nodes reach completes any": {
			[]string{asking(2, "true")},
			[]observe.Seen{onNode("n1", "a"), sliceOf("net", "{driver: d, allNodes: true, pool: {name: net}, devices: [{name: x}]}")}, 1,
		},
		"a shareable device serves many": {
			[]string{asking(1, "device.allowMultipleAllocations")},
			[]observe.Seen{sliceOf("s", "{driver: d, nodeName: n, pool: {name: p}, devices: [{name: x, allowMultipleAllocations: true}]}")},
			unbounded,
		},
		"an incomplete generation hides the one before": {
			[]string{asking(1, "true")},
			[]observe.Seen{sliceOf("old", fmt.Sprintf(pooled, 1, 1)), sliceOf("new", fmt.Sprintf(pooled, 2, 2))}, 0,
		},
		"only the newest generation counts": {
			[]string{asking(1, "true")},
			[]observe.Seen{sliceOf("old", fmt.Sprintf(pooled, 1, 1)), sliceOf("new", fmt.Sprintf(pooled, 2, 1))}, 1,
		},
		"a class with no devices may be scaling up": {[]string{"{exactly: {deviceClassName: gpu}}"}, nil, unbounded},
		"so may one with too few": {
			[]string{"{exactly: {deviceClassName: gpu, count: 2}}"}, []observe.Seen{onNode("n1", "a")}, unbounded,
		},
		"only the requests with selectors count": {
			[]string{"{exactly: {deviceClassName: gpu, count: 9}}", asking(1, model("a"))}, []observe.Seen{onNode("n1", "a", "a", "b")}, 2,
		},
		"counts that add up beyond 64 bits": {
			[]string{asking(math.MaxInt64, "true"), asking(math.MaxInt64, "true")}, []observe.Seen{onNode("n1", "a")}, 0,
		},
	} {
		fact, got := factOf(counted, append(c.slices, templateOf("t", c.requests...))...), int64(unbounded)
		if fact.MaxClaims != nil {
			got = *fact.MaxClaims
		}
		if got != c.want || fact.Fault.Cause != "" {
			t.Errorf("%s: got %d claims and the fault %+v, want %d", name, got, fact.Fault, c.want)
		}
	}
}

// allocates tries every way to give each wanted device, which is a request's candidates, one of its own.
func allocates(wanted [][]device, taken map[device]bool) bool {
	return len(wanted) == 0 || slices.ContainsFunc(wanted[0], func(d device) bool {
		if taken[d] {
			return false
		}
		taken[d] = true
		defer delete(taken, d)
		return allocates(wanted[1:], taken)
	})
}

func TestTheBoundOfOneNodeIsWhatASearchFinds(t *testing.T) {
	node := &slice{ResourceSliceSpec: &resourcev1.ResourceSliceSpec{NodeName: new("n"), Devices: make([]resourcev1.Device, 6)}}
	rapid.Check(t, func(t *rapid.T) {
		var needs []need
		var claim, wanted [][]device
		for range rapid.IntRange(1, 3).Draw(t, "requests") {
			var found matches
			for i := range node.Devices {
				if rapid.Bool().Draw(t, "matches") {
					found.devices = append(found.devices, device{node, i})
				}
			}
			n := need{&selection{bySlice: map[*slice]matches{node: found}}, rapid.Int64Range(1, 2).Draw(t, "count")}
			needs, claim = append(needs, n), append(claim, slices.Repeat([][]device{found.devices}, int(n.count))...)
		}
		b := newBound(needs)
		b.add(node, 1)
		var want int64
		for wanted = claim; allocates(wanted, map[device]bool{}); wanted = slices.Concat(wanted, claim) {
			want++
		}
		if got := *b.claims(); got != want {
			t.Fatalf("the bound is %d, and a search finds %d", got, want)
		}
	})
}

func TestFaults(t *testing.T) {
	const hundreds = "[1,2,3,4,5,6,7,8,9,10].all(a, [1,2,3,4,5,6,7,8,9,10].all(b, [1,2,3,4,5,6,7,8,9,10].all(c, a+b+c > 0)))"
	for request, want := range map[string]events.DeviceCause{
		"{firstAvailable: [{deviceClassName: gpu}]}":             events.DevicesFirstAvailable,
		"{exactly: {deviceClassName: gpu, allocationMode: All}}": events.DevicesAllocationMode,
		asking(1, "1 + 1"):                            events.DevicesNotCompiled,
		asking(1, "device.attributes['d'].size > 1"):  events.DevicesSelectorFailed,
		asking(1, "device.attributes['d'].model"):     events.DevicesSelectorFailed,
		asking(1, hundreds):                           events.DevicesSelectorCostly,
		asking(1, "has(device.attributes['d'].size)"): "",
	} {
		got := factOf(counted, onNode("n1", "a"), templateOf("t", asking(1, "true"), request)).Fault
		if got.Cause != want || (want != "" && got.Request != 1) {
			t.Errorf("%s has the fault %+v, want %q in request 1", request, got, want)
		}
	}
}

func TestASelectorSeesOnlyItsClass(t *testing.T) {
	other := sliceOf("nics", "{driver: other, nodeName: n1, pool: {name: p}, devices: [{name: x}]}")
	class := classOf("gpu", `{selectors: [{cel: {expression: "device.driver == 'd'"}}]}`)
	facts := Evaluate(counted, []observe.Seen{other, class, onNode("n1", "a"), templateOf("t", asking(1, model("a")))}).Objects
	if got := facts[1].ClaimTemplate; got.Fault.Cause != "" || *got.MaxClaims != 1 {
		t.Errorf("beside another driver's device, the template is %+v", got)
	}
}

func TestCapacityIsRoundedByThePolicy(t *testing.T) {
	mappings := *parse[[]config.DeviceClassMapping](`[{name: memory, deviceClassNames: [gpu],
  sources: [{capacity: {name: d/size, driver: d, deviceSelector: {cel: {expression: "true"}}}}]}]`)
	const tooMuch = -1
	for _, c := range []struct {
		policy, asked string
		want          int64
	}{
		{"null", "", 100}, {"null", "7", 7}, {"null", "101", tooMuch}, {"null", "-3", 0}, {"{default: 20}", "", 20},
		{"{validValues: [10, 40]}", "11", 40}, {"{validValues: [10, 40]}", "41", tooMuch},
		{"{validRange: {min: 10}}", "3", 10}, {"{validRange: {min: 10, step: 4}}", "15", 18},
		{"{validRange: {min: 10, step: 4}}", "14", 14},
		{"{validRange: {min: 10, step: 4, max: 17}}", "15", tooMuch}, {"{validRange: {min: 1, step: 7}}", "1e30", tooMuch},
	} {
		devices := fmt.Sprintf(
			"{driver: d, nodeName: n, pool: {name: p}, devices: [{name: x, capacity: {size: {value: 100, requestPolicy: %s}}}]}",
			c.policy)
		template := templateOf("t", "{exactly: {deviceClassName: gpu, count: 2}}")
		if c.asked != "" {
			request := template.Object.(*resourcev1.ResourceClaimTemplate).Spec.Spec.Devices.Requests[0]
			request.Exactly.Capacity = &resourcev1.CapacityRequirements{
				Requests: map[resourcev1.QualifiedName]resource.Quantity{"size": resource.MustParse(c.asked)},
			}
		}
		switch fact := factOf(mappings, sliceOf("s", devices), template); {
		case c.want == tooMuch && fact.Fault.Cause == events.DevicesOverCapacity:
		case fact.Fault.Cause != "" || !slices.Equal(fact.Requests[0].Measured, []events.Quantity{{Resource: "memory", Value: 2 * c.want}}):
			t.Errorf("two of %q under the policy %s give %+v, want %d each", c.asked, c.policy, fact, c.want)
		}
	}
}

func TestCheckNamesTheSelector(t *testing.T) {
	err := Check(*parse[[]config.DeviceClassMapping](`[{}, {sources: [{counter: {deviceSelector: {cel: {expression: "device.("}}}}]}]`))
	const want = "resources.deviceClassMappings[1].sources[0].counter.deviceSelector.cel.expression: "
	if !strings.HasPrefix(fmt.Sprint(err), want) {
		t.Errorf("got the error %v, want one that begins with %s", err, want)
	}
}

func listed(objects ...observe.Seen) *Feed {
	f := NewFeed(counted)
	for _, kind := range Kinds {
		f.Listed(kind, slices.DeleteFunc(slices.Clone(objects), func(o observe.Seen) bool { return o.Kind != kind }), "1")
	}
	return f
}

func TestTheLogGetsOnlyAmountsAndOnlyWhenTheyChange(t *testing.T) {
	f := listed(classOf("gpu", "{}"), onNode("n1", "secret"), templateOf("t", asking(1, model("secret"))))
	if _, facts := f.Take(); len(facts) == 0 || bytes.Contains(bytes.Join(facts, nil), []byte("secret")) {
		t.Errorf("the facts are %q, want some, and without the selector or the device", facts)
	}
	f.Changed(onNode("n2", "other"), false)
	if change, facts := f.Take(); len(facts) > 0 || len(change.Nodes) != 1 {
		t.Errorf("a device that does not match gave the facts %q, and changed the nodes %v", facts, change.Nodes)
	}
	f.Changed(onNode("n2", "secret"), false)
	if change, facts := f.Take(); len(facts) != 1 || *change.Objects[0].ClaimTemplate.MaxClaims != 2 {
		t.Errorf("a device that matches gave %d facts, want that of the template", len(facts))
	}
}

func TestTemplatesThatComeAndGoLeaveNothingBehind(t *testing.T) {
	f := listed(classOf("gpu", "{}"), onNode("n1", "a"))
	for i := range 10 * maxCounted {
		template := templateOf(fmt.Sprint("t", i), asking(1, model(fmt.Sprint(i))))
		for _, deleted := range []bool{false, true} {
			f.Changed(template, deleted)
			f.Take()
		}
	}
	if n := len(f.selections); n+len(f.tallies) > 10*maxCounted || len(f.told) != 1 {
		t.Errorf("the feed keeps %d selections, %d tallies and %d facts", n, len(f.tallies), len(f.told))
	}
}

func TestAPodHoldsWhatWasAllocated(t *testing.T) {
	claim := parse[resourcev1.ResourceClaim](`
metadata: {uid: c, namespace: lab, ownerReferences: [{kind: Pod, uid: p, controller: true}]}
spec: {devices: {requests: [{name: r, firstAvailable: [{name: one, deviceClassName: fpga}, {name: two, deviceClassName: gpu}]}]}}
status: {allocation: {devices: {results: [{request: r/two, device: d0}, {request: r/two, device: d1, adminAccess: true}]}}}`)
	seen := observe.Seen{Kind: observe.ResourceClaim, Object: claim}
	f := listed(classOf("gpu", "{}"), onNode("n1", "a", "a"), seen)
	want := &observe.HeldDevices{
		Namespace: "lab", Requests: []events.DeviceRequest{{Class: "gpu", Count: 1}},
		OnNode: []events.Quantity{{Resource: classPrefix + "gpu", Value: 1}},
	}
	if change, _ := f.Take(); !reflect.DeepEqual(change.Pods["p"], want) {
		t.Errorf("the pod holds %+v, want %+v", change.Pods["p"], want)
	}
	f.Changed(seen, true)
	if change, _ := f.Take(); len(change.Pods) != 1 || change.Pods["p"] != nil {
		t.Errorf("once its claim is gone, the pod holds %+v", change.Pods)
	}
}

// BenchmarkTenThousandDevices times a start, and then one slice that changes.
func BenchmarkTenThousandDevices(b *testing.B) {
	objects := []observe.Seen{classOf("gpu", `{selectors: [{cel: {expression: "device.driver == 'd'"}}]}`)}
	objects = append(objects, templateOf("t", asking(1, model("a"))))
	for i := range 1250 {
		objects = append(objects, onNode(fmt.Sprint("n", i), slices.Repeat([]string{"a", "b"}, 4)...))
	}
	b.Run("list", func(b *testing.B) {
		for b.Loop() {
			listed(objects...).Take()
		}
	})
	b.Run("change", func(b *testing.B) {
		f := listed(objects...)
		f.Take()
		for b.Loop() {
			f.Changed(objects[2], false)
			f.Take()
		}
	})
}
