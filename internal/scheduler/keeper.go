package scheduler

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/docket-queue/docket/store"
)

const (
	// keepEvery is how often the log's size is looked at.
	keepEvery = 2 * time.Second
	// The log is trimmed from snapshot to snapshot, so the history has this many at least.
	steps = 8
	// A start from a snapshot reads about this much of the log at most.
	snapshotEvery = time.Hour
	snapshotBytes = 64 << 20
)

type logGauges struct{ bytes, maxBytes, snapshot, format prometheus.Gauge }

func newLogGauges(metrics promauto.Factory) logGauges {
	return logGauges{
		metrics.NewGauge(prometheus.GaugeOpts{Name: "docket_log_bytes", Help: "Size of the log, without its snapshots."}),
		metrics.NewGauge(prometheus.GaugeOpts{Name: "docket_log_max_bytes", Help: "Size at which the log is full, or 0 if it has no limit."}),
		metrics.NewGauge(prometheus.GaugeOpts{
			Name: "docket_snapshot_timestamp_seconds",
			Help: "When the newest snapshot was stored, or else the log was created. It is the present while the log has nothing newer.",
		}),
		metrics.NewGauge(prometheus.GaugeOpts{Name: "docket_log_format_level", Help: "The log's format level. Only releases that read this format can use the log."}),
	}
}

func (g logGauges) show(u store.Usage) {
	g.bytes.Set(float64(u.Bytes))
	g.maxBytes.Set(float64(u.MaxBytes))
	if u.Snapshot == u.Head {
		g.snapshot.SetToCurrentTime()
	} else {
		g.snapshot.Set(float64(u.SnapshotTime.Unix()))
	}
}

// keeper writes the snapshots of one log, and trims it. None of that needs a
// fence: a deposed leader's snapshot is as true as any.
type keeper struct {
	log     *store.Log
	logger  *slog.Logger
	history History
	gauges  logGauges
	damaged func(what string)

	checked time.Time
	lost    uint64 // the record that was last reported

	// unsaved is the bytes appended since the newest snapshot, as of seen.
	unsaved int64
	seen    store.Usage
}

// A snapshotter stores the state between two acknowledged cycles, and returns its position.
type snapshotter func(context.Context) (store.Position, error)

// watch only measures, as a standby does.
func (k *keeper) watch(ctx context.Context) {
	k.repeat(ctx, func() error {
		u, err := k.log.Usage(ctx)
		if err == nil {
			k.gauges.show(u)
		}
		return err
	})
}

// keep writes snapshots and trims until ctx ends.
func (k *keeper) keep(ctx context.Context, snapshot snapshotter) {
	k.repeat(ctx, func() error { return errors.Join(k.mend(ctx, snapshot), k.round(ctx, snapshot)) })
}

func (k *keeper) repeat(ctx context.Context, do func() error) {
	var reported time.Time
	for ctx.Err() == nil {
		if err := do(); err != nil && ctx.Err() == nil && !errors.Is(err, store.ErrDiverged) && time.Since(reported) > time.Minute {
			reported = time.Now()
			k.logger.Warn("cannot look after the log; trying again", "error", err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(keepEvery):
		}
	}
}

// limit leaves half of the stream for the time in which no scheduler runs.
func (k *keeper) limit(u store.Usage) int64 {
	if u.MaxBytes == 0 {
		return k.history.Bytes
	}
	return min(k.history.Bytes, u.MaxBytes/2)
}

func (k *keeper) round(ctx context.Context, snapshot snapshotter) error {
	u, err := k.log.Usage(ctx)
	if err != nil {
		return err
	}
	if k.seen == (store.Usage{}) {
		k.begin(ctx, u)
	} else {
		k.unsaved += max(u.Bytes-k.seen.Bytes, 0)
	}
	k.seen = u
	var failed error
	if k.due(u) {
		failed = k.put(ctx, snapshot)
		if failed == nil {
			k.unsaved = 0
		}
	}
	// Even so, as the snapshot may have lacked the room that trimming makes.
	failed = errors.Join(failed, k.log.Trim(ctx, k.history.Age, k.limit(u)))
	u, err = k.log.Usage(ctx)
	if err == nil {
		k.unsaved += max(u.Bytes-k.seen.Bytes, 0)
		k.seen = u
		k.gauges.show(u)
	}
	return errors.Join(failed, err)
}

// begin estimates what an earlier leader has left unsaved.
func (k *keeper) begin(ctx context.Context, u store.Usage) {
	if limit := k.limit(u); limit < k.history.Bytes {
		k.logger.Info("keeping less than --keep-history-size, as the stream's max_bytes must be twice the history", "bytes", limit)
	}
	k.unsaved += int64(float64(u.Bytes) * min(float64(u.Head-u.Snapshot)/float64(max(u.Records, 1)), 1))
	if newest, err := k.log.NewestPosition(ctx); err == nil && newest.Seq < u.Snapshot || errors.Is(err, store.ErrDiverged) {
		k.unsaved = snapshotBytes
	}
}

func (k *keeper) due(u store.Usage) bool {
	limit := k.limit(u)
	switch {
	case u.Head == 0:
		return false
	case k.unsaved >= snapshotBytes:
		return true
	case u.Head == u.Snapshot:
		return false
	}
	lost := u.Snapshot == 0 && u.Records < u.Head
	stuck := u.Bytes > limit && u.Records <= u.Head-u.Snapshot+2 // nothing is left behind the newest snapshot
	age := time.Since(u.SnapshotTime).Abs()                      // a clock may have been ahead
	return lost || stuck || k.unsaved >= limit/steps || age >= min(k.history.Age/steps, snapshotEvery)
}

func (k *keeper) put(ctx context.Context, snapshot snapshotter) error {
	at, err := snapshot(ctx)
	if err == nil && at.Seq > 0 {
		k.logger.Debug("stored a snapshot", "sequence", at.Seq)
	}
	return err
}

// makeRoom gives up history for the room that the next cycle needs, if the log
// is about to be full or has refused that cycle. After a second refusal it gives
// up all, since it may be the disk or the account that is full.
func (k *keeper) makeRoom(ctx context.Context, snapshot snapshotter, refusals int) error {
	u, err := k.log.Usage(ctx)
	if err != nil || refusals == 0 && (u.MaxBytes == 0 || u.Bytes <= max(u.MaxBytes/2, u.MaxBytes-store.MaxRecord)) {
		return err
	}
	k.logger.Warn("the log is full; trimming it", "bytes", u.Bytes)
	limit := k.limit(u)
	if refusals > 1 {
		limit = 0
	}
	// First too, since the snapshot may need room on the same disk.
	if err := k.log.Trim(ctx, k.history.Age, limit); err != nil {
		return err
	}
	if err := k.put(ctx, snapshot); err != nil {
		return err
	}
	k.unsaved = snapshotBytes // that one may be swollen with facts that no cycle has covered
	return k.log.Trim(ctx, k.history.Age, limit)
}
