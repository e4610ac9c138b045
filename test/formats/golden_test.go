package formats

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/log/fold"
	"github.com/docket-queue/docket/store"
)

func wantDump(t *testing.T, f *fold.Fold, want []byte) {
	t.Helper()
	if diff := cmp.Diff(string(want), dump(f.State)); diff != "" {
		t.Errorf("at record %d, the state is not the one that its release had:\n%s", f.At.Seq, diff)
	}
}

func TestTheStateIsThatOfTheRelease(t *testing.T) {
	eachFixture(t, func(t *testing.T, f fixture) {
		wantDump(t, folded(f.snapshot), f.read(stateFile))
		wantDump(t, folded(f.whole[:f.snapshot.Seq]...), f.read(stateFile))
		got := strings.Split(trail(f.whole), "\n")
		for i, want := range strings.Split(string(f.read(trailFile)), "\n") {
			if got[i] != want {
				seq, _, _ := strings.Cut(want, " ")
				t.Fatalf(
					"from record %s on, evolve gives another state than it gave in its release; make the change hang on the state's Format",
					seq,
				)
			}
		}
	})
}

// extraSnapshots were encoded from memory, at moments with fields that the main one lacks.
func (f fixture) extraSnapshots() (snapshots []store.Record) {
	for _, path := range must(filepath.Glob(filepath.Join(f.dir, "snapshot-*.docket"))) {
		snapshots = append(snapshots, decode(must(os.ReadFile(path)))[0])
	}
	return snapshots
}

// So the release can read what is written at its level.
func TestASnapshotIsWrittenAsTheReleaseWroteIt(t *testing.T) {
	compared := 0
	for _, f := range fixtures(t) {
		for _, snapshot := range f.extraSnapshots() {
			compared++
			original := folded(f.whole[:snapshot.Seq]...)
			wantDump(t, folded(snapshot), []byte(dump(original.State)))
			if !bytes.Equal(must(original.Snapshot()).Data, snapshot.Data) {
				t.Errorf("snapshot %d of %s has other bytes", snapshot.Seq, f.dir)
			}
		}
	}
	if compared == 0 {
		t.Error("there are no snapshots to compare")
	}
}

// format1 adds the name of each field of format 1 beneath a type.
func format1(fields map[string]bool, t reflect.Type) {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct {
		return
	}
	for f := range t.Fields() {
		if kept(f) && f.Tag.Get("since") == "" {
			fields[t.String()+"."+f.Name] = true
			format1(fields, f.Type)
		}
	}
}

func TestTheFixturesHaveEveryFactAndDecision(t *testing.T) {
	have, want := map[string]bool{}, map[string]bool{}
	for _, f := range fixtures(t) {
		if events.FormatOf(f.snapshot.Data) == events.Format1 {
			noteRecords(have, f.whole)
		}
	}
	format1(want, reflect.TypeFor[events.Fact]())
	format1(want, reflect.TypeFor[events.Cycle]())
	decisions := -1 // Workload is none
	for _, name := range slices.Sorted(maps.Keys(want)) {
		if strings.HasPrefix(name, "events.Decision.") {
			decisions++
		}
		if !have[name] {
			t.Errorf("no log of format 1 sets %s", name)
		}
	}
	if decisions != 33 {
		t.Errorf("format 1 has 33 decisions, not %d", decisions)
	}
}
