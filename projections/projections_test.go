package projections_test

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/log/logtest"
	"github.com/docket-queue/docket/projections"
	"github.com/docket-queue/docket/store"
)

func read(t *testing.T, log *logtest.Log) *projections.State {
	t.Helper()
	state, err := projections.Read(store.ReadFile(bytes.NewReader(logtest.File(t, log.Records))))
	if err != nil {
		t.Fatal(err)
	}
	return state
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func phases(s *projections.State) string {
	var words []string
	for _, w := range s.Workloads("") {
		words = append(words, w.Job+"="+string(w.Phase))
	}
	return strings.Join(words, " ")
}

func TestQueries(t *testing.T) {
	log := logtest.New(t).Story()
	state := read(t, log)
	equal(t, state.Position(), log.Records[len(log.Records)-1].Position)
	equal(t, state.ClusterQueues(), []projections.ClusterQueue{{
		Name: "research", Active: true, Pending: 1, Admitted: 2,
		Quotas: []projections.Quota{{Flavor: "a100", Resource: logtest.GPU, Nominal: 8, Reserved: 8}},
	}})
	equal(t, phases(state), "first=Finished second=Admitted third=Admitted giant=Pending")
	workloads := state.Workloads("lab")
	equal(t, workloads[1], projections.Workload{
		Namespace: "lab", Name: "job-second", Job: "second", LocalQueue: "team", ClusterQueue: "research",
		Phase: projections.Admitted, Charges: []events.Charge{{Flavor: "a100", Resource: logtest.GPU, Amount: 4}},
	})
	equal(t, workloads[0].Charges, nil)
	if giant := workloads[3]; !strings.Contains(giant.Message, "16") || giant.ClusterQueue != "research" {
		t.Errorf("giant does not say where and why it waits: %+v", giant)
	}
	equal(t, state.Workloads("elsewhere"), nil)
}

func TestDrainedQueue(t *testing.T) {
	log := logtest.New(t).Begin()
	log.Observe(logtest.Job("train", 4))
	log.Observe(logtest.Queue(8, events.HoldAndDrain))
	state := read(t, log)
	if queue := state.ClusterQueues()[0]; queue.Active || !strings.Contains(queue.Message, "stopped") || queue.Quotas[0].Reserved != 4 {
		t.Errorf("want a stopped queue whose quota is still held, got %+v", queue)
	}
	if w := state.Workloads("")[0]; w.Phase != projections.Stopping || !strings.Contains(w.Message, "stopped") {
		t.Errorf("want a Workload that stops because of its queue, got %+v", w)
	}
}

func TestFactsCountOnceCovered(t *testing.T) {
	log := logtest.New(t).Begin()
	log.Observe(logtest.Queue(20, ""))
	equal(t, read(t, log).ClusterQueues()[0].Quotas[0].Nominal, 20)
	log.Records = log.Records[:len(log.Records)-1]
	equal(t, read(t, log).ClusterQueues()[0].Quotas[0].Nominal, 8)
}

func TestReadRefusesBadLogs(t *testing.T) {
	log := logtest.New(t).Story()
	file := logtest.File(t, log.Records)
	if _, err := projections.Read(
		store.ReadFile(bytes.NewReader(file[:len(file)-1])),
	); err == nil ||
		!strings.Contains(err.Error(), "cut off") {
		t.Errorf("a cut-off file gave %v", err)
	}
	log.Put(store.Cycles, []byte{200})
	if _, err := projections.Read(log.Read(t.Context())); !errors.Is(err, events.ErrNewerFormat) {
		t.Errorf("a newer record gave %v", err)
	}
}

var errEnough = errors.New("seen enough")

func follow(t *testing.T, log *logtest.Log, dir string, visit func(*projections.State) error) error {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	return projections.Follow(ctx, log.Log, dir, visit)
}

// wantCaughtUp checks that the first visit sees what Read does.
func wantCaughtUp(t *testing.T, log *logtest.Log, dir string) {
	t.Helper()
	want := read(t, log)
	equal(t, follow(t, log, dir, func(got *projections.State) error {
		equal(t, got.Position(), want.Position())
		equal(t, got.ClusterQueues(), want.ClusterQueues())
		equal(t, got.Workloads(""), want.Workloads(""))
		return errEnough
	}), errEnough)
}

func TestFollowSeesNewCycles(t *testing.T) {
	log := logtest.New(t)
	var seen []string
	steps := []func(){
		func() { log.Begin() },
		func() { log.Observe(logtest.Job("a", 8), logtest.Job("b", 8)) },
		func() { log.Observe(logtest.Succeeded(logtest.Job("a", 8))) },
	}
	err := follow(t, log, "", func(s *projections.State) error {
		seen = append(seen, phases(s))
		if len(seen) > len(steps) {
			return errEnough
		}
		steps[len(seen)-1]()
		return nil
	})
	equal(t, err, errEnough)
	equal(t, seen, []string{"", "", "a=Admitted b=Pending", "a=Finished b=Admitted"})
}

func TestFollowEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	err := projections.Follow(ctx, logtest.New(t).Story().Log, t.TempDir(), func(*projections.State) error {
		cancel()
		return nil
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func savedPosition(t *testing.T, dir string) store.Position {
	t.Helper()
	disk, err := store.OpenProjection(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer disk.Close()
	at, err := disk.Load(func(_, _ []byte) error { return nil })
	if err != nil {
		t.Fatal(err)
	}
	return at
}

func TestFollowKeepsItsState(t *testing.T) {
	log, dir := logtest.New(t).Story(), t.TempDir()
	wantCaughtUp(t, log, dir)
	equal(t, savedPosition(t, dir), read(t, log).Position())
	wantCaughtUp(t, log, dir)
	log.Observe(logtest.Succeeded(logtest.Job("second", 4)), logtest.Job("fourth", 2))
	wantCaughtUp(t, log, dir)
	equal(t, savedPosition(t, dir), read(t, log).Position())

	t.Run("damaged", func(t *testing.T) {
		manifests, _ := filepath.Glob(filepath.Join(dir, "MANIFEST-*"))
		if len(manifests) == 0 {
			t.Fatal("there is no manifest to damage")
		}
		for _, path := range manifests {
			equal(t, os.WriteFile(path, []byte("rubbish"), 0o600), nil)
		}
		wantCaughtUp(t, log, dir)
	})
	t.Run("of another log", func(t *testing.T) {
		other := logtest.New(t).Begin()
		other.Observe(logtest.Job("other", 1))
		wantCaughtUp(t, other, dir)
	})
}

func TestFollowRefusesADirectoryInUse(t *testing.T) {
	log, dir := logtest.New(t).Begin(), t.TempDir()
	err := follow(t, log, dir, func(*projections.State) error {
		return follow(t, log, dir, func(*projections.State) error { return errEnough })
	})
	if err == nil || !strings.Contains(err.Error(), "in use") {
		t.Errorf("got %v", err)
	}
}

func TestFollowSavesNothingOfABadCycle(t *testing.T) {
	log, dir := logtest.New(t).Story(), t.TempDir()
	good := read(t, log).Position()
	log.Put(store.Cycles, []byte{200})
	for range 2 {
		if err := follow(t, log, dir, func(*projections.State) error { return errEnough }); !errors.Is(err, events.ErrNewerFormat) {
			t.Fatalf("got %v", err)
		}
	}
	if saved := savedPosition(t, dir); saved.Seq > good.Seq {
		t.Errorf("saved up to record %d, past the last good one, %d", saved.Seq, good.Seq)
	}
}
