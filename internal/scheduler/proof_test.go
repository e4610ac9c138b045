package scheduler

import (
	"context"
	"log/slog"
	"path/filepath"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/docket-queue/docket/internal/log/fold"
	"github.com/docket-queue/docket/internal/log/logtest"
	"github.com/docket-queue/docket/internal/query/history"
	"github.com/docket-queue/docket/internal/service"
	"github.com/docket-queue/docket/store"
)

func TestAWrongPebbleReachesNoSnapshot(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	log, server := logtest.Embedded(t, t.TempDir())
	disk, err := store.OpenProjection(filepath.Join(dir, "projection"))
	check(t, err)
	f, err := fold.Load(disk)
	check(t, err)
	for _, record := range log.Story().Records {
		check(t, f.Take(record))
	}
	id, want := f.State.LastID, f.State.Workloads[f.State.LastID].QueuedAt
	f.State.Workloads[id].QueuedAt++
	check(t, f.Save(disk))
	check(t, disk.Close())

	nc, err := server.Connect("scheduler")
	check(t, err)
	process, ended := service.NewProcess(slog.New(slog.DiscardHandler)), make(chan error)
	ctx, cancel := context.WithCancel(t.Context())
	go func() { ended <- Run(ctx, process.Service("scheduler"), nc, dir, History{Age: time.Second}) }()
	rig{T: t, log: log}.await("the log is trimmed", func(u store.Usage) bool { return u.Records < u.Head })
	cancel()
	check(t, <-ended)

	f, follower, err := fold.Resume(t.Context(), log.Log, fold.Options{})
	check(t, err)
	follower.Close()
	if got := f.State.Workloads[id].QueuedAt; got != want {
		t.Errorf("the log now says that Workload %d was queued at %d, not %d", id, got, want)
	}
	families, err := process.Metrics.Gather()
	check(t, err)
	said := false
	for _, family := range families {
		said = said || (family.GetName() == "docket_state_mismatch_timestamp_seconds" && family.GetMetric()[0].GetGauge().GetValue() > 0)
	}
	if !said {
		t.Error("no metric tells of the mismatch")
	}
}

func TestAChangeThatPebbleMissedReachesTheSnapshot(t *testing.T) {
	t.Parallel()
	log := logtest.New(t).Story()
	disk, err := store.OpenProjection(t.TempDir())
	check(t, err)
	defer func() { check(t, disk.Close()) }()
	index, err := history.Open(t.TempDir())
	check(t, err)
	defer func() { check(t, index.Close()) }()
	f, follower, err := fold.Resume(t.Context(), log.Log, fold.Options{Disk: disk})
	check(t, err)
	follower.Close()
	env := service.NewProcess(slog.New(slog.DiscardHandler)).Service("scheduler")
	term := &term{
		scheduler: &scheduler{Env: env, projection: disk, gauges: newLogGauges(promauto.With(nil))},
		log:       log.Log, fold: f, recorder: &history.Recorder{Shelf: index},
	}
	defer term.prove(t.Context())()
	check(t, term.save())
	f.State.Workloads[f.State.LastID].QueuedAt = 42

	_, err = term.snapshotter(func(_ context.Context, task func()) error {
		task()
		return nil
	})(t.Context())
	check(t, err)
	check(t, term.save())
	fromLog, follower, err := fold.Resume(t.Context(), log.Log, fold.Options{})
	check(t, err)
	follower.Close()
	fromDisk, err := fold.Load(disk)
	check(t, err)
	for name, other := range map[string]*fold.Fold{"the snapshot": fromLog, "Pebble": fromDisk} {
		if other.State.Workloads[f.State.LastID].QueuedAt != 42 {
			t.Errorf("%s lacks the change", name)
		}
	}
}
