package lifecycle

import (
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide/preempt"
	"github.com/docket-queue/docket/internal/ledger"
)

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
