package reference

import (
	"slices"

	"github.com/docket-queue/docket/events"
)

// Reservation keeps quota for a queue, or empty in a cohort, for a time.
type Reservation struct {
	Name       string
	Node       *Node // nil if it does not exist
	Amounts    Amounts
	Start, End events.Time
	Preempt    bool
}

// Holds reports whether a time is within a Reservation's.
func (r *Reservation) Holds(t events.Time) bool { return r.Start <= t && t < r.End }

// Reserve takes Reservations in the order in which they were made. It puts one in force if it can, and returns the
// reason that its status should have.
func (s *Scheduler) Reserve(r *Reservation) string {
	switch {
	case r.End <= s.Now:
		return "Ended"
	case r.Node == nil:
		return "NotFound"
	}
	for _, p := range r.Amounts.sorted() {
		if reason := s.refusal(r, p); reason != "" {
			return reason
		}
	}
	s.Reservations = append(s.Reservations, r)
	s.reserveAt(s.Now)
	return "InForce"
}

func (s *Scheduler) refusal(r *Reservation, p Pair) string {
	if !slices.ContainsFunc(r.Node.subtree(), func(n *Node) bool { return n.own(p).Resource != "" }) {
		return "NotCovered"
	}
	for n := r.Node; n != nil; n = n.Parent {
		if r.Node.Spec != nil && n.Parent != nil {
			continue // a queue's may come from the whole tree
		}
		if r.Amounts[p] > n.total(p) {
			return "ExceedsQuota"
		}
		for _, last := range append(s.ReservationsIn(n.Root()), r) {
			t, sum := max(last.Start, s.Now), r.Amounts[p]
			for _, other := range s.Reservations {
				if other.Holds(t) && n.contains(other.Node) && (n.Parent == nil || other.Node.Spec == nil) {
					sum += other.Amounts[p]
				}
			}
			if r.Holds(t) && sum > n.total(p) {
				return "OverlapsOthers"
			}
		}
	}
	return ""
}

// ReservationsIn returns those in force in a tree.
func (s *Scheduler) ReservationsIn(root *Node) []*Reservation {
	return slices.DeleteFunc(slices.Clone(s.Reservations), func(r *Reservation) bool { return r.Node.Root() != root })
}

// reserveAt has the nodes show what is reserved at a time.
func (s *Scheduler) reserveAt(t events.Time) {
	for _, r := range s.Reservations {
		r.Node.reserved = Amounts{}
	}
	for _, r := range s.Reservations {
		for p, amount := range r.Amounts {
			if r.Holds(t) {
				r.Node.reserved[p] += amount
			}
		}
	}
}

func (n *Node) subtree() []*Node {
	nodes := []*Node{n}
	for _, c := range n.Children {
		nodes = append(nodes, c.subtree()...)
	}
	return nodes
}

// total is all nominal quota in a subtree.
func (n *Node) total(p Pair) (sum int64) {
	for _, below := range n.subtree() {
		sum += below.own(p).Nominal
	}
	return sum
}

// owned is what a node may use without borrowing.
func (n *Node) owned(p Pair) int64 {
	if n.Spec == nil {
		return n.Quota(p)
	}
	return max(n.Quota(p), n.reserved[p])
}

// idle is what is reserved in a node and not used.
func (n *Node) idle(p Pair) int64 {
	if n.Spec == nil {
		return n.reserved[p]
	}
	return max(0, n.reserved[p]-n.Used(p))
}

// unreserved is what is left in a tree if all that is reserved is used. It may be negative.
func (n *Node) unreserved(p Pair) int64 {
	left := n.total(p)
	for _, below := range n.subtree() {
		left -= below.idle(p)
		for _, w := range below.Holders {
			left -= w.Usage[p]
		}
	}
	return left
}

// Shortfall returns how much of what is reserved in a node's tree is taken by other work.
func (n *Node) Shortfall(p Pair) int64 {
	var idle int64
	for _, below := range n.Root().subtree() {
		idle += below.idle(p)
	}
	return min(idle, max(0, -n.Root().unreserved(p)))
}

// available is free, with the Reservations. What is reserved and idle counts as used, except for its own queue.
func (n *Node) available(p Pair) int64 {
	reserving := slices.DeleteFunc(n.Root().subtree(), func(other *Node) bool { return other.reserved[p] == 0 })
	if len(reserving) == 0 {
		return n.free(p)
	}
	own, left := n.idle(p), n.Root().unreserved(p)
	unused := left
	for _, other := range reserving {
		if other.Spec != nil {
			unused += other.idle(p)
		}
		filler := &Work{Queue: other, Usage: Amounts{p: other.idle(p)}}
		filler.Add()
		defer filler.Remove()
	}
	if beyond := max(n.free(p), min(n.unlent(p), left)); beyond > 0 {
		return own + beyond
	}
	return min(own, unused)
}

// unlent is what lending limits keep for a node. It gives way to a Reservation only if nothing else is left.
func (n *Node) unlent(p Pair) int64 {
	if n.Parent == nil {
		return 0
	}
	return n.unusedKept(p) + max(0, n.mayBorrow(p, n.Parent.unlent(p)))
}

// RunsInto returns the first Reservation that would go short if a queue had a request until a time, or nil.
func (s *Scheduler) RunsInto(queue *Node, request Amounts, end events.Time) (first *Reservation) {
	for _, r := range s.ReservationsIn(queue.Root()) {
		short := func() (sum int64) {
			for p := range r.Amounts {
				sum += queue.Shortfall(p)
			}
			return sum
		}
		harmed := func() bool { return with(queue, request, short) > short() }
		if r.Start < end && (first == nil || r.Start < first.Start) && at(s, queue, s.from(r.Start), harmed) {
			first = r
		}
	}
	return first
}

// ShortfallAtStart returns how much would be missing in a Reservation's tree if all work ran to its limit, or is missing now.
func (s *Scheduler) ShortfallAtStart(r *Reservation, p Pair) int64 {
	return at(s, r.Node, s.from(r.Start), func() int64 { return r.Node.Shortfall(p) })
}

// Lacks reports whether a Reservation's tree would be less short without a holder.
func (r *Reservation) Lacks(v *Work) bool {
	return slices.ContainsFunc(r.Amounts.sorted(), func(p Pair) bool {
		short := func() int64 { return r.Node.Shortfall(p) }
		return without([]*Work{v}, short) < short()
	})
}

// from returns a time, or 0 if it has come.
func (s *Scheduler) from(t events.Time) events.Time {
	if t <= s.Now {
		return 0
	}
	return t
}
