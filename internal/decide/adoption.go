package decide

import (
	"fmt"
	"slices"

	"github.com/docket-queue/docket/events"
)

// readopt comes first in a cycle of a log that has diverged from its cluster.
func (c *cycle) readopt() {
	s := c.state
	if s.Diverged == "" {
		return
	}
	// Two copies of a log must not come to the same name, so the time is part of it.
	name := fmt.Sprintf("%s%d-%d", events.ReadoptedPrefix, int64(s.Now), s.Cycle)
	c.Decide(events.Decision{Readopt: &events.Readopt{Cause: s.Diverged, Log: name}})
}

// continueAdopting ends a cycle that filled up before all that runs was charged.
func (c *cycle) continueAdopting() {
	s := c.state
	if !c.Full() || s.Format < events.Format2 {
		return
	}
	adopts := func(d events.Decision) bool { return d.Adopt != nil || d.Recover != nil || d.Readopt != nil }
	// The queues have their turn only once every Workload has been looked at.
	queues := func(d events.Decision) bool { return d.Reserve != nil || d.Wait != nil || d.Preempt != nil }
	begun := s.AdoptingCycle != 0 && s.AdoptingCycle+1 == s.Cycle
	if (begun || slices.ContainsFunc(c.decisions, adopts)) && !slices.ContainsFunc(c.decisions, queues) {
		c.Decide(events.Decision{Adopting: &events.Step{}})
	}
}
