package scheduler

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/broker"
	"github.com/docket-queue/docket/internal/replay/logtest"
	"github.com/docket-queue/docket/store"
)

func TestFullDiskIsGotOver(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	if err := syscall.Mount("tmpfs", dir, "tmpfs", 0, "size=128m"); err != nil {
		t.Skipf("needs the right to mount a tmpfs: %v", err)
	}
	t.Cleanup(func() { check(t, syscall.Unmount(dir, syscall.MNT_DETACH)) })
	story, server := logtest.Embedded(t, dir)
	story.Story()
	check(t, server.Close())
	h := runIn(t, dir)
	log, before := h.works()

	filler := filepath.Join(dir, "filler")
	fill := func() {
		if err := os.WriteFile(filler, make([]byte, 128<<20), 0o600); !errors.Is(err, syscall.ENOSPC) {
			t.Fatalf("the disk did not fill: %v", err)
		}
	}
	fill()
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

	fill()
	if _, err := broker.Embed(dir); err == nil || !strings.Contains(err.Error(), "free some disk space") {
		t.Errorf("a start on a full disk gave %v", err)
	}
}
