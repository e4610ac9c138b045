package fold_test

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"strings"
	"testing"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/log/fold"
	"github.com/docket-queue/docket/internal/log/logtest"
	"github.com/docket-queue/docket/store"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func folded(t *testing.T, f *fold.Fold, records ...store.Record) *fold.Fold {
	t.Helper()
	for _, r := range records {
		if err := f.Take(r); err != nil {
			t.Fatal(err)
		}
	}
	return f
}

func disk(t *testing.T) *store.Projection {
	p := must(store.OpenProjection(t.TempDir()))
	t.Cleanup(func() { _ = p.Close() })
	return p
}

func wantEqual(t *testing.T, got, want *fold.Fold) {
	t.Helper()
	if got.At != want.At || !bytes.Equal(must(got.Snapshot()).Data, must(want.Snapshot()).Data) {
		t.Errorf("the fold at record %d differs from the original, at %d", got.At.Seq, want.At.Seq)
	}
}

func TestASnapshotOfPebbleIsTheStateAtItsView(t *testing.T) {
	log, p := logtest.New(t).Story(), disk(t)
	half := len(log.Records) - 3 // so that facts are held
	f := folded(t, must(fold.Load(p)), log.Records[:half]...)
	if err := f.Save(p); err != nil {
		t.Fatal(err)
	}
	view := must(p.View())
	var data bytes.Buffer
	if err := errors.Join(folded(t, f, log.Records[half:]...).Save(p), fold.WriteSnapshot(&data, view), view.Close()); err != nil {
		t.Fatal(err)
	}
	snapshot := store.Record{Position: view.At(), Subject: store.Snapshot, Data: data.Bytes()}
	wantEqual(t, folded(t, fold.New(), snapshot), folded(t, fold.New(), log.Records[:half]...))

	// The library reads it too, as earlier releases do.
	snapshot.Data = must(fold.EditSnapshot(snapshot.Data, func(*fold.Contents) {}))
	wantEqual(t, folded(t, folded(t, fold.New(), snapshot), log.Records[half:]...), f)

	for size := range data.Len() {
		snapshot.Data = data.Bytes()[:size]
		if fold.New().Take(snapshot) == nil {
			t.Fatalf("took a snapshot that was cut to %d of %d bytes", size, data.Len())
		}
	}
}

// crashing loses every batch after its first.
type crashing struct {
	*store.Projection
	saves int
}

func (c *crashing) Save(at store.Position, changes iter.Seq2[[]byte, []byte]) error {
	c.saves++
	if c.saves > 1 {
		return nil
	}
	return c.Projection.Save(at, changes)
}

func TestALargeStateIsLoadedWholeOrNotAtAll(t *testing.T) {
	log := logtest.New(t).Begin()
	for i := range 30 {
		log.Observe(logtest.Job(fmt.Sprint(i, strings.Repeat("x", 100<<10)), 1))
	}
	original := folded(t, fold.New(), log.Records...)
	snapshot := must(original.Snapshot())
	whole, part := disk(t), &crashing{Projection: disk(t)}
	for _, to := range []fold.Sink{whole, part} {
		if err := folded(t, fold.New(), snapshot).Save(to); err != nil {
			t.Fatal(err)
		}
	}
	wantEqual(t, must(fold.Load(whole)), original)
	if _, err := fold.Load(part); err == nil || part.saves < 2 {
		t.Errorf("loaded the first of %d batches", part.saves)
	}
}

func TestAChangeOfALargeStateIsLoadedWholeOrNotAtAll(t *testing.T) {
	log := logtest.New(t).Begin()
	for i := range 80 {
		log.Observe(logtest.Job(fmt.Sprint(i, strings.Repeat("x", 100<<10)), 1))
	}
	before := len(log.Records)
	log.Observe(events.Fact{Config: &events.Config{Kinds: []events.Kind{jobs.BatchJob}, NoPartial: true}})
	whole, part := disk(t), &crashing{Projection: disk(t)}
	for p, to := range map[*store.Projection]fold.Sink{whole: whole, part.Projection: part} {
		f := folded(t, must(fold.Load(p)), log.Records[:before]...)
		if err := errors.Join(f.Save(p), folded(t, f, log.Records[before:]...).Save(to)); err != nil {
			t.Fatal(err)
		}
	}
	wantEqual(t, must(fold.Load(whole)), folded(t, fold.New(), log.Records...))
	if _, err := fold.Load(part); err == nil || part.saves < 2 {
		t.Errorf("loaded the first of %d batches", part.saves)
	}
}

func TestWaitingWorkloadsShareWhatIsEqual(t *testing.T) {
	log := logtest.New(t).Begin()
	log.Observe(logtest.Job("first", 16), logtest.Job("small", 1))
	log.Observe(logtest.Job("second", 16))
	f := folded(t, fold.New(), log.Records...)
	for _, f := range []*fold.Fold{f, folded(t, fold.New(), must(f.Snapshot()))} {
		of := func(id events.WorkloadID) [2]any {
			return [2]any{f.State.Workloads[id].Spec, f.State.Workloads[id].Status}
		}
		if first, small, second := of(1), of(2), of(3); first != second || first[0] == small[0] || first[1] == small[1] {
			t.Error("only the two that wait should share their spec and course")
		}
	}
}
