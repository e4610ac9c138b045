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

// Host is a node by its name. Either object may be nil.
type Host struct {
	Name       string
	Node, Load *Object
	// Room is Allocatable less what pods take that Docket has not placed.
	Allocatable, Room Vector

	node    *events.Object // as it was last entered
	tenants []events.Tenant
	leaves  []*Domain
}

// Hostname returns the value of the node's hostname label.
func (h *Host) Hostname() string {
	if h.node == nil {
		return ""
	}
	name, _ := Lookup(h.node.Labels, events.HostnameLabel)
	return name
}

// Usable reports whether pods may be placed on the node.
func (h *Host) Usable() bool { return h.node != nil && h.node.Node.Ready && !h.node.Node.Unschedulable }

// Path returns the node's values of some labels, or else the first that it lacks.
func (h *Host) Path(levels []string) (path []string, lacks string) {
	for _, level := range levels {
		value, found := "", false
		if h.node != nil {
			value, found = Lookup(h.node.Labels, level)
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
func (h *Host) Repels(tolerations []events.Toleration) bool {
	for _, taint := range h.node.Node.Taints {
		lasting := func(t events.Toleration) bool { return t.Seconds == nil && Tolerates([]events.Toleration{t}, taint) }
		if !slices.ContainsFunc(tolerations, lasting) {
			return true
		}
	}
	return false
}

// Tenant returns what a pod set has on the node.
func (h *Host) Tenant(w *Workload, podSet string) events.Tenant {
	if i := slices.IndexFunc(h.tenants, func(t events.Tenant) bool {
		return t.Namespace == w.Namespace && t.Workload == w.Name && t.PodSet == podSet
	}); i >= 0 {
		return h.tenants[i]
	}
	return events.Tenant{}
}

// ground is the nodes, and what is placed on them.
type ground struct {
	slots      map[string]int
	hosts      map[string]*Host
	byHostname map[string][]*Host
	tenancies  map[objectName]set[*Host] // by the Workload that has pods there
	spots      map[spotKey]*Spot
	// terrains is a cache, by flavor. Each is kept up to date once it is built.
	terrains map[string]*Terrain
	placing  set[*ClusterQueue] // those with a flavor that has a Topology
	unplaced set[*Workload]     // whose delayed placement has failed so far
	seated   set[*Workload]
}

func newGround() ground {
	return ground{
		slots: map[string]int{}, hosts: map[string]*Host{}, byHostname: map[string][]*Host{}, tenancies: map[objectName]set[*Host]{},
		spots: map[spotKey]*Spot{}, terrains: map[string]*Terrain{}, placing: set[*ClusterQueue]{}, unplaced: set[*Workload]{}, seated: set[*Workload]{},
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
			s.Terms++
		}
		v.Add(s.slots[q.Resource], min(max(q.Value, 0), MostOfAResource)*times)
	}
}

// KnowsNodes reports whether the log has all nodes, so that one it lacks is gone.
func (s *State) KnowsNodes() bool { return !slices.Contains(s.Unserved, events.KindNode) }

// UsesTopology reports whether pods are placed, or may be.
func (s *State) UsesTopology() bool { return len(s.placing)+len(s.seated) > 0 }

// Hosts returns the number of nodes.
func (s *State) Hosts() int { return len(s.hosts) }

// HostNamed returns the node with a hostname label, or nil.
func (s *State) HostNamed(hostname string) *Host {
	if hosts := s.byHostname[hostname]; len(hosts) > 0 {
		return hosts[0]
	}
	return nil
}

// HostsOf returns the nodes on which a Workload has pods, in no order.
func (s *State) HostsOf(w *Workload) (hosts []*Host) {
	for h := range s.tenancies[objectName{namespace: w.Namespace, name: w.Name}] {
		hosts = append(hosts, h)
	}
	return hosts
}

// hostChanged follows a Node or a NodeLoad.
func (s *State) hostChanged(name string) {
	h := s.hosts[name]
	if h == nil {
		h = &Host{Name: name}
		s.hosts[name] = h
	}
	h.Node, h.Load = s.Named(events.KindNode, "", name), s.Named(events.KindNodeLoad, "", name)
	var node *events.Object
	if h.Node != nil && h.Node.Node != nil {
		node = h.Node.Object
	}
	if node != h.node {
		s.replaceNode(h, node)
	}
	var load events.NodeLoad
	if h.Load != nil && h.Load.Load != nil {
		load = *h.Load.Load
	}
	s.replaceTenants(h, load.Tenants)
	room := slices.Clone(h.Allocatable)
	if s.addAll(&room, load.Taken, -1); !slices.Equal(room, h.Room) {
		h.Room = room
		noteChanged(h.leaves...)
		s.groundChanged()
	}
	if h.Node == nil && h.Load == nil {
		delete(s.hosts, name)
	}
}

func (s *State) replaceNode(h *Host, node *events.Object) {
	s.touchSeatedOn(h)
	s.uproot(h)
	if name := h.Hostname(); name != "" {
		if s.byHostname[name] = slices.DeleteFunc(s.byHostname[name], func(other *Host) bool { return other == h }); len(s.byHostname[name]) == 0 {
			delete(s.byHostname, name)
		}
	}
	if h.node, h.Allocatable = node, nil; node != nil {
		s.addAll(&h.Allocatable, node.Node.Allocatable, 1)
	}
	if name := h.Hostname(); name != "" {
		s.byHostname[name] = append(s.byHostname[name], h)
		slices.SortFunc(s.byHostname[name], func(a, b *Host) int { return cmp.Compare(a.Name, b.Name) })
	}
	for _, t := range s.terrains {
		s.enter(t, h)
	}
	s.touchSeatedOn(h)
	s.touchTenants(h.tenants) // its labels say which places they are in
	s.groundChanged()
}

// touchTenants touches those that may have places to give back.
func (s *State) touchTenants(tenants []events.Tenant) {
	for _, t := range tenants {
		if o := s.Named(events.KindWorkload, t.Namespace, t.Workload); o != nil && o.Entry != nil && o.Entry.Reclaimed != nil {
			s.touchWorkload(o.Entry)
		}
	}
}

func (s *State) touchSeatedOn(h *Host) {
	if spot := s.spots[spotKey{path: h.Hostname()}]; spot != nil {
		for w := range spot.Seated {
			s.touchWorkload(w)
		}
	}
}

func (s *State) replaceTenants(h *Host, tenants []events.Tenant) {
	if slices.Equal(h.tenants, tenants) {
		return
	}
	for i, list := range [][]events.Tenant{h.tenants, tenants} {
		for _, t := range list {
			key := objectName{namespace: t.Namespace, name: t.Workload}
			switch {
			case i == 0:
				if delete(s.tenancies[key], h); len(s.tenancies[key]) == 0 {
					delete(s.tenancies, key)
				}
			case s.tenancies[key] == nil:
				s.tenancies[key] = set[*Host]{h: {}}
			default:
				s.tenancies[key].add(h)
			}
		}
		s.touchTenants(list)
	}
	if h.tenants = tenants; h.node != nil && (!h.node.Node.Ready || len(h.node.Node.Taints) > 0) {
		s.touchSeatedOn(h)
	}
}

// groundChanged has all that waits for room on nodes looked at again.
func (s *State) groundChanged() {
	if s.Todo == nil {
		return
	}
	for cq := range s.placing {
		if len(cq.Lines) > 0 {
			s.Todo.AddTree(cq.Root)
		}
	}
	for w := range s.unplaced {
		s.Todo.Workloads.Add(w.ID, w)
	}
}

// touchGround follows a change in what all nodes mean.
func (s *State) touchGround() {
	s.groundChanged()
	for w := range s.seated {
		s.touchWorkload(w)
	}
}

// HostFailed reports whether a node can no longer run a pod set that was placed on it.
func (s *State) HostFailed(w *Workload, a *events.Assignment, hostname string) bool {
	h := s.HostNamed(hostname)
	switch {
	case !s.KnowsNodes():
		return false
	case h == nil || h.node.Node.Silent:
		return true
	case h.node.Node.Ready && (len(h.node.Node.Taints) == 0 || !h.Repels(s.Tolerations(w, a))):
		return false
	}
	return !slices.ContainsFunc(h.tenants, func(t events.Tenant) bool { return t.Namespace == w.Namespace && t.Workload == w.Name && t.Bound > 0 })
}

// Tolerations returns those that a pod set has once it is started.
func (s *State) Tolerations(w *Workload, a *events.Assignment) (all []events.Toleration) {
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
	for _, entry := range w.Entries() {
		for _, update := range entry.NodeSelectors {
			if update.PodSet == podSet {
				sum.Labels, sum.Tolerations = append(sum.Labels, update.Labels...), append(sum.Tolerations, update.Tolerations...)
			}
		}
	}
	return sum
}
