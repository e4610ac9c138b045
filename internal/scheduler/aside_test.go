package scheduler

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/log/logtest"
	"github.com/docket-queue/docket/internal/log/replay"
	"github.com/docket-queue/docket/store"
)

func TestWorkThatBreaksDecidingIsSetAside(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	log, server := logtest.Embedded(t, dir)
	log.Begin()
	bad := logtest.Job("bad", 1) // the decision that holds it back names its class
	bad.Object.Job.Class = strings.Repeat("c", 990<<10)
	log.Put(store.Facts, events.EncodeFacts([]events.Fact{bad, logtest.Job("good", 1)}))
	check(t, server.Close())

	for run := 1; run <= 2; run++ { // each process tries once
		h := runIn(t, dir)
		h.eventually("the one is set aside, and the other runs", func(ctx context.Context) error {
			live, f := h.works()
			report, err := replay.Verify(live.Read(ctx), replay.Options{Cold: true})
			if err != nil {
				return err
			}
			good := f.State.Objects[logtest.Job("good", 1).Object.UID]
			if report.Aside.Cycles != run || f.State.Objects[bad.Object.UID].Aside == "" || !good.Bound.ShouldRun() {
				return errors.New(report.String())
			}
			return nil
		})
		h.stop()
		if !strings.Contains(h.said.String(), "lab/bad") {
			t.Errorf("the scheduler's log does not name it:\n%s", h.said)
		}
	}
}
