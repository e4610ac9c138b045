package e2e

import (
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1alpha1"
	"github.com/docket-queue/docket/test/e2e/story"
)

func TestTimeLimitsAndUsers(t *testing.T) {
	s := story.Shared(t)
	s.Queue("q", 8)
	policy := &v1alpha1.QueuePolicy{ObjectMeta: s.GlobalMeta("limits"), Spec: v1alpha1.QueuePolicySpec{
		ClusterQueues: []string{s.Global("q")}, RunTime: &v1alpha1.RunTime{Default: "1h", Max: "2h"},
	}}
	s.Create(policy)
	s.Eventually("the policy is in force", func() error {
		s.Must(s.Client.Get(s.Context(), client.ObjectKeyFromObject(policy), policy))
		return story.Equal("the count of its queues", policy.Status.ClusterQueueCount, 1)
	})

	s.Submit("greedy", "q", 1, func(job *batchv1.Job) { job.Spec.ActiveDeadlineSeconds = new(int64(7201)) })
	s.Waits("greedy", "above the maximum of 2h", "activeDeadlineSeconds")
	user := s.Submit("silent", "q", 1).Annotations[api.UserAnnotation]
	s.Runs("silent")
	shown := s.Shows("silent", "TimeLimited=True/QueueDefault", "3600s")
	s.Must(story.Want(user != "" && shown.Annotations[api.UserAnnotation] == user, "the Job's user is %q, and its Workload has %v",
		user, shown.Annotations))
	s.Patch(s.Job("greedy"), `{"spec": {"activeDeadlineSeconds": 7200}}`)
	s.Runs("greedy")

	// A controller creates the pods of a StatefulSet, and they have no end.
	set := &appsv1.StatefulSet{ObjectMeta: s.Meta("server"), Spec: appsv1.StatefulSetSpec{
		Selector: &metav1.LabelSelector{MatchLabels: map[string]string{"app": "server"}}, Template: story.Template(),
	}}
	set.Labels, set.Spec.Template.Labels = map[string]string{api.QueueLabel: "q"}, set.Spec.Selector.MatchLabels
	set.Spec.Template.Spec.RestartPolicy = corev1.RestartPolicyAlways
	s.Create(set)
	s.Eventually("the set's pod has the set's user", func() error {
		var pod corev1.Pod
		if err := s.Client.Get(s.Context(), client.ObjectKey{Namespace: s.Namespace, Name: "server-0"}, &pod); err != nil {
			return err
		}
		return story.Equal("its user", pod.Annotations[api.UserAnnotation], user)
	})
	served := s.Shows("server", "Admitted=True/Admitted")
	s.Must(story.Want(!story.Is(served, api.ConditionTimeLimited), "a serving kind has a time limit"))
}
