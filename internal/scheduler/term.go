package scheduler

import (
	"context"
	"strconv"
	"sync"
	"time"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide"
	"github.com/docket-queue/docket/internal/log/broker"
	"github.com/docket-queue/docket/internal/log/fold"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/internal/query/relay"
	"github.com/docket-queue/docket/projections"
	"github.com/docket-queue/docket/store"
)

// askAgain is how long ingest has to publish a watermark.
const askAgain = time.Second

// term is one stretch of standing by and then leading, on one log.
type term struct {
	*scheduler
	log       *store.Log
	follower  *projections.Follower
	fold      *fold.Fold // the follower's
	answerer  query.Answerer
	compactor *compactor

	decider    *decide.Decider
	last       decide.Result
	lastDigest time.Time
}

// inBackground runs a task until stop is called, which waits for it.
func inBackground(ctx context.Context, task func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() { task(ctx) })
	return func() {
		cancel()
		running.Wait()
	}
}

// serveQuestions answers questions until stop is called.
func (t *term) serveQuestions(ctx context.Context, standby bool) (stop func()) {
	return inBackground(ctx, func(ctx context.Context) {
		if err := relay.Serve(ctx, t.nc, t.answerer, standby); err != nil && ctx.Err() == nil {
			t.Logger.Warn("cannot answer questions", "error", err)
		}
	})
}

// standBy follows the log until this replica leads and has read all of it.
func (t *term) standBy(ctx context.Context, elected <-chan struct{}) error {
	defer inBackground(ctx, t.compactor.measure)()
	defer t.serveQuestions(ctx, true)()
	for {
		t.cycles.sequence.Set(float64(t.fold.At.Seq))
		t.gauges.format.Set(float64(t.fold.State.Format))
		event, err := t.follower.Step(elected, nil)
		if err != nil {
			return err
		}
		if event == projections.Woken {
			t.Awaiting("the log's newest records")
			return t.follower.Lead(ctx)
		}
	}
}

// lead decides until the term ends.
func (t *term) lead(ctx context.Context) error {
	t.Awaiting("room in the log")
	t.refusals.moveTo(t.fold.State.Cycle + 1)
	if err := t.compactor.makeRoom(ctx, t.follower.PutSnapshotNow, t.refusals.count); err != nil {
		t.Logger.Warn("cannot make room in the log", "error", err) // the cycle may fit all the same
	}
	t.Logger.Info("scheduling", "log", t.log.ID(), "sequence", t.fold.At.Seq, "workloads", len(t.fold.State.Workloads))
	t.Working("deciding")
	t.decider = t.newDecider()
	t.clock.follow(t.log.ID().String())
	defer inBackground(ctx, func(ctx context.Context) { t.compactor.run(ctx, t.follower.PutSnapshot) })()
	defer t.serveQuestions(ctx, false)()
	defer inBackground(ctx, t.countUsage)()

	// The first cycle is due at once, as a deadline may have passed while nobody led.
	alarms := alarms{cycle: time.Now()}
	for {
		if err := t.awaitCycle(&alarms); err != nil {
			return err
		}
		if err := t.cycle(ctx); err != nil {
			return err
		}
		// Work that is left over waits for a step too, or a steady load would starve saves and snapshots.
		alarms.cycle = t.clock.localTime(t.last.Wake)
		if t.last.More || t.fold.Uncovered() {
			alarms.cycle = time.Now()
		}
		alarms.watermark = t.clock.localTime(t.last.Watermark)
	}
}

// awaitCycle steps the follower until there is something to decide.
func (t *term) awaitCycle(alarms *alarms) error {
	for {
		event, err := t.follower.Step(nil, alarms.next())
		if err != nil {
			return err
		}
		switch event {
		case projections.TookRecord:
			return nil
		case projections.Woken:
			if passed(alarms.watermark) {
				t.askForWatermark()
				alarms.watermark = time.Now().Add(askAgain)
			}
			if passed(alarms.cycle) {
				return nil
			}
		case projections.Saved:
			t.gauges.format.Set(float64(t.fold.State.Format))
			// A timer stands still while the machine sleeps.
			overdue := t.last.Wake != 0 && t.last.Wake <= t.clock.now()
			if overdue || t.clock.anchor.Stale(t.fold.State, readClocks()) {
				return nil
			}
		case projections.LentState:
		}
	}
}

func (t *term) askForWatermark() {
	now := strconv.AppendInt(nil, int64(t.clock.now()), 10)
	_ = t.nc.Publish(broker.WatermarkSubject, now) // it is asked again soon
}

// cycle decides on all the facts that have come, and appends the decisions to the log.
func (t *term) cycle(ctx context.Context) error {
	t.Working("deciding")
	if err := t.follower.TakeWaiting(); err != nil {
		return err
	}
	began := time.Now()
	if err := t.fold.Cover(t.fold.At.Seq); err != nil {
		return err
	}
	now, set, anchor := t.clock.anchor.Next(t.fold.State, readClocks())
	if err := t.decide(now, set); err != nil {
		return err
	}
	t.addDigest()
	t.Awaiting("the log to take a cycle")
	at, err := t.log.Append(ctx, store.Cycles, t.fold.LastCycle, events.EncodeCycle(&t.last.Cycle))
	if err != nil {
		return err
	}
	t.clock.keep(anchor, set)
	t.noteRecorded()
	t.cycles.observe(&t.last.Cycle, at, time.Since(began), t.fold.State.Config.Observing)
	return t.follower.TakeOwn(at)
}
