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
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/plan"
)

// place is where a unit is queued.
type place struct {
	class plan.Class
	step  step
}

// Dispatcher holds the writes that wait, and those in flight.
type Dispatcher struct {
	planner plan.Planner
	dirty   map[events.UID]struct{}
	// unsifted are changed units that have yet to be planned.
	unsifted   lanes[events.UID]
	isUnsifted map[events.UID]struct{}
	sifted     int    // since Next last had nothing
	gathered   uint64 // the state's cycle when changes were last turned into units
	queues     [plan.Classes]lanes[events.UID]
	queued     map[events.UID]place
	shares     [plan.Classes]share
	events     lanes[plan.Event]

	window               window
	lastStart, again     events.Time
	busyUnits            map[events.UID]bool
	busyObjects          map[plan.Ref][]events.UID // the units that wait for each
	inFlight, background int

	attempts   map[attemptKey]*attempt
	slowed     map[attemptKey]*attempt // the attempts that hold queues to the pace of a load
	alarms     alarms
	wakes      map[events.UID]events.Time
	rewording  map[crowd]*pace
	lastEvent  int64
	eventsTurn bool
	stillDue   int // how many units were queued when a standby last planned them all again

	workers map[events.UID]*Dispatcher
	sites   map[events.WorkloadID][]events.UID // of the Workloads that workers have objects of
	home    *Dispatcher                        // nil unless it is a worker's

	// DroppedEvents counts the Events that were never sent.
	DroppedEvents int
}

// New returns a Dispatcher that will look at everything once.
func New(s *ledger.State, cache *plan.Cache) *Dispatcher {
	d := newDispatcher(s, cache)
	d.workers, d.sites, d.planner.Workers = map[events.UID]*Dispatcher{}, map[events.WorkloadID][]events.UID{}, map[events.UID]*plan.Planner{}
	d.gathered = s.Cycle
	s.TakeChanges()
	for uid := range s.Objects {
		d.touch(uid)
	}
	return d
}

func newDispatcher(s *ledger.State, cache *plan.Cache) *Dispatcher {
	d := &Dispatcher{
		dirty: map[events.UID]struct{}{}, isUnsifted: map[events.UID]struct{}{}, queued: map[events.UID]place{}, window: newWindow(),
		busyUnits: map[events.UID]bool{}, busyObjects: map[plan.Ref][]events.UID{},
		attempts: map[attemptKey]*attempt{}, slowed: map[attemptKey]*attempt{}, rewording: map[crowd]*pace{}, wakes: map[events.UID]events.Time{},
	}
	d.planner = plan.Planner{State: s, Live: cache, Failure: d.failure, Goes: d.goes, Wake: d.wakeAt}
	return d
}

// Sign sets the key for the records of starts.
func (d *Dispatcher) Sign(key jobs.Key) { d.planner.Key = key }

func (d *Dispatcher) touch(uid events.UID) { d.dirty[uid] = struct{}{} }

func (d *Dispatcher) touchLive(live *plan.Live) {
	for _, uid := range d.planner.Concerned(live) {
		d.touch(uid)
		d.tellHome(uid)
	}
	if live.Kind == events.KindWorkload && len(d.workers) > 0 {
		d.touchSite(plan.SiteOf(live.Object.GetNamespace(), live.Object.GetName()), false)
	}
}

// Watched takes a watch event.
func (d *Dispatcher) Watched(live *plan.Live, deleted bool) {
	if d.planner.Live.Watched(live, deleted) {
		d.touchLive(live)
	}
}

// Listed takes a consistent list of a kind.
func (d *Dispatcher) Listed(kind events.Kind, items []*plan.Live, resourceVersion string) {
	for _, live := range d.planner.Live.Listed(kind, items, resourceVersion) {
		d.touchLive(live)
	}
}

// Request is a write to send.
type Request struct {
	*plan.Write
	// Unit is empty for an Event that is sent only once.
	Unit events.UID
	// Worker is the UID of the MultiKueueCluster to send it to, or empty.
	Worker     events.UID
	sender     *Dispatcher
	from       *plan.Live // the target as the write expects it
	sent       events.Time
	round      int
	background bool
	filled     bool // it took one of the later half of the places that its class may have
}

// Next returns the next write to send, or nil if there is none for now. The
// state must be synced, and the cache must have listed every kind.
func (d *Dispatcher) Next(now events.Time) *Request {
	d.planner.Now, d.again = now, 0
	if d.home == nil {
		for _, unit := range d.planner.Lead() {
			d.touch(unit)
		}
	}
	d.ring(now)
	d.ease()
	d.classify()
	if r := d.first(now); r != nil {
		return r
	}
	for _, worker := range d.connected() {
		if r := worker.Next(now); r != nil {
			return r
		}
	}
	d.sifted = 0
	if d.unsifted.len() > 0 || (len(d.slowed) > 0 && !d.loaded()) {
		d.lookAgain(now)
	}
	return nil
}

// first returns the next write to this cluster. Expected starts may turn out to
// be none, as after a restart, so it plans only so many in vain.
func (d *Dispatcher) first(now events.Time) *Request {
	for vain := 0; d.inFlight < d.window.size; {
		class, found := d.turn()
		if !found {
			break
		}
		if r := d.take(class); r != nil {
			d.send(r, class)
			return r
		}
		if class == plan.ClassStart {
			vain++
			if vain > maxSifted {
				d.lookAgain(now)
				break
			}
		}
	}
	return nil
}

// Waiting counts the units and Events that wait to be written.
func (d *Dispatcher) Waiting() int {
	n := len(d.queued) + d.events.len() + d.unsifted.len()
	for _, worker := range d.workers {
		n += worker.Waiting()
	}
	return n
}

func (d *Dispatcher) enqueue(unit events.UID, l lane, class plan.Class) {
	if have, queued := d.queued[unit]; !queued || class < have.class || (class == have.class && l.step.overtakes(have.step)) {
		d.queued[unit] = place{class, l.step}
		d.queues[class].push(l, unit)
	}
}

func (d *Dispatcher) enqueueFor(unit events.UID, w *plan.Write, class plan.Class) {
	l := d.laneOf(unit, w)
	if class > w.Class {
		l.step = l.step.retry()
	}
	d.enqueue(unit, l, class)
}

// take returns the write of a class's first unit, if it still has one there.
func (d *Dispatcher) take(class plan.Class) *Request {
	if class == plan.ClassEvent && d.events.len() > 0 {
		// Events that are sent once take turns with the units.
		d.eventsTurn = !d.eventsTurn
		if d.eventsTurn || d.queues[class].len() == 0 {
			return d.takeEvent()
		}
	}
	unit := d.queues[class].pop()
	if have, queued := d.queued[unit]; !queued || have.class != class {
		return nil
	}
	delete(d.queued, unit)
	w, now := d.due(unit)
	switch {
	case w == nil || d.busyUnits[unit]:
		return nil
	case now > class:
		d.enqueueFor(unit, w, now)
		return nil
	}
	if waiting, busy := d.busyObjects[w.Target]; busy {
		d.busyObjects[w.Target] = append(waiting, unit)
		return nil
	}
	return &Request{Write: w, Unit: unit, from: d.planner.Live.Get(w.Target)}
}
