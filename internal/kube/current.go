package kube

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/docket-queue/docket/events"
)

const (
	// Settle is how long the API server gets to send what it already has.
	Settle = 100 * time.Millisecond
	// catchUpTimeout ends the wait for a watch that is behind.
	catchUpTimeout = 10 * time.Second
	metadataOnly   = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json"
)

// passed notes that a watch's sinks have taken all changes up to its version.
func (w *watcher) passed() {
	if s := w.c.shared[w.kind]; s != nil {
		version, _ := strconv.ParseUint(w.version, 10, 64) // 0 never counts as current
		s.version.Store(version)
	}
}

// Current returns nil once the watches of the busy kinds have delivered all that
// happened before the call. They have connections of their own, which can fall
// behind or die unnoticed while the API server answers on others.
func (c *Client) Current(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, catchUpTimeout)
	defer cancel()
	var all errgroup.Group
	for kind, s := range c.shared {
		if s.watched() {
			all.Go(func() error { return c.awaitCurrent(ctx, kind, s) })
		}
	}
	return all.Wait()
}

func (s *shared) watched() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.members) > 0
}

func (c *Client) awaitCurrent(ctx context.Context, kind events.Kind, s *shared) error {
	// A consistent list of nothing tells the present version, and brings the API server's cache up to it.
	w := &watcher{c: c, kind: kind, namespace: metav1.NamespaceDefault, name: "docket-asks-for-the-version"}
	_, text, err := w.list(ctx)
	if w.unserved(err) {
		return nil // the log knows that
	}
	if err != nil {
		return err
	}
	present, err := strconv.ParseUint(text, 10, 64)
	if err != nil {
		return fmt.Errorf("the resourceVersion of the kind %s is no number: %w", kind, err)
	}
	// Versions count the changes of all kinds, so the watch of a quiet one never reaches it.
	for seen := s.version.Load(); seen < present; seen = s.version.Load() {
		next, err := c.nextChange(ctx, kind, seen)
		if err != nil || next == 0 || next > present {
			return err
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("the watch of the kind %s is behind: %w", kind, ctx.Err())
		case <-time.After(Settle):
		}
	}
	return nil
}

// nextChange asks a new connection for the version of a kind's first change after
// another. It returns 0 if the API server has none to send.
func (c *Client) nextChange(ctx context.Context, kind events.Kind, after uint64) (uint64, error) {
	if after == 0 {
		return 0, fmt.Errorf("the kind %s is not listed yet", kind)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := (&watcher{c: c, kind: kind}).request(c.streams[kind]).SetHeader("Accept", metadataOnly).
		Param("watch", "true").Param("resourceVersion", strconv.FormatUint(after, 10)).Stream(ctx)
	if err != nil {
		return 0, err
	}
	defer func() { _ = stream.Close() }()
	var event struct {
		Type   watch.EventType
		Object metav1.PartialObjectMetadata
	}
	silent := time.AfterFunc(Settle, cancel)
	err = json.NewDecoder(stream).Decode(&event)
	switch expired := !silent.Stop(); {
	case err != nil && expired:
		return 0, nil
	case err != nil:
		return 0, err
	case event.Type == watch.Error:
		return 0, errors.New("the watch is too far behind to be compared")
	}
	return strconv.ParseUint(event.Object.ResourceVersion, 10, 64)
}
