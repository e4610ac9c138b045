package projections

import (
	"os"
	"testing"

	"github.com/docket-queue/docket/internal/log/fold"
	"github.com/docket-queue/docket/internal/log/logtest"
	"github.com/docket-queue/docket/internal/query"
)

// A second state could take a scheduler with a large backlog beyond its memory, at each start.
func TestOnlyASmallStateIsRecountedBesideItself(t *testing.T) {
	defer func(before int) { maxRecounted = before }(maxRecounted)
	for name, c := range map[string]struct {
		crash, large, secondState bool
	}{
		"stopped": {}, "crashed": {crash: true, secondState: true}, "crashed and large": {crash: true, large: true},
	} {
		maxRecounted = map[bool]int{false: maxAudited}[c.large]
		log := logtest.New(t).Begin()
		log.Observe(logtest.Job("first", 4))
		f := following(t, log)
		_, err := f.PutSnapshotNow(t.Context())
		must(t, err)
		log.Observe(logtest.Job("second", 2))
		log.Observe(logtest.Succeeded(logtest.Job("first", 4)))
		must(t, f.Lead(t.Context()))
		must(t, f.save())
		must(t, f.Close())
		if c.crash {
			must(t, os.Remove(f.cache.totalsFile))
		}
		log.Observe()

		f, err = Resume(t.Context(), log.Log, f.cache, unmonitored{})
		must(t, err)
		var report *query.Report
		var failed error
		must(t, f.lendCounter(t.Context(), func(task func()) error { task(); return nil }, func(c *counter) {
			report, failed = c.book.View(c.fold.State, 0, true).Report(query.Everything, query.Request{}, nil)
		}))
		must(t, failed)
		if seconds := report.Rows[0].Hours * 3600; seconds < 11.99 || seconds > 12.01 || report.Notes != nil {
			t.Errorf("%s: %v GPU-seconds in place of 12, with the notes %q", name, seconds, report.Notes)
		}
		if second := f.recount.done != nil; second != c.secondState {
			t.Errorf("%s: a second state was built: %v", name, second)
		}
		must(t, f.save())
		saved, err := fold.Load(f.cache.state)
		must(t, err)
		if saved.At != f.fold.At || len(saved.State.Workloads) != 2 {
			t.Errorf("%s: Pebble has %d Workloads at record %d", name, len(saved.State.Workloads), saved.At.Seq)
		}
		must(t, f.Close())
	}
}
