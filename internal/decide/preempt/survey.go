package preempt

import (
	"math"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide/topology"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// Count is how many Workloads hold what is sought, and how many of them the
// preemptor's policy allows it to take: now, and only after their minimum run time.
type Count struct{ Holders, Allowed, Protected int }

// Survey is what a search for victims has to work with.
type Survey struct {
	Own Count // in the preemptor's queue
	// Borrowers are in other queues that borrow what is sought.
	Borrowers Count
	// Oversized means that the request is beyond the queue's own quota, and that
	// the queue may not preempt for such a one.
	Oversized bool
	// WouldBorrow means that the queue's own quota has no room for the request.
	WouldBorrow bool
}

// Survey counts the candidates for needs that do not fit.
func (f *Finder) Survey(w *ledger.Workload, needs []Need, tracker *topology.FitTracker) Survey {
	q := f.search(w, needs, tracker)
	survey := Survey{
		Oversized:   slices.ContainsFunc(needs, func(n Need) bool { return !f.MayPreempt(&q.view, n) }),
		WouldBorrow: !q.withinQuota(&q.cq.Node),
	}
	q.count(&survey.Own, source{cq: q.cq})
	for ours := &q.cq.Node; ours.Parent != nil; ours = ours.Parent {
		for _, theirs := range q.borrowersOf(ours.Parent) {
			if theirs.Node == ours {
				continue
			}
			for _, s := range q.appendBorrowers(nil, theirs.Node, ours, theirs.Node) {
				q.count(&survey.Borrowers, s)
			}
		}
	}
	return survey
}

func (q *search) count(c *Count, from source) {
	for _, v := range slices.Concat(from.cq.Running, from.cq.Stopping, from.cq.Claimants) {
		if v.ClaimedBy() == 0 && holdsAny(v, q.contested) {
			c.Holders++
		}
	}
	allowedAt := func(at events.Time) (n int) {
		q.protections.at = at
		for allowed := q.candidates(from, math.MaxInt64); !allowed.empty(); allowed.pop() {
			n++
		}
		return n
	}
	ever, now := allowedAt(quota.Forever), allowedAt(0)
	c.Allowed, c.Protected = c.Allowed+now, c.Protected+ever-now
}
