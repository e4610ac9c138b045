package quota

import (
	"maps"

	"github.com/docket-queue/docket/events"
)

// View answers questions about quota, with supposed changes of usage that leave
// the accounts as they are. What it supposes is stale once any usage is booked.
type View struct {
	Basis Basis
	// At, unless it is 0, leaves out what has ended by then. It needs the Basis AfterPreemptions.
	At       events.Time
	supposed supposedUsage
	// ReservedAt, unless it is 0, is the time whose reserved quota counts, in place of At.
	ReservedAt events.Time
}

// Fork returns a view that supposes the same, and changes by itself.
func (v *View) Fork() *View {
	fork := *v
	fork.supposed.more = maps.Clone(v.supposed.more)
	return &fork
}

// Reset forgets what was supposed.
func (v *View) Reset() { v.supposed.reset() }

// Add supposes that a queue uses more of a FlavorResource, or less if amount is negative.
func (v *View) Add(a *Account, amount Amount) {
	for ; a != nil && amount != (Amount{}); a = a.Parent {
		before := v.Used(a)
		after := before.Add(amount)
		v.supposed.set(a, after)
		amount = a.parentChange(before, after)
	}
}

// Remove supposes that a Workload's charge is gone.
func (v *View) Remove(c Charge) {
	for _, u := range c.Uses {
		v.Add(c.Queue.Account(u.FlavorResource), u.Amount.Negated())
	}
}

// Restore undoes Remove.
func (v *View) Restore(c Charge) {
	for _, u := range c.Uses {
		v.Add(c.Queue.Account(u.FlavorResource), u.Amount)
	}
}

// Used returns an account's usage.
func (v *View) Used(a *Account) Amount {
	if used, supposed := v.supposed.get(a); supposed {
		return used
	}
	if v.At != 0 {
		return a.usedAt(v.At)
	}
	return a.used[v.Basis]
}

// Borrows reports whether a node uses more of a FlavorResource than its quota. The
// account may be nil.
func (v *View) Borrows(a *Account) bool { return a != nil && v.Own(a).Less(v.Used(a)) }

// BorrowsAny reports whether a node borrows in any FlavorResource.
func (v *View) BorrowsAny(n *Node) bool {
	for _, a := range n.sorted {
		if v.Borrows(a) {
			return true
		}
	}
	return false
}

// Free returns how much more a queue can get of a FlavorResource.
func (v *View) Free(a *Account) Amount { return v.free(a).Positive() }

func (v *View) free(a *Account) Amount {
	if a.nearReserved() {
		return v.freeBesideReserved(a, true)
	}
	return v.freeByLimits(a)
}

// freeByLimits is negative where quota was lowered below usage. Clamping that on the
// way down would let a child use kept quota that is lent out and in use.
func (v *View) freeByLimits(a *Account) Amount {
	used := v.Used(a)
	if a.Parent == nil {
		return a.Quota.Sub(used)
	}
	shared := v.freeByLimits(a.Parent)
	if ceiling, limited := a.Ceiling(); limited {
		shared = lesser(shared, ceiling.Sub(a.kept).Sub(used.Sub(a.kept).Positive()))
	}
	return a.kept.Sub(used).Positive().Add(shared)
}

// Withheld returns what a node does not use, and its lending limit keeps from others.
func (v *View) Withheld(a *Account) Amount { return a.kept.Sub(v.Used(a)).Positive() }

// Fits reports whether a queue can get an amount of a FlavorResource.
func (v *View) Fits(a *Account, amount Amount) bool { return !v.Free(a).Less(amount) }

// Overdrawn reports whether a queue's usage of a FlavorResource is beyond what it could get.
func (v *View) Overdrawn(a *Account) bool { return v.free(a).Less(Amount{}) }

// Holder returns the lowest node, from an account's up to the root, whose own
// quota has room for an amount; or nil.
func (v *View) Holder(a *Account, amount Amount) *Node {
	for ; a != nil; a = a.Parent {
		used := v.Used(a)
		if !v.Own(a).Less(used.Add(amount)) {
			return a.Node
		}
		amount = amount.Sub(a.kept.Sub(used).Positive())
	}
	return nil
}

// Holds reports whether the quota of n, which is an account's node or above it,
// has room for an amount.
func (v *View) Holds(n *Node, a *Account, amount Amount) bool {
	for ; a.Node != n; a = a.Parent {
		amount = amount.Sub(a.kept.Sub(v.Used(a)).Positive()).Positive()
	}
	return !v.Own(a).Less(v.Used(a).Add(amount))
}

// Level says how far up a queue has to borrow for an amount: 0 if not at all,
// and else the height of the cohort that lends it.
func (v *View) Level(a *Account, amount Amount) int {
	if holder := v.Holder(a, amount); holder != nil {
		return holder.Height
	}
	return a.Node.Root.Height
}
