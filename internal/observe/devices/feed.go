// Package devices turns the objects of resource.k8s.io into amounts.
//
// It evaluates selectors with Kubernetes' own library, against the devices in ResourceSlices. The log gets one
// small fact for each ResourceClaimTemplate and DeviceClass, and never a device, an expression or an error's text.
// So the scheduler needs no CEL, and an old log gives the same decisions whatever becomes of the library.
//
// Only a selector that is new is run on all devices. After that, a change costs its own devices, once for each
// different set of requests, and then the templates, nodes and pods whose amounts it alters.
package devices

import (
	"iter"
	"maps"
	"reflect"
	"slices"

	resourcev1 "k8s.io/api/resource/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api/config"
	"github.com/docket-queue/docket/internal/observe"
)

// Kinds are the kinds to watch for a Feed.
var Kinds = []events.Kind{events.KindClaimTemplate, events.KindDeviceClass, observe.ResourceSlice, observe.ResourceClaim}

// Feed takes lists and changes of the Kinds, which is cheap, and evaluates them in Take. It
// says nothing until each kind has been listed, or has been found not to be served.
type Feed struct {
	*index
	unlisted  []events.Kind
	templates templates
	claims    claims
	feeds     map[events.Kind]*observe.Feed

	// What Take has yet to see:
	relisted       map[events.Kind]bool
	classesChanged bool
	// What it last said:
	told          map[events.UID]*events.Object
	toldResources nodeResources
	toldNodes     map[string][]events.Quantity
}

// NewFeed returns the Feed for some mappings, whose selectors have passed Check.
func NewFeed(mappings []config.DeviceClassMapping) *Feed {
	f := &Feed{
		index: newIndex(mappings), unlisted: slices.Clone(Kinds), templates: newTemplates(), claims: newClaims(),
		feeds: map[events.Kind]*observe.Feed{}, relisted: map[events.Kind]bool{},
		told: map[events.UID]*events.Object{}, toldNodes: map[string][]events.Quantity{},
	}
	for _, kind := range events.DeviceKinds {
		f.feeds[kind] = observe.NewFeed(kind, &events.Config{}, events.Format2)
	}
	return f
}

// Listed takes a consistent list. One without a resourceVersion means that the kind cannot be watched.
func (f *Feed) Listed(kind events.Kind, items []observe.Seen, resourceVersion string) {
	f.unlisted = slices.DeleteFunc(f.unlisted, func(k events.Kind) bool { return k == kind })
	f.unwatched[kind], f.relisted[kind], f.classesChanged = resourceVersion == "", true, true
	switch {
	case kind == observe.ResourceSlice:
		for uid := range f.slices {
			f.dropSlice(uid)
		}
	case resourceVersion == "": // what was known stays
	case kind == events.KindClaimTemplate:
		f.templates = newTemplates()
	case kind == events.KindDeviceClass:
		clear(f.classes)
	default:
		f.claims.clear()
	}
	for _, item := range items {
		f.Changed(item, false)
	}
}

// Changed takes a watch event.
func (f *Feed) Changed(item observe.Seen, deleted bool) {
	switch o := item.Object.(type) {
	case *resourcev1.ResourceClaimTemplate:
		f.templates.set(o, deleted)
	case *resourcev1.DeviceClass:
		delete(f.classes, o.Name)
		if !deleted {
			f.classes[o.Name] = o
		}
		f.classesChanged = true
	case *resourcev1.ResourceSlice:
		f.setSlice(o, deleted)
	case *resourcev1.ResourceClaim:
		f.claims.set(o, deleted)
	}
}

func identity(o metav1.Object) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		UID: o.GetUID(), Namespace: o.GetNamespace(), Name: o.GetName(),
		CreationTimestamp: o.GetCreationTimestamp(), ResourceVersion: o.GetResourceVersion(),
	}
}

// Take returns what has changed. Tell the other feeds, and log their facts, before these facts: the
// end of a list lets the scheduler go on, and a node must have its devices by then.
func (f *Feed) Take() (change observe.DevicesChange, facts [][]byte) {
	if len(f.unlisted) > 0 {
		return change, nil
	}
	counted, local, nodes := maps.Clone(f.counted), f.local, map[string]bool{}
	if f.classesChanged {
		f.findExtended()
		f.claims.touchAll()
		facts = f.tell(&change, events.KindDeviceClass, f.classItems(), maps.Keys(f.told))
	}
	stale := f.classesChanged || len(f.unsettled) > 0 || f.templates.overgrown()
	if stale {
		var changed map[poolName]bool
		changed, nodes = f.refresh()
		for name := range changed {
			f.claims.touchPool(name)
		}
		f.templates.evaluateAll(f.index)
		for class, was := range local {
			if f.classes[class] != nil && f.isLocal(class) != was {
				f.claims.touchAll()
			}
		}
	}
	facts = append(facts, f.tellTemplates(&change)...)
	recounted := !maps.Equal(counted, f.counted)
	if recounted {
		f.claims.touchAll()
	}
	if stale || recounted {
		change.Nodes = f.nodeChanges(nodes)
	}
	change.Pods = f.claims.take(f.index)
	clear(f.relisted)
	f.classesChanged = false
	return change, facts
}

func (f *Feed) classItems() (items []observe.Seen) {
	for _, name := range slices.Sorted(maps.Keys(f.classes)) {
		class := f.classes[name]
		items = append(items, observe.Seen{Kind: events.KindDeviceClass, Object: &observe.Evaluated{
			ObjectMeta: identity(class), Class: &events.DeviceClass{ExtendedResource: ptr.Deref(class.Spec.ExtendedResourceName, "")},
		}})
	}
	return items
}

func (f *Feed) tellTemplates(change *observe.DevicesChange) [][]byte {
	whole := f.relisted[events.KindClaimTemplate]
	items, touched := f.templates.take(f.index, whole)
	if whole {
		return f.tell(change, events.KindClaimTemplate, items, maps.Keys(f.told))
	}
	return f.tell(change, events.KindClaimTemplate, items, maps.Keys(touched))
}

// tell returns the facts of some objects of a kind. Those of the candidates that are not among them are gone.
func (f *Feed) tell(
	change *observe.DevicesChange, kind events.Kind, items []observe.Seen, candidates iter.Seq[events.UID],
) (facts [][]byte) {
	present := make(map[events.UID]bool, len(items))
	for _, item := range items {
		present[events.UID(item.Object.GetUID())] = true
	}
	feed, relisted := f.feeds[kind], f.relisted[kind]
	for _, uid := range slices.Sorted(candidates) { // first, as a name may have passed to another object
		old := f.told[uid]
		if old == nil || old.Kind != kind || present[uid] {
			continue
		}
		delete(f.told, uid)
		change.Objects = append(change.Objects, &events.Object{Kind: kind, Namespace: old.Namespace, Name: old.Name})
		facts = append(facts, feed.Gone(uid))
	}
	for _, item := range items {
		now := observe.Observer{}.Object(item)
		if reflect.DeepEqual(f.told[now.UID], now) {
			continue
		}
		f.told[now.UID], change.Objects = now, append(change.Objects, now)
		if relisted && !f.unwatched[kind] {
			continue
		}
		if fact := feed.Changed(item, false); fact != nil {
			facts = append(facts, fact)
		}
	}
	switch {
	case relisted && f.unwatched[kind]:
		facts = append(facts, observe.Unserved(kind))
	case relisted:
		facts = append(facts, feed.Listed(items, "listed")...)
	}
	return facts
}

// nodeChanges takes the nodes whose slices have changed.
func (f *Feed) nodeChanges(nodes map[string]bool) map[string][]events.Quantity {
	resources, changes := f.nodeResources(), map[string][]events.Quantity{}
	resources.addNodesBeyond(f.toldResources, nodes)
	f.toldResources.addNodesBeyond(resources, nodes)
	f.toldResources = resources
	delete(nodes, "")
	for name := range nodes {
		devices := resources.of(name)
		if !slices.Equal(devices, f.toldNodes[name]) {
			changes[name], f.toldNodes[name] = devices, devices
		}
		if devices == nil {
			delete(f.toldNodes, name)
		}
	}
	return changes
}

// Evaluate returns all that a Feed would say of some objects, which are all that exist. Other kinds are left out.
func Evaluate(mappings []config.DeviceClassMapping, objects []observe.Seen) observe.DevicesChange {
	f := NewFeed(mappings)
	for _, kind := range Kinds {
		f.Listed(kind, slices.DeleteFunc(slices.Clone(objects), func(o observe.Seen) bool { return o.Kind != kind }), "listed")
	}
	change, _ := f.Take()
	return change
}
