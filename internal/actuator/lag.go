package actuator

import (
	"context"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/docket-queue/docket/internal/metrics"
	"github.com/docket-queue/docket/internal/service"
	"github.com/docket-queue/docket/store"
)

// lagEvery is the resolution of the lag, and costs one small request to NATS.
const lagEvery = time.Second

var (
	lagRecordsDesc = prometheus.NewDesc(
		"docket_log_lag_records",
		"Records that the actuator has not read, or that no cycle of the scheduler covers.",
		[]string{"reader"},
		nil,
	)
	lagSecondsDesc = prometheus.NewDesc(
		"docket_log_lag_seconds",
		"How long the oldest of those records has waited.",
		[]string{"reader"},
		nil,
	)
)

// lag is measured outside the loop, and outside the scheduler, since either may
// be what is stuck.
type lag struct {
	mu                  sync.Mutex
	head, read, decided uint64
	actuator, scheduler metrics.Lag
}

func (t *term) noteProgress() {
	t.lag.mu.Lock()
	defer t.lag.mu.Unlock()
	t.lag.read, t.lag.decided = t.fold.At.Seq, t.fold.At.Seq
	if t.fold.Uncovered() {
		t.lag.decided = min(t.fold.LastCycle, t.fold.At.Seq-1)
	}
}

func (t *term) watchLag(ctx context.Context, log *store.Log) {
	tick := time.NewTicker(lagEvery)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
		}
		seq, _ := log.Head(ctx) // without NATS the last head stands, and ingest shows the outage
		t.lag.measure(seq, func(string, float64, float64) {})
	}
}

func (l *lag) measure(head uint64, report func(reader string, records, seconds float64)) {
	l.mu.Lock()
	l.head = max(l.head, head)
	now := service.Now()
	unread, unreadFor := l.actuator.Measure(l.head, l.read, now)
	undecided, undecidedFor := l.scheduler.Measure(l.read, l.decided, now)
	l.mu.Unlock()
	report("actuator", unread, unreadFor)
	report("scheduler", undecided, undecidedFor)
}

func (l *lag) collect(out chan<- prometheus.Metric) {
	l.measure(0, func(reader string, records, seconds float64) {
		out <- prometheus.MustNewConstMetric(lagRecordsDesc, prometheus.GaugeValue, records, reader)
		out <- prometheus.MustNewConstMetric(lagSecondsDesc, prometheus.GaugeValue, seconds, reader)
	})
}
