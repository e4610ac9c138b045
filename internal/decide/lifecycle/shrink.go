package lifecycle

import (
	"github.com/docket-queue/docket/events"
)

// shrinkTimeout is how long a victim has to give up its pods. That takes seconds, since terminating pods are not awaited.
const shrinkTimeout = 2 * events.Minute

// followShrink ends a partial preemption. Package plan/elastic deletes the pods, and then says so on the Workload's object.
func (e *examination) followShrink() *events.Decision {
	if !e.Shrinking() || !e.ShouldRun() {
		return nil
	}
	shrink := e.Shrink()
	if e.Object != nil && e.Object.Workload.ShrunkFor == (events.Stamp{Log: e.s.Log, Cycle: shrink.Cycle}) {
		return &events.Decision{Shrink: &events.Shrink{Outcome: events.Shrunk}}
	}
	if shrink.StopAt != 0 {
		return e.endShrinkNotice()
	}
	if !e.silentUntil(shrink.Since.Add(shrinkTimeout)) {
		return nil
	}
	if by := e.s.Workloads[shrink.By]; by == nil || by.QuotaClaim() == nil {
		return &events.Decision{Shrink: &events.Shrink{Outcome: events.ShrinkAbandoned}}
	}
	d := evict(events.EvictedPreempted, events.ShrinkTimeout)
	d.Evict.By, d.Evict.Rule = shrink.By, shrink.Rule
	return d
}
