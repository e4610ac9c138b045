package scheduler

import (
	"context"
	"errors"
	"time"

	"github.com/docket-queue/docket/internal/log/fold"
)

const (
	// signEvery is how often a cycle has a digest, if there are cycles.
	signEvery = 10 * time.Second
	// maxProven is the most entries of a state that a second is built beside: some
	// 30,000 Workloads. A larger one is compared only with the cycles' digests.
	maxProven = 100_000
)

// sign gives the last cycle a digest if one is due, as for the first of a term.
func (t *term) sign() {
	if time.Since(t.signed) >= signEvery {
		t.signed = time.Now()
		t.fold.Sign(&t.last.Cycle, uint64(t.signed.UnixNano()/int64(signEvery)), fold.PartEntries)
	}
}

// proof is the check of a state that came from Pebble against the log. A leader
// has nobody else's digests to compare, and its snapshots would make a fault last.
type proof struct {
	hurry func() // ends the delay
	done  chan struct{}
	err   error // nil unless the state is wrong
}

// proofDelay leaves the processor to a restart, until work is admitted again.
const proofDelay = 5 * time.Second

// wait returns nil once the state may go into a snapshot.
func (p *proof) wait(ctx context.Context) error {
	p.hurry()
	select {
	case <-p.done:
		return p.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// prove begins the term's proof, which ends the term if it fails.
func (t *term) prove(ctx context.Context) (stop func()) {
	delay, hurry := context.WithTimeout(ctx, proofDelay)
	t.proof = &proof{done: make(chan struct{}), hurry: hurry}
	if !t.fold.Loaded() || t.fold.State.CountEntries() > maxProven || t.save() != nil {
		close(t.proof.done)
		return func() {}
	}
	view, err := t.projection.View()
	if err != nil {
		t.unsavable = err
		close(t.proof.done)
		return func() {}
	}
	return beside(ctx, func(ctx context.Context) {
		select {
		case <-delay.Done():
		case <-ctx.Done():
		}
		// A log that cannot tell is damaged, and then this state is the best there is.
		if err := errors.Join(fold.Prove(ctx, t.log, view), view.Close()); errors.Is(err, fold.ErrMismatch) {
			t.proof.err = err
		}
		close(t.proof.done)
		if t.proof.err != nil {
			t.ReportMismatch(t.proof.err, "rebuilding the state from the log")
			_ = t.between(ctx, func() { t.unsavable = t.proof.err }) // or else the term has ended
		}
	})
}

// wrong reports whether Pebble must be emptied after a term that ended with an error.
func (t *term) wrong(err error) bool {
	return t.unsavable != nil || t.proof.err != nil || errors.Is(err, fold.ErrMismatch)
}
