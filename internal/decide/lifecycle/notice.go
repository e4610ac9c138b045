package lifecycle

import (
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide/preempt"
	"github.com/docket-queue/docket/internal/ledger"
)

const (
	// tellingTime is how much of a notice may pass before the victim is told.
	tellingTime = 5 * events.Second
	// maxProlonged ends the wait for a Workload whose status cannot be written at all.
	maxProlonged = 24 * events.Hour
)

// prolongNotice puts off the stop of a victim that has not been told, as in an outage, so that it still gets its whole notice.
func (e *examination) prolongNotice() *events.Decision {
	switch {
	case e.Object == nil || e.Object.Workload.Noticed:
	case e.UnderNotice():
		next := e.Notice().Notice
		if next.StopAt = e.prolonged(e.Notice().Since, next.StopAt); next.StopAt != 0 && (next.By == 0 || e.s.Workloads[next.By] != nil) {
			return &events.Decision{Notify: &next}
		}
	case e.AwaitsShrink():
		old := e.Shrink()
		if at, by := e.prolonged(old.Since, old.StopAt), e.s.Workloads[old.By]; at != 0 && by != nil && by.QuotaClaim() != nil {
			return &events.Decision{Shrink: &events.Shrink{Counts: old.Counts, By: old.By, Rule: old.Rule, StopAt: at}}
		}
	}
	return nil
}

// prolonged returns a later end for a notice once less than its length is left, and else 0.
// The margin grows with the delay, so a long outage takes few decisions.
func (e *examination) prolonged(since, stopAt events.Time) events.Time {
	length := ledger.NoticeOf(e.Workload)
	tooLate := min(max(since, stopAt.Add(-length)).Add(tellingTime), stopAt)
	if length == 0 || stopAt.Sub(since) > maxProlonged+length || !e.due(tooLate) {
		return 0
	}
	return e.s.NoticeEnd(e.Workload).Add(min(length, e.s.Now.Sub(since)/events.Second*events.Second))
}

// evictClaimed evicts a victim once its notice has passed, or one whose eviction did not fit in its claim's cycle.
func (e *examination) evictClaimed() *events.Decision {
	if d, notBefore := e.s.ClaimedPreemption(e.Workload, 0); d != nil && e.due(notBefore) {
		return d
	}
	return nil
}

// endShrinkNotice lets the pods of a shrink go, once its notice has passed. If its preemptor no longer waits, package admit spares it.
func (e *examination) endShrinkNotice() *events.Decision {
	if by := e.s.Workloads[e.Shrink().By]; by != nil && by.QuotaClaim() != nil && e.due(e.Shrink().StopAt) {
		return &events.Decision{Shrink: &events.Shrink{Outcome: events.ShrinkBegun}}
	}
	return nil
}

// awaitProtections asks to be woken when a search would have other candidates.
func (e *examination) awaitProtections(finder *preempt.Finder) {
	if at := finder.NextUnprotected(); at != 0 {
		e.due(at)
	}
}

// preemptForRoom returns the next step that a delayed placement takes against its victims, or else until when they have notice.
func (e *examination) preemptForRoom(victims []preempt.Victim) (d *events.Decision, notice *events.Protection) {
	for _, v := range victims {
		if v.Stopping() {
			continue
		}
		d, notBefore := e.s.Preemption(v.Workload, events.Notice{By: e.ID, Rule: v.Rule})
		if e.due(notBefore) {
			return d, nil
		}
		if notice == nil || notice.Until < notBefore {
			notice = &events.Protection{Until: notBefore}
		}
	}
	return nil, notice
}

// spareOthers spares a Workload that has notice for a delayed placement, and is not among its victims any more.
func (e *examination) spareOthers(victims []preempt.Victim) *events.Decision {
	for cq := range ledger.QueuesIn(e.Queue.ClusterQueue.Root) {
		for _, v := range cq.Noticed {
			needed := func(victim preempt.Victim) bool { return victim.Workload == v }
			if v.UnderNotice() && v.Notice().By == e.ID && v.ClaimedBy() == 0 && !slices.ContainsFunc(victims, needed) {
				return &events.Decision{Workload: v.ID, Spare: &events.Step{}}
			}
		}
	}
	return nil
}
