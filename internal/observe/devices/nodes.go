package devices

import (
	"encoding/hex"
	"maps"

	resourcev1 "k8s.io/api/resource/v1"

	"github.com/docket-queue/docket/events"
)

// For placement by topology, a node has one resource for each class and one for each chain of selectors that templates
// use, with the number of its devices that match. A claim takes its count of both. A class that backs an extended
// resource is counted under that name too, so that both ways of asking compete for the same devices.

const (
	classPrefix     = resourcev1.ResourceDeviceClassPrefix
	selectionPrefix = "selector.docket-queue.github.io/"
	// maxCounted bounds the selections that are counted, since each is in the fact of every node that has a match.
	// The requests of later templates are counted by their class alone.
	maxCounted = 64
	// manyClaims stands for the number of claims that a shareable device can serve.
	manyClaims = 1 << 20
)

func (s *selection) resource() string { return selectionPrefix + hex.EncodeToString(s.hash[:8]) }

// count has a request's selection counted on each node from now on.
func (x *index) count(s *selection, selectors []resourcev1.DeviceSelector) {
	if len(selectors) > 0 && s != nil && len(x.counted) < maxCounted && x.matching(s).fault().Cause == "" {
		x.counted[s.resource()] = s
	}
}

// addOnNode adds what some devices of a request take of their node. That is nothing unless each device of the class is on one.
func (x *index) addOnNode(onNode amounts, class string, selectors []resourcev1.DeviceSelector, count int64) {
	if x.classes[class] == nil || !x.isLocal(class) {
		return
	}
	onNode.add(classPrefix+class, count)
	if name := x.extended[class]; name != "" {
		onNode.add(name, count)
	}
	s := x.narrowed(x.ofClass(nil, class), events.OfRequest, selectors)
	if len(selectors) > 0 && s != nil && x.counted[s.resource()] != nil {
		onNode.add(s.resource(), count)
	}
}

func (x *index) isLocal(class string) bool {
	local, known := x.local[class]
	if !known {
		// A class with no devices counts too, or its pods would be tied to nodes that can never run them.
		found := x.matching(x.ofClass(nil, class))
		local = found.fault().Cause == "" && found.claims[""] == 0
		x.local[class] = local
	}
	return local
}

// nodeResources are the devices that are counted on each node, by the names that they have there.
type nodeResources map[string]*matching

func (x *index) nodeResources() nodeResources {
	selections := maps.Clone(x.counted)
	for class := range x.classes {
		if x.entriesOf(class) != nil || x.extended[class] != "" {
			selections[classPrefix+class] = x.ofClass(nil, class)
		}
		if name := x.extended[class]; name != "" {
			selections[name] = x.ofClass(nil, class)
		}
	}
	resources := nodeResources{}
	for name, s := range selections {
		if found := x.matching(s); found.fault().Cause == "" {
			resources[name] = found
		}
	}
	return resources
}

// of is nil for a node with no devices.
func (r nodeResources) of(node string) []events.Quantity {
	has := amounts{}
	for name, found := range r {
		if claims := found.claims[node]; claims > 0 {
			has.add(name, claims)
		}
	}
	return has.sorted()
}

// addNodesBeyond adds the nodes that have a resource which is not the same among others.
func (r nodeResources) addNodesBeyond(others nodeResources, nodes map[string]bool) {
	for name, found := range r {
		if others[name] == found {
			continue
		}
		for node := range found.claims {
			nodes[node] = true
		}
	}
}
