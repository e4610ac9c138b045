package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"sync"
	"time"
)

// A trial is one contender on one fresh cluster.
type trial struct {
	*bench
	*cluster
	*sample
	manager                   *manager // nil for the floor
	resumed, queued, admitted *sightings
	submitted                 int // single Jobs so far
}

// onFreshCluster leaves no process or file behind, however scenario ends.
func (b *bench) onFreshCluster(ctx context.Context, c contender, s *sample, scenario func(*trial, context.Context) error) (err error) {
	dir, err := os.MkdirTemp(b.dir, "trial-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	b.say("  starting a control plane")
	t := &trial{
		bench:    b,
		sample:   s,
		resumed:  newSightings("resumed"),
		queued:   newSightings("given a Workload"),
		admitted: newSightings("shown as admitted"),
	}
	if t.cluster, err = startCluster(ctx, dir, nil); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, t.plane.Stop()) }()
	var watches sync.WaitGroup
	defer watches.Wait()
	// A manager that exits or a watch that fails ends the trial, with its reason.
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	defer func() {
		if err != nil {
			err = cmp.Or(context.Cause(ctx), err)
		}
		if t.manager != nil {
			t.manager.kill()
		}
	}()
	if err := t.install(ctx, c, fail); err != nil {
		return err
	}
	watches.Go(func() { fail(keepWatching(ctx, t.watchJobs)) })
	watches.Go(func() { fail(keepWatching(ctx, t.watchWorkloads)) })
	return scenario(t, ctx)
}

func (t *trial) install(ctx context.Context, c contender, fail func(error)) (err error) {
	if err := t.createNamespace(ctx, "kueue-system"); err != nil {
		return err
	}
	if c.mapsDevices {
		t.settings += deviceMappings
	}
	if t.manager, err = c.install(ctx, t.cluster); err != nil {
		return err
	}
	if t.manager == nil {
		return t.awaitCRDs(ctx, newCRDAge)
	}
	t.manager.crashed = fail
	if err := t.manager.start(ctx); err != nil {
		return err
	}
	if err := t.awaitCRDs(ctx, newCRDAge); err != nil {
		return err
	}
	if err := t.createYAML(ctx, kueueAPI+"/resourceflavors", flavorYAML); err != nil {
		return err
	}
	return t.createTeam(ctx, bystander, "None")
}

// settle returns the writes so far, once the manager has nothing left to do.
// One that has not written for a while may still be reading, so its CPU counts too.
func (t *trial) settle(ctx context.Context) (writes, error) {
	const restingShare = 0.2 // of a core
	var last writes
	var lastCPU float64
	err := poll(ctx, "the manager to stop writing", t.quiet, func() (bool, error) {
		now, err1 := t.writes(ctx)
		cpu, err2 := cpuSeconds(t.manager.pid())
		settled := last != nil && now.total() == last.total() && cpu-lastCPU < restingShare*t.quiet.Seconds()
		last, lastCPU = now, cpu
		return settled, cmp.Or(err1, err2)
	})
	return last, err
}

// An outcome is what came of creating or releasing many Jobs.
type outcome struct {
	resumed, admitted           curve
	untilResumed, untilAdmitted load
}

// follow times a team's Jobs from when begin is called, until all are resumed
// and all their Workloads say so.
func (t *trial) follow(ctx context.Context, of team, jobs int, begin func() error) (o outcome, _ error) {
	start, err := t.read()
	if err != nil {
		return o, err
	}
	if err := begin(); err != nil {
		return o, err
	}
	if o.resumed, o.untilResumed, err = t.reach(ctx, t.resumed, of, jobs, start); err != nil {
		return o, err
	}
	o.admitted, o.untilAdmitted, err = t.reach(ctx, t.admitted, of, jobs, start)
	return o, err
}

func (t *trial) reach(ctx context.Context, state *sightings, of team, jobs int, start reading) (curve, load, error) {
	times, err := state.await(ctx, of, jobs)
	if err != nil {
		return nil, load{}, err
	}
	end, err := t.read()
	return newCurve(start.at, times), end.since(start), err
}

func (o outcome) done() float64 { return max(o.resumed.end(), o.admitted.end()) }

func milliseconds(d time.Duration) float64 { return 1000 * d.Seconds() }
