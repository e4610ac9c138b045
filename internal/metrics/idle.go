package metrics

import (
	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
)

type idleKey struct{ queue, waitingFor string }

type idleGroup struct {
	workloads int
	longest   float64
	quota     map[ledger.Pair]ledger.Amount
}

// idleness says what a Workload that holds quota waits for, and since when. It
// is "" for one that runs, or of which Docket cannot tell.
func idleness(s *ledger.State, w *ledger.Workload) (waitingFor string, since events.Time) {
	local := w.Job != nil && !w.Remote()
	switch {
	case w.Evicted.True:
		return "Stop", w.Evicted.Since
	case w.Draining():
		return "Stop", w.DiscardedAt
	case !w.Admitted.True:
		return "AdmissionChecks", w.ReservedAt
	case w.PodsReady.True:
		return "", 0
	case w.PodsReady.Reason == events.WaitForRecovery:
		return "Recovery", w.PodsReady.Since
	case local && !s.Started(w, w.Job.Job):
		return "Start", w.Admitted.Since
	case s.Config.PodsReady != nil, local && !w.Job.Job.Ready:
		return "PodsReady", w.Admitted.Since
	}
	return "", 0
}

func (s *scrape) countIdle(w *ledger.Workload, now events.Time) {
	waitingFor, since := idleness(s.state, w)
	if waitingFor == "" {
		return
	}
	group := entry(s.idle, idleKey{w.Reservation.ClusterQueue, waitingFor})
	if group.workloads++; group.quota == nil {
		group.quota = map[ledger.Pair]ledger.Amount{}
	}
	if since != 0 { // an adopted condition may have no time
		group.longest = max(group.longest, seconds(since, now))
	}
	for _, use := range w.Uses() {
		group.quota[use.Pair] = group.quota[use.Pair].Add(use.Amount)
	}
}

func (s *scrape) idleQuota() {
	for key, group := range s.idle {
		s.set(idleWorkloads, float64(group.workloads), key.queue, key.waitingFor)
		s.set(idleLongest, group.longest, key.queue, key.waitingFor)
		for pair, amount := range group.quota {
			s.set(idleQuota, units(pair.Resource, amount.Float()), key.queue, key.waitingFor, pair.Flavor, pair.Resource)
		}
	}
}
