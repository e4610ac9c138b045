package decide_test

import (
	"fmt"
	"runtime"
	"testing"
	"time"

	"github.com/docket-queue/docket/events"
)

// shapes is how many different requests wait in each queue.
const shapes = 4

func bothModes(b *testing.B, run func(b *testing.B, fair bool)) {
	b.Run("classic", func(b *testing.B) { run(b, false) })
	b.Run("fair", func(b *testing.B) { run(b, true) })
}

// queues puts queues in cohorts of ten.
func (f *fixture) queues(n int, gpus func(i int) int64) {
	for i := range n {
		f.queue(fmt.Sprint("q", i), fmt.Sprint("c", i/10), gpus(i))
	}
}

func (f *fixture) backlog(jobs, queues int) {
	for i := range jobs {
		f.submit(fmt.Sprint("q", i%queues), 1, int64(1+i/queues%shapes), 0)
	}
}

// timed adds the time of one step to a sum. Stopping and starting the
// benchmark's own timer would cost more than the steps do.
func timed(sum *time.Duration, step func()) {
	began := time.Now()
	step()
	*sum += time.Since(began)
}

// Quota appears for a backlog. Half of the queues have to borrow it.
func BenchmarkBacklog(b *testing.B) {
	const jobs, queues = 100_000, 1000
	bothModes(b, func(b *testing.B, fair bool) {
		var spent time.Duration
		for b.Loop() {
			f := newFixture(b, fair)
			f.queues(queues, func(int) int64 { return 0 })
			f.backlog(jobs, queues)
			f.expect(f.run(), 0, 0)
			runtime.GC()
			timed(&spent, func() {
				f.queues(queues, func(i int) int64 { return int64(i%2) * 2 * jobs / queues })
				f.expect(f.run(), jobs, 0)
			})
		}
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(float64(b.N*jobs)/spent.Seconds(), "admissions/s")
	})
}

// A job finishes, and the next is admitted. Then a new one takes that one's place.
func BenchmarkFinishAndAdmit(b *testing.B) {
	const running = 4 // in each queue
	bothModes(b, func(b *testing.B, fair bool) {
		for _, queues := range []int{1, 1000} {
			for _, waiting := range []int{1000, 100_000} {
				b.Run(fmt.Sprintf("queues=%d/waiting=%d", queues, waiting), func(b *testing.B) {
					f := newFixture(b, fair)
					f.queues(queues, func(int) int64 { return running })
					f.backlog(queues*running+waiting, queues)
					admitted := f.run().admitted
					var spent time.Duration
					for i := 0; b.Loop(); i++ {
						slot := &admitted[i*997%len(admitted)]
						done, queue := *slot, (*slot).Spec.Queue
						timed(&spent, func() {
							f.editJob(done, func(job *events.Job) { job.Outcome = events.Succeeded })
							got := f.run()
							f.expect(got, 1, 0)
							*slot = got.admitted[0]
						})
						f.remove(done.JobUID)
						f.submit(queue, 1, int64(1+i%shapes), 0)
						f.expect(f.run(), 0, 0)
					}
					b.ReportMetric(float64(spent.Nanoseconds())/float64(b.N), "ns/op")
				})
			}
		}
	})
}

// A job arrives and preempts 64 of 10,000, which run in its own queue or in 100 others.
func BenchmarkPreemption(b *testing.B) {
	const running, victims = 10_000, 64
	bothModes(b, func(b *testing.B, fair bool) {
		for _, others := range []int{0, 100} {
			b.Run(fmt.Sprint("borrowers=", others), func(b *testing.B) {
				f := newFixture(b, fair)
				f.queue("owner", "all", running)
				var queues []string
				for i := range others {
					queues = append(queues, fmt.Sprint("q", i))
					f.queue(queues[i], "all", 0)
				}
				if others == 0 {
					queues = []string{"owner"}
				}
				for i := range running {
					f.submit(queues[i%len(queues)], 1, 1, int32(i%10))
				}
				f.expect(f.run(), running, 0)
				var spent time.Duration
				for b.Loop() {
					var got outcome
					var urgent, object events.UID
					timed(&spent, func() {
						urgent, object = f.preemptor("owner", victims, 100)
						got = f.run()
					})
					f.expect(got, 0, victims)
					f.remove(urgent)
					f.remove(object)
					for _, w := range got.evicted {
						f.remove(w.JobUID)
						f.submit(w.Spec.Queue, 1, 1, w.Priority)
					}
					f.expect(f.run(), victims, 0)
				}
				b.ReportMetric(float64(spent.Nanoseconds())/float64(b.N), "ns/op")
			})
		}
	})
}
