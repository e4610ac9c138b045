package admit

import (
	"cmp"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/heap"
	"github.com/docket-queue/docket/internal/ledger"
)

// queueState is a ClusterQueue's part in a pass.
type queueState struct {
	cq         *ledger.ClusterQueue
	contender  *contender
	candidates heap.Heap[*candidate] // one for each bucket that is yet to be ruled out
	proposal   *proposal             // for the top candidate, or nil
	epoch      int                   // the pass's, when the proposal was made
	blocker    *ledger.Workload      // the head that a StrictFIFO queue waits for
	served     bool                  // it has admitted or claimed in this pass
	// These count the provisional bookings that its requests have, and the searches for them.
	provisional, plans int
	// dueKeeps are for its due requests that have no booking. duePlans counts the searches for them.
	dueKeeps []*dueKeep
	duePlans int
	wish     wish // scratch space
	// index, unless it is nil, has buckets that are no candidates. It was last checked in the epoch loosenedAt.
	index      *stuckIndex
	loosenedAt int
	reached    ledger.Rank // of the candidate that was tried last, if any
	// unranked are its buckets until it has candidates.
	unranked []*ledger.Bucket
	// Both are as when the pass began. short is false without backfill.
	queued int
	short  bool
}

// headOf returns the member of a bucket that is tried first.
func (q *queueState) headOf(bucket *ledger.Bucket) *ledger.Request {
	if q.short {
		return bucket.FirstIfShort()
	}
	return bucket.Head()
}

// candidate is the member of a bucket that is tried next.
type candidate struct {
	*ledger.Request
	bucket *ledger.Bucket
	rank   ledger.Rank
	// within is 0 for the bucket's head. Otherwise that was refused, and this is the first whose limit is no longer.
	within events.Duration
}

func (p *pass) addQueue(cq *ledger.ClusterQueue) *queueState {
	q := &queueState{cq: cq, queued: cq.Queued(), short: cq.Backfills() && cq.Short()}
	q.index, q.loosenedAt = p.indexOf(cq), -1
	buckets := p.bucketsToTry(cq)
	if q.index != nil {
		buckets = q.index.looseBuckets
	} else if !cq.CapsUsers() {
		q.unranked = make([]*ledger.Bucket, 0, len(cq.Buckets))
	}
	for bucket := range buckets {
		q.unranked = append(q.unranked, bucket)
		if bucket.Key.Scheduling.Alone == 0 {
			continue
		}
		// Its claim may be in another queue, if it has been moved.
		if w := bucket.Head().Workload; w.QuotaClaim() != nil && w.QuotaClaim().Admission.ClusterQueue != cq.Name {
			p.claimants = append(p.claimants, w)
		}
	}
	p.queues = append(p.queues, q)
	return q
}

// rankBuckets gives a queue its candidates. Many passes end before they need any.
func (p *pass) rankBuckets(q *queueState) {
	order := func(a, b *candidate) int { return a.rank.Compare(&b.rank) }
	if !p.s.GoesByRank(q.cq) {
		byWorkload := p.s.Order(q.cq)
		order = func(a, b *candidate) int { return byWorkload(a.Workload, b.Workload) }
	}
	if p.waitsAsBefore(q, slices.Values(q.unranked)) {
		q.unranked = nil
	}
	all, heads := make([]candidate, len(q.unranked)), make([]*candidate, len(q.unranked))
	for i, bucket := range q.unranked {
		all[i] = q.candidate(q.headOf(bucket), 0)
		heads[i] = &all[i]
	}
	q.candidates, q.unranked = heap.Of(heads, order), nil
}

func (q *queueState) candidate(r *ledger.Request, within events.Duration) candidate {
	return candidate{Request: r, bucket: r.Bucket, rank: r.Rank(q.short), within: within}
}

// bucketsLeft yields those of the queue's candidates.
func (q *queueState) bucketsLeft(yield func(*ledger.Bucket) bool) {
	for _, c := range q.candidates.Items() {
		if !yield(c.bucket) {
			return
		}
	}
}

// takeNext replaces the top candidate by its bucket's first member within a limit, or with 0 by the head.
func (p *pass) takeNext(q *queueState, within events.Duration) {
	top := q.candidates.Top()
	switch {
	case len(top.bucket.Members()) == 0:
		top.Request = nil
	case within == 0:
		top.Request = q.headOf(top.bucket)
	default:
		top.Request, top.within = p.s.FirstWithin(top.bucket, within), within
	}
	if top.Request == nil {
		q.candidates.Pop()
	} else {
		top.rank = top.Rank(q.short)
		q.candidates.Fix(0)
	}
}

// candidateLeft notes that the top candidate has left its bucket.
func (p *pass) candidateLeft(q *queueState) { p.takeNext(q, q.candidates.Top().within) }

// passOver gives up on the top candidate for this pass, and on all of its bucket whose limits are longer than shorter.
//
// This is the one place that concludes "this does not fit, so those behind it do not". That is sound while a fit
// depends only on the time limit and on what the members share: their LocalQueue, their SchedulingKey, and a
// priority no higher than the candidate's. Where the user has a say, that is in the key.
func (p *pass) passOver(q *queueState, shorter events.Duration) {
	top := q.candidates.Top()
	if shorter > 0 && top.Workload.RunLimit() != 0 {
		shorter = min(shorter, top.Workload.RunLimit()-events.Second)
	}
	if shorter < events.Second || q.blocker != nil || len(top.bucket.Members()) == 1 {
		q.candidates.Pop()
		return
	}
	p.takeNext(q, shorter)
}

// blockIfStrict has the rest of a StrictFIFO queue wait behind a Workload.
func (q *queueState) blockIfStrict(w *ledger.Workload) {
	if q.cq.Strict() {
		q.blocker = w
	}
}

// proposeNext finds the first request of a queue that can act.
func (p *pass) proposeNext(q *queueState) {
	if q.proposal != nil && p.waitsAsBefore(q, q.bucketsLeft) {
		q.candidates = heap.Heap[*candidate]{}
	}
	q.proposal = nil
	for q.proposal == nil {
		p.loosenChanged(q)
		if q.candidates.Len() == 0 {
			break
		}
		top := q.candidates.Top()
		q.reached = top.rank
		if top.within == 0 {
			p.tryHead(q, top.bucket)
		} else {
			p.tryShorter(q, top.Request)
		}
	}
	q.epoch = p.epoch
	p.cycle.Consider(nil)
}

// tryHead either gives the queue a proposal, or passes over the head of its top bucket.
func (p *pass) tryHead(q *queueState, bucket *ledger.Bucket) {
	r := q.headOf(bucket)
	p.cycle.Consider(r.Workload)
	if q.blocker == nil && p.stillFails(bucket) {
		p.noteStuck(q, bucket)
		q.proposal = p.proposeBooking(q, r, bucket.Wait)
		if q.proposal == nil {
			q.blockIfStrict(r.Workload)
			p.passOver(q, p.keepAhead(q, r, bucket.Wait))
		}
		return
	}
	if reason := p.notTried(q, r.Workload); reason != nil {
		p.note(wait{bucket: bucket, reason: reason})
		p.passOver(q, 0)
		return
	}
	proposed, reason, failure := p.propose(r)
	shorter := p.shorter
	if proposed == nil {
		proposed = p.proposeBooking(q, r, reason)
	}
	if proposed == nil {
		shorter = max(shorter, p.keepAhead(q, r, reason))
		p.refuse(q, reason, failure, shorter)
		return
	}
	q.proposal = proposed
}

// tryShorter is tryHead for a member that may end in time where the head does not. It has no reason of its own.
func (p *pass) tryShorter(q *queueState, r *ledger.Request) {
	p.cycle.Consider(r.Workload)
	if q.blocker != nil {
		p.passOver(q, 0)
		return
	}
	proposed, reason, _ := p.propose(r)
	shorter := p.shorter
	if proposed == nil {
		p.passOver(q, max(shorter, p.keepAhead(q, r, reason)))
	}
	q.proposal = proposed
}

// refuse notes why a queue's top candidate was tried in vain, and passes over it.
func (p *pass) refuse(q *queueState, reason *events.Reason, failure *failure, shorter events.Duration) {
	top := q.candidates.Top()
	if top.within == 0 {
		p.note(wait{top.bucket, q.withFewNames(reason), failure})
	}
	if q.cq.Strict() && blocksQueue(p.s, top.Workload) {
		q.blockIfStrict(top.Workload)
	}
	p.passOver(q, shorter)
}

// notTried returns why a Workload is not even tried, or nil.
func (p *pass) notTried(q *queueState, w *ledger.Workload) *events.Reason {
	if reason := inadmissible(p.s, w); reason != nil || q.blocker == nil {
		return reason
	}
	if w.QuotaClaim() != nil {
		return p.claiming(w)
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
		return cmp.Or(cannotGrow(s, w), s.HeldByBudget(w))
	}
	if reason := s.HeldByBudget(w); reason != nil {
		return reason
	}
	if reason := OverCap(s, w); reason != nil {
		return reason
	}
	return s.TooFewDevices(w, w.FewestPods)
}
