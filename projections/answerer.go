package projections

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync/atomic"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/log/fold"
	"github.com/docket-queue/docket/internal/log/logsource"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/internal/query/answer"
	"github.com/docket-queue/docket/internal/query/history"
	"github.com/docket-queue/docket/store"
)

// answerer answers questions about a log, now or at any time that the log still
// has. It is safe for concurrent use.
type answerer struct {
	log logsource.Log
	now func() events.Time // nil if the log's present is its end
	// A Follower's answerer has these two. Without them, each question reads the log.
	// present lends the fold at the log's end, between two cycles, with index up to date.
	present func(context.Context, func(*fold.Fold)) error
	index   *history.Index
	// counting is nil unless it is a Follower that has the totals.
	counting *Follower
	reports  chan struct{} // has an item for each that is being made
	volumes  volumeCache

	life context.Context // of the work in the background
	// pastLock lets one question at a time read the past, as that takes a state of its own.
	pastLock chan struct{}
	past     *past
	filler   gapFiller
	recorded recorded
	replays  atomic.Int64 // under way
}

// NewAnswerer returns what answers questions by reading a log. Its work in the
// background ends with ctx. For a log that is being written, now is the clock;
// otherwise it is nil.
func NewAnswerer(ctx context.Context, log logsource.Log, now func() events.Time) query.Answerer {
	return newAnswerer(ctx, log, now)
}

func newAnswerer(ctx context.Context, log logsource.Log, now func() events.Time) *answerer {
	return &answerer{log: log, now: now, life: ctx, pastLock: make(chan struct{}, 1), reports: make(chan struct{}, reportsAtOnce)}
}

// Answerer is [NewAnswerer] for the Follower's log, but takes the present state and
// the histories from the Follower. Ask it from other goroutines, while the owner calls Step.
func (f *Follower) Answerer(now func() events.Time) query.Answerer { return f.answerer(now) }

func (f *Follower) answerer(now func() events.Time) *answerer {
	a := newAnswerer(f.life, logsource.Live{Log: f.log}, now)
	a.present = f.lend
	a.index = f.cache.history
	if f.counter != nil {
		a.counting = f
	}
	return a
}

// lend runs use between two cycles, unless ctx or the Follower ends first.
func (f *Follower) lend(ctx context.Context, use func(*fold.Fold)) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(f.life, cancel)()
	err := f.between(ctx)(func() {
		f.flushHistory()
		use(f.fold)
	})
	if err != nil && f.life.Err() != nil {
		return query.Unavailable("the scheduler is starting over from the log; ask again in a moment")
	}
	return err
}

// Answer implements query.Answerer.
func (a *answerer) Answer(ctx context.Context, v query.Viewer, q query.Request, w io.Writer) error {
	err := a.answer(ctx, v, q, w)
	if bad, ok := errors.AsType[*fold.RecordError](err); ok && !v.All { // its cause may hold any name
		return fmt.Errorf(
			"the answer failed at log record %d; whoever may read Workloads in all namespaces gets the cause by asking the same",
			bad.Seq,
		)
	}
	return err
}

func (a *answerer) answer(ctx context.Context, v query.Viewer, q query.Request, w io.Writer) error {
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
	case query.AboutPreemptions:
		return send[query.Preemptions](w)(a.preemptions(ctx, v, q))
	case query.AboutSearch:
		return send[query.Workloads](w)(a.search(ctx, v, q))
	case query.AboutReport:
		return a.report(ctx, v, q, w)
	case query.AboutDecisions:
		return a.decisions(ctx, v, q, w)
	case query.AboutLog:
		if !v.All {
			return query.Forbidden("the log names every namespace's jobs, so it needs the right to read Workloads in all of them")
		}
		_, err := store.Export(w, ForExport(ctx, a.log))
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
func about[T any](
	ctx context.Context,
	a *answerer,
	v query.Viewer,
	q query.Request,
	w io.Writer,
	ask func(answer.Reader, query.Request) (T, error),
) error {
	var value T
	var refusal error
	err := a.read(ctx, v, q.At, func(r answer.Reader) { value, refusal = ask(r, q) })
	if err != nil {
		return err
	}
	return send[T](w)(value, refusal)
}

// read lends the state of a moment, as a viewer may see it.
func (a *answerer) read(ctx context.Context, v query.Viewer, m query.Moment, use func(answer.Reader)) error {
	var failure error
	err := a.at(ctx, m, func(f *fold.Fold, now events.Time) {
		defer fold.Contain(f.At.Seq, &failure)
		use(answer.Reader{State: f.State, At: query.Moment{Time: now, Sequence: f.LastCycle}, Viewer: v})
	})
	if err != nil {
		return err
	}
	return failure
}

// at lends the fold as of a moment, with the time that it then was.
func (a *answerer) at(ctx context.Context, m query.Moment, use func(*fold.Fold, events.Time)) error {
	if m == (query.Moment{}) && a.present != nil {
		return a.present(ctx, func(f *fold.Fold) { use(f, a.end(f)) })
	}
	return a.inThePast(ctx, func(p *past) error {
		reached, err := a.seekTime(ctx, p, m)
		f := p.fold
		switch {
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

// end is the present of a fold that is at the log's end.
func (a *answerer) end(f *fold.Fold) events.Time {
	if a.now == nil {
		return f.State.Now
	}
	return max(a.now(), f.State.Now)
}
