package admit

import (
	"cmp"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/heap"
	"github.com/docket-queue/docket/internal/ledger"
)

// seat is a ClusterQueue's part in a pass.
type seat struct {
	cq      *ledger.ClusterQueue
	entrant *entrant
	buckets heap.Heap[*ledger.Bucket] // those yet to be tried
	nominee *nominee                  // the head of the top bucket, or nil
	epoch   int                       // when that was nominated
	blocker *ledger.Workload          // the head that a StrictFIFO queue waits for
	served  bool
}

func byHead(a, b *ledger.Bucket) int { return ledger.QueueOrder(a.Head(), b.Head()) }

func byUsage(a, b *ledger.Bucket) int {
	return cmp.Or(cmp.Compare(a.Queue.Usage, b.Queue.Usage), byHead(a, b))
}

func (p *pass) order(cq *ledger.ClusterQueue) func(a, b *ledger.Bucket) int {
	if p.s.ByUsage(cq) {
		return byUsage
	}
	return byHead
}

func (p *pass) seat(cq *ledger.ClusterQueue) *seat {
	buckets := make([]*ledger.Bucket, 0, len(cq.Buckets))
	for bucket := range cq.Buckets {
		buckets = append(buckets, bucket)
		// Its claim may be in another queue, if it has been moved.
		if w := bucket.Head(); w.QuotaClaim != nil && w.QuotaClaim.Admission.ClusterQueue != cq.Name {
			p.claimants = append(p.claimants, w)
		}
	}
	seat := &seat{cq: cq, buckets: heap.Of(buckets, p.order(cq))}
	p.seats = append(p.seats, seat)
	return seat
}

// moved notes that the top bucket's head has left it.
func (s *seat) moved() {
	if len(s.buckets.Top().Members()) == 0 {
		s.buckets.Pop()
	} else {
		s.buckets.Fix(0)
	}
}

// nominateNext finds the first Workload of a seat that can act.
func (p *pass) nominateNext(seat *seat) {
	seat.nominee, seat.epoch = nil, p.epoch
	for seat.nominee == nil && seat.buckets.Len() > 0 {
		bucket := seat.buckets.Top()
		w := bucket.Head()
		p.cycle.Consider(w)
		if seat.blocker == nil && p.stillFails(bucket) {
			seat.buckets.Pop()
			if seat.cq.Spec.Strict {
				seat.blocker = w
			}
		} else if reason := p.aside(seat, w); reason != nil {
			p.note(wait{bucket: bucket, reason: reason})
			seat.buckets.Pop()
		} else if n, reason, failure := p.nominate(w); n != nil {
			seat.nominee = n
		} else {
			p.refuse(seat, reason, failure)
		}
	}
	p.cycle.Consider(nil)
}

// refuse notes why a seat's top bucket cannot act.
func (p *pass) refuse(seat *seat, reason *events.Reason, failure *failure) {
	bucket := seat.buckets.Top()
	if seat.cq.Spec.Strict {
		seat.blocker = bucket.Head()
	}
	p.note(wait{bucket, reason, failure})
	seat.buckets.Pop()
}

// aside returns why a Workload is not even tried, or nil.
func (p *pass) aside(seat *seat, w *ledger.Workload) *events.Reason {
	if reason := unusable(p.s, w); reason != nil || seat.blocker == nil {
		return reason
	}
	return &events.Reason{Cause: events.WaitBehindHead, ClusterQueue: seat.cq.Name}
}

// unusable returns why a Workload waits without blocking anyone, or nil.
func unusable(s *ledger.State, w *ledger.Workload) *events.Reason {
	cq := w.Queue.ClusterQueue
	problem := s.Demand(w).Problem
	switch {
	case problem != nil && problem.Cause != events.WaitOverMax && problem.Cause != events.WaitUnderMin:
		return problem
	case w.Queue.Object == nil:
		return &events.Reason{Cause: events.WaitLocalQueueNotFound}
	case w.Queue.Stop() != "":
		return &events.Reason{Cause: events.WaitLocalQueueStopped}
	case cq.Object == nil:
		return &events.Reason{Cause: events.WaitClusterQueueNotFound, ClusterQueue: cq.Name}
	case cq.Object.Aside != "":
		return &events.Reason{Cause: events.WaitQueueAside, ClusterQueue: cq.Name}
	case !cq.Active():
		return &events.Reason{Cause: events.WaitQueueInactive, ClusterQueue: cq.Name, InactiveCauses: cq.InactiveCauses}
	case !s.Selects(cq.Spec.Namespaces, w.Namespace):
		return &events.Reason{Cause: events.WaitNamespace, ClusterQueue: cq.Name}
	case w.LacksObject():
		return &events.Reason{Cause: events.WaitObject, ClusterQueue: cq.Name}
	}
	return nil
}
