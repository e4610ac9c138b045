package scheduler

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/log/broker"
	"github.com/docket-queue/docket/internal/log/logtest"
	"github.com/docket-queue/docket/store"
)

func TestFullDiskIsGotOver(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	mount(t, dir)
	story, server := logtest.Embedded(t, dir)
	story.Story()
	check(t, server.Close())
	h := runIn(t, dir)
	log, before := h.works()

	filler := fill(t, dir)
	last, err := log.Last(t.Context(), store.Facts)
	check(t, err)
	appended := make(chan error, 1)
	go func() {
		_, err := log.Append(t.Context(), store.Facts, last, events.EncodeFacts([]events.Fact{padding(100 << 10)}))
		appended <- err
	}()
	h.eventually("the health check says why", func(context.Context) error {
		if err := h.process.Ready(); err == nil || !strings.Contains(err.Error(), "no space left") {
			return errors.Join(errors.New("it says otherwise"), err)
		}
		return nil
	})
	check(t, os.Remove(filler))
	check(t, <-appended)
	h.eventually("a cycle covers the facts", func(context.Context) error {
		if _, f := h.works(); f.Uncovered() || f.At.Seq <= before.At.Seq || len(f.State.Workloads) != len(before.State.Workloads) {
			return errors.New("none does")
		}
		return nil
	})
	h.stop()
	if strings.Contains(h.said.String(), "damaged") {
		t.Errorf("a full disk was taken for damage:\n%s", h.said)
	}

	fill(t, dir)
	if _, err := broker.Embed(dir); err == nil || !strings.Contains(err.Error(), "free some disk space") {
		t.Errorf("a start on a full disk gave %v", err)
	}
}

func TestFullDiskOfPebbleIsGotOver(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	story, server := logtest.Embedded(t, dir)
	story.Story()
	check(t, server.Close())
	disk := filepath.Join(dir, "projection")
	check(t, os.Mkdir(disk, 0o700))
	mount(t, disk)
	h := runIn(t, dir)
	log, _ := h.works()

	filler := fill(t, disk)
	observe := func(fact events.Fact) {
		last, err := log.Last(t.Context(), store.Facts)
		check(t, err)
		_, err = log.Append(t.Context(), store.Facts, last, events.EncodeFacts([]events.Fact{fact}))
		check(t, err)
	}
	n := 0
	h.eventually("the health check says why", func(context.Context) error {
		n++
		if n < 30 { // more than Pebble has set aside for itself
			job := logtest.Job(fmt.Sprint("large-", n), 1)
			job.Object.Labels = []events.Label{{Key: "padding", Value: strings.Repeat("x", 300<<10)}}
			observe(job)
		}
		if err := h.process.Ready(); err == nil || !strings.Contains(err.Error(), "no space left") {
			return errors.Join(errors.New("it says otherwise"), err)
		}
		return nil
	})
	check(t, os.Remove(filler))
	job := logtest.Job("afterwards", 1)
	observe(job)
	h.eventually("it decides again", func(context.Context) error {
		if _, f := h.works(); f.State.Objects[job.Object.UID] == nil {
			return errors.New("no cycle has covered the Job")
		}
		return nil
	})
}

const diskBytes = 128 << 20

func mount(t *testing.T, dir string) {
	if err := syscall.Mount("tmpfs", dir, "tmpfs", 0, fmt.Sprint("size=", diskBytes)); err != nil {
		t.Skipf("needs the right to mount a tmpfs: %v", err)
	}
	t.Cleanup(func() { check(t, syscall.Unmount(dir, syscall.MNT_DETACH)) })
}

func fill(t *testing.T, dir string) (filler string) {
	filler = filepath.Join(dir, "filler")
	if err := os.WriteFile(filler, make([]byte, diskBytes), 0o600); !errors.Is(err, syscall.ENOSPC) {
		t.Fatalf("the disk did not fill: %v", err)
	}
	return filler
}
