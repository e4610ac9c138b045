package sim

import (
	"time"

	"github.com/docket-queue/docket/internal/api/config"
	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/observe"
	"github.com/docket-queue/docket/test/sim/cluster"
)

// Stage is the simulator with no faults and no chance, for a test to direct. Its
// methods panic if an invariant breaks.
type Stage struct{ w *world }

// NewStage starts Docket on an empty cluster, and tells each of its decisions.
func NewStage(told func(explain.Told)) *Stage {
	w := newWorld(0, nil)
	w.steady, w.told, w.config = true, told, observe.Config(config.Default("kueue-system"))
	w.startServices()
	return &Stage{w}
}

// API returns the cluster.
func (s *Stage) API() *cluster.Server { return s.w.api }

// Pass lets time pass.
func (s *Stage) Pass(d time.Duration) { s.w.pass(d) }

// Configure restarts ingest with another configuration.
func (s *Stage) Configure(c *config.Configuration) {
	s.w.config = observe.Config(c)
	stopAll(s.w.ingests)
	s.w.startIngest()
}

// LoseLog restarts all three services on an empty log.
func (s *Stage) LoseLog() {
	s.w.newLog()
	stopAll(s.w.ingests)
	stopAll(s.w.schedulers)
	stopAll(s.w.actuators)
	s.w.startServices()
}

// Verify decides every cycle again from a cold start.
func (s *Stage) Verify() { s.w.checkLogs() }
