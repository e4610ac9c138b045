package e2e

import (
	"cmp"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1alpha1"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/test/e2e/story"
)

func preemptsLower(spec *v1beta2.ClusterQueueSpec) {
	spec.Preemption = &v1beta2.ClusterQueuePreemption{WithinClusterQueue: "LowerPriority"}
}

// giveNotice makes the priority class high, and a policy for the queue q that is in force once it returns.
func giveNotice(s *story.Story) *v1alpha1.QueuePolicy {
	policy := &v1alpha1.QueuePolicy{ObjectMeta: s.GlobalMeta("notice"), Spec: v1alpha1.QueuePolicySpec{
		ClusterQueues: []string{s.Global("q")},
		Preemption:    &v1alpha1.Preemption{Notice: "1h"},
	}}
	s.Create(&v1beta2.WorkloadPriorityClass{ObjectMeta: s.GlobalMeta("high"), Value: 100}, policy)
	policyInForce(s, policy)
	return policy
}

func policyInForce(s *story.Story, policy *v1alpha1.QueuePolicy) {
	s.Eventually("the policy is in force", func() error {
		err := s.Client.Get(s.Context(), client.ObjectKeyFromObject(policy), policy)
		c := meta.FindStatusCondition(policy.Status.Conditions, api.ConditionActive)
		active := c != nil && c.Status == metav1.ConditionTrue && c.ObservedGeneration == policy.Generation
		return cmp.Or(err, story.Want(active, "it is not"))
	})
}

// noticeOn waits until a Job and both its pods bear the same time, or none.
func noticeOn(s *story.Story, name string, want bool) (at string) {
	s.Eventually("the Job and its pods agree on their notice", func() error {
		at = s.Job(name).Annotations[jobs.StopAtAnnotation]
		pods := s.Pods(name)
		err := cmp.Or(story.Equal("whether the Job is told", at != "", want), story.Equal("the number of pods", len(pods), 2))
		for _, pod := range pods {
			err = cmp.Or(err, story.Equal("the time on pod "+pod.Name, pod.Annotations[jobs.StopAtAnnotation], at))
		}
		return err
	})
	return at
}

func TestVictimIsToldAndSparedAndStopped(t *testing.T) {
	s := story.Shared(t)
	s.Queue("q", 2, preemptsLower)
	policy := giveNotice(s)
	high := story.Label(api.PriorityClassLabel, s.Global("high"))
	low := s.Submit("low", "q", 2)
	s.Runs("low")

	urgent := s.Submit("urgent", "q", 1, high)
	at := noticeOn(s, "low", true)
	s.Shows("low", "PreemptionNotice=True/InClusterQueue", at, "urgent")
	s.Event(low, "PreemptionNotice", at)
	s.Waits("urgent", "notice until "+at)

	s.Delete(urgent)
	noticeOn(s, "low", false)
	s.Event(low, "Spared")
	s.Runs("low")

	s.Patch(policy, `{"spec": {"preemption": {"notice": "1s"}}}`)
	policyInForce(s, policy)
	s.Submit("again", "q", 1, high)
	s.Runs("again")
	s.Eventually("the stopped Job has lost its mark", func() error {
		return story.Equal("the mark", s.Job("low").Annotations[jobs.StopAtAnnotation], "")
	})
}

func TestMultiKueueVictimIsToldOnItsWorker(t *testing.T) {
	f := story.SharedFleet(t)
	f.Connect(2)
	f.Queue("q", 2, f.Checked(story.DispatchCheck), preemptsLower)
	giveNotice(f.Story)
	f.Submit("low", "q", 2)
	worker := f.Placed("low")
	f.RunsOn(worker, "low")

	urgent := f.Submit("urgent", "q", 1, story.Label(api.PriorityClassLabel, f.Global("high")))
	at := noticeOn(worker.Story, "low", true)
	f.Shows("low", "PreemptionNotice=True/InClusterQueue", at)

	f.Delete(urgent)
	noticeOn(worker.Story, "low", false)
	f.SucceedOn(worker, "low")
}
