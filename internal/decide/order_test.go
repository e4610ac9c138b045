package decide_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide"
	"github.com/docket-queue/docket/internal/ledger"
)

// runOnce has one job run alone, and end in some way. An empty outcome deletes it.
func (f *fixture) runOnce(j timedJob, outcome events.FinishReason) {
	uid := f.offer(&j, f.Now)
	admitted, _ := f.runAt(f.Now)
	if outcome == "" {
		f.remove(uid)
	} else {
		f.end(admitted[0], outcome)
	}
	f.runAt(f.Now.Add(j.runs))
	f.remove(uid)
}

func (f *fixture) expected(j timedJob) ledger.Expectation {
	uid := f.offer(&j, f.Now)
	f.runAt(f.Now)
	defer func() {
		f.remove(uid)
		f.runAt(f.Now)
	}()
	return f.Expected(f.Objects[uid].Bound)
}

func TestWhatIsLearned(t *testing.T) {
	const minute, hour = events.Minute, events.Hour
	f := newBackfillFixture(t, 8)
	job := timedJob{user: "ann", gpus: 1, limit: 10 * hour}
	want := func(what string, j timedJob, runTime events.Duration, runs int, sameSize bool) {
		t.Helper()
		if got := f.expected(j); got.RunTime != runTime || got.Runs != runs || got.SameSize != sameSize {
			t.Fatalf("%s: expects %+v, want %s from %d runs, of the same size: %t", what, got, runTime.Std(), runs, sameSize)
		}
	}
	run := func(runs events.Duration, outcome events.FinishReason) {
		job.runs = runs
		f.runOnce(job, outcome)
	}
	want("with no history", job, 10*hour, 0, false)
	run(minute, events.Failed)
	run(minute, "")
	want("after a crash and a deletion", job, 10*hour, 0, false)
	run(10*minute, events.Succeeded)
	run(20*minute, events.Succeeded)
	want("after two runs", job, 15*minute, 2, true)
	run(60*minute, "")
	want("after a deletion that came late", job, 30*minute, 3, true)
	run(40*minute, events.Failed)
	want("after a failure that came late", job, 40*minute, 3, true)
	if got := f.expected(job); got.Shortest != 20*minute || got.Longest != hour {
		t.Errorf("the range is %+v", got)
	}
	want("of another size", timedJob{user: "ann", gpus: 2, limit: 10 * hour}, 40*minute, 3, false)
	want("of another limit", timedJob{user: "ann", gpus: 1, limit: 9 * hour}, 9*hour, 0, false)
	want("of another user", timedJob{user: "bob", gpus: 1, limit: 10 * hour}, 10*hour, 0, false)
	f.put(events.Object{Kind: events.KindNamespace, Name: "other"})
	f.put(events.Object{Kind: events.KindLocalQueue, Namespace: "other", Name: "lq", LocalQueue: &events.LocalQueue{ClusterQueue: "q"}})
	want("of another namespace", timedJob{user: "ann", namespace: "other", queue: "lq", gpus: 1, limit: 10 * hour}, 10*hour, 0, false)
	want("with no limit", timedJob{user: "ann", gpus: 1}, 0, 0, false)

	f.remove("QueuePolicy/policy")
	run(110*minute, events.Succeeded)
	want("without backfill", job, 70*minute, 3, true)

	// The job ends at some time in an outage of a day.
	uid := f.offer(&job, f.Now)
	admitted, _ := f.runAt(f.Now)
	f.BackSince = 0 // as after a restart of ingest
	f.end(admitted[0], events.Succeeded)
	f.runAt(f.Now.Add(24 * hour))
	f.remove(uid)
	want("after an outage", job, 70*minute, 3, true)
}

func TestWhatIsLearnedIsBounded(t *testing.T) {
	f := newBackfillFixture(t, 8)
	for i := range 4200 {
		f.runOnce(timedJob{user: fmt.Sprint("user-", i), gpus: 1, runs: events.Minute}, events.Succeeded)
	}
	for i := range events.Duration(100) {
		f.runOnce(timedJob{user: "ann", gpus: 1, limit: (i + 1) * events.Hour, runs: events.Minute}, events.Succeeded)
	}
	histories, sorts := 0, 0
	for _, entry := range f.Entries(nil) {
		if entry.History != nil {
			histories, sorts = histories+1, max(sorts, len(entry.History.Sorts))
		}
	}
	if histories != 4096 || sorts != 48 {
		t.Errorf("it keeps %d histories of up to %d sorts", histories, sorts)
	}
	first, last := f.expected(timedJob{user: "user-0", gpus: 1}), f.expected(timedJob{user: "user-4199", gpus: 1})
	if first.Runs != 0 || last.Runs != 1 {
		t.Errorf("it knows %d runs of the first user and %d of the last", first.Runs, last.Runs)
	}
}

// documentedOrder is the guide's rule, with no lanes. Places that are close to each other count as equal, as it rounds otherwise.
func documentedOrder(s *ledger.State, a, b *ledger.Workload) int {
	cq := a.Queue.ClusterQueue
	place := func(w *ledger.Workload) float64 {
		seconds := float64(w.QueuedAt / 1000)
		switch expected := cmp.Or(s.Expected(w).RunTime, 1000*events.Hour); {
		case !cq.Backfills():
			return seconds
		case s.Now.Sub(w.QueuedAt/1000*1000) >= cq.BookAfter() || cq.BookAfter() == 0:
			return seconds - 1e9
		default:
			return seconds + 3600*min(72, 30*math.Pow(expected.Std().Hours(), 0.25)) + s.Handicap(w).Std().Seconds()
		}
	}
	return cmp.Or(cmp.Compare(b.Priority, a.Priority), int((place(a)-place(b))/120))
}

// Whatever comes, goes and is learned, each bucket gives its members in the documented order, and so does a restored state.
func TestBucketsKeepTheirOrder(t *testing.T) {
	for seed := range uint64(20) {
		rng := rand.New(rand.NewPCG(seed, 1))
		f := newBackfillFixture(t, 4)
		var jobs []events.UID
		for step := range 300 {
			now := f.Now.Add(events.Duration(rng.IntN(3600)) * events.Second)
			switch running, n := f.ClusterQueues["q"].Running, rng.IntN(100); {
			case n < 55:
				limit := []int{0, 600, 36_000, 1 + rng.IntN(1<<20)}[rng.IntN(4)]
				jobs = append(jobs, f.offer(&timedJob{
					user: fmt.Sprint("user-", rng.IntN(3)), gpus: 1 + rng.Int64N(2),
					limit: events.Duration(limit) * events.Second, priority: rng.Int32N(5) / 4,
				}, now))
			case n < 80 && len(running) > 0:
				f.end(running[rng.IntN(len(running))], events.Succeeded)
			case n < 90 && len(jobs) > 0:
				f.remove(jobs[rng.IntN(len(jobs))])
			case n < 94:
				f.backfill(new(events.Duration(rng.IntN(4)) * 20 * events.Hour))
			case n < 96:
				f.remove("QueuePolicy/policy")
			case n < 98:
				const back = -10 * events.Hour
				f.decider.CycleAt(f.Now.Add(back), &events.Clock{Step: back, Compared: true}, 0)
				now = f.Now
			}
			f.runAt(now)
			checkOrder(t, f.State, rng, fmt.Sprintf("seed %d, step %d", seed, step))
			if step%20 == 0 {
				checkRestoredOrder(t, f.State, fmt.Sprintf("seed %d, step %d", seed, step))
			}
		}
	}
}

// Users with very many different limits have lanes apart from the others'.
func TestVeryManyLimitsKeepTheirOrder(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 4))
	f := newBackfillFixture(t, 1)
	f.backfill(new(10_000 * events.Hour))
	for i := range events.Duration(1800) {
		f.offer(&timedJob{user: fmt.Sprint("user-", rng.IntN(5)/2), gpus: 1, limit: 3*events.Hour + (1800-i)*events.Minute}, f.Now)
	}
	f.runAt(f.Now)
	handicaps := map[events.Duration]bool{}
	for step := range 40 {
		w := f.ClusterQueues["q"].Running[0]
		f.end(w, events.Succeeded)
		f.runAt(f.Now.Add(2 * events.Hour))
		handicaps[f.Handicap(w)] = true
		checkOrder(t, f.State, rng, fmt.Sprint("step ", step))
	}
	checkRestoredOrder(t, f.State, "at the end")
	if len(handicaps) < 10 {
		t.Errorf("there were only %d handicaps", len(handicaps))
	}
}

func checkOrder(t *testing.T, s *ledger.State, rng *rand.Rand, where string) {
	for bucket := range s.ClusterQueues["q"].Buckets {
		all := bucket.First(len(bucket.Members()))
		if bucket.Head().Workload != all[0] ||
			!slices.IsSortedFunc(all, func(a, b *ledger.Workload) int { return documentedOrder(s, a, b) }) {
			t.Fatalf("%s: a bucket is out of order", where)
		}
		switch cq := bucket.Queue.ClusterQueue; {
		case cq.Short() && bucket.FirstIfShort().Workload != slices.MinFunc(all, s.Order(cq)):
			t.Fatalf("%s: another request is the first in a short queue", where)
		case !cq.Short() && !slices.IsSortedFunc(all, s.Order(cq)):
			t.Fatalf("%s: a bucket and its queue have different orders", where)
		}
		limit := all[rng.IntN(len(all))].RunLimit() - events.Duration(rng.IntN(2))
		var want *ledger.Request
		if i := slices.IndexFunc(all, func(w *ledger.Workload) bool { return w.RunLimit() != 0 && w.RunLimit() <= limit }); i >= 0 {
			want = &all[i].Request
		}
		if s.FirstWithin(bucket, limit) != want {
			t.Fatalf("%s: another request is the first within %s", where, limit.Std())
		}
	}
}

func checkRestoredOrder(t *testing.T, s *ledger.State, where string) {
	line := func(s *ledger.State) (ids []events.WorkloadID) {
		cq := s.ClusterQueues["q"]
		for _, w := range slices.SortedFunc(cq.Waiting(), s.Order(cq)) {
			ids = append(ids, w.ID)
		}
		return ids
	}
	restored := restore(t, s)
	if !slices.Equal(line(restored), line(s)) || restored.NextDue() != s.NextDue() {
		t.Fatalf("%s: a restored state has another order", where)
	}
}

// Provisional bookings, lanes and timers are not stored. So at any time, a restored state must decide as the live one does.
func TestProvisionalBookingsFollowFromTheState(t *testing.T) {
	kept, agedFirst := 0, 0
	for seed := range uint64(16) {
		rng := rand.New(rand.NewPCG(seed, 3))
		f := newBackfillFixture(t, 8)
		if seed >= 8 { // enough run for the queue to be short
			f.queue("q", "", 16)
			for range 12 {
				f.offer(&timedJob{user: "early", gpus: 1}, f.Now)
			}
		}
		queues := []string{"q"}
		if seed < 8 && seed%2 == 1 {
			queues = append(queues, "other")
			f.queue("q", "lab", 8)
			f.queue("other", "lab", 4)
		}
		f.backfill(new(events.Duration(1+rng.IntN(30)) * events.Hour))
		for step := range 150 {
			now := f.Now.Add(events.Duration(rng.IntN(900)) * events.Second)
			queue := queues[rng.IntN(len(queues))]
			switch running, n := f.ClusterQueues[queue].Running, rng.IntN(100); {
			case n < 35:
				job := f.offer(&timedJob{
					queue: queue, user: fmt.Sprint("user-", rng.IntN(3)), gpus: 1 << rng.IntN(4),
					limit: events.Duration(rng.IntN(12)) * 20 * events.Minute, priority: rng.Int32N(8) / 7,
				}, now)
				if class := f.Objects[job].Job.Class; class != "" {
					f.createObject(job, 1) // so that it may preempt
				}
			case n < 60 && len(running) > 0:
				f.end(running[rng.IntN(len(running))], events.Succeeded)
			case n < 75:
				for _, w := range slices.Clone(f.ClusterQueues[queue].Stopping) {
					f.stop(w)
				}
			}
			want := decide.New(restore(t, f.State)).Cycle(now, 0)
			got := f.decider.Cycle(now, 0)
			if !bytes.Equal(events.EncodeCycle(&got.Cycle), events.EncodeCycle(&want.Cycle)) {
				t.Fatalf(
					"seed %d, step %d: it decides\n%s\nbut a restored state decides\n%s",
					seed,
					step,
					asJSON(got.Cycle),
					asJSON(want.Cycle),
				)
			}
			if cq := f.ClusterQueues["q"]; cq.Short() && slices.ContainsFunc(slices.Collect(cq.Waiting()), (*ledger.Workload).Aged) {
				agedFirst++
			}
			for _, d := range got.Cycle.Decisions {
				if d.Wait != nil && len(d.Wait.Rejections) > 0 && d.Wait.Rejections[0].Cause == events.RejectedKeptAhead {
					kept++
				}
			}
		}
	}
	if kept < 8 || agedFirst < 8 {
		t.Errorf("only %d buckets have waited for a provisional booking, and an aged job has gone first in %d steps", kept, agedFirst)
	}
}

func asJSON(cycle events.Cycle) []byte {
	text, _ := json.Marshal(cycle)
	return text
}

// Each new name would rewrite the status of all who wait.
func TestALongQueueNamesNoKeeper(t *testing.T) {
	f := newBackfillFixture(t, 4)
	offer := func(gpus int64, limit events.Duration) *ledger.Workload {
		uid := f.offer(&timedJob{gpus: gpus, limit: limit}, f.Now)
		f.runAt(f.Now)
		return f.Objects[uid].Bound
	}
	offer(2, events.Hour)
	large, waiter := offer(4, events.Hour), offer(1, 0)
	want := func(keeper events.WorkloadID) {
		t.Helper()
		if got := waiter.Bucket.Wait.Rejections[0]; got.Cause != events.RejectedKeptAhead || got.Booked != keeper {
			t.Fatalf("with %d waiting, the reason is %+v", f.ClusterQueues["q"].Queued(), got)
		}
	}
	for range ledger.FewQueued - 2 {
		offer(1, 0)
	}
	want(large.ID)
	last := offer(1, 0)
	want(0)
	f.remove(last.JobUID)
	f.runAt(f.Now)
	want(large.ID)
}
