package fold

import (
	"context"
	"errors"

	"github.com/docket-queue/docket/store"
)

// Options configures Resume. All are optional.
type Options struct {
	// Disk is tried first, and is emptied if the log does not continue it.
	Disk *store.Projection
	// Rebuilding is told why Disk was of no use.
	Rebuilding func(cause error)
	// Take is used in place of Fold.Take.
	Take func(*Fold, store.Record) error
	// Mismatched becomes the Fold's.
	Mismatched func(error) error
}

// Resume returns the fold of a log up to its present head, and the follower for
// what comes after. It begins from the disk, else from the newest snapshot, else
// from the first record.
func Resume(ctx context.Context, log *store.Log, opts Options) (*Fold, *store.Follower, error) {
	if opts.Take == nil {
		opts.Take = (*Fold).Take
	}
	f := New()
	if opts.Disk != nil {
		saved, err := Load(opts.Disk)
		if err == nil && saved.At.Seq > 0 {
			var follower *store.Follower
			saved.Mismatched = opts.Mismatched
			follower, err = saved.follow(ctx, log, opts.Take)
			if err == nil || ctx.Err() != nil {
				return saved, follower, err
			}
		}
		if err != nil {
			if opts.Rebuilding != nil {
				opts.Rebuilding(err)
			}
			if err := opts.Disk.Reset(); err != nil {
				return nil, nil, err
			}
		}
		f.State.TakeChanges()
	}
	snapshot, err := log.Newest(ctx)
	if err == nil && snapshot.Seq > 0 {
		f.handed, snapshot.Data = snapshot.Data, nil
		err = opts.Take(f, snapshot)
	}
	if err != nil {
		return nil, nil, err
	}
	follower, err := f.follow(ctx, log, opts.Take)
	f.Mismatched = opts.Mismatched // no sooner, as rebuilding would give the same state
	return f, follower, err
}

func (f *Fold) follow(ctx context.Context, log *store.Log, take func(*Fold, store.Record) error) (*store.Follower, error) {
	follower, err := log.Follow(ctx, f.At)
	if err != nil {
		return nil, err
	}
	if err := f.CatchUpWith(ctx, log, follower, take); err != nil {
		follower.Close()
		return nil, err
	}
	return follower, nil
}

// CatchUp takes the follower's records up to the log's present head.
func (f *Fold) CatchUp(ctx context.Context, log *store.Log, follower *store.Follower) error {
	return f.CatchUpWith(ctx, log, follower, (*Fold).Take)
}

// CatchUpWith is CatchUp with take in place of Take.
func (f *Fold) CatchUpWith(ctx context.Context, log *store.Log, follower *store.Follower, take func(*Fold, store.Record) error) error {
	head, err := log.Head(ctx)
	for err == nil && f.At.Seq < head {
		record, open := <-follower.Records()
		if !open {
			return follower.Err()
		}
		err = take(f, record)
	}
	return err
}

// Prove returns ErrMismatch if stored state is not what the newest snapshot and
// the log give. It builds a second state for that. Any other error means that it cannot tell.
func Prove(ctx context.Context, log *store.Log, view *store.View) error {
	snapshot, err := log.Newest(ctx)
	f := New()
	if err == nil && snapshot.Seq > 0 {
		err = f.Take(snapshot)
	}
	if err != nil {
		return err
	}
	follower, err := log.Follow(ctx, f.At)
	if err != nil {
		return err
	}
	defer follower.Close()
	for f.At.Seq < view.At().Seq {
		record, open := <-follower.Records()
		if !open {
			return follower.Err()
		}
		if err := f.Take(record); err != nil {
			return err
		}
	}
	if f.At != view.At() {
		return errors.New("the newest snapshot is of a later state")
	}
	here := func(task func()) error {
		task()
		return ctx.Err()
	}
	_, err = f.Audit(view, here).Load(func(_, _ []byte) error { return nil })
	return err
}
