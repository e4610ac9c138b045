package store

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/google/uuid"
	"github.com/nats-io/nats.go/jetstream"
)

// Damage is an ErrDiverged for records that the log once had, and that trimming did not take.
type Damage struct {
	// Seq is a record that is lost.
	Seq uint64
	err error
}

func (d *Damage) Error() string { return d.err.Error() }
func (d *Damage) Unwrap() error { return d.err }

func damaged(seq uint64, format string, args ...any) error {
	return &Damage{seq, diverged(format, args...)}
}

// Check returns a *Damage if a new reader could not follow the log to its head,
// or if the server counts too few records behind the oldest snapshot.
func (l *Log) Check(ctx context.Context) error {
	for {
		before, err := l.listBucket(ctx)
		if err != nil {
			return err
		}
		at, unread := l.readThrough(ctx, before)
		if !errors.Is(unread, ErrDiverged) {
			return unread
		}
		after, err := l.listBucket(ctx)
		if err != nil {
			return err
		}
		if before.oldestSeq() == after.oldestSeq() { // else it may only have been trimmed meanwhile
			return &Damage{at.Seq + 1, unread}
		}
	}
}

func (b *bucket) oldestSeq() uint64 {
	if len(b.own) == 0 {
		return 0
	}
	return b.own[0].seq
}

// readThrough returns how far the log can be read.
func (l *Log) readThrough(ctx context.Context, b *bucket) (Position, error) {
	state := b.log.State
	var from Record
	var err error
	if state.Msgs+max(b.oldestSeq(), 1) <= state.LastSeq {
		from, err = l.firstUsable(ctx, b, positionOnly)
	} else {
		from, err = l.newest(ctx, positionOnly)
	}
	if err != nil || from.Seq >= state.LastSeq {
		return from.Position, err
	}
	reading, cancel := context.WithCancel(ctx)
	defer cancel()
	finished := false
	c := &cursor{log: l, at: from.Position, reached: state.LastSeq, emit: func(r Record) error {
		if r.Seq == state.LastSeq {
			finished = true
			cancel()
		}
		return reading.Err()
	}}
	if err := c.run(reading); !finished {
		return c.at, err
	}
	return c.at, nil
}

// Recovered reports whether Create found the log under metadata that NATS could not read.
func (l *Log) Recovered() bool { return l.recovered }

// recover takes back a log whose stream's metadata was damaged. NATS passes over
// such a stream, and finds its messages again once one of that name is created.
// Their subjects still have the log's ID. The update writes the metadata anew.
func (l *Log) recover(ctx context.Context) (*Log, error) {
	info := l.stream.CachedInfo()
	if info.State.Msgs == 0 {
		return l, nil
	}
	msg, err := l.message(ctx, func(ctx context.Context) (*jetstream.RawStreamMsg, error) {
		return l.stream.GetLastMsgForSubject(ctx, subjectPrefix+"*."+Facts.String())
	})
	if err != nil || msg == nil {
		return l, err
	}
	id, ok := subjectID(msg.Subject)
	if !ok || id == l.id {
		return l, nil
	}
	config := info.Config
	config.Subjects = subjectsOf(id)
	stream, err := retry(ctx, func(ctx context.Context) (jetstream.Stream, error) { return l.js.UpdateStream(ctx, config) })
	if err != nil {
		return nil, fmt.Errorf("cannot give the stream %s back to log %s, whose records it holds: %w", streamName, id, err)
	}
	return &Log{nc: l.nc, js: l.js, stream: stream, id: id, prefix: prefixOf(id), recovered: true}, nil
}

func subjectID(subject string) (uuid.UUID, bool) {
	text, _, _ := strings.Cut(strings.TrimPrefix(subject, subjectPrefix), ".")
	id, err := uuid.Parse(text)
	return id, err == nil
}

// RecoverSnapshots creates the bucket if there is none. It reports whether that
// brought snapshots back, as it does if the bucket's metadata was damaged.
func (l *Log) RecoverSnapshots(ctx context.Context) (bool, error) {
	if _, err := l.bucketStream(ctx); !absent(err) {
		return false, err
	}
	if err := l.prepareBucket(ctx); err != nil {
		return false, err
	}
	stream, err := l.bucketStream(ctx)
	if err != nil || stream.CachedInfo().State.Msgs == 0 {
		return false, err
	}
	// Only an update writes the metadata anew.
	_, err = retry(ctx, func(ctx context.Context) (jetstream.Stream, error) {
		return l.js.UpdateStream(ctx, stream.CachedInfo().Config)
	})
	return true, err
}
