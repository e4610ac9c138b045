package lifecycle

import (
	"slices"

	"github.com/docket-queue/docket/events"
)

// workerListTime is how long the workers get to be listed after the local cluster. Until then the log has them as they last were.
const workerListTime = 10 * events.Second

// mayBeSent reports whether a reservation that has no worker may have been given one by cycles that the log lacks.
// Its job then runs there, and a release would stop that.
func (e *examination) mayBeSent() bool {
	config := e.s.MultiKueueConfig(e.s.DispatchCheck(e.Workload))
	return config != nil && slices.ContainsFunc(config.Workers, func(name string) bool {
		worker, c := e.s.Worker(name), e.s.RemoteWorkloadOn(e.Workload, name)
		nominated := slices.Contains(e.Dispatch().Nominated, name)
		switch {
		case worker == nil:
			return false
		case c != nil && c.Admitted != 0 && !c.Evicted && (c.HasJob || e.Replaced() != nil):
			return true
		case e.Adopted() && (worker.Connection == nil || (nominated && !worker.Connected())):
			return !e.due(e.Dispatch().RoundAt.Add(e.s.Config.MultiKueue.LostTimeout))
		}
		return e.ReservedAt() < e.s.BackSince && !e.due(e.s.BackSince.Add(workerListTime))
	})
}
