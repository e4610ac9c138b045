package server

import (
	"context"
	"sync"

	"github.com/docket-queue/docket/internal/log/fold"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/internal/query/answer"
	"github.com/docket-queue/docket/internal/query/history"
	"github.com/docket-queue/docket/store"
)

func (a *Archive) history(ctx context.Context, v query.Viewer, q query.Request) (query.History, error) {
	if err := answer.NeedsName(v, q); err != nil {
		return query.History{}, err
	}
	var shelf history.Shelf
	var trimmed bool
	var err error
	if a.Index == nil {
		shelf = history.Memory{}
		trimmed, err = a.record(ctx, &history.Recorder{Shelf: shelf, Namespace: q.Namespace}, 0)
	} else {
		shelf, err = a.Index, a.complete(ctx)
		if err == nil {
			trimmed, err = a.Log.Trimmed(ctx)
		}
	}
	if err != nil {
		return query.History{}, err
	}
	h, err := history.Of(shelf, v, q)
	opened := len(h.Events) > 0 && (h.Events[0].Action == "open" || h.Events[0].Action == "hold")
	h.Trimmed = h.Trimmed || (trimmed && !opened)
	switch {
	case err != nil || len(h.Events) > 0:
		return h, err
	case q.At != query.Moment{}:
		return h, answer.NotFound(q, "the log has no decision about it up to "+q.At.String()+"; leave out --at for all that it has")
	case trimmed:
		return h, answer.NotFound(q, "nothing was decided about it in the part of the log that is left")
	}
	return h, answer.NotFound(q, "the log has no decision about it")
}

// record folds the log from its beginning up to a sequence, or with 0 to its end.
func (a *Archive) record(ctx context.Context, r *history.Recorder, through uint64) (trimmed bool, err error) {
	f := fold.New()
	for record, err := range f.Ahead(a.Log.Read(ctx, store.Position{})) {
		if err == nil {
			err = r.Take(f, record)
		}
		if record.Subject == store.Snapshot && err == nil {
			trimmed = true
			if a.Index != nil {
				err = a.Index.Trimmed(record.Position)
			}
		}
		if err != nil {
			return trimmed, err
		}
		if through != 0 && record.Seq >= through {
			break
		}
	}
	return trimmed, r.Flush()
}

// filling is the one pass at a time that fills a gap in the index.
type filling struct {
	sync.Mutex
	pass *pass
}

type pass struct {
	done chan struct{}
	err  error
}

// complete waits until the index has no gap. One that a restart has left is
// filled only once someone asks, and that goes on if they give up.
func (a *Archive) complete(ctx context.Context) error {
	var at store.Position
	if err := a.Present(ctx, func(f *fold.Fold) { at = f.At }); err != nil {
		return err
	}
	for gap, passes := a.Index.Gap(at), 0; gap != 0; gap, passes = a.Index.Gap(at), passes+1 {
		if passes == 2 { // the first may have been another's, for an earlier gap
			return query.Unavailable("the index of histories cannot be rebuilt; the scheduler's log may say why")
		}
		p := a.fill(gap)
		select {
		case <-p.done:
			if p.err != nil {
				return p.err
			}
		case <-ctx.Done():
			return query.Unavailable("the index of histories is being rebuilt from the log; ask again in a moment")
		}
	}
	return nil
}

func (a *Archive) fill(gap uint64) *pass {
	a.filling.Lock()
	defer a.filling.Unlock()
	if a.filling.pass == nil {
		p := &pass{done: make(chan struct{})}
		a.filling.pass = p
		go func() {
			_, p.err = a.record(a.life, &history.Recorder{Shelf: a.Index}, gap)
			a.filling.Lock()
			defer a.filling.Unlock()
			a.filling.pass = nil
			close(p.done)
		}()
	}
	return a.filling.pass
}
