package store

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/nats-io/nats.go/jetstream"
)

// followBuffer is how many records wait in a Follower's channel. With
// MaxRecord and pullBytes it bounds a Follower's memory to 72 MiB.
const followBuffer = 64

// Follower delivers a log's records in order, each once, with none left out.
type Follower struct {
	records chan Record
	cancel  context.CancelFunc
	done    chan struct{} // closed once err is set
	err     error
}

// Follow delivers the records after a position, as they are appended, until
// ctx ends or Close is called. It outlasts restarts of the server.
//
// If the log doesn't hold that very position, Follow returns ErrDiverged. So
// once it has returned, state that was saved at the position can be trusted.
func (l *Log) Follow(ctx context.Context, after Position) (*Follower, error) {
	if err := l.holds(ctx, after); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	f := &Follower{records: make(chan Record, followBuffer), cancel: cancel, done: make(chan struct{})}
	c := &cursor{log: l, at: after, emit: func(r Record) error {
		select {
		case f.records <- r:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}}
	go func() {
		defer cancel()
		f.err = c.run(ctx)
		close(f.done)
		close(f.records)
	}()
	return f, nil
}

// holds returns ErrDiverged unless the log holds the record at p.
func (l *Log) holds(ctx context.Context, p Position) error {
	if p.Log != l.id && p != (Position{}) {
		return diverged("the position is in log %s, but the stream holds log %s", p.Log, l.id)
	}
	if err := l.reaches(ctx, p.Seq); err != nil || p.Seq == 0 {
		return err
	}
	msg, err := l.get(ctx, p.Seq)
	if err != nil {
		return err
	}
	record, err := l.record(msg.Sequence, msg.Subject, msg.Data)
	if err != nil {
		return err
	}
	return sameRecord(record, p)
}

// reaches returns ErrDiverged if the log ends before seq.
func (l *Log) reaches(ctx context.Context, seq uint64) error {
	head, err := l.Head(ctx)
	if err == nil && head < seq {
		return damaged(seq, "it ends at record %d, but once reached %d", head, seq)
	}
	return err
}

// get returns a message that the log ought to hold.
func (l *Log) get(ctx context.Context, seq uint64) (*jetstream.RawStreamMsg, error) {
	msg, err := l.message(ctx, func(ctx context.Context) (*jetstream.RawStreamMsg, error) { return l.stream.GetMsg(ctx, seq) })
	if msg == nil && err == nil {
		return nil, diverged("record %d is missing", seq)
	}
	return msg, err
}

func (l *Log) record(seq uint64, subject string, data []byte) (Record, error) {
	for _, s := range []Subject{Facts, Cycles} {
		if subject == l.subject(s) {
			return newRecord(l.id, seq, s, data), nil
		}
	}
	return Record{}, diverged("record %d has the subject %q, which is not one of log %s", seq, subject, l.id)
}

func sameRecord(r Record, p Position) error {
	if r.Hash != p.Hash {
		return damaged(p.Seq, "record %d has the hash %x, but once had %x", p.Seq, r.Hash, p.Hash)
	}
	return nil
}

// Records returns the channel of records. It is closed when the Follower ends.
func (f *Follower) Records() <-chan Record { return f.records }

// Err returns nil until the Follower ends, and then the reason: ErrDiverged,
// the context's error (context.Canceled after Close), or a closed connection.
func (f *Follower) Err() error {
	select {
	case <-f.done:
		return f.err
	default:
		return nil
	}
}

// Close ends the Follower and waits for that.
func (f *Follower) Close() {
	f.cancel()
	<-f.done
}

// Read yields the records from the first to the one that is last when the
// iteration starts. If the log was trimmed, the first is its oldest Snapshot.
// An error is the last thing it yields.
func (l *Log) Read(ctx context.Context) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		snapshot, err := l.oldest(ctx)
		var head uint64
		if err == nil {
			head, err = l.Head(ctx)
		}
		if err != nil {
			yield(Record{}, err)
			return
		}
		if snapshot.Seq > 0 && !yield(snapshot, nil) || head == snapshot.Seq {
			return
		}
		reading, cancel := context.WithCancel(ctx)
		defer cancel()
		finished := false
		c := &cursor{log: l, at: snapshot.Position, reached: head, emit: func(r Record) error {
			finished = !yield(r, nil) || r.Seq == head
			if finished {
				cancel()
			}
			return reading.Err()
		}}
		if err := c.run(reading); !finished {
			yield(Record{}, l.overtaken(ctx, c.at.Seq, err))
		}
	}
}

// overtaken tells a reader that was only too slow from one that met damage.
func (l *Log) overtaken(ctx context.Context, seq uint64, err error) error {
	if !errors.Is(err, ErrDiverged) {
		return err
	}
	if b, failed := l.listBucket(ctx); failed == nil && len(b.own) > 0 && b.own[0].seq > seq && !whole(b.log.State) {
		return fmt.Errorf("%w; it was trimmed while it was being read, so try again", err)
	}
	return err
}
