package store

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	// A request in flight when a server dies is never answered, so the first
	// timeout is short. It doubles for the sake of slow disks.
	firstTimeout = 500 * time.Millisecond
	lastTimeout  = 8 * time.Second

	// The pause between tries doubles from firstPause, and stays small enough
	// that a server that is back is noticed at once.
	firstPause = time.Millisecond
	lastPause  = 50 * time.Millisecond

	// warnAfter exceeds the time that a cluster takes to elect a leader.
	warnAfter = 15 * time.Second
)

// retry calls try until it succeeds, fails for good, or ctx ends.
func retry[T any](ctx context.Context, try func(context.Context) (T, error)) (T, error) {
	timeout, pause, warned := firstTimeout, firstPause, time.Now()
	for {
		attempt, cancel := context.WithTimeout(ctx, timeout)
		result, err := try(attempt)
		cancel()
		if err == nil || !transient(err) {
			return result, err
		}
		if errors.Is(err, context.DeadlineExceeded) {
			timeout = min(2*timeout, lastTimeout)
		}
		if sleep(ctx, pause) != nil {
			return result, fmt.Errorf("%w while waiting for NATS (last try: %s)", ctx.Err(), err.Error())
		}
		pause = min(2*pause, lastPause)
		if time.Since(warned) > warnAfter {
			warned = time.Now()
			slog.Warn(
				"still waiting for NATS; check that it runs, and that its disk has room; a server that is not embedded needs a restart after a full disk",
				"error",
				err,
			)
		}
	}
}

// transient reports whether the same request may yet succeed.
func transient(err error) bool {
	if api, ok := errors.AsType[*jetstream.APIError](err); ok {
		return api.ErrorCode == jetstream.JSErrCodeStreamWrongLastSequenceConstant || // a write is in flight
			api.ErrorCode == codeStreamOffline ||
			api.Code == http.StatusTooManyRequests ||
			api.Code == http.StatusServiceUnavailable && !full(api)
	}
	if _, ok := errors.AsType[net.Error](err); ok {
		return true
	}
	return slices.ContainsFunc(transientErrors, func(target error) bool { return errors.Is(err, target) })
}

var transientErrors = []error{
	context.DeadlineExceeded,
	nats.ErrTimeout,
	nats.ErrNoResponders,
	nats.ErrDisconnected,
	nats.ErrConnectionReconnecting,
	nats.ErrReconnectBufExceeded,
	jetstream.ErrNoStreamResponse,
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err()
}
