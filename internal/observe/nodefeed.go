package observe

import (
	"bytes"
	"cmp"
	"maps"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api/v1beta2"
)

// NodeFeed is a [Feed] of Node and NodeLoad facts. It is given the
// ResourceFlavors, and while it is Wanted also the kinds NodeKinds.
//
// It says nothing until it knows whether it is wanted. Then either both kinds of
// fact are listed as unserved, or both in full: a node without its load would
// seem to have more room than it has.
type NodeFeed struct {
	off     bool
	level   events.Format
	policy  events.TopologyPolicy
	flavors map[events.UID]bool // those that name a Topology
	shown   shown
	devices *nodeDevices
	seen    *watched // nil unless it is wanted
}

// NodeKinds are the kinds to watch while a NodeFeed is wanted.
var NodeKinds = []events.Kind{events.KindNode, AnyPod}

// shown is what the log was last told.
type shown int

const (
	shownNothing shown = iota
	shownUnserved
	shownAll
)

// watched is what the two watches have shown.
type watched struct {
	level  events.Format
	policy events.TopologyPolicy
	listed map[events.Kind]bool
	nodes  map[events.UID]seenNode
	uids   map[string]events.UID // of the nodes, by name
	names  map[string]string     // of the nodes, by hostname, where the two differ
	pods   map[events.UID]countedPod
	loads  map[string]*load
	told   map[string][]byte // each load's last fact
	// devices are the feed's.
	devices *nodeDevices
}

type seenNode struct {
	name, hostname string
	fact           []byte
	plain          []byte // the fact without the node's devices
}

type countedPod struct {
	podLoad
	home    string // the node whose load has it
	devices []events.Quantity
}

// NewNodeFeed returns a feed that has yet to see the flavors.
func NewNodeFeed(config *events.Config, level events.Format) *NodeFeed {
	return &NodeFeed{
		off:     config.NoTopology,
		level:   level,
		policy:  config.Topology,
		flavors: map[events.UID]bool{},
		devices: newNodeDevices(),
	}
}

// Wanted reports whether a flavor names a Topology. Each time that it turns true,
// the NodeKinds have to be listed anew.
func (f *NodeFeed) Wanted() bool { return f.seen != nil }

// Listed returns the facts of a consistent list. One without a resourceVersion
// means that the kind cannot be watched.
func (f *NodeFeed) Listed(kind events.Kind, items []Seen, resourceVersion string) [][]byte {
	if kind == events.KindResourceFlavor {
		clear(f.flavors)
		for _, item := range items {
			f.noteFlavor(item, false)
		}
		return f.reconsider()
	}
	s := f.seen
	if s == nil {
		return nil
	}
	before := s.nodes
	s.listed[kind] = resourceVersion != ""
	if kind == events.KindNode {
		s.nodes, s.uids, s.names = make(map[events.UID]seenNode, len(items)), map[string]events.UID{}, map[string]string{}
		for _, item := range items {
			s.setNode(item, false)
		}
	} else {
		s.pods = make(map[events.UID]countedPod, len(items))
		for _, item := range items {
			if l := lodgingOf(item.Object).at(f.level); l.node != "" {
				s.pods[events.UID(item.Object.GetUID())] = countedPod{podLoad: l}
			}
		}
	}
	s.recount()
	switch {
	case resourceVersion == "":
		return f.unserved()
	case !s.listed[events.KindNode] || !s.listed[AnyPod]:
		return nil
	case f.shown != shownAll:
		before, s.told, f.shown = nil, nil, shownAll
	case kind == AnyPod:
		return s.listLoads()
	}
	return append(s.listLoads(), s.listNodes(before)...)
}

// Changed returns the facts of a watch event.
func (f *NodeFeed) Changed(item Seen, deleted bool) (facts [][]byte) {
	uid, s := events.UID(item.Object.GetUID()), f.seen
	switch {
	case item.Kind == events.KindResourceFlavor:
		f.noteFlavor(item, deleted)
		return f.reconsider()
	case s == nil:
	case item.Kind == events.KindNode:
		last, known := s.nodes[uid]
		s.setNode(item, deleted)
		if deleted && known {
			facts = [][]byte{deletion(uid)}
		} else if now := s.nodes[uid].fact; !bytes.Equal(now, last.fact) {
			facts = [][]byte{now}
		}
	default:
		var now podLoad
		if !deleted {
			now = lodgingOf(item.Object).at(f.level)
		}
		for _, name := range s.setPod(uid, now) {
			if fact := s.tell(name); fact != nil {
				facts = append(facts, fact)
			}
		}
	}
	if f.shown != shownAll {
		return nil
	}
	return facts
}

func deletion(uid events.UID) []byte {
	return events.EncodeFact(&events.Fact{Deleted: &events.Deleted{UID: uid}})
}

func (f *NodeFeed) noteFlavor(item Seen, deleted bool) {
	uid := events.UID(item.Object.GetUID())
	if flavor, ok := item.Object.(*v1beta2.ResourceFlavor); ok && !deleted && !f.off && flavor.Spec.TopologyName != "" {
		f.flavors[uid] = true
	} else {
		delete(f.flavors, uid)
	}
}

func (f *NodeFeed) reconsider() [][]byte {
	if len(f.flavors) == 0 {
		f.seen = nil
		return f.unserved()
	}
	if f.seen == nil {
		f.seen = &watched{
			level: f.level, policy: f.policy, listed: map[events.Kind]bool{}, nodes: map[events.UID]seenNode{}, names: map[string]string{},
			uids: map[string]events.UID{}, pods: map[events.UID]countedPod{}, loads: map[string]*load{}, devices: f.devices,
		}
	}
	return nil
}

func (f *NodeFeed) unserved() [][]byte {
	if f.shown == shownUnserved {
		return nil
	}
	f.shown = shownUnserved
	return append(list("", events.List{Kind: events.KindNode, Unserved: true}, nil, nil),
		list("", events.List{Kind: events.KindNodeLoad, Unserved: true}, nil, nil)...)
}

func (s *watched) setNode(item Seen, deleted bool) {
	uid := events.UID(item.Object.GetUID())
	if last := s.nodes[uid]; s.names[last.hostname] == last.name {
		delete(s.names, last.hostname)
	}
	if name := item.Object.GetName(); s.uids[name] == uid {
		delete(s.uids, name)
	}
	delete(s.nodes, uid)
	if deleted {
		return
	}
	n := seenNode{name: item.Object.GetName(), hostname: item.Object.GetLabels()[events.HostnameLabel]}
	n.plain = Observer{Topology: s.policy}.Encode(item)
	n.fact = encodedWithDevices(n.plain, s.devices.nodes[n.name])
	s.nodes[uid], s.uids[n.name] = n, uid
	if n.hostname != "" && n.hostname != n.name {
		s.names[n.hostname] = n.name
	}
}

// setPod returns the nodes whose loads may have changed, the fuller one first.
func (s *watched) setPod(uid events.UID, now podLoad) (nodes []string) {
	last, known := s.pods[uid]
	if now.equal(last.podLoad) || (!known && now.node == "") {
		return nil
	}
	delete(s.pods, uid)
	if now.node != "" {
		nodes = append(nodes, s.enter(uid, now))
	}
	if known {
		l := s.loads[last.home]
		l.add(last.holding(last.devices), -1)
		if len(l.taken)+len(l.tenants) == 0 {
			delete(s.loads, last.home)
		}
		nodes = append(nodes, last.home)
	}
	return slices.Compact(nodes)
}

func (s *watched) enter(uid events.UID, l podLoad) (home string) {
	home = l.node
	if l.pinned {
		home = cmp.Or(s.names[home], home)
	}
	if s.loads[home] == nil {
		s.loads[home] = newLoad()
	}
	s.loads[home].add(l.holding(s.devices.pods[uid]), +1)
	s.pods[uid] = countedPod{l, home, s.devices.pods[uid]}
	return home
}

func (s *watched) recount() {
	clear(s.loads)
	for uid, pod := range s.pods {
		s.enter(uid, pod.podLoad)
	}
}

// tell returns a load's fact, or nil if the log has it already.
func (s *watched) tell(node string) []byte {
	last, known := s.told[node]
	if s.loads[node] == nil {
		delete(s.told, node)
		if known {
			return deletion(loadUID(node))
		}
		return nil
	}
	fact := encode(s.loads[node].fact(node, s.level))
	if bytes.Equal(fact, last) {
		return nil
	}
	if s.told == nil {
		s.told = map[string][]byte{}
	}
	s.told[node] = fact
	return fact
}

func (s *watched) listLoads() [][]byte {
	var changed [][]byte
	var unchanged []events.UID
	maps.DeleteFunc(s.told, func(node string, _ []byte) bool { return s.loads[node] == nil })
	for _, node := range slices.Sorted(maps.Keys(s.loads)) {
		if fact := s.tell(node); fact != nil {
			changed = append(changed, fact)
		} else {
			unchanged = append(unchanged, loadUID(node))
		}
	}
	return list("", events.List{Kind: events.KindNodeLoad}, changed, unchanged)
}

func (s *watched) listNodes(before map[events.UID]seenNode) [][]byte {
	var changed [][]byte
	var unchanged []events.UID
	for _, uid := range slices.Sorted(maps.Keys(s.nodes)) {
		if fact := s.nodes[uid].fact; bytes.Equal(fact, before[uid].fact) {
			unchanged = append(unchanged, uid)
		} else {
			changed = append(changed, fact)
		}
	}
	return list("", events.List{Kind: events.KindNode}, changed, unchanged)
}
