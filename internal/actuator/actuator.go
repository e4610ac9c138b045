// Package actuator is the service that makes the cluster agree with the log.
//
// It folds the log in memory and watches the objects that it writes. It writes
// nothing until it has read the log to its head and listed those objects, nor
// unless the cluster's Lease names that log. A standby does all but write. One goroutine owns
// all its state.
package actuator

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api/config"
	"github.com/docket-queue/docket/internal/kube"
	"github.com/docket-queue/docket/internal/log/fold"
	"github.com/docket-queue/docket/internal/metrics"
	"github.com/docket-queue/docket/internal/observe"
	"github.com/docket-queue/docket/internal/plan/cache"
	"github.com/docket-queue/docket/internal/plan/writequeue"
	"github.com/docket-queue/docket/internal/service"
	"github.com/docket-queue/docket/store"
)

// inboxSize is how many watch events and replies may wait for the loop.
const inboxSize = 1024

type actuator struct {
	service.Env
	leaseNamespace string
	providers      []config.AccessProvider
	cluster        *kube.Client

	writes   *prometheus.CounterVec
	waiting  prometheus.Gauge
	sequence prometheus.Gauge
	dropped  prometheus.Counter
	exporter *exporter
}

// Options configures Run.
type Options struct {
	LeaseNamespace string
	// Providers fetch the credentials for ClusterProfiles.
	Providers []config.AccessProvider
}

// Run acts on the log until ctx ends.
func Run(ctx context.Context, env service.Env, nc *nats.Conn, cluster *kube.Client, opts Options) error {
	metrics := promauto.With(env.Metrics)
	a := &actuator{
		Env:            env,
		cluster:        cluster,
		leaseNamespace: opts.LeaseNamespace,
		providers:      opts.Providers,
		exporter:       newExporter(env.Metrics),
		writes: metrics.NewCounterVec(
			prometheus.CounterOpts{Name: "docket_actuator_writes_total", Help: "Writes sent to the API server."},
			[]string{"kind", "result"},
		),
		waiting: metrics.NewGauge(
			prometheus.GaugeOpts{Name: "docket_actuator_writes_waiting", Help: "Objects and Events that wait for a write."},
		),
		sequence: metrics.NewGauge(
			prometheus.GaugeOpts{Name: "docket_actuator_log_sequence", Help: "Last log sequence that the actuator has read."},
		),
		dropped: metrics.NewCounter(
			prometheus.CounterOpts{Name: "docket_actuator_events_dropped_total", Help: "Kubernetes Events that were dropped under load."},
		),
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go env.Monitor(ctx, service.Probe{Name: "API server", Ask: cluster.Reachable})
	go env.Monitor(ctx, service.Probe{Name: "watches", Ask: cluster.Watching})
	return env.Lead(ctx, nc, a.serve)
}

// term is one stretch of standing by and then leading, on one log.
type term struct {
	*actuator
	log     *store.Log
	fold    *fold.Fold
	cache   *cache.Cache
	queue   *writequeue.Queue
	leading bool
	// inbox carries what other goroutines want done to the state.
	inbox       chan func()
	done        <-chan struct{}
	tasks       sync.WaitGroup
	idleSenders chan func()

	unlisted   map[events.Kind]bool
	kinds      configuredKinds
	stopWatch  map[events.Kind]context.CancelFunc // of the kinds that are watched only while they are needed
	workers    map[events.UID]*kube.Client
	workerPods map[events.UID]workerPodWatch
	leases     leases
	limit      limit
	recorder   *metrics.Recorder // nil until it leads
	lag        lag
}

func (a *actuator) serve(ctx context.Context, log *store.Log, campaign service.Campaign) (err error) {
	defer a.NotReady("not following the log")
	defer a.Obstacle(leaseObstacle, "")
	ctx, cancel := context.WithCancel(ctx)
	t := &term{
		actuator:    a,
		log:         log,
		inbox:       make(chan func(), inboxSize),
		idleSenders: make(chan func()),
		done:        ctx.Done(),
		unlisted:    map[events.Kind]bool{},
		workerPods:  map[events.UID]workerPodWatch{},
		stopWatch:   map[events.Kind]context.CancelFunc{},
	}
	t.kinds.client, t.workers = a.cluster, map[events.UID]*kube.Client{}
	defer t.tasks.Wait()
	defer cancel()
	for _, kind := range cache.Kinds {
		if kind != events.KindMultiKueueCluster { // those are watched with the configured kinds
			t.watch(ctx, a.cluster, kind)
		}
	}
	t.fold = fold.New()
	follower, err := t.fold.Resume(ctx, log)
	if err != nil {
		return err
	}
	defer follower.Close()
	t.fold.Mismatched = a.Mismatched // no sooner, as rebuilding would give the same state
	t.cache = cache.New()
	t.queue = writequeue.New(t.fold.State, t.cache)
	a.Logger.Info("following the log", "log", log.ID(), "sequence", t.fold.At.Seq)
	return t.run(ctx, log, follower, campaign)
}

func (t *term) run(ctx context.Context, log *store.Log, follower *store.Follower, campaign service.Campaign) error {
	wake := time.NewTimer(0)
	var elected <-chan struct{}
	clockWasSet := service.WatchClock()
	stamps := t.fold.State.Log
	defer t.Working("ending its watches and writes")
	for {
		t.Idle()
		select {
		case <-elected:
			t.Awaiting("the log's newest records")
			if err := t.fold.CatchUp(ctx, log, follower); err != nil {
				return err
			}
			t.leading, elected = true, nil
			t.startMetrics(ctx, log)
			t.Logger.Info("acting", "sequence", t.fold.At.Seq)
		case record, open := <-follower.Records():
			if !open {
				return follower.Err()
			}
			t.Working("reading a record")
			if err := t.fold.Take(record); err != nil {
				return err
			}
		case do := <-t.inbox:
			t.Working("taking in a change")
			do()
		case <-wake.C:
		}
		t.Working("planning")
		if clockWasSet() {
			return errors.New("the clock was set, so the times of retries are of no use")
		}
		// Plan on all that is known: it saves writes.
		for range len(follower.Records()) {
			if err := t.fold.Take(<-follower.Records()); err != nil {
				return err
			}
		}
		for range len(t.inbox) {
			(<-t.inbox)()
		}
		stamps = cmp.Or(stamps, t.fold.State.Log)
		if stamps != t.fold.State.Log {
			return errReadopted
		}
		if err := t.followKinds(ctx); err != nil {
			return err
		}
		t.followPods(ctx)
		t.followRecovery(ctx)
		t.sequence.Set(float64(t.fold.At.Seq))
		t.noteProgress()
		if !t.leading && elected == nil && len(t.unlisted) == 0 {
			elected = campaign()
		}
		wake.Stop()
		switch {
		case !t.mayWrite(ctx):
		case t.leading:
			t.write(ctx)
			service.Alarm(wake, t.queue.Wake())
		default:
			t.queue.StandBy(service.Now())
		}
		t.followPods(ctx) // planning finds the elastic jobs, and those under notice
		t.followWorkerPods(ctx)
	}
}

func (t *term) mayWrite(ctx context.Context) bool {
	if len(t.unlisted) > 0 {
		t.NotReady("listing the cluster's objects")
		return false
	}
	t.Ready()
	s := t.fold.State
	return s.Log != "" && t.holdsCluster(ctx) && s.Synced() && !s.Adopting()
}

func (t *term) write(ctx context.Context) {
	q, now := t.queue, service.Now()
	q.Changed(now)
	allow := t.fold.State.Config.Allowed
	for r := q.Next(now); r != nil; r = q.Next(now) {
		client, limiter := t.kinds.client, t.limit.of(&t.fold.State.Config)
		if r.Worker != "" {
			client, limiter = t.workers[r.Worker], unlimited
		}
		t.inSender(ctx, func() {
			// A write that the end of the term cut off was not refused.
			if outcome := send(ctx, client, limiter, allow, r); ctx.Err() == nil {
				t.post(func() { t.finish(r, outcome) })
			}
		})
	}
	t.waiting.Set(float64(q.Waiting()))
	t.dropped.Add(float64(q.DroppedEvents))
	q.DroppedEvents = 0
}

func (t *term) post(do func()) {
	select {
	case t.inbox <- do:
	case <-t.done:
	}
}

// sink passes one kind's watch to the loop.
type sink struct {
	*term
	kind events.Kind
	// ended is not nil once another watch has taken over.
	ended func() error
}

func (s sink) post(do func()) {
	s.term.post(func() {
		if s.ended() == nil {
			do()
		}
	})
}

func cacheObjects(items []observe.Seen) []*cache.Object {
	objects := make([]*cache.Object, len(items))
	for i, item := range items {
		objects[i] = cache.NewObject(item)
	}
	return objects
}

func (s sink) Listed(items []observe.Seen, resourceVersion string) {
	objects := cacheObjects(items)
	s.post(func() {
		delete(s.unlisted, s.kind)
		s.queue.Listed(s.kind, objects, resourceVersion)
	})
}

func (s sink) Changed(item observe.Seen, deleted bool) {
	s.post(func() { s.queue.Watched(cache.NewObject(item), deleted) })
}

func (sink) Connected(bool) {}
