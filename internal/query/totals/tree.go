package totals

import (
	"math"
)

// tree is the cohort trees while a part of one day is gone through. Times are from that part's beginning, in milliseconds.
//
// What a node lends depends on all of its tree, so working it out at each change would cost a pass over the tree.
// In place of that, each account sums over time what share of its children's offers is taken. A child multiplies the
// rise of that sum by its own offer, and only when that offer changes. So a change costs a step for each level.
type tree map[nodeName]*node

type node struct {
	parent   *node
	known    bool       // its quota is
	accounts []*account // by the number of the FlavorResource; some are nil
	// shared means that a namespace which the viewer does not see has held quota in it.
	shared bool
}

// account is one FlavorResource of a node.
type account struct {
	node   *node
	parent *account
	// demand is what a queue holds, or what a cohort's children borrow. supply is the node's nominal
	// quota, and what its children offer. The node borrows or offers the difference.
	demand, supply        float64
	nominal, lendingLimit float64

	// These are sums over time, up to at:
	at float64
	// served is of the share of the demand that some quota beneath or above a cohort covers. For a queue it counts only that above.
	served float64
	taken  float64 // of the share of the supply that is in use by the cohort's children, or lent
	lent   float64 // of the node's own quota that others use
	known  float64 // of 1 while the node's quota is known
	// The parent's served and taken, at that time.
	parentServed, parentTaken float64
}

func (t tree) node(name nodeName) *node {
	if t[name] == nil {
		t[name] = &node{}
	}
	return t[name]
}

func (n *node) account(number int, at float64) *account {
	if number < len(n.accounts) && n.accounts[number] != nil {
		return n.accounts[number]
	}
	for len(n.accounts) <= number {
		n.accounts = append(n.accounts, nil)
	}
	a := &account{node: n, at: at, lendingLimit: math.Inf(1)}
	n.accounts[number] = a
	a.attach(number, at)
	return a
}

func positive(x float64) float64 {
	if x > 0 {
		return x
	}
	return 0
}

func (a *account) borrows() float64 { return positive(a.demand - a.supply) }

func (a *account) offers() float64 {
	if spare := positive(a.supply - a.demand); spare < a.lendingLimit {
		return spare
	}
	return a.lendingLimit
}

// advance brings the sums of an account, and of those above it, up to a time. It comes before each change.
func (a *account) advance(to float64, isQueue bool) {
	if to == a.at {
		return
	}
	span := to - a.at
	a.at = to
	if a.node.known {
		a.known += span
	}
	var served, taken float64 // the rise of the parent's
	if p := a.parent; p != nil {
		p.advance(to, false)
		served, taken = p.served-a.parentServed, p.taken-a.parentTaken
		a.parentServed, a.parentTaken = p.served, p.taken
	}
	var inside float64
	if !isQueue {
		inside = positive(min(a.demand, a.supply)) * span
	}
	if covered := inside + a.borrows()*served; covered > 0 && a.demand > 0 {
		a.served += covered / a.demand
	}
	if given := inside + a.offers()*taken; given > 0 && a.supply > 0 {
		share := given / a.supply
		a.taken += share
		a.lent += a.nominal * share
	}
}

// add changes an account that has been advanced, and those above it.
func (a *account) add(demand, supply float64) {
	for ; a != nil && (demand != 0 || supply != 0); a = a.parent {
		borrowed, offered := a.borrows(), a.offers()
		a.demand += demand
		a.supply += supply
		demand, supply = a.borrows()-borrowed, a.offers()-offered
	}
}

// attach puts an account that has been advanced under that of its node's parent.
func (a *account) attach(number int, at float64) {
	if a.node.parent == nil {
		return
	}
	a.parent = a.node.parent.account(number, at)
	a.parent.advance(at, false)
	a.parentServed, a.parentTaken = a.parent.served, a.parent.taken
	a.parent.add(a.borrows(), a.offers())
}

// portion is an amount of a FlavorResource, which has a number in this report.
type portion struct {
	number int
	value  float64
}

// place gives a node another parent and quota from a time on. The parent may be nil.
func (n *node) place(at float64, isQueue, known bool, parent *node, nominal, limits []portion) {
	for _, p := range nominal {
		n.account(p.number, at)
	}
	for _, a := range n.accounts {
		if a != nil {
			a.advance(at, isQueue)
			a.parent.add(-a.borrows(), -a.offers())
			a.parent, a.supply, a.nominal, a.lendingLimit = nil, a.supply-a.nominal, 0, math.Inf(1)
		}
	}
	for above := parent; above != nil; above = above.parent {
		if above == n { // Docket writes no cycle
			parent = nil
			break
		}
	}
	n.parent, n.known = nil, known
	for _, p := range nominal {
		a := n.accounts[p.number]
		a.supply, a.nominal = a.supply-a.nominal+p.value, p.value
	}
	for _, p := range limits {
		n.account(p.number, at).lendingLimit = p.value
	}
	n.parent = parent
	for number, a := range n.accounts {
		if a != nil {
			a.attach(number, at)
		}
	}
}
