package compare

import (
	"cmp"
	"maps"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
)

// idleness is why a Workload's quota does no work.
type idleness int

const (
	atWork idleness = iota
	afterEnd
	unstarted
	evicted
)

// overdue is for how long each may last before it counts. A victim's pods may take a while to stop.
var overdue = [...]events.Duration{afterEnd: patience, unstarted: patience, evicted: events.Minute}

// holders follows the Workloads that hold quota, and on which nothing runs.
type holders struct {
	open  map[events.WorkloadID]*holding
	costs [len(overdue)]tally

	// freedIn has, by the keys of the trees in which freedCycle has freed quota, when the job ended that had it.
	freedCycle uint64
	freedIn    map[string]events.Time
	// gaps has, for a Workload that is about to start, when the job ended whose quota it has got.
	gaps    map[events.WorkloadID]events.Time
	between lengths
}

type holding struct {
	span
	why idleness
}

func idlenessOf(s *ledger.State, w *ledger.Workload) idleness {
	switch {
	case w == nil || !w.Charged() || w.JobUID == "":
	case w.Job == nil || (w.Job.Job.Outcome != "" && !w.Lingers()):
		return afterEnd
	case w.Evicted().True && w.Eviction().Reason == events.EvictedPreempted:
		return evicted
	case w.ShouldRun() && !w.Job.Job.Delegated && !s.Started(w, w.Job.Job):
		return unstarted
	}
	return atWork
}

func (c *Comparer) followHolder(s *ledger.State, id events.WorkloadID) {
	w, old := s.Workloads[id], c.holders.open[id]
	why := idlenessOf(s, w)
	if old != nil && old.why != why {
		c.countHolding(old, false)
		delete(c.holders.open, id)
	}
	if why != atWork && c.holders.open[id] == nil {
		c.holders.open[id] = &holding{c.span(s, w), why}
	}
	switch freedAt := c.gaps[id]; {
	case freedAt == 0:
	case w == nil || !w.KeepsQuota():
		delete(c.gaps, id)
	case w.ShouldRun() && why == atWork:
		c.between.add(c.span(s, w), c.now.Sub(freedAt))
		delete(c.gaps, id)
	}
}

func (c *Comparer) countHolding(h *holding, lasts bool) {
	if length := c.now.Sub(h.since); length >= overdue[h.why] {
		c.costs[h.why].add(h.span, length, lasts)
	}
}

func (c *Comparer) endHoldings() {
	for _, id := range slices.Sorted(maps.Keys(c.holders.open)) {
		c.countHolding(c.holders.open[id], true)
	}
	clear(c.holders.open)
	clear(c.gaps)
}

// noteEnd takes a Workload that is about to give up its quota for good.
func (c *Comparer) noteEnd(s *ledger.State, w *ledger.Workload) {
	cq, _ := w.Usage()
	if !w.ShouldRun() || cq == nil {
		return
	}
	if c.freedCycle != s.Cycle {
		c.freedCycle, c.freedIn = s.Cycle, map[string]events.Time{}
	}
	c.freedIn[cq.Root.Key()] = c.now
	if h := c.holders.open[w.ID]; h != nil && h.why == afterEnd {
		c.freedIn[cq.Root.Key()] = h.since
	}
}

// freedNow returns when a job ended whose quota this cycle has freed in the tree of a Workload that was waiting then, or 0.
func (c *Comparer) freedNow(s *ledger.State, w *ledger.Workload) events.Time {
	at := c.freedIn[w.Queue.ClusterQueue.Root.Key()]
	if c.freedCycle != s.Cycle || w.QueuedAt.Add(-s.Stepped) > at {
		return 0
	}
	return at
}

// beginGap takes a Workload that is about to get quota.
func (c *Comparer) beginGap(s *ledger.State, w *ledger.Workload) {
	var earlier events.Time
	if open := c.waits.open[w.Bucket]; open != nil && open.head == w.ID {
		earlier = open.freedAt
	}
	if at := cmp.Or(earlier, c.freedNow(s, w)); at != 0 {
		c.gaps[w.ID] = at
	}
}
