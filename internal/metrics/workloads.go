package metrics

import (
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/requests"
)

// workloadCounts is what the ledger keeps no running total of.
type workloadCounts struct {
	clusters map[*ledger.ClusterQueue]*queueCounts
	locals   map[*ledger.LocalQueue]*queueCounts
	idle     map[idleKey]*idleGroup
	demands  map[demandKey]*requests.Demand // of Workloads that are in no bucket
	hashes   map[hashKey]bool
}

type hashKey struct {
	queue          *ledger.ClusterQueue
	schedulingHash events.Hash
	active         bool
}

type queueCounts struct {
	active, finished int
	requested        map[string]float64 // by resource
	unadmitted       map[unadmittedKey]int
	admittedBy       breakdown

	// These are only for ClusterQueues.
	activeHashes, inadmissibleHashes int
	activeBy, inadmissibleBy         breakdown
	lostClaims                       int
}

type demandKey struct {
	namespace      string
	schedulingHash events.Hash
}

func entry[K comparable, V any](m map[K]*V, key K) *V {
	v := m[key]
	if v == nil {
		v = new(V)
		m[key] = v
	}
	return v
}

func (s *scrape) countWorkloads(now events.Time) {
	s.workloadCounts = workloadCounts{
		map[*ledger.ClusterQueue]*queueCounts{}, map[*ledger.LocalQueue]*queueCounts{},
		map[idleKey]*idleGroup{}, map[demandKey]*requests.Demand{}, map[hashKey]bool{},
	}
	for _, w := range s.state.Workloads {
		if w.Bucket == nil {
			s.countUnqueued(w, now)
		} else if w.LostQuotaClaim() && w.QuotaClaim() == nil {
			entry(s.clusters, w.Queue.ClusterQueue).lostClaims++
		}
	}
	for _, lq := range s.state.LocalQueues {
		for _, bucket := range lq.Buckets {
			s.countBucket(bucket)
		}
	}
}

// countUnqueued counts a Workload that is in no bucket.
func (s *scrape) countUnqueued(w *ledger.Workload, now events.Time) {
	switch {
	case w.Charged():
		s.countIdle(w, now)
		if w.Admitted().True && s.custom.workload != nil {
			values := w.MetricLabels()
			entry(s.clusters, s.queueOf(w)).admittedBy.add(values)
			entry(s.locals, w.Queue).admittedBy.add(values)
		}
	case w.Finished().True:
		entry(s.clusters, s.queueOf(w)).finished++
		entry(s.locals, w.Queue).finished++
	case w.Pending():
		s.countPending(w.Queue, false, &w.Request)
	}
	if s.state.Config.SpecificReasons {
		s.countUnadmitted(w)
	}
}

func (s *scrape) countBucket(bucket *ledger.Bucket) {
	s.countPending(bucket.Queue, active(bucket), bucket.Members()...)
	if s.state.Config.SpecificReasons {
		s.countUnadmittedBucket(bucket)
	}
}

// countPending counts Workloads that ask for the same. Those of a stopped LocalQueue do not count.
func (s *scrape) countPending(lq *ledger.LocalQueue, active bool, equal ...*ledger.Request) {
	if lq.Stop() != "" {
		return
	}
	first, count := equal[0].Workload, entry(s.clusters, lq.ClusterQueue)
	s.addRequests(first, len(equal))
	hashes, byLabels := &count.inadmissibleHashes, &count.inadmissibleBy
	if active {
		count.active += len(equal)
		entry(s.locals, lq).active += len(equal)
		hashes, byLabels = &count.activeHashes, &count.activeBy
	}
	if key := (hashKey{lq.ClusterQueue, first.Spec.SchedulingHash, active}); !s.hashes[key] {
		s.hashes[key] = true
		*hashes++
	}
	if s.custom.workload != nil {
		for _, request := range equal {
			byLabels.add(request.Workload.MetricLabels())
		}
	}
}

// active reports whether Kueue would keep a bucket's Workloads in its heap, rather
// than set them aside as inadmissible.
func active(bucket *ledger.Bucket) bool {
	cq := bucket.Queue.ClusterQueue
	if !cq.Active() || bucket.Queue.Stop() != "" {
		return false
	}
	if bucket.Wait == nil {
		return true
	}
	switch bucket.Wait.Cause {
	case events.WaitBehindHead, events.WaitPodsReady, events.WaitVictims, events.WaitObject:
		return true
	case events.WaitNamespace, events.WaitUserAtCap, events.WaitOverUserCap:
		return false
	}
	// Kueue keeps a preemptor at the head of its queue, and tries nothing behind it.
	return cq.Strict() || len(cq.Claimants) > 0 || slices.ContainsFunc(bucket.Wait.Rejections, keptForAnother)
}

// keptForAnother reports whether a flavor has room that goes to another Workload first. Kueue tries such a request in every cycle.
func keptForAnother(r events.FlavorRejection) bool {
	return r.Cause == events.RejectedClaimed || r.Cause == events.RejectedHeldBack
}

// addRequests adds the requests of n Workloads like w to those of its ClusterQueue.
func (s *scrape) addRequests(w *ledger.Workload, n int) {
	if !s.config.QueueResources {
		return
	}
	count := entry(s.clusters, w.Queue.ClusterQueue)
	if count.requested == nil {
		count.requested = map[string]float64{}
	}
	for i, requests := range s.demand(w).PerPod {
		for _, q := range requests {
			count.requested[q.Resource] += float64(max(q.Value, 0)) * float64(w.Count(i)) * float64(n)
		}
	}
}

func (s *scrape) demand(w *ledger.Workload) *requests.Demand {
	if w.Bucket != nil || len(w.Spec.PodSets) == 0 || w.Spec.InvalidField != "" {
		return s.state.Demand(w) // which is cached, or quick
	}
	key := demandKey{w.Namespace, w.Spec.SchedulingHash}
	if d := s.demands[key]; d == nil || len(d.PerPod) != len(w.Spec.PodSets) {
		s.demands[key] = s.state.Demand(w)
	}
	return s.demands[key]
}
