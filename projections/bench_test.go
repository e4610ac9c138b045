package projections

import (
	"bytes"
	"container/heap"
	"crypto/sha256"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/log/logsource"
	"github.com/docket-queue/docket/internal/log/logtest"
	"github.com/docket-queue/docket/internal/log/replay"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/internal/query/answer"
	"github.com/docket-queue/docket/internal/query/whatif"
	"github.com/docket-queue/docket/store"
)

// cluster makes logs that are too long for the simulator. It plays ingest and the
// actuator for the real scheduler, and reports each Job as often as a cluster would.
type cluster struct {
	*rand.Rand
	state   *ledger.State
	decider *decide.Decider
	now     events.Time
	records []store.Record
	facts   int
	jobs    int
	due     agenda
	queues  int
	lasts   func() events.Duration // nil if jobs never end
	// user, if set, submits the jobs, with no time limits.
	user string
}

func newCluster(queues int, gpus int64) *cluster {
	c := &cluster{Rand: rand.New(rand.NewPCG(1, 2)), state: ledger.New(), now: logtest.Start, queues: queues}
	c.decider = decide.New(c.state)
	facts := logtest.Opening("log", 0)[:4]
	for q := range queues {
		facts = append(facts, events.Fact{Object: queue(q, gpus)}, events.Fact{Object: &events.Object{
			Kind: events.KindLocalQueue, UID: events.UID(fmt.Sprint("lq", q)), Namespace: logtest.Namespace, Name: fmt.Sprint("q", q),
			LocalQueue: &events.LocalQueue{ClusterQueue: fmt.Sprint("q", q)},
		}})
	}
	for p := range 3 {
		facts = append(facts, events.Fact{Object: &events.Object{
			Kind:     events.KindWorkloadPriorityClass,
			UID:      events.UID(fmt.Sprint("p", p)),
			Name:     fmt.Sprint("p", p),
			Priority: &events.PriorityClass{Value: int32(p)},
		}})
	}
	c.observe(facts...)
	return c
}

// queue is in a cohort of ten, and may preempt.
func queue(q int, gpus int64) *events.Object {
	return &events.Object{
		Kind: events.KindClusterQueue,
		UID:  events.UID(fmt.Sprint("cq", q)),
		Name: fmt.Sprint("q", q),
		ClusterQueue: &events.ClusterQueue{
			Cohort:     fmt.Sprint("c", q/10),
			Weight:     1e9,
			Namespaces: &events.Selector{},
			Preemption: events.Preemption{WithinQueue: events.LowerPriority, Reclaim: events.AnyPriority},
			Groups: []events.ResourceGroup{
				{
					Resources: []string{"cpu", "memory", logtest.GPU},
					Flavors: []events.FlavorQuota{{Flavor: logtest.Flavor, Quotas: []events.Quota{
						{Resource: "cpu", Nominal: 1e9}, {Resource: "memory", Nominal: 1 << 50}, {Resource: logtest.GPU, Nominal: gpus},
					}}},
				},
			},
		},
	}
}

func (c *cluster) put(subject store.Subject, data []byte) {
	c.records = append(
		c.records,
		store.Record{Position: store.Position{Log: uuid.Max, Seq: uint64(len(c.records) + 1)}, Subject: subject, Data: data},
	)
}

func (c *cluster) observe(facts ...events.Fact) {
	encoded := make([][]byte, len(facts))
	for i := range facts {
		encoded[i] = events.EncodeFact(&facts[i])
		c.state.Observe(&facts[i])
	}
	c.facts += len(facts)
	c.put(store.Facts, events.JoinFacts(encoded))
	for more := true; more; {
		result := c.decider.Cycle(c.now, uint64(len(c.records)))
		c.put(store.Cycles, events.EncodeCycle(&result.Cycle))
		for _, d := range result.Cycle.Decisions {
			c.act(&d, c.state.Workloads[d.Workload])
		}
		more = result.More
	}
}

func (c *cluster) job(priority int) events.Fact {
	c.jobs++
	name, gpus := fmt.Sprint("train-", c.jobs), int64(1)<<c.IntN(4)
	shape := sha256.Sum256(fmt.Append(nil, gpus))
	resources := []events.Quantity{
		{Resource: "cpu", Value: 4000 * gpus},
		{Resource: "memory", Value: gpus << 34},
		{Resource: logtest.GPU, Value: gpus},
	}
	podSet := events.PodSet{
		Name:    "main",
		Count:   1,
		Content: events.Hash(shape[16:]),
		Pod:     events.Pod{Containers: []events.Container{{Requests: resources}}},
	}
	queue, limit := fmt.Sprint("q", c.IntN(c.queues)), 86_400+c.Int32N(86_400)
	if c.user != "" {
		limit = 0
	}
	return events.Fact{
		Object: &events.Object{
			Kind:      jobs.BatchJob,
			UID:       events.UID(uuid.NewString()),
			Namespace: logtest.Namespace,
			Name:      name,
			Created:   c.now,
			Job: &events.Job{
				WorkloadName: "job-" + name,
				Suspended:    true,
				Class:        fmt.Sprint("p", priority),
				Spec: &events.Spec{
					Queue:          queue,
					MaxSeconds:     limit,
					SchedulingHash: events.Hash(shape[:]),
					PodSets:        []events.PodSet{podSet},
					User:           c.user,
				},
			},
		},
	}
}

func (c *cluster) act(d *events.Decision, w *ledger.Workload) {
	after := func(delay events.Duration, facts func() []events.Fact) {
		heap.Push(&c.due, task{c.now.Add(delay), facts})
	}
	job := func(edit func(*events.Job)) events.Fact {
		o := *w.Job.Object
		o.Job = new(*o.Job)
		edit(o.Job)
		return events.Fact{Object: &o}
	}
	object := func() events.Fact {
		status := events.Status{
			Admission: w.Admission(),
			Admitted:  w.Admitted(),
			Evicted:   w.Evicted(),
			Finished:  w.Finished(),
			Evictions: w.Evictions(),
		}
		return events.Fact{Object: &events.Object{
			Kind:      events.KindWorkload,
			UID:       w.JobUID + "-w",
			Namespace: w.Namespace,
			Name:      w.Name,
			Created:   w.QueuedAt,
			Owner:     &events.Owner{Kind: jobs.BatchJob, UID: w.JobUID},
			Workload:  &events.Workload{Spec: w.Spec, Priority: w.Priority, Class: w.Class, Status: status},
		}}
	}
	switch {
	case d.Open != nil, d.Release != nil:
		after(10, func() []events.Fact { return []events.Fact{object()} })
	case d.Admit != nil, d.Evict != nil:
		after(20, func() []events.Fact {
			return []events.Fact{object(), job(func(j *events.Job) {
				j.Stamp, j.Suspended, j.Active, j.Ready = c.state.Stamp(w), !w.ShouldRun(), w.ShouldRun(), w.ShouldRun()
			})}
		})
		if run := w.Admission(); d.Admit != nil && c.lasts != nil {
			after(c.lasts(), func() []events.Fact {
				if w.Admission() != run || !w.ShouldRun() {
					return nil
				}
				return []events.Fact{job(func(j *events.Job) { j.Outcome = events.Succeeded })}
			})
		}
	case d.Finish != nil:
		after(10, func() []events.Fact { return []events.Fact{object()} })
		after(60_000, func() []events.Fact {
			return []events.Fact{{Deleted: &events.Deleted{UID: w.ObjectUID}}, {Deleted: &events.Deleted{UID: w.JobUID}}}
		})
	}
}

func (c *cluster) until(end events.Time) {
	for len(c.due) > 0 && c.due[0].at <= end {
		var facts []events.Fact
		for c.now = c.due[0].at; len(c.due) > 0 && c.due[0].at == c.now; {
			facts = append(facts, heap.Pop(&c.due).(task).facts()...)
		}
		if facts != nil {
			c.observe(facts...)
		}
	}
	c.now = end
}

type task struct {
	at    events.Time
	facts func() []events.Fact
}

type agenda []task

func (a agenda) Len() int           { return len(a) }
func (a agenda) Less(i, j int) bool { return a[i].at < a[j].at }
func (a agenda) Swap(i, j int)      { a[i], a[j] = a[j], a[i] }
func (a *agenda) Push(t any)        { *a = append(*a, t.(task)) }
func (a *agenda) Pop() any          { t := (*a)[len(*a)-1]; *a = (*a)[:len(*a)-1]; return t }

// week is a log of some Jobs over seven days, in 20 queues that are 90% busy.
func week(tb testing.TB, jobs int) (file []byte, facts int) {
	const queues, meanGPUs, meanRun, length = 20, 3.75, 3_600_000, 7 * 86_400_000
	c := newCluster(queues, max(int64(float64(jobs)*meanGPUs*meanRun/length/queues/0.9), 8))
	c.lasts = func() events.Duration { return 1000 + events.Duration(min(c.ExpFloat64(), 10)*meanRun) }
	for i := range jobs {
		c.until(logtest.Start.Add(events.Duration(i * length / jobs)))
		c.observe(c.job(c.IntN(3)))
	}
	return logtest.File(tb, c.records), c.facts
}

func ended(file []byte) logsource.Records {
	return func(yield func(store.Record, error) bool) { store.ReadFile(bytes.NewReader(file))(yield) }
}

// learn has some jobs of each queue run, so that later ones need no time limits for an estimate.
func (c *cluster) learn() {
	c.state.Raise(events.Format2)
	c.user, c.lasts = "ada", func() events.Duration { return events.Hour + events.Duration(c.IntN(3600))*events.Second }
	facts := make([]events.Fact, max(8*c.queues, 100))
	for i := range facts {
		facts[i] = c.job(1)
	}
	c.observe(facts...)
	c.until(c.now.Add(24 * events.Hour))
	c.lasts, c.jobs = nil, 0
}

// BenchmarkExplain asks about five of 100,000 that wait, from the first to the last, and reports the slowest in CPU time.
func BenchmarkExplain(b *testing.B) {
	const waiting = 100_000
	for _, size := range []struct {
		queues, running int
		learned         bool
	}{{1, 1000, false}, {1000, 10_000, false}, {10, 10_000, false}, {1, 1000, true}, {1000, 10_000, true}, {10, 10_000, true}} {
		b.Run(fmt.Sprintf("queues=%d/running=%d/learned=%t", size.queues, size.running, size.learned), func(b *testing.B) {
			c := newCluster(size.queues, int64(size.running*15/4/size.queues))
			if size.learned {
				c.learn()
				for c.jobs < size.running { // one by one, or they would all be expected to end at once
					c.observe(c.job(1))
					c.until(c.now + 100)
				}
			}
			for c.jobs < size.running+waiting {
				facts := make([]events.Fact, 1000)
				for i := range facts {
					facts[i] = c.job(1)
				}
				c.observe(facts...)
				c.until(c.now + 1000)
				c.records = nil
			}
			r := answer.Reader{State: c.state, At: query.Moment{Time: c.now}, Viewer: query.Everything}
			line, err := r.Workloads(query.Request{ClusterQueue: "q0", Pending: true})
			if err != nil {
				b.Fatal(err)
			}
			last := len(line.Items) - 1
			// Nothing passes the first job of one GPU, so it is the likeliest to have an estimate.
			small := slices.IndexFunc(line.Items, func(w query.Workload) bool { return w.Requests[2].Quantity.Value() == 1 })
			places, spent := []int{small, 0, min(99, last), last / 2, last}, make([]time.Duration, 5)
			runtime.GC()
			for b.Loop() {
				for i, place := range places {
					began, job := processTime(), line.Items[place]
					e, err := r.Explain(query.Request{Namespace: job.Namespace, Name: job.Name})
					if err != nil || len(e.Suggestions) == 0 || (e.Estimate != nil && size.learned != (e.Estimate.Learned > 0)) {
						b.Fatalf("place %d: %+v, %q, %v", place, e.Estimate, e.Notes, err)
					}
					spent[i] += processTime() - began
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(slices.Max(spent).Seconds()*1000/float64(b.N), "ms")
		})
	}
}

// BenchmarkWeek replays a week of 100,000 Jobs from its file, and reruns it with half the quota in one queue.
func BenchmarkWeek(b *testing.B) {
	file, facts := week(b, 100_000)
	b.Run("replay", func(b *testing.B) {
		for b.Loop() {
			if _, err := replay.WriteText(io.Discard, replay.Entries(ended(file))); err != nil {
				b.Fatal(err)
			}
		}
		b.ReportMetric(float64(facts), "facts")
		b.ReportMetric(float64(b.N*facts)/b.Elapsed().Seconds(), "facts/s")
	})
	b.Run("whatif", func(b *testing.B) {
		debug.FreeOSMemory()
		var peak uint64
		measure := func(int, int) {
			held := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
			metrics.Read(held)
			peak = max(peak, held[0].Value.Uint64()-held[1].Value.Uint64())
		}
		for b.Loop() {
			report, err := replay.WhatIf(b.Context(), ended(file), whatif.Changes{Objects: []*events.Object{queue(0, 60)}}, measure)
			if err != nil || !report.Differs {
				b.Fatalf("%+v, %v", report, err)
			}
		}
		b.ReportMetric(float64(peak)/(1<<20), "peak-MiB")
	})
}
