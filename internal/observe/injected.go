package observe

import (
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/jobs"
)

// injected is nil unless some pods are placed by topology, as only then does the log judge their nodes.
func injected(additions []jobs.Addition) []events.PodSetLabels {
	if !slices.ContainsFunc(additions, func(a jobs.Addition) bool { return slices.Contains(a.Gates, jobs.TopologyGate) }) {
		return nil
	}
	return each(additions, func(a jobs.Addition) events.PodSetLabels {
		return events.PodSetLabels{Labels: labels(a.NodeSelector), Tolerations: each(a.Tolerations, toleration)}
	})
}
