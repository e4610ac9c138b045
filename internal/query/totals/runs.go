package totals

import (
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// A job is to count once in any period, however often it is evicted. So the mark of each of its runs says when the one
// before ended, and counts only if that was before the period. A run also ends when its owner or its flavors change.

// runs is what a meter knows of a job's present and earlier runs.
type runs struct {
	// runSince is 0 unless it is admitted. runShape is what that run, or the last, began with.
	runSince events.Time
	runShape shape
	// ranUntil is when the run before ended, and moved how the owner has changed since.
	ranUntil events.Time
	moved    columns
	// lastHeld is nil while all runs have had the same resources in the same flavors. Otherwise its values are when each was last held.
	lastHeld []amount
}

func (m *meter) beginRun(at events.Time) {
	if m.ranUntil != 0 && m.lastHeld == nil && !m.runShape.sameFlavors(m.shape) {
		m.noteHeld()
		if m.lastHeld == nil { // it has held nothing so far
			m.ranUntil = 0
		}
	}
	m.runSince, m.runShape, m.started = at, m.shape, max(m.started, at)
}

// noteHeld enters the last run in lastHeld. A clone may share the old list.
func (r *runs) noteHeld() {
	held := r.runShape.amounts()
	for i := range held {
		held[i].value = int64(r.ranUntil)
	}
	for _, old := range r.lastHeld {
		if !slices.ContainsFunc(held, func(a amount) bool { return a.FlavorResource == old.FlavorResource }) {
			held = append(held, old)
		}
	}
	r.lastHeld = held
}

func (b *Book) endRun(m *meter, at events.Time) {
	if m.runSince == 0 {
		return
	}
	switch run := (mark{kind: ranAgain, length: at.Sub(m.runSince), moved: m.moved}); {
	case m.ranUntil == 0:
		b.days.addMark(&m.owner, m.runShape, at, mark{kind: ranFirst, length: run.length})
	case m.lastHeld == nil:
		run.pause = m.runSince.Sub(m.ranUntil)
		b.days.addMark(&m.owner, m.runShape, at, run)
	default:
		b.markEachResource(m, at, run)
	}
	m.runSince, m.ranUntil, m.moved = 0, max(at, m.runSince+1), 0
	if m.lastHeld != nil {
		m.noteHeld()
	}
}

// markEachResource gives each of a run's amounts a mark for reports by flavor, and each of its resources one for the others.
func (b *Book) markEachResource(m *meter, at events.Time, run mark) {
	add := func(of quota.FlavorResource, only columns) {
		var until int64
		for _, held := range m.lastHeld {
			if held.Resource == of.Resource && (only == onlyWithoutFlavor || held.Flavor == of.Flavor) {
				until = max(until, held.value)
			}
		}
		run.pause, run.moved = m.runSince.Sub(events.Time(until)), m.moved|only
		b.days.addMark(&m.owner, shapeOf(amount{of, 1}), at, run)
	}
	amounts := m.runShape.amounts()
	for i, a := range amounts {
		add(a.FlavorResource, onlyByFlavor)
		if i == 0 || amounts[i-1].Resource != a.Resource {
			add(a.FlavorResource, onlyWithoutFlavor)
		}
	}
}

// isFirstRunIn reports whether a run is its job's first in a period, for a report by some columns.
func (m *mark) isFirstRunIn(p interval, start, end events.Time, by columns) bool {
	notFor := onlyByFlavor
	if by&ofFlavor != 0 {
		notFor = onlyWithoutFlavor
	}
	if max(end, start+1) <= p.from || m.moved&notFor != 0 {
		return false
	}
	return m.kind == ranFirst || m.moved&by&^ofFlavor != 0 || start.Add(-m.pause) <= p.from
}

// followRun has a slice go on with the runs of the one that it replaces.
func (c *cycle) followRun(m *meter, w *ledger.Workload) {
	if old := w.Replaced(); old != nil {
		m.replaces = old.ID
		return
	}
	if old := c.replaced[m.replaces]; old != nil {
		m.runs = old.runs
		m.moved |= old.owner.differences(&m.owner)
		for _, p := range old.pieces {
			m.addPiece(p)
		}
	}
	m.replaces = 0
	if m.holding >= idle && m.runSince == 0 {
		m.beginRun(c.through)
	}
}
