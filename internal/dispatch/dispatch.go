// Package dispatch chooses which of the planned writes to send next, and when
// to try a failed one again. It does no I/O and reads no clock.
//
// The caller evolves the state and then calls Changed; feeds watches to Watched
// and Listed; sends what Next returns; and reports each outcome to Done. A unit
// is planned again just before its write is sent, so writes that had to wait
// are coalesced.
package dispatch

import (
	"maps"
	"slices"
	"strconv"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/plan"
)

const (
	// maxInFlight hides the API server's latency without flooding it.
	maxInFlight = 32
	// maxBackground keeps the API server free for starts and stops.
	maxBackground = 8
	// maxEvents bounds the Events that wait. Beyond it the oldest are dropped;
	// the conditions say all that they do.
	maxEvents = 20_000
)

// turns gives each class a share of the writes while earlier ones have work:
// one in this many.
var turns = [plan.Classes]int{plan.ClassWorkload: 32, plan.ClassQueue: 64, plan.ClassEvent: 64}

// Dispatcher holds the writes that wait, and those in flight.
type Dispatcher struct {
	planner plan.Planner
	dirty   map[events.UID]struct{}
	queues  [plan.Classes]fifo[events.UID]
	queued  map[events.UID]plan.Class
	passed  [plan.Classes]int // writes sent since each class's last
	events  fifo[plan.Event]

	busyUnits            map[events.UID]bool
	busyObjects          map[plan.Ref][]events.UID // the units that wait for each
	inFlight, background int

	attempts   map[attemptKey]*attempt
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
	s.TakeChanges()
	for uid := range s.Objects {
		d.touch(uid)
	}
	return d
}

func newDispatcher(s *ledger.State, cache *plan.Cache) *Dispatcher {
	d := &Dispatcher{
		dirty: map[events.UID]struct{}{}, queued: map[events.UID]plan.Class{},
		busyUnits: map[events.UID]bool{}, busyObjects: map[plan.Ref][]events.UID{},
		attempts: map[attemptKey]*attempt{}, rewording: map[crowd]*pace{}, wakes: map[events.UID]events.Time{},
	}
	d.planner = plan.Planner{State: s, Live: cache, Failure: d.failure, Wake: d.wakeAt}
	return d
}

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
	background bool
}

// Next returns the next write to send, or nil if there is none for now. The
// state must be synced, and the cache must have listed every kind.
func (d *Dispatcher) Next(now events.Time) *Request {
	d.planner.Now = now
	if d.home == nil {
		for _, unit := range d.planner.Lead() {
			d.touch(unit)
		}
	}
	d.ring(now)
	d.classify()
	for d.inFlight < maxInFlight {
		class, found := d.turn()
		if !found {
			break
		}
		if r := d.take(class); r != nil {
			d.send(r, class)
			return r
		}
	}
	for _, worker := range d.connected() {
		if r := worker.Next(now); r != nil {
			return r
		}
	}
	return nil
}

// Waiting counts the units and Events that wait to be written.
func (d *Dispatcher) Waiting() int {
	n := len(d.queued) + d.events.len()
	for _, worker := range d.workers {
		n += worker.Waiting()
	}
	return n
}

// classify queues each changed unit by its next write, in order of arrival.
func (d *Dispatcher) classify() {
	for _, uid := range d.planner.Live.TakeChangedCrews() {
		d.touch(uid)
	}
	if len(d.dirty) == 0 {
		return
	}
	if d.home != nil {
		d.classifySites()
		return
	}
	units := map[uint64]events.UID{}
	var guests, changed []events.UID
	for uid := range d.dirty {
		if d.planner.IsGuest(uid) {
			guests = append(guests, uid)
		}
		unit := d.planner.Unit(uid)
		if d.planner.Forget(unit); d.planner.State.Objects[unit] != nil {
			units[d.planner.State.Objects[unit].Arrival] = unit
		}
	}
	d.dirty = map[events.UID]struct{}{}
	for _, arrival := range slices.Sorted(maps.Keys(units)) {
		changed = append(changed, units[arrival])
		d.consider(units[arrival])
		d.touchSites(d.planner.State.Objects[units[arrival]].Entry)
		for _, pod := range d.planner.Pods(units[arrival]) {
			if class, queued := d.queued[pod]; !queued || class != plan.ClassStart {
				d.consider(pod)
			}
		}
	}
	slices.Sort(guests)
	for _, pod := range append(d.planner.Guests(changed), guests...) {
		d.consider(pod)
	}
}

func (d *Dispatcher) consider(unit events.UID) {
	if d.busyUnits[unit] {
		return
	}
	if w, class := d.due(unit); w != nil {
		d.enqueue(unit, class)
	}
}

func (d *Dispatcher) enqueue(unit events.UID, class plan.Class) {
	if have, queued := d.queued[unit]; !queued || class < have {
		d.queued[unit] = class
		d.queues[class].push(unit)
	}
}

// turn picks the class to send from.
func (d *Dispatcher) turn() (pick plan.Class, found bool) {
	for class := range plan.Classes {
		waiting := d.queues[class].len() > 0 || (class == plan.ClassEvent && d.events.len() > 0)
		if !waiting || (class != plan.ClassStart && d.background >= maxBackground) {
			continue
		}
		if !found {
			pick, found = class, true
		} else if d.passed[class] >= turns[class] {
			return class, true
		}
	}
	return pick, found
}

// take returns the write of a class's first unit, if it still has one there.
func (d *Dispatcher) take(class plan.Class) *Request {
	if class == plan.ClassEvent && d.events.len() > 0 {
		// Events that are sent once take turns with the units.
		if d.eventsTurn = !d.eventsTurn; d.eventsTurn || d.queues[class].len() == 0 {
			return d.takeEvent()
		}
	}
	unit := d.queues[class].pop()
	if have, queued := d.queued[unit]; !queued || have != class {
		return nil
	}
	delete(d.queued, unit)
	w, now := d.due(unit)
	switch {
	case w == nil || d.busyUnits[unit]:
		return nil
	case now > class:
		d.enqueue(unit, now)
		return nil
	}
	if waiting, busy := d.busyObjects[w.Target]; busy {
		d.busyObjects[w.Target] = append(waiting, unit)
		return nil
	}
	return &Request{Write: w, Unit: unit, from: d.planner.Live.Get(w.Target)}
}

func (d *Dispatcher) takeEvent() *Request {
	now := d.planner.Now
	d.lastEvent = max(d.lastEvent+1, int64(now)*1e6)
	object := d.events.pop().Object(now, strconv.FormatInt(d.lastEvent, 16))
	return &Request{Write: &plan.Write{
		Class: plan.ClassEvent, Purpose: plan.ForEvent, Doing: "record an Event", Verb: plan.Create,
		Target: plan.Ref{Kind: plan.KindEvent, Namespace: object.Namespace, Name: object.Name}, Body: object,
	}}
}

func (d *Dispatcher) send(r *Request, class plan.Class) {
	for c := range d.passed {
		d.passed[c]++
	}
	d.passed[class] = 0
	r.Worker, r.sender = d.planner.Worker, d
	d.inFlight++
	if r.background = class != plan.ClassStart; r.background {
		d.background++
	}
	if r.Unit != "" {
		d.busyUnits[r.Unit], d.busyObjects[r.Target] = true, nil
	}
}

func (d *Dispatcher) record(list []plan.Event) {
	for _, e := range list {
		if d.events.len() >= maxEvents {
			d.events.pop()
			d.DroppedEvents++
		}
		d.events.push(e)
	}
}

type fifo[T any] struct{ items []T }

func (q *fifo[T]) len() int { return len(q.items) }
func (q *fifo[T]) push(v T) { q.items = append(q.items, v) }

func (q *fifo[T]) pop() T {
	var zero T
	v := q.items[0]
	q.items[0], q.items = zero, q.items[1:]
	return v
}
