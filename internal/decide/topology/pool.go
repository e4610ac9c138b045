package topology

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger/nodes"
)

// pool is the nodes of a leaf that has several, in one scope of a View.
//
// kube-scheduler chooses among those nodes, so where a pod is that is not bound yet is
// a guess. Such pods are packed tightly, and on the nodes that the task could use first.
type pool struct {
	view  *View
	scope Scope // never Both
	leaf  *nodes.Domain
	*nodes.Pool
	supposed, taken map[int]nodes.Vector // by the node's index
	unbound         []equalPods
	// If pods are kept on the leaf, unkept is supposed without them, and spare is how many more of each kind would fit then.
	unkept map[int]nodes.Vector
	spare  []keptPods
}

type equalPods struct {
	like nodes.DomainAssignment
	pods int64
}

// pooled counts a leaf of several nodes.
func (t *Task) pooled(view *View, d *nodes.Domain) domainCount {
	count := func() nodes.Fit { return t.fitInPool(view, d) }
	var fit nodes.Fit
	if t.podKey != "" && view.supposed[d.Usage] == nil && view.taken[d.Usage] == nil {
		fit = d.Capacity().Pool.Fit(nodes.FitKey{Pods: t.podKey, Scope: int(view.Scope), Ignores: int(view.Ignores)}, count)
	} else {
		fit = count()
	}
	return domainCount{pods: fit.Pods, fit: fit.Pods, withLeader: fit.WithLeader}
}

// fitInPool looks at the leaf's totals first, since they rule out a full one cheaply.
func (t *Task) fitInPool(view *View, d *nodes.Domain) nodes.Fit {
	totals := view.room(d)
	fit := nodes.Fit{Pods: totals.fits(t.Workers.perPod, nil), WithLeader: -1}
	if t.Leader != nil {
		fit.WithLeader = totals.fits(t.Workers.perPod, t.Leader.perPod)
	}
	for _, scope := range view.scopesOn(d) {
		if fit.Pods > 0 || fit.WithLeader >= 0 {
			p := view.pool(d, scope)
			p.packOthers(&t.Workers)
			pods, withLeader := p.count(&t.Workers, t.Leader)
			fit.Pods = min(fit.Pods, pods, p.harmless(&t.Workers))
			fit.WithLeader = min(fit.WithLeader, withLeader, fit.Pods)
		}
	}
	return fit
}

// key is equal for members whose pods fit the same nodes alike, however many they are. m may be nil.
func (m *Member) key() string {
	if m == nil {
		return ""
	}
	text, _ := json.Marshal(struct {
		Selector, FlavorLabels []events.Label
		Affinity               []events.Selector
		Tolerations            []events.Toleration
	}{m.selector, m.flavorLabels, m.affinity, m.tolerations}) // facts always encode
	return fmt.Sprint(m.perPod, string(text))
}

// scopesOn returns the scopes in each of which pods must fit on a leaf.
func (v *View) scopesOn(leaf *nodes.Domain) []Scope {
	preempts := func(a nodes.AssignedPods) bool { return a.PodSet.Current != a.PodSet.AfterPreemptions }
	switch {
	case v.Scope != Both:
		return []Scope{v.Scope}
	case v.supposed[leaf.Usage] != nil || slices.ContainsFunc(leaf.Capacity().Pool.Assigned, preempts):
		return []Scope{Current, AfterPreemptions}
	}
	return []Scope{Current}
}

func (v *View) pool(leaf *nodes.Domain, scope Scope) pool {
	p := pool{view: v, scope: scope, leaf: leaf, Pool: leaf.Capacity().Pool}
	supposes := scope == AfterPreemptions && v.supposed[leaf.Usage] != nil
	for i := range p.Assigned {
		assigned, times := &p.Assigned[i], int64(0)
		if supposes {
			times = v.supposedTimes[assigned.DomainAssignment]
		}
		for j := 0; times != 0 && j < len(assigned.Bound); j++ {
			addPods(&p.supposed, assigned.Bound[j].Node, requestsOf(assigned.PodSet.PerPod), times*assigned.Bound[j].Pods)
		}
		if (scope == Current && assigned.PodSet.Current) || (scope == AfterPreemptions && assigned.PodSet.AfterPreemptions) {
			times++
		}
		if times > 0 && assigned.Unbound > 0 {
			p.addUnbound(assigned)
		}
	}
	if supposes {
		for _, kept := range v.keptPools[leaf.Usage] {
			p.keepRoom(kept)
		}
	}
	return p
}

func requestsOf(perPod nodes.Vector) (requests []podRequest) {
	for slot, amount := range perPod {
		if amount > 0 {
			requests = append(requests, podRequest{slot, amount})
		}
	}
	return requests
}

// addUnbound keeps the larger pods first, in an order that does not depend on the slots' numbers.
func (p *pool) addUnbound(assigned *nodes.AssignedPods) {
	byAmount := func(a, b events.Quantity) int {
		return cmp.Or(cmp.Compare(a.Resource, b.Resource), cmp.Compare(a.Value, b.Value))
	}
	at, found := slices.BinarySearchFunc(p.unbound, assigned, func(e equalPods, a *nodes.AssignedPods) int {
		return cmp.Or(slices.CompareFunc(a.Topology.PerPod, e.like.Topology.PerPod, byAmount), e.like.PodSet.CompareChoice(a.PodSet))
	})
	if !found {
		p.unbound = slices.Insert(p.unbound, at, equalPods{like: assigned.DomainAssignment})
	}
	p.unbound[at].pods += assigned.Unbound
}

func (p *pool) room(node int) room {
	return room{p.scope, p.view.Ignores, &p.Nodes[node], p.supposed[node], p.taken[node]}
}

func (p *pool) allows(m *Member, node int) bool {
	return m.allowsAll(p.leaf) || m.allowsNode(p.leaf.Nodes[node])
}

// packOthers gives a node to each pod that has a place on the leaf and is not bound: those
// of other Workloads, and then those of the pod sets that were placed before a member.
func (p *pool) packOthers(m *Member) {
	for _, e := range p.unbound {
		perPod := requestsOf(e.like.PodSet.PerPod)
		selects := func(node int) bool { return e.like.PodSet.Selects(p.leaf.Nodes[node]) }
		left := p.pack(perPod, e.pods, func(node int) bool { return selects(node) && p.allows(m, node) })
		p.pack(perPod, left, selects)
	}
	for _, earlier := range p.view.takenBy[p.leaf.Usage] {
		p.pack(earlier.perPod, earlier.pods, func(node int) bool { return p.allows(earlier.Member, node) })
	}
}

// pack puts pods on some of the nodes, the fullest first. It returns how many found no room.
func (p *pool) pack(perPod []podRequest, pods int64, may func(node int) bool) (left int64) {
	type nodeRoom struct {
		node int
		pods int64
	}
	var open []nodeRoom
	for node := 0; pods > 0 && node < len(p.Nodes); node++ {
		r := p.room(node)
		if fit := r.fits(perPod, nil); fit > 0 && may(node) {
			open = append(open, nodeRoom{node, fit})
		}
	}
	slices.SortStableFunc(open, func(a, b nodeRoom) int { return cmp.Compare(a.pods, b.pods) })
	for i := 0; pods > 0 && i < len(open); i++ {
		taken := min(open[i].pods, pods)
		addPods(&p.taken, open[i].node, perPod, taken)
		pods -= taken
	}
	return pods
}

// count returns how many workers fit, and how many beside a leader. That is -1 if there is none, or if it does not fit.
func (p *pool) count(workers, leader *Member) (pods, withLeader int64) {
	total := domainCount{withLeader: -1}
	for node := range p.Nodes {
		r := p.room(node)
		n := r.count(workers, leader, func(m *Member) bool { return p.allows(m, node) })
		total.add(&n)
	}
	return total.pods, total.withLeader
}

// keepsRoomFor reports whether a leaf's nodes still suit a claim's pods. It leaves out all pods that
// are not bound, or two claims could each be dropped for a guess at where the other's pods go.
func (v *View) keepsRoomFor(m *Member, pods int64, leaf *nodes.Domain) bool {
	if leaf.Capacity().Pool == nil {
		return m.allows(leaf)
	}
	p := v.pool(leaf, v.Scope)
	fit, _ := p.count(m, nil)
	return min(fit, p.harmless(m)) >= pods
}
