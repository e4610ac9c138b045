package answer

import (
	"cmp"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/query"
)

// A search takes three steps, so that it holds up the scheduler only for the two that need its state:
// Matching, then Rank, which also takes the names from the log's past, and then Found for one page.

// Matching returns the jobs of the state that a text finds and the viewer may see, in no order.
func (r Reader) Matching(m *query.Matcher) (found []query.Ref) {
	for _, w := range r.State.Workloads {
		if w.Principal() == w && (w.Job != nil || w.Object != nil) && r.matches(m, w) {
			found = append(found, RefOf(w))
		}
	}
	for _, o := range r.State.Objects {
		if awaitsWorkload(o) && r.matchesJob(m, o) {
			found = append(found, refOfJob(o))
		}
	}
	return found
}

// matches is false for whatever the viewer may not see, as even a count would confirm a guess.
func (r Reader) matches(m *query.Matcher, w *ledger.Workload) bool {
	return (m.Matches(RefOf(w.Principal())) || m.MatchesWorkload(w.Namespace, w.Name)) && r.Viewer.Sees(w.Namespace)
}

func (r Reader) matchesJob(m *query.Matcher, job *ledger.Object) bool {
	return m.Matches(refOfJob(job)) && r.Viewer.Sees(job.Namespace)
}

func refOfJob(job *ledger.Object) query.Ref {
	return query.Ref{Kind: job.Kind, Namespace: job.Namespace, Name: job.Name}
}

// Rank drops repeats, and sorts jobs by name. Those whose whole name was given come first.
func Rank(m *query.Matcher, found []query.Ref) []query.Ref {
	slices.SortFunc(found, func(a, b query.Ref) int {
		if a.Name != b.Name {
			return cmp.Compare(a.Name, b.Name)
		}
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Kind, b.Kind))
	})
	found = slices.Compact(found)
	var whole []query.Ref
	found = slices.DeleteFunc(found, func(job query.Ref) bool {
		if m.IsWhole(job.Name) {
			whole = append(whole, job)
		}
		return m.IsWhole(job.Name)
	})
	return slices.Insert(found, 0, whole...)
}

// Found describes jobs by their names. One that the state does not have gets the status absent.
func (r Reader) Found(jobs []query.Ref, absent query.Status) []query.Workload {
	d := r.Describer()
	items := make([]query.Workload, len(jobs))
	for i, job := range jobs {
		o := r.State.Named(job.Kind, job.Namespace, job.Name)
		switch {
		case o != nil && o.Job != nil:
			items[i] = d.describe(subject{o.Bound, o})
		case o != nil && o.Kind == events.KindWorkload && o.Bound != nil:
			items[i] = d.describe(subject{Workload: o.Bound})
		default:
			items[i].Status = absent
		}
		items[i].Ref = job
	}
	return items
}
