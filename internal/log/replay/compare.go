package replay

import (
	"errors"
	"iter"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/log/fold"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/internal/query/compare"
	"github.com/docket-queue/docket/store"
)

// Compare goes through what an observer has logged, from some moment on.
func Compare(records iter.Seq2[store.Record, error], since query.Moment) (compare.Report, error) {
	f, c := fold.New(), compare.New()
	begun := since == query.Moment{}
	f.Hooks = fold.Hooks{
		BeforeCycle: func(cycle *events.Cycle) {
			begun = begun || !since.After(query.Moment{Time: cycle.Now, Sequence: f.LastCycle})
			c.Begin(f.LastCycle, cycle)
		},
		BeforeDecision: func(d *events.Decision) { c.Decision(f.State, d) },
		AfterRecord: func(subject store.Subject) {
			if begun && subject != store.Facts {
				c.End(f.State)
			}
		},
	}
	if err := f.TakeAll(f.Ahead(records)); err != nil {
		return compare.Report{}, err
	}
	if !c.Observed() {
		return compare.Report{}, errors.New(`the log has nothing that was observed beside Kueue in that time; ` +
			`give the log of a "docket run --observe", or an earlier --since`)
	}
	return c.Report(), nil
}
