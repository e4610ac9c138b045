// Package fleet keeps a connection to each MultiKueue worker.
package fleet

import (
	"context"
	"log/slog"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/kube"
	"github.com/docket-queue/docket/internal/observe"
)

// Options configures New.
type Options struct {
	Local  *kube.Client
	Config *events.Config
	Logger *slog.Logger
	// Sink is called once for each MultiKueueCluster object. A new UID is a new worker.
	Sink func(name string, uid events.UID) Sink
}

// Sink takes what is seen of one worker. Its calls never overlap, and may
// block until the Fleet's context ends.
type Sink interface {
	Listed(kind events.Kind, items []observe.Seen, resourceVersion string)
	Changed(item observe.Seen, deleted bool)
	// Linked has a client only if the link has no Problem.
	Linked(link events.Link, client *kube.Client)
	// Closed is the last call: the object is gone, or the context has ended.
	Closed()
}

// Fleet holds the workers.
type Fleet struct{}

// New returns a Fleet without workers, which runs until ctx ends.
func New(context.Context, Options) *Fleet { return &Fleet{} }

// Listed takes every MultiKueueCluster that exists.
func (f *Fleet) Listed([]observe.Seen) {}

// Changed takes one MultiKueueCluster.
func (f *Fleet) Changed(observe.Seen, bool) {}

// Wait returns once the context has ended and everything has stopped.
func (f *Fleet) Wait() {}
