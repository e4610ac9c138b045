package scheduler

import (
	"context"
	"errors"
	"io"

	"github.com/docket-queue/docket/internal/log/fold"
	"github.com/docket-queue/docket/store"
)

// snapshotter copies Pebble's state, which is encoded already, so that the cycles
// wait only for a save, and for each few entries to be compared with memory. Pebble
// lacks a state whose lists are under way; that one is encoded from memory, and
// nothing can be decided meanwhile in any case.
func (t *term) snapshotter(between func(context.Context, func()) error) snapshotter {
	return func(ctx context.Context) (store.Position, error) {
		if err := t.proof.wait(ctx); err != nil {
			return store.Position{}, err
		}
		at, err := t.snapshot(ctx, func(task func()) error { return between(ctx, task) })
		if !errors.Is(err, fold.ErrMismatch) {
			return at, err
		}
		t.ReportMismatch(err, "writing Pebble anew from memory")
		return t.snapshotOfMemory(ctx, func(task func()) error {
			return between(ctx, func() {
				t.unsavable, t.saved = errors.Join(t.unsavable, t.projection.Reset()), 0
				t.fold.Unsave()
				task()
			})
		})
	}
}

func (t *term) snapshot(ctx context.Context, between func(func()) error) (store.Position, error) {
	var view *store.View
	var audit *fold.Audit
	_ = between(func() { // there is no view if it fails
		if t.fold.At.Seq > 0 && t.fold.State.Synced() && t.save() == nil {
			view, _ = t.projection.View() // memory serves as well
		}
		if view != nil {
			audit = t.fold.Audit(view, between)
		}
	})
	if view == nil {
		return t.snapshotOfMemory(ctx, between)
	}
	err := t.log.WriteSnapshot(ctx, view.At(), func(w io.Writer) error { return fold.WriteSnapshot(w, audit) })
	return view.At(), errors.Join(err, view.Close())
}

func (t *term) snapshotOfMemory(ctx context.Context, between func(func()) error) (store.Position, error) {
	var record store.Record
	var err error
	ended := between(func() { record, err = t.fold.Snapshot() })
	err = errors.Join(ended, err)
	if err != nil || record.Seq == 0 {
		return store.Position{}, err
	}
	return record.Position, t.log.PutSnapshot(ctx, record.Position, record.Data)
}
