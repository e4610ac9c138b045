package quota

import (
	"cmp"

	"github.com/docket-queue/docket/events"
)

// Quota that is reserved for a queue is the queue's own, and the queue's usage counts toward it. For everybody
// else, the part that is idle counts as used. So it comes out of what the cohorts share and, if that is too little,
// out of what lending limits keep. All that is reserved in a cohort's account is idle.

// Reserved is quota that is kept in an account for a time.
type Reserved struct {
	Account    *Account
	Amount     Amount
	Start, End events.Time
	Active     bool // it holds now
}

// reservations is what an Account knows of reserved quota.
type reservations struct {
	own []Reserved
	// beneath are the children that have some, or that have such children.
	beneath []*Account
	// capacity is the account's Capacity without them.
	capacity Amount
	// These are only for a root: the accounts that have some of their own, and those that have a lending limit.
	holders, keepers []*Account
}

// SetReserved replaces all that is reserved in the tree of a root. A Rebuild forgets it.
func (n *Node) SetReserved(all []Reserved) {
	for _, a := range n.reserving {
		a.Capacity, a.reserved = a.reserved.capacity, nil
	}
	n.reserving = nil
	for _, r := range all {
		a := r.Account
		n.enter(a)
		if a.reserved.own == nil {
			root := a.root().reserved
			root.holders = append(root.holders, a)
		}
		a.reserved.own = append(a.reserved.own, r)
		if now := new(View).Reserved(a); a.Node.IsQueue() && a.Capacity.Less(now) {
			a.Capacity = now
		}
	}
}

// enter makes an account, and those above it, ready for reserved quota.
func (n *Node) enter(a *Account) {
	if a.reserved != nil {
		return
	}
	a.reserved, n.reserving = &reservations{capacity: a.Capacity}, append(n.reserving, a)
	if a.Parent == nil {
		a.reserved.keepers = a.keepersBeneath(nil)
		return
	}
	n.enter(a.Parent)
	a.Parent.reserved.beneath = append(a.Parent.reserved.beneath, a)
}

func (a *Account) root() *Account {
	for a.Parent != nil {
		a = a.Parent
	}
	return a
}

func (a *Account) keepersBeneath(list []*Account) []*Account {
	for _, child := range a.Node.Children {
		if below := child.accounts[a.FlavorResource]; below != nil {
			if below.kept != (Amount{}) {
				list = append(list, below)
			}
			list = below.keepersBeneath(list)
		}
	}
	return list
}

// Total returns all the quota at and beneath an account, whatever the lending limits.
func (a *Account) Total() Amount {
	total := a.Quota
	for _, keeper := range a.keepersBeneath(nil) {
		total = total.Add(keeper.kept)
	}
	return total
}

// nearReserved reports whether some of an account's FlavorResource is reserved anywhere in its tree, now or later.
func (a *Account) nearReserved() bool {
	return a.Node.Root.reserving != nil && a.root().reserved != nil
}

// Holding reports whether some quota is reserved at the view's time.
func (v *View) Holding(r Reserved) bool {
	at := cmp.Or(v.ReservedAt, v.At)
	if at == 0 {
		return r.Active
	}
	return r.Start <= at && at < r.End
}

// Reserved returns how much is reserved in an account, at the view's time.
func (v *View) Reserved(a *Account) (sum Amount) {
	if a.reserved == nil {
		return sum
	}
	for _, r := range a.reserved.own {
		if v.Holding(r) {
			sum = sum.Add(r.Amount)
		}
	}
	return sum
}

// Own returns how much a node may use without borrowing.
func (v *View) Own(a *Account) Amount {
	if a.reserved != nil && a.Node.IsQueue() && a.Quota.Less(v.Reserved(a)) {
		return v.Reserved(a)
	}
	return a.Quota
}

// ceiling is Ceiling, which what is reserved for a queue may lift.
func (v *View) ceiling(a *Account) (Amount, bool) {
	ceiling, limited := a.Ceiling()
	if own := v.Own(a); limited && ceiling.Less(own) {
		return own, true
	}
	return ceiling, limited
}

// Idle returns what is reserved in an account, and not used.
func (v *View) Idle(a *Account) Amount {
	if a.Node.IsQueue() {
		return v.Reserved(a).Sub(v.Used(a)).Positive()
	}
	return v.Reserved(a)
}

// WithinReserved reports whether what is reserved for a queue has room for an amount.
func (v *View) WithinReserved(a *Account, amount Amount) bool {
	return a.reserved != nil && !v.Idle(a).Less(amount)
}

// held is Used as it would be if all reserved quota were in use.
func (v *View) held(a *Account) Amount {
	held := v.Used(a)
	if a.reserved == nil {
		return held
	}
	for _, child := range a.reserved.beneath {
		held = held.Add(child.parentChange(v.Used(child), v.held(child)))
	}
	return held.Add(v.Idle(a))
}

// unused returns how much of a tree's quota is neither in use nor to be kept empty, and what is left of
// that beside what is reserved for queues. Either may be negative.
func (v *View) unused(a *Account) (unused, unreserved Amount) {
	root := a.root()
	unused = root.Quota.Sub(v.Used(root))
	for _, keeper := range root.reserved.keepers {
		unused = unused.Add(v.Withheld(keeper))
	}
	unreserved = unused
	for _, holder := range root.reserved.holders {
		unreserved = unreserved.Sub(v.Idle(holder))
		if !holder.Node.IsQueue() {
			unused = unused.Sub(v.Idle(holder))
		}
	}
	return unused, unreserved
}

// Shortfall returns how much of all that is reserved in an account's tree is taken by other work.
func (v *View) Shortfall(a *Account) Amount {
	if !a.nearReserved() {
		return Amount{}
	}
	_, unreserved := v.unused(a)
	return unreserved.Negated().Positive()
}

// freeBesideReserved is free for a tree that has reserved quota.
func (v *View) freeBesideReserved(a *Account, borrowingLimits bool) Amount {
	free := v.freeOfUnreserved(a, borrowingLimits)
	if !a.Node.IsQueue() || v.Reserved(a) == (Amount{}) || v.Reserved(a).Less(v.Used(a)) {
		return free
	}
	if !free.Less(Amount{}) {
		return free.Add(v.Idle(a))
	}
	unused, _ := v.unused(a)
	return lesser(v.Idle(a), unused) // no limit keeps it from its own, but nothing is given twice
}

func (v *View) freeOfUnreserved(a *Account, borrowingLimits bool) Amount {
	held := v.held(a)
	if a.Parent == nil {
		return a.Quota.Sub(held)
	}
	shared := v.freeOfUnreserved(a.Parent, borrowingLimits)
	if ceiling, limited := a.Ceiling(); limited && borrowingLimits {
		shared = lesser(shared, ceiling.Sub(a.kept).Sub(held.Sub(a.kept).Positive()))
	}
	withheld := a.kept.Sub(held).Positive()
	if a.kept == (Amount{}) || a.kept.Less(held) {
		return shared
	}
	// Those with lending limits make up for what is lacking together, and not each for all of it.
	_, unreserved := v.unused(a)
	return lesser(withheld.Add(shared.Positive()), unreserved)
}

// Leaves reports whether a queue can use an amount more, and take nothing that is reserved for others.
// It asks no borrowing limit, since those count only on admission.
func (v *View) Leaves(a *Account, amount Amount) bool {
	return !a.nearReserved() || !v.freeBesideReserved(a, false).Less(amount)
}

// FitsUnreserved reports whether an amount that does not fit would, if nothing were reserved.
func (v *View) FitsUnreserved(a *Account, amount Amount) bool {
	return a.nearReserved() && !v.freeByLimits(a).Less(amount)
}
