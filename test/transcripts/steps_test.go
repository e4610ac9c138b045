package transcripts

import (
	"testing"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/test/sim"
)

// stepsTaken is the steps of the ledger's table that the transcripts have taken.
type stepsTaken map[events.DecisionKind]bool

func (s *story) step(step sim.Step) {
	s.taken[step.Kind] = true
	switch {
	case !s.showPhases:
	case step.Kind == events.DecideClose || step.Kind == events.DecideReadopt:
		s.say("%s %s: %s -> forgotten", step.Kind, step.Subject, step.From)
	case step.From == step.To:
		s.say("%s %s: %s", step.Kind, step.Subject, step.From)
	default:
		s.say("%s %s: %s -> %s", step.Kind, step.Subject, step.From, step.To)
	}
}

func (taken stepsTaken) wantAll(t *testing.T) {
	t.Helper()
	for kind := range events.DecisionKind(events.DecisionKinds) {
		for phase := range ledger.Phase(ledger.PhaseCount) {
			if phase.Allows(kind) && !taken[kind] {
				t.Errorf("no transcript takes the step %s", kind)
				break
			}
		}
	}
}
