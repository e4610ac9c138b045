// Package scheduler is the service that turns facts into cycles.
//
// Deciding changes the state before the log has the cycle, so a term ends on
// any failed append, and the next begins from Pebble and the log. Pebble is
// written only between acknowledged cycles, and so are snapshots. A standby
// follows the log into the same state, and decides nothing.
package scheduler

import (
	"context"
	"errors"
	"path/filepath"
	"strconv"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide"
	"github.com/docket-queue/docket/internal/log/broker"
	"github.com/docket-queue/docket/internal/log/fold"
	"github.com/docket-queue/docket/internal/query/history"
	"github.com/docket-queue/docket/internal/query/server"
	"github.com/docket-queue/docket/internal/service"
	"github.com/docket-queue/docket/store"
)

const (
	// saveEvery coalesces writes to Pebble. A crash costs only reading that
	// much of the log again.
	saveEvery = time.Second
	// askAgain is how long ingest has to vouch.
	askAgain = time.Second
)

type scheduler struct {
	service.Env
	nc         *nats.Conn
	projection *store.Projection
	index      *history.Index
	keep       History
	failures   failures
	clock      *logClock
	// refusals counts how often the log had no room for the cycle of this number.
	refused  uint64
	refusals int

	gauges    logGauges
	duration  prometheus.Histogram
	attempts  attemptTimes
	decisions prometheus.Counter
	sequence  prometheus.Gauge
}

// Run schedules until ctx ends, keeping its projection under dataDir.
func Run(ctx context.Context, env service.Env, nc *nats.Conn, dataDir string, keep History) (err error) {
	projection, err := store.OpenProjection(filepath.Join(dataDir, "projection"))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, projection.Close()) }()
	index, err := history.Open(filepath.Join(dataDir, "history"))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, index.Close()) }()
	metrics := promauto.With(env.Metrics)
	s := &scheduler{
		Env: env, nc: nc, projection: projection, index: index, keep: keep.orDefault(), gauges: newLogGauges(metrics),
		duration: metrics.NewHistogram(prometheus.HistogramOpts{
			Name: "docket_scheduler_cycle_seconds", Help: "Time from the start of a cycle until the log has it.",
			Buckets: prometheus.ExponentialBuckets(0.00025, 4, 8),
		}),
		clock:     openClock(filepath.Join(dataDir, "clock"), env.Logger),
		attempts:  newAttemptTimes(env.Metrics),
		decisions: metrics.NewCounter(prometheus.CounterOpts{Name: "docket_scheduler_decisions_total", Help: "Decisions that the log has acknowledged."}),
		sequence:  metrics.NewGauge(prometheus.GaugeOpts{Name: "docket_scheduler_log_sequence", Help: "Last log sequence that the scheduler has read."}),
	}
	return env.Lead(ctx, nc, s.serve)
}

func (s *scheduler) serve(ctx context.Context, log *store.Log, campaign service.Campaign) (err error) {
	defer s.NotReady("not following the log")
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s.recoverSnapshots(ctx, log)
	recorder := &history.Recorder{Shelf: s.index}
	f, follower, err := fold.Resume(ctx, log, fold.Options{Disk: s.projection, Take: recorder.Take, Mismatched: s.Mismatched, Rebuilding: func(cause error) {
		s.Logger.Warn("rebuilding the projection from the log", "cause", cause)
		s.NoteDamage(cause)
		*recorder = history.Recorder{Shelf: s.index}
		s.warnOfIndex(s.index.Reset()) // the log may have changed its past
	}})
	if err != nil {
		return s.giveUp(ctx, log, err)
	}
	defer follower.Close()
	s.Ready()
	t := &term{
		scheduler: s, log: log, fold: f, follower: follower, saves: time.NewTicker(saveEvery), recorder: recorder, tasks: make(chan func()),
		keeper: &keeper{log: log, logger: s.Logger, history: s.keep, gauges: s.gauges, damaged: s.Damaged},
	}
	defer t.saves.Stop()
	defer func() {
		if t.wrong(err) {
			err = errors.Join(err, s.projection.Reset())
		}
	}()
	defer t.prove(ctx)()
	t.archive = t.newArchive(ctx)
	defer beside(ctx, t.prune)()
	if err := t.standBy(ctx, campaign()); err != nil {
		return err
	}
	if s.refused != f.State.Cycle+1 {
		s.refusals = 0
	}
	err = t.lead(ctx)
	if errors.Is(err, store.ErrFull) {
		if s.refused != f.State.Cycle {
			s.refused, s.refusals = f.State.Cycle, 0
		}
		s.refusals++
	}
	return err
}

// term is one stretch of standing by and then leading, on one log.
type term struct {
	*scheduler
	log      *store.Log
	fold     *fold.Fold
	follower *store.Follower
	keeper   *keeper
	recorder *history.Recorder
	archive  *server.Archive
	tasks    chan func() // see between
	decider  *decide.Decider
	last     decide.Result
	saves    *time.Ticker
	saved    uint64
	signed   time.Time
	proof    *proof
	// unsavable is how Pebble has failed. It is emptied once nothing reads it any more.
	unsavable error
}

// beside runs a task until stop is called, which waits for it.
func beside(ctx context.Context, task func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() { task(ctx) })
	return func() {
		cancel()
		running.Wait()
	}
}

// standBy follows the log until this replica leads and has read all of it.
func (t *term) standBy(ctx context.Context, elected <-chan struct{}) (err error) {
	defer beside(ctx, t.keeper.watch)()
	defer t.answer(ctx, true)()
	for err == nil {
		t.sequence.Set(float64(t.fold.At.Seq))
		t.Idle()
		select {
		case <-elected:
			t.Awaiting("the log's newest records")
			return t.fold.CatchUpWith(ctx, t.log, t.follower, t.recorder.Take)
		case do := <-t.tasks:
			t.Working("answering a question")
			do()
		case <-t.saves.C:
			err = t.save()
		case record, open := <-t.follower.Records():
			if !open {
				return t.follower.Err()
			}
			t.Working("reading a record")
			err = t.recorder.Take(t.fold, record)
		}
	}
	return err
}

func (t *term) lead(ctx context.Context) error {
	t.Awaiting("room in the log")
	if err := t.keeper.makeRoom(ctx, t.snapshotter(func(_ context.Context, task func()) error { task(); return nil }), t.refusals); err != nil {
		t.Logger.Warn("cannot make room in the log", "error", err) // the cycle may fit all the same
	}
	t.Logger.Info("scheduling", "log", t.log.ID(), "sequence", t.fold.At.Seq, "workloads", len(t.fold.State.Workloads))
	t.Working("deciding")
	t.decider = t.newDecider()
	t.clock.follow(t.log.ID().String())
	defer beside(ctx, func(ctx context.Context) { t.keeper.keep(ctx, t.snapshotter(t.between)) })()
	defer t.answer(ctx, false)()
	return t.run(ctx)
}

func (t *term) run(ctx context.Context) error {
	wake, watermark := time.NewTimer(0), time.NewTimer(0)
	watermark.Stop()
	for {
		var err error
		t.Idle()
		select {
		case record, open := <-t.follower.Records():
			err = t.take(record, open)
		case <-wake.C: // at first too: a deadline may have passed while nobody led
		case <-watermark.C:
			_ = t.nc.Publish(broker.WatermarkSubject, strconv.AppendInt(nil, int64(t.clock.now()), 10)) // it is asked again soon
			watermark.Reset(askAgain)
			continue
		case do := <-t.tasks:
			t.Working("answering a question, or taking a snapshot")
			do()
			continue
		case <-t.saves.C:
			if err := t.save(); err != nil {
				return err
			}
			// A timer stands still while the machine sleeps.
			due := t.last.Wake != 0 && t.last.Wake <= t.clock.now()
			if !due && !t.clock.anchor.Stale(t.fold.State, readClocks()) {
				continue
			}
		}
		if err == nil {
			err = t.cycle(ctx)
		}
		if err != nil {
			return err
		}
		// Through the select again, or a steady load would starve saves and snapshots.
		t.clock.alarm(wake, t.last.Wake)
		if t.last.More || t.fold.Uncovered() {
			wake.Reset(0)
		}
		t.clock.alarm(watermark, t.last.Watermark)
	}
}

// take holds a record of facts. A cycle can only be a rival's.
func (t *term) take(record store.Record, open bool) error {
	switch {
	case !open:
		return t.follower.Err()
	case record.Subject == store.Cycles:
		return store.ErrFenced
	}
	return t.recorder.Take(t.fold, record)
}

// cycle decides on all the facts that have come.
func (t *term) cycle(ctx context.Context) error {
	t.Working("deciding")
	for range len(t.follower.Records()) {
		record, open := <-t.follower.Records()
		if err := t.take(record, open); err != nil {
			return err
		}
	}
	began := time.Now()
	if err := t.fold.Cover(t.fold.At.Seq); err != nil {
		return err
	}
	now, set, anchor := t.clock.anchor.Next(t.fold.State, readClocks())
	if err := t.decide(now, set); err != nil {
		return err
	}
	t.sign()
	t.Awaiting("the log to take a cycle")
	at, err := t.log.Append(ctx, store.Cycles, t.fold.LastCycle, events.EncodeCycle(&t.last.Cycle))
	if err != nil {
		return err
	}
	t.clock.keep(anchor, set)
	t.noteRecorded()
	t.duration.Observe(time.Since(began).Seconds())
	t.attempts.observe(&t.last.Cycle, time.Since(began))
	t.decisions.Add(float64(len(t.last.Cycle.Decisions)))
	t.sequence.Set(float64(at.Seq))
	for {
		record, open := <-t.follower.Records()
		if open && record.Position == at {
			t.fold.Pass(at)
			t.recorder.Decided(t.fold.State, at)
			return nil
		}
		if open && record.Seq >= at.Seq {
			return store.ErrDiverged
		}
		if err := t.take(record, open); err != nil {
			return err
		}
	}
}

// save stores the state, if it can be stored. After a failure the term has to end.
func (t *term) save() error {
	t.gauges.format.Set(float64(t.fold.State.Format))
	if t.saved == t.fold.At.Seq || t.unsavable != nil {
		return t.unsavable
	}
	t.Working("saving its state")
	t.saved = t.fold.At.Seq
	t.flushHistory() // first, so that a restart from Pebble leaves no gap in it
	t.unsavable = t.fold.Save(t.projection)
	return t.unsavable
}
