package projections

import (
	"context"
	"sync"
	"time"

	"github.com/docket-queue/docket/internal/log/fold"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/store"
)

// pruneEvery is how often the index of histories is trimmed to the log.
const pruneEvery = time.Minute

func (f *Follower) flushHistory() {
	if f.recorder != nil {
		f.noteHistory(f.recorder.Flush())
	}
}

// noteHistory reports a failure of the index, which has emptied itself.
func (f *Follower) noteHistory(err error) {
	if err != nil {
		f.monitor.HistoryLost(err)
	}
}

// pruneHistory drops from the index what the log has lost, until the Follower ends.
func (f *Follower) pruneHistory() {
	ticks := time.NewTicker(pruneEvery)
	defer ticks.Stop()
	pruned := uint64(1)
	for {
		select {
		case <-f.life.Done():
			return
		case <-ticks.C:
		}
		usage, err := f.log.Usage(f.life)
		first := usage.Head - usage.Records + 1
		if err != nil || first <= pruned {
			continue
		}
		from, err := f.cache.history.Prune(first, nil)
		for err == nil && from != nil && f.life.Err() == nil {
			from, err = f.cache.history.Prune(first, from)
		}
		f.noteHistory(err)
		pruned = first
	}
}

// gapFiller runs one pass at a time over the log, to fill a gap in the index.
type gapFiller struct {
	sync.Mutex
	running *fillPass // nil if none is
}

type fillPass struct {
	done chan struct{}
	err  error
}

// completeIndex waits until the index has no gap. One that a restart has left is
// filled only once someone asks, and that goes on if they give up.
func (a *answerer) completeIndex(ctx context.Context) error {
	const maxPasses = 2 // the first may be another's, for an earlier gap
	var at store.Position
	if err := a.present(ctx, func(f *fold.Fold) { at = f.At }); err != nil {
		return err
	}
	for passes := 0; ; passes++ {
		gap := a.index.Gap(at)
		if gap == 0 {
			return nil
		}
		if passes == maxPasses {
			return query.Unavailable("the index of histories cannot be rebuilt; the scheduler's log may say why")
		}
		pass := a.fillGap(gap)
		select {
		case <-pass.done:
			if pass.err != nil {
				return pass.err
			}
		case <-ctx.Done():
			return query.Unavailable("the index of histories is being rebuilt from the log; ask again in a moment")
		}
	}
}

// fillGap returns the pass that is running, or else begins one up to a sequence.
func (a *answerer) fillGap(through uint64) *fillPass {
	a.filler.Lock()
	defer a.filler.Unlock()
	if a.filler.running != nil {
		return a.filler.running
	}
	pass := &fillPass{done: make(chan struct{})}
	a.filler.running = pass
	go func() {
		_, pass.err = a.recordHistory(a.life, a.index, "", through)
		a.filler.Lock()
		defer a.filler.Unlock()
		a.filler.running = nil
		close(pass.done)
	}()
	return pass
}
