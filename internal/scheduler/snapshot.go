package scheduler

import (
	"context"
	"errors"
	"io"

	"github.com/docket-queue/docket/internal/fold"
	"github.com/docket-queue/docket/store"
)

// snapshotter copies Pebble's state, which is encoded already, so that the cycles
// wait only for a save. Pebble lacks a state whose lists are under way; that one
// is encoded from memory, and nothing can be decided meanwhile in any case.
func (t *term) snapshotter(between func(context.Context, func()) error) snapshotter {
	return func(ctx context.Context) (store.Position, error) {
		var view *store.View
		var record store.Record
		var err error
		ended := between(ctx, func() {
			if t.fold.At.Seq > 0 && t.fold.State.Synced() && t.save() == nil {
				view, _ = t.projection.View() // memory serves as well
			}
			if view == nil {
				record, err = t.fold.Snapshot()
			}
		})
		if view != nil {
			err = t.log.WriteSnapshot(ctx, view.At(), func(w io.Writer) error { return fold.WriteSnapshot(w, view) })
			return view.At(), errors.Join(err, view.Close())
		}
		if err = errors.Join(ended, err); err != nil || record.Seq == 0 {
			return store.Position{}, err
		}
		return record.Position, t.log.PutSnapshot(ctx, record.Position, record.Data)
	}
}
