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

// class orders a classic search's sources.
type class int

const (
	// classEntitled: the preemptor's side of the tree has room for the request in its own quota.
	classEntitled class = iota
	classOther
	classOwn
)

type classed struct {
	*candidates
	class class
}

// searchClassic searches by priority and by entitlement.
func (q *search) searchClassic() bool {
	policy := &q.cq.Spec.Preemption
	neverWhileBorrowing := policy.WhileBorrowing == ""
	hasOwn := !q.candidates(source{cq: q.cq}, math.MaxInt64).empty()
	// The lowest node whose quota holds the request, other than the root.
	holder := &q.cq.Node
	for holder.Parent != nil && !q.withinQuota(holder) {
		holder = holder.Parent
	}
	if !hasOwn && neverWhileBorrowing && holder.Parent == nil {
		return false
	}
	sources := q.otherQueues()
	others := q.classify(sources, holder, false)
	atQuota := slices.ContainsFunc(q.contested, func(fr quota.FlavorResource) bool {
		a := q.cq.Account(fr)
		return a != nil && !q.view.Used(a).Less(q.view.Own(a))
	})
	borrowing := func() bool { return q.takeUntil(q.classify(sources, holder, true), q.fits) }
	nominal := func() bool {
		return (hasOwn || holder == &q.cq.Node) && q.takeUntil(others, func() bool { return q.fits() && q.withinQuota(&q.cq.Node) })
	}
	switch {
	case len(others) == 0 || (neverWhileBorrowing && atQuota):
		return borrowing()
	case neverWhileBorrowing && !slices.ContainsFunc(others, func(c classed) bool { return c.class == classEntitled }):
		return nominal() || borrowing()
	}
	return borrowing() || nominal()
}

func (q *search) fits() bool {
	return !slices.ContainsFunc(q.needs, func(n Need) bool { return !q.view.Fits(n.Account, n.Amount) }) && q.tracker.Fits()
}

// withinQuota reports whether a node on the preemptor's path has room for the request in its own quota.
func (q *search) withinQuota(node *quota.Node) bool {
	if q.w.Charged() { // a delayed placement has no needs: its quota is in the usage
		return !q.borrows(node)
	}
	return !slices.ContainsFunc(q.needs, func(n Need) bool { return !q.view.Holds(node, n.Account, n.Amount) })
}

// otherQueues lists the other queues that may be reclaimed from.
func (q *search) otherQueues() (sources []source) {
	for ours := &q.cq.Node; ours.Parent != nil && q.cq.Spec.Preemption.Reclaim != ""; ours = ours.Parent {
		for _, theirs := range q.borrowersOf(ours.Parent) {
			if theirs.Node != ours {
				sources = q.appendBorrowers(sources, theirs.Node, ours, theirs.Node)
			}
		}
	}
	return slices.DeleteFunc(sources, func(s source) bool { return !q.reclaimable(s) })
}

// reclaimable reports whether a queue, and each cohort above it on its side,
// still borrows in a contested FlavorResource.
func (q *search) reclaimable(s source) bool {
	for n := &s.cq.Node; s.theirs != nil && n != s.theirs.Parent; n = n.Parent {
		if !q.borrows(n) {
			return false
		}
	}
	return true
}

// classify returns the sources that have candidates, for a preemptor that may end
// up borrowing or not.
func (q *search) classify(sources []source, holder *quota.Node, borrowing bool) (open []classed) {
	for _, s := range sources {
		class, limit := classEntitled, int64(math.MaxInt64)
		if s.ours.Height < holder.Height {
			class = classOther
			if borrowing {
				limit = q.maxPriorityWhileBorrowing()
			}
		}
		if c := q.candidates(s, limit); !c.empty() {
			open = append(open, classed{c, class})
		}
	}
	return open
}

// maxPriorityWhileBorrowing is the highest priority that may be preempted in order to borrow.
func (q *search) maxPriorityWhileBorrowing() int64 {
	policy := &q.cq.Spec.Preemption
	limit := maxVictimPriority(policy.WhileBorrowing, q.w)
	if policy.Threshold != nil {
		limit = min(limit, int64(*policy.Threshold))
	}
	return limit
}

// takeUntil takes candidates in order, from others and the preemptor's own queue,
// until that suffices. If it never does, it takes none.
func (q *search) takeUntil(others []classed, suffices func() bool) bool {
	if own := q.candidates(source{cq: q.cq}, math.MaxInt64); !own.empty() {
		others = append(others, classed{own, classOwn})
	}
	open := heap.Of(others, func(a, b classed) int {
		x, y := a.first(), b.first()
		return cmp.Or(cmp.Compare(harm(x), harm(y)), cmp.Compare(a.class, b.class), q.order(x, y))
	})
	for open.Len() > 0 {
		c := open.Top()
		if !q.reclaimable(c.source) {
			open.Pop()
			continue
		}
		v := c.pop()
		q.take(v, q.rule(c.class, v))
		if suffices() {
			q.spareUnneeded(suffices)
			return true
		}
		if c.empty() {
			open.Pop()
		} else {
			open.Fix(0)
		}
	}
	q.startOver()
	return false
}

func (q *search) rule(c class, v *ledger.Workload) events.Rule {
	switch {
	case c == classOwn:
		return events.InClusterQueue
	case c == classOther && v.EffectivePriority() <= q.maxPriorityWhileBorrowing():
		return events.InCohortReclaimWhileBorrowing
	}
	return events.InCohortReclamation
}
