package scheduler

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/metrics"
	"github.com/docket-queue/docket/store"
)

// cycleMetrics measure the cycles that the log has acknowledged.
type cycleMetrics struct {
	duration  prometheus.Histogram
	decisions prometheus.Counter
	sequence  prometheus.Gauge
	// attempts is the one metric of Kueue's that the actuator cannot know.
	attempts *prometheus.HistogramVec
}

func newCycleMetrics(registry prometheus.Registerer) cycleMetrics {
	factory := promauto.With(registry)
	return cycleMetrics{
		duration: factory.NewHistogram(prometheus.HistogramOpts{
			Name: "docket_scheduler_cycle_seconds", Help: "Time from the start of a cycle until the log has it.",
			Buckets: prometheus.ExponentialBuckets(0.00025, 4, 8),
		}),
		decisions: factory.NewCounter(
			prometheus.CounterOpts{Name: "docket_scheduler_decisions_total", Help: "Decisions that the log has acknowledged."},
		),
		sequence: factory.NewGauge(
			prometheus.GaugeOpts{Name: "docket_scheduler_log_sequence", Help: "Last log sequence that the scheduler has read."},
		),
		attempts: factory.NewHistogramVec(prometheus.HistogramOpts{
			Name: "kueue_admission_attempt_duration_seconds", Help: "Time taken by the cycles that kueue_admission_attempts_total counts.",
			ConstLabels: prometheus.Labels{"replica_role": "leader"},
		}, []string{"result"}),
	}
}

func (m cycleMetrics) observe(c *events.Cycle, at store.Position, took time.Duration, observing bool) {
	m.duration.Observe(took.Seconds())
	m.decisions.Add(float64(len(c.Decisions)))
	m.sequence.Set(float64(at.Seq))
	if observing { // Kueue has that metric itself, and a site's dashboards would add the two
		m.attempts.Reset()
	} else if result := metrics.Attempt(c); result != "" {
		m.attempts.WithLabelValues(result).Observe(took.Seconds())
	}
}

// logGauges measure the log itself.
type logGauges struct{ bytes, maxBytes, snapshot, format prometheus.Gauge }

func newLogGauges(registry prometheus.Registerer) logGauges {
	factory := promauto.With(registry)
	return logGauges{
		bytes: factory.NewGauge(prometheus.GaugeOpts{Name: "docket_log_bytes", Help: "Size of the log, without its snapshots."}),
		maxBytes: factory.NewGauge(
			prometheus.GaugeOpts{Name: "docket_log_max_bytes", Help: "Size at which the log is full, or 0 if it has no limit."},
		),
		snapshot: factory.NewGauge(prometheus.GaugeOpts{
			Name: "docket_snapshot_timestamp_seconds",
			Help: "When the newest snapshot was stored, or else the log was created. It is the present while the log has nothing newer.",
		}),
		format: factory.NewGauge(
			prometheus.GaugeOpts{
				Name: "docket_log_format_level",
				Help: "The log's format level. Only releases that read this format can use the log.",
			},
		),
	}
}

func (g logGauges) show(u store.Usage) {
	g.bytes.Set(float64(u.Bytes))
	g.maxBytes.Set(float64(u.MaxBytes))
	if u.Snapshot == u.Head {
		g.snapshot.SetToCurrentTime()
	} else {
		g.snapshot.Set(float64(u.SnapshotTime.Unix()))
	}
}
