package admit

import "github.com/docket-queue/docket/events"

// leaveToKueue records what would have been done for a request, as its reason for waiting.
func (p *pass) leaveToKueue(q *queueState) {
	reason := &events.Reason{Cause: events.WaitKueueAdmits, ClusterQueue: q.cq.Name}
	if q.proposal.claims {
		reason.Cause = events.WaitKueueReleases
	}
	for _, v := range q.proposal.victims {
		if !v.Stopping() {
			reason.Cause = events.WaitKueuePreempts
		}
	}
	p.refuse(q, reason, nil, 0)
}
