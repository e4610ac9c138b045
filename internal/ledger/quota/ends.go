package quota

import (
	"math"

	"github.com/docket-queue/docket/events"
)

// The ends that are no times. They compare after all that are.
const (
	// NoEnd is the end of work that will end, though nobody knows when.
	NoEnd events.Time = math.MaxInt64 - 1
	// Forever is the end of work that serves.
	Forever events.Time = math.MaxInt64
)

// BookEnd notes when some uses end that count AfterPreemptions, or takes that back if sign is negative.
func (n *Node) BookEnd(uses []Use, end events.Time, sign int) {
	for _, u := range uses {
		for a := n.ensureAccount(u.FlavorResource); a != nil; a = a.Parent {
			a.ends = a.ends.add(end, u.signed(sign))
		}
	}
}

// noteBend tells the accounts above one that its usage does not reach them one for one.
func (a *Account) noteBend() {
	for above := a.Parent; above != nil; above = above.Parent {
		above.bends = append(above.bends, a)
	}
}

// usedAt returns the usage AfterPreemptions without what has ended by a time.
func (a *Account) usedAt(t events.Time) Amount {
	used := a.used[AfterPreemptions].Sub(a.ends.by(t))
	for _, below := range a.bends {
		now, then := below.used[AfterPreemptions], below.usedAt(t)
		used = used.Add(below.parentChange(now, then)).Sub(then.Sub(now))
	}
	return used
}

// FirstEnd returns the first time between two others at which some usage of the account's FlavorResource
// ends in its tree, and at which a test holds. It returns before if there is none. Once the test holds, it must go on to.
func (a *Account) FirstEnd(after, before events.Time, holds func(events.Time) bool) events.Time {
	for a.Parent != nil {
		a = a.Parent
	}
	if last := a.ends.lastBefore(before); last <= after || !holds(last) { // mostly so, and one test tells
		return before
	}
	for e := a.ends; e != nil; {
		if e.at >= before || (e.at > after && holds(e.at)) {
			before, e = min(before, e.at), e.earlier
		} else {
			e = e.later
		}
	}
	return before
}

// AddWithinLimits is Add for an amount that a queue waits for. What is beyond a borrowing
// limit does not count above it, since work below that limit has to end first.
func (v *View) AddWithinLimits(a *Account, amount Amount) {
	for ; a != nil && amount != (Amount{}); a = a.Parent {
		before := v.Used(a)
		after := before.Add(amount)
		v.supposed.set(a, after)
		if ceiling, limited := v.ceiling(a); limited {
			after = before.Add(lesser(amount, ceiling.Sub(before).Positive()))
		}
		amount = a.parentChange(before, after)
	}
}

// Exceeds reports whether a queue's amount would go beyond a limit that also bounds another account.
func (v *View) Exceeds(a *Account, amount Amount, other *Account) bool {
	if reserved := lesser(amount, v.Idle(a)); reserved != (Amount{}) {
		if unused, _ := v.unused(a); unused.Less(reserved) {
			return true // work that is older than the Reservation still has it
		}
		amount = amount.Sub(reserved)
	}
	for ; a != nil && amount != (Amount{}); a = a.Parent {
		before := v.held(a)
		after := before.Add(amount)
		if a.overLimit(after) && a.Node.Contains(other.Node) {
			return true
		}
		amount = a.parentChange(before, after)
	}
	return false
}

// FitsEveryLimit reports whether each account from one upwards has room for all of an amount.
func (v *View) FitsEveryLimit(a *Account, amount Amount) bool {
	for a != nil && !a.overLimit(v.Used(a).Add(amount)) {
		a = a.Parent
	}
	return a == nil
}

// overLimit reports whether a usage is beyond a root's quota, or another account's borrowing limit.
func (a *Account) overLimit(used Amount) bool {
	if a.Parent == nil {
		return a.Quota.Less(used)
	}
	ceiling, limited := a.Ceiling()
	return limited && ceiling.Less(used)
}

// Contains reports whether a node is n, or beneath it.
func (n *Node) Contains(other *Node) bool {
	for other != nil && other != n {
		other = other.Parent
	}
	return other != nil
}

// ends sums amounts by the time at which they end. It is a treap whose ranks are hashes
// of the times, so its shape does not depend on the order of the changes. Nil is empty.
type ends struct {
	at             events.Time
	amount, sum    Amount // of this time, and of the subtree
	earlier, later *ends
}

// by returns the sum of all that ends by a time.
func (e *ends) by(t events.Time) (sum Amount) {
	for e != nil {
		if t < e.at {
			e = e.earlier
			continue
		}
		sum = sum.Add(e.earlier.total()).Add(e.amount)
		e = e.later
	}
	return sum
}

// lastBefore returns the latest time before another, or 0.
func (e *ends) lastBefore(t events.Time) (last events.Time) {
	for e != nil {
		if e.at < t {
			last, e = e.at, e.later
		} else {
			e = e.earlier
		}
	}
	return last
}

func (e *ends) total() Amount {
	if e == nil {
		return Amount{}
	}
	return e.sum
}

// add returns the new root. A time whose amount falls to zero is removed.
func (e *ends) add(at events.Time, amount Amount) *ends {
	switch {
	case amount == (Amount{}):
		return e
	case e == nil:
		return &ends{at: at, amount: amount, sum: amount}
	case at < e.at:
		e.earlier = e.earlier.add(at, amount)
		if top := e.earlier; top != nil && top.rank() > e.rank() {
			e.earlier = top.later
			top.later = e.summed()
			return top.summed()
		}
	case at > e.at:
		e.later = e.later.add(at, amount)
		if top := e.later; top != nil && top.rank() > e.rank() {
			e.later = top.earlier
			top.earlier = e.summed()
			return top.summed()
		}
	default:
		e.amount = e.amount.Add(amount)
		if e.amount == (Amount{}) {
			return joined(e.earlier, e.later)
		}
	}
	return e.summed()
}

func joined(earlier, later *ends) *ends {
	switch {
	case earlier == nil:
		return later
	case later == nil:
		return earlier
	case earlier.rank() > later.rank():
		earlier.later = joined(earlier.later, later)
		return earlier.summed()
	}
	later.earlier = joined(earlier, later.earlier)
	return later.summed()
}

func (e *ends) summed() *ends {
	e.sum = e.earlier.total().Add(e.amount).Add(e.later.total())
	return e
}

// rank is the mixing step of SplitMix64, which gives no two times the same.
func (e *ends) rank() uint64 {
	x := uint64(e.at)
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
