// Package scheduler is the service that turns facts into cycles.
//
// A projections.Follower holds the state and saves it. Deciding changes that
// state before the log has the cycle, so a term ends on any failed append, and
// the next begins from Pebble and the log. A standby follows the log into the
// same state, and decides nothing.
package scheduler

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/nats-io/nats.go"

	"github.com/docket-queue/docket/internal/service"
	"github.com/docket-queue/docket/projections"
	"github.com/docket-queue/docket/store"
)

// scheduler is what lasts from one term to the next. It is its Follower's projections.Monitor.
type scheduler struct {
	service.Env
	nc        *nats.Conn
	cache     *projections.Cache
	retention Retention
	clock     *logClock
	failures  failures
	refusals  refusals
	gauges    logGauges
	cycles    cycleMetrics
	usage     *usageCounters
}

// refusals counts how often the log had no room for the cycle of one number.
type refusals struct {
	cycle uint64
	count int
}

// moveTo forgets the refusals of any other cycle.
func (r *refusals) moveTo(cycle uint64) {
	if r.cycle != cycle {
		*r = refusals{cycle: cycle}
	}
}

// Run schedules until ctx ends, keeping its state under dataDir.
func Run(ctx context.Context, env service.Env, nc *nats.Conn, dataDir string, retention Retention) (err error) {
	cache, err := projections.OpenCache(dataDir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, cache.Close()) }()
	s := &scheduler{
		Env:       env,
		nc:        nc,
		cache:     cache,
		retention: retention.orDefault(),
		clock:     openClock(filepath.Join(dataDir, "clock"), env.Logger),
		gauges:    newLogGauges(env.Metrics),
		cycles:    newCycleMetrics(env.Metrics),
		usage:     newUsageCounters(env.Metrics),
	}
	return env.Lead(ctx, nc, s.serve)
}

// serve runs one term.
func (s *scheduler) serve(ctx context.Context, log *store.Log, campaign service.Campaign) (err error) {
	defer s.NotReady("not following the log")
	s.recoverSnapshots(ctx, log)
	follower, err := projections.Resume(ctx, log, s.cache, s)
	if err != nil {
		return s.giveUp(ctx, log, err)
	}
	defer func() {
		if failed := follower.Close(); failed != nil {
			err = errors.Join(err, failed)
		}
	}()
	s.Ready()
	t := &term{
		scheduler: s,
		log:       log,
		follower:  follower,
		fold:      follower.Fold(),
		answerer:  follower.Answerer(service.Now),
		compactor: &compactor{log: log, logger: s.Logger, retention: s.retention, gauges: s.gauges, damaged: s.Damaged},
	}
	if err := t.standBy(ctx, campaign()); err != nil {
		return err
	}
	err = t.lead(ctx)
	if errors.Is(err, store.ErrFull) {
		s.refusals.moveTo(t.fold.State.Cycle)
		s.refusals.count++
	}
	return err
}

// Rebuilding implements projections.Monitor.
func (s *scheduler) Rebuilding(cause error) {
	s.Logger.Warn("rebuilding the projection from the log", "cause", cause)
	s.NoteDamage(cause)
}

// HistoryLost implements projections.Monitor.
func (s *scheduler) HistoryLost(cause error) {
	s.Logger.Warn("emptied the index of histories; it is rebuilt from the log when someone asks", "cause", cause)
}
