package fold

import (
	"context"

	"github.com/docket-queue/docket/store"
)

// Resume takes a live log's records up to its present head, and returns the
// follower for those that come later. An empty fold begins from the newest snapshot.
func (f *Fold) Resume(ctx context.Context, log *store.Log) (*store.Follower, error) {
	follower, err := f.follow(ctx, log)
	if err != nil {
		return nil, err
	}
	if err := f.CatchUp(ctx, log, follower); err != nil {
		follower.Close()
		return nil, err
	}
	return follower, nil
}

// follow returns the follower of the records that the fold lacks.
func (f *Fold) follow(ctx context.Context, log *store.Log) (*store.Follower, error) {
	if f.At.Seq == 0 {
		if err := f.takeNewestSnapshot(ctx, log); err != nil {
			return nil, err
		}
	}
	return log.Follow(ctx, f.At)
}

// takeNewestSnapshot does not go through Take, whose record would keep the
// snapshot's data in memory while the ledger builds its indexes.
func (f *Fold) takeNewestSnapshot(ctx context.Context, log *store.Log) (err error) {
	snapshot, err := log.Newest(ctx)
	if err != nil || snapshot.Seq == 0 {
		return err
	}
	defer Contain(snapshot.Seq, &err)
	return f.takeSnapshot(snapshot.Position, snapshot.Data)
}

// CatchUp takes the follower's records up to the log's present head.
func (f *Fold) CatchUp(ctx context.Context, log *store.Log, follower *store.Follower) error {
	head, err := log.Head(ctx)
	if err != nil {
		return err
	}
	return f.takeThrough(head, follower)
}

func (f *Fold) takeThrough(seq uint64, follower *store.Follower) error {
	for f.At.Seq < seq {
		record, open := <-follower.Records()
		if !open {
			return follower.Err()
		}
		if err := f.Take(record); err != nil {
			return err
		}
	}
	return nil
}
