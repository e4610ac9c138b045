package replay

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"golang.org/x/sync/errgroup"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/log/fold"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/internal/query/terminal"
	"github.com/docket-queue/docket/internal/query/whatif"
	"github.com/docket-queue/docket/store"
)

// WhatIf reruns a log without some changes and with them.
func WhatIf(
	ctx context.Context,
	records iter.Seq2[store.Record, error],
	changes whatif.Changes,
	progress func(done, total int),
) (whatif.Report, error) {
	tape, last, err := tapeOf(records, changes.Since)
	if err == nil {
		err = tape.Check(changes)
	}
	if err != nil {
		return whatif.Report{}, err
	}
	var before, after whatif.Run
	group, ctx := errgroup.WithContext(ctx)
	rerun := func(run *whatif.Run, c whatif.Changes, progress func(done, total int)) {
		group.Go(func() (err error) {
			defer fold.Contain(last, &err)
			*run, err = tape.Rerun(ctx, c, progress)
			return err
		})
	}
	rerun(&before, whatif.Changes{}, func(int, int) {})
	rerun(&after, changes, progress)
	if err := group.Wait(); err != nil {
		return whatif.Report{}, err
	}
	return tape.Report(changes, before, after), nil
}

// tapeOf returns what a log's jobs did from some moment on, and the sequence of its last record.
func tapeOf(records iter.Seq2[store.Record, error], since query.Moment) (tape *whatif.Tape, last uint64, err error) {
	f := fold.New()
	tape = whatif.NewTape()
	begun := since == query.Moment{}
	f.Hooks = fold.Hooks{
		BeforeCycle: func(*events.Cycle) {
			if !begun && !since.After(query.Moment{Time: f.State.Now, Sequence: f.LastCycle}) {
				begun = true
				tape.Cycle(f.State) // what this cycle admits is then decided again
			}
		},
		BeforeDecision: func(d *events.Decision) {
			if begun {
				tape.Decision(f.State, d)
			}
		},
		AfterRecord: func(subject store.Subject) {
			if begun && subject != store.Facts && f.LastCycle != 0 { // a snapshot stands for its cycles
				tape.Cycle(f.State)
			}
		},
	}
	if err := f.TakeAll(f.Ahead(records)); err != nil {
		return nil, 0, err
	}
	if !begun && f.State.Synced() {
		return nil, 0, fmt.Errorf("nothing happened since %s: the log ends at %s, in record %d; give an earlier --since",
			&since, terminal.Time(f.State.Now), f.At.Seq)
	}
	if tape.Empty() {
		return nil, 0, errors.New("the log ends before Docket had listed the cluster, so there is nothing to rerun; try a later one")
	}
	defer fold.Contain(f.At.Seq, &err)
	tape.End(f.State)
	return tape, f.At.Seq, nil
}
