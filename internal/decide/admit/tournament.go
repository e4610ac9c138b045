package admit

import (
	"cmp"
	"slices"

	"github.com/docket-queue/docket/internal/decide/preempt"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// entrant is a node with waiting Workloads at or below it.
type entrant struct {
	node     *quota.Node // nil for the one above all roots
	parent   *entrant
	children []*entrant
	seat     *seat // nil for a cohort
	best     *seat // whose nominee it puts forward, or nil

	// Under fair sharing, with that nominee's request added:
	borrows bool
	share   quota.Share
}

// enter seats the queues that have waiting Workloads, and lists the claimants.
func (p *pass) enter(roots []*quota.Node) *entrant {
	top := &entrant{}
	for _, root := range roots {
		p.enterBelow(top, root)
	}
	return top
}

func (p *pass) enterBelow(parent *entrant, n *quota.Node) {
	if cq := ledger.QueueAt(n); cq != nil {
		p.claimants = append(p.claimants, cq.Claimants...)
		if len(cq.Buckets) > 0 {
			e := &entrant{node: n, parent: parent, seat: p.seat(cq)}
			e.seat.entrant, parent.children = e, append(parent.children, e)
		}
		return
	}
	e := &entrant{node: n, parent: parent}
	for _, child := range n.Children {
		p.enterBelow(e, child)
	}
	if len(e.children) > 0 {
		parent.children = append(parent.children, e)
	}
}

func (p *pass) judgeAll(e *entrant) {
	if e.seat != nil {
		p.nominateNext(e.seat)
	}
	for _, child := range e.children {
		p.judgeAll(child)
	}
	p.judge(e)
}

// judge picks the nominee that an entrant puts forward.
func (p *pass) judge(e *entrant) {
	e.best = nil
	if e.seat != nil && e.seat.nominee != nil {
		e.best = e.seat
	}
	// Shares of different trees say nothing about each other.
	fair := p.s.Config.FairSharing != nil && e.node != nil
	var winner *entrant
	for _, child := range e.children {
		if child.best != nil && (winner == nil || rank(child, winner, fair) < 0) {
			winner, e.best = child, child.best
		}
	}
	if !fair || e.best == nil || e.node.Parent == nil {
		return
	}
	n, view := e.best.nominee, &p.scratch
	view.Reset()
	if n.w.QuotaClaim != nil {
		view.Remove(n.w.QuotaCharge())
	}
	for _, need := range n.needs {
		view.Add(need.Account, need.Amount)
	}
	e.share = view.Share(e.node)
	e.borrows = slices.ContainsFunc(n.needs, func(need preempt.Need) bool { return view.Borrows(e.node.Account(need.Account.FlavorResource)) })
}

func rank(a, b *entrant, fair bool) (order int) {
	x, y := a.best.nominee, b.best.nominee
	switch {
	case !fair:
		order = cmp.Compare(x.level, y.level)
	case a.borrows == b.borrows:
		order = a.share.Compare(b.share)
	case a.borrows:
		return 1
	default:
		return -1
	}
	if order != 0 {
		return order
	}
	return ledger.QueueOrder(x.w, y.w)
}
