package service

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"
)

// Patience is counted in ticks, which a process that is frozen or starved of CPU
// does not get either.
const (
	tick = time.Second
	// awaitTicks outlasts an election among NATS servers.
	awaitTicks = 15
	// workTicks is far more than a step takes with a million Workloads.
	workTicks = 30
	// hungAfter is how many times that patience a step may take before a restart is called for.
	hungAfter = 10
	// probeTicks is the pause between probes, and failedTicks how long they must fail.
	probeTicks, failedTicks = 2, 10
	// probeTimeout is long because a loaded server is slow, not lost.
	probeTimeout = 10 * time.Second
)

// step is what a service's loop is doing. Each has its own address.
type step struct {
	what   string
	awaits bool
}

// progress tells a loop that is stuck from one that is idle or busy.
type progress struct {
	current atomic.Pointer[step] // nil while it is idle
	// yields counts the terms that ended by leaving the lead to a fitter replica.
	yields int

	// The rest belongs to the watching goroutine.
	seen  *step
	ticks int
	slow  int // how many steps have ended after they were taken for stuck
}

// Working says that the service's loop has begun a step that waits for no other process.
func (e Env) Working(what string) { e.progress.current.Store(&step{what: what}) }

// Awaiting says that the service's loop has begun to wait for the log.
func (e Env) Awaiting(what string) { e.progress.current.Store(&step{what: what, awaits: true}) }

// Idle says that the service's loop has nothing to do.
func (e Env) Idle() { e.progress.current.Store(nil) }

// tick returns the loop's trouble, if it has any.
func (p *progress) tick() trouble {
	// It doubles, or replicas would depose each other for ever over a step that is only slow.
	patience := workTicks << min(p.slow, 6)
	if now := p.current.Load(); now != p.seen {
		if p.seen != nil && !p.seen.awaits && p.ticks >= patience {
			p.slow++
		}
		p.seen, p.ticks = now, 0
	}
	p.ticks++
	took := time.Duration(p.ticks) * tick
	switch {
	case p.seen == nil:
	case p.seen.awaits && p.ticks >= awaitTicks:
		return trouble{
			why: fmt.Sprintf("has waited %s for %s; check that NATS runs, and that its disk has room", took, p.seen.what),
			own: true,
		}
	case !p.seen.awaits && p.ticks >= patience:
		t := trouble{why: fmt.Sprintf("has been %s for %s; check its CPU and its disk, or restart it", p.seen.what, took), own: true}
		if p.ticks >= hungAfter*patience {
			t.severity = hung
		}
		return t
	}
	return trouble{}
}

func (e Env) watchProgress(ctx context.Context) {
	for pause(ctx, tick) {
		e.note("progress", e.progress.tick())
	}
}

// note sets a trouble, and logs its coming and going.
func (e Env) note(name string, t trouble) {
	switch changed := e.set(name, t); {
	case changed && t.why != "" && !t.own:
		e.Logger.Warn("cannot do all of its work", "check", name, "cause", t.why)
	case changed && t.why != "":
		e.Logger.Warn("cannot work, and leaves the lead to any replica that can", "check", name, "cause", t.why)
	case changed:
		e.Logger.Info("can work again", "check", name)
	}
}

// A Probe asks after something that a service cannot work without.
type Probe struct {
	Name string
	// Ask returns cause and cure, or nil.
	Ask func(context.Context) error
	// Webhooks means that they need it too.
	Webhooks bool
	// Shared, if set, tells an error that every replica would get, so that the lead stays.
	Shared func(error) bool
}

// Monitor runs a probe until ctx ends. While that keeps failing, the service is
// not ready and yields the lead. It stays alive, as a restart would not help.
func (e Env) Monitor(ctx context.Context, p Probe) {
	defer e.set(p.Name, trouble{})
	for failures, passed := 0, time.Now(); pause(ctx, probeTicks*tick); {
		attempt, cancel := context.WithTimeout(ctx, probeTimeout)
		err := p.Ask(attempt)
		cancel()
		if ctx.Err() != nil {
			return
		}
		if err == nil {
			failures, passed = 0, time.Now()
			e.note(p.Name, trouble{})
			continue
		}
		failures++
		if failures > 1 && time.Since(passed) >= failedTicks*tick {
			t := trouble{why: err.Error(), own: p.Shared == nil || !p.Shared(err)}
			if p.Webhooks {
				t.severity = unready
			}
			e.note(p.Name, t)
		}
	}
}

// pause waits, and reports whether ctx has lasted.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err() == nil
}
