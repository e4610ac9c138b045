package scheduler

import (
	"context"
	"log/slog"
	"path/filepath"
	"testing"
	"time"

	"github.com/docket-queue/docket/internal/log/fold"
	"github.com/docket-queue/docket/internal/log/logtest"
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
	go func() { ended <- Run(ctx, process.Service("scheduler"), nc, dir, Retention{Age: time.Second}) }()
	rig{T: t, log: log}.await("the log is trimmed", func(u store.Usage) bool { return u.Records < u.Head })
	cancel()
	check(t, <-ended)

	f = fold.New()
	follower, err := f.Resume(t.Context(), log.Log)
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
