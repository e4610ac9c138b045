package compare

import (
	"cmp"
	"maps"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
)

// Comparer makes a Report. Show it each cycle before its decisions, each decision before it is applied, and the state after each cycle.
type Comparer struct {
	report Report
	// record is the sequence of the present cycle, rest its decisions that have yet to be shown, and now its steady time.
	record uint64
	rest   []events.Decision
	now    events.Time
	// following means that the last cycle was one of an observer that knew the cluster.
	following bool

	differences
	waits
	holders
}

// New returns a Comparer that has seen nothing.
func New() *Comparer {
	return &Comparer{
		report:  Report{DifferenceCounts: map[Kind]int{}, Differences: []Difference{}},
		waits:   waits{open: map[*ledger.Bucket]*wait{}, chargedUntil: map[string]events.Time{}},
		holders: holders{open: map[events.WorkloadID]*holding{}, gaps: map[events.WorkloadID]events.Time{}},
	}
}

// Observed reports whether any cycle so far was an observer's.
func (c *Comparer) Observed() bool { return c.report.From != 0 }

// Begin takes a cycle whose facts the state has.
func (c *Comparer) Begin(record uint64, cycle *events.Cycle) {
	c.record, c.rest = record, cycle.Decisions
}

// Decision takes the cycle's next decision.
func (c *Comparer) Decision(s *ledger.State, d *events.Decision) {
	c.rest = c.rest[min(1, len(c.rest)):]
	w := s.Workloads[d.Workload]
	if !c.following || !s.Config.Observing || w == nil {
		return
	}
	c.now = s.Steady()
	switch {
	case d.Reserve != nil:
		c.compareAdmission(s, w, d.Reserve)
		c.beginGap(s, w)
	case d.Evict != nil && s.Workloads[d.Evict.By] != nil:
		c.comparePreemption(s, w, s.Workloads[d.Evict.By])
	case d.Wait != nil:
		c.noteWait(w.Bucket)
	case d.Finish != nil || d.Discard != nil:
		c.noteEnd(s, w)
	}
}

// End takes the state after a cycle, and its changes.
func (c *Comparer) End(s *ledger.State) {
	changes := s.TakeChanges()
	if !s.Config.Observing || !s.Synced() {
		c.stop()
		return
	}
	c.now, c.report.From, c.report.Until = s.Steady(), cmp.Or(c.report.From, s.Now), s.Now
	changed := slices.Collect(maps.Keys(s.Workloads))
	if c.following && changes != nil {
		changed = slices.Collect(maps.Keys(changes.Workloads))
		for uid := range changes.Objects {
			if o := s.Objects[uid]; o != nil && o.Bound != nil {
				changed = append(changed, o.Bound.ID)
			}
		}
	} else {
		for _, w := range s.Workloads {
			c.noteWait(w.Bucket)
		}
	}
	slices.Sort(changed)
	for _, id := range slices.Compact(changed) {
		c.followHolder(s, id)
	}
	c.followWaits(s)
	c.confirmDifferences(s)
	c.following = true
}

// stop ends all that is being timed, at the last cycle that knew the cluster.
func (c *Comparer) stop() {
	c.endWaits()
	c.endHoldings()
	c.report.TooClose += len(c.unconfirmed)
	c.unconfirmed, c.following = nil, false
}

// Report ends the comparison.
func (c *Comparer) Report() Report {
	c.stop()
	slices.SortStableFunc(c.report.Differences, func(a, b Difference) int { return cmp.Compare(a.Record, b.Record) })
	c.report.Costs = Costs{
		Unused: c.unused.cost(), HeldAfterEnd: c.costs[afterEnd].cost(), NeverStarted: c.costs[unstarted].cost(),
		HungPreemptions: c.costs[evicted].cost(), BetweenJobs: c.between.gaps(),
	}
	return c.report
}

func (c *Comparer) add(d Difference) {
	c.report.DifferenceCounts[d.Kind]++
	if len(c.report.Differences) < maxDifferences {
		c.report.Differences = append(c.report.Differences, d)
	}
}
