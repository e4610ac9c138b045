package transcripts

import (
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/test/sim/cluster"
)

func (d dispatched) editCopy(edit func(*v1beta2.Workload)) {
	sent := d.worker.Get(cluster.RefOf(events.KindWorkload, d.workload(d.job("sweep")))).(*v1beta2.Workload)
	d.must(cluster.Edit(d.worker, events.KindWorkload, sent, edit))
	d.stage.Pass(time.Minute)
}

func (s *story) wantUsage(queue string, cpu int64) {
	s.Helper()
	for _, cq := range cluster.List[*v1beta2.ClusterQueue](s.api, events.KindClusterQueue) {
		if got := cq.Status.FlavorsReservation[0].Resources[0].Total.Value(); cq.Name == queue && got != cpu {
			s.Fatalf("%s has %d CPUs reserved, want %d\n%s", queue, got, cpu, s.out.String())
		}
	}
}

func TestOnlyTheWorkerSaysWhichPodsAreDone(t *testing.T) {
	d := dispatchElastic(t)
	// An earlier run has left this, and Kubernetes does not let it fall.
	d.must(cluster.Edit(d.api, jobs.BatchJob, d.job("sweep"), func(job *batchv1.Job) { job.Status.Succeeded = 97 }))
	d.scale("sweep", "5")
	d.want("admitted=5 job=5", "admitted*=5 job=5")
	d.wantUsage("q", 5)

	d.editCopy(func(w *v1beta2.Workload) {
		w.Status.ReclaimablePods = []v1beta2.ReclaimablePod{{Name: "main", Count: 4}}
	})
	for _, meanwhile := range []string{"wait 1m", "lose-log"} {
		d.do(meanwhile)
		d.want("admitted=5 job=5", "admitted*=5 job=5")
		d.wantUsage("q", 1)
	}
}

func TestManagerTakesThePartThatItsWorkerAdmits(t *testing.T) {
	d := dispatchElastic(t)
	d.do("full worker0")
	d.scale("sweep", "5")
	d.editCopy(func(w *v1beta2.Workload) {
		w.Status.Admission = &v1beta2.Admission{PodSetAssignments: []v1beta2.PodSetAssignment{{Name: "main", Count: new(int32(3))}}}
		d.worker.Set(w, api.ConditionQuotaReserved, true, "QuotaReserved")
		d.worker.Set(w, api.ConditionAdmitted, true, "Admitted")
	})
	d.want("admitted=3 job=5 reserved=5", "admitted*=3 job=3 pending=5")
	d.do("full worker0")
	d.want("admitted=5 job=5", "admitted*=5 job=5")
	d.stage.Verify()
}

func TestWorkerGivesDocketThePartThatIsFree(t *testing.T) {
	for _, lowersFirst := range []bool{true, false} {
		m := manageElastic(t)
		m.send(7, 2)
		m.must(cluster.Edit(m.api, events.KindWorkload, m.slice(7), func(w *v1beta2.Workload) {
			w.Annotations[jobs.AttemptAnnotation] = jobs.FormatStamp(events.Stamp{Log: "manager", Cycle: 1, Start: true})
		}))
		m.want("admitted*=2 admitted=7 job=2", 2)
		if got := *m.slice(7).Status.Admission.PodSetAssignments[0].Count; got != 5 {
			t.Fatalf("the replacement is admitted for %d pods, want the quota's 5", got)
		}
		steps := []func(){
			func() {
				m.must(cluster.Edit(m.api, events.KindWorkload, m.slice(7), func(w *v1beta2.Workload) { w.Spec.PodSets[0].Count = 5 }))
			},
			func() {
				m.must(cluster.Edit(m.api, jobs.BatchJob, m.job("sweep"), func(job *batchv1.Job) {
					job.Labels[api.PrebuiltWorkloadKey], job.Spec.Parallelism = sliceNamed(7), new(int32(5))
				}))
			},
		}
		if !lowersFirst {
			steps[0], steps[1] = steps[1], steps[0]
		}
		for _, step := range steps {
			step()
			m.do("lose-log")
		}
		m.want("admitted*=5 job=5", 5)
		m.wantUsage("q", 5)
	}
}
