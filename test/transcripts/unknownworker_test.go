package transcripts

import (
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/test/sim/cluster"
)

func TestJobThatIsAdoptedFromItsRecordFindsItsWorker(t *testing.T) {
	for _, lost := range []bool{false, true} { // whether the worker has lost the job
		s := gated(t, "", "checks=dispatch gpu=1")
		s.stage.Workers(1)
		s.submit("job train queue=q gpu=1 delegated")
		s.stage.Pass(time.Minute)
		worker := s.stage.Worker("worker0")
		before := cluster.List[*batchv1.Job](worker, jobs.BatchJob)[0]
		s.stage.Stop()
		s.meddle("wipe-status", s.job("train"))
		if lost {
			worker.Delete(jobs.BatchJob, before, metav1.DeletePropagationBackground)
			for _, remote := range cluster.List[cluster.Object](worker, events.KindWorkload) {
				worker.Delete(events.KindWorkload, remote, metav1.DeletePropagationBackground)
			}
		}
		s.stage.Cut("worker0", 30*time.Second)
		s.stage.LoseLog()
		s.stage.Pass(5 * time.Minute)
		after, status := cluster.List[*batchv1.Job](worker, jobs.BatchJob), s.workload(s.job("train")).Status
		if len(after) != 1 || (after[0].UID != before.UID) != lost || status.ClusterName == nil ||
			status.AdmissionChecks[0].State != v1beta2.CheckStateReady {
			t.Errorf("lost %t: the worker has %d Jobs, and the manager shows %+v:\n%s", lost, len(after), status, s.out.String())
		}
		s.stage.Verify()
	}
}
