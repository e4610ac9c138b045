package admit

import (
	"math"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide/preempt"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// A request that is due beyond the bounds of book.go must not be delayed either. To plan each of them would cost too much. So those of
// a queue share one keep for each flavor and priority: of all that they could use at once, from when the first of them could start.
// However they are booked later, a job that leaves that much is in nobody's way.

// maxDuePlans bounds a queue's searches for that time in a pass. Once they are used up, the time is taken to be now.
const maxDuePlans = 32

// anyLimit is longer than every time limit.
const anyLimit = math.MaxInt32 * events.Second

// dueKeep is the keep of a queue's unbooked due requests in one flavor. Its keeper is the first of them.
type dueKeep struct {
	keep
	flavor string
	// tallies has one for each need.
	tallies []tally
	// bottlenecks are the resources that limit how many of its requests run at once.
	bottlenecks []string
}

type tally struct {
	// sum is what all ask for, and most what a queue full of any one of them would use.
	sum, most int64
	// If known, before is what is free just before the keep's time, and room what the other keeps leave at that time.
	before, room quota.Amount
	known        bool
}

// keepAhead keeps quota for the candidate of a queue that has just been refused, and not booked. It returns
// the longest limit of the bucket's other members that have to be looked at for that, or 0.
func (p *pass) keepAhead(q *queueState, r *ledger.Request, reason *events.Reason) (shorter events.Duration) {
	isHead := q.candidates.Top().within == 0
	switch {
	case !wantsBooking(r.Workload, reason) || p.mayBook(q, r.Workload, reason):
		if isHead {
			p.bookProvisionally(q, r, reason)
		}
		return 0
	case isHead:
		return p.keepForDue(q, r.Workload, r.Bucket.MostDue())
	}
	return p.keepForDue(q, r.Workload, 0) // it was counted with its head
}

// mayBook is withinBookingBounds, but lets no booking pass those that wait for theirs.
func (p *pass) mayBook(q *queueState, w *ledger.Workload, reason *events.Reason) bool {
	awaited := func(d *dueKeep) bool {
		return slices.ContainsFunc(reason.Rejections, func(r events.FlavorRejection) bool { return r.Flavor == d.flavor && passes(r) })
	}
	return !slices.ContainsFunc(q.dueKeeps, awaited) && p.withinBookingBounds(w, reason)
}

// keepForDue adds a Workload to the keep of each flavor that it may get. It stands for a count of its bucket's members.
func (p *pass) keepForDue(q *queueState, w *ledger.Workload, count int64) (shorter events.Duration) {
	wish := &q.wish
	wish.describe(p.s, w)
	for i := range wish.options {
		wish.options[i].keep = q.dueKeepFor(w, wish.options[i].flavor)
	}
	for i := range wish.options {
		p.planDue(q, wish, &wish.options[i])
	}
	for i := range wish.options {
		if o := &wish.options[i]; o.keep != nil {
			if o.keep.keeper == w {
				count = max(count, 1)
			}
			o.keep.add(wish, o, count)
		}
	}
	p.epoch++
	if len(w.Bucket.Members()) == 1 {
		return 0
	}
	for i := range wish.options {
		if o := &wish.options[i]; o.keep != nil {
			shorter = max(shorter, p.limitToStartSooner(wish, o))
		}
	}
	return shorter
}

// dueKeepFor returns the keep that a Workload joins in a flavor, or nil. Very many priorities do not get one each.
func (q *queueState) dueKeepFor(w *ledger.Workload, flavor string) *dueKeep {
	for _, d := range slices.Backward(q.dueKeeps) {
		closed := q.duePlans == maxDuePlans && d.from == atOnce
		if d.flavor == flavor && (closed || d.keeper.EffectivePriority() == w.EffectivePriority()) {
			return d
		}
	}
	return nil
}

// planDue gives an option a keep, unless it can never be had, and has that begin no later than the Workload could start.
func (p *pass) planDue(q *queueState, wish *wish, o *option) {
	w, last := wish.w, anyTime
	if o.keep != nil {
		within, limit := p.limitToStartSooner(wish, o), w.RunLimit()
		if within == 0 || (within != anyLimit && w.Replaced() == nil && (limit == 0 || limit > within)) {
			return
		}
		last = o.keep.from - 1
		p.wakeAt(o.keep.from.Add(1 - limit)) // then it leaves its search to another
	}
	from := atOnce
	if q.duePlans < maxDuePlans {
		q.duePlans++
		from = p.earliestIn(w, o, last)
	}
	switch {
	case from == quota.NoEnd:
		return
	case o.keep == nil:
		o.keep = &dueKeep{flavor: o.flavor, keep: keep{
			root: q.cq.Root, until: quota.Forever, cause: events.RejectedKeptAhead, name: q.cq.Name,
			keeper: w, scope: p.scopeOf(q.cq), due: true,
		}}
		q.dueKeeps = append(q.dueKeeps, o.keep)
		q.provisional = max(q.provisional, 1)
	}
	d := o.keep
	p.keeps = slices.DeleteFunc(p.keeps, func(k *keep) bool { return k == &d.keep })
	d.from = from
	p.addKeep(&d.keep)
	for i := range d.tallies {
		d.tallies[i].known = false
	}
}

// earliestIn returns a time, up to last, before which a Workload cannot start with an option; or quota.NoEnd.
func (p *pass) earliestIn(w *ledger.Workload, o *option, last events.Time) events.Time {
	a := p.planner(w, allJuniors)
	a.kept.keeps = slices.DeleteFunc(a.kept.keeps, func(k *keep) bool { return k.keeper != nil && k.booking == nil && !k.due })
	if eligible := a.eligible; o.whole {
		a.eligible = func(podSet, charge int, flavor string) bool {
			inGroup := slices.ContainsFunc(o.group.Flavors, func(f events.FlavorQuota) bool { return f.Flavor == flavor })
			return (flavor == o.flavor || !inGroup) && eligible(podSet, charge, flavor)
		}
	}
	quotaOnly := p.s.Nodes.Len() > searchedNodes
	start := a.earliestFrom(p.s.Now, fitAt{last: last, quotaOnly: quotaOnly})
	noTime := start == quota.NoEnd
	switch {
	case noTime && (last != anyTime || a.assign(&fitAt{start: start, quotaOnly: quotaOnly}) != nil):
		return quota.NoEnd
	case (!noTime && w.EndAfter(start) <= start) || (quotaOnly && !a.placeable()):
		return quota.NoEnd
	case noTime:
		return lastToBegin(slices.DeleteFunc(a.kept.keeps, func(k *keep) bool { return k.keeper == nil }), o.needs)
	case start > p.s.Now:
		p.wakeAt(start)
		return start
	}
	for _, k := range a.kept.keeps { // it may cease to end in time for one
		p.wakeAt(k.from.Add(1 - w.RunLimit()))
	}
	return atOnce
}

// limitToStartSooner tells, without a search, the longest limit with which a wish might start before an option's keep begins.
// It is 0 if there is none. This is what lets a pass go through many different requests with few searches.
func (p *pass) limitToStartSooner(wish *wish, o *option) events.Duration {
	within := p.limitToStartIn(wish.w, o)
	for _, other := range wish.options {
		if other.group == o.group || within == 0 {
			continue
		}
		var best events.Duration // it needs some flavor of each other group too
		for i := range wish.options {
			switch beside := &wish.options[i]; {
			case beside.group != other.group:
			case beside.keep == nil || beside.keep.from < o.keep.from:
				best = anyLimit
			default:
				best = max(best, p.limitToStartIn(wish.w, beside))
			}
		}
		within = min(within, best)
	}
	return within
}

// limitToStartIn is limitToStartSooner for one flavor alone.
func (p *pass) limitToStartIn(w *ledger.Workload, o *option) events.Duration {
	d, within := o.keep, anyLimit
	if d.from <= p.s.Now {
		return 0
	}
	for _, need := range o.needs {
		i := d.indexOf(need.Account)
		if !o.whole || w.Replaced() != nil || i < 0 {
			continue
		}
		t := &d.tallies[i]
		if !t.known {
			taker := p.taker(w, allJuniors)
			others := slices.DeleteFunc(slices.Clone(taker.keepsOf(need)), func(k *keep) bool { return k == &d.keep })
			t.before = taker.usageAt(d.from-1, 0).Free(need.Account)
			t.room, t.known = taker.viewAt(d.from, need.Account.FlavorResource, others).Free(need.Account), true
		}
		if t.before.Less(need.Amount) && !p.s.HasReservations() { // without those, more is free the later it gets
			return 0
		}
		if t.room.Less(d.needs[i].Amount.Add(need.Amount)) {
			within = min(d.from.Sub(p.s.Now), anyLimit-1)
		}
	}
	return within
}

func (d *dueKeep) indexOf(account *quota.Account) int {
	return slices.IndexFunc(d.needs, func(n preempt.Need) bool { return n.Account == account })
}

// add counts some requests with one wish. All that have one bottleneck together use
// no more than a queue full of the one of them that asks for the most beside it.
func (d *dueKeep) add(wish *wish, o *option, count int64) {
	if !slices.Contains(d.bottlenecks, wish.bottleneck) {
		d.bottlenecks = append(d.bottlenecks, wish.bottleneck)
	}
	for _, need := range o.needs {
		i := d.indexOf(need.Account)
		if i < 0 {
			i = len(d.needs)
			d.needs, d.tallies = append(d.needs, preempt.Need{Account: need.Account}), append(d.tallies, tally{})
		}
		t, amount := &d.tallies[i], need.Amount.Int64()
		t.sum += min(times(amount, count), math.MaxInt64-t.sum)
		t.most = max(t.most, times(amount, wish.atOnce))
		if o.placed { // any node may be the one that it needs
			t.sum, t.most = math.MaxInt64, math.MaxInt64
		}
	}
	for i, t := range d.tallies {
		d.needs[i].Amount = quota.AmountOf(min(t.sum, times(t.most, int64(len(d.bottlenecks)))))
	}
}

// times multiplies two numbers that are not negative, up to the largest there is.
func times(a, b int64) int64 {
	if b != 0 && a > math.MaxInt64/b {
		return math.MaxInt64
	}
	return a * b
}

// comesFirstAsDue reports whether a proposal goes before another queue's that is not due. Those behind
// it may wait for their bookings, and have no keep until the pass has come to them.
func (p *pass) comesFirstAsDue(x, y *proposal) bool {
	if !x.request.Due() || y.request.Due() || y.w.Booking() != nil || y.w.EffectivePriority() > x.w.EffectivePriority() {
		return false
	}
	ours, theirs := x.w.Queue.ClusterQueue, y.w.Queue.ClusterQueue
	return (y.level > 0 || p.scopeOf(ours).Contains(&theirs.Node)) && ours.Root == theirs.Root &&
		!p.fewerBookings(bookingDepth-1, func(k *keep) bool { return k.root == ours.Root })
}
