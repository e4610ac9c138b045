package projections

import (
	"errors"
	"testing"

	"github.com/docket-queue/docket/internal/log/fold"
	"github.com/docket-queue/docket/internal/log/logtest"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/store"
)

// following returns a Follower with a new cache, which it does not close.
func following(t *testing.T, log *logtest.Log) *Follower {
	cache, err := OpenCache(t.TempDir())
	must(t, err)
	t.Cleanup(func() { must(t, cache.Close()) })
	f, err := Resume(t.Context(), log.Log, cache, unmonitored{})
	must(t, err)
	return f
}

func TestALeaderIsFencedByAnotherCycle(t *testing.T) {
	log := logtest.New(t).Begin()
	f := following(t, log)
	must(t, f.Lead(t.Context()))
	log.Observe(logtest.Job("a", 1))
	var err error
	for err == nil {
		_, err = f.Step(nil, nil)
	}
	if !errors.Is(err, store.ErrFenced) || len(f.Fold().State.Workloads) != 0 {
		t.Errorf("got %v, and %d Workloads", err, len(f.Fold().State.Workloads))
	}
	must(t, f.Close())
}

func TestCloseDoesNotSave(t *testing.T) {
	f := following(t, logtest.New(t).Story())
	must(t, f.Close())
	saved, err := fold.Load(f.cache.state)
	must(t, err)
	if saved.At.Seq != 0 {
		t.Errorf("Pebble has the state at record %d", saved.At.Seq)
	}
}

func TestAFollowerAnswersBetweenSteps(t *testing.T) {
	f := following(t, logtest.New(t).Story())
	var h query.History
	var askErr error
	answered := make(chan struct{})
	go func() {
		defer close(answered)
		h, askErr = query.Ask[query.History](t.Context(), f.Answerer(nil), query.Everything, third)
	}()
	for {
		event, err := f.Step(answered, nil)
		must(t, err)
		if event == Woken {
			break
		}
	}
	must(t, askErr)
	if len(h.Events) != 4 {
		t.Errorf("it tells: %s", actions(h))
	}
	must(t, f.Close())
	if _, err := query.Ask[query.History](t.Context(), f.Answerer(nil), query.Everything, third); err == nil {
		t.Error("a closed Follower has answered")
	}
}
