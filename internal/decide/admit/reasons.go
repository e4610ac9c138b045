package admit

import (
	"cmp"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
)

// wait is a bucket's new reason.
type wait struct {
	bucket  *ledger.Bucket
	reason  *events.Reason
	failure *failure
}

// note keeps a reason for record, unless it is the one that the bucket has.
func (p *pass) note(w wait) {
	w.reason = steadyReason(w.bucket, p.lastingReason(w.bucket, w.reason))
	if sameReason(w.bucket.Wait, w.reason) && !p.s.NotesAwaiting(w.bucket.Head().Workload, w.reason) {
		p.cache.set(w.bucket, w.failure)
	} else if !p.acted {
		p.waits = append(p.waits, w)
	}
}

// record decides the new reasons, and the heads that block StrictFIFO queues.
func (p *pass) record() {
	for _, q := range p.queues {
		if w := q.blocker; w != nil && q.cq.Head != w.ID && !p.cycle.Full() {
			p.cycle.Decide(events.Decision{Workload: w.ID, Block: &events.Block{ClusterQueue: q.cq.Name}})
		}
	}
	slices.SortFunc(p.waits, func(a, b wait) int { return cmp.Compare(a.bucket.Head().Workload.ID, b.bucket.Head().Workload.ID) })
	for _, w := range p.waits {
		if p.cycle.Full() {
			return
		}
		p.cycle.Consider(w.bucket.Head().Workload)
		p.cycle.Decide(events.Decision{Workload: w.bucket.Head().Workload.ID, Wait: w.reason})
		p.cache.set(w.bucket, w.failure)
	}
}

func sameReason(a, b *events.Reason) bool {
	return a != nil && a.Cause == b.Cause && a.ClusterQueue == b.ClusterQueue && a.PodSet == b.PodSet &&
		a.Resource == b.Resource && a.Limit == b.Limit && a.Devices == b.Devices && slices.Equal(a.Rejections, b.Rejections) &&
		a.Protection.Equal(b.Protection) && a.Until == b.Until && a.Scavenges == b.Scavenges &&
		slices.EqualFunc(
			a.InactiveCauses,
			b.InactiveCauses,
			func(a, b events.InactiveCause) bool { return a.Reason == b.Reason && slices.Equal(a.Names, b.Names) },
		)
}
