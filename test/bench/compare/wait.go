package main

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"
)

// patience is how long anything may make no progress. A manager may rightly
// leave the Workloads of a flood until it has resumed all its Jobs.
const patience = 10 * time.Minute

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}

func poll(ctx context.Context, what string, every time.Duration, done func() (bool, error)) error {
	for began := time.Now(); time.Since(began) < patience; {
		if ok, err := done(); ok || err != nil {
			return err
		}
		if err := sleep(ctx, every); err != nil {
			return err
		}
	}
	return fmt.Errorf("gave up waiting for %s after %s", what, patience)
}

// clients is how many requests are in flight. It keeps a few cores busy.
const clients = 16

func inParallel(ctx context.Context, n int, request func(context.Context, int) error) error {
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(clients)
	for i := 0; i < n && running.Err() == nil; i++ {
		group.Go(func() error { return request(running, i) })
	}
	return cmp.Or(group.Wait(), ctx.Err())
}
