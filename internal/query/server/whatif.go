package server

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/log/fold"
	"github.com/docket-queue/docket/internal/log/replay"
	"github.com/docket-queue/docket/internal/query/whatif"
)

// WhatIf reruns a log without some changes and with them.
func WhatIf(ctx context.Context, records Records, changes whatif.Changes, progress func(done, total int)) (whatif.Report, error) {
	tape, last, err := tapeOf(records)
	if err != nil {
		return whatif.Report{}, err
	}
	var before, after whatif.Run
	group, ctx := errgroup.WithContext(ctx)
	rerun := func(run *whatif.Run, c whatif.Changes, progress func(done, total int)) {
		group.Go(func() error {
			return replay.Contained(last, func() (err error) {
				*run, err = tape.Rerun(ctx, c, progress)
				return err
			})
		})
	}
	rerun(&before, whatif.Changes{}, func(int, int) {})
	rerun(&after, changes, progress)
	if err := group.Wait(); err != nil {
		return whatif.Report{}, err
	}
	return tape.Report(changes, before, after), nil
}

func tapeOf(records Records) (tape *whatif.Tape, last uint64, err error) {
	f, tape := fold.New(), whatif.NewTape()
	for record, err := range f.Ahead(records) {
		if err == nil {
			err = replay.Contained(record.Seq, func() error {
				known := f.LastCycle
				_, err := replay.Watch(f, record, func(_ *events.Cycle, d *events.Decision) { tape.Decision(f.State, d) })
				if err == nil && f.LastCycle != known { // also after a snapshot
					tape.Cycle(f.State)
				}
				return err
			})
		}
		if err != nil {
			return nil, 0, err
		}
	}
	if tape.Empty() {
		return nil, 0, errors.New("the log ends before Docket had listed the cluster, so there is nothing to rerun; try a later one")
	}
	return tape, f.At.Seq, replay.Contained(f.At.Seq, func() error {
		tape.End(f.State)
		return nil
	})
}
