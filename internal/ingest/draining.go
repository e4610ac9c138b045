package ingest

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/jobs/framework"
	"github.com/docket-queue/docket/internal/jobs/podgroup"
	"github.com/docket-queue/docket/internal/kube/lease"
	"github.com/docket-queue/docket/internal/observe"
	"github.com/docket-queue/docket/internal/service"
)

// serve widens the term's configuration by the kinds that have left it and still have live work.
func (t *term) serve(ctx context.Context, before *lease.Lease) (lease.Served, error) {
	dropped, live := observe.Dropped(t.config, before), &observe.LiveWork{}
	var evidence []events.Kind
	if len(dropped) > 0 || observe.Moved(t.config, before) {
		evidence = append(evidence, events.KindWorkload)
	}
	if slices.ContainsFunc(dropped, func(kind events.Kind) bool { return slices.Contains(podgroup.Kinds, kind) }) {
		evidence = append(evidence, podgroup.Pod)
	}
	for _, kind := range evidence {
		items, err := t.cluster.List(ctx, kind)
		if err != nil && (kind != podgroup.Pod || !apierrors.IsForbidden(err)) {
			return lease.Served{}, fmt.Errorf("cannot tell which kinds have live work: %w", err)
		}
		for _, item := range items {
			live.Add(item)
		}
	}
	config, served := observe.Serve(t.config, before, live, service.Now())
	if served.Origin != t.config.MultiKueue.Origin {
		t.Logger.Warn(
			"configuration: multiKueue.origin is not changed while jobs are on workers; restart ingest once they have ended",
			"origin",
			served.Origin,
		)
	}
	for kind := range served.Draining {
		t.Logger.Warn(
			"this kind is not configured, but has live work, which is served to its end; no new work of it is queued",
			"kind",
			kind,
		)
	}
	kinds, err := framework.Recorded(config)
	if err != nil {
		return served, err
	}
	t.config = config
	t.cluster, err = t.cluster.With(kinds)
	return served, err
}
