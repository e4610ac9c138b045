package service

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/broker"
	"github.com/docket-queue/docket/internal/fold"
	"github.com/docket-queue/docket/store"
)

// Now is the time as the log keeps it.
func Now() events.Time { return events.TimeOf(time.Now()) }

// Alarm sets a timer for a time, or stops it for 0.
func Alarm(timer *time.Timer, at events.Time) {
	if at == 0 {
		timer.Stop()
	} else {
		timer.Reset(time.Until(at.Std()))
	}
}

// Lead runs term whenever this replica leads, until ctx ends. A term that fails
// must keep nothing that it derived from the log: the next starts over, maybe
// on another log. Only a record that cannot be read ends the service.
func (e Env) Lead(ctx context.Context, nc *nats.Conn, standingBy func(), term func(context.Context, *store.Log) error) error {
	const firstPause, longestPause = 100 * time.Millisecond, 5 * time.Second
	reported := ""
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		began := time.Now()
		err := e.lead(ctx, nc, standingBy, term)
		if _, unreadable := errors.AsType[*fold.RecordError](err); unreadable || ctx.Err() != nil {
			return Stopped(ctx, err)
		}
		if time.Since(began) > longestPause {
			pause, reported = firstPause, ""
		}
		if err.Error() != reported {
			reported = err.Error()
			e.Logger.Warn("starting over from the log", "cause", err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
	}
}

func (e Env) lead(ctx context.Context, nc *nats.Conn, standingBy func(), term func(context.Context, *store.Log) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	resign, err := broker.Lead(ctx, nc, e.name, func() {
		e.Logger.Info("standing by while another replica leads")
		standingBy()
	})
	if err != nil {
		return err
	}
	defer resign()
	log, err := store.Create(ctx, nc, store.Options{})
	if err != nil {
		return err
	}
	return term(ctx, log)
}

// CatchUp follows the log into a fold, up to the log's present head, and
// returns the follower for what comes after.
func CatchUp(ctx context.Context, log *store.Log, f *fold.Fold) (*store.Follower, error) {
	head, err := log.Head(ctx)
	if err != nil {
		return nil, err
	}
	follower, err := log.Follow(ctx, f.At)
	if err != nil {
		return nil, err
	}
	for f.At.Seq < head && err == nil {
		if record, open := <-follower.Records(); open {
			err = f.Take(record)
		} else {
			err = follower.Err()
		}
	}
	if err != nil {
		follower.Close()
		return nil, err
	}
	return follower, nil
}
