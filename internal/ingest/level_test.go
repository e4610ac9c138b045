package ingest

import (
	"errors"
	"log/slog"
	"testing"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/log/logtest"
	"github.com/docket-queue/docket/internal/service"
	"github.com/docket-queue/docket/store"
)

func TestTheLevelComesFromEitherSubject(t *testing.T) {
	log := logtest.New(t)
	term := &term{ingest: &ingest{Env: service.NewProcess(slog.Default()).Service("ingest"), blocked: &blocked{}}, level: events.Format1}
	want := func(level events.Format) {
		t.Helper()
		got, err := term.levelOf(t.Context(), log.Log)
		ends := term.checkLevel(t.Context(), log.Log) != nil
		if got != level || err != nil || ends != (level > term.level) {
			t.Errorf("got level %d and %v, want %d; a term of level 1 ends: %t", got, err, level, ends)
		}
	}
	want(events.NewestFormat)
	log.Put(store.Facts, events.JoinFacts(nil))
	want(events.Format1)
	log.Put(store.Cycles, events.EncodeCycle(&events.Cycle{Format: events.Format2}))
	log.Put(store.Facts, events.JoinFacts(nil))
	want(events.Format2)

	log.Put(store.Cycles, events.EncodeCycle(&events.Cycle{Format: events.NewestFormat + 1}))
	if _, err := term.levelOf(t.Context(), log.Log); !errors.Is(err, events.ErrNewerFormat) {
		t.Errorf("a later release's log gave %v", err)
	}
}
