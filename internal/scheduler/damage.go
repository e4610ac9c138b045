package scheduler

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/docket-queue/docket/store"
)

// checkEvery is how often the log is read as a new reader would. That costs at
// most snapshotBytes.
const checkEvery = 10 * time.Minute

// recoverSnapshots comes first in a term, as a trimmed log needs them.
func (s *scheduler) recoverSnapshots(ctx context.Context, log *store.Log) {
	recovered, err := log.RecoverSnapshots(ctx)
	if recovered {
		s.Damaged("the metadata of the snapshots' bucket was unreadable, and is written anew; no snapshot is lost")
	}
	if err != nil && ctx.Err() == nil {
		s.Logger.Warn("cannot prepare the bucket for snapshots", "error", err) // the log may do without
	}
}

// giveUp handles a log that gives this scheduler no state. It returns why the term ends.
func (s *scheduler) giveUp(ctx context.Context, log *store.Log, cause error) error {
	if !errors.Is(cause, store.ErrDiverged) {
		return cause
	}
	damage, found := errors.AsType[*store.Damage](log.Check(ctx))
	if !found {
		return cause
	}
	if s.SetAside == nil {
		return fmt.Errorf(
			"%w; unless another scheduler still has its state, and stores a snapshot, begin a new log by deleting the stream DOCKET",
			damage,
		)
	}
	dir, err := s.SetAside()
	if err != nil {
		return errors.Join(damage, err)
	}
	return fmt.Errorf("%w; it is now in %s, and a new log adopts what runs", damage, dir)
}

// repair lets readers past records that are lost: it stores the state, and gives up
// the history before them.
func (c *compactor) repair(ctx context.Context, snapshot snapshotter) error {
	if time.Since(c.checked) < checkEvery {
		return nil
	}
	err := c.log.Check(ctx)
	damage, found := errors.AsType[*store.Damage](err)
	if !found {
		c.checked = time.Now()
		return err
	}
	if damage.Seq != c.lost {
		c.lost = damage.Seq
		c.damaged(fmt.Sprintf("%v; the state is whole, and the history up to there is dropped", damage))
	}
	if err := c.putSnapshot(ctx, snapshot); err != nil {
		return err
	}
	return c.log.TrimPast(ctx, damage.Seq)
}
