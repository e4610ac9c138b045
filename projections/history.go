package projections

import (
	"context"

	"github.com/docket-queue/docket/internal/log/fold"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/internal/query/answer"
	"github.com/docket-queue/docket/internal/query/history"
	"github.com/docket-queue/docket/store"
)

func (a *answerer) history(ctx context.Context, v query.Viewer, q query.Request) (query.History, error) {
	if err := answer.NeedsName(v, q); err != nil {
		return query.History{}, err
	}
	var storage history.Storage
	var trimmed bool
	var err error
	if a.index == nil {
		storage = history.Memory{}
		trimmed, err = a.recordHistory(ctx, storage, q.Namespace, 0)
	} else {
		storage = a.index
		err = a.completeIndex(ctx)
		if err == nil {
			trimmed, err = a.log.Trimmed(ctx)
		}
	}
	if err != nil {
		return query.History{}, err
	}
	h, err := history.Of(storage, v, q)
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

// recordHistory folds the log from its beginning up to a sequence, or with 0 to its end,
// and stores the histories of one namespace, or of all if that is empty.
func (a *answerer) recordHistory(ctx context.Context, to history.Storage, namespace string, through uint64) (trimmed bool, err error) {
	f := fold.New()
	recorder := history.NewRecorder(f, to, namespace)
	for record, err := range f.Ahead(a.log.Read(ctx, store.Position{})) {
		if err == nil {
			err = f.Take(record)
		}
		if record.Subject == store.Snapshot && err == nil {
			trimmed = true
			if a.index != nil {
				err = a.index.Trimmed(record.Position)
			}
		}
		if err != nil {
			return trimmed, err
		}
		if through != 0 && record.Seq >= through {
			break
		}
	}
	return trimmed, recorder.Flush()
}
