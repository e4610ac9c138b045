package quota

import (
	"cmp"
	"maps"
	"slices"

	"github.com/docket-queue/docket/events"
)

// Basis is a way to count usage. An account keeps one sum for each.
type Basis int

const (
	// Current counts the quota that is reserved now.
	Current Basis = iota
	// AfterPreemptions counts as if every quota claim were fulfilled: its victims gone, and
	// the claimant admitted.
	AfterPreemptions
)

// Account is one node's quota and usage of one FlavorResource.
type Account struct {
	FlavorResource
	Node   *Node
	Parent *Account

	// Quota is the node's own, and all that its children lend.
	Quota Amount
	// Capacity is the most that the node could get if nothing ran.
	Capacity Amount

	kept Amount // the part of Quota that is never lent
	// used is, for a cohort, what its children use beyond what they keep.
	used                         [2]Amount
	borrowingLimit, lendingLimit *int64

	// ends has when the usage at and beneath it ends, and bends the accounts beneath it that keep some quota.
	ends  *ends
	bends []*Account

	reserved *reservations // nil unless some quota is reserved in it or beneath it
}

// Account returns the node's account of a FlavorResource. A queue has one for each FlavorResource
// that it covers or holds, and a cohort for those of all below it.
func (n *Node) Account(fr FlavorResource) *Account {
	if len(n.sorted) > fewAccounts {
		return n.accounts[fr]
	}
	for _, a := range n.sorted {
		if a.Resource == fr.Resource && a.Flavor == fr.Flavor {
			return a
		}
	}
	return nil
}

// fewAccounts is up to how many it is quicker to compare than to hash.
const fewAccounts = 6

// Ceiling returns the most that the node's own borrowing limit lets it use.
func (a *Account) Ceiling() (ceiling Amount, limited bool) {
	if a.borrowingLimit == nil {
		return Amount{}, false
	}
	return a.Quota.Add(AmountOf(*a.borrowingLimit).Positive()), true
}

func (n *Node) ensureAccount(fr FlavorResource) *Account {
	a := n.accounts[fr]
	if a == nil {
		a = &Account{FlavorResource: fr, Node: n}
		if n.Parent != nil {
			a.Parent = n.Parent.ensureAccount(fr)
			a.Capacity = a.Parent.Capacity
		}
		n.accounts[fr] = a
		at, _ := slices.BinarySearchFunc(n.sorted, a, func(a, b *Account) int {
			return cmp.Or(cmp.Compare(a.Resource, b.Resource), cmp.Compare(a.Flavor, b.Flavor))
		})
		n.sorted = slices.Insert(n.sorted, at, a)
	}
	return a
}

// openAccounts enters a node's own quotas, before its children lend theirs.
func (n *Node) openAccounts(groups []events.ResourceGroup) {
	for _, g := range groups {
		for _, f := range g.Flavors {
			for _, resource := range g.Resources {
				n.ensureAccount(FlavorResource{f.Flavor, resource}).borrowingLimit = new(int64) // unless it is listed
			}
			for _, q := range f.Quotas {
				a := n.ensureAccount(FlavorResource{f.Flavor, q.Resource})
				a.Quota = AmountOf(q.Nominal).Positive()
				a.borrowingLimit, a.lendingLimit = q.BorrowingLimit, q.LendingLimit
			}
		}
	}
}

// lendToParent lends the parent what a node does not keep.
func (n *Node) lendToParent() {
	for _, a := range n.sorted {
		if a.Parent == nil {
			continue
		}
		if a.lendingLimit != nil {
			a.kept = a.Quota.Sub(AmountOf(*a.lendingLimit).Positive()).Positive()
		}
		if a.kept != (Amount{}) {
			a.noteBend()
		}
		a.Parent.Quota = a.Parent.Quota.Add(a.Quota.Sub(a.kept))
	}
}

// deriveCapacities derives the capacities from a node down, once all quota is pooled.
func (n *Node) deriveCapacities() {
	for _, a := range n.sorted {
		a.Capacity = a.Quota
		if a.Parent == nil {
			continue
		}
		a.Capacity = a.kept.Add(a.Parent.Capacity)
		if ceiling, limited := a.Ceiling(); limited {
			a.Capacity = lesser(a.Capacity, ceiling)
		}
	}
	if len(n.Children) == 0 {
		return
	}
	// A FlavorResource that the cohort has no account of, it can borrow like its parent.
	n.lendable = map[string]Amount{}
	if n.Parent != nil {
		maps.Copy(n.lendable, n.Parent.lendable)
	}
	for _, a := range n.sorted {
		total := n.lendable[a.Resource].Add(a.Capacity)
		if a.Parent != nil {
			total = total.Sub(a.Parent.Capacity)
		}
		n.lendable[a.Resource] = total
	}
	for _, child := range n.Children {
		child.deriveCapacities()
	}
}

// parentChange returns how a change of an account's usage changes its parent's.
func (a *Account) parentChange(before, after Amount) Amount {
	return after.Sub(a.kept).Positive().Sub(before.Sub(a.kept).Positive())
}

func (a *Account) add(basis Basis, amount Amount) {
	for ; a != nil && amount != (Amount{}); a = a.Parent {
		before := a.used[basis]
		a.used[basis] = before.Add(amount)
		amount = a.parentChange(before, a.used[basis])
	}
}
