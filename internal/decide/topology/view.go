package topology

import (
	"maps"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/nodes"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// Scope says what counts as taking room on a node.
type Scope int

// The scopes.
const (
	// Both counts whichever is more, Current or AfterPreemptions.
	Both Scope = iota
	// Current counts what is placed now.
	Current
	// AfterPreemptions counts as if all quota claims were fulfilled.
	AfterPreemptions
	// UnmanagedPods counts only the pods that Docket has not placed.
	UnmanagedPods
	// NoPods counts nothing.
	NoPods
)

// View is the room on the nodes, with supposed changes that leave the state as it is.
type View struct {
	Scope Scope
	// Ignores takes some pods that have no assignment any more out of the current usage.
	Ignores Strays
	// supposed adds to the usage after preemptions, and taken to that of every scope.
	supposed, taken map[*nodes.LeafUsage]nodes.Vector
	// These say the same of the leaves above the hostname, pod by pod.
	supposedTimes map[nodes.DomainAssignment]int64
	takenBy       map[*nodes.LeafUsage][]memberPods
	keptPools     map[*nodes.LeafUsage][]keptPool
}

// Strays names one of the two kinds of stray pods in a [nodes.Capacity].
type Strays int

// The kinds.
const (
	NoStrays Strays = iota
	LiveStrays
	TerminatingStrays
)

type memberPods struct {
	*Member
	pods int64
}

func (v View) fork() View {
	v.supposed, v.taken = maps.Clone(v.supposed), maps.Clone(v.taken)
	v.supposedTimes, v.takenBy, v.keptPools = maps.Clone(v.supposedTimes), maps.Clone(v.takenBy), maps.Clone(v.keptPools)
	return v
}

// addPods adds some pods to a leaf or node. It never writes to a vector, since forks share them.
func addPods[Leaf comparable](byLeaf *map[Leaf]nodes.Vector, leaf Leaf, perPod []podRequest, pods int64) {
	if *byLeaf == nil {
		*byLeaf = map[Leaf]nodes.Vector{}
	}
	sum := slices.Clone((*byLeaf)[leaf])
	for _, w := range perPod {
		if w.slot >= 0 {
			sum.Add(w.slot, w.amount*pods)
		}
	}
	(*byLeaf)[leaf] = sum
}

// Suppose has a Workload's pods count once more, or with -1 no longer, in the usage after preemptions.
func (v *View) Suppose(s *ledger.State, w *ledger.Workload, sign int64) {
	v.supposeDomains(s, w.DomainAssignments(), sign)
}

func (v *View) supposeDomains(s *ledger.State, domains []nodes.DomainAssignment, sign int64) {
	var perPod []podRequest
	for i, assigned := range domains {
		if i == 0 || assigned.Topology != domains[i-1].Topology {
			perPod = appendRequests(perPod[:0], s, assigned.Topology)
		}
		addPods(&v.supposed, assigned.LeafUsage, perPod, sign*int64(assigned.Pods))
		if !nodes.ByHostname(assigned.Topology) {
			if v.supposedTimes == nil {
				v.supposedTimes = map[nodes.DomainAssignment]int64{}
			}
			v.supposedTimes[assigned] += sign
		}
	}
}

// appendRequests appends what each pod of an assignment takes.
func appendRequests(perPod []podRequest, s *ledger.State, assigned *events.TopologyAssignment) []podRequest {
	for _, q := range assigned.PerPod {
		perPod = append(perPod, podRequest{s.Nodes.Slot(q.Resource), min(max(q.Value, 0), nodes.MaxAmount)})
	}
	return perPod
}

// room is one leaf or node under a View.
type room struct {
	scope   Scope
	ignores Strays
	*nodes.Capacity
	supposed, taken nodes.Vector
}

func (v *View) room(leaf *nodes.Domain) room {
	return room{v.Scope, v.Ignores, &leaf.Capacity().Capacity, v.supposed[leaf.Usage], v.taken[leaf.Usage]}
}

func (r *room) free(slot int) int64 {
	var has nodes.Amounts
	if slot >= 0 && slot < len(r.Amounts) {
		has = r.Amounts[slot]
	}
	switch r.ignores {
	case NoStrays:
	case LiveStrays:
		has.Used[quota.Current] -= r.Stray.At(slot)
	case TerminatingStrays:
		has.Used[quota.Current] -= r.Terminating.At(slot)
	}
	free := has.Room - r.taken.At(slot)
	switch r.scope {
	case Both:
		free -= max(has.Used[quota.Current], has.Used[quota.AfterPreemptions]+r.supposed.At(slot))
	case Current:
		free -= has.Used[quota.Current]
	case AfterPreemptions:
		free -= has.Used[quota.AfterPreemptions] + r.supposed.At(slot)
	case NoPods:
		free += has.Allocatable - has.Room
	}
	return free
}

// fits returns how many pods fit beside one of another kind, or -1 if that one does not.
func (r *room) fits(pods, beside []podRequest) int64 {
	for _, w := range beside {
		if r.free(w.slot) < w.amount {
			return -1
		}
	}
	const most = 1 << 31 // no pod set has more
	n := int64(most)
	for _, w := range pods {
		free := r.free(w.slot)
		for _, other := range beside {
			if other.slot == w.slot {
				free -= other.amount
			}
		}
		if free < w.amount {
			return 0
		}
		n = min(n, free/w.amount)
	}
	return n
}
