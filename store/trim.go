package store

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"
)

// maxSnapshots bounds the bucket. The log is trimmed from one snapshot to the
// next, so fewer would drop more history at a time.
const maxSnapshots = 8

// Usage is how much a log holds.
type Usage struct {
	// Head is the sequence of the last record.
	Head uint64
	// Records is how many are left. It is less than Head once the log was trimmed.
	Records uint64
	// Bytes is their size. At MaxBytes, appends fail; that is 0 without a limit.
	Bytes, MaxBytes int64
	// Snapshot is the sequence of the newest snapshot, or 0.
	Snapshot uint64
	// SnapshotTime is when that was stored, or else when the log was created.
	SnapshotTime time.Time
}

// Usage returns how much the log holds.
func (l *Log) Usage(ctx context.Context) (Usage, error) {
	b, err := l.listBucket(ctx)
	if err != nil {
		return Usage{}, err
	}
	state := b.log.State
	u := Usage{
		Head:         state.LastSeq,
		Records:      state.Msgs,
		Bytes:        int64(state.Bytes),
		MaxBytes:     max(b.log.Config.MaxBytes, 0),
		SnapshotTime: b.log.Created,
	}
	if n := len(b.own); n > 0 {
		u.Snapshot, u.SnapshotTime = b.own[n-1].seq, b.own[n-1].ModTime
	}
	return u, nil
}

// Trim drops the records that are older than age, and then the oldest until at
// most size bytes are left, as far as there are snapshots to stand for them. It
// reads a snapshot back before it drops anything behind it, and keeps the last
// record of each subject. It also removes the snapshots that are not needed.
func (l *Log) Trim(ctx context.Context, age time.Duration, size int64) error {
	return l.trimWhile(ctx, func(b *bucket, _, next int, bytes uint64) bool {
		return b.log.TimeStamp.Sub(b.own[next].ModTime) >= age || int64(bytes) > size
	})
}

// TrimPast is Trim up to the first snapshot that comes after a record.
func (l *Log) TrimPast(ctx context.Context, seq uint64) error {
	return l.trimWhile(ctx, func(b *bucket, base, next int, _ uint64) bool { return next == 0 || b.own[base].seq < seq })
}

// trimming reports whether a log of some bytes, which begins at the snapshot base, is to begin at next.
type trimming func(b *bucket, base, next int, bytes uint64) bool

func (l *Log) trimWhile(ctx context.Context, wanted trimming) error {
	b, err := l.listBucket(ctx)
	if err != nil || b.stream == nil {
		return err
	}
	if err := l.trim(ctx, b, wanted); err != nil {
		return fmt.Errorf("cannot trim the log: %w", err)
	}
	return nil
}

func (l *Log) trim(ctx context.Context, b *bucket, wanted trimming) error {
	state, base := b.log.State, 0
	for i, o := range b.own {
		if !wanted(b, base, i, state.Bytes) {
			break
		}
		// Its own record stays, for the hash, and maybe the last of the other subject.
		if i == base && state.Msgs <= state.LastSeq-o.seq+2 {
			continue
		}
		if _, err := l.readSnapshot(ctx, b, o, positionOnly); errors.Is(err, ErrDiverged) {
			continue
		} else if err != nil {
			return err
		}
		// Snapshots go first, so that the log always continues the oldest.
		if err := b.remove(ctx, b.own[base:i]...); err != nil {
			return err
		}
		if err := l.dropBefore(ctx, o.seq); err != nil {
			return err
		}
		info, err := l.info(ctx)
		if err != nil {
			return err
		}
		state, base = info.State, i
	}
	for b.own = b.own[base:]; len(b.own) > maxSnapshots; {
		i := leastMissed(b.own)
		if err := b.remove(ctx, b.own[i]); err != nil {
			return err
		}
		b.own = slices.Delete(b.own, i, i+1)
	}
	if err := l.prepareBucket(ctx); err != nil {
		return err
	}
	return b.sweep(ctx)
}

// dropBefore purges each subject apart, since an empty subject would have no
// fence. The log's ID in the subject also keeps a late purge off the next log.
func (l *Log) dropBefore(ctx context.Context, seq uint64) error {
	for _, subject := range []Subject{Facts, Cycles} {
		last, err := l.Last(ctx, subject)
		// The server takes both 0 and 1 to mean everything.
		if before := min(seq, last); err == nil && before > 1 {
			err = purge(ctx, l.stream, l.subject(subject), before)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// leastMissed returns the snapshot, other than the oldest and the newest, whose
// removal leaves the smallest gap in both records and time.
func leastMissed(snapshots []object) (index int) {
	first, last, least := snapshots[0], snapshots[len(snapshots)-1], math.Inf(1)
	for i := 1; i < len(snapshots)-1; i++ {
		before, after := snapshots[i-1], snapshots[i+1]
		gap := max(float64(after.seq-before.seq)/float64(max(last.seq-first.seq, 1)),
			float64(after.ModTime.Sub(before.ModTime))/float64(max(last.ModTime.Sub(first.ModTime), 1)))
		if gap < least {
			index, least = i, gap
		}
	}
	return index
}
