package kube

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// Reachable returns cause and cure if the API server does not answer.
func (c *Client) Reachable(ctx context.Context) error {
	if err := c.Ping(ctx); err != nil && !apierrors.IsTooManyRequests(err) {
		return fmt.Errorf("cannot reach the API server; check that it runs, the network to it, and Docket's credentials: %w", err)
	}
	return nil
}

// failures holds the last error of each watch that is not working.
type failures struct {
	mu      sync.Mutex
	watches map[*watcher]error
}

// note takes nil for a watch that works or has ended.
func (f *failures) note(w *watcher, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if err == nil {
		delete(f.watches, w)
	} else {
		f.watches[w] = err
	}
}

// Watching returns cause and cure if a watch has failed, and has not opened since.
func (c *Client) Watching(context.Context) error {
	c.failures.mu.Lock()
	defer c.failures.mu.Unlock()
	if len(c.failures.watches) == 0 {
		return nil
	}
	w := slices.MinFunc(slices.Collect(maps.Keys(c.failures.watches)), func(a, b *watcher) int { return cmp.Compare(a.kind, b.kind) })
	return fmt.Errorf(
		"cannot watch the kind %s; check the API server, and Docket's rights to list and watch it: %w",
		w.kind,
		c.failures.watches[w],
	)
}

// Answered reports whether an error is the API server's answer, and not the way to it.
func Answered(err error) bool {
	var status apierrors.APIStatus
	return errors.As(err, &status) && !apierrors.IsUnauthorized(err)
}

// monitored is a Sink that ends its watch's failure by hearing from it.
type monitored struct {
	Sink
	watcher *watcher
}

func (m monitored) Connected(open bool) {
	if open {
		m.watcher.c.failures.note(m.watcher, nil)
	}
	m.Sink.Connected(open)
}
