package sim

import (
	"fmt"

	"github.com/docket-queue/docket/internal/metrics"
)

// scrapeEvery, in records, keeps the scrapes a small part of a run.
const scrapeEvery = 64

// scrape checks what Prometheus would refuse, or a user would not believe.
func (a *actuator) scrape() []metrics.Sample {
	samples, seen := a.recorder.Samples(a.millis()), map[string]bool{}
	for _, s := range samples {
		series := fmt.Sprintf("%s%q", s.Name, s.Values)
		if seen[series] || len(s.Values) != len(s.Labels) || s.Value < 0 {
			a.fail("the series %s is repeated, mislabelled or negative: %v", series, s.Value)
		}
		seen[series] = true
		a.seen[s.Name]++
	}
	return samples
}

// Metrics scrapes the actuator.
func (s *Stage) Metrics() []metrics.Sample { return s.w.actuators[0].scrape() }

// RestartActuator replaces the actuator with one that reads the log anew.
func (s *Stage) RestartActuator() {
	s.w.actuators[0].dead, s.w.actuators = true, nil
	s.w.startActuator()
}
