package decide_test

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
)

// Each of these has two sizes, so that the times show how the cost grows.

// Many different requests wait in a cohort. A small job starts and ends.
func BenchmarkDifferentShapes(b *testing.B) {
	for _, waiting := range []int{4000, 40_000} {
		b.Run(fmt.Sprint("shapes=", waiting), func(b *testing.B) {
			f := newFixture(b, false)
			f.queues(10, func(int) int64 { return 10 })
			f.submit("q0", 50, 1, 0)
			f.expect(f.run(), 1, 0)
			for i := range waiting {
				f.submit(fmt.Sprint("q", i%10), 75, int64(1+i), 0)
			}
			f.expect(f.run(), 0, 0)
			for b.Loop() {
				job := f.submit("q1", 1, 1, 0)
				f.expect(f.run(), 1, 0)
				f.remove(job)
			}
		})
	}
}

// Half of a cohort's queues borrow the others' quota. Then those take it back, one after another.
func BenchmarkFairSharingQueues(b *testing.B) {
	for _, queues := range []int{500, 1000} {
		b.Run(fmt.Sprint("queues=", queues), func(b *testing.B) {
			for b.Loop() {
				f := newFixture(b, true)
				for i := range queues {
					f.queue(fmt.Sprint("q", i), "lab", 1)
				}
				for i := range queues {
					f.preemptor(fmt.Sprint("q", i/2), 1, 0)
					f.expect(f.run(), 1, 0)
				}
				for i := range queues / 2 {
					f.preemptor(fmt.Sprint("q", queues-1-i), 1, 0)
					got := f.run()
					f.expect(got, 0, 1)
					f.stop(got.evicted[0])
					f.expect(f.run(), 1, 0)
				}
			}
		})
	}
}

// A full queue with backfill has jobs that all differ in memory, as a Slurm site's do. One ends, and another comes.
func BenchmarkBackfillShapes(b *testing.B) {
	for _, bookAfter := range []events.Duration{ledger.DefaultBookAfter, 0} {
		for _, waiting := range []int{500, 2000} {
			b.Run(fmt.Sprintf("bookAfter=%s/shapes=%d", bookAfter.Std(), waiting), func(b *testing.B) {
				f, rng := newBackfillFixture(b, 512), rand.New(rand.NewPCG(1, 1))
				f.backfill(&bookAfter)
				submit := func() {
					job := &timedJob{user: fmt.Sprint("u", rng.IntN(40)), gpus: 1 << rng.IntN(4), limit: events.Hour << rng.IntN(4)}
					spec := f.Objects[f.offer(job, f.Now)].Job.Spec
					container, shape := &spec.PodSets[0].Pod.Containers[0], sha256.Sum256(fmt.Append(nil, f.jobs))
					container.Requests = append(container.Requests, events.Quantity{Resource: "memory", Value: int64(f.jobs)})
					spec.SchedulingHash = events.Hash(shape[:])
				}
				for range waiting + 140 {
					submit()
				}
				running, _ := f.runAt(f.Now)
				for b.Loop() {
					i := rng.IntN(len(running))
					done := running[i]
					f.end(done, events.Succeeded)
					admitted, _ := f.runAt(f.Now.Add(events.Second))
					f.remove(done.JobUID)
					submit()
					more, _ := f.runAt(f.Now)
					running = slices.Concat(slices.Delete(running, i, i+1), admitted, more)
				}
			})
		}
	}
}
