package compare

import (
	"cmp"
	"maps"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/query/terminal"
)

// patience is for how long Kueue may leave a job waiting that it could serve. It goes by turns, and writes at a limited rate.
const patience = 5 * events.Second

// waits follows the buckets whose heads Docket would have served.
type waits struct {
	// open has nil for a bucket that is to be looked at.
	open   map[*ledger.Bucket]*wait
	unused tally
}

// wait lasts while one head could be served in one way.
type wait struct {
	head  events.WorkloadID
	cause events.Cause
	tree  string
	since events.Time
	// lead is nil unless it counts. The heads of a tree could each be served, but mostly not all of them.
	lead *span
	diff Difference
	// freedAt is when the job ended whose quota it could have, or 0.
	freedAt events.Time
}

func (c *Comparer) noteWait(b *ledger.Bucket) {
	if _, known := c.waits.open[b]; b != nil && !known {
		c.waits.open[b] = nil
	}
}

func (c *Comparer) followWaits(s *ledger.State) {
	var ended []*wait
	for b, old := range c.waits.open {
		var head *ledger.Workload
		if b.Wait != nil && len(b.Members()) > 0 && (b.Wait.Cause == events.WaitKueueAdmits || b.Wait.Cause == events.WaitKueuePreempts) {
			head = b.Head().Workload
		}
		if old != nil && head != nil && old.head == head.ID && old.cause == b.Wait.Cause {
			continue
		}
		if old != nil {
			ended = append(ended, old)
		}
		delete(c.waits.open, b)
		if head != nil {
			c.waits.open[b] = c.beginWait(s, head, b.Wait.Cause)
		}
	}
	c.countWaits(ended, false)
}

func (c *Comparer) beginWait(s *ledger.State, head *ledger.Workload, cause events.Cause) *wait {
	tree := head.Queue.ClusterQueue.Root.Key()
	return &wait{head: head.ID, cause: cause, tree: tree, since: c.now, freedAt: c.freedNow(s, head)}
}

// chooseLeads has one wait of a tree count for each cause: that of the head that Docket prefers, unless one counts already.
func (c *Comparer) chooseLeads(s *ledger.State, steps []step) {
	led := map[events.Cause]bool{}
	for _, step := range steps {
		if w := c.waits.open[step.bucket]; w != nil && w.lead != nil {
			led[w.cause] = true
		}
	}
	for _, step := range steps {
		w := c.waits.open[step.bucket]
		if w == nil || led[w.cause] {
			continue
		}
		led[w.cause], w.lead = true, new(c.span(s, step.Workload))
		w.diff = c.difference(s, NotAdmitted, step.Workload, "", "would have admitted it at once")
		if w.cause == events.WaitKueuePreempts {
			w.diff.Kind, w.diff.Docket = NotPreempted, "would have preempted for it at once"
		}
	}
}

func (c *Comparer) endWaits() {
	c.countWaits(slices.DeleteFunc(slices.Collect(maps.Values(c.waits.open)), func(w *wait) bool { return w == nil }), true)
	clear(c.waits.open)
}

func (c *Comparer) countWaits(ended []*wait, lasts bool) {
	slices.SortFunc(ended, func(a, b *wait) int { return cmp.Or(cmp.Compare(a.since, b.since), cmp.Compare(a.head, b.head)) })
	for _, w := range ended {
		if w.lead == nil || c.now.Sub(w.lead.since) < patience {
			continue
		}
		length := c.now.Sub(w.lead.since)
		w.diff.Kueue = "left it waiting for " + terminal.Span(length)
		c.add(w.diff)
		if w.cause == events.WaitKueueAdmits {
			c.unused.add(*w.lead, length, lasts)
		}
	}
}
