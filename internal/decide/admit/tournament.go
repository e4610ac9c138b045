package admit

import (
	"cmp"
	"slices"

	"github.com/docket-queue/docket/internal/decide/preempt"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// contender is a node with waiting Workloads at or below it.
type contender struct {
	node     *quota.Node // nil for the one above all roots
	parent   *contender
	children []*contender
	queue    *queueState // nil for a cohort
	best     *queueState // whose proposal it puts forward, or nil

	// Under fair sharing, with that proposal's request added:
	borrows bool
	share   quota.Share
}

// buildTournament builds the tournament of the queues that have waiting Workloads, and lists the claimants.
func (p *pass) buildTournament(roots []*quota.Node) *contender {
	top := &contender{}
	for _, root := range roots {
		p.addContenders(top, root)
	}
	return top
}

func (p *pass) addContenders(parent *contender, n *quota.Node) {
	if cq := ledger.QueueAt(n); cq != nil {
		p.claimants = append(p.claimants, cq.Claimants...)
		if len(cq.Buckets) > 0 && !p.sitsOut(cq) {
			e := &contender{node: n, parent: parent, queue: p.addQueue(cq)}
			e.queue.contender = e
			parent.children = append(parent.children, e)
		}
		return
	}
	e := &contender{node: n, parent: parent}
	for _, child := range n.Children {
		p.addContenders(e, child)
	}
	if len(e.children) > 0 {
		parent.children = append(parent.children, e)
	}
}

// pickAll has each queue make its first proposal, and plays the tournament from the leaves up.
func (p *pass) pickAll(e *contender) {
	if e.queue != nil {
		p.rankBuckets(e.queue)
		p.proposeNext(e.queue)
	}
	for _, child := range e.children {
		p.pickAll(child)
	}
	p.pickBest(e)
}

// pickBest picks the proposal that a contender puts forward.
func (p *pass) pickBest(e *contender) {
	e.best = nil
	if e.queue != nil && e.queue.proposal != nil {
		e.best = e.queue
	}
	// Shares of different trees say nothing about each other.
	fair := p.s.Config.FairSharing != nil && e.node != nil
	var winner *contender
	for _, child := range e.children {
		if child.best != nil && (winner == nil || p.compareContenders(child, winner, fair) < 0) {
			winner = child
			e.best = child.best
		}
	}
	if !fair || e.best == nil || e.node.Parent == nil {
		return
	}
	proposed, view := e.best.proposal, &p.scratch
	view.Reset()
	if proposed.w.QuotaClaim() != nil {
		view.Remove(proposed.w.QuotaCharge())
	}
	for _, need := range proposed.needs {
		view.Add(need.Account, need.Amount)
	}
	e.share = view.Share(e.node)
	e.borrows = slices.ContainsFunc(
		proposed.needs,
		func(need preempt.Need) bool { return view.Borrows(e.node.Account(need.Account.FlavorResource)) },
	)
}

// compareContenders orders two siblings by their proposals: who borrows less goes first.
func (p *pass) compareContenders(a, b *contender, fair bool) (order int) {
	x, y := a.best.proposal, b.best.proposal
	switch {
	case x.scavenges && !y.scavenges:
		return 1
	case y.scavenges && !x.scavenges:
		return -1
	case p.comesFirstAsDue(x, y):
		return -1
	case p.comesFirstAsDue(y, x):
		return 1
	case !fair:
		order = cmp.Compare(x.level, y.level)
	case a.borrows == b.borrows || p.s.Config.FairSharing.AdmitByShare:
		order = a.share.Compare(b.share)
	case a.borrows:
		return 1
	default:
		return -1
	}
	if order != 0 {
		return order
	}
	return p.s.CohortOrder(x.request, y.request)
}
