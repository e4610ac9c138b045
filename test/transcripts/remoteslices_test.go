package transcripts

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/datadriven"
	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/jobs/remote"
	"github.com/docket-queue/docket/test/sim/cluster"
)

// do runs a transcript's command, and lets a minute pass.
func (s *story) do(line string) {
	d := &datadriven.TestData{}
	var err error
	d.Cmd, d.CmdArgs, err = datadriven.ParseLine(line)
	s.must(err)
	s.run(d)
	s.stage.Pass(time.Minute)
}

// sizes shows the count and state of a cluster's Workloads that have not finished, and marks the one that a Job names.
func sizes(server *cluster.Server) string {
	var words []string
	named := ""
	for _, job := range cluster.List[*batchv1.Job](server, jobs.BatchJob) {
		named = remote.PrebuiltName(job)
		words = append(words, fmt.Sprintf("job=%d", *job.Spec.Parallelism))
	}
	for _, w := range cluster.List[*v1beta2.Workload](server, events.KindWorkload) {
		word := "pending"
		switch {
		case cluster.Is(w, api.ConditionFinished):
			continue
		case cluster.Is(w, api.ConditionAdmitted):
			word = "admitted"
		case cluster.Is(w, api.ConditionQuotaReserved):
			word = "reserved"
		}
		if w.Name == named {
			word += "*"
		}
		words = append(words, fmt.Sprint(word, "=", w.Spec.PodSets[0].Count))
	}
	slices.Sort(words)
	return strings.Join(words, " ")
}

// dispatched is an elastic Job of 2 pods that runs on worker0.
type dispatched struct {
	*story
	worker *cluster.Server
	sent   *batchv1.Job
}

func dispatchElastic(t *testing.T) dispatched {
	s := &story{T: t, taken: stepsTaken{}}
	s.reset()
	s.do("workers 1")
	s.apply("clusterqueue q checks=dispatch cpu=6")
	s.apply("job sweep queue=q pods=2 completions=100 cpu=1 elastic delegated")
	s.stage.Pass(time.Minute)
	worker := s.stage.Worker("worker0")
	return dispatched{s, worker, cluster.List[*batchv1.Job](worker, jobs.BatchJob)[0]}
}

func (d dispatched) want(manager, worker string) {
	d.Helper()
	if here, there := sizes(d.api), sizes(d.worker); here != manager || there != worker {
		d.Fatalf("the manager has %q and the worker %q, want %q and %q\n%s", here, there, manager, worker, d.out.String())
	}
	if now := cluster.List[*batchv1.Job](d.worker, jobs.BatchJob)[0]; now.UID != d.sent.UID || cluster.Suspended(now) {
		d.Fatalf("the remote Job was restarted\n%s", d.out.String())
	}
}

func (d dispatched) wantVacated() {
	d.Helper()
	if left := cluster.List[*v1beta2.Workload](d.worker, events.KindWorkload); len(left) > 0 || sizes(d.worker) != "" {
		d.Fatalf("the worker still has %d Workloads, and %q", len(left), sizes(d.worker))
	}
}

func TestDispatchedJobIsResizedOnItsWorker(t *testing.T) {
	d := dispatchElastic(t)
	d.scale("sweep", "1")
	d.want("admitted=1 job=1", "admitted*=1 job=1")
	d.scale("sweep", "4")
	d.want("admitted=4 job=4", "admitted*=4 job=4")
	if status := d.workload(d.job("sweep")).Status; *status.ClusterName != "worker0" || status.NominatedClusterNames != nil {
		t.Errorf("the replacement has the worker %q and the nominations %v", *status.ClusterName, status.NominatedClusterNames)
	}
	d.scale("sweep", "9") // the manager has quota for 6
	d.want("admitted=6 job=9 pending=9", "admitted*=6 job=6")
	d.scale("sweep", "3")
	d.want("admitted=3 job=3", "admitted*=3 job=3")
	d.do("on worker0 finish sweep")
	d.wantVacated()
	d.stage.Verify()
}

func TestGrowthWaitsForItsWorker(t *testing.T) {
	for _, meanwhile := range []string{"wait 1h", "lose-log", "restart-actuator", "cut worker0 30s"} {
		t.Run(meanwhile, func(t *testing.T) {
			d := dispatchElastic(t)
			d.do("full worker0")
			d.scale("sweep", "5")
			d.do(meanwhile)
			d.want("admitted=2 job=5 reserved=5", "admitted*=2 job=2 pending=5")
			d.scale("sweep", "4")
			d.want("admitted=2 job=4 reserved=4", "admitted*=2 job=2 pending=4")
			d.do("full worker0")
			d.want("admitted=4 job=4", "admitted*=4 job=4")
			d.do(meanwhile)
			d.want("admitted=4 job=4", "admitted*=4 job=4")
			d.do("delete sweep")
			d.wantVacated()
		})
	}
}

func TestGrowthOutlastsALostLogAtAnyStep(t *testing.T) {
	for delay := time.Duration(0); delay < time.Second; delay += 20*time.Millisecond + delay/4 {
		d := dispatchElastic(t)
		d.act("parallelism", []datadriven.CmdArg{{Key: "sweep", Vals: []string{"4"}}})
		d.stage.Pass(delay)
		d.do("lose-log")
		d.want("admitted=4 job=4", "admitted*=4 job=4")
	}
}

func TestWithdrawnGrowthLeavesTheWorker(t *testing.T) {
	d := dispatchElastic(t)
	d.do("full worker0")
	d.scale("sweep", "5")
	waiting := d.worker.Get(cluster.RefOf(events.KindWorkload, d.workload(d.job("sweep")))).(*v1beta2.Workload)
	d.must(cluster.Edit(d.worker, events.KindWorkload, waiting, func(w *v1beta2.Workload) {
		d.worker.Set(w, api.ConditionQuotaReserved, false, "Pending")
		meta.FindStatusCondition(w.Status.Conditions, api.ConditionQuotaReserved).Message = "no cpu is free"
	}))
	d.stage.Pass(time.Minute)
	if got := d.workload(d.job("sweep")).Status.AdmissionChecks[0].Message; !strings.HasSuffix(got, "worker0: no cpu is free") {
		t.Errorf("the replacement's check says %q", got)
	}
	d.scale("sweep", "2")
	d.want("admitted=2 job=2", "admitted*=2 job=2")

	d.scale("sweep", "5")
	d.do("cut worker0 20m")
	d.do("wait 30m")
	d.do("full worker0")
	if here, there := sizes(d.api), sizes(d.worker); here != "admitted=5 job=5" || there != "admitted*=5 job=5" {
		t.Errorf("after its worker was given up, the manager has %q and the worker %q", here, there)
	}
}

func TestShrinkFreesQuotaOnlyByTheWorker(t *testing.T) {
	d := dispatchElastic(t)
	d.do("cut worker0 5m")
	d.scale("sweep", "1")
	d.want("admitted=2 job=1", "admitted*=2 job=2")
	d.do("wait 5m")
	d.want("admitted=1 job=1", "admitted*=1 job=1")
}

// managed plays a MultiKueue manager to the story's Docket, for an elastic Job that begins with 2 pods on the slice "sweep-2".
type managed struct {
	*story
	template v1beta2.PodSet
	start    time.Time
}

func manageElastic(t *testing.T) *managed {
	m := &managed{story: gated(t, "", "cpu=5")}
	m.apply("job sweep queue=q pods=2 completions=100 cpu=1 elastic prebuilt=sweep-2")
	m.template = jobs.Of(m.job("sweep")).PodSets()[0]
	m.send(2, 0)
	return m
}

func sliceNamed(count int32) string { return "sweep-" + strconv.Itoa(int(count)) }

func (m *managed) send(count, replaces int32) {
	w := &v1beta2.Workload{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: sliceNamed(count)}}
	w.Annotations = map[string]string{api.ElasticJobAnnotation: "true", api.SliceNameAnnotation: sliceNamed(2)}
	if replaces != 0 {
		w.Annotations[api.SliceReplacementForAnnotation] = namespace + "/" + sliceNamed(replaces)
	}
	w.Spec.QueueName, w.Spec.PodSets = "q", []v1beta2.PodSet{m.template}
	w.Spec.PodSets[0].Count = count
	m.must(m.api.Create(events.KindWorkload, w))
	m.stage.Pass(time.Minute)
}

func (m *managed) slice(count int32) *v1beta2.Workload {
	ref := cluster.RefOf(
		events.KindWorkload,
		&v1beta2.Workload{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: sliceNamed(count)}},
	)
	return m.api.Get(ref).(*v1beta2.Workload)
}

func (m *managed) name(count int32) {
	m.must(cluster.Edit(m.api, jobs.BatchJob, m.job("sweep"), func(job *batchv1.Job) {
		job.Labels[api.PrebuiltWorkloadKey], job.Spec.Parallelism = sliceNamed(count), &count
	}))
}

func (m *managed) want(workloads string, pods int) {
	m.Helper()
	m.stage.Pass(time.Minute)
	if got := sizes(m.api); got != workloads {
		m.Fatalf("the worker has %q, want %q\n%s", got, workloads, m.out.String())
	}
	m.wantPods("sweep", fmt.Sprintf("suspend=false, %d pods ungated, 0 gated", pods))
	start := m.job("sweep").Status.StartTime.Time
	if !m.start.IsZero() && !start.Equal(m.start) {
		m.Fatal("the Job was restarted")
	}
	m.start = start
}

func TestWorkerFollowsPrebuiltSlices(t *testing.T) {
	m := manageElastic(t)
	m.want("admitted*=2 job=2", 2)
	m.send(3, 2)
	m.want("admitted*=2 admitted=3 job=2", 2)
	m.api.Delete(events.KindWorkload, m.slice(3), metav1.DeletePropagationBackground)
	m.want("admitted*=2 job=2", 2)

	m.send(6, 2) // it gets no part of the quota of 5
	m.want("admitted*=2 job=2 pending=6", 2)
	m.send(4, 6) // Kueue as a manager replaces a replacement
	m.want("admitted*=2 admitted=4 job=2", 2)
	m.name(4)
	m.want("admitted*=4 job=4", 4)
	if c := meta.FindStatusCondition(m.slice(2).Status.Conditions, api.ConditionFinished); c.Reason != events.SliceReplaced {
		t.Errorf("the first slice has finished with %s", c.Reason)
	}

	m.scale("sweep", "3")
	m.must(cluster.Edit(m.api, events.KindWorkload, m.slice(4), func(w *v1beta2.Workload) { w.Spec.PodSets[0].Count = 3 }))
	m.want("admitted*=3 job=3", 3)
	if left := m.slice(4).Status.ReclaimablePods; left != nil {
		t.Errorf("the pods that have gone are given back twice: %v", left)
	}
	m.stage.Verify()
}

func TestWorkerAdoptsAGrowthAtAnyStep(t *testing.T) {
	for delay := time.Duration(0); delay < time.Second; delay += 10*time.Millisecond + delay/2 {
		m := manageElastic(t)
		m.send(4, 2)
		m.do("lose-log")
		m.want("admitted*=2 admitted=4 job=2", 2)
		m.name(4)
		m.stage.Pass(delay)
		m.do("lose-log")
		m.want("admitted*=4 job=4", 4)
	}
}
