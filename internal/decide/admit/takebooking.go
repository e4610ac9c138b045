package admit

import (
	"cmp"
	"slices"

	"github.com/docket-queue/docket/internal/decide/topology"
	"github.com/docket-queue/docket/internal/ledger"
)

// takeBooking proposes the very assignment that a Workload is booked for, if that is free. The bookings that
// were planned around it have no say. Nor does it matter if the usual search, which never goes back on a choice, misses it.
func (p *pass) takeBooking(w *ledger.Workload) *proposal {
	b := w.Booking()
	juniorsBefore := cmp.Or(b.Start, allJuniors)
	if juniorsBefore <= p.s.Now {
		juniorsBefore = noJuniors
	}
	own := p.keepOf(w)
	if own == nil || !fitsAll(&p.current, own.needs) {
		return nil
	}
	a := p.asBooked(w, juniorsBefore)
	if a == nil {
		return nil
	}
	if juniorsBefore == noJuniors {
		// Its time has come, always a little late. Its equals that are booked after its end leave the quota to it, so it must take that.
		a.kept.keeps = slices.DeleteFunc(a.kept.keeps, func(k *keep) bool {
			return k.booking != nil && k.keeper.EffectivePriority() == w.EffectivePriority() && k.from > p.s.Now &&
				k.from >= w.EndAfter(b.Start)
		})
	}
	defer a.kept.wakeWhenLate()
	proposed := a.proposal()
	proposed.admission = &b.Admission
	for _, need := range proposed.needs {
		heldBack := !p.held.leavesRoomFor(need) && !own.outranks(p.held.list)
		if heldBack || shortage(&p.current, &p.afterPreemptions, need.Account, need.Amount) != "" || a.kept.delayed(need) != nil {
			return nil
		}
	}
	places, exist := p.s.PlacesOf(w, &b.Admission)
	later := a.nodeView.Beside(p.s, 0, keptPlaces(a.kept.runsInto(proposed.needs)))
	later.Scope = topology.AfterPreemptions
	for _, view := range []topology.View{{Scope: topology.Current}, later} {
		if !exist || !topology.HasRoom(w, &b.Admission, places, a.placing.tasks, view) {
			return nil
		}
	}
	return proposed
}

// outranks reports whether a keep binds all the heads of StrictFIFO queues that hold quota back.
func (k *keep) outranks(heads []*proposal) bool {
	return !slices.ContainsFunc(heads, func(head *proposal) bool {
		owns := head.level == 0 && !k.scope.Contains(&head.w.Queue.ClusterQueue.Node)
		return owns || !k.binds(head.w, noJuniors)
	})
}
