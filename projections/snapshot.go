package projections

import (
	"context"
	"errors"
	"io"
	"log/slog"

	"github.com/docket-queue/docket/internal/log/fold"
	"github.com/docket-queue/docket/store"
)

// PutSnapshot stores a snapshot of the state, and the totals, with the log. It returns the snapshot's position,
// which is zero for an empty log. Call it from another goroutine, while the owner
// calls Step. The Follower must have a cache from [OpenCache].
func (f *Follower) PutSnapshot(ctx context.Context) (store.Position, error) {
	return f.putSnapshot(ctx, f.between(ctx))
}

// PutSnapshotNow is PutSnapshot for the goroutine that owns the Follower.
func (f *Follower) PutSnapshotNow(ctx context.Context) (store.Position, error) {
	return f.putSnapshot(ctx, func(task func()) error {
		task()
		return nil
	})
}

func (f *Follower) putSnapshot(ctx context.Context, run runner) (store.Position, error) {
	at, err := f.putState(ctx, run)
	if err != nil || f.counter == nil {
		return at, err
	}
	// The log must be trimmed even so. Memory keeps the totals until the next snapshot.
	if err := f.putTotals(ctx, run); err != nil && ctx.Err() == nil {
		slog.Warn("cannot store the totals; trying again with the next snapshot", "error", err)
	}
	return at, nil
}

func (f *Follower) putState(ctx context.Context, run runner) (store.Position, error) {
	if err := f.audit.wait(ctx); err != nil {
		return store.Position{}, err
	}
	at, err := f.snapshotOfPebble(ctx, run)
	if !errors.Is(err, fold.ErrMismatch) {
		return at, err
	}
	f.monitor.ReportMismatch(err, "writing Pebble anew from memory")
	return f.snapshotOfMemory(ctx, func(task func()) error {
		return run(func() {
			f.saveErr = errors.Join(f.saveErr, f.cache.state.Reset())
			f.saved = 0
			f.fold.MarkUnsaved()
			task()
		})
	})
}

// snapshotOfPebble copies Pebble's state, which is encoded already, so that the cycles
// wait only for a save, and for each few entries to be compared with memory. Pebble
// lacks a state whose lists are under way; that one is encoded from memory, and
// nothing can be decided meanwhile in any case.
func (f *Follower) snapshotOfPebble(ctx context.Context, run runner) (store.Position, error) {
	var view *store.View
	var audit *fold.Audit
	_ = run(func() { // there is no view if it fails
		view = f.savedView()
		if view != nil {
			audit = f.fold.Audit(view, run)
		}
	})
	if view == nil {
		return f.snapshotOfMemory(ctx, run)
	}
	err := f.log.WriteSnapshot(ctx, view.At(), func(w io.Writer) error { return fold.WriteSnapshot(w, audit) })
	return view.At(), errors.Join(err, view.Close())
}

// savedView returns the present state as Pebble has it, or nil if Pebble cannot have it.
func (f *Follower) savedView() *store.View {
	if f.fold.At.Seq == 0 || !f.fold.State.Synced() {
		return nil
	}
	if err := f.save(); err != nil {
		return nil // the next save fails with it
	}
	view, _ := f.cache.state.View() // memory serves as well
	return view
}

func (f *Follower) snapshotOfMemory(ctx context.Context, run runner) (store.Position, error) {
	var record store.Record
	var err error
	ended := run(func() { record, err = f.fold.Snapshot() })
	err = errors.Join(ended, err)
	if err != nil || record.Seq == 0 {
		return store.Position{}, err
	}
	return record.Position, f.log.PutSnapshot(ctx, record.Position, record.Data)
}
