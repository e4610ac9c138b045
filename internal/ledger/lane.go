package ledger

import (
	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/heap"
)

// lane is the members of a bucket that have the same time limit and, with backfill, the same expected run time. Whatever
// is learned, they keep their order among themselves. So a lesson moves a few lanes, not each of their requests.
type lane struct {
	key     likeness
	bucket  *Bucket
	members heap.Heap[*Request]
	slot    int // among the lanes of its limit
	// Both are zero without backfill.
	expected, delay events.Duration
}

// place is where a request is in its lane.
type place struct {
	lane          *lane
	slot, dueSlot int32
	dueAt         events.Time
	due           bool
}

func (r *Request) leadsLane() bool { return r.place != nil && r.place.slot == 0 }

// laneIndex has the lanes of all queues with backfill, by declared limit.
type laneIndex map[Submitter]map[int32]set[*lane]

func (x laneIndex) add(l *lane) {
	by, limit := l.key.Submitter, l.key.declared
	if x[by] == nil {
		x[by] = map[int32]set[*lane]{}
	}
	if x[by][limit] == nil {
		x[by][limit] = set[*lane]{}
	}
	x[by][limit].add(l)
}

func (x laneIndex) remove(l *lane) {
	by, limit := l.key.Submitter, l.key.declared
	delete(x[by][limit], l)
	if len(x[by][limit]) == 0 {
		delete(x[by], limit)
	}
	if len(x[by]) == 0 {
		delete(x, by)
	}
}

// FirstWithin returns a bucket's first request that has a RunLimit, and one no longer than limit, or nil.
// A bucket without backfill gets its lanes only here, so that they cost nothing where nobody asks.
func (s *State) FirstWithin(b *Bucket, limit events.Duration) *Request {
	if b.lanes == nil {
		b.lanes = map[likeness]*lane{}
		for _, r := range b.Members() {
			s.joinLane(r, s.laneKey(r), 0)
		}
	}
	return b.byLimit.firstWithin(uint32(wholeSeconds(limit)))
}

func (s *State) laneKey(r *Request) likeness {
	if r.Bucket.backfill {
		return likenessOf(r.Workload)
	}
	return likeness{limit: r.Workload.RunLimit()}
}

// followBackfill gives a bucket the lanes that its queue's policy calls for.
func (s *State) followBackfill(b *Bucket) {
	if b.backfill == b.Queue.ClusterQueue.Backfills() {
		return
	}
	for _, r := range b.Members() {
		s.leaveLane(r)
	}
	b.backfill, b.lanes = !b.backfill, nil
	if b.backfill {
		b.lanes = map[likeness]*lane{}
	}
	for _, r := range b.Members() {
		s.placeInLane(r)
	}
	s.markQueue(b.Queue.ClusterQueue)
}

// placeInLane puts a queued request where it belongs, if its bucket has lanes.
func (s *State) placeInLane(r *Request) {
	b := r.Bucket
	if b.lanes == nil {
		return
	}
	key := s.laneKey(r)
	var dueAt events.Time
	if b.backfill {
		dueAt = r.Workload.dueAt()
	}
	if p := r.place; p != nil && p.lane.key == key && p.dueAt == dueAt && p.due == (b.backfill && dueAt <= s.clusterNow()) {
		return
	}
	moves := r.place != nil
	s.leaveLane(r)
	s.joinLane(r, key, dueAt)
	if moves || r.leadsLane() { // the first of a lane may fit where the bucket's head does not
		s.markQueue(b.Queue.ClusterQueue)
	}
}

func (s *State) joinLane(r *Request, key likeness, dueAt events.Time) {
	b := r.Bucket
	l := b.lanes[key]
	isNew := l == nil
	if isNew {
		l = &lane{key: key, bucket: b, members: heap.Indexed(RequestOrder, func(r *Request, slot int) { r.place.slot = int32(slot) })}
		b.lanes[key] = l
		if b.backfill {
			l.expected, l.delay = s.delayOf(key)
			s.lanes.add(l)
		}
	}
	r.place = &place{lane: l, dueAt: dueAt, due: b.backfill && dueAt <= s.clusterNow()}
	if b.backfill && !r.place.due {
		s.due.requests.Push(r)
	}
	l.members.Push(r)
	switch {
	case isNew:
		l.edit(func(lanes *heap.Heap[*lane]) { lanes.Push(l) })
	case r.leadsLane():
		l.fix()
	}
}

func (s *State) leaveLane(r *Request) {
	p := r.place
	if p == nil {
		return
	}
	l, wasFirst := p.lane, p.slot == 0
	if l.bucket.backfill && !p.due {
		s.due.requests.Remove(int(p.dueSlot))
	}
	l.members.Remove(int(p.slot))
	switch {
	case l.members.Len() == 0:
		l.edit(func(lanes *heap.Heap[*lane]) { lanes.Remove(l.slot) })
		delete(l.bucket.lanes, l.key)
		s.lanes.remove(l)
	case wasFirst:
		l.fix()
	}
	r.place = nil
}

// reorder moves some lanes to where their History now puts them.
func (s *State) reorder(lanes set[*lane]) {
	for l := range lanes {
		if expected, delay := s.delayOf(l.key); expected != l.expected || delay != l.delay {
			l.expected, l.delay = expected, delay
			l.fix()
			s.OrderVersion++
			s.markQueue(l.bucket.Queue.ClusterQueue)
		}
	}
}

func (s *State) reorderAllOf(by Submitter) {
	for _, lanes := range s.lanes[by] {
		s.reorder(lanes)
	}
}

func (l *lane) fix() { l.edit(func(lanes *heap.Heap[*lane]) { lanes.Fix(l.slot) }) }

func (l *lane) edit(change func(*heap.Heap[*lane])) {
	limit := uint32(noLimit)
	if l.key.limit != 0 {
		limit = uint32(wholeSeconds(l.key.limit))
	}
	l.bucket.byLimit = l.bucket.byLimit.edit(limit, topBit, change)
}
