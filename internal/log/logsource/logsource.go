// Package logsource reads a log in one way, whether it is in a file or in NATS.
package logsource

import (
	"context"
	"iter"

	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/store"
)

// Records is a part of a log. An error is the last thing that it yields.
type Records = iter.Seq2[store.Record, error]

// Log is where records come from.
type Log interface {
	// Read yields the records after a position, up to the present end. After the
	// zero position, the first may be a snapshot.
	Read(ctx context.Context, after store.Position) Records
	// Follow yields all records and never ends. Whenever it is about to wait, it
	// yields a zero Record.
	Follow(ctx context.Context) Records
	// Trimmed reports whether Read would begin with a snapshot.
	Trimmed(ctx context.Context) (bool, error)
}

// RecordsFor returns the records that a request for decisions goes through.
func RecordsFor(ctx context.Context, log Log, q query.Request) Records {
	if q.Follow {
		return log.Follow(ctx)
	}
	return log.Read(ctx, store.Position{})
}

// Ended is a Log that no longer grows, and can only be read from its beginning.
type Ended Records

// Read implements Log.
func (e Ended) Read(ctx context.Context, after store.Position) Records {
	return func(yield func(store.Record, error) bool) {
		for record, err := range e {
			if err == nil {
				err = ctx.Err()
			}
			if err != nil {
				yield(record, err)
				return
			}
			if record.Seq > after.Seq && !yield(record, nil) {
				return
			}
		}
	}
}

// Follow implements Log.
func (Ended) Follow(context.Context) Records {
	return func(yield func(store.Record, error) bool) {
		yield(
			store.Record{},
			query.BadRequest("this log has ended, so there is nothing to follow; leave out --follow, or ask a live Docket"),
		)
	}
}

// Trimmed implements Log.
func (e Ended) Trimmed(context.Context) (bool, error) {
	for record, err := range e {
		return record.Subject == store.Snapshot, err
	}
	return false, nil
}

// Live is a Log in NATS.
type Live struct{ *store.Log }

// Read implements Log.
func (l Live) Read(ctx context.Context, after store.Position) Records {
	if after.Seq == 0 {
		return l.Log.Read(ctx)
	}
	return func(yield func(store.Record, error) bool) {
		head, err := l.Head(ctx)
		if err != nil {
			yield(store.Record{}, err)
			return
		}
		if head == after.Seq {
			return
		}
		l.follow(ctx, after, func(r store.Record, err error) bool {
			aboutToWait := r.Seq == 0 && err == nil
			return aboutToWait || (yield(r, err) && r.Seq < head)
		})
	}
}

// Follow implements Log.
func (l Live) Follow(ctx context.Context) Records {
	return func(yield func(store.Record, error) bool) {
		var at store.Position
		for record, err := range l.Log.Read(ctx) {
			at = record.Position
			if !yield(record, err) || err != nil {
				return
			}
		}
		l.follow(ctx, at, yield)
	}
}

// Trimmed implements Log.
func (l Live) Trimmed(ctx context.Context) (bool, error) {
	usage, err := l.Usage(ctx)
	return usage.Records < usage.Head, err
}

func (l Live) follow(ctx context.Context, after store.Position, yield func(store.Record, error) bool) {
	follower, err := l.Log.Follow(ctx, after)
	if err != nil {
		yield(store.Record{}, err)
		return
	}
	defer follower.Close()
	for {
		if len(follower.Records()) == 0 && !yield(store.Record{}, nil) {
			return
		}
		record, open := <-follower.Records()
		if !open {
			yield(record, follower.Err())
			return
		}
		if !yield(record, nil) {
			return
		}
	}
}
