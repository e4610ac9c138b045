// Package scheduler is the service that turns facts into cycles.
//
// Deciding changes the state before the log has the cycle, so a term ends on
// any failed append, and the next begins from Pebble and the log. Pebble is
// written only between acknowledged cycles.
package scheduler

import (
	"context"
	"errors"
	"path/filepath"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/broker"
	"github.com/docket-queue/docket/internal/decide"
	"github.com/docket-queue/docket/internal/fold"
	"github.com/docket-queue/docket/internal/service"
	"github.com/docket-queue/docket/store"
)

const (
	// saveEvery coalesces writes to Pebble. A crash costs only reading that
	// much of the log again.
	saveEvery = time.Second
	// askAgain, in milliseconds, is how long ingest has to vouch.
	askAgain = 1000
)

type scheduler struct {
	service.Env
	nc         *nats.Conn
	projection *store.Projection

	duration  prometheus.Histogram
	attempts  attemptTimes
	decisions prometheus.Counter
	sequence  prometheus.Gauge
}

// Run schedules until ctx ends, keeping its projection under dataDir.
func Run(ctx context.Context, env service.Env, nc *nats.Conn, dataDir string) (err error) {
	projection, err := store.OpenProjection(filepath.Join(dataDir, "projection"))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, projection.Close()) }()
	metrics := promauto.With(env.Metrics)
	s := &scheduler{
		Env: env, nc: nc, projection: projection,
		duration: metrics.NewHistogram(prometheus.HistogramOpts{
			Name: "docket_scheduler_cycle_seconds", Help: "Time from the start of a cycle until the log has it.",
			Buckets: prometheus.ExponentialBuckets(0.00025, 4, 8),
		}),
		attempts:  newAttemptTimes(env.Metrics),
		decisions: metrics.NewCounter(prometheus.CounterOpts{Name: "docket_scheduler_decisions_total", Help: "Decisions that the log has acknowledged."}),
		sequence:  metrics.NewGauge(prometheus.GaugeOpts{Name: "docket_scheduler_log_sequence", Help: "Last log sequence that the scheduler has read."}),
	}
	return env.Lead(ctx, nc, env.Ready, s.lead)
}

func (s *scheduler) lead(ctx context.Context, log *store.Log) error {
	defer s.NotReady("not following the log")
	f, follower, err := s.resume(ctx, log)
	if err != nil {
		return err
	}
	defer follower.Close()
	s.Ready()
	s.Logger.Info("scheduling", "log", log.ID(), "sequence", f.At.Seq, "workloads", len(f.State.Workloads))
	t := &term{scheduler: s, log: log, fold: f, follower: follower, decider: decide.New(f.State)}
	return t.run(ctx)
}

// resume catches up from Pebble if that matches the log, and else from the start.
func (s *scheduler) resume(ctx context.Context, log *store.Log) (*fold.Fold, *store.Follower, error) {
	f, err := fold.Load(s.projection)
	if err == nil {
		fromStart := f.At.Seq == 0
		var follower *store.Follower
		if follower, err = service.CatchUp(ctx, log, f); err == nil || fromStart || ctx.Err() != nil {
			return f, follower, err
		}
	}
	s.Logger.Warn("rebuilding the projection from the log", "cause", err)
	if err := s.projection.Reset(); err != nil {
		return nil, nil, err
	}
	if f, err = fold.Load(s.projection); err != nil {
		return nil, nil, err
	}
	follower, err := service.CatchUp(ctx, log, f)
	return f, follower, err
}

// term is one stretch of leading, on one log.
type term struct {
	*scheduler
	log      *store.Log
	fold     *fold.Fold
	follower *store.Follower
	decider  *decide.Decider
	last     decide.Result
	saved    uint64
}

func (t *term) run(ctx context.Context) error {
	wake, vouch, save := time.NewTimer(0), time.NewTimer(0), time.NewTicker(saveEvery)
	defer save.Stop()
	vouch.Stop()
	for {
		var err error
		select {
		case record, open := <-t.follower.Records():
			err = t.take(record, open)
		case <-wake.C: // at first too: a deadline may have passed while nobody led
		case <-vouch.C:
			_ = t.nc.Publish(broker.VouchSubject, nil) // it is asked again soon
			service.Alarm(vouch, service.Now()+askAgain)
			continue
		case <-save.C:
			if err := t.save(); err != nil {
				return err
			}
			continue
		}
		if err == nil {
			err = t.cycles(ctx)
		}
		if err != nil {
			return err
		}
		service.Alarm(wake, t.last.Wake)
		service.Alarm(vouch, t.last.Vouch)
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
	return t.fold.Take(record)
}

// cycles runs cycles until every fact is covered and no work is left over.
func (t *term) cycles(ctx context.Context) error {
	for due := true; due; due = t.last.More || t.fold.Uncovered() {
		for range len(t.follower.Records()) {
			record, open := <-t.follower.Records()
			if err := t.take(record, open); err != nil {
				return err
			}
		}
		if err := t.cycle(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (t *term) cycle(ctx context.Context) error {
	began := time.Now()
	if err := t.fold.Cover(t.fold.At.Seq); err != nil {
		return err
	}
	t.last = t.decider.Cycle(events.TimeOf(began), t.fold.At.Seq)
	at, err := t.log.Append(ctx, store.Cycles, t.fold.LastCycle, events.EncodeCycle(&t.last.Cycle))
	if err != nil {
		return err
	}
	t.duration.Observe(time.Since(began).Seconds())
	t.attempts.observe(&t.last.Cycle, time.Since(began))
	t.decisions.Add(float64(len(t.last.Cycle.Decisions)))
	t.sequence.Set(float64(at.Seq))
	for {
		record, open := <-t.follower.Records()
		if open && record.Position == at {
			t.fold.Pass(at)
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

func (t *term) save() error {
	if t.saved == t.fold.At.Seq {
		return nil
	}
	t.saved = t.fold.At.Seq
	if err := t.fold.Save(t.projection); err != nil {
		return errors.Join(err, t.projection.Reset())
	}
	return nil
}
