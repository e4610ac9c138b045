package lifecycle

import (
	"cmp"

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

// A transition returns the decision that it calls for, or nil.
type transition func(*life) *events.Decision

// The first transition that applies is taken, so ends come before edits, and
// edits before whatever depends on the spec.
var (
	whenDiscarded = []transition{(*life).followWorker, (*life).releaseDiscarded, (*life).overdue, (*life).close, (*life).holdUnadmitted}
	whenFinished  = []transition{
		(*life).giveWay, (*life).discardDeleted, (*life).followWorker, (*life).makeWay, (*life).part, (*life).expire, (*life).close,
		(*life).holdUnadmitted,
	}
	whenVacant = []transition{(*life).discardDeleted, (*life).followActive, (*life).followWorker, (*life).release, (*life).requeue, (*life).giveUp}
	whenLive   = []transition{
		(*life).giveWay, (*life).discardDeleted, (*life).finish, (*life).discardUnwanted, (*life).yield, (*life).followActive,
		(*life).followSpec, (*life).followPriority, (*life).release, (*life).drain, (*life).preempted,
		(*life).provision, (*life).dispatch, (*life).followWorker, (*life).place, (*life).followChecks,
		(*life).checkStart, (*life).followPods, (*life).limitTime, (*life).awaitPods, (*life).overdue,
		(*life).reclaim, (*life).vacate, (*life).followNodes, (*life).requeue, (*life).calm, (*life).expireJob,
		(*life).holdUnadmitted, (*life).awaitObject,
	}
)

// Advance returns a Workload's next step.
func Advance(s *ledger.State, w *ledger.Workload) Next {
	transitions := whenLive
	switch {
	case w.Discarded != "":
		transitions = whenDiscarded
	case w.Finished.True:
		transitions = whenFinished
	case vacant(w):
		transitions = whenVacant
	}
	l := &life{Workload: w, s: s}
	for _, t := range transitions {
		if d := t(l); d != nil {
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
