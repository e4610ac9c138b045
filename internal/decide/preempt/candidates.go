package preempt

import (
	"cmp"
	"slices"
	"sort"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

func holdsAny(v *ledger.Workload, sought []quota.FlavorResource) bool {
	_, uses := v.Usage()
	return slices.ContainsFunc(uses, func(u quota.Use) bool {
		return u.Amount != quota.Amount{} && slices.Contains(sought, u.FlavorResource)
	})
}

// harm ranks candidates by what their going destroys.
func harm(v *ledger.Workload) int {
	switch {
	case v.Stopping():
		return 0
	case v.QuotaClaim() != nil:
		return 1
	}
	return running
}

// running is the harm of a Workload that keeps its quota.
const running = 2

// source is a queue to take victims from.
type source struct {
	cq *ledger.ClusterQueue
	// The two children of the lowest common ancestor. They are nil for the
	// preemptor's own queue.
	ours, theirs *quota.Node
}

// candidates goes through a source's candidates, in the order of their choice.
type candidates struct {
	source
	q      *search
	policy events.Victims
	lists  [][]*ledger.Workload
}

// candidates lists those of a source up to a priority.
func (q *search) candidates(from source, limit int64) *candidates {
	c := &candidates{source: from, q: q, policy: policyFor(q.w, from.cq)}
	limit = min(limit, maxVictimPriority(c.policy, q.w))
	lists := holdersUpTo(q.State, q.w, from.cq, limit)
	lists[running] = q.withoutProtected(from.cq, lists[running])
	for _, list := range lists {
		if len(list) == 0 {
			continue
		}
		if len(q.preferred) > 0 {
			list = slices.SortedFunc(slices.Values(list), q.order)
		}
		if q.State.ByUsage(from.cq) {
			list = slices.Clone(list)
			slices.SortStableFunc(list, func(a, b *ledger.Workload) int { return cmp.Compare(b.Queue.Usage, a.Queue.Usage) })
		}
		c.lists = append(c.lists, list)
	}
	c.seek()
	return c
}

// holdersUpTo returns those who hold or claim a queue's quota, the least harm first, but
// for those whose priority keeps them from being w's candidates.
func holdersUpTo(s *ledger.State, w *ledger.Workload, cq *ledger.ClusterQueue, limit int64) [3][]*ledger.Workload {
	claimants := cq.Claimants
	if !competesByShare(s, w, cq) {
		claimants = upToPriority(claimants, limit)
	}
	return [...][]*ledger.Workload{upToPriority(cq.Stopping, limit), claimants, upToPriority(cq.Running, limit)}
}

func upToPriority(list []*ledger.Workload, limit int64) []*ledger.Workload {
	return list[:sort.Search(len(list), func(i int) bool { return list[i].EffectivePriority() > limit })]
}

func (c *candidates) empty() bool             { return len(c.lists) == 0 }
func (c *candidates) first() *ledger.Workload { return c.lists[0][0] }

func (c *candidates) pop() *ledger.Workload {
	v := c.first()
	c.lists[0] = c.lists[0][1:]
	c.seek()
	return v
}

// seek skips to the next eligible candidate.
func (c *candidates) seek() {
	for ; len(c.lists) > 0; c.lists = c.lists[1:] {
		if i := slices.IndexFunc(c.lists[0], c.eligible); i >= 0 {
			c.lists[0] = c.lists[0][i:]
			return
		}
	}
}

func (c *candidates) eligible(v *ledger.Workload) bool {
	return c.q.available(v) && !v.Scavenging() && (c.preemptible(v) || claimGoesByShare(c.q.State, c.q.w, v)) &&
		holdsAny(v, c.q.contested) && c.q.mayTake(v) && !c.shielded(v)
}

func (q *search) available(v *ledger.Workload) bool {
	return v != q.w && v != q.w.Replaced() && v.ClaimedBy() == 0 && !v.Overdue() && v.Aside() == ""
}

// preemptible reports whether the policy lets the preemptor take a Workload's quota or claim.
func (c *candidates) preemptible(v *ledger.Workload) bool {
	w := c.q.w
	// Taking a claim over is free, so without this two Workloads whose policies
	// each allow it would do so for ever.
	rebids := v.QuotaClaim() != nil && w.LostQuotaClaim() && v.EffectivePriority() >= w.EffectivePriority()
	return !rebids && allows(c.q.State, c.policy, w, v)
}

// borrower is a child of a cohort that borrows in some FlavorResource.
type borrower struct {
	*quota.Node
	share quota.Share // only under fair sharing
}

// borrowersOf returns a cohort's borrowing children, the highest share first.
func (f *Finder) borrowersOf(cohort *quota.Node) []borrower {
	list, known := f.borrowers[cohort]
	if known {
		return list
	}
	view := quota.View{Basis: quota.AfterPreemptions}
	for _, child := range cohort.Children {
		if view.BorrowsAny(child) {
			list = append(list, borrower{Node: child})
		}
	}
	if f.State.Config.FairSharing != nil {
		for i := range list {
			list[i].share = view.Share(list[i].Node)
		}
		slices.SortStableFunc(list, func(a, b borrower) int { return b.share.Compare(a.share) })
	}
	if f.borrowers == nil {
		f.borrowers = map[*quota.Node][]borrower{}
	}
	f.borrowers[cohort] = list
	return list
}

// appendBorrowers appends the active queues from n down that borrow in a contested FlavorResource,
// under cohorts that borrow in any.
func (q *search) appendBorrowers(sources []source, n, ours, theirs *quota.Node) []source {
	if cq := ledger.QueueAt(n); cq == nil {
		for _, child := range q.borrowersOf(n) {
			sources = q.appendBorrowers(sources, child.Node, ours, theirs)
		}
	} else if cq.Active() && q.borrows(n) {
		sources = append(sources, source{cq, ours, theirs})
	}
	return sources
}
