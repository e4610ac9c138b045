// Package sandbox runs the scheduler's own rules on a cluster that is only imagined.
//
// Every job, of whatever kind, has a bare Workload as its stand-in, which does at
// once or on a timetable what a real one's controllers would: it gets ready, stops
// when evicted, and ends. Admission checks pass at once.
package sandbox

import (
	"cmp"
	"math"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide"
	"github.com/docket-queue/docket/internal/heap"
	"github.com/docket-queue/docket/internal/ledger"
)

// Forever is the run time of work that is not known to end.
const Forever = events.Duration(math.MaxInt64 / 4)

// Behavior say how a stand-in behaves each time it gets quota.
type Behavior struct {
	Runs      events.Duration
	ReadyIn   events.Duration
	GivesBack []Reclaim
	// Supposed is nil unless it stands for an elastic job.
	Supposed *ledger.Supposed
	// Outcome is how it ends after Runs. Empty means that it succeeds.
	Outcome events.FinishReason
}

// Reclaim is how many pods of each pod set are done, some time into a run.
type Reclaim struct {
	After events.Duration
	Pods  []int32
}

// World is a state, its scheduler and a clock.
type World struct {
	State *ledger.State
	// StopsIn is how long an evicted job keeps its quota.
	StopsIn events.Duration
	// Watch, if set, sees each decision just before it is applied.
	Watch func(*events.Decision)
	// Steps counts cycles and decisions, as a measure of the work done.
	Steps int
	// MaxSteps, if set, is where Settle gives up.
	MaxSteps int

	decider  *decide.Decider
	behavior map[events.UID]*Behavior
	shrunk   map[events.UID]*shrunk
	timers   timers
	released []*ledger.Workload // whose objects have yet to show that
	now      events.Time
	wake     events.Time // when the scheduler is due, or 0
	news     bool        // the scheduler has something to look at
}

// New returns an empty cluster.
func New(now events.Time) *World {
	s := ledger.New()
	s.Observe(&events.Fact{IngestStarted: &events.IngestStarted{Log: "supposed"}})
	return on(s, now)
}

func on(s *ledger.State, now events.Time) *World {
	s.Doubted, s.Gap = 0, 0 // no clock is wrong here
	s.Config.Observing = false
	w := &World{State: s, decider: decide.New(s), behavior: map[events.UID]*Behavior{}, now: now, news: true}
	w.decider.Unshown = true
	w.decider.Watch, w.shrunk = w.watch, map[events.UID]*shrunk{}
	return w
}

func (w *World) watch(d *events.Decision) {
	w.Steps++
	if w.Watch != nil {
		w.Watch(d)
	}
}

// Now returns the time.
func (w *World) Now() events.Time { return w.now }

func (w *World) observe(f events.Fact) {
	w.State.Observe(&f)
	w.news = true
}

// Configure replaces the configuration.
func (w *World) Configure(c events.Config) {
	c.Observing = false // there is no Kueue here
	w.observe(events.Fact{Config: &c})
}

// Put creates or replaces an object that is not work.
func (w *World) Put(o *events.Object) {
	w.observe(events.Fact{Object: unchecked(WithoutPlacedPods(o))})
}

// WithoutPlacedPods leaves the pods of queued work out of a node's load. Its stand-ins take their room, for as long as they run.
func WithoutPlacedPods(o *events.Object) *events.Object {
	if o.Load == nil || len(o.Load.PodSets) == 0 {
		return o
	}
	plain := *o
	plain.Load = &events.NodeLoad{Taken: o.Load.Taken}
	return &plain
}

func unchecked(o *events.Object) *events.Object {
	if o.ClusterQueue == nil || len(o.ClusterQueue.Checks) == 0 {
		return o
	}
	plain, spec := *o, *o.ClusterQueue
	spec.Checks, spec.ChecksLeftOut, plain.ClusterQueue = nil, true, &spec
	return &plain
}

// Delete deletes an object or a stand-in, if it exists.
func (w *World) Delete(uid events.UID) {
	delete(w.behavior, uid)
	w.forgetShrunk(uid)
	w.observe(events.Fact{Deleted: &events.Deleted{UID: uid}})
}

// Submit creates a stand-in. One whose status has a reservation keeps that.
func (w *World) Submit(o *events.Object, behavior *Behavior) {
	w.behavior[o.UID] = behavior
	w.observe(events.Fact{Object: o})
	if behavior != nil && behavior.Supposed != nil {
		w.State.Objects[o.UID].Supposed = behavior.Supposed
	}
}

// Edit changes a stand-in, if it exists.
func (w *World) Edit(uid events.UID, edit func(*events.Workload)) {
	if old := w.State.Objects[uid]; old != nil {
		o, workload := *old.Object, *old.Workload
		edit(&workload)
		w.keepShrunk(old, &workload)
		o.Workload = &workload
		w.observe(events.Fact{Object: &o})
	}
}

// Spent reports whether the World has stopped at MaxSteps, and so says nothing.
func (w *World) Spent() bool { return w.MaxSteps > 0 && w.Steps >= w.MaxSteps }

// Settle runs until nothing more happens at the present time.
func (w *World) Settle() {
	for !w.Spent() {
		for w.timers.items.Len() > 0 && w.timers.items.Top().at <= w.now {
			w.timers.items.Pop().do()
		}
		if !w.news {
			w.showReleases()
		}
		if !w.news && (w.wake == 0 || w.wake > w.now) {
			return
		}
		w.cycle()
	}
}

// Next returns when something happens next, or 0 if nothing will. Settle first.
func (w *World) Next() events.Time {
	if w.timers.items.Len() > 0 && (w.wake == 0 || w.timers.items.Top().at < w.wake) {
		return w.timers.items.Top().at
	}
	return w.wake
}

// RunUntil lets time pass. What is due at the end itself waits for the next
// Settle, so that it meets whatever else happens then.
func (w *World) RunUntil(end events.Time) {
	for w.now < end && !w.Spent() {
		w.Settle()
		w.now = w.Next()
		if w.now == 0 || w.now > end {
			w.now = end
		}
	}
}

func (w *World) cycle() {
	w.State.Observe(&events.Fact{Watermark: &events.Watermark{Time: w.now}})
	result := w.decider.Cycle(w.now, 0)
	w.Steps++
	w.news, w.wake = result.More, result.Wake
	if result.Watermark != 0 && result.Watermark < events.Time(Forever) && (w.wake == 0 || result.Watermark < w.wake) {
		w.wake = result.Watermark
	}
	for i := range result.Cycle.Decisions {
		w.react(&result.Cycle.Decisions[i])
		w.followShrink(&result.Cycle.Decisions[i])
	}
}

type timer struct {
	at    events.Time
	order int
	do    func()
}

// timers is a heap by time, and then by the order of entry.
type timers struct {
	items   heap.Heap[timer]
	entered int
}

func (a *timers) add(at events.Time, do func()) {
	if a.entered == 0 {
		a.items = heap.Of(nil, func(x, y timer) int { return cmp.Or(cmp.Compare(x.at, y.at), cmp.Compare(x.order, y.order)) })
	}
	a.entered++
	a.items.Push(timer{at, a.entered, do})
}
