package fold_test

import (
	"errors"
	"fmt"
	"io"
	"testing"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/log/fold"
	"github.com/docket-queue/docket/internal/log/logtest"
	"github.com/docket-queue/docket/store"
)

func here(task func()) error {
	task()
	return nil
}

func TestAnAuditFindsWhatSaveWasNotToldOf(t *testing.T) {
	log := logtest.New(t).Story()
	before := len(log.Records)
	log.Observe(logtest.Job("late", 1))
	for name, forget := range map[string]func(*ledger.State){
		"nothing":      nil,
		"a change":     func(s *ledger.State) { s.Workloads[s.LastID].Priority++ },
		"a removal":    func(s *ledger.State) { delete(s.Workloads, s.LastID) },
		"an insertion": func(s *ledger.State) { s.Workloads[99] = s.Workloads[s.LastID] },
	} {
		p := disk(t)
		f := folded(t, must(fold.Load(p)), log.Records[:before]...)
		must(0, f.Save(p))
		if forget != nil {
			forget(f.State)
		}
		view := must(p.View())
		audit := f.Audit(view, here)
		if forget == nil { // cycles go on meanwhile, and only some are saved
			must(0, folded(t, f, log.Records[before:]...).Save(p))
			f.State.Observe(&events.Fact{Deleted: &events.Deleted{UID: f.State.Workloads[2].JobUID}})
		}
		err := errors.Join(fold.WriteSnapshot(io.Discard, audit), view.Close())
		if (forget == nil) != (err == nil) || (err != nil && !errors.Is(err, fold.ErrMismatch)) {
			t.Errorf("after it forgot %s, got %v", name, err)
		}
	}
}

// withDigest returns the next cycle of a log, with a digest.
func withDigest(t *testing.T, records []store.Record, turn uint64, partEntries int) store.Record {
	f := folded(t, fold.New(), records...)
	cycle := decide.New(f.State).Cycle(f.State.Now, f.At.Seq).Cycle
	f.AddDigest(&cycle, turn, partEntries)
	return store.Record{Position: store.Position{Seq: f.At.Seq + 1}, Subject: store.Cycles, Data: events.EncodeCycle(&cycle)}
}

func TestAFollowerComparesDigests(t *testing.T) {
	records := logtest.New(t).Story().Records
	for _, partEntries := range []int{fold.PartEntries, 4} {
		parts := must(events.DecodeCycle(withDigest(t, records, 0, partEntries).Data)).Digest.Parts
		for name, spoil := range map[string]func(*ledger.State){
			"nothing":    nil,
			"a Workload": func(s *ledger.State) { s.Workloads[s.LastID].QueuedAt++ },
			"a job":      func(s *ledger.State) { s.Workloads[s.LastID].Job.Known = false },
			"a queue":    func(s *ledger.State) { s.All(events.KindLocalQueue, "")[0].Lagged++ },
		} {
			found := 0
			for turn := range uint64(parts) {
				f := folded(t, fold.New(), must(folded(t, fold.New(), records...).Snapshot()))
				f.Mismatched = func(err error) error { return err }
				if spoil != nil {
					spoil(f.State)
				}
				if errors.Is(f.Take(withDigest(t, records, turn, partEntries)), fold.ErrMismatch) {
					found++
				}
			}
			if (spoil == nil) != (found == 0) || found > 1 {
				t.Errorf("with %s spoiled, %d of %d parts differ", name, found, parts)
			}
		}
	}
}

func TestNothingOfFormat2IsWrittenAtLevel1(t *testing.T) {
	log := logtest.New(t)
	log.Level = events.Format1
	records := log.Story().Records
	records = append(records, withDigest(t, records, 0, fold.PartEntries))
	records = append(records, must(folded(t, fold.New(), records...).Snapshot()))
	for _, r := range records {
		if format := events.FormatOf(r.Data); format != events.Format1 {
			t.Errorf("record %d, of %s, has format %d", r.Seq, r.Subject, format)
		}
	}

	// One record raises the level for good, in the log and on disk.
	p := disk(t)
	must(0, folded(t, must(fold.Load(p)), log.Records...).Save(p))
	before := len(log.Records)
	for _, log.Level = range []events.Format{events.Format2, events.Format1} {
		log.Observe()
	}
	f := folded(t, must(fold.Load(p)), log.Records[before:]...)
	must(0, f.Save(p))
	s := must(fold.Load(p)).State
	if last := log.Records[len(log.Records)-1]; s.Format != events.Format2 || s.Policy != decide.Policy ||
		events.FormatOf(last.Data) != events.Format2 {
		t.Errorf("the state has format %d and policy %d, and the last cycle format %d", s.Format, s.Policy, last.Data[0])
	}
}

// BenchmarkChecks times a digest, and a snapshot with and without its audit.
func BenchmarkChecks(b *testing.B) {
	for _, workloads := range []int{1000, 1_000_000} {
		b.Run(fmt.Sprint(workloads), func(b *testing.B) {
			p := must(store.OpenProjection(b.TempDir()))
			defer p.Close()
			f := must(fold.Load(p))
			facts := logtest.Opening("log", 0)
			spec := logtest.Job("", 1).Object.Job.Spec
			for i := range workloads {
				job := logtest.Job(fmt.Sprint("job-", i), 1)
				job.Object.Job.Spec = spec
				facts = append(facts, job)
			}
			for i := range facts {
				f.State.Observe(&facts[i])
			}
			decider := decide.New(f.State)
			for decider.Cycle(logtest.Start, 0).More {
				continue
			}
			f.At.Seq = 1
			must(0, f.Save(p))
			b.Run("digest", func(b *testing.B) {
				for turn := uint64(0); b.Loop(); turn++ {
					f.AddDigest(&events.Cycle{Format: events.NewestFormat}, turn, fold.PartEntries)
				}
			})
			for name, wrap := range map[string]func(fold.Source) fold.Source{
				"copy":    func(s fold.Source) fold.Source { return s },
				"audited": func(s fold.Source) fold.Source { return f.Audit(s, here) },
			} {
				b.Run(name, func(b *testing.B) {
					for b.Loop() {
						must(0, fold.WriteSnapshot(io.Discard, wrap(p)))
					}
				})
			}
		})
	}
}
