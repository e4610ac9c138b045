package e2e

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/test/e2e/story"
)

func TestJobsTakeTurns(t *testing.T) {
	s := story.Alone(t, story.Options{Record: "turns"})
	history := s.History()
	s.Queue("q", 3)

	first := s.Submit("first", "q", 2)
	s.Must(story.Want(story.Suspended(first), "the webhook did not suspend the Job"))
	s.Runs("first")
	w := s.Workload("first")
	s.Must(story.Want(metav1.IsControlledBy(w, first), "the Workload's owners are %v", w.OwnerReferences))
	s.Must(story.Equal("its job-uid label", w.Labels[api.JobUIDLabel], string(first.UID)))
	s.Must(story.Equal("its ClusterQueue", w.Status.Admission.ClusterQueue, s.Global("q")))
	s.Event(first, "CreatedWorkload", w.Name)
	s.Event(first, "Started", s.Global("q"))
	s.Event(w, "Admitted")
	s.Uses("q", 2)

	s.Submit("second", "q", 3)
	s.Waits("second", "insufficient unused quota for cpu")
	s.Submit("small", "q", 1) // BestEffortFIFO lets it pass
	s.Runs("small")
	s.CheckInvariants()

	s.Succeed("first")
	s.Event(first, "FinishedWorkload", w.Name)
	s.Uses("q", 1)
	s.EndPods(s.Pods("small"), corev1.PodFailed)
	s.Shows("small", "Finished=True/Failed", "backoff limit")
	s.Succeed("second")
	s.Uses("q", 0)
	history.Expect("start first", "start small", "start second")
}

func TestSucceededPodsGiveQuotaBack(t *testing.T) {
	s := story.Shared(t)
	s.Queue("q", 4)
	s.Submit("wide", "q", 4)
	s.Runs("wide")
	s.Submit("next", "q", 2)
	s.Waits("next")

	s.EndPods(s.Pods("wide")[:1], corev1.PodSucceeded)
	s.Uses("q", 3)
	s.Waits("next")

	s.EndPods(s.Pods("wide")[:1], corev1.PodSucceeded)
	s.Runs("next", "wide")
	s.CheckInvariants()
	reclaimable := s.Workload("wide").Status.ReclaimablePods
	s.Must(story.Want(len(reclaimable) == 1 && reclaimable[0].Count == 2, "the reclaimable pods are %v, want 2", reclaimable))
}
