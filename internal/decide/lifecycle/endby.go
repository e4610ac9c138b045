package lifecycle

import (
	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide/admit"
)

// startInTime takes back the quota or claim of a Workload that was let into a gap, and has not started while
// its limit still fitted there. One that a worker has taken may run already, and is left alone.
func (e *examination) startInTime() *events.Decision {
	if e.EndsBy() == 0 || e.Dispatch().Worker != "" {
		return nil
	}
	if limit := e.RunLimit(); limit != 0 && !e.due(e.EndsBy().Add(1-limit)) {
		return nil
	}
	switch end := admit.LatestEnd(e.s, e.Workload); {
	case end == 0 || e.EndAfter(e.s.Now) <= end:
		return &events.Decision{EndBy: &events.EndBy{Time: end}}
	case e.Admission() == nil:
		return &events.Decision{DropQuotaClaim: &events.DropQuotaClaim{}}
	}
	return evict(events.EvictedGapMissed, "")
}
