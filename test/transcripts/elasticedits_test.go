package transcripts

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/test/sim/cluster"
)

func TestPastSlicesDoNotPileUp(t *testing.T) {
	s := gated(t, "", "cpu=2")
	s.apply("job sweep queue=q pods=1 completions=100 cpu=1 elastic")
	s.stage.Pass(time.Minute)
	first := s.slicesOf(s.job("sweep"))[0].Name
	for i := range 25 { // a growth to 2 replaces the slice, and one to 3 is given up
		s.scale("sweep", strconv.Itoa(2+i%2))
		s.scale("sweep", "1")
	}
	all := s.slicesOf(s.job("sweep"))
	if len(all) != 22 || all[0].Name != first {
		t.Errorf("the job has %d slices from %s on, want %s, 20 more and the one that runs", len(all), all[0].Name, first)
	}
	s.stage.LoseLog()
	s.scale("sweep", "2")
	s.wantPods("sweep", "suspend=false, 2 pods ungated, 0 gated")
	s.stage.Verify()
}

func (s *story) ungatedPods() (uids []types.UID) {
	for _, pod := range cluster.List[*corev1.Pod](s.api, apiwrite.KindJobPod) {
		if pod.DeletionTimestamp == nil && !jobs.HasElasticGate(&pod.Spec) {
			uids = append(uids, pod.UID)
		}
	}
	slices.Sort(uids)
	return uids
}

func TestElasticPodsThatWereUngatedByHandStayOnlyWithQuota(t *testing.T) {
	for quota, want := range map[string]string{"2": "2 pods ungated, 2 gated", "3": "3 pods ungated, 1 gated", "4": "4 pods ungated, 0 gated"} {
		t.Run("cpu="+quota, func(t *testing.T) {
			s := gated(t, "", "cpu="+quota)
			s.apply("job sweep queue=q pods=2 completions=100 cpu=1 elastic")
			s.stage.Pass(time.Minute)
			admitted := s.ungatedPods()
			s.stage.Stop()
			s.scale("sweep", "4")
			for _, pod := range slices.Clone(cluster.List[*corev1.Pod](s.api, apiwrite.KindJobPod)) {
				s.must(cluster.Edit(s.api, apiwrite.KindJobPod, pod, func(pod *corev1.Pod) { pod.Spec.SchedulingGates = nil }))
			}
			all := s.ungatedPods()
			s.stage.Start()
			s.stage.Pass(50 * time.Second)
			s.scaleBriefly("sweep", 5) // an edit gives them no more time
			s.scaleBriefly("sweep", 4)
			s.stage.DelayWatches(events.KindWorkload, 30*time.Second)
			s.stage.Pass(25 * time.Second)
			s.wantPods("sweep", "suspend=false, 4 pods ungated, 0 gated") // nothing is decided yet
			s.stage.Pass(15 * time.Second)
			const decisions = "hold default/sweep: A pod lost its gate before Docket had started it, so it has to stop\nunhold default/sweep\n"
			if strings.Contains(s.out.String(), decisions) != (quota != "4") {
				t.Errorf("the log has:\n%s", s.out.String())
			}
			s.wantPods("sweep", "suspend=false, "+want)
			left := s.ungatedPods()
			lost := slices.ContainsFunc(admitted, func(uid types.UID) bool { return !slices.Contains(left, uid) })
			if lost || slices.ContainsFunc(left, func(uid types.UID) bool { return !slices.Contains(all, uid) }) {
				t.Errorf("a pod with quota was deleted: %v were admitted, %v ran, and %v are left", admitted, all, left)
			}
		})
	}
}

func TestUngatingThatWasRefusedIsTriedAgain(t *testing.T) {
	s := gated(t, "", "cpu=2")
	s.api.Webhook = func(old, next cluster.Object) error {
		if _, isPod := next.(*corev1.Pod); isPod && old != nil {
			return errors.New("denied by a policy")
		}
		return nil
	}
	s.apply("job sweep queue=q pods=2 completions=100 cpu=1 elastic")
	s.stage.Pass(time.Minute)
	s.wantPods("sweep", "suspend=false, 0 pods ungated, 2 gated")
	s.api.Webhook = nil
	s.stage.Pass(5 * time.Minute)
	s.wantPods("sweep", "suspend=false, 2 pods ungated, 0 gated")
}

func TestPodsThatHaveSucceededCountAsReadyForAnElasticJob(t *testing.T) {
	job := &batchv1.Job{Status: batchv1.JobStatus{
		Ready: new(int32(1)), Succeeded: 2, UncountedTerminatedPods: &batchv1.UncountedTerminatedPods{Succeeded: []types.UID{"a"}},
	}}
	job.Annotations = map[string]string{api.ElasticJobAnnotation: "true"}
	job.Spec.Parallelism, job.Spec.Template.Spec.SchedulingGates = new(int32(100)), []corev1.PodSchedulingGate{jobs.ElasticGate}
	if got := jobs.Of(job).Progress().Elastic.ReadyPods; got != 4 {
		t.Errorf("got %d", got)
	}
}
