// Package formats holds what each release has stored, for all later ones to open.
//
// Each folder of testdata is one run, mostly of the simulator. Those named v1-*
// were written by the first release's code, or by its forerunners, and their golden
// files by that release. Between them they have every field of format 1. Never
// change a folder that was released: for a new format, record others beside it, with
//
//	go test ./test/formats -run Record -record v2
package formats

import (
	"archive/zip"
	"bytes"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide"
	"github.com/docket-queue/docket/internal/log/broker"
	"github.com/docket-queue/docket/internal/log/fold"
	"github.com/docket-queue/docket/internal/log/logtest"
	"github.com/docket-queue/docket/internal/log/replay"
	"github.com/docket-queue/docket/internal/service"
	"github.com/docket-queue/docket/projections"
	"github.com/docket-queue/docket/store"
)

// The files of a folder.
const (
	wholeFile    = "whole.docket"    // the export, before trimming
	snapshotFile = "snapshot.docket" // the object in the bucket
	trimmedFile  = "trimmed.docket"  // the export, after trimming to that snapshot
	dataDirFile  = "data-dir.zip"    // the directory of "docket run": the trimmed stream, the bucket and mostly Pebble
	summaryFile  = "summary.txt"
	stateFile    = "state.txt" // the dump of the snapshot's state
	trailFile    = "trail.txt" // a checksum of the dump after each cycle
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func decode(file []byte) (records []store.Record) {
	for record, err := range store.ReadFile(bytes.NewReader(file)) {
		records = append(records, must(record, err))
	}
	return records
}

type fixture struct {
	dir      string
	whole    []store.Record
	snapshot store.Record
}

func (f fixture) read(name string) []byte { return must(os.ReadFile(filepath.Join(f.dir, name))) }

func fixtures(t *testing.T) (all []fixture) {
	dirs := must(filepath.Glob("testdata/v[0-9]*"))
	if len(dirs) == 0 {
		t.Fatal("there are no fixtures")
	}
	for _, dir := range dirs {
		f := fixture{dir: dir}
		f.whole, f.snapshot = decode(f.read(wholeFile)), decode(f.read(snapshotFile))[0]
		all = append(all, f)
	}
	return all
}

func eachFixture(t *testing.T, test func(*testing.T, fixture)) {
	for _, f := range fixtures(t) {
		t.Run(filepath.Base(f.dir), func(t *testing.T) {
			t.Parallel()
			test(t, f)
		})
	}
}

func folded(records ...store.Record) *fold.Fold {
	f := fold.New()
	for _, record := range records {
		check(f.Take(record))
	}
	return f
}

// wantSameState compares two states as this release would store them.
func wantSameState(t *testing.T, got, want *fold.Fold) {
	t.Helper()
	if got.At != want.At || !bytes.Equal(must(got.Snapshot()).Data, must(want.Snapshot()).Data) {
		t.Fatalf("at record %d, the state that came from a snapshot differs from that of the whole log", want.At.Seq)
	}
}

// summary has no wording in it, as that may change.
func summary(whole []store.Record, snapshot store.Record) string {
	var text strings.Builder
	actions := map[string]int{}
	for entry, err := range replay.Entries(logtest.Each(whole)) {
		actions[must(entry, err).Action]++
	}
	fmt.Fprintf(&text, "%d records, with these decisions:\n", len(whole))
	for _, action := range slices.Sorted(maps.Keys(actions)) {
		fmt.Fprintf(&text, "%6d %s\n", actions[action], action)
	}
	fmt.Fprintf(&text, "\nthe Workloads of snapshot %d:\n", snapshot.Seq)
	for _, w := range must(projections.Read(logtest.Each([]store.Record{snapshot}))).Workloads("") {
		fmt.Fprintf(&text, "%s/%s in %s, priority %d: %s", w.Namespace, w.Name, w.LocalQueue, w.Priority, w.Phase)
		for _, c := range w.Charges {
			fmt.Fprintf(&text, " %s=%d (%s)", c.Resource, c.Amount, c.Flavor)
		}
		fmt.Fprintln(&text)
	}
	return text.String()
}

func TestFilesSayWhatTheySaid(t *testing.T) {
	eachFixture(t, func(t *testing.T, f fixture) {
		if diff := cmp.Diff(string(f.read(summaryFile)), summary(f.whole, f.snapshot)); diff != "" {
			t.Error(diff)
		}
	})
}

func TestSnapshotStandsForWhatWasTrimmed(t *testing.T) {
	eachFixture(t, func(t *testing.T, f fixture) {
		wantSameState(t, folded(f.snapshot), folded(f.whole[:f.snapshot.Seq]...))
		wantSameState(t, folded(decode(f.read(trimmedFile))...), folded(f.whole...))
	})
}

// The cycles of an earlier policy cannot be decided again. Verify must open them, and count each as skipped.
func TestVerifyAccountsForEveryCycle(t *testing.T) {
	eachFixture(t, func(t *testing.T, f fixture) {
		for _, name := range []string{wholeFile, trimmedFile} {
			var want replay.Report
			records := logtest.Altered(t, decode(f.read(name)), func(c *events.Cycle) {
				count := &want.Skipped
				if c.Policy == decide.Policy {
					count = &want.Checked
				}
				count.Cycles++
				count.Decisions += len(c.Decisions)
			})
			if report, err := replay.Verify(logtest.Each(records), replay.Options{}); err != nil || report != want {
				t.Errorf("%s: got %+v and %v, want %+v", name, report, err, want)
			}
		}
	})
}

// strictMonitor fails a test whose Follower cannot go on from Pebble.
type strictMonitor struct {
	service.Env
	t *testing.T
}

func (m strictMonitor) Rebuilding(cause error) { m.t.Errorf("Pebble is of no use: %v", cause) }
func (m strictMonitor) HistoryLost(cause error) {
	m.t.Errorf("the index of histories is of no use: %v", cause)
}

func TestDataDirResumes(t *testing.T) {
	eachFixture(t, func(t *testing.T, f fixture) {
		dir, archive := t.TempDir(), f.read(dataDirFile)
		check(os.CopyFS(dir, must(zip.NewReader(bytes.NewReader(archive), int64(len(archive))))))
		server := must(broker.Embed(dir))
		defer func() { check(server.Close()) }()
		log := must(store.Create(t.Context(), must(server.Connect("test")), store.Options{}))

		var file bytes.Buffer
		must(store.Export(&file, log.Read(t.Context())))
		if !cmp.Equal(decode(file.Bytes()), decode(f.read(trimmedFile))) {
			t.Error("the log's records are not those that were exported")
		}
		saved := func() *fold.Fold {
			disk := must(store.OpenProjection(filepath.Join(dir, "projection")))
			defer func() { check(disk.Close()) }()
			return must(fold.Load(disk))
		}
		if _, lacking := os.Stat(filepath.Join(dir, "projection")); lacking == nil {
			wantDump(t, saved(), f.read(stateFile))
		}
		cache := must(projections.OpenCache(dir))
		env := service.NewProcess(slog.New(slog.DiscardHandler)).Service("scheduler")
		follower := must(projections.Resume(t.Context(), log, cache, strictMonitor{env, t}))
		wantSameState(t, follower.Fold(), folded(f.whole...))
		for must(follower.Step(nil, nil)) != projections.Saved {
			continue
		}
		check(follower.Close())
		check(cache.Close())
		wantSameState(t, saved(), follower.Fold())
	})
}

func TestNewerSnapshotSaysToUpgrade(t *testing.T) {
	eachFixture(t, func(t *testing.T, f fixture) {
		f.snapshot.Data[0] = 200
		if err := fold.New().Take(
			f.snapshot,
		); err == nil || !strings.Contains(err.Error(), "format 200") ||
			!strings.Contains(err.Error(), "upgrade") {
			t.Errorf("got the error %v", err)
		}
	})
}
