package ledger

import (
	"cmp"
	"slices"
	"strings"

	"github.com/docket-queue/docket/events"
)

// TopologyTree is the usable nodes of a flavor, in the domains of its Topology.
type TopologyTree struct {
	Flavor string
	Levels []string
	// Unlabelled are usable nodes of the flavor that lack the label of some level.
	Unlabelled set[*NodeInfo]

	selector   []events.Label
	byHostname bool
	root       Domain
	tiers      [][]*Domain // nil once a domain has come or gone
	// journal is the leaves that have changed last, after as many as are forgotten.
	journal   []*Domain
	forgotten uint64
}

// maxJournal is about where following changes costs as much as counting anew.
const maxJournal = 1024

// Version rises with each change to the nodes, or to what is on them.
func (t *TopologyTree) Version() uint64 { return t.forgotten + uint64(len(t.journal)) }

// Since returns the leaves that have changed since a version, if they are known.
// One that is gone has no hosts.
func (t *TopologyTree) Since(version uint64) (leaves []*Domain, known bool) {
	if version < t.forgotten {
		return nil, false
	}
	return t.journal[version-t.forgotten:], true
}

func (t *TopologyTree) forget() { t.forgotten, t.journal = t.Version()+1, t.journal[:0] }

func noteChanged(leaves ...*Domain) {
	for _, leaf := range leaves {
		t := leaf.TopologyTree
		if len(t.journal) == maxJournal {
			t.forgotten, t.journal = t.forgotten+maxJournal/2, slices.Delete(t.journal, 0, maxJournal/2)
		}
		t.journal, leaf.fresh = append(t.journal, leaf), false
	}
}

// Domain is a path of level values.
type Domain struct {
	TopologyTree *TopologyTree
	Value        string
	Parent       *Domain   // that of a top domain stands for all of them
	Children     []*Domain // by value
	// Index is its place in its tier, whose order is that of the paths.
	Index int

	// For a leaf:
	Nodes    []*NodeInfo
	Usage    *LeafUsage
	capacity LeafCapacity
	fresh    bool // its stock
}

// LeafCapacity is what a leaf's nodes and its spot come to. Placing reads that of every
// leaf, and would spend most of its time on the pointers that lead there.
type LeafCapacity struct {
	Amounts []Amounts // by slot; it may end early
	Tainted bool
}

// Amounts are those of one resource on a leaf.
type Amounts struct {
	Allocatable, Room int64
	Used              [2]int64 // by Basis
}

// LeafCapacity returns a leaf's.
func (d *Domain) Capacity() *LeafCapacity {
	if !d.fresh {
		d.countCapacity()
	}
	return &d.capacity
}

func (d *Domain) countCapacity() {
	slots := 0
	for _, h := range d.Nodes {
		slots = max(slots, len(h.Allocatable))
	}
	slots = max(slots, len(d.Usage.Used[Current]), len(d.Usage.Used[AfterPreemptions]))
	d.capacity, d.fresh = LeafCapacity{Amounts: slices.Grow(d.capacity.Amounts[:0], slots)[:slots]}, true
	for slot := range slots {
		d.capacity.Amounts[slot] = Amounts{Used: [2]int64{d.Usage.Used[0].At(slot), d.Usage.Used[1].At(slot)}}
	}
	for _, h := range d.Nodes {
		d.capacity.Tainted = d.capacity.Tainted || len(h.object.Node.Taints) > 0
		for slot, amount := range h.Allocatable {
			d.capacity.Amounts[slot].Allocatable += amount
			d.capacity.Amounts[slot].Room += max(h.Room.At(slot), 0)
		}
	}
}

// ByHostname reports whether each leaf is one node.
func (t *TopologyTree) ByHostname() bool { return t.byHostname }

// Tiers returns the domains of each level.
func (t *TopologyTree) Tiers() [][]*Domain {
	for above := []*Domain{&t.root}; len(t.tiers) < len(t.Levels); above = t.tiers[len(t.tiers)-1] {
		var tier []*Domain
		for _, parent := range above {
			tier = append(tier, parent.Children...)
		}
		for i, d := range tier {
			d.Index = i
		}
		t.tiers = append(t.tiers, tier)
	}
	return t.tiers
}

// Find returns the domain of a path, or nil. That of no path stands for all nodes.
func (t *TopologyTree) Find(path []string) *Domain {
	d := &t.root
	for _, value := range path {
		at, found := d.child(value)
		if !found {
			return nil
		}
		d = d.Children[at]
	}
	return d
}

func (d *Domain) child(value string) (int, bool) {
	return slices.BinarySearchFunc(d.Children, value, func(c *Domain, value string) int { return cmp.Compare(c.Value, value) })
}

// Path returns the domain's values, the widest first.
func (d *Domain) Path() []string {
	if d.Parent == nil {
		return nil
	}
	return append(d.Parent.Path(), d.Value)
}

// LevelsOf returns the levels of a flavor's Topology, or nil.
func (s *State) LevelsOf(flavor string) []string {
	if f := s.Flavor(flavor); f != nil && f.Topology != "" {
		if o := s.Named(events.KindTopology, "", f.Topology); o != nil && o.Topology != nil {
			return o.Topology.Levels
		}
	}
	return nil
}

// TopologyTree returns a flavor's, or nil if it has no Topology.
func (s *State) TopologyTree(flavor string) *TopologyTree {
	t := s.topologyTrees[flavor]
	if levels := s.LevelsOf(flavor); t == nil && len(levels) > 0 {
		t = &TopologyTree{Flavor: flavor, Levels: levels, Unlabelled: set[*NodeInfo]{}, selector: s.Flavor(flavor).NodeLabels}
		t.root.TopologyTree, t.byHostname, s.topologyTrees[flavor] = t, levels[len(levels)-1] == events.HostnameLabel, t
		for _, h := range s.nodes {
			s.enter(t, h)
		}
	}
	return t
}

// Selected reports whether some labels have all of a selector's.
func Selected(selector, labels []events.Label) bool {
	for _, l := range selector {
		if value, found := Lookup(labels, l.Key); !found || value != l.Value {
			return false
		}
	}
	return true
}

func (s *State) enter(t *TopologyTree, h *NodeInfo) {
	if !h.Usable() || !Selected(t.selector, h.object.Labels) {
		return
	}
	path, lacks := h.Path(t.Levels)
	if lacks != "" {
		t.Unlabelled.add(h)
		t.forget()
		return
	}
	d := &t.root
	for _, value := range path {
		at, found := d.child(value)
		if !found {
			d.Children, t.tiers = slices.Insert(d.Children, at, &Domain{TopologyTree: t, Value: value, Parent: d}), nil
		}
		d = d.Children[at]
	}
	if d.Usage == nil {
		key := leafKey{t.Flavor, strings.Join(path, "/")}
		if t.ByHostname() {
			key = leafKey{path: d.Value}
		}
		d.Usage = s.leafUsage(key)
		d.Usage.Leaves = append(d.Usage.Leaves, d)
	}
	d.Nodes, h.leaves = append(d.Nodes, h), append(h.leaves, d)
	noteChanged(d)
}

// removeFromTopologyTrees takes a node out of all topology trees.
func (s *State) removeFromTopologyTrees(h *NodeInfo) {
	for _, t := range s.topologyTrees {
		if _, listed := t.Unlabelled[h]; listed {
			delete(t.Unlabelled, h)
			t.forget()
		}
	}
	noteChanged(h.leaves...)
	for _, leaf := range h.leaves {
		leaf.Nodes = slices.DeleteFunc(leaf.Nodes, func(other *NodeInfo) bool { return other == h })
		if len(leaf.Nodes) > 0 {
			continue
		}
		leaf.Usage.Leaves = slices.DeleteFunc(leaf.Usage.Leaves, func(other *Domain) bool { return other == leaf })
		s.pruneLeafUsage(leaf.Usage)
		for d := leaf; d.Parent != nil && len(d.Children) == 0; d = d.Parent {
			at, _ := d.Parent.child(d.Value)
			d.Parent.Children, d.TopologyTree.tiers = slices.Delete(d.Parent.Children, at, at+1), nil
		}
	}
	h.leaves = nil
}

// dropTopologyTrees follows a change of a flavor or a Topology.
func (s *State) dropTopologyTrees() {
	if len(s.topologyTrees) == 0 {
		return
	}
	clear(s.topologyTrees)
	for _, h := range s.nodes {
		h.leaves = nil
	}
	for _, spot := range s.leafUsages {
		spot.Leaves = nil
		s.pruneLeafUsage(spot)
	}
}

// Placing says which of a ClusterQueue's pod sets are placed by topology.
type Placing int

// The ways. A queue that dispatches leaves placement to its workers.
const (
	PlacesNone Placing = iota
	PlacesSome         // those that ask
	PlacesAll          // all its flavors have a Topology
	PlacesRemotely
)

// Places reports whether a queue has pods placed in this cluster.
func (cq *ClusterQueue) Places() bool { return cq.Placing == PlacesSome || cq.Placing == PlacesAll }

func (s *State) notePlacing(cq *ClusterQueue) {
	flavors := flavorsOf(cq.Spec)
	plain := slices.DeleteFunc(slices.Clone(flavors), func(name string) bool { return s.Flavor(name) != nil && s.Flavor(name).Topology != "" })
	delete(s.placing, cq)
	switch {
	case slices.ContainsFunc(cq.Spec.Checks, func(rule events.CheckRule) bool { return s.Controller(rule.Name) == events.MultiKueueController }):
		cq.Placing = PlacesRemotely
	case len(plain) == len(flavors):
		cq.Placing = PlacesNone
	default:
		cq.Placing = PlacesSome
		if len(plain) == 0 {
			cq.Placing = PlacesAll
		}
		s.placing.add(cq)
	}
}

// Provisions reports whether nodes are asked for before a queue's Workloads are placed in a flavor.
func (s *State) Provisions(cq *ClusterQueue, flavor string) bool {
	return slices.ContainsFunc(cq.Spec.Checks, func(rule events.CheckRule) bool {
		return s.Controller(rule.Name) == events.ProvisioningController && (len(rule.Flavors) == 0 || slices.Contains(rule.Flavors, flavor))
	})
}
