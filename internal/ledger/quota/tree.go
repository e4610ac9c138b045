package quota

import (
	"cmp"
	"maps"
	"slices"

	"github.com/docket-queue/docket/events"
)

// Node is a ClusterQueue or a cohort, in a tree that shares quota. A queue with
// no cohort, or under a cycle of cohorts, is a tree by itself.
type Node struct {
	Name string
	// Owner is what the node of a ClusterQueue was initialized with, and nil for a cohort.
	Owner any

	Root, Parent *Node
	Children     []*Node // cohorts, then queues, each by name
	Height       int     // edges to its deepest leaf
	Weight       events.Weight
	// Queues are all ClusterQueues of the tree, in the order of Children. Only a root has them.
	Queues []*Node

	key           string
	inactiveCause events.InactiveCause // what is wrong with the cohorts above it, or with itself
	accounts      map[FlavorResource]*Account
	sorted        []*Account        // by resource
	lendable      map[string]Amount // by resource, what a cohort's children could get at most
	reserving     []*Account        // for a root, the accounts of its tree that know of reserved quota

	// These are what the specs ask for, as of the next Rebuild. The links may form a cycle.
	spec  spec
	above *Node
	below map[*Node]bool
}

type spec struct {
	weight   events.Weight
	groups   []events.ResourceGroup
	declared bool // a Cohort object exists
	invalid  bool
}

const (
	unitWeight = events.Weight(1_000_000_000)
	// maxCycleNames is how many cohorts of a cycle an InactiveCause names.
	maxCycleNames = 100
)

// InitQueue makes n the node of a ClusterQueue with no quota and no cohort. The
// owner must not be nil.
func (n *Node) InitQueue(name string, owner any) {
	*n = Node{Name: name, Owner: owner, key: "queue/" + name}
	n.build(nil)
}

// IsQueue reports whether the node is a ClusterQueue, and not a cohort.
func (n *Node) IsQueue() bool { return n.Owner != nil }

// Key tells a cohort from a queue of the same name.
func (n *Node) Key() string { return n.key }

// Groups returns the resource groups of the node's latest spec.
func (n *Node) Groups() []events.ResourceGroup { return n.spec.groups }

// CohortProblem returns what is wrong with the cohorts above a queue, if anything is.
func (n *Node) CohortProblem() (cause events.InactiveCause, found bool) {
	return n.inactiveCause, n.above != nil && n.inactiveCause.Reason != ""
}

// Forest is all cohort trees.
type Forest struct {
	// Cohorts has each cohort that is declared, or that a queue or cohort names.
	Cohorts map[string]*Node
	// stale has the nodes whose trees Rebuild has to build again.
	stale map[*Node]bool
}

// NewForest returns a Forest with no cohorts.
func NewForest() Forest { return Forest{Cohorts: map[string]*Node{}, stale: map[*Node]bool{}} }

// SetQueue takes a ClusterQueue's spec, which is empty if the queue is gone.
func (f *Forest) SetQueue(n *Node, queue *events.ClusterQueue) {
	n.spec = spec{weight: queue.Weight, groups: queue.Groups}
	f.attach(n, queue.Cohort)
}

// SetCohort takes a Cohort's spec, which is nil if it could not be read.
func (f *Forest) SetCohort(name string, cohort *events.Cohort) {
	n := f.cohort(name)
	if cohort == nil {
		n.spec = spec{declared: true, invalid: true}
		f.attach(n, "")
		return
	}
	n.spec = spec{declared: true, invalid: len(NegativeQuotas(cohort.Groups)) > 0, weight: cohort.Weight, groups: cohort.Groups}
	f.attach(n, cohort.Parent)
}

// DeleteCohort forgets a Cohort's spec. The cohort stays for as long as anything names it.
func (f *Forest) DeleteCohort(name string) {
	n := f.cohort(name)
	n.spec = spec{weight: unitWeight}
	f.attach(n, "")
	f.prune(n)
}

func (f *Forest) cohort(name string) *Node {
	n := f.Cohorts[name]
	if n == nil {
		n = &Node{Name: name, key: "cohort/" + name, spec: spec{weight: unitWeight}, below: map[*Node]bool{}}
		f.Cohorts[name] = n
	}
	return n
}

// attach puts a node under the cohort of a name, or under none.
func (f *Forest) attach(n *Node, cohort string) {
	f.stale[n] = true
	old := n.above
	n.above = nil
	if old != nil {
		delete(old.below, n)
		f.stale[old] = true
	}
	if cohort != "" {
		n.above = f.cohort(cohort)
		n.above.below[n] = true
	}
	if old != nil {
		f.prune(old)
	}
}

func (f *Forest) prune(cohort *Node) {
	if !cohort.spec.declared && len(cohort.below) == 0 {
		delete(f.Cohorts, cohort.Name)
		delete(f.stale, cohort)
		cohort.Queues, cohort.Children = nil, nil
	}
}

// Rebuild builds each tree in which a spec has changed, with no usage. It returns
// the nodes of those trees, in no order.
func (f *Forest) Rebuild() (rebuilt []*Node) {
	for n := range f.stale {
		top, cycle := n.top()
		if cycle == nil {
			top.build(nil)
		}
		for _, member := range top.subtree() {
			if cycle != nil {
				member.isolate(cycle)
			}
			delete(f.stale, member)
			rebuilt = append(rebuilt, member)
		}
	}
	return rebuilt
}

// top returns the node's root. If it has none, top returns a node of the cycle
// above it, and the cycle's names, each the child of the next.
func (n *Node) top() (top *Node, cycle []string) {
	seen := map[*Node]bool{}
	for ; n.above != nil; n = n.above {
		if seen[n] {
			cycle = []string{n.Name}
			for m := n.above; m != n; m = m.above {
				cycle = append(cycle, m.Name)
			}
			first := slices.Index(cycle, slices.Min(cycle))
			cycle = slices.Concat(cycle[first:], cycle[:first])
			return n, cycle[:min(len(cycle), maxCycleNames)]
		}
		seen[n] = true
	}
	return n, nil
}

// subtree returns the node and all that are attached below it.
func (n *Node) subtree() []*Node {
	nodes := []*Node{n}
	for i := 0; i < len(nodes); i++ {
		for child := range nodes[i].below {
			if child != n {
				nodes = append(nodes, child)
			}
		}
	}
	return nodes
}

// isolate builds a node that is in or under a cycle as a tree by itself.
func (n *Node) isolate(cycle []string) {
	below := n.below
	n.below = nil
	n.build(nil)
	n.below = below
	n.inactiveCause = events.InactiveCause{Reason: events.InactiveCohortCycle, Names: cycle}
}

// build derives a subtree's links and accounts from the specs.
func (n *Node) build(parent *Node) {
	n.Root, n.Parent = n, parent
	n.Height = 0
	n.Weight = n.spec.weight
	n.Queues = nil
	n.accounts = map[FlavorResource]*Account{}
	n.sorted = nil
	n.reserving = nil
	n.lendable = nil
	n.inactiveCause = events.InactiveCause{}
	if parent != nil {
		n.Root = parent.Root
		n.inactiveCause = parent.inactiveCause
	}
	if n.spec.invalid {
		// Its limits are unknown, so the queues below it might exceed them.
		n.inactiveCause = events.InactiveCause{Reason: events.InactiveCohortInvalid, Names: []string{n.Name}}
		n.Weight = unitWeight
	} else {
		n.openAccounts(n.spec.groups)
	}
	if n.IsQueue() {
		n.Root.Queues = append(n.Root.Queues, n)
	}
	n.Children = slices.SortedFunc(maps.Keys(n.below), func(a, b *Node) int { return cmp.Compare(a.key, b.key) })
	for _, child := range n.Children {
		child.build(n)
		n.Height = max(n.Height, child.Height+1)
	}
	n.lendToParent()
	if parent == nil {
		n.deriveCapacities()
	}
}

// NegativeQuotas returns flavor/resource for each quota or limit below zero.
func NegativeQuotas(groups []events.ResourceGroup) []string {
	negative := func(limit *int64) bool { return limit != nil && *limit < 0 }
	var names []string
	for _, g := range groups {
		for _, f := range g.Flavors {
			for _, q := range f.Quotas {
				if q.Nominal < 0 || negative(q.BorrowingLimit) || negative(q.LendingLimit) {
					names = append(names, f.Flavor+"/"+q.Resource)
				}
			}
		}
	}
	return names
}
