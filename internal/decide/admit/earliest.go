package admit

import (
	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide/preempt"
	"github.com/docket-queue/docket/internal/decide/topology"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/nodes"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// anyTime is later than every time, and is no end that is unknown.
const anyTime = quota.NoEnd - 1

// fitAt supposes that a request starts at a time, once all whose limits end by then have gone, and that
// it delays no keep. At quota.NoEnd all have gone but those that serve, and bookings do not count.
type fitAt struct {
	start events.Time
	// next is the first later time, up to last, at which something fits that did not.
	next, last events.Time
	quotaOnly  bool
}

func (f *fitAt) quota(a *assigner, need preempt.Need, _ bool) (grade, events.Cause) {
	if exceedsCapacity(need) {
		return grade{}, events.RejectedCapacity
	}
	if first := a.kept.firstFit(need, f.start, f.last); first != f.start {
		f.next = min(f.next, first)
		return grade{}, events.RejectedInUse
	}
	return grade{fits, a.kept.usageAt(f.start, f.start).Level(need.Account, need.Amount)}, ""
}

func (f *fitAt) nodes(a *assigner, g grade, tasks []topology.Task, alone bool) (grade, events.FlavorRejection, placing) {
	if f.quotaOnly {
		return fitAlways{}.nodes(a, g, tasks, alone)
	}
	needs := a.needsSoFar()
	assignments := a.kept.placeAt(f.start, tasks, a.kept.keepsOnNodes(f.start, needs))
	if assignments == nil {
		room := func(start events.Time) bool {
			return a.kept.placeAt(start, tasks, a.kept.keepsOnNodes(start, needs)) != nil
		}
		f.next = min(f.next, a.kept.firstRoom(f.start, min(f.last, f.next), a.s.TopologyAssigned(), room))
		return grade{}, events.FlavorRejection{Cause: events.RejectedNodesInUse}, placing{}
	}
	return g, events.FlavorRejection{}, placing{tasks, assignments}
}

// firstFit returns the first start from one time to another at which a need fits for all of the job's run, or quota.Forever.
func (t *taker) firstFit(need preempt.Need, start, last events.Time) events.Time {
	if start == quota.NoEnd {
		if t.fitsWhenIdle(need) {
			return start
		}
		return quota.Forever
	}
	keeps, varies := t.rivalsFor(need), t.meetsOutsider(need) || t.meetsReservation(need)
	all := keeps
	if varies {
		all = t.keeps
	}
	fitsAt := func(at events.Time) bool {
		if varies {
			keeps = t.keepsFrom(at, need)
		}
		return t.viewAt(at, need.Account.FlavorResource, keeps).Fits(need.Account, need.Amount)
	}
	for start <= last {
		if !fitsAt(start) {
			start = nextFit(need.Account, start, all, fitsAt)
			continue
		}
		if view, end := t.viewIfSpared(start, need.Account.FlavorResource, keeps); view != nil && !view.Fits(need.Account, need.Amount) {
			start = min(end, nextFit(need.Account, start, all, func(events.Time) bool { return true }))
			continue
		}
		k := t.firstHarmedAfter(start, need, keeps)
		if k == nil {
			return start
		}
		start = k.from // any start before that runs into it too
	}
	return quota.Forever
}

// nextFit returns the next end of running work after which a need fits, or else the next time at which a keep begins or ends.
func nextFit(account *quota.Account, after events.Time, keeps []*keep, fitsAt func(events.Time) bool) events.Time {
	next := quota.NoEnd
	for _, k := range keeps {
		for _, at := range [...]events.Time{k.from, k.until} {
			if at > after {
				next = min(next, at)
			}
		}
	}
	return account.FirstEnd(after, next, fitsAt)
}

// firstHarmedAfter returns the first keep that begins during a run from a start, and would go short; or nil.
func (t *taker) firstHarmedAfter(start events.Time, need preempt.Need, keeps []*keep) *keep {
	end := t.w.EndAfter(start)
	for _, k := range keeps {
		if start < k.from && k.from < end && t.harms(k, need, keeps) {
			return k
		}
	}
	return nil
}

// fitsWhenIdle reports whether a need would fit now if only serving work ran, and nobody else were booked.
func (t *taker) fitsWhenIdle(need preempt.Need) bool {
	if !t.usageAt(quota.NoEnd, 0).Fits(need.Account, need.Amount) {
		return false
	}
	for _, k := range t.keepsOf(need) {
		if k.keeper == nil && !t.usageAt(quota.NoEnd, k.from).Leaves(need.Account, need.Amount) && !t.endsInTime(k) {
			return false
		}
	}
	t.wakeWhenLate()
	return true
}

// planner returns an assigner for the fewest pods that a Workload takes, since it starts as soon as those fit.
func (p *pass) planner(w *ledger.Workload, juniorsBefore events.Time) *assigner {
	a := p.assignerBeside(&w.Request, juniorsBefore)
	if a.partial >= 0 {
		a.count = w.Spec.PodSets[a.partial].Fewest()
	}
	return a
}

// earliest assigns flavors and places for the first start, up to a time, that the limits of running work
// and the keeps allow. It returns quota.NoEnd if there is none.
func (a *assigner) earliest(last events.Time) events.Time {
	return a.earliestFrom(a.s.Now, fitAt{last: last})
}

func (a *assigner) earliestFrom(start events.Time, fit fitAt) events.Time {
	for start <= fit.last {
		fit.start, fit.next = start, quota.NoEnd
		if a.assign(&fit) == nil {
			return start
		}
		start = fit.next
	}
	return quota.NoEnd
}

// earliestAsBooked is earliest for an assigner that has the flavors of its Workload's booking, and keeps the places too.
func (a *assigner) earliestAsBooked(places []nodes.DomainAssignment, last events.Time) events.Time {
	needs, holders := a.needsSoFar(), topology.Holders(a.s, places)
	room := func(start events.Time) bool { return a.kept.roomAt(start, places, a.placing.tasks, needs) }
	for start := a.s.Now; start <= last; {
		next := start
		for _, need := range needs {
			next = max(next, a.kept.firstFit(need, start, last))
		}
		switch {
		case next != start:
			start = next
		case room(start):
			return start
		default:
			start = a.kept.firstRoom(start, last, holders, room)
		}
	}
	return quota.NoEnd
}
