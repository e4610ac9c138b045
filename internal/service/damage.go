package service

import (
	"errors"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/docket-queue/docket/store"
)

// newDamageGauge is no counter, because most damage is found before the first scrape.
func newDamageGauge() prometheus.Gauge {
	return prometheus.NewGauge(prometheus.GaugeOpts{
		Name: "docket_log_damage_timestamp_seconds", Help: "When this process last found the log or its snapshots damaged, or 0.",
	})
}

// Damaged says aloud what the log has lost.
func (e Env) Damaged(what string) {
	e.process.damage.SetToCurrentTime()
	e.Logger.Error("the log is damaged", "damage", what)
}

// NoteDamage calls Damaged if an error says that the log has lost records.
func (e Env) NoteDamage(err error) {
	if _, found := errors.AsType[*store.Damage](err); found {
		e.Damaged(err.Error())
	}
}
