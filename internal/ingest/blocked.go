package ingest

import (
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// blocked times the leader's wait for the log. Nothing else shows that NATS is
// away or full: the leaders stay leaders, and a log that does not grow has no lag.
type blocked struct{ since atomic.Pointer[time.Time] }

func newBlocked(metrics prometheus.Registerer) *blocked {
	b := &blocked{}
	promauto.With(metrics).NewGaugeFunc(prometheus.GaugeOpts{
		Name: "docket_ingest_blocked_seconds", Help: "How long ingest has been waiting for NATS to answer, or to take its facts.",
	}, func() float64 {
		if since := b.since.Load(); since != nil {
			return time.Since(*since).Seconds()
		}
		return 0
	})
	return b
}

// begin starts the clock, and returns what stops it.
func (b *blocked) begin() (end func()) {
	b.since.Store(new(time.Now()))
	return func() { b.since.Store(nil) }
}
