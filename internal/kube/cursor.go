package kube

import (
	"context"

	"github.com/docket-queue/docket/events"
)

// Cursor follows a kind as Watch does, but logs nothing and leaves every error
// to its caller. It does not follow the runtimes of TrainJobs.
type Cursor struct{ watcher watcher }

// Cursor returns one for a kind that the Client knows.
func (c *Client) Cursor(kind events.Kind, sink Sink) *Cursor {
	return &Cursor{watcher{c: c, kind: kind, sink: sink, strict: true}}
}

// SecretCursor returns a Cursor that sees only one Secret.
func (c *Client) SecretCursor(namespace, name string, sink Sink) *Cursor {
	return &Cursor{watcher{c: c, kind: kindSecret, sink: sink, strict: true, namespace: namespace, name: name}}
}

// Run watches from where the last Run ended, until that watch ends.
func (c *Cursor) Run(ctx context.Context) error { return c.watcher.run(ctx) }

// MustList reports whether the next Run begins with a list.
func (c *Cursor) MustList() bool { return c.watcher.version == "" }

// Rewind makes the next Run begin with a list.
func (c *Cursor) Rewind() { c.watcher.version = "" }
