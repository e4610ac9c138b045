package e2e

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/test/e2e/story"
)

func newWorkload(s *story.Story, name string, pods int32) *v1beta2.Workload {
	return &v1beta2.Workload{ObjectMeta: s.Meta(name), Spec: v1beta2.WorkloadSpec{
		QueueName: "q", PodSets: []v1beta2.PodSet{{Name: "main", Count: pods, Template: story.Template()}},
	}}
}

func TestPrebuiltWorkload(t *testing.T) {
	s := story.Shared(t)
	s.Queue("q", 4)
	job := s.Submit("train", "q", 2, story.Label(api.PrebuiltWorkloadKey, "booked"))
	s.Held("train", "prebuilt Workload booked does not exist")

	booked := newWorkload(s, "booked", 2)
	booked.Spec.PodSets[0].Template.Spec = job.Spec.Template.Spec // with the API server's defaults
	s.Create(booked)
	s.Runs("train")
	s.Must(story.Want(metav1.IsControlledBy(s.Workload("booked"), job), "the Job does not control the Workload"))

	s.Submit("rival", "q", 2, story.Label(api.PrebuiltWorkloadKey, "booked"))
	s.Held("rival", "belongs to another object")
	s.Must(story.Equal("the number of Workloads", len(s.Workloads()), 1))
	s.Uses("q", 2)

	s.Succeed("train")
	s.Uses("q", 0)
}

func TestPrebuiltWorkloadTooSmall(t *testing.T) {
	s := story.Shared(t)
	history := s.History()
	s.Queue("q", 4)
	s.Create(newWorkload(s, "booked", 1))
	s.Uses("q", 1)

	s.Submit("train", "q", 3, story.Label(api.PrebuiltWorkloadKey, "booked"))
	s.Shows("booked", "Finished=True/OutOfSync")
	s.Held("train", "does not match its prebuilt Workload")
	s.Uses("q", 0)
	history.Expect()
}

// The story plays the controller of a kind that Docket does not know.
func TestBareWorkloads(t *testing.T) {
	s := story.Shared(t)
	s.Queue("q", 2)
	s.Create(newWorkload(s, "first", 2), newWorkload(s, "second", 2), newWorkload(s, "third", 2))
	s.Shows("first", "Admitted=True")
	s.Shows("third", "QuotaReserved=False/Pending", "insufficient unused quota")
	s.CheckInvariants()

	s.SetCondition(
		s.Workload("first"),
		metav1.Condition{Type: api.ConditionFinished, Status: metav1.ConditionTrue, Reason: "Succeeded", Message: "all done"},
	)
	s.Delete(s.Shows("second", "Admitted=True"))
	s.Shows("third", "Admitted=True")
	s.Shows("first", "Finished=True/Succeeded", "all done")

	// Only its controller knows when an evicted one has stopped.
	s.SetStopPolicy("q", v1beta2.StopPolicyHoldAndDrain)
	evicted := s.Shows("third", "Evicted=True/ClusterQueueStopped", "until its own controller removes status.admission")
	s.Uses("q", 2)
	s.PatchStatus(evicted, `{"status": {"admission": null, "conditions": [{"type": "QuotaReserved", "status": "False",
		"reason": "Pending", "message": "stopped", "lastTransitionTime": "2025-01-01T00:00:00Z"}]}}`)
	s.Uses("q", 0)
	s.SetStopPolicy("q", v1beta2.StopPolicyNone)
	s.Shows("third", "Admitted=True")
}
