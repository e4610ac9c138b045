package ledger

import (
	"cmp"
	"maps"
	"slices"

	"github.com/docket-queue/docket/events"
)

// QuotaNode is a ClusterQueue or a cohort, in a tree that shares quota. A queue with
// no cohort, or under a cycle of cohorts, is a tree by itself.
//
// A change of spec takes effect when the next cycle begins, so that a list of
// many queues plants their tree only once.
type QuotaNode struct {
	Name   string
	Object *Object       // nil if it does not exist
	Queue  *ClusterQueue // nil for a cohort

	Root, Parent *QuotaNode
	Children     []*QuotaNode // cohorts, then queues, each by name
	Height       int          // edges to its deepest leaf
	Weight       events.Weight
	// Queues are the tree's, in the order of Children. Only a root has them.
	Queues []*ClusterQueue

	key           string
	inactiveCause events.InactiveCause // what is wrong with the cohorts above it, or with itself
	accounts      map[FlavorResource]*Account
	sorted        []*Account        // by resource
	lendable      map[string]Amount // by resource, what a cohort's children could get at most

	// The links that the specs ask for, which may form a cycle.
	above *QuotaNode
	below set[*QuotaNode]
}

// Key tells a cohort from a queue of the same name.
func (n *QuotaNode) Key() string { return n.key }

const unitWeight = events.Weight(billion)

func (s *State) cohort(name string) *QuotaNode {
	n := s.Cohorts[name]
	if n == nil {
		n = &QuotaNode{Name: name, key: "cohort/" + name, below: set[*QuotaNode]{}}
		s.Cohorts[name] = n
	}
	return n
}

func (s *State) cohortChanged(o *Object) {
	n, parent := s.cohort(o.Name), ""
	n.Object = s.Objects[o.UID]
	if n.Object != nil && o.Cohort != nil {
		parent = o.Cohort.Parent
	}
	s.attach(n, parent)
	s.pruneCohort(n)
}

// attach puts a node under the cohort of a name, or under none.
func (s *State) attach(n *QuotaNode, cohort string) {
	s.staleTrees.add(n)
	old := n.above
	n.above = nil
	if old != nil {
		delete(old.below, n)
		s.staleTrees.add(old)
	}
	if cohort != "" {
		n.above = s.cohort(cohort)
		n.above.below.add(n)
	}
	if old != nil {
		s.pruneCohort(old)
	}
}

func (s *State) pruneCohort(n *QuotaNode) {
	if n.Object == nil && len(n.below) == 0 {
		delete(s.Cohorts, n.Name)
		delete(s.staleTrees, n)
		n.Queues, n.Children = nil, nil
	}
}

// rebuildTrees builds anew each tree that a spec has changed in.
func (s *State) rebuildTrees() {
	for n := range s.staleTrees {
		s.SpecVersion++
		top, cycle := n.top()
		if cycle == nil {
			top.buildTree(nil)
		}
		for _, m := range top.family() {
			if cycle != nil {
				m.isolate(cycle)
			}
			delete(s.staleTrees, m)
			if m.Queue == nil {
				s.markShares(m)
			} else if s.ClusterQueues[m.Name] == m.Queue {
				s.recheck(m.Queue)
			}
		}
	}
}

// top returns the node's root. If it has none, top returns a node of the cycle
// above it, and the cycle's names, each the child of the next.
func (n *QuotaNode) top() (top *QuotaNode, cycle []string) {
	seen := set[*QuotaNode]{}
	for ; n.above != nil; n = n.above {
		if _, again := seen[n]; again {
			cycle = []string{n.Name}
			for m := n.above; m != n; m = m.above {
				cycle = append(cycle, m.Name)
			}
			first := slices.Index(cycle, slices.Min(cycle))
			cycle = slices.Concat(cycle[first:], cycle[:first])
			return n, cycle[:min(len(cycle), MaxNamed)]
		}
		seen.add(n)
	}
	return n, nil
}

// family returns the node and all that are attached below it.
func (n *QuotaNode) family() []*QuotaNode {
	nodes := []*QuotaNode{n}
	for i := 0; i < len(nodes); i++ {
		for child := range nodes[i].below {
			if child != n {
				nodes = append(nodes, child)
			}
		}
	}
	return nodes
}

func (n *QuotaNode) isolate(cycle []string) {
	below := n.below
	n.below = nil
	n.buildTree(nil)
	n.below, n.inactiveCause = below, events.InactiveCause{Reason: events.InactiveCohortCycle, Names: cycle}
}

// buildTree derives a subtree's shape and accounts from the specs and the stakes.
func (n *QuotaNode) buildTree(parent *QuotaNode) {
	n.Root, n.Parent, n.Height, n.Queues, n.inactiveCause = n, parent, 0, nil, events.InactiveCause{}
	n.accounts, n.sorted, n.lendable = map[FlavorResource]*Account{}, nil, nil
	if parent != nil {
		n.Root, n.inactiveCause = parent.Root, parent.inactiveCause
	}
	var groups []events.ResourceGroup
	n.Weight = unitWeight
	switch {
	case n.Queue != nil:
		n.Weight, groups = n.Queue.Spec.Weight, n.Queue.Spec.Groups
		n.Root.Queues = append(n.Root.Queues, n.Queue)
	case n.Object == nil:
	case n.Object.Cohort == nil || len(negativeQuotas(n.Object.Cohort.Groups)) > 0:
		// Its limits are unknown, so those below might exceed them.
		n.inactiveCause = events.InactiveCause{Reason: events.InactiveCohortInvalid, Names: []string{n.Name}}
	default:
		n.Weight, groups = n.Object.Cohort.Weight, n.Object.Cohort.Groups
	}
	n.open(groups)
	n.Children = slices.SortedFunc(maps.Keys(n.below), func(a, b *QuotaNode) int { return cmp.Compare(a.key, b.key) })
	for _, child := range n.Children {
		child.buildTree(n)
		n.Height = max(n.Height, child.Height+1)
	}
	n.pool()
	if parent == nil {
		n.limit()
		for _, cq := range n.Queues {
			for _, w := range slices.Concat(cq.Running, cq.Draining, cq.Claimants) {
				cq.book(w, +1)
			}
		}
	}
}

// markShares notes that the shares of the cohorts from a node up may have changed.
func (s *State) markShares(n *QuotaNode) {
	for ; n != nil && s.Changes != nil && s.Config.FairSharing != nil; n = n.Parent {
		if n.Queue == nil {
			s.Changes.Cohorts.add(n.Name)
		}
	}
}
