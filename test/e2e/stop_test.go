package e2e

import (
	"cmp"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/diff"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/test/e2e/story"
)

func expectRestored(s *story.Story, original *batchv1.Job) {
	s.Helper()
	s.Eventually("the Job is as it was submitted", func() error {
		job := s.Job(original.Name)
		return cmp.Or(
			story.Want(equality.Semantic.DeepEqual(job.Spec, original.Spec), "its spec differs:\n%s", diff.Diff(original.Spec, job.Spec)),
			story.Want(job.Status.StartTime == nil, "it has a start time"),
			story.Equal("its stopping annotation", job.Annotations[api.StoppingAnnotation], ""))
	})
}

// The second start lands on another flavor, which it could not if anything of
// the first were left in the template.
func TestStopRestoresTheTemplate(t *testing.T) {
	s := story.Alone(t, story.Options{Record: "drain"})
	spot := corev1.Toleration{Key: "spot", Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoSchedule}
	s.Flavor("spot", v1beta2.ResourceFlavorSpec{NodeLabels: map[string]string{"pool": "spot"}, Tolerations: []corev1.Toleration{spot}})
	s.Flavor("owned", v1beta2.ResourceFlavorSpec{NodeLabels: map[string]string{"pool": "owned"}})
	s.QueueOf("q", []v1beta2.FlavorQuotas{s.Quota("spot", 2), s.Quota("owned", 2)})
	original := s.Submit("train", "q", 2, func(job *batchv1.Job) { job.Spec.Template.Spec.NodeSelector = map[string]string{"disk": "ssd"} })
	expectPlaced := func(pool string, tolerations int) {
		t.Helper()
		s.Runs("train")
		template := s.Job("train").Spec.Template
		s.Must(cmp.Or(
			story.Equal("the pool", template.Spec.NodeSelector["pool"], pool),
			story.Equal("the user's own selector", template.Spec.NodeSelector["disk"], "ssd"),
			story.Equal("the number of tolerations", len(template.Spec.Tolerations), tolerations),
			story.Equal("the queue label", template.Labels[api.ClusterQueueLabel], s.Global("q")),
			story.Equal("the Workload annotation", template.Annotations[api.WorkloadAnnotation], s.Workload("train").Name)))
	}
	expectPlaced("spot", 1)

	s.SetStopPolicy("q", v1beta2.StopPolicyHoldAndDrain)
	s.Shows("train", "Evicted=True/ClusterQueueStopped")
	s.Event(original, "Stopped", "drained")
	s.Waits("train", "is stopped")
	expectRestored(s, original)
	s.Uses("q", 0)
	s.CheckInvariants()

	s.Patch(s.ClusterQueue("q"), `{"spec": {"stopPolicy": "None", "resourceGroups": [{"coveredResources": ["cpu"], "flavors": [
		{"name": "`+s.Global("owned")+`", "resources": [{"name": "cpu", "nominalQuota": 2}]}]}]}}`)
	expectPlaced("owned", 0)
	s.Shows("train", "Requeued=True/ClusterQueueRestarted")
}

func TestDeactivation(t *testing.T) {
	s := story.Shared(t)
	s.Queue("q", 1)
	paused := s.Submit("paused", "q", 1)
	s.Runs("paused")
	s.Submit("other", "q", 1)
	s.Waits("other")

	s.Patch(s.Workload("paused"), `{"spec": {"active": false}}`)
	s.Shows("paused", "Evicted=True/Deactivated")
	s.Waits("paused", "set spec.active to true")
	expectRestored(s, paused)
	s.Succeed("other")
	s.Uses("q", 0)
	s.Waits("paused", "deactivated")

	s.Patch(s.Workload("paused"), `{"spec": {"active": true}}`)
	s.Runs("paused")
	s.Shows("paused", "Requeued=True/Reactivated")
}

func TestHoldLetsRunningJobsFinish(t *testing.T) {
	s := story.Shared(t)
	history := s.History()
	s.Queue("q", 2)
	s.Submit("early", "q", 1)
	s.Runs("early")

	s.Patch(s.LocalQueue("q"), `{"spec": {"stopPolicy": "Hold"}}`)
	s.Eventually("the LocalQueue is stopped", func() error {
		return story.Equal("its reason", s.LocalQueue("q").Status.Conditions[0].Reason, "Stopped")
	})
	s.Submit("late", "q", 1)
	s.Waits("late", "LocalQueue q is stopped")
	s.Succeed("early")

	s.Patch(s.LocalQueue("q"), `{"spec": {"stopPolicy": "None"}}`)
	s.Runs("late")
	history.Expect("start early", "start late")
}
