package service

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

const (
	// rebuildEvery keeps a replica at work when rebuilding does not help, as when
	// it is the leading scheduler whose state is wrong.
	rebuildEvery = time.Hour
	reportEvery  = time.Minute
)

// mismatches belongs to a service's loop.
type mismatches struct{ rebuilt, reported time.Time }

func newMismatchGauge() prometheus.Gauge {
	return prometheus.NewGauge(prometheus.GaugeOpts{
		Name: "docket_state_mismatch_timestamp_seconds", Help: "When this process last found its state to differ from the log's, or 0.",
	})
}

// ReportMismatch says aloud that a state was wrong, and what is done about it.
func (e Env) ReportMismatch(cause error, cure string) {
	e.process.mismatch.SetToCurrentTime()
	e.Logger.Error(cure+"; please report this as a bug", "cause", cause)
}

// Mismatched is for fold.Fold. It returns the error, so that the state is rebuilt, unless that was just done.
func (e Env) Mismatched(cause error) error {
	switch m := e.mismatches; {
	case time.Since(m.rebuilt) >= rebuildEvery:
		m.rebuilt = time.Now()
		e.ReportMismatch(cause, "rebuilding the state from the log")
		return cause
	case time.Since(m.reported) >= reportEvery:
		m.reported = time.Now()
		e.ReportMismatch(cause, "going on, as the state was just rebuilt; restart the leading scheduler with an empty --data-dir")
	}
	return nil
}
