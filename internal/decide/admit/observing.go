package admit

import (
	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// Step is what would be done for the head of a bucket, if Docket did not only observe.
type Step struct {
	Workload  *ledger.Workload
	Admission *events.Admission
	// Cause is one of those under Config.Observing.
	Cause events.Cause
	// Victims are those that have yet to be evicted.
	Victims []*ledger.Workload
}

// leaveToKueue records what would have been done for a request, as its reason for waiting.
func (p *pass) leaveToKueue(q *queueState) {
	step := Step{Workload: q.proposal.w, Admission: q.proposal.admission, Cause: events.WaitKueueAdmits}
	if q.proposal.claims {
		step.Cause = events.WaitKueueReleases
	}
	for _, v := range q.proposal.victims {
		if !v.Stopping() {
			step.Cause, step.Victims = events.WaitKueuePreempts, append(step.Victims, v.Workload)
		}
	}
	if asked, is := p.cycle.(*steps); is {
		asked.list = append(asked.list, step)
	}
	p.refuse(q, &events.Reason{Cause: step.Cause, ClusterQueue: q.cq.Name}, nil, 0)
}

// Steps returns what could be done next in a tree of an observing state, the preferred first. Each supposes that no other is taken.
func Steps(s *ledger.State, root *quota.Node) []Step {
	var asked steps
	Run(s, []*quota.Node{root}, &asked, &FitCache{})
	return asked.list
}

// steps is a Cycle that takes no decision.
type steps struct{ list []Step }

func (*steps) Decide(events.Decision)    {}
func (*steps) Consider(*ledger.Workload) {}
func (*steps) Full() bool                { return false }
func (*steps) Used() int                 { return 0 }
