package preempt

import (
	"cmp"
	"math"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/heap"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// searchFair searches by shares. While it runs, the view includes the request.
func (q *search) searchFair() bool {
	for _, n := range q.needs {
		q.view.Add(n.Account, n.Amount)
	}
	suffices := func() bool {
		return !slices.ContainsFunc(q.needs, func(n Need) bool { return q.view.Overdrawn(n.Account) }) && q.tracker.Fits()
	}
	open, found := q.fairCandidates(), false
	// Victims of its own queue must not count here: they may be spared in the end, and it would borrow after all.
	withinNominal := !q.State.Config.FairSharing.PreemptByShare && !q.borrows(&q.cq.Node)
	for i, strategy := range q.State.Config.FairSharing.Strategies {
		open, found = q.applyStrategy(open, strategy, i == 0 && withinNominal, suffices)
		if found {
			q.spareUnneeded(suffices)
			break
		}
	}
	for _, n := range q.needs {
		q.view.Add(n.Account, n.Amount.Negated())
	}
	return found
}

// fairCandidates returns the queues that have candidates.
func (q *search) fairCandidates() (open []*candidates) {
	add := func(s source) {
		if c := q.candidates(s, math.MaxInt64); !c.empty() {
			open = append(open, c)
		}
	}
	add(source{cq: q.cq})
	for ours := &q.cq.Node; ours.Parent != nil && q.cq.Spec.Preemption.Reclaim != ""; ours = ours.Parent {
		// With no candidates on our side its share cannot fall, so no lower
		// share will pass a test. In a busy cohort that is nearly everyone's.
		fixed := len(open) == 0 && q.borrows(&q.cq.Node)
		share := q.view.Share(ours)
		for _, theirs := range q.borrowersOf(ours.Parent) {
			if fixed && theirs.share.Compare(share) < 0 {
				break
			}
			if theirs.Node != ours {
				for _, s := range q.appendBorrowers(nil, theirs.Node, ours, theirs.Node) {
					add(s)
				}
			}
		}
	}
	return open
}

// hasHighestShare reports whether, at each level where others borrow, a need would make
// its queue borrow and its side's share the highest, or tie in vain. Asking for more only adds to that.
func (f *Finder) hasHighestShare(need Need) bool {
	view, ours := &f.scratch, need.Account.Node
	view.Basis = quota.AfterPreemptions
	for ; ours.Parent != nil; ours = ours.Parent {
		others := f.borrowersOf(ours.Parent)
		if len(others) > 0 && others[0].Node == ours {
			others = others[1:]
		}
		if len(others) == 0 {
			continue
		}
		view.Reset()
		view.Add(need.Account, need.Amount)
		if !view.Borrows(need.Account) {
			return false
		}
		order := view.Share(ours).Compare(others[0].share)
		if order < 0 || (order == 0 && !f.losesTie(tie{ours.Parent, others[0].share})) {
			return false
		}
	}
	return true
}

// applyStrategy takes victims by one strategy. If they do not suffice, it returns the
// candidates that failed the strategy's test.
func (q *search) applyStrategy(
	open []*candidates,
	strategy events.Strategy,
	reclaims bool,
	suffices func() bool,
) (failed []*candidates, found bool) {
	root, leaves := q.buildTargets(open)
	for root.children.Len() > 0 {
		t := root.leaf()
		if v, rule := q.pick(t, strategy, reclaims, suffices); v != nil {
			q.take(v, rule)
			if suffices() {
				return nil, true
			}
		}
		q.update(t)
	}
	for _, t := range leaves {
		t.lists = t.skipped
		if t.theirs != nil {
			t.seek()
			if !t.empty() {
				failed = append(failed, t.candidates)
			}
		}
	}
	return failed, false
}

// pick takes a queue's next candidate that may be preempted, and notes
// those before it as skipped.
func (q *search) pick(t *target, strategy events.Strategy, reclaims bool, suffices func() bool) (*ledger.Workload, events.Rule) {
	switch {
	case t.theirs == nil:
		return t.pop(), events.InClusterQueue
	case !q.borrows(&t.cq.Node):
		t.lists = nil
		return nil, ""
	case reclaims:
		return t.pop(), events.InCohortReclamation
	}
	ours := q.view.Share(t.ours)
	order := ours.Compare(q.view.Share(t.theirs))
	if strategy == events.BelowInitialShare && order < 0 {
		return t.pop(), events.InCohortFairSharing
	}
	if strategy == events.BelowInitialShare || order > 0 {
		t.skipped = append(t.skipped, t.lists...)
		t.lists = nil
		return nil, ""
	}
	t.skipped = append(t.skipped, nil)
	for skipped := &t.skipped[len(t.skipped)-1]; !t.empty(); {
		v := t.pop()
		// To take a claim stops nobody, so it goes to the lower share, as free quota does.
		takesClaim := v.QuotaClaim() != nil && order < 0
		if takesClaim || (t.preemptible(v) && ours.Compare(q.shareWithout(t.theirs, v, suffices)) <= 0) {
			return v, events.InCohortFairSharing
		}
		*skipped = append(*skipped, v)
	}
	return nil, ""
}

func (q *search) shareWithout(n *quota.Node, v *ledger.Workload, suffices func() bool) quota.Share {
	victim := q.victim(v)
	victim.RemoveFrom(&q.view)
	if victim.Keeps != nil {
		victim = q.leaveMost(victim, suffices)
	}
	defer victim.restoreTo(&q.view)
	return q.view.Share(n)
}

// target is a node with candidates at or below it.
type target struct {
	*candidates // nil for a cohort
	node        *quota.Node
	parent      *target
	children    heap.Heap[*target]
	share       quota.Share
	skipped     [][]*ledger.Workload // the candidates that failed the strategy's test
}

// buildTargets builds the tree of the queues with candidates, under a top of its own.
func (q *search) buildTargets(open []*candidates) (top *target, leaves []*target) {
	top = &target{}
	targets := map[*quota.Node]*target{nil: top}
	children := map[*target][]*target{}
	var reach func(*quota.Node) *target
	reach = func(n *quota.Node) *target {
		if targets[n] == nil {
			t := &target{node: n, parent: reach(n.Parent), share: q.view.Share(n)}
			targets[n] = t
			children[t.parent] = append(children[t.parent], t)
		}
		return targets[n]
	}
	for _, c := range open {
		if q.mayLoseQuota(&c.cq.Node, nil) {
			t := reach(&c.cq.Node)
			t.candidates = c
			leaves = append(leaves, t)
		}
	}
	var rank func(*target)
	rank = func(t *target) { // from the leaves up, since a cohort's rank depends on its first leaf
		for _, child := range children[t] {
			rank(child)
		}
		t.children = heap.Of(children[t], targetOrder)
	}
	rank(top)
	return top, leaves
}

// mayLoseQuota reports whether each node from n up to, but not including, until
// borrows or is on the preemptor's path.
func (q *search) mayLoseQuota(n, until *quota.Node) bool {
	for ; n != until; n = n.Parent {
		onPath := &q.cq.Node
		for onPath != nil && onPath != n {
			onPath = onPath.Parent
		}
		if onPath == nil && !q.view.BorrowsAny(n) {
			return false
		}
	}
	return true
}

func targetOrder(a, b *target) int {
	if order := b.share.Compare(a.share); order != 0 {
		return order
	}
	x, y := a.leaf().first(), b.leaf().first()
	claimFirst := trueFirst(x.QuotaClaim() != nil, y.QuotaClaim() != nil)
	if a.candidates == nil || b.candidates == nil {
		return cmp.Or(claimFirst, trueFirst(a.candidates == nil, b.candidates == nil), cmp.Compare(a.node.Name, b.node.Name))
	}
	return cmp.Or(claimFirst, cmp.Compare(harm(x), harm(y)), trueFirst(a.theirs != nil, b.theirs != nil), a.q.order(x, y))
}

// trueFirst puts true before false.
func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

func (t *target) leaf() *target {
	for t.candidates == nil {
		t = t.children.Top()
	}
	return t
}

// update ranks a leaf and the cohorts above it anew. Each is its parent's top.
func (q *search) update(t *target) {
	for ; t.parent != nil; t = t.parent {
		spent := t.children.Len() == 0 && (t.candidates == nil || t.empty())
		if spent || !q.mayLoseQuota(t.node, t.node.Parent) {
			t.parent.children.Pop()
		} else {
			t.share = q.view.Share(t.node)
			t.parent.children.Fix(0)
		}
	}
}
