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
	// backSince is the state's as of that cycle. It changes when ingest starts again.
	backSince events.Time
	// vouched is now, or the time of the cycle before if nothing has changed since. Such a cycle may precede ingest's start.
	vouched events.Time

	history
	differences
	waits
	holders
}

// New returns a Comparer that has seen nothing.
func New() *Comparer {
	return &Comparer{
		report:  Report{DifferenceCounts: map[Kind]int{}, IntendedCounts: map[Intent]int{}, Differences: []Difference{}},
		history: newHistory(),
		waits:   waits{open: map[*ledger.Bucket]*wait{}},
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
	if !c.following || !s.Config.Observing || s.BackSince != c.backSince || w == nil {
		return
	}
	c.now = s.Steady()
	switch {
	case d.Reserve != nil:
		c.compareAdmission(s, w, d.Reserve)
		c.beginGap(s, w)
		c.served[w.Queue.ClusterQueue.Name] = c.now
	case d.Evict != nil && s.Workloads[d.Evict.By] != nil:
		c.comparePreemption(s, w, s.Workloads[d.Evict.By])
		c.preemptors[d.Evict.By] = cmp.Or(c.preemptors[d.Evict.By], c.now)
	case d.Wait != nil:
		c.noteWait(w.Bucket)
		if w.Bucket != nil && !awaitsKueue(w.Bucket.Wait) {
			c.unblocked[w.Bucket] = c.now
		}
	case d.Finish != nil || d.Discard != nil:
		c.noteEnd(s, w)
	}
	c.touch(w)
}

// End takes the state after a cycle, and its changes.
func (c *Comparer) End(s *ledger.State) {
	changes := s.TakeChanges()
	if c.following && s.BackSince != c.backSince {
		c.now = c.vouched
		c.stop()
	}
	if !s.Config.Observing || !s.Synced() {
		c.stop()
		return
	}
	c.backSince, c.vouched = s.BackSince, c.now
	if !c.following || changes == nil || len(changes.Objects) > 0 {
		c.vouched = s.Steady()
	}
	c.now, c.report.From, c.report.Until = s.Steady(), cmp.Or(c.report.From, s.Now), s.Now
	changed := slices.Collect(maps.Keys(s.Workloads))
	if c.following && changes != nil {
		changed = slices.Collect(maps.Keys(changes.Workloads))
		for uid := range changes.Objects {
			o := s.Objects[uid]
			if o != nil && o.Bound != nil {
				changed = append(changed, o.Bound.ID)
			}
			c.touchedAll = c.touchedAll || o == nil || (o.Workload == nil && o.Job == nil)
		}
	} else {
		for _, w := range s.Workloads {
			c.noteWait(w.Bucket)
		}
		c.touchedAll = true
	}
	slices.Sort(changed)
	for _, id := range slices.Compact(changed) {
		c.followHolder(s, id)
	}
	c.followWaits(s)
	c.remember(s)
	c.confirmDifferences(s)
	c.following = true
}

// stop ends all that is being timed, at the last cycle that knew the cluster.
func (c *Comparer) stop() {
	c.endWaits()
	c.endHoldings()
	c.excuse(func(*unconfirmed) bool { return true })
	c.following, c.history = false, newHistory()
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
	if d.Intended != "" {
		c.report.IntendedCounts[d.Intended]++
	}
	if len(c.report.Differences) < maxDifferences {
		c.report.Differences = append(c.report.Differences, d)
	}
}
