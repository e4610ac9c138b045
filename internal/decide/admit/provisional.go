package admit

import (
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// Until a request is due for a booking, smaller ones could take each bit of quota that comes free. So the first in a queue
// with backfill get a provisional booking: a keep against those behind them, which lasts one pass and promises nothing.
// Booking them at once does far worse on real traces, since short work that comes later can then no longer go first.

const (
	// maxProvisional is how many requests of a queue are booked provisionally. More gain nothing on real traces.
	maxProvisional = 8
	// maxPlans bounds the work in a cohort tree, also for those that turn out to get none. Each queue may still plan one.
	maxPlans = 2 * maxProvisional
	// After a queue's first, only requests that are aged, or expected to be this short, get one. Others would idle more than they gain.
	shortRun = events.Hour
)

// bookProvisionally gives the head of a queue's top bucket, which has just been refused, any provisional booking that it deserves.
func (p *pass) bookProvisionally(q *queueState, r *ledger.Request, reason *events.Reason) {
	switch {
	case !r.Backfilled() || reason.Cause != events.WaitNoFit || r.Workload.Booking() != nil || reason.Protection != nil,
		reason.Scavenges:
		return
	case q.provisional == maxProvisional || (q.provisional > 0 && r.ExpectedRunTime() > shortRun && !r.Aged()) || !p.mayPlan(q):
		return
	}
	q.plans++
	if p.alwaysBorrows(r.Workload, reason) && p.hasRival(q) {
		return // which spares the search
	}
	k, borrows := p.planProvisional(r.Workload, q.short && r.Aged())
	// Others would borrow what its own queue leaves alone, and it has no more right to that than they have.
	if k == nil || (borrows && p.hasRival(q)) {
		return
	}
	k.cause, k.scope, k.places = events.RejectedKeptAhead, &q.cq.Node, nil
	// Most jobs end well before their limits, so it is enough that half of a limit is over in time, or later two thirds.
	grace := max(k.from.Sub(p.s.Now), 0)
	if r.Aged() {
		grace /= 2
	}
	k.endsBy = k.from.Add(grace)
	q.provisional++
	p.addKeep(k)
	p.epoch++
}

func (p *pass) mayPlan(q *queueState) bool {
	if q.plans == 0 {
		return true
	}
	plans := 0
	for _, other := range p.queues {
		if other.cq.Root == q.cq.Root {
			plans += other.plans
		}
	}
	return plans < maxPlans
}

// planProvisional returns the keep of the first time at which a Workload has its quota, or nil if it has that already. If no such
// time is known, the keep is of whatever comes free with evenWithNoTime, and nil otherwise. The search does not begin at the present,
// so that time alone changes no keep. It leaves out what runs on the nodes, as placing pods at each time would cost too much.
func (p *pass) planProvisional(w *ledger.Workload, evenWithNoTime bool) (k *keep, borrows bool) {
	a := p.planner(w, allJuniors)
	start := a.earliestFrom(atOnce, fitAt{last: anyTime, quotaOnly: true})
	noTime := start == quota.NoEnd
	switch {
	case noTime && (!evenWithNoTime || a.assign(&fitAt{start: start, quotaOnly: true}) != nil):
		return nil, false
	case !noTime && (start == atOnce || w.EndAfter(start) <= start):
		return nil, false
	case !a.placeable():
		return nil, false
	}
	proposed := a.proposal()
	k = p.keepFor(w, proposed.admission, start)
	if k != nil && noTime {
		k.from, k.until = atOnce, quota.Forever
	}
	return k, levelOf(a.kept.usageAt(start, start), proposed.needs) > 0
}

// alwaysBorrows reports whether a reason shows that a Workload needs more than its queue's own quota, in each flavor that it lacks.
func (p *pass) alwaysBorrows(w *ledger.Workload, reason *events.Reason) bool {
	if len(w.Spec.PodSets) > 1 || p.s.HasReservations() {
		return false
	}
	return !slices.ContainsFunc(reason.Rejections, func(r events.FlavorRejection) bool {
		account := w.Queue.ClusterQueue.Account(quota.FlavorResource{Flavor: r.Flavor, Resource: r.Name})
		return !slices.Contains(shortages, r.Cause) || account == nil || !account.Quota.Less(quota.AmountOf(r.Need))
	})
}

// hasRival reports whether work waits in another queue of the same tree.
func (p *pass) hasRival(q *queueState) bool {
	return slices.ContainsFunc(p.queues, func(other *queueState) bool { return other != q && other.cq.Root == q.cq.Root })
}

// withFewNames leaves out whose provisional bookings a bucket waits for, if its queue is too long to rewrite for each new one.
func (q *queueState) withFewNames(reason *events.Reason) *events.Reason {
	if q.queued > ledger.FewQueued {
		for i := range reason.Rejections {
			if r := &reason.Rejections[i]; r.Cause == events.RejectedKeptAhead {
				r.Booked = 0
			}
		}
	}
	return reason
}

// steadyReason leaves a bucket that has waited for an unnamed provisional booking with that reason while the quota is in use, which
// its words also cover. In a busy queue the two would alternate, and each change rewrites the status of all the bucket's members.
func steadyReason(bucket *ledger.Bucket, reason *events.Reason) *events.Reason {
	old := bucket.Wait
	if old == nil || !bucket.Head().Backfilled() || len(old.Rejections) != len(reason.Rejections) {
		return reason
	}
	steady := reason
	for i, was := range old.Rejections {
		inUse := was
		inUse.Cause, inUse.For = events.RejectedInUse, ""
		if was.Cause != events.RejectedKeptAhead || was.For != reason.ClusterQueue || reason.Rejections[i] != inUse {
			continue
		}
		if steady == reason {
			steady = new(*reason)
			steady.Rejections = slices.Clone(reason.Rejections)
		}
		steady.Rejections[i] = was
	}
	return steady
}
