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
		if err := answer.MayRead(v, q.Namespace); err != nil {
			yield(Entry{}, err)
			return
		}
		s := &selection{fold: fold.New(), viewer: v, request: q, known: map[events.WorkloadID]bool{}}
		records := records
		if !q.Follow {
			records = s.fold.Ahead(records)
		}
		for record, err := range records {
			var entries []Entry
			if err == nil && record.Seq == 0 {
				entries = []Entry{{}}
			} else if err == nil {
				entries, err = s.take(record)
			}
			if err != nil {
				yield(Entry{}, err)
				return
			}
			for _, entry := range entries {
				if !yield(entry, nil) {
					return
				}
			}
			// A clock that was ahead may be set back, so a time ends only the wait for more.
			if (q.Follow || q.Until.Sequence != 0) && q.Until.Before(query.Moment{Time: s.fold.State.Now, Sequence: s.fold.At.Seq + 1}) {
				return
			}
		}
	}
}

type selection struct {
	fold    *fold.Fold
	viewer  query.Viewer
	request query.Request
	entries []Entry
	// known has the Workloads of the job that is asked for, which outlast it.
	known map[events.WorkloadID]bool
}

// take returns entries that are good until its next call.
func (s *selection) take(record store.Record) (entries []Entry, err error) {
	entries = s.entries[:0]
	_, err = Watch(s.fold, record, func(cycle *events.Cycle, d *events.Decision) {
		at := query.Moment{Time: cycle.Now, Sequence: record.Seq}
		if s.wants(d) && !s.request.Since.After(at) && !s.request.Until.Before(at) {
			told := explain.Visibility(s.viewer.Sees).Decision(s.fold.State, d)
			entries = append(entries, Entry{record.Seq, cycle.Number, cycle.Now, told.Action, told.Subject, told.Detail, d})
		}
	})
	s.entries = entries
	return entries, err
}

func (s *selection) wants(d *events.Decision) bool {
	state, q := s.fold.State, &s.request
	if s.viewer.All && q.Namespace+q.Kind+q.Name+q.ClusterQueue+q.LocalQueue == "" {
		return true
	}
	var about *ledger.Object
	switch w := state.Workloads[d.Workload]; {
	case w != nil:
		wanted := s.viewer.Sees(w.Namespace) && (s.known[w.ID] || answer.Selects(q, w) || (d.Wait != nil && s.inLine(w.Bucket)))
		s.know(w.ID, wanted && d.Wait == nil)
		if d.Close != nil {
			delete(s.known, w.ID)
		}
		return wanted
	case d.Hold != nil:
		about = state.Objects[d.Hold.Job]
	case d.Sample != nil:
		about = state.Objects[d.Sample.LocalQueue]
	case d.Open != nil:
		about = state.Objects[d.Open.Job+d.Open.Object]
	}
	wanted := about != nil && s.viewer.Sees(about.Namespace) && answer.SelectsObject(q, state, about)
	s.know(d.Workload, wanted && d.Open != nil)
	return wanted
}

func (s *selection) know(id events.WorkloadID, wanted bool) {
	if wanted && s.request.Name != "" {
		s.known[id] = true
	}
}

// inLine reports whether the job that is asked for shares a line's reason.
func (s *selection) inLine(line *ledger.Bucket) bool {
	for id := range s.known {
		if w := s.fold.State.Workloads[id]; w != nil && w.Bucket == line {
			return true
		}
	}
	return false
}
