// Package reference is a second scheduler, written from the documented rules to
// be obvious and not fast. It shares no code with the real one, keeps nothing
// between questions, and assumes that amounts are small.
package reference

import (
	"maps"
	"math/big"
	"slices"

	"github.com/docket-queue/docket/events"
)

// Pair is a resource in a flavor.
type Pair struct{ Flavor, Resource string }

// Amounts are amounts by pair.
type Amounts map[Pair]int64

// Node is a ClusterQueue or a cohort.
type Node struct {
	Name     string
	Parent   *Node
	Children []*Node
	Groups   []events.ResourceGroup
	Weight   events.Weight
	reserved Amounts // by the Reservations that hold

	// For queues:
	Spec    *events.ClusterQueue
	Active  bool
	Holders []*Work
	Waiting []*Work // those whose namespace and LocalQueue let them in
}

// Work is a Workload.
type Work struct {
	ID       events.WorkloadID
	Queue    *Node
	Priority int64   // with its boost
	Queued   int64   // in seconds
	Past     float64 // its LocalQueue's usage, where that counts
	PodSets  []events.PodSet
	Looping  bool // it is caught in a loop of preemptions
	Unborn   bool // its object has yet to be created, or that of an equal before it
	Gated    bool // one of its preemption gates is closed
	Elastic  bool // it is a slice of an elastic Job
	Replaces *Slice
	// Served, if set, reports whether the cluster has the devices for pod sets of some sizes.
	Served func(counts []int32) bool
	// Room is how much more of each capped resource its user may have.
	Room map[string]int64
	// Scavenges means that it holds quota beyond its queue's budget, or would.
	Scavenges bool
	Timing

	// While it holds quota:
	Usage    Amounts
	Reserved events.Time
	Evicted  bool
	Overdue  bool
}

// Root returns the top of a node's tree.
func (n *Node) Root() *Node {
	if n.Parent == nil {
		return n
	}
	return n.Parent.Root()
}

// Queues returns the queues at or below a node.
func (n *Node) Queues() (queues []*Node) {
	if n.Spec != nil {
		return []*Node{n}
	}
	for _, c := range n.Children {
		queues = append(queues, c.Queues()...)
	}
	return queues
}

func (n *Node) contains(other *Node) bool {
	return other != nil && (n == other || n.contains(other.Parent))
}

func (n *Node) height() (height int) {
	for _, c := range n.Children {
		height = max(height, c.height()+1)
	}
	return height
}

func (n *Node) own(p Pair) events.Quota {
	for _, g := range n.Groups {
		for _, f := range g.Flavors {
			for _, q := range f.Quotas {
				if f.Flavor == p.Flavor && q.Resource == p.Resource {
					return q
				}
			}
		}
	}
	return events.Quota{}
}

// pairs returns those that have quota or usage at or below a node.
func (n *Node) pairs() Amounts {
	pairs := Amounts{}
	for _, g := range n.Groups {
		for _, f := range g.Flavors {
			for _, q := range f.Quotas {
				pairs[Pair{f.Flavor, q.Resource}] = 0
			}
		}
	}
	for _, w := range n.Holders {
		maps.Copy(pairs, w.Usage)
	}
	for _, c := range n.Children {
		maps.Copy(pairs, c.pairs())
	}
	return pairs
}

// Quota is the subtree's quota.
func (n *Node) Quota(p Pair) int64 {
	q := n.own(p).Nominal
	for _, c := range n.Children {
		q += c.Quota(p) - c.kept(p)
	}
	return q
}

func (n *Node) kept(p Pair) int64 {
	if limit := n.own(p).LendingLimit; limit != nil {
		return max(0, n.Quota(p)-*limit)
	}
	return 0
}

// Used is a queue's usage, or what a cohort's children use beyond what they keep.
func (n *Node) Used(p Pair) (u int64) {
	for _, w := range n.Holders {
		u += w.Usage[p]
	}
	for _, c := range n.Children {
		u += max(0, c.Used(p)-c.kept(p))
	}
	return u
}

func (n *Node) unusedKept(p Pair) int64 { return max(0, n.kept(p)-n.Used(p)) }

func (n *Node) free(p Pair) int64 {
	if n.Parent == nil {
		return n.Quota(p) - n.Used(p)
	}
	return n.unusedKept(p) + n.mayBorrow(p, n.Parent.free(p))
}

// mayBorrow is how much of what its parent has free a node can get.
func (n *Node) mayBorrow(p Pair, shared int64) int64 {
	if limit := n.own(p).BorrowingLimit; limit != nil {
		return min(shared, n.Quota(p)-n.kept(p)-max(0, n.Used(p)-n.kept(p))+*limit)
	}
	return shared
}

func (n *Node) capacity(p Pair) int64 {
	if n.Parent == nil {
		return n.Quota(p)
	}
	most := n.kept(p) + n.Parent.capacity(p)
	if limit := n.own(p).BorrowingLimit; limit != nil {
		most = min(most, n.Quota(p)+*limit)
	}
	return most
}

// Fits reports whether a queue can get a request.
func (n *Node) Fits(request Amounts) bool {
	for p, r := range request {
		if r > max(0, n.available(p)) {
			return false
		}
	}
	return true
}

// Borrows reports whether a node borrows in any of some pairs.
func (n *Node) Borrows(pairs Amounts) bool {
	for p := range pairs {
		if n.Used(p) > n.owned(p) {
			return true
		}
	}
	return false
}

// holds reports whether n has room in its own quota for a queue's request.
func (n *Node) holds(queue *Node, request Amounts) bool {
	for p, r := range request {
		for below := queue; below != n; below = below.Parent {
			r = max(0, r-below.unusedKept(p))
		}
		if n.Used(p)+r > n.owned(p) {
			return false
		}
	}
	return true
}

func (n *Node) level(request Amounts) (level int) {
	for p, r := range request {
		holder := n
		for holder.Parent != nil && !holder.holds(n, Amounts{p: r}) {
			holder = holder.Parent
		}
		level = max(level, holder.height())
	}
	return level
}

// Share is a node's share in thousandths, or its ratio if Infinite.
type Share struct {
	Infinite bool
	Value    *big.Rat
}

// Share returns a node's share.
func (n *Node) Share() Share {
	ratio := new(big.Rat)
	if n.Parent == nil {
		return Share{Value: ratio}
	}
	borrowed, lendable := map[string]int64{}, map[string]int64{}
	for p := range n.Root().pairs() {
		borrowed[p.Resource] += max(0, n.Used(p)-n.owned(p))
		lendable[p.Resource] += n.Parent.capacity(p)
	}
	for resource, total := range lendable {
		if total > 0 && big.NewRat(1000*borrowed[resource], total).Cmp(ratio) > 0 {
			ratio = big.NewRat(1000*borrowed[resource], total)
		}
	}
	if n.Weight == 0 {
		return Share{ratio.Sign() > 0, ratio}
	}
	return Share{Value: ratio.Quo(ratio, big.NewRat(int64(n.Weight), 1e9))}
}

func (s Share) compare(t Share) int {
	if s.Infinite != t.Infinite {
		return first(t.Infinite, s.Infinite)
	}
	return s.Value.Cmp(t.Value)
}

// first orders true before false.
func first(a, b bool) int {
	return slices.Index([]bool{true, false}, a) - slices.Index([]bool{true, false}, b)
}

// Remove takes a holder off its queue.
func (w *Work) Remove() {
	w.Queue.Holders = slices.DeleteFunc(w.Queue.Holders, func(h *Work) bool { return h == w })
}

// Add makes it a holder.
func (w *Work) Add() { w.Queue.Holders = append(w.Queue.Holders, w) }

// without returns what f does while some holders are gone.
func without[T any](holders []*Work, f func() T) T {
	for _, w := range holders {
		w.Remove()
		defer w.Add()
	}
	return f()
}

// with returns what f does while a queue uses a request too.
func with[T any](queue *Node, request Amounts, f func() T) T {
	w := &Work{Queue: queue, Usage: request}
	w.Add()
	defer w.Remove()
	return f()
}
