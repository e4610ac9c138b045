package projections

import (
	"context"
	"sync"

	"github.com/docket-queue/docket/internal/log/fold"
	"github.com/docket-queue/docket/internal/log/logsource"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/internal/query/answer"
	"github.com/docket-queue/docket/internal/query/history"
	"github.com/docket-queue/docket/store"
)

func (a *answerer) history(ctx context.Context, v query.Viewer, q query.Request) (query.History, error) {
	if err := answer.NeedsName(v, q); err != nil {
		return query.History{}, err
	}
	storage, trimmed, err := a.histories(ctx, q.Namespace)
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

// recorded is the histories of a log that has ended, which are read from it at most twice.
type recorded struct {
	sync.Mutex
	memory    history.Memory // nil before the first question
	namespace string         // empty for all
	trimmed   bool
}

// histories returns those of a namespace at least, or of all if that is empty.
func (a *answerer) histories(ctx context.Context, namespace string) (_ history.Storage, trimmed bool, err error) {
	if a.index != nil {
		if err := a.completeIndex(ctx); err != nil {
			return nil, false, err
		}
		trimmed, err = a.log.Trimmed(ctx)
		return a.index, trimmed, err
	}
	memory := history.Memory{}
	if _, ended := a.log.(logsource.Ended); !ended {
		trimmed, err = a.recordHistory(ctx, memory, namespace, 0)
		return memory, trimmed, err
	}
	r := &a.recorded
	r.Lock()
	defer r.Unlock()
	if r.memory != nil {
		if r.namespace == "" || r.namespace == namespace {
			return r.memory, r.trimmed, nil
		}
		namespace = "" // a command asks about one, so this is the dashboard
	}
	trimmed, err = a.recordHistory(ctx, memory, namespace, 0)
	if err == nil {
		r.memory, r.namespace, r.trimmed = memory, namespace, trimmed
	}
	return memory, trimmed, err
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
