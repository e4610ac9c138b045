//go:build unix

package faults

import (
	"fmt"
	"strings"

	"github.com/docket-queue/docket/test/e2e/story"
)

// cutLeadersOff takes the API server from the leading ingest and actuator, which still reach NATS.
func (s scene) cutLeadersOff() {
	s.traffic.quietly(func() {
		var cut []*story.Process
		for _, service := range []string{"ingest", "actuator"} {
			cut = append(cut, s.docket.Replicas[service][0])
		}
		relay, undo, err := s.docket.Reroute(s.T, cut...)
		s.Must(err)
		for _, p := range cut {
			p.Kill()
		}
		s.Must(s.docket.Heal())
		for _, p := range cut {
			s.docket.Replicas[p.Program][1].Kill()
			s.leader(p.Program)
		}
		s.Must(s.docket.Heal())

		relay.Cut()
		for _, p := range cut {
			s.Eventually(p.Program+" leaves the lead to its standby, and says why", func() error {
				if leads, err := s.docket.Replicas[p.Program][1].Metric("docket_leader"); err != nil || leads != 1 {
					return fmt.Errorf("the standby does not lead: %w", err)
				}
				if _, err := p.Get("/readyz"); err == nil {
					return fmt.Errorf("%s is still ready", p.Program)
				}
				body, err := p.Get("/healthz")
				if err != nil {
					return err
				}
				return story.Want(strings.Contains(body, "cannot reach the API server"), "/healthz says %q", body)
			})
		}
		undo()
		for _, p := range cut {
			p.Kill()
		}
		s.Must(s.docket.Heal())
	})
}
