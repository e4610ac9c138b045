package projections

import (
	"testing"

	"github.com/docket-queue/docket/internal/log/fold"
	"github.com/docket-queue/docket/internal/log/logtest"
)

func TestAChangeThatPebbleMissedReachesTheSnapshot(t *testing.T) {
	log := logtest.New(t).Story()
	cache, err := OpenCache(t.TempDir())
	must(t, err)
	defer func() { must(t, cache.Close()) }()
	f, err := Resume(t.Context(), log.Log, cache, unmonitored{})
	must(t, err)
	defer func() { must(t, f.Close()) }()
	must(t, f.save())
	state := f.Fold().State
	state.Workloads[state.LastID].QueuedAt = 42

	_, err = f.PutSnapshotNow(t.Context())
	must(t, err)
	must(t, f.save())
	fromLog := fold.New()
	source, err := fromLog.Resume(t.Context(), log.Log)
	must(t, err)
	source.Close()
	fromDisk, err := fold.Load(cache.state)
	must(t, err)
	for name, other := range map[string]*fold.Fold{"the snapshot": fromLog, "Pebble": fromDisk} {
		if other.State.Workloads[state.LastID].QueuedAt != 42 {
			t.Errorf("%s lacks the change", name)
		}
	}
}
