package ledger

import (
	"cmp"
	"slices"

	"github.com/docket-queue/docket/events"
)

// Vector has an amount of each resource, by its Slot. It may end early.
type Vector []int64

// At returns the amount in a slot.
func (v Vector) At(slot int) int64 {
	if slot < 0 || slot >= len(v) {
		return 0
	}
	return v[slot]
}

// Add changes the amount in a slot.
func (v *Vector) Add(slot int, amount int64) {
	if slot >= len(*v) {
		*v = append(*v, make(Vector, slot+1-len(*v))...)
	}
	(*v)[slot] += amount
}

// MostOfAResource is 256 TiB of memory. No node or pod counts for more, so that
// the sums over a domain stay within 64 bits.
const MostOfAResource = 1 << 48

// NodeInfo is a node by its name. Either object may be nil.
type NodeInfo struct {
	Name       string
	Node, Load *Object
	// Room is Allocatable less what pods take that Docket has not placed.
	Allocatable, Room Vector

	object  *events.Object // as it was last entered
	podSets []events.PodSetOnNode
	leaves  []*Domain
}

// Hostname returns the value of the node's hostname label.
func (h *NodeInfo) Hostname() string {
	if h.object == nil {
		return ""
	}
	name, _ := Lookup(h.object.Labels, events.HostnameLabel)
	return name
}

// Usable reports whether pods may be placed on the node.
func (h *NodeInfo) Usable() bool {
	return h.object != nil && h.object.Node.Ready && !h.object.Node.Unschedulable
}

// Path returns the node's values of some labels, or else the first that it lacks.
func (h *NodeInfo) Path(levels []string) (path []string, lacks string) {
	for _, level := range levels {
		value, found := "", false
		if h.object != nil {
			value, found = Lookup(h.object.Labels, level)
		}
		if !found {
			return nil, level
		}
		path = append(path, value)
	}
	return path, ""
}

// Repels reports whether one of the node's taints keeps a pod off it, or would
// have it evicted after a while.
func (h *NodeInfo) Repels(tolerations []events.Toleration) bool {
	for _, taint := range h.object.Node.Taints {
		lasting := func(t events.Toleration) bool { return t.Seconds == nil && Tolerates([]events.Toleration{t}, taint) }
		if !slices.ContainsFunc(tolerations, lasting) {
			return true
		}
	}
	return false
}

// PodSet returns what a pod set has on the node.
func (h *NodeInfo) PodSet(w *Workload, podSet string) events.PodSetOnNode {
	if i := slices.IndexFunc(h.podSets, func(t events.PodSetOnNode) bool {
		return t.Namespace == w.Namespace && t.Workload == w.Name && t.PodSet == podSet
	}); i >= 0 {
		return h.podSets[i]
	}
	return events.PodSetOnNode{}
}

// nodeIndex is the nodes, and what is placed on them.
type nodeIndex struct {
	slots           map[string]int
	nodes           map[string]*NodeInfo
	byHostname      map[string][]*NodeInfo
	nodesByWorkload map[objectName]set[*NodeInfo] // by the Workload that has pods there
	leafUsages      map[leafKey]*LeafUsage
	// topologyTrees is a cache, by flavor. Each is kept up to date once it is built.
	topologyTrees map[string]*TopologyTree
	placing       set[*ClusterQueue] // those with a flavor that has a Topology
	unplaced      set[*Workload]     // whose delayed placement has failed so far
	assigned      set[*Workload]
}

func newNodeIndex() nodeIndex {
	return nodeIndex{
		slots: map[string]int{}, nodes: map[string]*NodeInfo{}, byHostname: map[string][]*NodeInfo{}, nodesByWorkload: map[objectName]set[*NodeInfo]{},
		leafUsages: map[leafKey]*LeafUsage{}, topologyTrees: map[string]*TopologyTree{}, placing: set[*ClusterQueue]{}, unplaced: set[*Workload]{}, assigned: set[*Workload]{},
	}
}

// Slot returns a resource's place in a Vector, or -1 if no node or placed pod has any.
func (s *State) Slot(resource string) int {
	if slot, known := s.slots[resource]; known {
		return slot
	}
	return -1
}

func (s *State) addAll(v *Vector, amounts []events.Quantity, times int64) {
	for _, q := range amounts {
		if s.Slot(q.Resource) < 0 {
			s.slots[q.Resource] = len(s.slots)
			s.SpecVersion++
		}
		v.Add(s.slots[q.Resource], min(max(q.Value, 0), MostOfAResource)*times)
	}
}

// KnowsNodes reports whether the log has all nodes, so that one it lacks is gone.
func (s *State) KnowsNodes() bool { return !slices.Contains(s.Unserved, events.KindNode) }

// UsesTopology reports whether pods are placed, or may be.
func (s *State) UsesTopology() bool { return len(s.placing)+len(s.assigned) > 0 }

// NodeCount returns the number of nodes.
func (s *State) NodeCount() int { return len(s.nodes) }

// NodeNamed returns the node with a hostname label, or nil.
func (s *State) NodeNamed(hostname string) *NodeInfo {
	if nodes := s.byHostname[hostname]; len(nodes) > 0 {
		return nodes[0]
	}
	return nil
}

// NodesOf returns the nodes on which a Workload has pods, in no order.
func (s *State) NodesOf(w *Workload) (nodes []*NodeInfo) {
	for h := range s.nodesByWorkload[objectName{namespace: w.Namespace, name: w.Name}] {
		nodes = append(nodes, h)
	}
	return nodes
}

// nodeChanged follows a QuotaNode or a NodeLoad.
func (s *State) nodeChanged(name string) {
	h := s.nodes[name]
	if h == nil {
		h = &NodeInfo{Name: name}
		s.nodes[name] = h
	}
	h.Node, h.Load = s.Named(events.KindNode, "", name), s.Named(events.KindNodeLoad, "", name)
	var node *events.Object
	if h.Node != nil && h.Node.Node != nil {
		node = h.Node.Object
	}
	if node != h.object {
		s.replaceNode(h, node)
	}
	var load events.NodeLoad
	if h.Load != nil && h.Load.Load != nil {
		load = *h.Load.Load
	}
	s.replacePodSets(h, load.PodSets)
	room := slices.Clone(h.Allocatable)
	s.addAll(&room, load.Taken, -1)
	if !slices.Equal(room, h.Room) {
		h.Room = room
		noteChanged(h.leaves...)
		s.nodeRoomChanged()
	}
	if h.Node == nil && h.Load == nil {
		delete(s.nodes, name)
	}
}

func (s *State) replaceNode(h *NodeInfo, node *events.Object) {
	s.markAssignedTo(h)
	s.removeFromTopologyTrees(h)
	if name := h.Hostname(); name != "" {
		s.byHostname[name] = slices.DeleteFunc(s.byHostname[name], func(other *NodeInfo) bool { return other == h })
		if len(s.byHostname[name]) == 0 {
			delete(s.byHostname, name)
		}
	}
	h.object, h.Allocatable = node, nil
	if node != nil {
		s.addAll(&h.Allocatable, node.Node.Allocatable, 1)
	}
	if name := h.Hostname(); name != "" {
		s.byHostname[name] = append(s.byHostname[name], h)
		slices.SortFunc(s.byHostname[name], func(a, b *NodeInfo) int { return cmp.Compare(a.Name, b.Name) })
	}
	for _, t := range s.topologyTrees {
		s.enter(t, h)
	}
	s.markAssignedTo(h)
	s.markPodSets(h.podSets) // its labels say which places they are in
	s.nodeRoomChanged()
}

// markPodSets touches those that may have places to give back.
func (s *State) markPodSets(tenants []events.PodSetOnNode) {
	for _, t := range tenants {
		if o := s.Named(events.KindWorkload, t.Namespace, t.Workload); o != nil && o.Bound != nil && o.Bound.Reclaimed != nil {
			s.markWorkload(o.Bound)
		}
	}
}

func (s *State) markAssignedTo(h *NodeInfo) {
	if spot := s.leafUsages[leafKey{path: h.Hostname()}]; spot != nil {
		for w := range spot.Workloads {
			s.markWorkload(w)
		}
	}
}

func (s *State) replacePodSets(h *NodeInfo, tenants []events.PodSetOnNode) {
	if slices.Equal(h.podSets, tenants) {
		return
	}
	for i, list := range [][]events.PodSetOnNode{h.podSets, tenants} {
		for _, t := range list {
			key := objectName{namespace: t.Namespace, name: t.Workload}
			switch {
			case i == 0:
				delete(s.nodesByWorkload[key], h)
				if len(s.nodesByWorkload[key]) == 0 {
					delete(s.nodesByWorkload, key)
				}
			case s.nodesByWorkload[key] == nil:
				s.nodesByWorkload[key] = set[*NodeInfo]{h: {}}
			default:
				s.nodesByWorkload[key].add(h)
			}
		}
		s.markPodSets(list)
	}
	h.podSets = tenants
	if h.object != nil && (!h.object.Node.Ready || len(h.object.Node.Taints) > 0) {
		s.markAssignedTo(h)
	}
}

// nodeRoomChanged has all that waits for room on nodes looked at again.
func (s *State) nodeRoomChanged() {
	if s.Dirty == nil {
		return
	}
	for cq := range s.placing {
		if len(cq.Buckets) > 0 {
			s.Dirty.AddTree(cq.Root)
		}
	}
	for w := range s.unplaced {
		s.Dirty.Workloads.Add(w.ID, w)
	}
}

// markNodesChanged follows a change in what all nodes mean.
func (s *State) markNodesChanged() {
	s.nodeRoomChanged()
	for w := range s.assigned {
		s.markWorkload(w)
	}
}

// NodeFailed reports whether a node can no longer run a pod set that was placed on it.
func (s *State) NodeFailed(w *Workload, a *events.PodSetAssignment, hostname string) bool {
	h := s.NodeNamed(hostname)
	switch {
	case !s.KnowsNodes():
		return false
	case h == nil || h.object.Node.Silent:
		return true
	case h.object.Node.Ready && (len(h.object.Node.Taints) == 0 || !h.Repels(s.Tolerations(w, a))):
		return false
	}
	return !slices.ContainsFunc(h.podSets, func(t events.PodSetOnNode) bool {
		return t.Namespace == w.Namespace && t.Workload == w.Name && t.Bound > 0
	})
}

// Tolerations returns those that a pod set has once it is started.
func (s *State) Tolerations(w *Workload, a *events.PodSetAssignment) (all []events.Toleration) {
	if i := w.PodSet(a.Name); i >= 0 {
		all = append(all, w.Spec.PodSets[i].Pod.Tolerations...)
	}
	for i, c := range a.Charges {
		if flavor := s.Flavor(c.Flavor); flavor != nil && (i == 0 || a.Charges[i-1].Flavor != c.Flavor) {
			all = append(all, flavor.Tolerations...)
		}
	}
	return append(all, w.Updates(a.Name).Tolerations...)
}

// Updates returns what the checks add to a pod set that bears on its nodes.
func (w *Workload) Updates(podSet string) (sum events.PodSetLabels) {
	for _, entry := range w.ShownCheckStates() {
		for _, update := range entry.NodeSelectors {
			if update.PodSet == podSet {
				sum.Labels, sum.Tolerations = append(sum.Labels, update.Labels...), append(sum.Tolerations, update.Tolerations...)
			}
		}
	}
	return sum
}
