package scheduler

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/metrics"
)

// attemptTimes is the one metric of Kueue's that the actuator cannot know.
type attemptTimes struct{ byResult *prometheus.HistogramVec }

func newAttemptTimes(registry prometheus.Registerer) attemptTimes {
	return attemptTimes{promauto.With(registry).NewHistogramVec(prometheus.HistogramOpts{
		Name: "kueue_admission_attempt_duration_seconds", Help: "Time taken by the cycles that kueue_admission_attempts_total counts.",
		ConstLabels: prometheus.Labels{"replica_role": "leader"},
	}, []string{"result"})}
}

func (a attemptTimes) observe(c *events.Cycle, took time.Duration) {
	if result := metrics.Attempt(c); result != "" {
		a.byResult.WithLabelValues(result).Observe(took.Seconds())
	}
}
