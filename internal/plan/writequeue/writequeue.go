// Package writequeue chooses which of the planned writes to send next, and when
// to try a failed one again. It does no I/O and reads no clock.
//
// The caller evolves the state and then calls Changed; feeds watches to Watched
// and Listed; sends what Next returns; and reports each outcome to Done. A key
// is planned again just before its write is sent, so writes that had to wait
// are coalesced.
//
// A key is a reconcile key, and has one write in flight at most. It is marked dirty
// by a change (changes.go), planned and queued in the class of its next write
// (classify.go), and sent when its class (classes.go) and its flow (flows.go) have
// their turn and the window has room (window.go). attempts.go backs off what fails.
package writequeue

import (
	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/plan"
	"github.com/docket-queue/docket/internal/plan/cache"
	"github.com/docket-queue/docket/internal/plan/multikueue"
	"github.com/docket-queue/docket/internal/plan/reconcile"
)

// position is where a key is queued.
type position struct {
	class apiwrite.Class
	step  step
}

// Queue holds the writes that wait, and those in flight.
type Queue struct {
	planner *plan.Planner
	dirty   map[events.UID]struct{}
	// unplanned are changed keys that have yet to be planned.
	unplanned      fairQueue[events.UID]
	isUnplanned    map[events.UID]struct{}
	planned        int    // since Next last had nothing
	collectedCycle uint64 // the state's cycle when changes were last turned into keys
	queues         [apiwrite.Classes]fairQueue[events.UID]
	queued         map[events.UID]position
	shares         [apiwrite.Classes]share
	events         fairQueue[apiwrite.Event]

	window               window
	lastStart, retryAt   events.Time
	busyKeys             map[events.UID]bool
	busyObjects          map[apiwrite.Ref][]events.UID // the keys that wait for each
	inFlight, background int

	attempts   map[attemptKey]*attempt
	slowed     map[attemptKey]*attempt // the attempts that hold queues to the pace of a load
	timers     timers
	wakes      map[events.UID]events.Time
	rewording  map[reasonGroup]*rewordPause
	lastEvent  int64
	eventsTurn bool
	stillDue   int // how many keys were queued when a standby last planned them all again

	workers    map[events.UID]*Queue
	remoteKeys map[events.WorkloadID][]events.UID // of the Workloads that workers have objects of
	manager    *Queue                             // nil unless it is a worker's

	// DroppedEvents counts the Events that were never sent.
	DroppedEvents int
}

// New returns a Queue that will look at everything once. The cache must be empty.
func New(s *ledger.State, objects *cache.Cache) *Queue {
	q := newQueue()
	q.planner = plan.New(q.env(s, objects))
	q.workers = map[events.UID]*Queue{}
	q.remoteKeys = map[events.WorkloadID][]events.UID{}
	q.collectedCycle = s.Cycle
	s.TakeChanges()
	for uid := range s.Objects {
		q.markDirty(uid)
	}
	return q
}

func newQueue() *Queue {
	return &Queue{
		dirty:       map[events.UID]struct{}{},
		isUnplanned: map[events.UID]struct{}{},
		queued:      map[events.UID]position{},
		window:      newWindow(),
		timers:      newTimers(),
		busyKeys:    map[events.UID]bool{},
		busyObjects: map[apiwrite.Ref][]events.UID{},
		attempts:    map[attemptKey]*attempt{},
		slowed:      map[attemptKey]*attempt{},
		rewording:   map[reasonGroup]*rewordPause{},
		wakes:       map[events.UID]events.Time{},
	}
}

func (q *Queue) env(s *ledger.State, objects *cache.Cache) reconcile.Env {
	return reconcile.Env{State: s, Cache: objects, Failure: q.failure, WouldSend: q.wouldSend, Wake: q.wakeAt}
}

// Sign sets the key for the records of starts.
func (q *Queue) Sign(id jobs.Key) { q.planner.SigningKey = id }

// NeedsJobPods reports whether the pods of jobs have to be watched. Ask again after Next and StandBy.
func (q *Queue) NeedsJobPods() bool { return q.planner.NeedsJobPods() }

// NoticesNeedPods is NeedsJobPods for the pods that are told of a notice. No other write waits for their list.
func (q *Queue) NoticesNeedPods() bool { return q.planner.NoticesNeedPods() }

func (q *Queue) markDirty(uid events.UID) { q.dirty[uid] = struct{}{} }

func (q *Queue) markObjectDirty(live *cache.Object) {
	for _, uid := range q.planner.Concerned(live) {
		q.markDirty(uid)
		q.markManagerDirty(uid)
	}
	if live.Kind == events.KindWorkload && len(q.workers) > 0 {
		q.markRemoteKeyDirty(multikueue.Key(live.Object.GetNamespace(), live.Object.GetName()), false)
	}
}

// Watched takes a watch event.
func (q *Queue) Watched(live *cache.Object, deleted bool) {
	if q.planner.Cache.Watched(live, deleted) {
		q.markObjectDirty(live)
	}
}

// Listed takes a consistent list of a kind.
func (q *Queue) Listed(kind events.Kind, items []*cache.Object, resourceVersion string) {
	for _, live := range q.planner.Cache.Listed(kind, items, resourceVersion) {
		q.markObjectDirty(live)
	}
}

// Request is a write to send.
type Request struct {
	*apiwrite.Write
	// Key is empty for an Event that is sent only once.
	Key events.UID
	// Worker is the UID of the MultiKueueCluster to send it to, or empty.
	Worker     events.UID
	sender     *Queue
	from       *cache.Object // the target as the write expects it
	sent       events.Time
	round      int
	background bool
	filled     bool // it took one of the later half of the slots that its class may have
}

// Next returns the next write to send, or nil if there is none for now. The
// state must be synced, and the cache must have listed every kind.
func (q *Queue) Next(now events.Time) *Request {
	q.planner.Now = now
	q.retryAt = 0
	if q.manager == nil {
		for _, key := range q.planner.Lead() {
			q.markDirty(key)
		}
	}
	q.fireTimers(now)
	q.resumeQueueStatuses()
	q.classify()
	if r := q.first(now); r != nil {
		return r
	}
	for _, worker := range q.connected() {
		if r := worker.Next(now); r != nil {
			return r
		}
	}
	q.planned = 0
	if q.unplanned.len() > 0 || (len(q.slowed) > 0 && !q.loaded()) {
		q.lookAgain(now)
	}
	return nil
}

// first returns the next write to this cluster. Expected starts may turn out to
// be none, as after a restart, so it plans only so many in vain.
func (q *Queue) first(now events.Time) *Request {
	for vain := 0; q.inFlight < q.window.size; {
		class, found := q.nextClass()
		if !found {
			break
		}
		if r := q.take(class); r != nil {
			q.send(r, class)
			return r
		}
		if class == apiwrite.ClassStart {
			vain++
			if vain > maxPlannedAtOnce {
				q.lookAgain(now)
				break
			}
		}
	}
	return nil
}

// Waiting counts the keys and Events that wait to be written.
func (q *Queue) Waiting() int {
	n := len(q.queued) + q.events.len() + q.unplanned.len()
	for _, worker := range q.workers {
		n += worker.Waiting()
	}
	return n
}

func (q *Queue) enqueue(key events.UID, f flow, class apiwrite.Class) {
	if have, queued := q.queued[key]; !queued || class < have.class || (class == have.class && f.step.overtakes(have.step)) {
		q.queued[key] = position{class, f.step}
		q.queues[class].push(f, key)
	}
}

func (q *Queue) enqueueFor(key events.UID, w *apiwrite.Write, class apiwrite.Class) {
	f := q.flowOf(key, w)
	if class > w.Class {
		f.step = f.step.retry()
	}
	q.enqueue(key, f, class)
}

// take returns the write of a class's first key, if it still has one there.
func (q *Queue) take(class apiwrite.Class) *Request {
	if class == apiwrite.ClassEvent && q.events.len() > 0 {
		// Events that are sent once take turns with the keys.
		q.eventsTurn = !q.eventsTurn
		if q.eventsTurn || q.queues[class].len() == 0 {
			return q.takeEvent()
		}
	}
	key := q.queues[class].pop()
	if have, queued := q.queued[key]; !queued || have.class != class {
		return nil
	}
	delete(q.queued, key)
	w, dueClass := q.due(key)
	switch {
	case w == nil || q.busyKeys[key]:
		return nil
	case dueClass > class:
		q.enqueueFor(key, w, dueClass)
		return nil
	}
	if waiting, busy := q.busyObjects[w.Target]; busy {
		q.busyObjects[w.Target] = append(waiting, key)
		return nil
	}
	return &Request{Write: w, Key: key, from: q.planner.Cache.Get(w.Target)}
}
