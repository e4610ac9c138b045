// Package service is what the three services have in common: logs, health and
// metrics endpoints, a clean stop, and starting over when the log changes under
// them.
package service

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/spf13/cobra"
	"k8s.io/klog/v2"
)

// Process is one running program, with one or all of the services in it.
type Process struct {
	Logger  *slog.Logger
	Metrics *prometheus.Registry

	apis     atomic.Pointer[apis]
	health   health
	damage   prometheus.Gauge
	mismatch prometheus.Gauge
}

// NewProcess returns a Process that logs to logger.
func NewProcess(logger *slog.Logger) *Process {
	p := &Process{
		Logger:  logger,
		Metrics: prometheus.NewRegistry(),
		health:  health{troubles: map[troubleKey]trouble{}},
		damage:  newDamageGauge(),
	}
	p.mismatch = newMismatchGauge()
	p.Metrics.MustRegister(
		p.damage,
		p.mismatch,
		collectors.NewGoCollector(),
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
	)
	return p
}

// Env is what a Process gives one service.
type Env struct {
	Logger  *slog.Logger
	Metrics prometheus.Registerer
	// Replicas is how many NATS servers should hold the log.
	Replicas Replicas
	// SetAside, if this process holds the log's files, moves them to the directory that it returns.
	SetAside func() (string, error)

	process  *Process
	name     string
	progress *progress

	mismatches *mismatches
}

// Service adds a service. The process is not ready until that is.
func (p *Process) Service(name string) Env {
	env := Env{
		Logger:     p.Logger.With("service", name),
		Metrics:    p.Metrics,
		process:    p,
		name:       name,
		progress:   &progress{},
		mismatches: &mismatches{},
	}
	env.NotReady("starting")
	return env
}

type apis struct {
	http.Handler
	certificate func() *tls.Certificate
}

// ServeAPIs serves all below /apis/ on the process's endpoints. The handler must
// check its callers itself. So that their credentials are safe, --http-addr then
// takes TLS too, with a certificate that the cluster vouches for.
func (e Env) ServeAPIs(h http.Handler, certificate func() *tls.Certificate) {
	e.process.apis.Store(&apis{h, certificate})
}

// LogFlags are the flags that shape a program's logs.
type LogFlags struct{ level, format string }

// Register adds the flags to a command.
func (f *LogFlags) Register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.level, "log-level", "info", "least level to log: debug, info, warn or error")
	cmd.Flags().StringVar(&f.format, "log-format", "text", "format of the logs: text or json")
}

// Process returns a Process that logs to standard error, as does client-go.
func (f *LogFlags) Process() (*Process, error) {
	var level slog.Level
	if level.UnmarshalText([]byte(f.level)) != nil {
		return nil, fmt.Errorf("--log-level is %q; use debug, info, warn or error", f.level)
	}
	options := &slog.HandlerOptions{Level: level}
	var logger *slog.Logger
	switch f.format {
	case "text":
		logger = slog.New(slog.NewTextHandler(os.Stderr, options))
	case "json":
		logger = slog.New(slog.NewJSONHandler(os.Stderr, options))
	default:
		return nil, fmt.Errorf("--log-format is %q; use text or json", f.format)
	}
	klog.SetSlogLogger(logger)
	return NewProcess(logger), nil
}

// Main runs a command until it ends, or until SIGTERM or SIGINT ends its
// context. A second signal ends the process at once.
func Main(cmd *cobra.Command) {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, os.Interrupt)
	context.AfterFunc(ctx, stop)
	TaperGarbage()
	cmd.SilenceUsage, cmd.SilenceErrors = true, true
	cmd.SetFlagErrorFunc(func(c *cobra.Command, err error) error { return fmt.Errorf("%w; see %s --help", err, c.CommandPath()) })
	err := cmd.ExecuteContext(ctx)
	if err == nil {
		return
	}
	if code, ok := errors.AsType[ExitCode](err); ok {
		os.Exit(int(code))
	}
	fmt.Fprintf(os.Stderr, "%s: %v\n", cmd.Name(), err)
	os.Exit(1)
}

// Stopped returns nil for an error that only means that ctx has ended.
func Stopped(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return nil
	}
	return err
}
