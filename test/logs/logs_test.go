// Package logs holds logs that the end-to-end stories recorded.
package logs

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/log/logtest"
	"github.com/docket-queue/docket/internal/log/replay"
	"github.com/docket-queue/docket/store"
)

const again = "if that is intended, record the logs again with: go test ./test/e2e -record"

func eachLog(t *testing.T, test func(t *testing.T, name string, records []store.Record)) {
	t.Helper()
	paths, err := filepath.Glob("*.docket")
	if err != nil || len(paths) == 0 {
		t.Fatalf("found no logs: %v", err)
	}
	for _, path := range paths {
		name := strings.TrimSuffix(path, ".docket")
		t.Run(name, func(t *testing.T) {
			file, err := os.Open(path)
			if err != nil {
				t.Fatal(err)
			}
			defer file.Close()
			test(t, name, read(t, file))
		})
	}
}

func read(t testing.TB, file io.Reader) (records []store.Record) {
	t.Helper()
	for record, err := range store.ReadFile(file) {
		if err != nil {
			t.Fatal(err)
		}
		records = append(records, record)
	}
	return records
}

func TestReplayTellsWhatWasRecorded(t *testing.T) {
	eachLog(t, func(t *testing.T, name string, records []store.Record) {
		var got strings.Builder
		if _, err := replay.WriteText(&got, replay.Entries(logtest.Each(records))); err != nil {
			t.Fatal(err)
		}
		want, err := os.ReadFile(name + ".txt")
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(string(want), got.String()); diff != "" {
			t.Errorf("the replay differs; %s\n%s", again, diff)
		}
	})
}

func TestDecidingAgainGivesTheSame(t *testing.T) {
	eachLog(t, func(t *testing.T, _ string, records []store.Record) {
		for _, cold := range []bool{false, true} {
			report, err := replay.Verify(logtest.Each(records), replay.Options{Cold: cold})
			if err != nil || report.Checked.Decisions == 0 || report.Skipped.Cycles > 0 {
				t.Errorf("%v %v\n%s", report, err, again)
			}
		}
	})
}

func TestVerifyCatchesAnAlteredDecision(t *testing.T) {
	eachLog(t, func(t *testing.T, _ string, records []store.Record) {
		altered := logtest.Altered(t, records, func(c *events.Cycle) {
			for _, d := range c.Decisions {
				if d.Reserve != nil {
					d.Reserve.PodSets[0].Count++
				}
			}
		})
		_, err := replay.Verify(logtest.Each(altered), replay.Options{})
		if err == nil || !strings.Contains(err.Error(), "recorded: reserve") || !strings.Contains(err.Error(), "decided:  reserve") {
			t.Errorf("want both sides of a reservation, got: %v", err)
		}
	})
}
