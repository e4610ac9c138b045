package ledger

import (
	"cmp"
	"math"
	"sort"

	"github.com/docket-queue/docket/events"
)

// In a queue with backfill, a request stands where one without a delay would that came its delay later. So work that is
// expected to be short goes first, waiting counts for all, and time alone changes the order only when a request gets due:
// that is, once it has waited bookAfter, and goes ahead of all that have not. While a queue is Short, the Aged requests come
// next. Only State.Order and Bucket.FirstIfShort know that, so that a change of the queue's length moves no lane.

const (
	// DefaultBookAfter is the bookAfter of a policy that gives none.
	DefaultBookAfter = 72 * events.Hour
	// hourDelay is the delay of a job of an hour. It grows with the fourth root of the run time, so a minute has 11 hours.
	// Steeper curves do a little worse on real traces.
	hourDelay = 30 * events.Hour
	// longDelay is that of a job of 33 hours or more. Without a top, even cutting the longest work in two would pay.
	longDelay = 72 * events.Hour
	// unknownRunTime is taken for a job with no limit and no history. It is long, so that declaring a limit pays.
	unknownRunTime = 7 * day
	// FewQueued is up to how many requests of a queue say whose provisional booking they wait for. Each new name rewrites their status.
	FewQueued = 100
)

func delayFor(expected events.Duration) events.Duration {
	const hour, unit = int64(events.Hour / events.Second), int64(hourDelay / events.Second)
	mean := squareRoot(int64(wholeSeconds(expected)) * hour)
	return min(events.Duration(squareRoot(mean*(unit*unit/hour)))*events.Second, longDelay)
}

// squareRoot rounds up, and takes no floats, so that every machine finds the same order.
func squareRoot(square int64) int64 {
	return int64(sort.Search(1<<27, func(n int) bool { return int64(n)*int64(n) >= square }))
}

// Backfills reports whether a QueuePolicy gives the queue backfill.
func (cq *ClusterQueue) Backfills() bool { return cq.Policies.Backfill.Spec != nil }

// Strict reports whether the queue's head blocks the rest. Backfill replaces StrictFIFO.
func (cq *ClusterQueue) Strict() bool { return cq.Spec.Strict && !cq.Backfills() }

// BookAfter returns after how long a job is due in a queue with backfill.
func (cq *ClusterQueue) BookAfter() events.Duration {
	if policy := cq.Policies.Backfill.Spec; policy != nil && policy.BookAfter != nil {
		return *policy.BookAfter
	}
	return DefaultBookAfter
}

// Backfilled reports whether the request waits in a queue with backfill.
func (r *Request) Backfilled() bool { return r.place != nil && r.Bucket.backfill }

// Due reports whether the request has waited its queue's bookAfter.
func (r *Request) Due() bool { return r.place != nil && r.place.stage == stageDue }

// Aged reports whether the request has waited a third of its queue's bookAfter, but is not Due.
func (r *Request) Aged() bool { return r.place != nil && r.place.stage == stageAged }

// Queued counts the requests in the queue's buckets.
func (cq *ClusterQueue) Queued() int { return cq.queued }

// Short reports whether so few wait that Aged requests go first. In a long queue that would
// delay much short work, and on real traces the longest wait would hardly fall.
func (cq *ClusterQueue) Short() bool { return cq.Queued() <= cq.mostIfShort() }

func (cq *ClusterQueue) mostIfShort() int { return len(cq.Running) / 2 }

// FirstIfShort returns the bucket's first request in a queue that is Short.
func (b *Bucket) FirstIfShort() *Request {
	head, oldest := b.Head(), b.members.Top()
	if oldest.Aged() && !head.Due() {
		return oldest
	}
	return head
}

// noteLength has a queue looked at again if a bucket's gain or loss may have taken it past a length at which decisions differ.
func (s *State) noteLength(b *Bucket) {
	if cq := b.Queue.ClusterQueue; len(s.lanes) > 0 && len(b.Members()) <= cq.mostCounted()+1 {
		s.markQueue(cq)
	}
}

func (cq *ClusterQueue) mostCounted() int { return max(cq.mostIfShort(), FewQueued) }

// MostDue returns no less than how many of the bucket's members are Due. It changes only along with a mark of the queue.
func (b *Bucket) MostDue() (n int64) {
	switch members := len(b.Members()); {
	case members > b.Queue.ClusterQueue.mostCounted():
		return math.MaxInt64
	case members > FewQueued:
		return int64(members)
	}
	for _, r := range b.Members() {
		if r.Due() {
			n++
		}
	}
	return n
}

// ExpectedRunTime returns the run time that a Backfilled request has its place by.
func (r *Request) ExpectedRunTime() events.Duration { return r.place.lane.expected }

// standing is a request's rank among those of its priority.
type standing struct {
	due    bool
	second events.Time
}

func standingOf(second events.Time, due bool, delay events.Duration) standing {
	if due {
		return standing{true, second}
	}
	return standing{false, second + events.Time(delay/events.Second)}
}

func (r *Request) standing() standing {
	if r.place == nil {
		return standing{second: r.queuedSecond}
	}
	return standingOf(r.queuedSecond, r.Due(), r.place.lane.setBack())
}

func (a standing) compare(b standing) int {
	switch {
	case a.due == b.due:
		return cmp.Compare(a.second, b.second)
	case a.due:
		return -1
	}
	return 1
}

// standingOrder is RequestOrder without the priority.
func standingOrder(a, b *Request) int {
	if order := a.standing().compare(b.standing()); order != 0 {
		return order
	}
	return ageOrder(a, b)
}

// Order returns the order in which a queue's Workloads are tried. One that is pending but in no bucket stands where it would.
func (s *State) Order(cq *ClusterQueue) func(a, b *Workload) int {
	if cq.Scavenges() {
		return s.scavengersLast(s.orderWithinBudget(cq))
	}
	return s.orderWithinBudget(cq)
}

func (s *State) orderWithinBudget(cq *ClusterQueue) func(a, b *Workload) int {
	byUsage := s.ByUsage(cq)
	switch {
	case cq.Backfills():
		short := cq.Short()
		return func(a, b *Workload) int {
			x, y := rankOf(a, s.standingIfQueued(a), short), rankOf(b, s.standingIfQueued(b), short)
			if byUsage && x.priority == y.priority && x.stage == stageRecent && y.stage == stageRecent && a.Queue.Usage != b.Queue.Usage {
				return cmp.Compare(a.Queue.Usage, b.Queue.Usage)
			}
			return x.Compare(&y)
		}
	case byUsage:
		return func(a, b *Workload) int { return cmp.Or(cmp.Compare(a.Queue.Usage, b.Queue.Usage), QueueOrder(a, b)) }
	}
	return QueueOrder
}

// GoesByRank reports whether a queue's Order is that of its requests' Ranks.
func (s *State) GoesByRank(cq *ClusterQueue) bool { return !s.ByUsage(cq) && !cq.Scavenges() }

// Rank is a request's place in a queue that GoesByRank. To sort many by it is far cheaper than by State.Order.
type Rank struct {
	priority       int64
	stage          stage // stageRecent unless its stage puts it first
	second, queued events.Time
	id             events.WorkloadID
}

// Rank returns a queued request's present Rank, given whether its queue is Short.
func (r *Request) Rank(short bool) Rank { return rankOf(r.Workload, r.standing(), short) }

func rankOf(w *Workload, at standing, short bool) Rank {
	rank := Rank{priority: w.queuedPriority, second: at.second, queued: w.queuedSecond, id: w.ID}
	if at.due {
		rank.stage = stageDue
	} else if short && w.Aged() {
		rank.stage, rank.second = stageAged, w.queuedSecond
	}
	return rank
}

// Compare is negative if a is tried before b.
func (a *Rank) Compare(b *Rank) int {
	switch {
	case a.priority != b.priority:
		return cmp.Compare(b.priority, a.priority)
	case a.stage != b.stage:
		return cmp.Compare(b.stage, a.stage)
	case a.second != b.second:
		return cmp.Compare(a.second, b.second)
	case a.queued != b.queued:
		return cmp.Compare(a.queued, b.queued)
	}
	return cmp.Compare(a.id, b.id)
}

func (s *State) standingIfQueued(w *Workload) standing {
	if w.place != nil {
		return w.standing()
	}
	_, delay := s.delayOf(likenessOf(w))
	stage, _ := s.stageOf(w)
	return standingOf(w.queuedSecond, stage == stageDue, delay)
}

// delayOf returns how long such a request is taken to run, and by how much it is set back.
func (s *State) delayOf(l likeness) (expected, delay events.Duration) {
	expected = cmp.Or(s.expected(l).RunTime, unknownRunTime)
	return expected, delayFor(expected) + s.handicap(l.Submitter)
}

// shareBackfill reports whether two queues have backfill from one cohort. Only then do their delays
// compare, or a queue with backfill would lose to any neighbour that has none.
func shareBackfill(a, b *ClusterQueue) bool {
	x, y := &a.Policies.Backfill, &b.Policies.Backfill
	return x.Spec != nil && x.Spec == y.Spec && x.Cohort != "" && y.Cohort != ""
}
