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
	// Both counts whichever is more: what is placed now, or once all claims are fulfilled.
	Both Scope = iota
	Present
	Promised
	// Foreign counts only the pods that Docket has not placed, and Bare nothing.
	Foreign
	Bare
)

// View is the room on the nodes, with supposed changes that leave the state as it is.
type View struct {
	Scope Scope
	// supposed changes what is promised, and taken all.
	supposed, taken map[*nodes.LeafUsage]nodes.Vector
}

func (v View) fork() View {
	return View{v.Scope, maps.Clone(v.supposed), maps.Clone(v.taken)}
}

// change never writes to a vector, since forks share them.
func change(spots *map[*nodes.LeafUsage]nodes.Vector, spot *nodes.LeafUsage, wants []want, pods int64) {
	if *spots == nil {
		*spots = map[*nodes.LeafUsage]nodes.Vector{}
	}
	sum := slices.Clone((*spots)[spot])
	for _, w := range wants {
		if w.slot >= 0 {
			sum.Add(w.slot, w.amount*pods)
		}
	}
	(*spots)[spot] = sum
}

// Suppose has a Workload's places count once more, or with -1 no longer, in what is promised.
func (v *View) Suppose(s *ledger.State, w *ledger.Workload, sign int64) {
	v.supposeSeats(s, w.DomainAssignments(), sign)
}

func (v *View) supposeSeats(s *ledger.State, seats []nodes.DomainAssignment, sign int64) {
	var wants []want
	for i, seat := range seats {
		if i == 0 || seat.Topology != seats[i-1].Topology {
			wants = wants[:0]
			for _, q := range seat.Topology.PerPod {
				wants = append(wants, want{s.Nodes.Slot(q.Resource), min(max(q.Value, 0), nodes.MaxAmount)})
			}
		}
		change(&v.supposed, seat.LeafUsage, wants, sign*int64(seat.Pods))
	}
}

// room is one leaf under a View.
type room struct {
	scope           Scope
	stock           []nodes.Amounts
	supposed, taken nodes.Vector
}

func (v *View) room(leaf *nodes.Domain) room {
	return room{v.Scope, leaf.Capacity().Amounts, v.supposed[leaf.Usage], v.taken[leaf.Usage]}
}

func (r *room) free(slot int) int64 {
	var has nodes.Amounts
	if slot >= 0 && slot < len(r.stock) {
		has = r.stock[slot]
	}
	free := has.Room - r.taken.At(slot)
	switch r.scope {
	case Both:
		free -= max(has.Used[quota.Current], has.Used[quota.AfterPreemptions]+r.supposed.At(slot))
	case Present:
		free -= has.Used[quota.Current]
	case Promised:
		free -= has.Used[quota.AfterPreemptions] + r.supposed.At(slot)
	case Bare:
		free += has.Allocatable - has.Room
	}
	return free
}

// fits returns how many pods fit beside one of another kind, or -1 if that one does not.
func (r *room) fits(pods, beside []want) int64 {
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
