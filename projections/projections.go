package projections

import (
	"context"
	"errors"
	"iter"

	"github.com/docket-queue/docket/internal/log/fold"
	"github.com/docket-queue/docket/store"
)

// State is what a log says, up to some record. It is not safe for concurrent
// use, but what its methods return is the caller's to keep and share.
type State struct{ fold *fold.Fold }

// Position returns the last record that was read.
func (s *State) Position() store.Position { return s.fold.At }

// Read folds a log from its first record or snapshot, as [store.ReadFile] and
// [store.Log.Read] yield it.
func Read(records iter.Seq2[store.Record, error]) (*State, error) {
	f := fold.New()
	if err := f.TakeAll(records); err != nil {
		return nil, err
	}
	return &State{f}, nil
}

// Follow folds a live log until ctx ends or visit returns an error, and returns
// that error. It calls visit once it has reached the log's present end, and
// then after new cycles; a slow visit sees several at once. The State is valid
// only during the call.
//
// Unless dir is empty, the state is kept there in Pebble, so that the next
// Follow reads only the new records. The directory is a cache for one Follow at
// a time: it is rebuilt if it is damaged, or belongs to another log.
//
// Follow outlasts restarts of the NATS server. After [store.ErrDiverged], which
// also ends a Follow so slow that trimming overtook it, open the log again and
// follow that.
func Follow(ctx context.Context, log *store.Log, dir string, visit func(*State) error) (err error) {
	finish := func(step func() error) {
		if failed := step(); failed != nil {
			err = errors.Join(err, failed)
		}
	}
	cache := &Cache{}
	if dir != "" {
		if cache.state, err = store.OpenProjection(dir); err != nil {
			return err
		}
		defer finish(cache.Close)
	}
	f, err := Resume(ctx, log, cache, nil)
	if err != nil {
		return err
	}
	defer finish(f.Close)
	defer finish(f.saveUnlessFailed)
	return f.visitCycles(ctx, visit)
}

func (f *Follower) visitCycles(ctx context.Context, visit func(*State) error) error {
	state := &State{f.fold}
	unvisited := true
	head := f.fold.At.Seq
	for ctx.Err() == nil {
		if unvisited && f.fold.At.Seq >= head {
			if err := visit(state); err != nil {
				return err
			}
			unvisited = false
			// What has come meanwhile is read before the next visit.
			head = f.fold.At.Seq + uint64(len(f.source.Records()))
		}
		lastCycle := f.fold.LastCycle
		if _, err := f.Step(nil, nil); err != nil {
			return err
		}
		unvisited = unvisited || f.fold.LastCycle != lastCycle
	}
	return ctx.Err()
}
