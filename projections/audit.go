package projections

import (
	"context"
	"errors"
	"time"

	"github.com/docket-queue/docket/internal/log/fold"
	"github.com/docket-queue/docket/store"
)

const (
	// maxAudited is the most entries of a state that a second is built beside: some
	// 30,000 Workloads. A larger one is compared only with the cycles' digests.
	maxAudited = 100_000
	// auditDelay leaves the processor to a restart, until work is admitted again.
	auditDelay = 5 * time.Second
)

// startupAudit checks a state that came from Pebble against the log. A leader has
// nobody else's digests to compare, and its snapshots would make a fault last.
type startupAudit struct {
	done     chan struct{} // nil if there is no audit
	endDelay func()
	mismatch error // nil unless the state is wrong
}

// wait returns nil once the state may go into a snapshot.
func (a *startupAudit) wait(ctx context.Context) error {
	if a.done == nil {
		return nil
	}
	a.endDelay()
	select {
	case <-a.done:
		return a.mismatch
	case <-ctx.Done():
		return ctx.Err()
	}
}

// beginAudit starts the audit. If that finds a mismatch, the next save fails.
func (f *Follower) beginAudit() {
	if f.fold.State.CountEntries() > maxAudited {
		return
	}
	if err := f.save(); err != nil {
		return // the next save fails with it
	}
	view, err := f.cache.state.View()
	if err != nil {
		f.saveErr = err
		return
	}
	delay, endDelay := context.WithTimeout(f.life, auditDelay)
	f.audit = startupAudit{done: make(chan struct{}), endDelay: endDelay}
	f.background.Go(func() {
		<-delay.Done()
		f.runAudit(view)
	})
}

func (f *Follower) runAudit(view *store.View) {
	err := errors.Join(fold.AuditAgainstLog(f.life, f.log, view), view.Close())
	if !errors.Is(err, fold.ErrMismatch) {
		// A log that cannot tell is damaged, and then this state is the best there is.
		close(f.audit.done)
		return
	}
	f.audit.mismatch = err
	close(f.audit.done)
	f.monitor.ReportMismatch(err, "rebuilding the state from the log")
	_ = f.between(f.life)(func() { f.saveErr = err }) // or else the Follower has ended
}
