//go:build unix

package reports

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"io"
	"iter"
	"math/rand/v2"
	"syscall"
	"testing"
	"time"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/log/fold"
	"github.com/docket-queue/docket/internal/log/logsource"
	"github.com/docket-queue/docket/internal/log/logtest"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/internal/query/history"
	"github.com/docket-queue/docket/internal/query/totals"
	"github.com/docket-queue/docket/projections"
	"github.com/docket-queue/docket/store"
)

var jobsInYear = flag.Int("jobs", 1_000_000, "after how many jobs the benchmark's year ends")

const queues, users, atOnce = 100, 1000, 300

// year is a scheduler that encodes what it would give to NATS and Pebble. Their own work would add to its time.
type year struct {
	*testing.B
	fold    *fold.Fold
	decider *decide.Decider
	book    *totals.Book

	scheduling, counting time.Duration
}

type nowhere struct{}

func (nowhere) Save(store.Position, iter.Seq2[[]byte, []byte]) error { return nil }

func (y *year) cycle(now events.Time, facts ...events.Fact) {
	f := y.fold
	data := events.EncodeFactsAt(events.NewestFormat, facts)
	record := store.Record{Position: store.Position{Seq: f.At.Seq + 1}, Subject: store.Facts, Data: data}
	began := time.Now()
	if f.Take(record) != nil || f.Cover(f.At.Seq) != nil {
		y.Fatal("the facts are refused")
	}
	result := y.decider.Cycle(now, f.At.Seq)
	events.EncodeCycle(&result.Cycle)
	f.TakeOwn(store.Position{Seq: f.At.Seq + 1})
	if err := f.Save(nowhere{}); err != nil {
		y.Fatal(err)
	}
	decided := time.Now()
	if y.book.Empty() {
		y.book.Restart(f.State, store.Position{}.Log.String())
	} else {
		y.book.EndCycle(f.State)
	}
	y.scheduling, y.counting = y.scheduling+decided.Sub(began), y.counting+time.Since(decided)
}

func object(o events.Object) events.Fact {
	o.UID = events.UID(string(o.Kind) + "/" + o.Namespace + "/" + o.Name)
	return events.Fact{Object: &o}
}

func amounts(gpus int64) []events.Quantity {
	return []events.Quantity{
		{Resource: "cpu", Value: 8000 * gpus}, {Resource: "memory", Value: gpus << 36}, {Resource: logtest.GPU, Value: gpus},
	}
}

func cluster() []events.Fact {
	facts := logtest.Opening("log", 0)
	group := events.ResourceGroup{Flavors: []events.FlavorQuota{{Flavor: logtest.Flavor}}}
	for _, q := range amounts(12) {
		group.Resources = append(group.Resources, q.Resource)
		group.Flavors[0].Quotas = append(group.Flavors[0].Quotas, events.Quota{Resource: q.Resource, Nominal: q.Value})
	}
	for i := range queues {
		team := fmt.Sprint("team-", i)
		facts = append(
			facts,
			object(events.Object{Kind: events.KindNamespace, Name: team}),
			object(events.Object{Kind: events.KindClusterQueue, Name: team, ClusterQueue: &events.ClusterQueue{
				Namespaces: &events.Selector{}, Cohort: fmt.Sprint("lab-", i/10), Groups: []events.ResourceGroup{group},
			}}),
			object(
				events.Object{
					Kind:       events.KindLocalQueue,
					Namespace:  team,
					Name:       "main",
					LocalQueue: &events.LocalQueue{ClusterQueue: team},
				},
			),
		)
	}
	return facts
}

func someJob(chance *rand.Rand, n int, now events.Time) events.Fact {
	user, gpus, name := chance.IntN(users), int64(1)<<chance.IntN(4), fmt.Sprint("train-", n)
	hash := sha256.Sum256(fmt.Append(nil, gpus))
	return object(
		events.Object{Kind: jobs.BatchJob, Namespace: fmt.Sprint("team-", user%queues), Name: name, Created: now, Job: &events.Job{
			WorkloadName: "job-" + name, Suspended: true,
			Spec: &events.Spec{
				Queue:          "main",
				User:           fmt.Sprint("user-", user, "@example.com"),
				SchedulingHash: events.Hash(hash[:]),
				PodSets: []events.PodSet{
					{Name: "main", Count: 1, Pod: events.Pod{Containers: []events.Container{{Requests: amounts(gpus)}}}},
				},
			},
		}},
	)
}

func (y *year) run() {
	chance := rand.New(rand.NewPCG(1, 1))
	now, step := at("2026-01-01 00:00"), 365*24*events.Hour/1_000_000
	y.cycle(now, cluster()...)
	var live []events.Fact
	for n := range *jobsInYear {
		now = now.Add(step)
		job := someJob(chance, n, now)
		live = append(live, job)
		y.cycle(now, job)
		if w := y.fold.State.Objects[job.Object.UID].Bound; w.ShouldRun() {
			j := job.Object.Job
			j.Suspended, j.Active, j.Ready, j.Stamp = false, true, true, y.fold.State.Stamp(w)
			y.cycle(now.Add(step/4), job)
		}
		if len(live) > atOnce {
			i := chance.IntN(len(live))
			y.cycle(now.Add(step/2), logtest.Succeeded(live[i]))
			y.cycle(now.Add(step*3/4), events.Fact{Deleted: &events.Deleted{UID: live[i].Object.UID}})
			live[i], live = live[len(live)-1], live[:len(live)-1]
		}
		if n%1000 == 0 { // a new one, so that the histories do not fill the memory
			history.NewRecorder(y.fold, history.Memory{}, "")
			y.decider.Watch = y.fold.Hooks.BeforeDecision
		}
	}
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// archived is a log that has only the totals, whose volumes are in NATS.
type archived struct {
	logsource.Ended
	logsource.Archive
}

// BenchmarkYear reports what counting adds to the scheduler's time, and the CPU time of reports on all of the year.
func BenchmarkYear(b *testing.B) {
	y := &year{B: b, fold: fold.New(), book: totals.New()}
	y.decider = decide.New(y.fold.State)
	y.fold.State.TakeChanges()
	y.run()
	log, size := logtest.New(b), 0
	for _, v := range y.book.Unstored() {
		must(b, log.PutAttachment(b.Context(), v.Name, v.Data))
		y.book.Stored(v.Name)
		size += len(v.Data)
	}
	must(b, log.PutAttachment(b.Context(), "totals", y.book.Encode()))
	b.Run("counting", func(b *testing.B) {
		b.ReportMetric(100*y.counting.Seconds()/y.scheduling.Seconds(), "%-of-scheduling")
		b.ReportMetric(float64(y.counting.Nanoseconds())/float64(*jobsInYear), "ns/job")
		b.ReportMetric(float64(size)/1e6, "MB/year")
		b.ReportMetric(float64(len(y.book.Encode()))/1e3, "kB/snapshot")
	})
	answerer := func() query.Answerer {
		return projections.NewAnswerer(b.Context(), archived{logsource.Ended(logtest.Each(nil)), log.Log}, nil)
	}
	warm := answerer()
	measure := func(name, by string, a func() query.Answerer) {
		b.Run(name, func(b *testing.B) {
			q := query.Request{Topic: query.AboutReport, Report: query.ReportOptions{By: by, TimeZone: "Europe/Berlin"}}
			began := cpuTime()
			for b.Loop() {
				must(b, a().Answer(b.Context(), query.Everything, q, io.Discard))
			}
			b.ReportMetric((cpuTime()-began).Seconds()/float64(b.N), "cpu-s/op")
		})
	}
	measure("first", "user", answerer)
	must(b, warm.Answer(b.Context(), query.Everything, query.Request{Topic: query.AboutReport}, io.Discard))
	for _, by := range []string{"user", "clusterqueue", "day"} {
		measure(by, by, func() query.Answerer { return warm })
	}
}
