package topology

import (
	"maps"
	"slices"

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
	// supposed adds to the usage after preemptions, and taken to that of every scope.
	supposed, taken map[*nodes.LeafUsage]nodes.Vector
}

func (v View) fork() View {
	return View{v.Scope, maps.Clone(v.supposed), maps.Clone(v.taken)}
}

// addPods adds some pods to a leaf. It never writes to a vector, since forks share them.
func addPods(byLeaf *map[*nodes.LeafUsage]nodes.Vector, leaf *nodes.LeafUsage, perPod []podRequest, pods int64) {
	if *byLeaf == nil {
		*byLeaf = map[*nodes.LeafUsage]nodes.Vector{}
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
			perPod = perPod[:0]
			for _, q := range assigned.Topology.PerPod {
				perPod = append(perPod, podRequest{s.Nodes.Slot(q.Resource), min(max(q.Value, 0), nodes.MaxAmount)})
			}
		}
		addPods(&v.supposed, assigned.LeafUsage, perPod, sign*int64(assigned.Pods))
	}
}

// room is one leaf under a View.
type room struct {
	scope           Scope
	amounts         []nodes.Amounts
	supposed, taken nodes.Vector
}

func (v *View) room(leaf *nodes.Domain) room {
	return room{v.Scope, leaf.Capacity().Amounts, v.supposed[leaf.Usage], v.taken[leaf.Usage]}
}

func (r *room) free(slot int) int64 {
	var has nodes.Amounts
	if slot >= 0 && slot < len(r.amounts) {
		has = r.amounts[slot]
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
