package ledger

import (
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger/requests"
)

// MetricLabels has, for each custom metric label of Workloads, 1 + the index of a Workload's value among the tracked
// ones, or 0. It is kept on the Workload, since a scrape of 100,000 would take twice as long to read their objects.
type MetricLabels [2]uint8

// MetricLabels returns the Workload's.
func (w *Workload) MetricLabels() MetricLabels { return w.metricLabels }

// MetricLabelValues returns the custom labels of a Workload's object. Until that exists, they are the job's, which it will get.
func (w *Workload) MetricLabelValues() []events.Label {
	switch {
	case w.Object != nil:
		return w.Object.Labels
	case w.Job != nil:
		return w.Job.Labels
	}
	return nil
}

func (s *State) deriveMetricLabels(w *Workload) {
	w.metricLabels = MetricLabels{}
	if s.Config.Metrics.Custom == nil {
		return
	}
	next := 0
	for _, label := range s.Config.Metrics.Custom.Labels {
		if label.Source != events.KindWorkload || next == len(w.metricLabels) {
			continue
		}
		if value, found := requests.Lookup(w.MetricLabelValues(), label.Name); found {
			w.metricLabels[next] = uint8(1 + slices.Index(label.Tracked, value))
		}
		next++
	}
}
