package scheduler

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/docket-queue/docket/store"
)

const (
	// compactEvery is how often the log's size is looked at.
	compactEvery = 2 * time.Second
	// The log is trimmed from snapshot to snapshot, so the history has this many at least.
	minSnapshots = 8
	// A start from a snapshot reads about this much of the log at most.
	snapshotEvery = time.Hour
	snapshotBytes = 64 << 20
)

// compactor writes the snapshots of one log, and trims it. None of that needs a
// fence: a deposed leader's snapshot is as true as any.
type compactor struct {
	log       *store.Log
	logger    *slog.Logger
	retention Retention
	gauges    logGauges
	damaged   func(what string)

	checked time.Time // when the log was last found whole
	lost    uint64    // the lost record that was last reported

	// unsaved is the bytes appended since the newest snapshot, as of seen.
	unsaved int64
	seen    store.Usage
}

// A snapshotter stores the state between two acknowledged cycles, and returns its position.
type snapshotter func(context.Context) (store.Position, error)

// measure keeps the gauges up to date until ctx ends, as a standby does.
func (c *compactor) measure(ctx context.Context) {
	c.repeat(ctx, func() error {
		u, err := c.log.Usage(ctx)
		if err == nil {
			c.gauges.show(u)
		}
		return err
	})
}

// run writes snapshots and trims until ctx ends.
func (c *compactor) run(ctx context.Context, snapshot snapshotter) {
	c.repeat(ctx, func() error { return errors.Join(c.repair(ctx, snapshot), c.compact(ctx, snapshot)) })
}

func (c *compactor) repeat(ctx context.Context, do func() error) {
	var reported time.Time
	for ctx.Err() == nil {
		err := do()
		termEnds := ctx.Err() != nil || errors.Is(err, store.ErrDiverged)
		if err != nil && !termEnds && time.Since(reported) > time.Minute {
			reported = time.Now()
			c.logger.Warn("cannot look after the log; trying again", "error", err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(compactEvery):
		}
	}
}

// limit returns the most bytes of history. It leaves half of the stream for the time in which no scheduler runs.
func (c *compactor) limit(u store.Usage) int64 {
	if u.MaxBytes == 0 {
		return c.retention.Bytes
	}
	return min(c.retention.Bytes, u.MaxBytes/2)
}

// compact stores a snapshot if one is due, and trims the log.
func (c *compactor) compact(ctx context.Context, snapshot snapshotter) error {
	u, err := c.log.Usage(ctx)
	if err != nil {
		return err
	}
	if c.seen == (store.Usage{}) {
		c.estimateUnsaved(ctx, u)
	} else {
		c.unsaved += max(u.Bytes-c.seen.Bytes, 0)
	}
	c.seen = u
	var failed error
	if c.snapshotDue(u) {
		failed = c.putSnapshot(ctx, snapshot)
		if failed == nil {
			c.unsaved = 0
		}
	}
	// Even so, as the snapshot may have lacked the room that trimming makes.
	failed = errors.Join(failed, c.log.Trim(ctx, c.retention.Age, c.limit(u)))
	u, err = c.log.Usage(ctx)
	if err == nil {
		c.unsaved += max(u.Bytes-c.seen.Bytes, 0)
		c.seen = u
		c.gauges.show(u)
	}
	return errors.Join(failed, err)
}

// estimateUnsaved estimates what an earlier leader has left unsaved.
func (c *compactor) estimateUnsaved(ctx context.Context, u store.Usage) {
	if limit := c.limit(u); limit < c.retention.Bytes {
		c.logger.Info("keeping less than --keep-history-size, as the stream's max_bytes must be twice the history", "bytes", limit)
	}
	c.unsaved += int64(float64(u.Bytes) * min(float64(u.Head-u.Snapshot)/float64(max(u.Records, 1)), 1))
	usable, err := c.log.NewestPosition(ctx)
	newestIsBroken := err == nil && usable.Seq < u.Snapshot
	if newestIsBroken || errors.Is(err, store.ErrDiverged) {
		c.unsaved = snapshotBytes
	}
}

func (c *compactor) snapshotDue(u store.Usage) bool {
	limit := c.limit(u)
	switch {
	case u.Head == 0:
		return false
	case c.unsaved >= snapshotBytes:
		return true
	case u.Head == u.Snapshot:
		return false
	}
	lost := u.Snapshot == 0 && u.Records < u.Head
	stuck := u.Bytes > limit && u.Records <= u.Head-u.Snapshot+2 // nothing is left behind the newest snapshot
	age := time.Since(u.SnapshotTime).Abs()                      // a clock may have been ahead
	return lost || stuck || c.unsaved >= limit/minSnapshots || age >= min(c.retention.Age/minSnapshots, snapshotEvery)
}

func (c *compactor) putSnapshot(ctx context.Context, snapshot snapshotter) error {
	at, err := snapshot(ctx)
	if err == nil && at.Seq > 0 {
		c.logger.Debug("stored a snapshot", "sequence", at.Seq)
	}
	return err
}

// makeRoom gives up history for the room that the next cycle needs, if the log
// is about to be full or has refused that cycle. After a second refusal it gives
// up all, since it may be the disk or the account that is full.
func (c *compactor) makeRoom(ctx context.Context, snapshot snapshotter, refusals int) error {
	u, err := c.log.Usage(ctx)
	if err != nil {
		return err
	}
	nearlyFull := u.MaxBytes != 0 && u.Bytes > max(u.MaxBytes/2, u.MaxBytes-store.MaxRecord)
	if refusals == 0 && !nearlyFull {
		return nil
	}
	c.logger.Warn("the log is full; trimming it", "bytes", u.Bytes)
	limit := c.limit(u)
	if refusals > 1 {
		limit = 0
	}
	// First too, since the snapshot may need room on the same disk.
	if err := c.log.Trim(ctx, c.retention.Age, limit); err != nil {
		return err
	}
	if err := c.putSnapshot(ctx, snapshot); err != nil {
		return err
	}
	c.unsaved = snapshotBytes // that one may be swollen with facts that no cycle has covered
	return c.log.Trim(ctx, c.retention.Age, limit)
}
