//go:build unix

package bench

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/nats-io/nats.go"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/log/fold"
	"github.com/docket-queue/docket/internal/log/logtest"
	"github.com/docket-queue/docket/store"
	"github.com/docket-queue/docket/test/e2e/story"
)

// batch is how many Jobs go into one record.
const batch = 1000

// feeder plays ingest for a real scheduler and NATS server.
type feeder struct {
	bench
	*story.Docket
	log      *store.Log
	follower *store.Follower
	last     uint64
	// These count the scheduler's decisions.
	opened, admitted, finished, closed int
}

func feed(tb *testing.B, gpus int64, args ...string) *feeder {
	f := &feeder{bench: bench{B: tb}, Docket: story.NewScheduler(tb, args...)}
	f.must(f.NATS.Start())
	f.must(f.Scheduler.Start())
	nc, err := nats.Connect(f.NATSURL)
	f.must(err)
	tb.Cleanup(nc.Close)
	f.log, err = store.Open(tb.Context(), nc)
	f.must(err)
	f.follower, err = f.log.Follow(tb.Context(), store.Position{})
	f.must(err)
	f.publish(logtest.Opening(f.log.ID().String(), gpus)...)
	return f
}

func (f *feeder) publish(facts ...events.Fact) {
	encoded := make([][]byte, len(facts))
	for i := range facts {
		encoded[i] = events.EncodeFact(&facts[i])
	}
	at, err := f.log.Append(f.Context(), store.Facts, f.last, events.JoinFacts(encoded))
	f.must(err)
	f.last = at.Seq
}

// until reads cycles until a count has reached n.
func (f *feeder) until(count *int, n int) {
	for *count < n {
		record, open := <-f.follower.Records()
		if !open {
			f.Fatal(f.follower.Err())
		}
		if record.Subject != store.Cycles {
			continue
		}
		cycle, err := events.DecodeCycle(record.Data)
		f.must(err)
		for _, d := range cycle.Decisions {
			switch {
			case d.Open != nil:
				f.opened++
			case d.Admit != nil:
				f.admitted++
			case d.Finish != nil:
				f.finished++
			case d.Close != nil:
				f.closed++
			}
		}
	}
}

// submit publishes n Jobs and, once they are queued, the objects of their Workloads.
func (f *feeder) submit(n int) (submitted, workloads []events.Fact) {
	for i := range n {
		job := logtest.Job(fmt.Sprint("train-", f.opened+i), 1)
		o := job.Object
		o.UID = events.UID(uuid.NewString())
		submitted, workloads = append(submitted, job), append(workloads, events.Fact{Object: &events.Object{
			Kind:      events.KindWorkload,
			UID:       events.UID(uuid.NewString()),
			Namespace: o.Namespace,
			Name:      o.Job.WorkloadName,
			Created:   o.Created,
			Owner:     &events.Owner{Kind: jobs.BatchJob, UID: o.UID},
			Workload:  &events.Workload{Spec: o.Job.Spec},
		}})
	}
	f.publish(submitted...)
	f.until(&f.opened, f.opened+n)
	f.publish(workloads...)
	return submitted, workloads
}

func (f *feeder) metric(name string) float64 {
	value, err := f.Scheduler.Metric(name)
	f.must(err)
	return value
}

// BenchmarkRestart reports how long a scheduler with 100,000 live Workloads, a
// tenth of them admitted, takes from its start until it is ready, and until it has
// queued a new Job. The processor time is that of the whole start.
func BenchmarkRestart(tb *testing.B) {
	const live = 100_000
	f := feed(tb, live/10)
	for range live / batch {
		f.submit(batch)
	}
	restart := func(name string) {
		began := time.Now()
		f.must(f.Scheduler.Start())
		f.ReportMetric(time.Since(began).Seconds(), name+"-ready-s")
		f.submit(1)
		f.ReportMetric(time.Since(began).Seconds(), name+"-decides-s")
		f.ReportMetric(f.metric("process_cpu_seconds_total"), name+"-cpu-s")
	}
	for f.Loop() {
		f.submit(1)
		f.snapshot()
		f.Scheduler.Kill()
		restart("pebble")
		f.ReportMetric(f.metric("process_resident_memory_bytes")/(1<<20), "resident-MiB")
		f.Scheduler.Kill()
		f.must(os.RemoveAll(f.DataDir))
		restart("snapshot")
	}
	f.ReportMetric(0, "ns/op")
}

// snapshot stores one at the head, and reports its size and how long it takes to encode.
func (f *feeder) snapshot() {
	state := fold.New()
	follower, err := state.Resume(f.Context(), f.log)
	f.must(err)
	follower.Close()
	began, used := time.Now(), f.ownCPU()
	record, err := state.Snapshot()
	f.must(err)
	f.ReportMetric(time.Since(began).Seconds(), "encode-s")
	f.ReportMetric(f.ownCPU()-used, "encode-cpu-s")
	f.must(f.log.PutSnapshot(f.Context(), record.Position, record.Data))
	f.ReportMetric(float64(len(logtest.File(f, []store.Record{record})))/(1<<20), "snapshot-MiB")
}

func (f *feeder) ownCPU() float64 {
	var usage syscall.Rusage
	f.must(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds()
}

// BenchmarkFinishedWorkloads reports the scheduler's memory, and the size of the
// log, after 100,000 and after 1,000,000 Workloads have run and been deleted.
func BenchmarkFinishedWorkloads(tb *testing.B) {
	// Memory rises and falls with each collection, so it is the median of this many batches.
	const samples = 30
	f := feed(tb, batch, "--keep-history-size", "32Mi")
	runUpTo := func(total int, name string) float64 {
		var resident, ofNATS []float64
		for f.closed < total {
			f.runBatch()
			if total-f.closed < samples*batch {
				resident = append(resident, f.metric("process_resident_memory_bytes")/(1<<20))
				ofNATS = append(ofNATS, f.residentOfNATS()/(1<<20))
			}
		}
		slices.Sort(resident)
		slices.Sort(ofNATS)
		f.ReportMetric(resident[samples/2], name+"-MiB")
		f.ReportMetric(ofNATS[samples/2], name+"-nats-MiB")
		f.ReportMetric(f.metric("docket_log_bytes")/(1<<20), name+"-log-MiB")
		return resident[samples/2]
	}
	for f.Loop() {
		before := f.closed
		early := runUpTo(before+100_000, "100k")
		f.ReportMetric(runUpTo(before+1_000_000, "1M")/early, "ratio")
	}
}

func (f *feeder) runBatch() {
	total := f.closed + batch
	jobs, workloads := f.submit(batch)
	f.until(&f.admitted, total)
	var deletions []events.Fact
	for i := range jobs {
		logtest.Succeeded(jobs[i])
		deletions = append(
			deletions,
			events.Fact{
				Deleted: &events.Deleted{UID: jobs[i].Object.UID},
			},
			events.Fact{Deleted: &events.Deleted{UID: workloads[i].Object.UID}},
		)
	}
	f.publish(jobs...)
	f.until(&f.finished, total)
	f.publish(deletions...)
	f.until(&f.closed, total)
}

func (f *feeder) residentOfNATS() float64 {
	page, err := f.NATS.Get("/varz")
	f.must(err)
	var vars struct{ Mem float64 }
	f.must(json.Unmarshal([]byte(page), &vars))
	return vars.Mem
}
