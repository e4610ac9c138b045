package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// PutSnapshot stores the state that the log's records give, up to and with the
// one at a position, and reads it back. The object is a file as Export writes
// it, with no records after the snapshot.
func (l *Log) PutSnapshot(ctx context.Context, at Position, state []byte) error {
	ctx, cancel := context.WithTimeout(ctx, putTimeout)
	defer cancel()
	if err := l.putSnapshot(ctx, Record{at, Snapshot, state}); err != nil {
		return fmt.Errorf("cannot store snapshot %d: %w", at.Seq, err)
	}
	return nil
}

func (l *Log) putSnapshot(ctx context.Context, snapshot Record) error {
	var file bytes.Buffer
	if _, err := Export(&file, func(yield func(Record, error) bool) { yield(snapshot, nil) }); err != nil {
		return err
	}
	if err := l.holds(ctx, snapshot.Position); err != nil {
		return err
	}
	if err := l.prepareBucket(ctx); err != nil {
		return err
	}
	objects, err := retry(ctx, func(ctx context.Context) (jetstream.ObjectStore, error) { return l.js.ObjectStore(ctx, bucketName) })
	if err != nil {
		return err
	}
	// A chunk that is lost with its server is never answered, so don't wait long.
	attempt, cancel := context.WithTimeout(ctx, min(putTimeout, 2*lastTimeout*time.Duration(1+file.Len()/(8<<20))))
	defer cancel()
	stored, err := objects.PutBytes(attempt, l.objectName(snapshot.Seq), file.Bytes())
	if err != nil {
		return err
	}
	stream, err := l.bucketStream(ctx)
	if err != nil {
		return err
	}
	back, err := (&bucket{stream: stream}).get(ctx, object{ObjectInfo: *stored, seq: snapshot.Seq})
	if err == nil && !bytes.Equal(back, file.Bytes()) {
		return errors.New("it reads back differently; check the disks of NATS")
	}
	return err
}

// Newest returns the newest snapshot that is whole and whose position the log
// holds. If there is none but the log has its beginning, it returns the zero
// Record. Either way, Follow the log from the Record's position.
func (l *Log) Newest(ctx context.Context) (Record, error) {
	b, err := l.listBucket(ctx)
	if err != nil {
		return Record{}, err
	}
	slices.Reverse(b.own)
	return l.firstUsable(ctx, b)
}

// oldest returns the snapshot that a trimmed log begins with, or the zero Record.
func (l *Log) oldest(ctx context.Context) (Record, error) {
	if info, err := l.info(ctx); err != nil || whole(info.State) {
		return Record{}, err
	}
	b, err := l.listBucket(ctx)
	if err != nil {
		return Record{}, err
	}
	return l.firstUsable(ctx, b)
}

func whole(s jetstream.StreamState) bool { return s.Msgs == s.LastSeq }

func (l *Log) firstUsable(ctx context.Context, b *bucket) (Record, error) {
	for _, o := range b.own {
		snapshot, err := l.readSnapshot(ctx, b, o)
		if !errors.Is(err, ErrDiverged) {
			return snapshot, err
		}
		slog.Warn("passing over a snapshot", "sequence", o.seq, "cause", err)
	}
	if b.log.State.FirstSeq > 1 {
		return Record{}, diverged("its beginning is missing, and no snapshot stands for it; a scheduler that still has its state will write one, "+
			"or else delete the stream %s to begin a new log", streamName)
	}
	return Record{}, nil
}

// readSnapshot returns ErrDiverged for one that is damaged, or that the log does not continue.
func (l *Log) readSnapshot(ctx context.Context, b *bucket, o object) (snapshot Record, err error) {
	file, err := b.get(ctx, o)
	if err != nil {
		return Record{}, err
	}
	for record, err := range ReadFile(bytes.NewReader(file)) {
		if errors.Is(err, errNewer) {
			return Record{}, fmt.Errorf("cannot read snapshot %d: %w", o.seq, err)
		}
		if snapshot = record; err != nil {
			break
		}
	}
	if snapshot.Subject != Snapshot || snapshot.Seq != o.seq {
		return Record{}, diverged("snapshot %d is damaged", o.seq)
	}
	if err := l.holds(ctx, snapshot.Position); err != nil {
		return Record{}, err
	}
	return snapshot, nil
}
