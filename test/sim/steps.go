package sim

import (
	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/ledger"
)

// Step is a decision about an open Workload, with the phases before and after it.
type Step struct {
	Subject  string
	Kind     events.DecisionKind
	From, To ledger.Phase
}

// stepWatch reports a step once it has been applied.
type stepWatch struct {
	report   func(Step)
	begun    Step
	workload *ledger.Workload
}

// WatchSteps has each step reported.
func (s *Stage) WatchSteps(report func(Step)) { s.w.stepWatch.report = report }

// begin takes a decision that is about to be applied. w is nil if it is about no open Workload.
func (sw *stepWatch) begin(w *ledger.Workload, d *events.Decision) {
	sw.end()
	if sw.report != nil && w != nil && w.Phase().Allows(d.Kind()) {
		sw.workload = w
		sw.begun = Step{Subject: explain.Name(w), Kind: d.Kind(), From: w.Phase()}
	}
}

func (sw *stepWatch) end() {
	if sw.workload != nil {
		sw.begun.To = sw.workload.Phase()
		sw.report(sw.begun)
		sw.workload = nil
	}
}
