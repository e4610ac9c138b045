// Package ingest is the service that turns what happens in the cluster into
// facts, and that serves the webhooks and the gateway.
//
// Each term takes the cluster's Lease, claims the log's subject of facts and lists
// every kind again, so no object has to be remembered from before it. The webhooks run beside the
// terms, whether or not there is a log.
package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"

	"github.com/nats-io/nats.go"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/config"
	"github.com/docket-queue/docket/internal/ingest/gateway"
	"github.com/docket-queue/docket/internal/ingest/webhook"
	"github.com/docket-queue/docket/internal/jobs/framework"
	"github.com/docket-queue/docket/internal/kube"
	"github.com/docket-queue/docket/internal/observe"
	"github.com/docket-queue/docket/internal/observe/devices"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/internal/query/relay"
	"github.com/docket-queue/docket/internal/service"
)

// Options configures Run.
type Options struct {
	Flags
	Cluster *kube.Client
	Config  *config.Configuration
	// Connect connects to NATS. It is called again until it succeeds.
	Connect func(context.Context) (*nats.Conn, error)
	// Alone says that ingest has no other replica, so its APIServices go when it stops.
	Alone bool
	// Serving, if set, is called once the webhooks work.
	Serving func()
	// Leading, if set, is called whenever a term has taken the cluster's Lease.
	Leading func()
}

type ingest struct {
	service.Env
	cluster   *kube.Client
	config    *events.Config
	namespace string // Docket's own
	providers []config.AccessProvider
	holder    holder
	scheduler scheduler
	nc        *nats.Conn
	connected <-chan struct{} // closed once nc is set
	userLabel string          // only of an observer; else the webhooks read it
	facts     prometheus.Counter
	blocked   *blocked
	leading   func()
	wanted    events.Format // the level to raise the log to
	// deviceMappings have selectors, which the log does not hold.
	deviceMappings []config.DeviceClassMapping
	format1        atomic.Bool // the log is known to be at that level
}

// Run serves the webhooks and publishes facts until ctx ends.
func Run(ctx context.Context, env service.Env, opts Options) error {
	if opts.Observe && opts.ConfigFile == "" {
		var err error
		if opts.Config, err = kueuesConfiguration(ctx, opts.Cluster, env.Logger); err != nil {
			return err
		}
	}
	for _, warning := range opts.Config.Unhonoured() {
		env.Logger.Warn("configuration: " + warning)
	}
	if err := devices.Check(opts.Config.Resources.DeviceClassMappings); err != nil {
		return fmt.Errorf("cannot use the configuration: %w", err)
	}
	cluster, err := opts.Cluster.With(framework.Enabled(opts.Config))
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	in := &ingest{
		Env:       env,
		leading:   opts.Leading,
		wanted:    opts.RaiseFormat,
		cluster:   cluster,
		config:    observe.Config(opts.Config),
		namespace: opts.Config.Namespace,
		providers: opts.Config.AccessProviders(),
		blocked:   newBlocked(env.Metrics),
		holder:    holder{namespace: opts.LeaseNamespace.Get(), endpoint: opts.endpoint(), logs: map[string]bool{}},
		facts: promauto.With(
			env.Metrics,
		).NewCounter(
			prometheus.CounterOpts{Name: "docket_ingest_facts_total", Help: "Facts that the log has acknowledged."},
		),
	}
	in.deviceMappings = opts.Config.Resources.DeviceClassMappings
	in.config.Observing = opts.Observe
	if opts.Observe && opts.Alone {
		env.Obstacle(leaseObstacle, "has yet to list the cluster")
	} else if opts.Alone {
		env.Obstacle(leaseObstacle, "has yet to take the cluster's Lease")
	}
	connected := make(chan struct{})
	in.connected = connected
	meanwhile := "serves only the webhooks" // without which no queued job could be created
	if opts.Observe {
		meanwhile = "observes nothing"
		env.Broken(standsBackObstacle, "is of no use until it has connected to NATS")
		in.userLabel = opts.Config.Integrations.UserLabel
	}
	showMode(env.Metrics, opts.Observe)
	go func() {
		defer close(connected)
		defer env.Broken(standsBackObstacle, "")
		in.nc, _ = env.AwaitNATS(ctx, meanwhile, opts.Connect) // nil once ctx has ended
		in.scheduler.nc.Store(in.nc)
	}()
	defer func() {
		cancel()
		<-connected
		in.nc.Close()
	}()
	way, err := gateway.New(ctx, gateway.Options{
		REST: opts.Cluster.Config, Answerer: &in.scheduler, Visibility: opts.Config.Gate(api.VisibilityGate), Logger: env.Logger,
	})
	if err != nil {
		return err
	}
	serve := in.serveWebhooks
	if opts.Observe {
		serve = in.serveQuestions
	}
	wait, err := serve(ctx, opts, way)
	if err != nil {
		return err
	}
	env.Ready()
	go env.Monitor(ctx, service.Probe{Name: "API server", Ask: cluster.Reachable, Webhooks: true})
	go env.Monitor(ctx, service.Probe{Name: "watches", Ask: cluster.Watching, Shared: kube.Answered})
	if opts.Serving != nil {
		opts.Serving()
	}
	served := make(chan error, 1)
	go func() {
		served <- wait()
		cancel()
	}()

	<-connected
	if in.nc != nil {
		err = env.Lead(ctx, in.nc, in.lead)
	}
	cancel()
	return errors.Join(err, <-served)
}

// serveWebhooks also serves questions. It returns a function that waits until the server has ended.
func (in *ingest) serveWebhooks(ctx context.Context, opts Options, way *gateway.Gateway) (wait func() error, err error) {
	go in.followLevel(ctx)
	routing := &routing{ingest: in}
	server, err := webhook.Start(ctx, webhook.Options{
		REST:    opts.Cluster.Config,
		Config:  opts.Config,
		Addr:    opts.WebhookAddr,
		URL:     opts.WebhookURL,
		Names:   opts.Names,
		Install: opts.Install,
		Logger:  in.Logger,
		Metrics: in.Metrics,
		Limit:   webhook.Limit{Max: opts.MaxWaiting, Ask: in.scheduler.backlog},
		API: &webhook.API{
			Handler:      way.Aggregated(),
			Obstacle:     way.Obstacle,
			Unregistered: opts.NoAPIServices,
			Transient:    opts.Alone,
		},
		MayInstall: in.mayInstall,
		Unprepared: in.scheduler.unreachable,
		Format1:    in.format1.Load,
		NotReady:   routing.notReady,
		Routing:    routing,
	})
	if err != nil {
		return nil, err
	}
	in.ServeAPIs(way.Direct(), server.Certificate)
	return server.Wait, nil
}

// endpoint is equal for the replicas of one installation.
func (o *Options) endpoint() string {
	return cmp.Or(o.WebhookURL, o.Names.Service(), o.WebhookAddr) + " in " + o.Config.Namespace
}

// scheduler leads to one, once there is a connection.
type scheduler struct{ nc atomic.Pointer[nats.Conn] }

func (s *scheduler) Answer(ctx context.Context, v query.Viewer, r query.Request, w io.Writer) error {
	if nc := s.nc.Load(); nc != nil {
		return relay.Client(nc).Answer(ctx, v, r, w)
	}
	return query.Unavailable("ingest has not connected to NATS yet; ask again, or see its log")
}

func (s *scheduler) unreachable() string {
	if nc := s.nc.Load(); nc == nil || !nc.IsConnected() {
		return "ingest is not connected to NATS"
	}
	return ""
}

// backlog does not ask during an outage, or the questions would pile up until its end.
func (s *scheduler) backlog(ctx context.Context, r query.Request) (query.Backlog, error) {
	if why := s.unreachable(); why != "" {
		return query.Backlog{}, errors.New(why)
	}
	return query.Ask[query.Backlog](ctx, s, query.Everything, r)
}
