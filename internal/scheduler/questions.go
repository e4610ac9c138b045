package scheduler

import (
	"context"
	"time"

	"github.com/docket-queue/docket/internal/log/fold"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/internal/query/relay"
	"github.com/docket-queue/docket/internal/query/server"
	"github.com/docket-queue/docket/internal/service"
)

// pruneEvery is how often the index of histories is trimmed to the log.
const pruneEvery = time.Minute

// between runs a task on the term's own goroutine, between two acknowledged cycles.
func (t *term) between(ctx context.Context, task func()) error {
	done := make(chan struct{})
	select {
	case t.tasks <- func() { defer close(done); task() }:
		<-done
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// newArchive returns what answers questions until ctx ends.
func (t *term) newArchive(ctx context.Context) *server.Archive {
	return server.New(ctx, server.Options{
		Log: server.Live{Log: t.log}, Now: service.Now, Index: t.index,
		Present: func(asking context.Context, use func(*fold.Fold)) error {
			asking, cancel := context.WithCancel(asking)
			defer cancel()
			defer context.AfterFunc(ctx, cancel)()
			err := t.between(asking, func() {
				t.flushHistory()
				use(t.fold)
			})
			if ctx.Err() != nil && err != nil {
				return query.Unavailable("the scheduler is starting over from the log; ask again in a moment")
			}
			return err
		},
	})
}

// answer serves questions until stop is called.
func (t *term) answer(ctx context.Context, standby bool) (stop func()) {
	return beside(ctx, func(ctx context.Context) {
		if err := relay.Serve(ctx, t.nc, t.archive, standby); err != nil && ctx.Err() == nil {
			t.Logger.Warn("cannot answer questions", "error", err)
		}
	})
}

func (t *term) flushHistory() { t.warnOfIndex(t.recorder.Flush()) }

// warnOfIndex is all that a failure of the index leads to, as no decision needs it.
func (s *scheduler) warnOfIndex(err error) {
	if err != nil {
		s.Logger.Warn("emptied the index of histories; it is rebuilt from the log when someone asks", "cause", err)
	}
}

// prune drops from the index what the log has lost.
func (t *term) prune(ctx context.Context) {
	ticks := time.NewTicker(pruneEvery)
	defer ticks.Stop()
	for pruned := uint64(1); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks.C:
		}
		usage, err := t.log.Usage(ctx)
		first := usage.Head - usage.Records + 1
		if err != nil || first <= pruned {
			continue
		}
		from, err := t.index.Prune(first, nil)
		for err == nil && from != nil && ctx.Err() == nil {
			from, err = t.index.Prune(first, from)
		}
		t.warnOfIndex(err)
		pruned = first
	}
}
