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
	// apart is set if the lane is in a tree of its Submitter's own. Its delay then leaves the handicap out.
	apart *submitterLanes
}

// setBack returns the lane's delay with its Submitter's handicap.
func (l *lane) setBack() events.Duration {
	if l.apart != nil {
		return l.delay + l.apart.handicap
	}
	return l.delay
}

func (s *State) delayOfLane(l *lane) (expected, delay events.Duration) {
	expected, delay = s.delayOf(l.key)
	if l.apart != nil {
		delay -= s.handicap(l.key.Submitter)
	}
	return expected, delay
}

// place is where a request is in its lane.
type place struct {
	lane          *lane
	slot, dueSlot int32
	stage         stage
	until         events.Time
}

func (r *Request) leadsLane() bool { return r.place != nil && r.place.slot == 0 }

// FirstWithin returns a bucket's first request that has a RunLimit, and one no longer than limit, or nil.
// A bucket without backfill gets its lanes only here, so that they cost nothing where nobody asks.
func (s *State) FirstWithin(b *Bucket, limit events.Duration) *Request {
	if b.lanes == nil {
		b.lanes = map[likeness]*lane{}
		for _, r := range b.Members() {
			s.joinLane(r, s.laneKey(r), place{})
		}
	}
	within := uint32(wholeSeconds(limit))
	first := b.byLimit.firstWithin(within)
	for _, tree := range b.apart {
		first = earlier(first, tree.firstWithin(within))
	}
	return first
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
	var next place
	if b.backfill {
		next.stage, next.until = s.stageOf(r.Workload)
	}
	if p := r.place; p != nil && p.lane.key == key && p.stage == next.stage && p.until == next.until {
		return
	}
	moves := r.place != nil
	s.leaveLane(r)
	s.joinLane(r, key, next)
	if moves || r.leadsLane() { // the first of a lane may fit where the bucket's head does not
		s.markQueue(b.Queue.ClusterQueue)
	}
}

func (s *State) joinLane(r *Request, key likeness, at place) {
	b := r.Bucket
	l := b.lanes[key]
	isNew := l == nil
	if isNew {
		l = &lane{key: key, bucket: b, members: heap.Indexed(RequestOrder, func(r *Request, slot int) { r.place.slot = int32(slot) })}
		b.lanes[key] = l
		if b.backfill {
			s.indexLane(l)
			l.expected, l.delay = s.delayOfLane(l)
		}
	}
	at.lane, r.place = l, &at
	if b.backfill && at.stage != stageDue {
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
	if l.bucket.backfill && p.stage != stageDue {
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
		if expected, delay := s.delayOfLane(l); expected != l.expected || delay != l.delay {
			l.expected, l.delay = expected, delay
			l.fix()
			s.OrderVersion++
			s.markQueue(l.bucket.Queue.ClusterQueue)
		}
	}
}

func (l *lane) fix() { l.edit(func(lanes *heap.Heap[*lane]) { lanes.Fix(l.slot) }) }

func (l *lane) edit(change func(*heap.Heap[*lane])) {
	limit := uint32(noLimit)
	if l.key.limit != 0 {
		limit = uint32(wholeSeconds(l.key.limit))
	}
	b := l.bucket
	if l.apart == nil {
		b.byLimit = b.byLimit.edit(limit, topBit, change)
		return
	}
	if b.apart == nil {
		b.apart = map[*submitterLanes]*limitTree{}
	}
	b.apart[l.apart] = b.apart[l.apart].edit(limit, topBit, change)
	if b.apart[l.apart] == nil {
		delete(b.apart, l.apart)
	}
}
