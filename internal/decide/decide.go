// Package decide runs one cycle of the scheduler.
//
// Equal state and time give equal decisions, on any machine. They are applied
// to the state as they are made, but they are only proposals until the log
// acknowledges them: act on none before that, and if the publish fails, discard
// the state and follow the log again.
//
// This package chooses what to look at next. The rules are in those below it:
//
//   - lifecycle: what happens to one Workload next, such as after an eviction
//   - admit: who gets quota, and in which flavors
//   - preempt: choosing victims
//   - topology: placing pods on nodes
//   - fairshare: the past usage of LocalQueues, for admission fair sharing
//   - budget: when a ClusterQueue's budget is read
//   - clock: the time that a cycle is asides
package decide

import (
	"fmt"
	"math"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide/admit"
	"github.com/docket-queue/docket/internal/decide/budget"
	"github.com/docket-queue/docket/internal/decide/fairshare"
	"github.com/docket-queue/docket/internal/decide/lifecycle"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// Policy is the version of these rules. Raise it with any change that could
// decide differently, since verify compares only the cycles of its own version.
const Policy = 2

// Decider decides for one state. What it remembers between cycles only saves
// work: a new one decides the same.
type Decider struct {
	state *ledger.State
	lists worklists
	// Timeouts that punish silence run on ingest's watermark, and all others on the cycle's time.
	timers, watermarkTimers timers[events.WorkloadID]
	samples                 timers[events.UID]
	readings                timers[string]      // of budgets, by ClusterQueue
	treeTimers              timers[*quota.Node] // by their roots
	backlog                 bool                // the last cycle was full
	asides                  []events.Decision   // see SetAside

	// Unshown means that nobody reads a status, as in an imagined cluster. A budget is then read only when that has an effect.
	Unshown bool
	// Watch, if set, sees each decision just before it is applied.
	Watch func(*events.Decision)
	// Contain, if set, is told of each step that fails, whose subject is then set
	// aside. Otherwise the failure is a panic.
	Contain func(*Failure)
}

// New returns a Decider that will look at everything once. It becomes the state's
// Listener, so any earlier Decider of that state must no longer be used.
func New(s *ledger.State) *Decider {
	d := &Decider{
		state:           s,
		timers:          newTimers[events.WorkloadID](),
		watermarkTimers: newTimers[events.WorkloadID](),
		samples:         newTimers[events.UID](),
		readings:        newTimers[string](),
		treeTimers:      newTimers[*quota.Node](),
	}
	s.Listener = &d.lists
	changes := s.Changes
	s.Changes = nil // looking changes nothing, so nothing has to be stored again
	s.MarkAllDirty()
	s.Changes = changes
	return d
}

// Result is a cycle, and when to run the next if no fact comes first.
type Result struct {
	Cycle events.Cycle
	// More means that work is left, and the next cycle is due at once.
	More bool
	// Wake is when the next cycle is due, or 0.
	Wake events.Time
	// Watermark is when ingest should be asked for a watermark, or 0.
	Watermark events.Time
}

// Cycle decides, asides that the state has every fact up to sequence through.
func (d *Decider) Cycle(now events.Time, through uint64) Result {
	return d.CycleAt(now, nil, through)
}

// CycleAt is Cycle for a time that comes with a correction, which may be nil.
func (d *Decider) CycleAt(now events.Time, set *events.Clock, through uint64) Result {
	s := d.state
	s.SetClock(set, now)
	s.Begin(now, Policy)
	if set != nil && set.Compared { // deadlines of all kinds have waited among these
		d.watermarkTimers.fire(math.MaxInt64, d.wake)
	}
	c := &cycle{state: s, watch: d.Watch}
	if d.backlog {
		c.decisions = make([]events.Decision, 0, maxDecisions+8)
	}
	var result Result
	if s.Synced() {
		c.readopt()
		d.fireTimers()
		trees := turns{state: s, lists: &d.lists, timers: &d.treeTimers, spent: map[*quota.Node]bool{}}
		for d.steps(c, &trees) {
			continue
		}
		c.continueAdopting()
		result.More = trees.end() || c.Full()
		result.Wake = earliest(d.timers.next(), earliest(d.samples.next(), d.treeTimers.next()))
		result.Wake = earliest(result.Wake, earliest(s.NextDue(), d.readings.next()))
		if next := s.NextReservationTime(); next > s.Now {
			result.Wake = earliest(result.Wake, next)
		}
		if s.Config.Observing { // so that the log shows for how long Kueue has done nothing
			result.Wake = earliest(result.Wake, s.Now.Add(events.Minute))
		}
		result.Watermark = earliest(d.watermarkTimers.next(), s.NextQueueTimeout())
		if result.Watermark != 0 && result.Watermark <= s.Watermark { // ingest's clock is ahead of ours
			result.Wake = earliest(result.Wake, result.Watermark)
			result.Watermark = 0
		}
		if s.Doubted != 0 {
			result.Watermark = s.Now
		}
	}
	d.backlog = c.Full()
	if len(c.decisions) == 0 {
		c.decisions = nil // an empty list would be encoded otherwise than a new Decider's
	}
	result.Cycle = events.Cycle{
		Number:    s.Cycle,
		Through:   through,
		Now:       s.Now,
		Clock:     set,
		Policy:    Policy,
		Decisions: c.decisions,
		Format:    s.Format,
	}
	result.Cycle.Format = result.Cycle.Needs()
	s.End(&result.Cycle)
	return result
}

func (d *Decider) wake(id events.WorkloadID) {
	if w := d.state.Workloads[id]; w != nil {
		d.lists.WorkloadChanged(w)
	}
}

func (d *Decider) fireTimers() {
	s := d.state
	d.timers.fire(s.Now, d.wake)
	d.watermarkTimers.fire(min(s.Now, s.Watermark), d.wake)
	d.samples.fire(s.Now, func(uid events.UID) {
		if o := s.Objects[uid]; o != nil {
			d.lists.LocalQueueChanged(o)
		}
	})
	d.readings.fire(s.Now, d.lists.BudgetChanged)
	d.treeTimers.fire(s.Now, func(root *quota.Node) {
		// A root that is gone must not displace a new one of its name.
		if !d.lists.trees.has(root.Key()) {
			d.lists.TreeChanged(root)
		}
	})
}

// step looks at the first thing on the worklists, and reports whether there was
// one. Always taking the lowest key makes the decisions independent of how much
// else was listed. Queues come last, so that all who have arrived can compete.
func (d *Decider) step(c *cycle, trees *turns) bool {
	switch {
	case len(d.asides) > 0:
		d.takeAside(c)
	case d.lists.objects.len() > 0:
		d.introduce(c, d.lists.objects.pop())
	case d.lists.workloads.len() > 0:
		d.advance(c, d.lists.workloads.pop())
	case d.lists.localQueues.len() > 0:
		d.sample(c, d.lists.localQueues.pop())
	case d.lists.budgets.len() > 0:
		d.readBudget(c, d.lists.budgets.pop())
	case trees.left():
		trees.take(c)
	default:
		return false
	}
	return true
}

func (d *Decider) introduce(c *cycle, o *ledger.Object) {
	if d.state.Objects[o.UID] != o || o.Bound != nil || o.Aside != "" {
		return
	}
	c.subject.object = o
	for _, decision := range lifecycle.Introduce(d.state, o) {
		c.Decide(decision)
		c.midDecision = true // they belong together
	}
}

func (d *Decider) advance(c *cycle, w *ledger.Workload) {
	var next lifecycle.Next
	if d.state.Workloads[w.ID] == w && w.Aside() == "" {
		c.Consider(w)
		next = lifecycle.Advance(d.state, w)
	}
	d.timers.set(w.ID, next.Wake)
	d.watermarkTimers.set(w.ID, next.Watermark)
	// Only an observer reserves here, after Kueue. That counts against the LocalQueue as any admission does.
	if next.Decision != nil && next.Decision.Reserve != nil && w.Queue.Object != nil {
		if sample := fairshare.Entry(d.state, w.Queue, next.Decision.Reserve); sample != nil {
			c.Decide(*sample)
		}
	}
	if next.Decision != nil {
		c.Decide(*next.Decision)
		if next.Decision.Workload != w.ID { // a step of another may have made way for one of its own
			d.lists.WorkloadChanged(w)
		}
	}
}

func (d *Decider) sample(c *cycle, lq *ledger.Object) {
	var decision *events.Decision
	var wake events.Time
	if d.state.Objects[lq.UID] == lq && lq.Aside == "" {
		c.subject.object = lq
		decision, wake = fairshare.Periodic(d.state, lq)
	}
	d.samples.set(lq.UID, wake)
	if decision != nil {
		c.Decide(*decision)
	}
}

func (d *Decider) readBudget(c *cycle, queue string) {
	if cq := d.state.ClusterQueues[queue]; cq != nil && cq.Object != nil {
		if cq.Object.Aside != "" {
			return
		}
		c.subject.object = cq.Object
	}
	reading, wake := budget.Review(d.state, queue, !d.Unshown)
	d.readings.set(queue, wake)
	if reading != nil {
		c.Decide(events.Decision{Budget: reading})
	}
}

func earliest(a, b events.Time) events.Time {
	if a == 0 || (b != 0 && b < a) {
		return b
	}
	return a
}

const (
	// maxDecisions keeps a cycle to a few milliseconds, so that the first of a
	// large backlog are started while the rest are decided.
	maxDecisions = 4096
	// maxBytes leaves room, within a message of 1 MiB, for the step that
	// crosses it: a claim with its topology assignments, its victims and their first evictions.
	maxBytes = 384 << 10
)

// cycle collects decisions. What does not fit stays on the worklists.
type cycle struct {
	state     *ledger.State
	decisions []events.Decision
	bytes     int
	watch     func(*events.Decision)
	// The first measured decisions take so many encoded bytes.
	measured, encoded int

	subject     subject
	midDecision bool // the state is of no use if the step fails now
}

// Decide records a decision and evolves the state by it.
func (c *cycle) Decide(d events.Decision) {
	c.decisions = append(c.decisions, d)
	kept := &c.decisions[len(c.decisions)-1]
	clip(kept)
	size := admit.Size(kept)
	if !c.fits(size) {
		c.decisions = c.decisions[:len(c.decisions)-1]
		panic(errTooLarge)
	}
	midDecision := c.midDecision
	c.midDecision = true
	if c.watch != nil {
		c.watch(kept)
	}
	if err := c.state.Apply(kept); err != nil {
		panic(fmt.Sprintf("decide made a decision that evolve refuses: %v", err))
	}
	c.bytes += size
	c.midDecision = midDecision
}

// Used is in hundredths of whichever limit is nearer.
func (c *cycle) Used() int { return max(100*len(c.decisions)/maxDecisions, 100*c.bytes/maxBytes) }

// Full reports whether the cycle should end.
func (c *cycle) Full() bool { return len(c.decisions) >= maxDecisions || c.bytes >= maxBytes }
