package ingest

import (
	"context"
	"sync/atomic"
	"time"
)

const (
	// unansweredProbes in a row show that no other replica serves the webhooks. One may fail as a pod stops.
	unansweredProbes = 3
	probePause       = 500 * time.Millisecond

	standsBackObstacle = "first connection"
)

// routing decides when a replica is ready whose webhooks are behind a Service, which sends only to the ready ones.
// It implements webhook.Routing.
type routing struct {
	*ingest
	routed, installed atomic.Bool
}

// Routed keeps a replica that has never reached NATS unready, or a rollout would replace the working ones with it.
// But queued jobs can be created only while some replica is ready, so it steps in once no other answers.
func (r *routing) Routed(ctx context.Context, unanswered func(context.Context) bool) {
	r.routed.Store(true)
	r.Broken(standsBackObstacle, "leaves the webhooks to the other replicas until it has connected to NATS")
	go func() {
		defer r.Broken(standsBackObstacle, "")
		for failed := 0; failed < unansweredProbes; {
			select {
			case <-ctx.Done():
				return
			case <-r.connected:
				return
			case <-time.After(probePause):
			}
			failed++
			if !unanswered(ctx) {
				failed = 0
			}
		}
		r.Logger.Warn("ready without NATS, since no other replica serves the webhooks")
	}()
}

// Installed makes it ready, since only then can the API server call it.
func (r *routing) Installed() {
	r.installed.Store(true)
	r.Ready()
}

// notReady leaves a replica that serves in its Service. All have the same trouble with the
// installation, and with none ready every webhook that is left would refuse.
func (r *routing) notReady(why string) {
	if r.routed.Load() && r.installed.Load() {
		r.Obstacle("installation", why)
	} else {
		r.Broken("installation", why)
	}
}
