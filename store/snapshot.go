package store

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"slices"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/nats-io/nats.go/jetstream"
)

// PutSnapshot stores the state that the log's records give, up to and with the
// one at a position, and reads it back. The object is a file as Export writes
// it, with no records after the snapshot.
func (l *Log) PutSnapshot(ctx context.Context, at Position, state []byte) error {
	return l.WriteSnapshot(ctx, at, func(w io.Writer) error {
		_, err := w.Write(state)
		return err
	})
}

// WriteSnapshot is PutSnapshot for a state that write produces bit by bit. Only its compressed form is held.
func (l *Log) WriteSnapshot(ctx context.Context, at Position, write func(io.Writer) error) error {
	file, err := exportSnapshot(ctx, at, write)
	if err == nil {
		ctx, cancel := context.WithTimeout(ctx, putTimeout)
		defer cancel()
		err = l.putSnapshot(ctx, at, file)
	}
	if err != nil {
		return fmt.Errorf("cannot store snapshot %d: %w", at.Seq, err)
	}
	return nil
}

// pieces is a file in memory that is never copied to grow.
type pieces struct {
	parts [][]byte
	size  int
}

func (p *pieces) Write(data []byte) (int, error) {
	p.parts, p.size = append(p.parts, bytes.Clone(data)), p.size+len(data)
	return len(data), nil
}

func (p *pieces) reader() io.Reader { return new(net.Buffers(slices.Clone(p.parts))) }

type writerFunc func([]byte) (int, error)

func (w writerFunc) Write(data []byte) (int, error) { return w(data) }

func exportSnapshot(ctx context.Context, at Position, write func(io.Writer) error) (*pieces, error) {
	if at.Seq == 0 {
		return nil, errors.New("it has no position")
	}
	file := &pieces{}
	e, err := newExporter(file, zstd.SpeedFastest) // it shares the cores with the cycles
	if err != nil {
		return nil, err
	}
	parts := bufio.NewWriterSize(writerFunc(func(data []byte) (int, error) {
		return len(data), cmp.Or(ctx.Err(), e.snapshot(Record{at, Snapshot, data}))
	}), blockBytes)
	if err := cmp.Or(write(parts), parts.Flush()); err != nil {
		return nil, err
	}
	if e.snapshotBytes == 0 {
		return nil, errors.New("it is empty")
	}
	return file, e.end(1)
}

func (l *Log) putSnapshot(ctx context.Context, at Position, file *pieces) error {
	if err := l.holds(ctx, at); err != nil {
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
	attempt, cancel := context.WithTimeout(ctx, min(putTimeout, 2*lastTimeout*time.Duration(1+file.size/(8<<20))))
	defer cancel()
	stored, err := objects.Put(attempt, jetstream.ObjectMeta{Name: l.objectName(at.Seq)}, file.reader())
	if err != nil {
		return err
	}
	stream, err := l.bucketStream(ctx)
	if err != nil {
		return err
	}
	want, same, size := file.reader(), true, 0
	var buffer []byte
	err = (&bucket{stream: stream}).read(ctx, object{ObjectInfo: *stored, seq: at.Seq}, func(chunk []byte) {
		buffer = slices.Grow(buffer[:0], len(chunk))[:len(chunk)]
		_, short := io.ReadFull(want, buffer)
		same, size = same && short == nil && bytes.Equal(chunk, buffer), size+len(chunk)
	})
	if err == nil && (!same || size != file.size) {
		return errors.New("it reads back differently; check the disks of NATS")
	}
	return err
}

// Newest returns the newest snapshot that is whole and whose position the log
// holds. If there is none but the log has its beginning, it returns the zero
// Record. Either way, Follow the log from the Record's position.
func (l *Log) Newest(ctx context.Context) (Record, error) { return l.newest(ctx, withData) }

// NewestPosition is Newest without the data, which is as large as a state.
func (l *Log) NewestPosition(ctx context.Context) (Position, error) {
	snapshot, err := l.newest(ctx, positionOnly)
	return snapshot.Position, err
}

func (l *Log) newest(ctx context.Context, wanted extent) (Record, error) {
	b, err := l.listBucket(ctx)
	if err != nil {
		return Record{}, err
	}
	slices.Reverse(b.own)
	return l.firstUsable(ctx, b, wanted)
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
	return l.firstUsable(ctx, b, withData)
}

func whole(s jetstream.StreamState) bool { return s.Msgs == s.LastSeq }

func (l *Log) firstUsable(ctx context.Context, b *bucket, wanted extent) (Record, error) {
	for _, o := range b.own {
		snapshot, err := l.readSnapshot(ctx, b, o, wanted)
		if !errors.Is(err, ErrDiverged) {
			return snapshot, err
		}
		slog.Warn("passing over a snapshot", "sequence", o.seq, "cause", err)
	}
	if b.log.State.FirstSeq > 1 {
		return Record{}, diverged(
			"its beginning is missing, and no snapshot stands for it; a scheduler that still has its state will write one, "+
				"or else delete the stream %s to begin a new log",
			streamName,
		)
	}
	return Record{}, nil
}

// readSnapshot returns ErrDiverged for one that is damaged, or that the log does not continue.
func (l *Log) readSnapshot(ctx context.Context, b *bucket, o object, wanted extent) (snapshot Record, err error) {
	var file net.Buffers
	if err := b.read(ctx, o, func(chunk []byte) { file = append(file, chunk) }); err != nil {
		return Record{}, err
	}
	for record, err := range readFile(&file, wanted) {
		if errors.Is(err, errNewer) {
			return Record{}, fmt.Errorf("cannot read snapshot %d: %w", o.seq, err)
		}
		snapshot = record
		if err != nil {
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
