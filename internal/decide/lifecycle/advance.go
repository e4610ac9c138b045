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
	Watermark events.Time // a deadline that counts only once the watermark has passed it
}

// examination is one look at a Workload, and the deadlines found so far.
type examination struct {
	*ledger.Workload
	s    *ledger.State
	next Next
}

// A rule returns the step that it calls for, or nil.
type rule func(*examination) *events.Decision

// firstRules come first in every phase but the last two: ends before edits, and
// edits before whatever depends on the spec.
var firstRules = []rule{
	(*examination).adoptFromCluster,
	(*examination).adoptGrowth,
	(*examination).discardDeleted,
	(*examination).finish,
	(*examination).joinPrebuiltSlice,
	(*examination).discardUnwanted,
	(*examination).releaseIdleAdopted,
	(*examination).followActive,
	(*examination).followSpec,
	(*examination).followPriority,
}

func afterFirst(rules ...rule) []rule { return slices.Concat(firstRules, rules) }

// rulesOf has each phase's rules. The first that calls for a step is followed.
var rulesOf = [ledger.PhaseCount][]rule{
	ledger.Pending: afterFirst(
		(*examination).limitTime,
		(*examination).reclaimPods,
		(*examination).requeue,
		(*examination).holdUnadmitted,
		(*examination).awaitObject,
	),
	ledger.Preempting: afterFirst(
		(*examination).startInTime,
		(*examination).limitTime,
		(*examination).reclaimPods,
		(*examination).holdUnadmitted,
		(*examination).awaitObject,
	),
	ledger.Deactivated: afterFirst((*examination).reclaimPods, (*examination).expireJob, (*examination).holdUnadmitted),
	ledger.QuotaReserved: afterFirst(
		(*examination).followEvictionRequest,
		(*examination).release,
		(*examination).drain,
		(*examination).followPodDefaults,
		(*examination).evictClaimed,
		(*examination).startInTime,
		(*examination).keepToBudget,
		(*examination).provision,
		(*examination).dispatch,
		(*examination).followWorker,
		(*examination).assignDelayedTopology,
		(*examination).followChecks,
		(*examination).checkStart,
		(*examination).shrink,
		(*examination).reclaimPods,
		(*examination).holdUnadmitted,
	),
	ledger.Admitted: afterFirst(
		(*examination).followEvictionRequest,
		(*examination).release,
		(*examination).drain,
		(*examination).followPodDefaults,
		(*examination).prolongNotice,
		(*examination).evictClaimed,
		(*examination).provision,
		(*examination).dispatch,
		(*examination).followWorker,
		(*examination).assignDelayedTopology,
		(*examination).followChecks,
		(*examination).checkStart,
		(*examination).followShrink,
		(*examination).followPods,
		(*examination).limitTime,
		(*examination).awaitPods,
		(*examination).grow,
		(*examination).shrink,
		(*examination).reclaimPods,
		(*examination).shrinkToPlaces,
		(*examination).openReplacement,
		(*examination).chargeLargerPods,
		(*examination).freeFinishedPodsNodes,
		(*examination).followNodes,
		(*examination).resetPreemptionChain,
		(*examination).holdUnadmitted,
	),
	ledger.Evicting: afterFirst(
		(*examination).release,
		(*examination).dispatch,
		(*examination).followWorker,
		(*examination).followChecks,
		(*examination).limitTime,
		(*examination).noteOverdue,
		(*examination).reclaimPods,
		(*examination).expireJob,
		(*examination).holdUnadmitted,
	),
	ledger.Finished: {
		(*examination).adoptFromCluster, (*examination).discardDeleted, (*examination).followWorker,
		(*examination).discardForName, (*examination).unbindJob, (*examination).expire, (*examination).close, (*examination).holdUnadmitted,
	},
	ledger.Discarded: {
		(*examination).followWorker,
		(*examination).releaseDiscarded,
		(*examination).noteOverdue,
		(*examination).close,
		(*examination).holdUnadmitted,
	},
}

// rulesWithoutPods replace those of its phase while an evicted pod group has no pods left.
var rulesWithoutPods = []rule{
	(*examination).discardDeleted,
	(*examination).followActive,
	(*examination).followWorker,
	(*examination).release,
	(*examination).requeue,
	(*examination).endWaitForPods,
}

// Advance returns a Workload's next step.
func Advance(s *ledger.State, w *ledger.Workload) Next {
	if d := withdrawal(s, w); d != nil && !s.Config.Observing {
		return Next{Decision: d}
	}
	rules := rulesOf[w.Phase()]
	switch {
	case s.Config.Observing && w.Ended():
		rules = observingRulesAfterEnd
	case s.Config.Observing:
		rules = observingRules
	case w.Replaced() != nil:
		rules = replacementRules
	case !w.Ended() && evictedWithoutPods(w):
		rules = rulesWithoutPods
	}
	e := &examination{Workload: w, s: s}
	for _, next := range rules {
		if d := next(e); d != nil {
			d.Workload = cmp.Or(d.Workload, w.ID)
			return Next{Decision: d}
		}
	}
	return e.next
}

// due reports whether a deadline has passed, and else asks to be woken at it.
func (e *examination) due(at events.Time) bool {
	if e.s.Doubted != 0 && at != 0 && at <= e.s.Now {
		return e.silentUntil(at) // the watermark stands still while the time is in doubt
	}
	if at > e.s.Now && (e.next.Wake == 0 || at < e.next.Wake) {
		e.next.Wake = at
	}
	return at <= e.s.Now
}

// silentUntil is due for a deadline that is missed by something not happening.
// That counts only if ingest would have seen it happen.
func (e *examination) silentUntil(at events.Time) bool {
	passed := at <= min(e.s.Now, e.s.Watermark)
	if !passed && (e.next.Watermark == 0 || at < e.next.Watermark) {
		e.next.Watermark = at
	}
	return passed
}
