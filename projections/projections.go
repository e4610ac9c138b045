// Package projections follows Docket's log into state, and answers queries
// about its queues and Workloads.
//
// [Read] folds a log that has an end, such as an exported file. [Follow] keeps
// up with a live one. Neither writes to the log or contacts a cluster, and both
// pass through the very states that the scheduler decided on: a fact counts
// only once a cycle has covered it.
//
// Later releases may add fields and values of [Phase]. Messages are for people,
// and their wording may change.
package projections

import (
	"context"
	"errors"
	"iter"
	"time"

	"github.com/docket-queue/docket/internal/log/fold"
	"github.com/docket-queue/docket/internal/log/replay"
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
	for record, err := range records {
		if err == nil {
			err = replay.Take(f, record)
		}
		if err != nil {
			return nil, err
		}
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
	f := &follower{}
	if dir != "" {
		if f.disk, err = store.OpenProjection(dir); err != nil {
			return err
		}
		defer func() {
			if failed := errors.Join(f.save(), f.disk.Close()); failed != nil {
				err = errors.Join(err, failed)
			}
		}()
	}
	if f.fold, f.source, err = fold.Resume(ctx, log, fold.Options{Disk: f.disk, Take: replay.Take}); err != nil {
		return err
	}
	defer f.source.Close()
	f.unsaved = true
	return f.run(ctx, visit)
}

// saveEvery coalesces writes to Pebble. A crash costs only reading that much of
// the log again.
const saveEvery = time.Second

type follower struct {
	fold    *fold.Fold
	source  *store.Follower
	disk    *store.Projection // nil without a directory
	unsaved bool
}

func (f *follower) run(ctx context.Context, visit func(*State) error) error {
	state, records, head := &State{f.fold}, f.source.Records(), f.fold.At.Seq
	save := time.NewTicker(saveEvery)
	defer save.Stop()
	for news := true; ctx.Err() == nil; {
		if news && f.fold.At.Seq >= head {
			if err := visit(state); err != nil {
				return err
			}
			// What has come meanwhile is read before the next visit.
			news, head = false, f.fold.At.Seq+uint64(len(records))
		}
		select {
		case <-save.C:
			if err := f.save(); err != nil {
				return err
			}
		case record, open := <-records:
			if !open {
				return f.source.Err()
			}
			if err := replay.Take(f.fold, record); err != nil {
				f.unsaved = false // half a cycle must not be saved
				return err
			}
			f.unsaved, news = true, news || record.Subject == store.Cycles
		}
	}
	return ctx.Err()
}

func (f *follower) save() error {
	if f.disk == nil || !f.unsaved {
		return nil
	}
	f.unsaved = false
	if err := f.fold.Save(f.disk); err != nil {
		return errors.Join(err, f.disk.Reset())
	}
	return nil
}
