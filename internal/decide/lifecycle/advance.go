package lifecycle

import (
	"cmp"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
)

// Next is a Workload's next step or, if it has none, when to ask again.
type Next struct {
	Decision  *events.Decision
	Wake      events.Time
	Watermark events.Time // a deadline that counts only once ingest has vouched for it
}

// life is a Workload under examination.
type life struct {
	*ledger.Workload
	s    *ledger.State
	next Next
}

// A rule returns the step that it calls for, or nil.
type rule func(*life) *events.Decision

// firstRules come first in every phase but the last two: ends before edits, and
// edits before whatever depends on the spec.
var firstRules = []rule{
	(*life).giveWay,
	(*life).discardDeleted,
	(*life).finish,
	(*life).discardUnwanted,
	(*life).yield,
	(*life).followActive,
	(*life).followSpec,
	(*life).followPriority,
}

func afterFirst(rules ...rule) []rule { return slices.Concat(firstRules, rules) }

// rulesOf has each phase's rules. The first that calls for a step is followed.
var rulesOf = [ledger.PhaseCount][]rule{
	ledger.Pending:     afterFirst((*life).limitTime, (*life).reclaim, (*life).requeue, (*life).holdUnadmitted, (*life).awaitObject),
	ledger.Preempting:  afterFirst((*life).limitTime, (*life).reclaim, (*life).holdUnadmitted, (*life).awaitObject),
	ledger.Deactivated: afterFirst((*life).reclaim, (*life).expireJob, (*life).holdUnadmitted),
	ledger.QuotaReserved: afterFirst(
		(*life).release, (*life).drain, (*life).preempted,
		(*life).provision, (*life).dispatch, (*life).followWorker, (*life).place, (*life).followChecks, (*life).checkStart,
		(*life).reclaim, (*life).holdUnadmitted,
	),
	ledger.Admitted: afterFirst(
		(*life).release, (*life).drain, (*life).preempted,
		(*life).provision, (*life).dispatch, (*life).followWorker, (*life).place, (*life).followChecks, (*life).checkStart,
		(*life).followPods, (*life).limitTime, (*life).awaitPods,
		(*life).reclaim, (*life).vacate, (*life).followNodes, (*life).calm, (*life).holdUnadmitted,
	),
	ledger.Evicting: afterFirst(
		(*life).release, (*life).dispatch, (*life).followWorker, (*life).followChecks,
		(*life).limitTime, (*life).overdue, (*life).reclaim, (*life).expireJob, (*life).holdUnadmitted,
	),
	ledger.Finished: {
		(*life).giveWay, (*life).discardDeleted, (*life).followWorker,
		(*life).makeWay, (*life).part, (*life).expire, (*life).close, (*life).holdUnadmitted,
	},
	ledger.Discarded: {(*life).followWorker, (*life).releaseDiscarded, (*life).overdue, (*life).close, (*life).holdUnadmitted},
}

// rulesWithoutPods replace those of its phase while an evicted pod group has no pods left.
var rulesWithoutPods = []rule{
	(*life).discardDeleted, (*life).followActive, (*life).followWorker, (*life).release, (*life).requeue, (*life).giveUp,
}

// Advance returns a Workload's next step.
func Advance(s *ledger.State, w *ledger.Workload) Next {
	rules := rulesOf[w.Phase()]
	if !w.Ended() && vacant(w) {
		rules = rulesWithoutPods
	}
	l := &life{Workload: w, s: s}
	for _, next := range rules {
		if d := next(l); d != nil {
			d.Workload = cmp.Or(d.Workload, w.ID)
			return Next{Decision: d}
		}
	}
	return l.next
}

// due reports whether a deadline has passed, and else asks to be woken at it.
func (l *life) due(at events.Time) bool {
	if l.s.Doubted != 0 && at != 0 && at <= l.s.Now {
		return l.silentUntil(at) // nothing is vouched for while the time is in doubt
	}
	if at > l.s.Now && (l.next.Wake == 0 || at < l.next.Wake) {
		l.next.Wake = at
	}
	return at <= l.s.Now
}

// silentUntil is due for a deadline that is missed by something not happening.
// That counts only if ingest would have seen it happen.
func (l *life) silentUntil(at events.Time) bool {
	passed := at <= min(l.s.Now, l.s.Watermark)
	if !passed && (l.next.Watermark == 0 || at < l.next.Watermark) {
		l.next.Watermark = at
	}
	return passed
}
