package service

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/spf13/cobra"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/log/broker"
	"github.com/docket-queue/docket/internal/log/fold"
	"github.com/docket-queue/docket/store"
)

// Now is the time as the log keeps it.
func Now() events.Time { return events.TimeOf(time.Now()) }

// Alarm sets a timer for a time, or stops it for 0.
func Alarm(timer *time.Timer, at events.Time) {
	if at == 0 {
		timer.Stop()
	} else {
		timer.Reset(time.Until(at.Std()))
	}
}

// A Campaign has this replica seek the lead, and returns a channel that is
// closed once it has it. Call it once, when the replica is warm.
type Campaign func() <-chan struct{}

// A Term follows one log, at first as a standby. Its context ends when it loses
// the lead. It must keep nothing that it derived from the log: the next starts
// over, maybe on another log.
type Term func(context.Context, *store.Log, Campaign) error

// Lead runs one term after another, until ctx ends. Only a record that cannot
// be read ends the service.
func (e Env) Lead(ctx context.Context, nc *nats.Conn, term Term) error {
	const firstPause, longestPause = 100 * time.Millisecond, 2 * time.Second
	// One new log can end a few terms in a row.
	const repeatedly = 5
	leader := promauto.With(e.Metrics).NewGauge(prometheus.GaugeOpts{
		Name:        "docket_leader",
		Help:        "1 if this replica leads its service, and 0 if it stands by.",
		ConstLabels: prometheus.Labels{"component": e.name}, // a ServiceMonitor would rename "service"
	})
	var watching sync.WaitGroup
	defer watching.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	watching.Go(func() { e.watchProgress(ctx) })
	reported, failures := "", 0
	for wait := firstPause; ; wait = min(2*wait, longestPause) {
		lasting := time.AfterFunc(2*longestPause, func() { e.Obstacle("terms", "") })
		err := e.serve(ctx, nc, leader, term)
		lasted := !lasting.Stop()
		if _, unreadable := errors.AsType[*fold.RecordError](err); unreadable || ctx.Err() != nil {
			return Stopped(ctx, err)
		}
		if lasted {
			wait, reported, failures = firstPause, "", 0
		}
		if err.Error() != reported {
			reported = err.Error()
			e.Logger.Warn("starting over from the log", "cause", err)
			e.NoteDamage(err)
		}
		failures++
		// A large state takes so long to fill the disk again that its terms seem to last.
		if failures >= repeatedly || errors.Is(err, syscall.ENOSPC) {
			e.Obstacle("terms", "keeps starting over: "+publicCause(err))
		}
		pause(ctx, wait)
	}
}

// publicCause leaves out any error but the disk's, as it may name a tenant's object.
func publicCause(err error) string {
	if disk, found := errors.AsType[*fs.PathError](err); found {
		return disk.Error()
	}
	return "its own log says why"
}

func (e Env) serve(ctx context.Context, nc *nats.Conn, leader prometheus.Gauge, term Term) error {
	defer e.Idle()
	e.Awaiting("the log to open")
	log, err := store.Create(ctx, nc, store.Options{Replicas: int(e.Replicas)})
	if err != nil {
		return err
	}
	if log.Recovered() {
		e.Damaged("the stream's metadata was unreadable, and is written anew; no record is lost")
	}
	var campaign sync.WaitGroup
	defer campaign.Wait()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	e.Idle()
	campaign.Go(func() { e.Monitor(ctx, Probe{Name: "log", Ask: log.Ping}) })
	// Some troubles show only in a leader. If all replicas have one, they take turns ever more slowly.
	var leads atomic.Bool
	rested := time.Now().Add(time.Duration(min(e.progress.yields-1, 5)) * time.Minute)
	fit := func() bool { return e.fit() && (leads.Load() || time.Now().After(rested)) }
	err = term(ctx, log, func() <-chan struct{} {
		elected := make(chan struct{})
		campaign.Go(func() {
			defer leader.Set(0)
			ended := broker.Lead(ctx, nc, e.name, fit, func() { e.Logger.Info("standing by while another replica leads") }, func() {
				leads.Store(true)
				leader.Set(1)
				close(elected)
			})
			if errors.Is(ended, broker.ErrDeposed) && !e.fit() {
				e.progress.yields++
			}
			cancel(ended)
		})
		return elected
	})
	if errors.Is(err, context.Canceled) {
		return cmp.Or(context.Cause(ctx), err)
	}
	return err
}

// Replicas is the flag --nats-replicas.
type Replicas int

// Register adds the flag to a command.
func (r *Replicas) Register(cmd *cobra.Command) {
	*r = 1
	cmd.Flags().Var(
		r,
		"nats-replicas",
		"how many NATS servers hold the log and its snapshots; an existing log is raised to it, and never lowered",
	)
}

// Set implements pflag.Value.
func (r *Replicas) Set(text string) error {
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 || n > 5 {
		return errors.New("use a number from 1 to 5, and 3 to outlast the loss of one server")
	}
	*r = Replicas(n)
	return nil
}

func (r *Replicas) String() string { return strconv.Itoa(int(*r)) }

// Type implements pflag.Value.
func (*Replicas) Type() string { return "int" }
