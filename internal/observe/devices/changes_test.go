package devices

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	resourcev1 "k8s.io/api/resource/v1"
	"pgregory.net/rapid"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api/config"
	"github.com/docket-queue/docket/internal/observe"
)

// picture is the sum of some changes.
type picture struct {
	Objects map[string]*events.Object
	Pods    map[events.UID]*observe.HeldDevices
	Nodes   map[string][]events.Quantity
}

func newPicture() picture {
	return picture{map[string]*events.Object{}, map[events.UID]*observe.HeldDevices{}, map[string][]events.Quantity{}}
}

func (p picture) with(change observe.DevicesChange) picture {
	for _, o := range change.Objects {
		p.Objects[o.Name] = o
	}
	maps.Copy(p.Pods, change.Pods)
	maps.Copy(p.Nodes, change.Nodes)
	maps.DeleteFunc(p.Objects, func(_ string, o *events.Object) bool { return o.UID == "" })
	maps.DeleteFunc(p.Pods, func(_ events.UID, held *observe.HeldDevices) bool { return held == nil })
	maps.DeleteFunc(p.Nodes, func(_ string, devices []events.Quantity) bool { return devices == nil })
	return p
}

func claimOf(pod, request, pool string) observe.Seen {
	return observe.Seen{Kind: observe.ResourceClaim, Object: parse[resourcev1.ResourceClaim](fmt.Sprintf(`
metadata: {uid: %s, ownerReferences: [{kind: Pod, uid: %[1]s, controller: true}]}
spec: {devices: {requests: [%s]}}
status: {allocation: {devices: {results: [{driver: d, pool: %s, device: d0}]}}}`, pod, request, pool))}
}

func anySlice(t *rapid.T) observe.Seen {
	one := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "field") }
	name := one("s1", "s2", "s3", "s4")
	var devices []string
	for i := range rapid.IntRange(0, 3).Draw(t, "devices") {
		const a, b = "{model: {string: a}}", "{model: {string: b}}"
		devices = append(devices, fmt.Sprintf("{name: %s, attributes: %s, capacity: {size: {value: %s}}, allowMultipleAllocations: %s}",
			strings.Replace(fmt.Sprint(name, i), "s10", "d0", 1), one(a, a, a, b, b, b, "{}"), one("1", "5"), one("null", "null", "true")))
	}
	return sliceOf(name, fmt.Sprintf("{driver: d, %s, pool: {name: %s, generation: %s, resourceSliceCount: %s}, devices: [%s]}",
		one("nodeName: n1", "nodeName: n1", "nodeName: n2", "allNodes: true"), one("p1", "p2"), one("1", "1", "2"), one("1", "1", "2"),
		strings.Join(devices, ",")))
}

func TestChangesComeToWhatAListDoes(t *testing.T) {
	measured := *parse[[]config.DeviceClassMapping](`[{name: memory, deviceClassNames: [gpu],
  sources: [{capacity: {name: size, driver: d, deviceSelector: {cel: {expression: "true"}}}}]}]`)
	requests := []string{asking(1, model("a")), asking(2, "true"), "{exactly: {deviceClassName: gpu, capacity: {requests: {size: 3}}}}"}
	classes := []string{"{}", "{extendedResourceName: example.com/gpu}", `{selectors: [{cel: {expression: "device.driver == 'd'"}}]}`}
	rapid.Check(t, func(t *rapid.T) {
		one := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "choice") }
		mappings := rapid.SampledFrom([][]config.DeviceClassMapping{counted, measured}).Draw(t, "mappings")
		f, got, live := NewFeed(mappings), newPicture(), map[string]observe.Seen{}
		for _, kind := range Kinds {
			f.Listed(kind, nil, "1")
		}
		put := func(o observe.Seen, deleted bool) {
			f.Changed(o, deleted)
			live[string(o.Object.GetUID())] = o
			if deleted {
				delete(live, string(o.Object.GetUID()))
			}
		}
		put(classOf("gpu", "{}"), false)
		for range 20 {
			o := anySlice(t)
			switch one("slice", "slice", "slice", "template", "template", "claim", "class") {
			case "template":
				o = templateOf(one("t1", "t2"), one(requests...), one(requests...))
			case "claim":
				o = claimOf(one("pod1", "pod2"), one(requests...), one("p1", "p2"))
			case "class":
				o = classOf("gpu", one(classes...))
			}
			put(o, one("put", "put", "put", "put", "delete") == "delete")
			if rapid.Bool().Draw(t, "take") {
				change, _ := f.Take()
				got.with(change)
			}
		}
		put(anySlice(t), false) // until then, nodes may count the selectors of a template that is gone
		put(onNode("n3"), false)
		change, _ := f.Take()
		if want := newPicture().with(Evaluate(mappings, slices.Collect(maps.Values(live)))); !reflect.DeepEqual(got.with(change), want) {
			t.Fatalf("the changes come to %+v, and a list to %+v", got, want)
		}
	})
}

// Allocations stand for work here, as they do not depend on the machine.
func TestAChangeCostsNoMoreInALargerCluster(t *testing.T) {
	costs := func(nodes int) (all []float64) {
		objects := []observe.Seen{classOf("gpu", "{}")}
		for i := range nodes {
			node, request := fmt.Sprint("n", i), asking(1, model("a"))
			objects = append(objects, onNode(node, "a", "b"), templateOf("t"+node, request), claimOf("pod"+node, request, node))
		}
		f := listed(objects...)
		f.Take()
		for _, o := range objects[1:4] {
			all = append(all, testing.AllocsPerRun(5, func() {
				f.Changed(o, false)
				f.Take()
			}))
		}
		return all
	}
	small, large := costs(4), costs(200)
	for i, kind := range []string{"slice", "template", "claim"} {
		if large[i] > 1.5*small[i] {
			t.Errorf("a changed %s takes %v allocations among 4 nodes, and %v among 200", kind, small[i], large[i])
		}
	}
}
