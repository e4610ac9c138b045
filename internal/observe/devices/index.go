package devices

import (
	"cmp"
	"maps"

	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/utils/ptr"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api/config"
	"github.com/docket-queue/docket/internal/ledger/requests"
	"github.com/docket-queue/docket/internal/observe"
)

// index holds the classes and devices, and what has been worked out from them.
type index struct {
	pools
	mappings  []config.DeviceClassMapping
	unwatched map[events.Kind]bool
	classes   map[string]*resourcev1.DeviceClass
	extended  map[string]string // the extended resource of each class that backs one
	// These outlast a refresh, so that it has to look only at the slices that have changed.
	selections map[selectionKey]*selection
	tallies    map[tallyKey]*keptTally

	// These are good until the next refresh.
	local map[string]bool // whether each device of a class is on one node
	// counted has the selections that are counted on each node beside the classes, by the names that they have there.
	counted map[string]*selection
}

// device is one of a slice's.
type device struct {
	slice *slice
	index int
}

func (d device) spec() *resourcev1.Device { return &d.slice.Devices[d.index] }

// node is empty for a device that several nodes can reach.
func (d device) node() string {
	return cmp.Or(ptr.Deref(d.slice.NodeName, ""), ptr.Deref(d.spec().NodeName, ""))
}

func (d device) shareable() bool { return ptr.Deref(d.spec().AllowMultipleAllocations, false) }

func newIndex(mappings []config.DeviceClassMapping) *index {
	return &index{
		pools: newPools(), mappings: mappings, unwatched: map[events.Kind]bool{}, classes: map[string]*resourcev1.DeviceClass{},
		selections: map[selectionKey]*selection{}, tallies: map[tallyKey]*keptTally{},
	}
}

// refresh follows a change of classes or slices, and returns the pools and nodes that are concerned.
// It drops the selections and tallies that nothing has used since the last time.
func (x *index) refresh() (changed map[poolName]bool, nodes map[string]bool) {
	x.counted, x.local = map[string]*selection{}, map[string]bool{}
	maps.DeleteFunc(x.selections, func(_ selectionKey, s *selection) bool { return !s.used })
	maps.DeleteFunc(x.tallies, func(_ tallyKey, t *keptTally) bool { return !t.used })
	for _, s := range x.selections {
		s.used = false
	}
	for _, t := range x.tallies {
		t.used = false
	}
	changed, x.unsettled, nodes = x.unsettled, map[poolName]bool{}, map[string]bool{}
	for name := range changed {
		for _, s := range x.settle(name) {
			x.recount(s)
			for i := range s.Devices {
				nodes[device{s, i}.node()] = true
			}
		}
	}
	return changed, nodes
}

// recount follows a slice that has become usable, or has ceased to be.
func (x *index) recount(s *slice) {
	if s.usable {
		for _, t := range x.tallies {
			t.add(s, 1)
		}
		return
	}
	for _, t := range x.tallies {
		t.add(s, -1)
	}
	for _, selection := range x.selections {
		delete(selection.bySlice, s)
	}
}

func (x *index) findExtended() {
	var classes []*events.Object
	for name, class := range x.classes {
		classes = append(classes, &events.Object{
			Name: name, Created: events.TimeOf(class.CreationTimestamp.Time),
			DeviceClass: &events.DeviceClass{ExtendedResource: ptr.Deref(class.Spec.ExtendedResourceName, "")},
		})
	}
	x.extended = map[string]string{}
	for resource, class := range requests.BackingClasses(classes) {
		x.extended[class] = resource
	}
}

func (x *index) blind() bool {
	return x.unwatched[events.KindDeviceClass] || x.unwatched[observe.ResourceSlice]
}

// entriesOf returns the mappings that have a class.
func (x *index) entriesOf(class string) (found []*config.DeviceClassMapping) {
	for i := range x.mappings {
		for _, name := range x.mappings[i].DeviceClassNames {
			if string(name) == class {
				found = append(found, &x.mappings[i])
			}
		}
	}
	return found
}
