package observe

import (
	"cmp"
	"maps"
	"slices"

	"github.com/docket-queue/docket/events"
)

// Placement counts claimed devices as it does any resource. They are part of each node's Allocatable, and of what its pods take.

// nodeDevices is what a NodeFeed has been told of devices. It is kept also while the feed is not wanted.
type nodeDevices struct {
	nodes map[string][]events.Quantity
	pods  map[events.UID][]events.Quantity
}

func newNodeDevices() *nodeDevices {
	return &nodeDevices{nodes: map[string][]events.Quantity{}, pods: map[events.UID][]events.Quantity{}}
}

// DevicesChanged takes devices, and returns the facts of the nodes and loads that they change.
func (f *NodeFeed) DevicesChanged(change DevicesChange) (facts [][]byte) {
	maps.Copy(f.devices.nodes, change.Nodes)
	for name, devices := range change.Nodes {
		if devices == nil {
			delete(f.devices.nodes, name)
		}
	}
	for pod, held := range change.Pods {
		if held == nil {
			delete(f.devices.pods, pod)
		} else {
			f.devices.pods[pod] = held.OnNode
		}
	}
	if f.seen == nil {
		return nil
	}
	facts = append(f.seen.recountPods(change.Pods), f.seen.recountNodes(change.Nodes)...)
	if f.shown != shownAll {
		return nil
	}
	return facts
}

func (s *watched) recountPods(pods map[events.UID]*HeldDevices) (facts [][]byte) {
	homes := map[string]bool{}
	for uid := range pods {
		if pod, known := s.pods[uid]; known {
			s.loads[pod.home].add(pod.holding(pod.devices), -1)
			pod.devices = s.devices.pods[uid]
			s.loads[pod.home].add(pod.holding(pod.devices), +1)
			s.pods[uid], homes[pod.home] = pod, true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(homes)) {
		if fact := s.tell(name); fact != nil {
			facts = append(facts, fact)
		}
	}
	return facts
}

func (s *watched) recountNodes(nodes map[string][]events.Quantity) (facts [][]byte) {
	for _, name := range slices.Sorted(maps.Keys(nodes)) {
		if uid, known := s.uids[name]; known {
			n := s.nodes[uid]
			n.fact = encodedWithDevices(n.plain, nodes[name])
			s.nodes[uid], facts = n, append(facts, n.fact)
		}
	}
	return facts
}

// holding returns a pod's load along with its devices.
func (l podLoad) holding(devices []events.Quantity) podLoad {
	if len(devices) > 0 {
		l.takes = slices.Concat(l.takes, devices)
	}
	return l
}

func encodedWithDevices(node []byte, devices []events.Quantity) []byte {
	if len(devices) == 0 {
		return node
	}
	facts, _ := events.DecodeFacts(events.JoinFacts([][]byte{node})) // just encoded
	AddDevices(facts[0].Object, devices)
	return encode(facts[0].Object)
}

// AddDevices adds a node's devices to its fact. An extended resource that the node reports itself comes from a device plugin, and stands.
func AddDevices(node *events.Object, devices []events.Quantity) {
	if node.Node == nil || len(devices) == 0 {
		return
	}
	own := slices.DeleteFunc(slices.Clone(node.Node.Allocatable), func(q events.Quantity) bool { return q.Value == 0 })
	all := slices.Concat(own, devices)
	slices.SortStableFunc(all, func(a, b events.Quantity) int { return cmp.Compare(a.Resource, b.Resource) })
	node.Node.Allocatable = slices.CompactFunc(all, func(a, b events.Quantity) bool { return a.Resource == b.Resource })
}
