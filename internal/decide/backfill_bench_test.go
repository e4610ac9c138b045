package decide_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
)

// crowd is a queue with backfill that is full, and has many users with many limits.
type crowd struct {
	*fixture
	rng *rand.Rand
}

// newCrowd has jobs of one GPU run. Every hundredth of those that wait is large.
func newCrowd(tb testing.TB, running, waiting int, bookAfter events.Duration) crowd {
	c := crowd{newBackfillFixture(tb, int64(running)), rand.New(rand.NewPCG(1, 1))}
	c.backfill(&bookAfter)
	for range running {
		c.submitSized(1)
	}
	c.runAt(c.Now)
	for i := range waiting {
		gpus := 1
		if i%100 == 0 {
			gpus = max(running/10>>(i/100%8), 2)
		}
		c.submitSized(int64(gpus))
	}
	c.runAt(c.Now.Add(events.Second))
	return c
}

func (c crowd) submitSized(gpus int64) {
	limit := events.Duration(1+c.rng.IntN(500)) * 5 * events.Minute
	c.offer(&timedJob{user: fmt.Sprint("user-", c.rng.IntN(1000)), gpus: gpus, limit: limit}, c.Now)
}

// With 100,000 waiting and 10,000 running, a job finishes and the next is admitted, if one may be. Then a new one comes.
func BenchmarkBackfill(b *testing.B) {
	for _, bookAfter := range []events.Duration{ledger.DefaultBookAfter, 0} {
		b.Run(fmt.Sprint("bookAfter=", bookAfter.Std()), func(b *testing.B) {
			c := newCrowd(b, 10_000, 100_000, bookAfter)
			running := slices.Clone(c.ClusterQueues["q"].Running)
			var spent time.Duration
			admissions := 0
			for b.Loop() {
				i := c.rng.IntN(len(running))
				done := running[i]
				running[i], running = running[len(running)-1], running[:len(running)-1]
				var admitted []*ledger.Workload
				timed(&spent, func() {
					c.end(done, events.Succeeded)
					admitted, _ = c.runAt(c.Now.Add(10 * events.Millisecond))
				})
				c.remove(done.JobUID)
				c.submitSized(done.Spec.PodSets[0].Pod.Containers[0].Requests[0].Value)
				more, _ := c.runAt(c.Now)
				running = append(append(running, admitted...), more...)
				admissions += len(admitted)
			}
			b.ReportMetric(float64(spent.Nanoseconds())/float64(b.N), "ns/op")
			b.ReportMetric(float64(admissions)/float64(b.N), "admissions/op")
		})
	}
}

// One user has 100,000 jobs waiting, and a run ends that changes the user's handicap.
func BenchmarkHandicapChange(b *testing.B) {
	for _, limits := range []events.Duration{100, 100_000} {
		b.Run(fmt.Sprint("limits=", int64(limits)), func(b *testing.B) {
			f := newBackfillFixture(b, 1)
			f.backfill(new(1_000_000 * events.Hour))
			for i := range events.Duration(100_000) {
				f.offer(&timedJob{user: "ann", gpus: 2, limit: events.Hour + i%limits*events.Second}, f.Now)
			}
			var spent time.Duration
			for i := events.Duration(0); b.Loop(); i++ {
				// The runs have a head start in turn, and each outweighs the past.
				f.runAt(f.Now.Add(10 * week))
				uid := f.offer(&timedJob{user: "ann", gpus: 1, limit: (3+i%2*33)*events.Hour + i*events.Second}, f.Now)
				admitted, _ := f.runAt(f.Now)
				before := f.Handicap(admitted[0])
				timed(&spent, func() {
					f.end(admitted[0], events.Succeeded)
					f.runAt(f.Now.Add(2 * events.Hour))
				})
				if f.Handicap(admitted[0]) == before {
					b.Fatal("the handicap has not changed")
				}
				f.remove(uid)
			}
			b.ReportMetric(float64(spent.Nanoseconds())/float64(b.N), "ns/op")
		})
	}
}

// The scheduler sleeps until a job is aged, and a cycle before that neither changes nor computes anything.
func TestBackfillRestsWhileNothingChanges(t *testing.T) {
	c := newCrowd(t, 100, 1000, events.Minute)
	if _, wake := c.runAt(c.Now); wake != dawn.Add(events.Minute/3) {
		t.Errorf("it asks to be woken after %s", wake.Sub(dawn).Std())
	}
	allocations := testing.AllocsPerRun(10, func() {
		if result := c.decider.Cycle(c.Now.Add(events.Second), 0); result.Cycle.Decisions != nil {
			t.Errorf("it decides %+v", result.Cycle.Decisions)
		}
	})
	empty := newBackfillFixture(t, 1)
	if least := testing.AllocsPerRun(10, func() { empty.decider.Cycle(empty.Now.Add(events.Second), 0) }); allocations > least {
		t.Errorf("an idle cycle allocates %v times, and %v with no jobs", allocations, least)
	}
}
