package metrics

import (
	"maps"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/requests"
)

// scrape is one reading of the state.
type scrape struct {
	*Recorder
	config  *events.Metrics
	samples []Sample
	workloadCounts
}

// Samples returns every series, in no order. It takes one pass over the
// Workloads and formats nothing, since the state's owner waits meanwhile.
func (r *Recorder) Samples(now events.Time) []Sample {
	r.followCustomLabels()
	r.prune()
	s := &scrape{Recorder: r, config: &r.state.Config.Metrics, samples: make([]Sample, 0, r.lastSize)}
	s.countWorkloads(now)
	s.copySeries(owner{})
	for _, cq := range r.state.ClusterQueues {
		if cq.Object != nil {
			s.clusterQueue(cq)
		}
	}
	for _, lq := range r.state.LocalQueues {
		if lq.Object != nil && s.selected(lq) {
			s.localQueue(lq)
		}
	}
	s.cohorts()
	s.idleQuota()
	s.bookings(now)
	s.setAside()
	s.protections()
	s.userCaps()
	s.reservations()
	s.budgets(now)
	s.unadmittedInClusterQueues()
	s.addCustomLabels()
	r.lastSize = len(s.samples)
	return s.samples
}

func (s *scrape) set(f *Family, value float64, values ...string) {
	s.samples = append(s.samples, Sample{Family: f, Values: values, Value: value})
}

func (s *scrape) copySeries(o owner) {
	if b := s.sets[o]; b != nil {
		b.relabel(labelsOf(s.objectOf(o)))
		for _, sample := range b.series {
			s.samples = append(s.samples, Sample{sample.Family, sample.Values, sample.Value, slices.Clone(sample.Counts)})
		}
	}
}

func (s *scrape) selected(lq *ledger.LocalQueue) bool {
	requirements := s.config.LocalQueues.Requirements
	if s.config.NoLocalQueues || len(requirements) == 0 {
		return !s.config.NoLocalQueues
	}
	live := s.objects.Get(apiwrite.Ref{Kind: events.KindLocalQueue, Namespace: lq.Key.Namespace, Name: lq.Key.Name})
	if live == nil {
		return false
	}
	var labels []events.Label
	have := live.Object.GetLabels()
	for _, key := range slices.Sorted(maps.Keys(have)) {
		labels = append(labels, events.Label{Key: key, Value: have[key]})
	}
	return requests.Matches(requirements, labels)
}

func flag(on bool) float64 {
	if on {
		return 1
	}
	return 0
}
