package metrics

import (
	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

type idleKey struct{ queue, waitingFor string }

type idleGroup struct {
	workloads int
	longest   float64
	quota     map[quota.FlavorResource]quota.Amount
}

func (s *scrape) countIdle(w *ledger.Workload, now events.Time) {
	waitingFor, since := s.state.Idle(w)
	if waitingFor == "" {
		return
	}
	group := entry(s.idle, idleKey{w.Admission().ClusterQueue, waitingFor})
	group.workloads++
	if group.quota == nil {
		group.quota = map[quota.FlavorResource]quota.Amount{}
	}
	if since != 0 { // an adopted condition may have no time
		group.longest = max(group.longest, seconds(since, now))
	}
	for _, use := range w.Uses() {
		group.quota[use.FlavorResource] = group.quota[use.FlavorResource].Add(use.Amount)
	}
}

func (s *scrape) idleQuota() {
	for key, group := range s.idle {
		s.set(idleWorkloads, float64(group.workloads), key.queue, key.waitingFor)
		s.set(idleLongest, group.longest, key.queue, key.waitingFor)
		for pair, amount := range group.quota {
			s.set(idleQuota, quota.Units(pair.Resource, amount.Float()), key.queue, key.waitingFor, pair.Flavor, pair.Resource)
		}
	}
}
