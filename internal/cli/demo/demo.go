// Package demo shows Docket at work on a throwaway control plane.
//
// Nothing is staged but the nodes: each decision shown is read from the log,
// and each Job's state from the API server. The user's own cluster is never
// contacted. Run takes over the process's loggers, so call it once, as a
// program's whole job.
package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"sync"
	"time"

	"github.com/docket-queue/docket/internal/kube/localcluster"
	"github.com/docket-queue/docket/internal/log/logsource"
	"github.com/docket-queue/docket/internal/log/replay"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/internal/query/terminal"
	"github.com/docket-queue/docket/projections"
)

// Options configures Run.
type Options struct {
	Out io.Writer
	// Command is how the user runs docket, for the commands that are suggested.
	Command string
	// Keep leaves everything running after the scenes, until ctx ends.
	Keep bool
	// Export, if set, is where the log is to be saved.
	Export Export
}

// Export saves a log as a file.
type Export struct {
	Path  string
	Write func(Records) error
}

var errInterrupted = errors.New("the demo was interrupted; all that it started is gone")

type demo struct {
	Options
	screen   *screen
	plane    *localcluster.ControlPlane
	cluster  *cluster
	docket   *docket
	narrator *narrator
}

// Run plays the scenes, verifies their log and removes all that it made.
func Run(ctx context.Context, opts Options) error {
	silenceLibraries()
	d := &demo{Options: opts, screen: newScreen(opts.Out)}
	d.screen.say(
		"Docket queues Kubernetes Jobs. This demo runs it on a throwaway control plane on this machine, and leaves your own cluster alone.",
	)
	d.screen.gap()
	var err error
	if d.plane, err = localcluster.Start(ctx, localcluster.Options{Progress: opts.Out}); err != nil {
		return unlessInterrupted(ctx, err)
	}
	err = unlessInterrupted(ctx, d.run(ctx))
	if err := errors.Join(err, d.plane.Stop()); err != nil {
		return err
	}
	d.screen.gap()
	d.screen.say("Stopped the control plane and removed its files.")
	if !d.Keep {
		d.suggestNext()
	}
	return nil
}

func unlessInterrupted(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil {
		return errInterrupted
	}
	return err
}

// file names a file in the control plane's folder, which goes even if this
// process is killed.
func (d *demo) file(name string) string {
	return filepath.Join(filepath.Dir(d.plane.Kubeconfig), name)
}

func (d *demo) run(user context.Context) (err error) {
	// Docket outlives an interrupt for as long as it takes to read its log.
	background, stop := context.WithCancel(context.WithoutCancel(user))
	ctx, fail := context.WithCancelCause(user)
	defer fail(nil)
	var tasks sync.WaitGroup
	defer func() {
		if err != nil && ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		stop()
		tasks.Wait()
	}()

	d.screen.say("Starting Docket, with its CRDs and webhooks")
	if d.docket, err = newDocket(d.plane.Kubeconfig, d.file("docket-data"), d.file("docket.log")); err != nil {
		return err
	}
	tasks.Go(func() { fail(d.docket.run(background)) })
	if err := d.docket.awaitLog(ctx); err != nil {
		return err
	}
	if d.narrator, err = newNarrator(ctx, d.docket.log, d.screen); err != nil {
		return err
	}
	if err := d.startCluster(ctx); err != nil {
		return err
	}
	tasks.Go(func() { d.plane.RunNodes(background) })

	for _, s := range scenes {
		if err := d.play(ctx, s); err != nil {
			return err
		}
	}
	if err := d.review(ctx); err != nil {
		return err
	}
	if err := d.explain(ctx, explained); err != nil || !d.Keep {
		return err
	}
	if err := d.keep(ctx); user.Err() == nil {
		return err
	}
	last, cancel := context.WithTimeout(background, patience)
	defer cancel()
	return d.review(last)
}

func (d *demo) startCluster(ctx context.Context) error {
	hasControllers, err := d.plane.StartControllers(ctx)
	if err != nil {
		return err
	}
	if hasControllers {
		d.screen.say("There are no nodes, so no container runs: the demo marks pods as running, and later as done.")
	} else {
		d.screen.say("There is no kube-controller-manager, so Jobs get no pods and the demo ends them itself.")
	}
	d.cluster, err = newCluster(d.plane.Config, hasControllers)
	return err
}

// explain shows what "docket explain" says of a Job.
func (d *demo) explain(ctx context.Context, job string) error {
	d.screen.heading("Why does " + job + " wait? Ask: docket explain job/" + job)
	e, err := query.Ask[query.Explanation](ctx, projections.NewAnswerer(ctx, logsource.Live{Log: d.docket.log}, nil), query.Everything,
		query.Request{Topic: query.AboutExplanation, Namespace: namespace, Kind: "job", Name: job})
	if err != nil {
		return err
	}
	return terminal.Explanation(d.Out, e)
}

// review verifies the log so far, and saves it if that was asked for.
func (d *demo) review(ctx context.Context) error {
	d.screen.heading("Every decision is in Docket's log, with the facts that led to it")
	report, err := replay.Verify(d.docket.log.Read(ctx), replay.Options{})
	if err != nil {
		return fmt.Errorf("the demo's log does not verify; please report this as a bug: %w", err)
	}
	d.screen.say(report.String())
	if d.Export.Path == "" {
		return nil
	}
	return d.Export.Write(d.docket.log.Read(ctx))
}

const (
	// patience only keeps a broken demo from hanging. A step takes well under
	// a second on an idle machine.
	patience = 3 * time.Minute
	// pollEvery is too short for a reader to notice.
	pollEvery = 50 * time.Millisecond
)
