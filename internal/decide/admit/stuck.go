package admit

import (
	"cmp"
	"iter"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/heap"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// A bucket is stuck while stillFails would say yes. A pass does not look at such a bucket, so its cost does not grow with their number.
// The amounts that an account refuses for one cause are a range. So it is enough to ask for the least and the most of each.

// leastIndexed is from how many buckets on an index saves a queue more than it costs.
const leastIndexed = 3

// stuckIndex has all buckets of one ClusterQueue. It is good while the FitCache's specVersion is the state's.
type stuckIndex struct {
	buckets map[*ledger.Bucket]*indexedBucket
	loose   []*indexedBucket // those that are not stuck
	edges   []*edge
}

type indexedBucket struct {
	bucket *ledger.Bucket
	slot   int // in loose
	// marks are nil unless it is stuck.
	marks   []*mark
	failure *failure
}

// edge has stuck buckets in the order in which one kind of change frees them.
type edge struct {
	edgeKey
	marks heap.Heap[*mark]
}

type edgeKey struct {
	kind edgeKind
	// These are those of the probes, if the kind has any.
	account  *quota.Account
	shortage events.Cause
}

type edgeKind int

const (
	leastAmount     edgeKind = iota // more has come free, or may be preempted
	mostAmount                      // less is free
	highestPriority                 // there may be victims
	passedFlavor                    // there is a keep
)

// mark is a bucket's place in an edge.
type mark struct {
	*indexedBucket
	edge  *edge
	rank  int64
	probe int
	at    int
}

// BucketChanged must be called when a bucket's members or their order have changed. It is told how many are left.
func (c *FitCache) BucketChanged(cq *ledger.ClusterQueue, bucket *ledger.Bucket, members int) {
	x := c.indexes[cq]
	if x == nil {
		return
	}
	b := x.buckets[bucket]
	if b == nil {
		b = x.add(bucket)
	}
	x.loosen(b)
	if members == 0 {
		x.unlist(b)
		delete(x.buckets, bucket)
	}
}

// indexOf returns a queue's index, or nil if more than stillFails has a say in what becomes of its buckets.
func (p *pass) indexOf(cq *ledger.ClusterQueue) *stuckIndex {
	c := p.cache
	if c.indexes == nil || c.specVersion != p.s.SpecVersion {
		c.indexes, c.specVersion = map[*ledger.ClusterQueue]*stuckIndex{}, p.s.SpecVersion
	}
	if len(cq.Buckets) < leastIndexed || cq.Backfills() || cq.Strict() || !p.s.GoesByRank(cq) || cq.CapsUsers() ||
		cq.Policies.Budget.Spec != nil {
		return nil
	}
	x := c.indexes[cq]
	if x == nil {
		x = &stuckIndex{buckets: make(map[*ledger.Bucket]*indexedBucket, len(cq.Buckets))}
		for bucket := range cq.Buckets {
			x.add(bucket)
		}
		c.indexes[cq] = x
	}
	return x
}

func (x *stuckIndex) add(bucket *ledger.Bucket) *indexedBucket {
	b := &indexedBucket{bucket: bucket, slot: len(x.loose)}
	x.buckets[bucket], x.loose = b, append(x.loose, b)
	return b
}

func (x *stuckIndex) unlist(b *indexedBucket) {
	last := len(x.loose) - 1
	x.loose[b.slot] = x.loose[last]
	x.loose[b.slot].slot = b.slot
	x.loose = slices.Delete(x.loose, last, last+1)
}

// looseBuckets yields the buckets that are not stuck.
func (x *stuckIndex) looseBuckets(yield func(*ledger.Bucket) bool) {
	for _, b := range x.loose {
		if !yield(b.bucket) {
			return
		}
	}
}

func (x *stuckIndex) loosen(b *indexedBucket) {
	if b.marks == nil {
		return
	}
	for _, m := range b.marks {
		m.edge.marks.Remove(m.at)
	}
	b.marks, b.failure, b.slot = nil, nil, len(x.loose)
	x.loose = append(x.loose, b)
}

// noteStuck follows a yes of stillFails.
func (p *pass) noteStuck(q *queueState, bucket *ledger.Bucket) {
	x := q.index
	if x == nil || p.finder.HasScavengers(q.cq) {
		return
	}
	b, f := x.buckets[bucket], p.cache.failures[bucket]
	if f.placements != nil || bucket.Key.Scheduling.Alone != 0 || (f.passed && len(p.keeps) > 0) {
		return
	}
	x.unlist(b)
	b.failure = f
	x.mark(b, edgeKey{kind: highestPriority}, ^bucket.Head().Workload.EffectivePriority(), 0)
	if f.passed {
		x.mark(b, edgeKey{kind: passedFlavor}, 0, 0)
	}
	for i, probe := range f.probes {
		if probe.Shortage != "" {
			x.mark(b, edgeKey{leastAmount, probe.Account, probe.Shortage}, probe.Amount.Int64(), i)
		}
		if probe.Shortage != events.RejectedInUse {
			x.mark(b, edgeKey{mostAmount, probe.Account, probe.Shortage}, ^probe.Amount.Int64(), i)
		}
	}
}

func (x *stuckIndex) mark(b *indexedBucket, key edgeKey, rank int64, probe int) {
	i := slices.IndexFunc(x.edges, func(e *edge) bool { return e.edgeKey == key })
	if i < 0 {
		byRank := func(a, b *mark) int { return cmp.Compare(a.rank, b.rank) }
		i, x.edges = len(x.edges), append(x.edges, &edge{key, heap.Indexed(byRank, func(m *mark, at int) { m.at = at })})
	}
	m := &mark{indexedBucket: b, edge: x.edges[i], rank: rank, probe: probe}
	b.marks = append(b.marks, m)
	m.edge.marks.Push(m)
}

// loosenChanged frees the buckets for which stillFails may now say no. Those that the pass has yet to reach become candidates.
func (p *pass) loosenChanged(q *queueState) {
	if q.index == nil || q.loosenedAt == p.epoch {
		return
	}
	q.loosenedAt = p.epoch
	for _, e := range q.index.edges {
		for e.marks.Len() > 0 && !p.staysStuck(e.marks.Top()) {
			b := e.marks.Top().indexedBucket
			q.index.loosen(b)
			if head := q.candidate(b.bucket.Head(), 0); q.reached == (ledger.Rank{}) || q.reached.Compare(&head.rank) < 0 {
				q.candidates.Push(&head)
			}
		}
	}
}

// staysStuck is the part of stillFails that an edge is for. If it holds for the first mark, it holds for all.
func (p *pass) staysStuck(m *mark) bool {
	w := m.bucket.Head().Workload
	switch m.edge.kind {
	case highestPriority:
		return len(p.held.list) == 0 && p.finder.NoVictimsHelp(w, nil)
	case passedFlavor:
		return len(p.keeps) == 0
	case leastAmount, mostAmount:
	}
	probes := m.failure.probes[m.probe : m.probe+1]
	return shortage(&p.current, &p.afterPreemptions, m.edge.account, probes[0].Amount) == m.edge.shortage &&
		(m.edge.kind == mostAmount || p.finder.NoVictimsHelp(w, probes))
}

// waitsAsBefore reports whether it would change nothing to try some buckets of a queue with backfill, which has no index.
// What they would keep from each other then has no say, so they need not be put in order.
func (p *pass) waitsAsBefore(q *queueState, buckets iter.Seq[*ledger.Bucket]) bool {
	if !q.cq.Backfills() || len(p.noticed) > 0 || p.hasRival(q) {
		return false
	}
	var unbookable *ledger.Bucket
	for bucket := range buckets {
		f := p.cache.failures[bucket]
		if f == nil || f.passed || !p.stillFails(bucket) {
			return false
		}
		w := q.headOf(bucket).Workload
		if !w.Due() || (unbookable != nil && awaitSame(bucket, unbookable)) || !wantsBooking(w, bucket.Wait) {
			continue
		}
		if p.withinBookingBounds(w, bucket.Wait) {
			return false
		}
		unbookable = bucket
	}
	return true
}

// awaitSame reports whether the bounds on bookings are the same for two buckets of a queue.
func awaitSame(a, b *ledger.Bucket) bool {
	return a.Head().Workload.EffectivePriority() == b.Head().Workload.EffectivePriority() &&
		slices.EqualFunc(a.Wait.Rejections, b.Wait.Rejections, func(x, y events.FlavorRejection) bool {
			return x.Flavor == y.Flavor && (x.Cause == y.Cause || passes(x) == passes(y))
		})
}

// sitsOut reports whether a queue that is too small for an index would only wait as before. In a large
// cohort most would, and to set up their part in the pass costs more than to find that out.
func (p *pass) sitsOut(cq *ledger.ClusterQueue) bool {
	if len(cq.Buckets) >= leastIndexed || len(cq.Claimants) > 0 || cq.Strict() || p.s.HasPolicies() || p.s.HasReservations() {
		return false
	}
	for bucket := range cq.Buckets {
		f := p.cache.failures[bucket]
		if f == nil || f.placements != nil {
			return false
		}
		p.cycle.Consider(bucket.Head().Workload)
		fails := p.stillFails(bucket)
		p.cycle.Consider(nil)
		if !fails {
			return false
		}
	}
	return true
}
