package replay

import (
	"iter"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/log/fold"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/internal/query/answer"
	"github.com/docket-queue/docket/store"
)

// Select yields the decisions that a request asks for and a viewer may see. For
// a zero Record it yields a zero Entry, which says that the next may take a while.
// An error is the last thing it yields.
func Select(records iter.Seq2[store.Record, error], v query.Viewer, q query.Request) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		if err := v.MayAskAbout(q.Namespace); err != nil {
			yield(Entry{}, err)
			return
		}
		f := fold.New()
		collector := NewCollector(f, v, q)
		records := records
		if !q.Follow {
			records = f.Ahead(records)
		}
		for record, err := range records {
			if err == nil && record.Seq != 0 {
				err = f.Take(record)
			}
			if err != nil {
				yield(Entry{}, err)
				return
			}
			entries := collector.Drain()
			if record.Seq == 0 {
				entries = []Entry{{}}
			}
			for _, entry := range entries {
				if !yield(entry, nil) {
					return
				}
			}
			// A clock that was ahead may be set back, so a time ends only the wait for more.
			mayEnd := q.Follow || q.Until.Sequence != 0
			if mayEnd && q.Until.Before(query.Moment{Time: f.State.Now, Sequence: f.At.Seq + 1}) {
				return
			}
		}
	}
}

// Collector words those decisions of a fold that a request asks for and a viewer may see.
type Collector struct {
	fold    *fold.Fold
	viewer  query.Viewer
	request query.Request
	cycle   *events.Cycle // the one being applied
	entries []Entry
	// known has the Workloads of the job that is asked for, which outlast it.
	known map[events.WorkloadID]bool
}

// NewCollector sets a fold's hooks to those of a new Collector.
func NewCollector(f *fold.Fold, v query.Viewer, q query.Request) *Collector {
	c := &Collector{fold: f, viewer: v, request: q, known: map[events.WorkloadID]bool{}}
	f.Hooks = fold.Hooks{
		BeforeCycle:    func(cycle *events.Cycle) { c.cycle = cycle },
		BeforeDecision: c.collect,
	}
	return c
}

// Drain returns the entries since its last call. They are valid until the fold takes another record.
func (c *Collector) Drain() []Entry {
	entries := c.entries
	c.entries = entries[:0]
	return entries
}

func (c *Collector) collect(d *events.Decision) {
	at := query.Moment{Time: c.cycle.Now, Sequence: c.fold.At.Seq}
	if !c.wants(d) || c.request.Since.After(at) || c.request.Until.Before(at) {
		return
	}
	told := explain.Visibility(c.viewer.Sees).Decision(c.fold.State, d)
	c.entries = append(c.entries, Entry{at.Sequence, c.cycle.Number, at.Time, told.Action, told.Subject, told.Detail, d})
}

func (c *Collector) wants(d *events.Decision) bool {
	state := c.fold.State
	q := &c.request
	unfiltered := q.Namespace+q.Kind+q.Name+q.ClusterQueue+q.LocalQueue == ""
	if c.viewer.All && unfiltered {
		return true
	}
	var about *ledger.Object
	w := state.Workloads[d.Workload]
	switch {
	case w != nil:
		wanted := c.viewer.Sees(w.Namespace) && c.selects(w, d)
		c.remember(w.ID, wanted && d.Wait == nil)
		if d.Close != nil {
			delete(c.known, w.ID)
		}
		return wanted
	case d.Budget != nil:
		return q.Namespace+q.Kind+q.Name+q.LocalQueue == "" && (q.ClusterQueue == "" || q.ClusterQueue == d.Budget.ClusterQueue)
	case d.Hold != nil:
		about = state.Objects[d.Hold.Job]
	case d.Sample != nil:
		about = state.Objects[d.Sample.LocalQueue]
	case d.Open != nil && state.Workloads[d.Open.Replaces] != nil:
		about = state.Workloads[d.Open.Replaces].Job
	case d.Open != nil:
		about = state.Objects[d.Open.Job+d.Open.Object]
	}
	wanted := about != nil && c.viewer.Sees(about.Namespace) && answer.SelectsObject(q, state, about)
	c.remember(d.Workload, wanted && d.Open != nil)
	return wanted
}

func (c *Collector) selects(w *ledger.Workload, d *events.Decision) bool {
	if c.known[w.ID] || answer.Selects(&c.request, w) {
		return true
	}
	return d.Wait != nil && c.inBucket(w.Bucket)
}

func (c *Collector) remember(id events.WorkloadID, wanted bool) {
	if wanted && c.request.Name != "" {
		c.known[id] = true
	}
}

// inBucket reports whether the job that is asked for shares a bucket's reason.
func (c *Collector) inBucket(bucket *ledger.Bucket) bool {
	for id := range c.known {
		if w := c.fold.State.Workloads[id]; w != nil && w.Bucket == bucket {
			return true
		}
	}
	return false
}
