package transcripts

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/datadriven"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/test/sim/cluster"
)

// submit applies statements a second apart.
func (s *story) submit(statements ...string) {
	for _, statement := range statements {
		s.apply(statement)
		s.stage.Pass(time.Second)
	}
}

func (s *story) scaleBriefly(job string, pods int32) {
	s.must(cluster.Edit(s.api, jobs.BatchJob, s.job(job), func(job *batchv1.Job) { job.Spec.Parallelism = &pods }))
	s.stage.Pass(time.Second)
}

func (s *story) deletePod(job string, index string) {
	for _, pod := range s.api.PodsOf(s.job(job)) {
		if pod.Annotations[cluster.IndexAnnotation] == index {
			s.api.Delete(apiwrite.KindJobPod, pod, metav1.DeletePropagationBackground)
		}
	}
	s.stage.Pass(time.Second)
}

func (s *story) ungatedIndexes(job string) string {
	var indexes []string
	for _, pod := range s.api.PodsOf(s.job(job)) {
		if !jobs.HasElasticGate(&pod.Spec) {
			indexes = append(indexes, pod.Annotations[cluster.IndexAnnotation])
		}
	}
	return strings.Join(indexes, " ")
}

// countPodWrites counts from now on how often pods lose their gate, and how often gated ones are annotated.
func (s *story) countPodWrites() (ungated, annotated *int) {
	ungated, annotated = new(0), new(0)
	s.api.Webhook = func(old, next cluster.Object) error {
		was, isPod := old.(*corev1.Pod)
		switch {
		case !isPod || !jobs.HasElasticGate(&was.Spec):
		case !jobs.HasElasticGate(&next.(*corev1.Pod).Spec):
			*ungated++
		case fmt.Sprint(was.Annotations) != fmt.Sprint(next.GetAnnotations()):
			*annotated++
		}
		return nil
	}
	return ungated, annotated
}

func TestRegrowthThatNoWatchHasSeenGetsNoFreedQuota(t *testing.T) {
	s := gated(t, "", "cpu=2")
	s.submit("job sweep queue=q pods=2 completions=100 cpu=1 elastic", "job next queue=q cpu=1")
	s.stage.DelayWatches(jobs.BatchJob, 20*time.Second)
	s.scaleBriefly("sweep", 1)
	s.scaleBriefly("sweep", 2)
	s.wantPods("sweep", "suspend=false, 1 pods ungated, 1 gated")
	s.stage.Pass(time.Minute)
	running := len(s.ungatedPods())
	if !cluster.Suspended(s.job("next")) {
		running++
	}
	if running != 2 {
		t.Errorf("%d pods run on quota for 2", running)
	}
}

func TestTwoActuatorsUngateNoMorePodsThanHaveQuota(t *testing.T) {
	for _, mode := range []string{"", " indexed"} {
		for _, goesOn := range []bool{false, true} {
			t.Run(fmt.Sprint(mode, " the first goes on: ", goesOn), func(t *testing.T) {
				s := gated(t, "", "cpu=2")
				s.submit("job sweep queue=q pods=2 completions=100 cpu=1 elastic" + mode)
				s.scale("sweep", "3")
				s.stage.DelayUngating(10 * time.Second)
				s.act("finish-pod", []datadriven.CmdArg{{Key: "sweep"}})
				s.stage.Pass(time.Second)
				s.scaleBriefly("sweep", 11) // the name of pod 10 comes before that of pod 2, which the first actuator has chosen
				stop := s.stage.DeposeActuator()
				if goesOn {
					s.stage.Pass(time.Second)
				}
				stop()
				s.stage.Pass(time.Minute)
				s.wantPods("sweep", "suspend=false, 2 pods ungated, 9 gated")
			})
		}
	}
}

func TestLateUngatingTakesNoQuotaFromAPreemptor(t *testing.T) {
	for _, deposed := range []bool{false, true} {
		s := gated(t, "", "cpu=3 withinClusterQueue=LowerPriority")
		s.submit("job sweep queue=q pods=3 completions=100 cpu=1 elastic shrinksTo=1")
		stop := func() {}
		if deposed { // it sees pods go, and has quota for those that follow
			stop = s.stage.DeposeActuator()
		} else { // a patch is under way
			s.stage.DelayUngating(10 * time.Second)
			s.deletePod("sweep", "2")
		}
		ungated, _ := s.countPodWrites()
		s.submit("job urgent queue=q cpu=2 priority=9")
		stop()
		s.stage.Pass(time.Minute)
		s.wantPods("sweep", "suspend=false, 1 pods ungated, 2 gated")
		if *ungated != 0 || cluster.Suspended(s.job("urgent")) {
			t.Errorf("deposed %t: %d pods were ungated during or after the shrink, or the preemptor waits", deposed, *ungated)
		}
	}
}

func TestWhichGatedPodGoesFirst(t *testing.T) {
	for mode, want := range map[string]string{
		"":        "2 3 run after 0 writes to gated pods", // those that have waited longest
		"indexed": "2 3 run after 8 writes to gated pods", // each goes past four others
	} {
		s := gated(t, "", "cpu=2")
		s.submit(strings.TrimSpace("job sweep queue=q pods=2 completions=100 cpu=1 elastic " + mode))
		s.scale("sweep", "6")
		_, annotated := s.countPodWrites()
		s.deletePod("sweep", "0")
		s.deletePod("sweep", "1")
		if got := s.ungatedIndexes("sweep"); mode != "" && got != "0 1" {
			t.Errorf("the indexes %s run, want the lowest", got)
		}
		for i := 0; mode != "" && i < 2; i++ { // the next are in order already
			s.act("finish-pod", []datadriven.CmdArg{{Key: "sweep"}})
			s.stage.Pass(time.Second)
		}
		if got := fmt.Sprintf("%s run after %d writes to gated pods", s.ungatedIndexes("sweep"), *annotated); got != want {
			t.Errorf("%q: the pods %s, want %s", mode, got, want)
		}
	}
}

func TestShrunkJobIsAdoptedAtItsSizeFromItsRecord(t *testing.T) {
	shrinks := map[string]func(*story){
		"by a preemptor": func(s *story) { s.submit("job other queue=q cpu=4 priority=9") },
		"by its user": func(s *story) {
			s.scale("sweep", "2")
			s.submit("job other queue=q cpu=4")
			s.scale("sweep", "6")
		},
	}
	for name, shrink := range shrinks {
		for _, lost := range []int{1, 2} { // the running slice, or its replacement too
			t.Run(fmt.Sprint(name, ", ", lost), func(t *testing.T) {
				s := gated(t, "", "cpu=6 withinClusterQueue=LowerPriority")
				s.submit("job sweep queue=q pods=6 completions=100 cpu=1 elastic shrinksTo=1")
				shrink(s)
				s.stage.Pass(time.Minute)
				pods := s.ungatedPods()
				s.stage.Stop()
				for _, w := range s.slicesOf(s.job("sweep"))[:lost] {
					s.must(cluster.Edit(s.api, events.KindWorkload, w, func(w *v1beta2.Workload) { w.Finalizers = nil }))
					s.api.Delete(events.KindWorkload, s.api.Get(cluster.RefOf(events.KindWorkload, w)), metav1.DeletePropagationBackground)
				}
				s.stage.LoseLog()
				s.stage.Pass(time.Minute)
				s.wantPods("sweep", "suspend=false, 2 pods ungated, 4 gated")
				if !slices.Equal(pods, s.ungatedPods()) || cluster.Suspended(s.job("other")) {
					t.Error("something that ran was stopped")
				}
				s.api.Delete(jobs.BatchJob, s.job("other"), metav1.DeletePropagationBackground)
				s.stage.Pass(time.Minute)
				s.wantPods("sweep", "suspend=false, 6 pods ungated, 0 gated")
				s.stage.Verify()
			})
		}
	}
}

func TestWaitingGrowthFollowsTheRunningSlice(t *testing.T) {
	s := gated(t, "MultiKueueOrchestratedPreemption: true, PriorityBoost: true", "cpu=3 withinClusterQueue=LowerPriority")
	s.submit("job other queue=q cpu=2 priority=5", "job sweep queue=q pods=1 completions=100 cpu=1 elastic")
	s.scale("sweep", "3")
	edit := func(slice int, edit func(*v1beta2.Workload)) {
		s.must(cluster.Edit(s.api, events.KindWorkload, s.slicesOf(s.job("sweep"))[slice], edit))
		s.stage.Pass(5 * time.Second)
	}
	want := func(want string) {
		t.Helper()
		w := s.workload(s.job("sweep"))
		if got := fmt.Sprint(w.Annotations[api.PriorityBoostAnnotation], " ", w.Spec.PreemptionGates); got != want {
			t.Fatalf("the growth has %q, want %q", got, want)
		}
	}
	ready := meta.FindStatusCondition(s.workload(s.job("sweep")).Status.Conditions, api.ConditionPodsReady)
	if ready == nil || ready.Status != metav1.ConditionFalse || ready.Reason != events.WaitForStart {
		t.Errorf("a waiting replacement has the condition PodsReady %v", ready)
	}
	edit(0, func(w *v1beta2.Workload) {
		w.Annotations[api.PriorityBoostAnnotation], w.Spec.PreemptionGates = "1", []v1beta2.PreemptionGate{{Name: "a"}, {Name: "b"}}
	})
	want("1 [{a} {b}]")
	edit(1, func(w *v1beta2.Workload) {
		w.Annotations[api.PriorityBoostAnnotation] = "2"
		w.Spec.PreemptionGates = append(w.Spec.PreemptionGates, v1beta2.PreemptionGate{Name: "own"})
	})
	want("2 [{a} {b} {own}]")
	edit(0, func(w *v1beta2.Workload) {
		delete(w.Annotations, api.PriorityBoostAnnotation)
		w.Spec.PreemptionGates = w.Spec.PreemptionGates[:1]
	})
	want(" [{a} {own}]")
	edit(1, func(w *v1beta2.Workload) { w.Spec.PreemptionGates = w.Spec.PreemptionGates[:1] })
	edit(0, func(w *v1beta2.Workload) { w.Annotations[api.PriorityBoostAnnotation] = "10" })
	s.wantPods("sweep", "suspend=false, 1 pods ungated, 2 gated")
	edit(0, func(w *v1beta2.Workload) {
		cluster.SetGate(w, "a", v1beta2.PreemptionGateOpen, metav1.NewTime(s.stage.Now().Truncate(time.Second)))
	})
	s.wantPods("sweep", "suspend=false, 3 pods ungated, 0 gated")
	s.stage.Verify()
}

func TestGrowthWritesEachStatusOnce(t *testing.T) {
	s := gated(t, "", "cpu=2")
	s.submit("job sweep queue=q pods=1 completions=100 cpu=1 elastic")
	s.stage.Pass(time.Minute)
	writes, watch := map[events.Kind]int{}, s.api.Watch
	s.api.Watch = func(c cluster.Change) {
		writes[c.Kind]++
		watch(c)
	}
	s.scale("sweep", "2")
	// The new slice is created and admitted. The old one finishes, and loses its finalizer.
	if writes[events.KindWorkload] != 4 || writes[events.KindClusterQueue] != 1 || writes[events.KindLocalQueue] != 1 {
		t.Errorf("got the changes %v", writes)
	}
}

func TestReplacedSliceFinishesThoughItsAdmissionWasRemoved(t *testing.T) {
	s := gated(t, "", "cpu=2")
	s.submit("job sweep queue=q pods=1 completions=100 cpu=1 elastic")
	first := s.workload(s.job("sweep"))
	s.api.Webhook = func(_, next cluster.Object) error {
		if w, isWorkload := next.(*v1beta2.Workload); isWorkload && cluster.Is(w, api.ConditionFinished) {
			return errors.New("not yet")
		}
		return nil
	}
	s.scaleBriefly("sweep", 2)
	s.must(cluster.Edit(s.api, events.KindWorkload, s.slicesOf(s.job("sweep"))[0], s.api.RemoveAdmission))
	s.api.Webhook = nil
	s.stage.Pass(time.Minute)
	if !cluster.Is(s.slicesOf(s.job("sweep"))[0], api.ConditionFinished) {
		t.Errorf("%s is not finished", first.Name)
	}
	s.wantPods("sweep", "suspend=false, 2 pods ungated, 0 gated")
}

func TestSuspendedJobKeepsTheQuotaOfItsPodsThroughAShrink(t *testing.T) {
	s := gated(t, "", "cpu=2")
	s.submit("job sweep queue=q pods=2 completions=100 cpu=1 elastic slow=1h", "job next queue=q cpu=1")
	s.stage.DelayActuator(time.Minute)
	s.meddle("suspend", s.job("sweep"))
	s.out.Reset()
	s.scaleBriefly("sweep", 1)
	if strings.Contains(s.out.String(), "resize") {
		t.Errorf("while both pods run:\n%s", s.out.String())
	}
}
