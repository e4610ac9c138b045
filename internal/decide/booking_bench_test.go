package decide_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/docket-queue/docket/events"
)

// Large jobs are booked among 10,000 that run. A small one finishes, and the next that fits the gap is admitted.
func BenchmarkFinishAndBackfill(b *testing.B) {
	const running = 10_000
	for _, size := range [][2]int{{1, 100_000}, {10, 100_000}, {1, 900}, {10, 900}} { // more are booked if few wait
		queues, waiting := size[0], size[1]
		b.Run(fmt.Sprintf("queues=%d/waiting=%d", queues, waiting), func(b *testing.B) {
			f := newFixture(b, false)
			f.queues(queues, func(int) int64 { return int64(running / queues) })
			f.bookAtOnce("c0")
			submit := func(i int, gpus int64, seconds int) {
				job := f.submit(fmt.Sprint("q", i%queues), gpus, int64(1+i/queues%shapes), 0)
				f.Objects[job].Job.Spec.MaxSeconds = int32(seconds)
			}
			for i := range running {
				submit(i, 1, 100_000+i)
			}
			admitted := f.run().admitted
			for i := range 4 * queues {
				submit(i, running/2+1, 100_000)
			}
			for i := range waiting {
				submit(i, 1, 1000+i%1000)
			}
			f.expect(f.run(), 0, 0)
			var spent time.Duration
			for i := 0; b.Loop(); i++ {
				slot := &admitted[running-1-i*7%1000]
				done := *slot
				timed(&spent, func() {
					f.editJob(done, func(job *events.Job) { job.Outcome = events.Succeeded })
					got := f.run()
					f.expect(got, 1, 0)
					*slot = got.admitted[0]
				})
				f.remove(done.JobUID)
				submit(i, 1, 1000+i%1000)
				f.expect(f.run(), 0, 0)
			}
			b.ReportMetric(float64(spent.Nanoseconds())/float64(b.N), "ns/op")
			b.ReportMetric(float64(len(f.Booked())), "booked")
		})
	}
}

// Each of 10,000 nodes runs a job, and two large ones are booked. A job finishes, and a short one takes its node.
func BenchmarkFinishAndBackfillOnNodes(b *testing.B) {
	f := largeDatacenter(b)
	f.queue("q", "lab", 1<<40)
	f.bookAtOnce("lab")
	train := func(pods int32, level string, seconds int) {
		f.Objects[f.train(pods, 0, &events.TopologyRequest{Mode: events.Required, Level: level})].Workload.Spec.MaxSeconds = int32(seconds)
	}
	for i := range largeSite {
		train(8, "rack", 100_000+i*7919%largeSite)
	}
	admitted := f.run().admitted
	train(1024, "block", 100_000)
	train(1024, "block", 100_000)
	f.expect(f.run(), 0, 0)
	var spent time.Duration
	for i := 0; b.Loop(); i++ {
		train(8, "rack", 1000)
		f.expect(f.run(), 0, 0)
		slot := &admitted[i*997%largeSite]
		timed(&spent, func() {
			f.remove((*slot).ObjectUID)
			got := f.run()
			f.expect(got, 1, 0)
			*slot = got.admitted[0]
		})
	}
	b.ReportMetric(float64(spent.Nanoseconds())/float64(b.N), "ns/op")
}
