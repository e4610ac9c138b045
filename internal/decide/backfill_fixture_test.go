package decide_test

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"testing"

	"github.com/fxamacker/cbor/v2"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/heap"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/log/stored"
)

// dawn is when a timed scene begins.
const dawn = events.Time(1000 * events.Hour)

// timedJob is a job with a user and a limit, and what becomes of it.
type timedJob struct {
	user, queue string // the queue is q unless it is given
	namespace   string // ns unless it is given
	gpus        int64
	limit, runs events.Duration
	priority    int32
	submit      events.Duration // after dawn
	deleted     bool            // by its user, in place of ending

	start events.Duration
}

// newBackfillFixture has one queue q, which preempts nobody.
func newBackfillFixture(tb testing.TB, gpus int64) *fixture {
	f := newFixture(tb, false)
	f.Observe(&events.Fact{Config: &events.Config{Kinds: []events.Kind{jobKind}}})
	f.queue("q", "", gpus)
	o := *f.Named(events.KindClusterQueue, "", "q").Object
	spec := *o.ClusterQueue
	spec.Preemption, o.ClusterQueue = events.Preemption{}, &spec
	f.put(o)
	f.backfill(nil)
	f.runAt(dawn)
	return f
}

func (f *fixture) backfill(bookAfter *events.Duration) {
	f.put(events.Object{Kind: events.KindQueuePolicy, Name: "policy", QueuePolicy: &events.QueuePolicy{
		ClusterQueues: []string{"q"}, Backfill: &events.BackfillPolicy{BookAfter: bookAfter},
	}})
}

// offer submits a job at a time.
func (f *fixture) offer(j *timedJob, at events.Time) events.UID {
	f.jobs++
	name, class := fmt.Sprint("job-", f.jobs), ""
	if j.priority != 0 {
		class = fmt.Sprint("p", j.priority)
		f.put(events.Object{Kind: events.KindWorkloadPriorityClass, Name: class, Priority: &events.PriorityClass{Value: j.priority}})
	}
	shape := sha256.Sum256(fmt.Append(nil, j.gpus))
	pod := events.Pod{Containers: []events.Container{{Requests: []events.Quantity{{Resource: "gpu", Value: j.gpus}}}}}
	f.Observe(&events.Fact{Object: &events.Object{
		Kind: jobKind, Namespace: cmp.Or(j.namespace, "ns"), Name: name, UID: events.UID(name), Created: at,
		Job: &events.Job{WorkloadName: name, Suspended: true, Class: class, Spec: &events.Spec{
			Queue: cmp.Or(j.queue, "q"), User: j.user, MaxSeconds: int32(j.limit / events.Second),
			SchedulingHash: events.Hash(shape[:]), PodSets: []events.PodSet{{Name: "main", Count: 1, Pod: pod}},
		}},
	}})
	return events.UID(name)
}

// runAt is run at one time. It also returns when to run next.
func (f *fixture) runAt(now events.Time) (admitted []*ledger.Workload, wake events.Time) {
	for more := true; more; {
		result := f.decider.Cycle(now, 0)
		for _, d := range result.Cycle.Decisions {
			if d.Admit != nil {
				admitted = append(admitted, f.Workloads[d.Workload])
			}
		}
		more, wake = result.More, result.Wake
	}
	return admitted, wake
}

func (f *fixture) end(w *ledger.Workload, outcome events.FinishReason) {
	f.editJob(w, func(job *events.Job) { job.Outcome = outcome })
}

// restore returns a copy of a state that knows only what is stored.
func restore(tb testing.TB, s *ledger.State) *ledger.State {
	var entries []ledger.Stored
	var converter stored.Converter
	for key, entry := range s.Entries(nil) {
		var read stored.Entry
		data, err := cbor.Marshal(converter.Store(entry, s.Format))
		if err != nil || cbor.Unmarshal(data, &read) != nil {
			tb.Fatalf("cannot store %+v", key)
		}
		entries = append(entries, ledger.Stored{Key: key, Entry: read.Load()})
	}
	return ledger.Restore(entries)
}

// play runs jobs to their ends, and notes their starts.
func (f *fixture) play(jobs []*timedJob) {
	type ending struct {
		at events.Time
		w  *ledger.Workload
	}
	jobs = slices.SortedStableFunc(slices.Values(jobs), func(a, b *timedJob) int { return cmp.Compare(a.submit, b.submit) })
	running := heap.Of(nil, func(a, b ending) int { return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.w.ID, b.w.ID)) })
	byUID, started := map[events.UID]*timedJob{}, 0
	for now := dawn; now != 0; {
		var ended []events.UID
		for running.Len() > 0 && running.Top().at <= now {
			if w := running.Pop().w; byUID[w.JobUID].deleted {
				f.remove(w.JobUID)
			} else {
				f.end(w, events.Succeeded)
				ended = append(ended, w.JobUID)
			}
		}
		for ; len(jobs) > 0 && dawn.Add(jobs[0].submit) <= now; jobs = jobs[1:] {
			byUID[f.offer(jobs[0], now)] = jobs[0]
		}
		admitted, next := f.runAt(now)
		for _, w := range admitted {
			j := byUID[w.JobUID]
			j.start = now.Sub(dawn)
			started++
			running.Push(ending{now.Add(j.runs), w})
		}
		for _, uid := range ended {
			f.remove(uid)
		}
		if running.Len() > 0 {
			next = min(cmp.Or(next, running.Top().at), running.Top().at)
		}
		if len(jobs) > 0 {
			next = min(cmp.Or(next, dawn.Add(jobs[0].submit)), dawn.Add(jobs[0].submit))
		}
		now = next
	}
	if started != len(byUID) {
		f.Fatalf("%d of %d jobs have started", started, len(byUID))
	}
}
