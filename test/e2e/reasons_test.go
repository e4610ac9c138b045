package e2e

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/test/e2e/story"
)

func TestInactiveQueueNamesTheCause(t *testing.T) {
	s := story.Shared(t)
	s.QueueOf("q", []v1beta2.FlavorQuotas{s.Quota("tpu", 1)})
	job := s.Submit("train", "q", 1)

	cause := "ResourceFlavor " + s.Global("tpu") + " does not exist"
	s.Shows("train", "QuotaReserved=False/Inadmissible", cause)
	s.Must(story.Equal("the Event's type", s.Event(job, "Waiting", cause).Type, corev1.EventTypeWarning))
	active := meta.FindStatusCondition(s.ClusterQueue("q").Status.Conditions, api.ConditionActive)
	s.Must(story.Equal("the ClusterQueue's reason", active.Reason, "FlavorNotFound"))
	s.CheckInvariants()

	s.Flavor("tpu", v1beta2.ResourceFlavorSpec{})
	s.Runs("train")
}

// Each cure uncovers the next obstacle, and the Job's one Event follows.
func TestReasonFollowsTheCause(t *testing.T) {
	s := story.Shared(t)
	job := s.Submit("train", "q", 2, story.Label(api.PriorityClassLabel, s.Global("urgent")))
	s.Held("train", "WorkloadPriorityClass "+s.Global("urgent")+" does not exist")

	s.Create(&v1beta2.WorkloadPriorityClass{ObjectMeta: s.GlobalMeta("urgent"), Value: 100})
	s.Waits("train", "LocalQueue q does not exist")

	s.Queue("q", 1, func(cq *v1beta2.ClusterQueueSpec) {
		cq.StopPolicy = v1beta2.StopPolicyHold
		cq.NamespaceSelector.MatchLabels = map[string]string{"team": s.Namespace}
	})
	s.Waits("train", "is stopped")

	s.SetStopPolicy("q", v1beta2.StopPolicyNone)
	s.Waits("train", "does not match the namespaceSelector")

	s.Patch(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: s.Namespace}}, `{"metadata": {"labels": {"team": "`+s.Namespace+`"}}}`)
	s.Waits("train", "allows at most 1 cpu, and 2 is needed")

	// Events expire, but a Job can wait for days.
	notice := s.Event(job, "Waiting", "allows at most")
	s.Delete(&notice)
	s.Event(job, "Waiting", "allows at most")

	s.Patch(job, `{"spec": {"parallelism": 1}}`)
	s.Runs("train")
}

func TestReasonBehindStrictHead(t *testing.T) {
	s := story.Alone(t, story.Options{Record: "strict"})
	history := s.History()
	s.Queue("q", 3, story.StrictFIFO)
	s.Submit("running", "q", 2)
	s.Runs("running")

	s.Submit("head", "q", 3)
	s.Waits("head", "insufficient unused quota for cpu")
	s.Submit("small", "q", 1) // it would fit
	s.Waits("small", "behind Workload "+s.Workload("head").Name, "StrictFIFO")
	s.CheckInvariants()

	s.Succeed("running")
	s.Runs("head")
	s.Waits("small", "insufficient unused quota for cpu")
	s.Succeed("head")
	s.Runs("small")
	history.Expect("start running", "start head", "start small")
}
