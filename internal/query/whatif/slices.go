package whatif

import (
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
)

// An elastic job is run again in parts: one stand-in for the pods that it started with, and one for
// each growth. So a growth queues for just what it adds, and the pods that run do not queue again.

// noteGrowth takes a decision by which an elastic job grows, and reports whether it is one.
func (t *Tape) noteGrowth(s *ledger.State, w *ledger.Workload, d *events.Decision, j *job) bool {
	next := w.Replacement()
	switch {
	case next == nil || t.live[next.ID] == nil && d.Grow == nil:
		return false
	case d.Finish != nil && d.Finish.Reason == events.SliceReplaced:
		t.live[next.ID].parts = append(slices.Clone(j.parts), j)
		delete(t.live, w.ID)
	case d.Grow != nil && d.Grow.Counts != nil:
		added := slices.Clone(d.Grow.Counts)
		for i := range added {
			added[i] -= w.PodsWithQuota(i)
		}
		piece := next.Addition()
		piece.Spec = ledger.WithCounts(piece.Spec, added)
		part := t.newJob(s, piece)
		part.submitted, part.reserved = true, s.Steady()
		t.recorded.decision(s, w, &events.Decision{Reserve: w.Admission()}, part.index, s.Steady())
		t.steps, j.parts = append(t.steps, step{at: s.Steady(), submit: part}), append(j.parts, part)
	default:
		return false
	}
	return true
}

// shrinkParts leaves the parts of a job no more pods than its slice has.
func (t *Tape) shrinkParts(s *ledger.State, w *ledger.Workload, j *job) {
	left := ledger.Counts(w.Spec)
	for _, part := range append(slices.Clone(j.parts), j) {
		now := intentOf(s, w)
		now.spec = part.intent.spec
		counts := ledger.Counts(now.spec)
		for i := range min(len(counts), len(left)) {
			counts[i] = min(counts[i], left[i])
			left[i] -= counts[i]
		}
		if !slices.Equal(counts, ledger.Counts(now.spec)) {
			now.spec = ledger.WithCounts(now.spec, counts)
		}
		t.intend(s, part, now)
	}
}

// endParts ends the other parts of a job that stops running.
func (j *job) endParts(now events.Time) {
	for _, part := range j.parts {
		part.ending, part.behavior.Runs = ranToEnd, now.Sub(part.reserved)
	}
	j.parts = nil
}
