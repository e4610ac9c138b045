package admit

import (
	"cmp"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/heap"
	"github.com/docket-queue/docket/internal/ledger"
)

// queueState is a ClusterQueue's part in a pass.
type queueState struct {
	cq        *ledger.ClusterQueue
	contender *contender
	buckets   heap.Heap[*ledger.Bucket] // those yet to be tried
	proposal  *proposal                 // for the head of the top bucket, or nil
	epoch     int                       // the pass's, when the proposal was made
	blocker   *ledger.Workload          // the head that a StrictFIFO queue waits for
	served    bool                      // it has admitted or claimed in this pass
}

func byHead(a, b *ledger.Bucket) int { return ledger.RequestOrder(a.Head(), b.Head()) }

func byUsage(a, b *ledger.Bucket) int {
	return cmp.Or(cmp.Compare(a.Queue.Usage, b.Queue.Usage), byHead(a, b))
}

func (p *pass) bucketOrder(cq *ledger.ClusterQueue) func(a, b *ledger.Bucket) int {
	if p.s.ByUsage(cq) {
		return byUsage
	}
	return byHead
}

func (p *pass) addQueue(cq *ledger.ClusterQueue) *queueState {
	buckets := make([]*ledger.Bucket, 0, len(cq.Buckets))
	for bucket := range cq.Buckets {
		buckets = append(buckets, bucket)
		// Its claim may be in another queue, if it has been moved.
		if w := bucket.Head().Workload; w.QuotaClaim() != nil && w.QuotaClaim().Admission.ClusterQueue != cq.Name {
			p.claimants = append(p.claimants, w)
		}
	}
	q := &queueState{cq: cq, buckets: heap.Of(buckets, p.bucketOrder(cq))}
	p.queues = append(p.queues, q)
	return q
}

// headLeft notes that the top bucket's head has left the bucket.
func (q *queueState) headLeft() {
	if len(q.buckets.Top().Members()) == 0 {
		q.buckets.Pop()
	} else {
		q.buckets.Fix(0)
	}
}

// ruleOutBucket gives up on the top bucket for this pass, because its head cannot act.
//
// This is the one place that concludes "the head does not fit, so no member
// does". That is sound while a fit depends only on what the members share: their
// LocalQueue, their SchedulingKey, and a priority no higher than the head's. A
// rule that looks at a time limit or a user must try other members from here.
func (q *queueState) ruleOutBucket() { q.buckets.Pop() }

// blockIfStrict has the rest of a StrictFIFO queue wait behind a Workload.
func (q *queueState) blockIfStrict(w *ledger.Workload) {
	if q.cq.Spec.Strict {
		q.blocker = w
	}
}

// proposeNext finds the first request of a queue that can act.
func (p *pass) proposeNext(q *queueState) {
	q.proposal = nil
	q.epoch = p.epoch
	for q.proposal == nil && q.buckets.Len() > 0 {
		p.tryTopBucket(q)
	}
	p.cycle.Consider(nil)
}

// tryTopBucket either gives the queue a proposal, or rules out a bucket.
func (p *pass) tryTopBucket(q *queueState) {
	bucket := q.buckets.Top()
	w := bucket.Head().Workload
	p.cycle.Consider(w)
	if q.blocker == nil && p.stillFails(bucket) {
		q.proposal = p.proposeBooking(bucket.Head(), bucket.Wait)
		if q.proposal == nil {
			q.blockIfStrict(w)
			q.ruleOutBucket()
		}
		return
	}
	if reason := p.notTried(q, w); reason != nil {
		p.note(wait{bucket: bucket, reason: reason})
		q.ruleOutBucket()
		return
	}
	proposed, reason, failure := p.propose(bucket.Head())
	if proposed == nil {
		proposed = p.proposeBooking(bucket.Head(), reason)
	}
	if proposed == nil {
		p.refuse(q, reason, failure)
		return
	}
	q.proposal = proposed
}

// refuse notes why the head of a queue's top bucket was tried in vain.
func (p *pass) refuse(q *queueState, reason *events.Reason, failure *failure) {
	bucket := q.buckets.Top()
	p.note(wait{bucket, reason, failure})
	if w := bucket.Head().Workload; q.cq.Spec.Strict && blocksQueue(p.s, w) {
		q.blockIfStrict(w)
	}
	q.ruleOutBucket()
}

// notTried returns why a Workload is not even tried, or nil.
func (p *pass) notTried(q *queueState, w *ledger.Workload) *events.Reason {
	if reason := inadmissible(p.s, w); reason != nil || q.blocker == nil {
		return reason
	}
	return &events.Reason{Cause: events.WaitBehindHead, ClusterQueue: q.cq.Name}
}

// inadmissible returns why a Workload waits without blocking anyone, or nil.
func inadmissible(s *ledger.State, w *ledger.Workload) *events.Reason {
	cq := w.Queue.ClusterQueue
	problem, closed := s.Demand(w).Problem, w.Queue.Closed()
	switch {
	case problem != nil && !problem.Cause.BreaksLimitRange():
		return problem
	case closed != nil:
		return closed
	case !s.Selects(cq.Spec.Namespaces, w.Namespace):
		return &events.Reason{Cause: events.WaitNamespace, ClusterQueue: cq.Name}
	case w.LacksObject():
		return &events.Reason{Cause: events.WaitObject, ClusterQueue: cq.Name}
	case w.Replaced() != nil:
		return cannotGrow(s, w)
	}
	return s.TooFewDevices(w, w.FewestPods)
}
