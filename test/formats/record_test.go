package formats

import (
	"archive/zip"
	"bytes"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/fold"
	"github.com/docket-queue/docket/internal/replay"
	"github.com/docket-queue/docket/internal/replay/logtest"
	"github.com/docket-queue/docket/store"
	"github.com/docket-queue/docket/test/sim"
)

var record = flag.String("record", "", "record the fixture testdata/`NAME`, in place of any of that name")

func simulate(seed uint64) []store.Record {
	result := sim.Run(seed, nil)
	check(result.Err)
	var file bytes.Buffer
	check(result.Export(&file))
	return decode(file.Bytes())
}

// A snapshot may fall anywhere: amid a list, or before facts that no cycle has covered.
func TestSnapshotAnywhereChangesNothing(t *testing.T) {
	unsynced, uncovered := 0, 0
	for seed := range uint64(12) {
		records := simulate(seed)
		end, f := folded(records...), fold.New()
		for i, record := range records {
			check(f.Take(record))
			if synced := f.State.Synced(); i%(len(records)/4+1) != 0 && (synced || i%5 != 0) {
				continue
			} else if !synced {
				unsynced++
			}
			if f.Uncovered() {
				uncovered++
			}
			trimmed := append([]store.Record{must(f.Snapshot())}, records[i+1:]...)
			wantSameState(t, folded(trimmed...), end)
			if _, err := replay.Verify(logtest.Each(trimmed), replay.Options{}); err != nil {
				t.Fatalf("seed %d, from snapshot %d: %v", seed, record.Seq, err)
			}
		}
	}
	if unsynced == 0 || uncovered == 0 {
		t.Errorf("%d snapshots fell amid a list and %d before uncovered facts; want some of each", unsynced, uncovered)
	}
}

// richest returns the record at which the state has pods, a ProvisioningRequest
// and a copy on a worker, and is largest. It returns 0 if there is none.
func richest(records []store.Record) (seq uint64) {
	f, most := fold.New(), 0
	for _, record := range records {
		check(f.Take(record))
		if record.Subject != store.Cycles || len(f.State.All(events.KindProvisioningRequest, "")) == 0 {
			continue
		}
		var pods, copies bool
		n := 0
		for _, entry := range f.State.Entries(nil) {
			n++
			copies = copies || entry.Copy != nil
			pods = pods || entry.Workload != nil && entry.Workload.Crew() != nil && entry.Workload.Reservation != nil
		}
		if pods && copies && n > most {
			seq, most = record.Seq, n
		}
	}
	return seq
}

func TestRecord(t *testing.T) {
	if *record == "" {
		t.Skip("give -record NAME")
	}
	for seed := range uint64(5000) {
		records := simulate(seed)
		if seq := richest(records); seq > 0 {
			t.Logf("recording seed %d, with a snapshot at record %d of %d", seed, seq, len(records))
			write(t, filepath.Join("testdata", *record), records, seq)
			return
		}
	}
	t.Fatal("no seed has pods, checks and workers at once")
}

func write(t *testing.T, dir string, records []store.Record, seq uint64) {
	ctx, dataDir, files := t.Context(), t.TempDir(), map[string][]byte{}
	log, server := logtest.Embedded(t, dataDir)
	for _, record := range records {
		log.Put(record.Subject, record.Data)
	}
	export := func() []byte {
		var file bytes.Buffer
		must(store.Export(&file, log.Read(ctx)))
		return file.Bytes()
	}
	files[wholeFile] = export()
	snapshot := must(folded(log.Records[:seq]...).Snapshot())
	check(log.PutSnapshot(ctx, snapshot.Position, snapshot.Data))
	check(log.Trim(ctx, 0, 0))
	bucket := must(must(jetstream.New(must(server.Connect("record")))).ObjectStore(ctx, "DOCKET_SNAPSHOTS"))
	files[snapshotFile] = must(bucket.GetBytes(ctx, fmt.Sprintf("%s/%d", log.ID(), seq)))
	files[trimmedFile], files[summaryFile] = export(), []byte(summary(log.Records, snapshot))
	check(server.Close())
	files[dataDirFile] = zipped(os.DirFS(dataDir))

	check(os.MkdirAll(dir, 0o755))
	for name, data := range files {
		check(os.WriteFile(filepath.Join(dir, name), data, 0o644))
	}
}

func zipped(dir fs.FS) []byte {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	check(archive.AddFS(dir))
	check(archive.Close())
	return file.Bytes()
}
