package explain

import (
	"fmt"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
)

const notShrunk = "; it was only to shrink, but its pods could not be deleted in time"

func (v Visibility) shrinkStep(s *ledger.State, w *ledger.Workload, d *events.Shrink) (action, detail string) {
	switch d.Outcome {
	case events.Shrunk:
		return "shrunk", "to " + podCounts(w, w.PodsKept) + "; the other pods are stopping, and their quota is free"
	case events.ShrinkBegun:
		return "shrink", "its notice has ended"
	case events.ShrinkSpared:
		return "spare", "its pods are no longer needed"
	case events.ShrinkAbandoned:
		return "unshrink", "its pods could not be deleted in time, and its preemptor no longer waits"
	}
	if d.StopAt != 0 {
		return "notice", fmt.Sprintf("shrinks to %s at %s: %s, for %s", resized(w, d.Counts), instant(d.StopAt), d.Rule, v.nameOf(s, d.By))
	}
	return "shrink", fmt.Sprintf("to %s: %s, for %s", resized(w, d.Counts), d.Rule, v.nameOf(s, d.By))
}

// Shrunk says why a Workload was last shrunk. It must have been.
func (v Visibility) Shrunk(w *ledger.Workload) string {
	shrink := w.Shrink()
	return "Shrunk to " + resized(w, shrink.Counts) + " for " + v.WorkloadName(shrink.Preemptor) + rule(shrink.Rule)
}

// withShrink adds a partial preemption to why a job's pods stay gated.
func (v Visibility) withShrink(w *ledger.Workload, wait Wait) Wait {
	switch {
	case w.Shrink() == nil || !w.ShouldRun():
	case w.AwaitsShrink():
		wait = Wait{} // its notice says so
	case w.Shrinking():
		wait = Wait{Reason: Pending, Message: v.Shrunk(w) + ". Its other pods keep their quota until Docket has deleted them"}
	case wait.Message != "":
		wait.Message = v.Shrunk(w) + ". " + wait.Message
	}
	return wait
}
