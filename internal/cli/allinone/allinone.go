// Package allinone runs the three services and a NATS server in one process.
package allinone

import (
	"context"
	"errors"
	"sync"

	"github.com/nats-io/nats.go"
	"golang.org/x/sync/errgroup"

	"github.com/docket-queue/docket/internal/actuator"
	"github.com/docket-queue/docket/internal/api/config"
	"github.com/docket-queue/docket/internal/ingest"
	"github.com/docket-queue/docket/internal/log/broker"
	"github.com/docket-queue/docket/internal/scheduler"
	"github.com/docket-queue/docket/internal/service"
)

// Options configures Run.
type Options struct {
	ingest.Flags
	service.Endpoints
	Config    *config.Configuration
	DataDir   string
	Retention scheduler.Retention
	// Serving, if set, is called once queues and jobs can be created. The
	// server runs until Run returns.
	Serving func(*broker.Embedded)
}

// Run runs until ctx ends or a service fails.
func Run(ctx context.Context, process *service.Process, opts Options) (err error) {
	cluster, err := opts.ConnectTo(ctx, opts.Cluster())
	if err != nil {
		return service.Stopped(ctx, err)
	}
	server, err := broker.Embed(opts.DataDir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, server.Close()) }()
	if unshare, err := server.Share(ctx); err == nil {
		defer unshare()
	} else {
		process.Logger.Warn(
			"commands cannot read --data-dir until Docket stops; set TMPDIR to a short path that it can write to",
			"cause",
			err,
		)
	}
	ingestEnv, schedulerEnv := process.Service("ingest"), process.Service("scheduler")
	var actuatorEnv service.Env
	if !opts.Observe {
		actuatorEnv = process.Service("actuator")
	}
	stop, err := process.Serve(ctx, opts.Endpoints)
	if err != nil {
		return err
	}
	defer stop()

	group, running := errgroup.WithContext(ctx)
	schedulerEnv.SetAside = server.SetAside
	natsEnv := process.Service("nats")
	natsEnv.Ready()
	group.Go(func() error {
		server.Supervise(running, natsEnv)
		return nil
	})
	start := func(name string, run func(*nats.Conn) error) {
		group.Go(func() error {
			nc, err := server.Connect(name)
			if err != nil {
				return err
			}
			return run(nc)
		})
	}
	start("docket-scheduler", func(nc *nats.Conn) error {
		return scheduler.Run(running, schedulerEnv, nc, opts.DataDir, opts.Retention)
	})
	group.Go(func() error {
		return ingest.Run(running, ingestEnv, ingest.Options{
			Flags: opts.Flags, Cluster: cluster, Config: opts.Config, Alone: true,
			Connect: func(context.Context) (*nats.Conn, error) { return server.Connect("docket-ingest") },
			// No sooner may the actuator write, and its lists would be begun again for ingest.
			Leading: sync.OnceFunc(func() {
				start("docket-actuator", func(nc *nats.Conn) error {
					return actuator.Run(running, actuatorEnv, nc, cluster, actuator.Options{
						LeaseNamespace: opts.LeaseNamespace.Get(), Providers: opts.Config.AccessProviders(),
					})
				})
			}),
			Serving: func() {
				if opts.Serving != nil {
					opts.Serving(server)
				}
			},
		})
	})
	return service.Stopped(ctx, group.Wait())
}
