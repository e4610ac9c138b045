// Package server answers questions about a log: a file's or a live one's, now or
// at any time that it still has.
package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync/atomic"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/log/fold"
	"github.com/docket-queue/docket/internal/log/replay"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/internal/query/answer"
	"github.com/docket-queue/docket/internal/query/history"
	"github.com/docket-queue/docket/store"
)

// Options configures New. Only Log is required.
type Options struct {
	Log Log
	// Now is the clock, for a log that is being written. Otherwise its present is its end.
	Now func() events.Time
	// Present lends a fold that is at the log's end, between two cycles, with
	// Index up to date. Without them, the log is read for each.
	Present func(context.Context, func(*fold.Fold)) error
	Index   *history.Index
}

// Archive is a query.Answerer, and is safe for concurrent use.
type Archive struct {
	Options
	life context.Context
	// turn lets one question at a time read the past, as each takes a state of its own.
	turn    chan struct{}
	past    *past
	filling filling
	replays atomic.Int64 // under way
}

// New returns an Archive, whose work in the background ends with ctx.
func New(ctx context.Context, opts Options) *Archive {
	return &Archive{Options: opts, life: ctx, turn: make(chan struct{}, 1)}
}

// Answer implements query.Answerer.
func (a *Archive) Answer(ctx context.Context, v query.Viewer, q query.Request, w io.Writer) error {
	err := a.answer(ctx, v, q, w)
	if bad, ok := errors.AsType[*fold.RecordError](err); ok && !v.All { // its cause may hold any name
		return fmt.Errorf("the answer failed at log record %d; whoever may read Workloads in all namespaces gets the cause by asking the same", bad.Seq)
	}
	return err
}

func (a *Archive) answer(ctx context.Context, v query.Viewer, q query.Request, w io.Writer) error {
	switch q.Topic {
	case query.AboutExplanation:
		return about(ctx, a, v, q, w, answer.Reader.Explain)
	case query.AboutWorkloads:
		return about(ctx, a, v, q, w, answer.Reader.Workloads)
	case query.AboutDomains:
		return about(ctx, a, v, q, w, answer.Reader.Domains)
	case query.AboutQueues:
		return about(ctx, a, v, q, w, func(r answer.Reader, _ query.Request) (query.Queues, error) { return r.Queues(), nil })
	case query.AboutNamespaces:
		return about(ctx, a, v, q, w, func(r answer.Reader, _ query.Request) (query.Namespaces, error) { return r.Namespaces(), nil })
	case query.AboutBacklog:
		return about(ctx, a, v, q, w, answer.Reader.Backlog)
	case query.AboutHistory:
		return send[query.History](w)(a.history(ctx, v, q))
	case query.AboutTimeline:
		return send[query.Timeline](w)(a.timeline(ctx, q))
	case query.AboutDecisions:
		return a.decisions(ctx, v, q, w)
	case query.AboutLog:
		if !v.All {
			return query.Forbidden("the log names every namespace's jobs, so it needs the right to read Workloads in all of them")
		}
		_, err := store.Export(w, a.Log.Read(ctx, store.Position{}))
		return err
	}
	return query.NotFound("there is no topic %q; this Docket may be older than its client", q.Topic)
}

func send[T any](w io.Writer) func(T, error) error {
	return func(value T, err error) error {
		if err != nil {
			return err
		}
		return json.NewEncoder(w).Encode(value)
	}
}

// about answers from one state, and encodes only once it has let go of that.
func about[T any](ctx context.Context, a *Archive, v query.Viewer, q query.Request, w io.Writer, ask func(answer.Reader, query.Request) (T, error)) error {
	var value T
	var refusal error
	err := a.at(ctx, q.At, func(f *fold.Fold, now events.Time) {
		refusal = replay.Contained(f.At.Seq, func() (err error) {
			value, err = ask(answer.Reader{State: f.State, At: query.Moment{Time: now, Sequence: f.LastCycle}, Viewer: v}, q)
			return err
		})
	})
	if err != nil {
		return err
	}
	return send[T](w)(value, refusal)
}

// at lends the fold as of a moment, with the time that it then was.
func (a *Archive) at(ctx context.Context, m query.Moment, use func(*fold.Fold, events.Time)) error {
	if m == (query.Moment{}) && a.Present != nil {
		return a.Present(ctx, func(f *fold.Fold) { use(f, a.end(f)) })
	}
	return a.inThePast(ctx, func(p *past) error {
		reached, err := a.seekTime(ctx, p, m)
		switch f := p.fold; {
		case err != nil:
			return err
		case m.Sequence > f.At.Seq && !reached:
			return query.BadRequest("the log ends at record %d, before %d", f.At.Seq, m.Sequence)
		case m.Sequence != 0:
			use(f, f.State.Now)
		case reached || (m.Time != 0 && m.Time < a.end(f)):
			use(f, m.Time)
		default:
			use(f, a.end(f))
		}
		return nil
	})
}
