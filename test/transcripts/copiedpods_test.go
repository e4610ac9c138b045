package transcripts

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/test/sim/cluster"
)

func TestACopyOfATemplateTakesNoRoomOfItsJob(t *testing.T) {
	for _, meanwhile := range []string{"wait 1m", "restart-actuator"} {
		s := gated(t, "", "cpu=4")
		s.apply("job sweep queue=q pods=2 completions=100 cpu=1 elastic")
		s.stage.Pass(time.Minute)
		for _, name := range []string{"gated-copy", "ungated-copy"} {
			template := s.job("sweep").Spec.Template.DeepCopy()
			pod := &corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec}
			pod.Namespace, pod.Name = namespace, name
			if name == "ungated-copy" {
				pod.Spec.SchedulingGates = nil
			}
			s.must(s.api.Create(apiwrite.KindJobPod, pod))
		}
		s.do(meanwhile)
		s.scale("sweep", "4")
		s.do("wait 5m")
		s.wantPods("sweep", "suspend=false, 4 pods ungated, 0 gated")
		get := func(name string) cluster.Object {
			return s.api.Get(
				cluster.RefOf(apiwrite.KindJobPod, &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}),
			)
		}
		if !jobs.HasElasticGate(&get("gated-copy").(*corev1.Pod).Spec) || get("ungated-copy").GetDeletionTimestamp() != nil {
			t.Error("a copy was ungated or deleted")
		}
	}
}
