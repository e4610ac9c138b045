package sim

import (
	"maps"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/test/sim/reference"
)

// timerGrace is how late a timer may be.
const timerGrace = 10 * events.Second

// timeAudit is what an audit remembers for the rules of time.
type timeAudit struct {
	promises map[events.WorkloadID]*promise
	// given has the limits that each Workload should have got with its quota.
	given map[events.WorkloadID]givenLimits
	// gaps has the Reservation that a Workload which has yet to start got its quota ahead of.
	gaps map[events.WorkloadID]reference.Reservation
	// noticeEnds has the true time at which a victim's notice has run.
	noticeEnds map[events.WorkloadID]events.Time
	// delayed has the booked Workloads whose quota has gone to another. They have to get other quota within the cycle.
	delayed map[events.WorkloadID]delay
	// outbid are those whose claims the next claim takes over.
	outbid []events.WorkloadID
	// changedIn is the last cycle in which quota changed hands, or a Workload arrived or got a reason to wait.
	changedIn uint64
}

type delay struct {
	by    string
	start events.Time
}

type givenLimits struct{ declared, given reference.Limits }

func newTimeAudit() timeAudit {
	return timeAudit{
		promises: map[events.WorkloadID]*promise{}, given: map[events.WorkloadID]givenLimits{}, delayed: map[events.WorkloadID]delay{},
		gaps: map[events.WorkloadID]reference.Reservation{}, noticeEnds: map[events.WorkloadID]events.Time{},
	}
}

// checkTiming sees a decision about a Workload just before it is applied.
func (a *audit) checkTiming(w *ledger.Workload, d *events.Decision) {
	if d.Open != nil || d.Reserve != nil || d.Release != nil || d.Finish != nil || d.Wait != nil {
		a.changedIn = a.fold.State.Cycle
	}
	if a.timing == nil || w == nil {
		return
	}
	a.followPromises(w, d)
	inTime := d.Book != nil && d.Book.Start != 0 && d.Book.Start <= a.delayed[w.ID].start
	if d.Reserve != nil || d.Preempt != nil || d.Grow != nil || inTime {
		delete(a.delayed, w.ID)
	}
	a.checkProtection(w, d)
	switch {
	case d.Book != nil:
		a.checkBook(w, d.Book)
	case d.DropQuotaClaim != nil && d.DropQuotaClaim.By != 0:
		a.outbid = append(a.outbid, w.ID)
	case d.Reserve != nil:
		a.noteLimits(w, d.Reserve.ClusterQueue)
	case d.Admit != nil:
		a.checkGivenLimit(w)
		a.checkGap(w)
	case d.Release != nil:
		delete(a.given, w.ID)
		delete(a.gaps, w.ID)
	case d.Evict != nil && d.Evict.Reservation != "":
		a.checkEvictionForReservation(w, d.Evict.Reservation)
	case d.Evict != nil && d.Evict.Reason == events.EvictedGapMissed && w.Admitted().True:
		a.fail("%s runs, and is evicted for a booking or a Reservation", w.Name)
	}
}

func (a *audit) noteLimits(w *ledger.Workload, queue string) {
	m := modelOf(a.fold.State, false)
	own, serves := declared(w)
	given, _ := m.LimitsIn(m.queue(queue), own, serves, pastOf(w))
	if w.Replaced() == nil {
		a.given[w.ID] = givenLimits{own, given}
	}
}

// checkGivenLimit wants a job to start with the limit that applied when it got its quota.
func (a *audit) checkGivenLimit(w *ledger.Workload) {
	own, _ := declared(w)
	want, known := a.given[w.ID]
	if !known || own != want.declared {
		return
	}
	if want.given != own {
		a.seen["get a limit from a policy"]++
	}
	if heldTo(w) != want.given {
		a.fail("%s starts with the limits %v, and not with %v", w.Name, heldTo(w), want.given)
	}
}

// checkKept wants quota that a Workload gets to break no booking and no Reservation. The model lacks its victims.
func (a *audit) checkKept(m *model, w *ledger.Workload, request reference.Amounts, claims bool) {
	if a.timing == nil {
		return
	}
	s, work := a.fold.State, m.works[w.ID]
	if !w.Admitted().True && work.Replaces == nil {
		work.End = 0 // that of its claim
	}
	a.checkStaysOut(m, w, request)
	m.Now = s.Now
	for _, id := range a.outbid { // it had as good as started, and the policy lets this one preempt it
		m.works[id].Booking = nil
	}
	a.outbid = nil
	if b := m.Delays(work, request); b != nil && (w.QuotaClaim() == nil || b.Booking.Start != 0) {
		a.delayed[b.ID] = delay{by: w.Name, start: b.Booking.Start}
	}
	endless := *work
	endless.Limit, endless.End = 0, 0
	if m.Delays(&endless, request) != nil {
		a.seen["fill the gap before a booking"]++
	}
	end := work.EndAfter(s.Now)
	if !w.Admitted().True && (claims || len(work.Queue.Spec.Checks) > 0) {
		end = reference.Never // its limit has yet to begin
	}
	a.excuseFor(m, work, request, 0, end)
}

// checkBackfillOrder wants the first admission of a cycle to pass nobody who stands ahead and could start.
func (a *audit) checkBackfillOrder(m *model, work *reference.Work) {
	for _, other := range work.Queue.Waiting {
		if !m.ahead(other, work) || other.Unborn || (work.Booking != nil && work.Binds(other)) {
			continue
		}
		a.seen["pass a job that stands ahead"]++
		// A booked job that can start now keeps its quota from now on.
		starts := func(b *reference.Work) bool {
			return b != other && b != work && b.Binds(other) && m.Try(b, true) != nil
		}
		if m.surelyStarts(other, false) != nil && !slices.ContainsFunc(work.Queue.Booked(), starts) {
			a.fail("Workload %d passes %d, which stands ahead of it and could start", work.ID, other.ID)
		}
	}
}

// idleModel is a model of the last time at which all timers must have fired, unless a cycle came after that.
func (w *world) idleModel(s *ledger.State, promised bool) *model {
	return modelAt(s, promised, max(s.Now, w.log.audit.timersRanUntil.Add(-timerGrace))).knowOrder(s, &w.log.audit.runs)
}

// checkNoQuotaIdles is checkNothingLeftToDo for a queue in a tree that may keep quota from a time on.
// It reports whether it has had the model hold quota back.
func (w *world) checkNoQuotaIdles(m *model, queue *reference.Node) (held bool) {
	line := queue.InLine()
	if m.Strict(queue) {
		line = line[:min(len(line), 1)]
	}
	plain := slices.DeleteFunc(slices.Clone(line), func(work *reference.Work) bool { return m.Try(work, true) == nil })
	held = m.holdBack(queue)
	for _, work := range plain {
		if plan := m.surelyStarts(work, !held && !w.racked); plan != nil {
			w.fail("Docket leaves quota idle, and the reference breaks no promise with: %s", describe(plan))
		}
		if !held && m.Try(work, false) != nil {
			w.seen["leave quota idle for a promise"]++
		}
	}
	return held
}

// checkNothingPutOff wants a cycle to have done all that the rules of time call for. By the
// time that nothing changes any more, most gaps have closed and most Reservations have ended.
func (a *audit) checkNothingPutOff() {
	s := a.fold.State
	if a.timing == nil || a.replaying || !s.Synced() || s.Doubted != 0 {
		return
	}
	if s.HasReservations() {
		a.checkWayIsCleared(s, modelOf(s, true))
	}
	if a.racked || s.Blocked() || a.changedIn != s.Cycle {
		return
	}
	var m *model
	for _, name := range slices.Sorted(maps.Keys(s.ClusterQueues)) {
		if len(s.ClusterQueues[name].Buckets) == 0 {
			continue
		}
		if m == nil {
			m = modelOf(s, false).knowOrder(s, &a.runs)
		}
		if queue := m.queue(name); !m.claimsIn(s, queue.Root()) && !m.timeless(queue.Root()) && a.checkNoQuotaIdles(m, queue) {
			m = nil
		}
	}
}

// checkPolicies checks the rules of time once nothing changes.
func (w *world) checkPolicies(s *ledger.State) {
	if w.timing == nil {
		return
	}
	m := w.idleModel(s, false)
	for _, id := range slices.Sorted(maps.Keys(s.Workloads)) {
		wl, work := s.Workloads[id], m.works[id]
		if !wl.ShouldRun() || work.End == 0 {
			continue
		}
		end := work.End
		if limits := heldTo(wl); limits.PerRun != 0 { // Kubernetes is to go first, and alone without a policy
			end = reference.Never
			if wl.Status.Limit.Deadline {
				end = wl.Admitted().Since.Add(seconds(wl.Status.Limit.Seconds) + events.Minute)
			}
		}
		if end < w.log.audit.timersRanUntil.Add(-timerGrace) {
			w.fail("%s runs past its time limit", wl.Name)
		}
	}
	w.log.audit.checkPromisesAt(m.Now)
	w.checkBooked(s)
	w.checkNotices(s)
	w.checkWayIsCleared(s, w.idleModel(s, true))
	w.checkPolicyStatus(s)
	w.checkBudgets(s)
	w.checkReservationStatus(s)
}
