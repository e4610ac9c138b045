// Package writequeue chooses which of the planned writes to send next, and when
// to try a failed one again. It does no I/O and reads no clock.
//
// The caller evolves the state and then calls Changed; feeds watches to Watched
// and Listed; sends what Next returns; and reports each outcome to Done. A unit
// is planned again just before its write is sent, so writes that had to wait
// are coalesced.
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

// position is where a unit is queued.
type position struct {
	class apiwrite.Class
	step  step
}

// Queue holds the writes that wait, and those in flight.
type Queue struct {
	planner *plan.Planner
	dirty   map[events.UID]struct{}
	// unplanned are changed units that have yet to be planned.
	unplanned      fairQueue[events.UID]
	isUnplanned    map[events.UID]struct{}
	planned        int    // since Next last had nothing
	collectedCycle uint64 // the state's cycle when changes were last turned into units
	queues         [apiwrite.Classes]fairQueue[events.UID]
	queued         map[events.UID]position
	shares         [apiwrite.Classes]share
	events         fairQueue[apiwrite.Event]

	window               window
	lastStart, retryAt   events.Time
	busyKeys             map[events.UID]bool
	busyObjects          map[apiwrite.Ref][]events.UID // the units that wait for each
	inFlight, background int

	attempts   map[attemptKey]*attempt
	slowed     map[attemptKey]*attempt // the attempts that hold queues to the pace of a load
	timers     timers
	wakes      map[events.UID]events.Time
	rewording  map[reasonGroup]*rewordPause
	lastEvent  int64
	eventsTurn bool
	stillDue   int // how many units were queued when a standby last planned them all again

	workers    map[events.UID]*Queue
	remoteKeys map[events.WorkloadID][]events.UID // of the Workloads that workers have objects of
	manager    *Queue                             // nil unless it is a worker's

	// DroppedEvents counts the Events that were never sent.
	DroppedEvents int
}

// New returns a Queue that will look at everything once. The cache must be empty.
func New(s *ledger.State, objects *cache.Cache) *Queue {
	d := newQueue()
	d.planner = plan.New(d.env(s, objects))
	d.workers = map[events.UID]*Queue{}
	d.remoteKeys = map[events.WorkloadID][]events.UID{}
	d.collectedCycle = s.Cycle
	s.TakeChanges()
	for uid := range s.Objects {
		d.markDirty(uid)
	}
	return d
}

func newQueue() *Queue {
	return &Queue{
		dirty: map[events.UID]struct{}{}, isUnplanned: map[events.UID]struct{}{}, queued: map[events.UID]position{}, window: newWindow(),
		busyKeys: map[events.UID]bool{}, busyObjects: map[apiwrite.Ref][]events.UID{},
		attempts: map[attemptKey]*attempt{}, slowed: map[attemptKey]*attempt{}, rewording: map[reasonGroup]*rewordPause{}, wakes: map[events.UID]events.Time{},
	}
}

func (d *Queue) env(s *ledger.State, objects *cache.Cache) reconcile.Env {
	return reconcile.Env{State: s, Cache: objects, Failure: d.failure, WouldSend: d.wouldSend, Wake: d.wakeAt}
}

// Sign sets the key for the records of starts.
func (d *Queue) Sign(id jobs.Key) { d.planner.SigningKey = id }

func (d *Queue) markDirty(uid events.UID) { d.dirty[uid] = struct{}{} }

func (d *Queue) markObjectDirty(live *cache.Object) {
	for _, uid := range d.planner.Concerned(live) {
		d.markDirty(uid)
		d.markManagerDirty(uid)
	}
	if live.Kind == events.KindWorkload && len(d.workers) > 0 {
		d.markRemoteKeyDirty(multikueue.Key(live.Object.GetNamespace(), live.Object.GetName()), false)
	}
}

// Watched takes a watch event.
func (d *Queue) Watched(live *cache.Object, deleted bool) {
	if d.planner.Cache.Watched(live, deleted) {
		d.markObjectDirty(live)
	}
}

// Listed takes a consistent list of a kind.
func (d *Queue) Listed(kind events.Kind, items []*cache.Object, resourceVersion string) {
	for _, live := range d.planner.Cache.Listed(kind, items, resourceVersion) {
		d.markObjectDirty(live)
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
	filled     bool // it took one of the later half of the places that its class may have
}

// Next returns the next write to send, or nil if there is none for now. The
// state must be synced, and the cache must have listed every kind.
func (d *Queue) Next(now events.Time) *Request {
	d.planner.Now, d.retryAt = now, 0
	if d.manager == nil {
		for _, key := range d.planner.Lead() {
			d.markDirty(key)
		}
	}
	d.fireTimers(now)
	d.resumeQueueStatuses()
	d.classify()
	if r := d.first(now); r != nil {
		return r
	}
	for _, worker := range d.connected() {
		if r := worker.Next(now); r != nil {
			return r
		}
	}
	d.planned = 0
	if d.unplanned.len() > 0 || (len(d.slowed) > 0 && !d.loaded()) {
		d.lookAgain(now)
	}
	return nil
}

// first returns the next write to this cluster. Expected starts may turn out to
// be none, as after a restart, so it plans only so many in vain.
func (d *Queue) first(now events.Time) *Request {
	for vain := 0; d.inFlight < d.window.size; {
		class, found := d.nextClass()
		if !found {
			break
		}
		if r := d.take(class); r != nil {
			d.send(r, class)
			return r
		}
		if class == apiwrite.ClassStart {
			vain++
			if vain > maxPlannedAtOnce {
				d.lookAgain(now)
				break
			}
		}
	}
	return nil
}

// Waiting counts the units and Events that wait to be written.
func (d *Queue) Waiting() int {
	n := len(d.queued) + d.events.len() + d.unplanned.len()
	for _, worker := range d.workers {
		n += worker.Waiting()
	}
	return n
}

func (d *Queue) enqueue(key events.UID, l flow, class apiwrite.Class) {
	if have, queued := d.queued[key]; !queued || class < have.class || (class == have.class && l.step.overtakes(have.step)) {
		d.queued[key] = position{class, l.step}
		d.queues[class].push(l, key)
	}
}

func (d *Queue) enqueueFor(key events.UID, w *apiwrite.Write, class apiwrite.Class) {
	l := d.flowOf(key, w)
	if class > w.Class {
		l.step = l.step.retry()
	}
	d.enqueue(key, l, class)
}

// take returns the write of a class's first unit, if it still has one there.
func (d *Queue) take(class apiwrite.Class) *Request {
	if class == apiwrite.ClassEvent && d.events.len() > 0 {
		// Events that are sent once take turns with the units.
		d.eventsTurn = !d.eventsTurn
		if d.eventsTurn || d.queues[class].len() == 0 {
			return d.takeEvent()
		}
	}
	key := d.queues[class].pop()
	if have, queued := d.queued[key]; !queued || have.class != class {
		return nil
	}
	delete(d.queued, key)
	w, now := d.due(key)
	switch {
	case w == nil || d.busyKeys[key]:
		return nil
	case now > class:
		d.enqueueFor(key, w, now)
		return nil
	}
	if waiting, busy := d.busyObjects[w.Target]; busy {
		d.busyObjects[w.Target] = append(waiting, key)
		return nil
	}
	return &Request{Write: w, Key: key, from: d.planner.Cache.Get(w.Target)}
}
