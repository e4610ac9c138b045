package transcripts

import (
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/test/sim/cluster"
)

func TestHoldStopsNoJobWhoseDispatchTheLogHasLost(t *testing.T) {
	for _, lost := range []string{"lose-log", "restore"} {
		t.Run(lost, func(t *testing.T) {
			s := &story{T: t, taken: stepsTaken{}}
			s.reset()
			s.do("workers 1")
			s.do("full worker0")
			s.apply("clusterqueue q checks=dispatch cpu=6")
			s.apply("job train queue=q cpu=1 delegated")
			s.do("wait 1m")
			s.do("back-up-log")
			worker, status := s.stage.Worker("worker0"), s.workload(s.job("train")).Status
			worker.SetFull(false)
			for sizes(worker) != "admitted*=1 job=1" {
				s.stage.Pass(time.Millisecond)
			}
			s.stage.Stop()
			// The status may trail the dispatch.
			s.must(cluster.Edit(s.api, events.KindWorkload, s.workload(s.job("train")), func(w *v1beta2.Workload) { w.Status = status }))
			sent := cluster.List[*batchv1.Job](worker, jobs.BatchJob)[0]
			s.stage.Pass(time.Second)
			s.apply("clusterqueue q checks=dispatch cpu=6 {stopPolicy: Hold}")
			s.do(lost)
			dispatched{s, worker, sent}.want("admitted=1 job=1", "admitted*=1 job=1")
		})
	}
}

func TestHoldStopsNoJobThatRunsOnAnUncheckedSlice(t *testing.T) {
	s := leftUnchecked(t)
	s.apply("clusterqueue q checks=funds cpu=4 {stopPolicy: Hold}")
	s.stage.Pass(time.Minute)
	s.wantPods("sweep", "suspend=false, 2 pods ungated, 1 gated")
	s.apply("clusterqueue q checks=funds cpu=4 {stopPolicy: HoldAndDrain}")
	s.stage.Pass(time.Minute)
	s.wantPods("sweep", "suspend=true, 0 pods ungated, 0 gated")
}
