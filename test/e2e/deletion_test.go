package e2e

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/test/e2e/story"
)

func TestDeletedJob(t *testing.T) {
	story.Parallel(t)
	for _, policy := range []metav1.DeletionPropagation{metav1.DeletePropagationBackground, metav1.DeletePropagationForeground} {
		t.Run(string(policy), func(t *testing.T) {
			s := story.Shared(t)
			fullQueue(s)
			job, w := s.Job("first"), s.Workload("first")
			s.Delete(job, policy)
			s.Runs("second")
			s.Gone(w)
			s.Gone(job)
			s.Uses("q", 1)
		})
	}
}

func TestRecreatedJobQueuesAfresh(t *testing.T) {
	s := story.Shared(t)
	fullQueue(s)
	old := s.Workload("first")
	s.Delete(s.Job("first"))
	again := s.Submit("first", "q", 2)

	s.Gone(old)
	s.Runs("second")
	s.Waits("first", "insufficient unused quota")
	s.Must(story.Want(metav1.IsControlledBy(s.Workload("first"), again), "the Workload is not the new Job's"))
}

func TestDeletedWorkloadStopsItsJob(t *testing.T) {
	s := story.Shared(t)
	s.Queue("q", 1)
	job := s.Submit("train", "q", 1)
	s.Runs("train")
	s.SetStopPolicy("q", v1beta2.StopPolicyHold) // or it would be back at once

	old := s.Workload("train")
	s.Delete(old)
	s.Gone(old)
	s.Event(job, "Stopped", "The Workload was deleted")
	s.Waits("train", "is stopped")
	expectRestored(s, job)
	s.Must(story.Equal("the new Workload's name", s.Workload("train").Name, old.Name))
	s.Uses("q", 0)

	s.SetStopPolicy("q", v1beta2.StopPolicyNone)
	s.Runs("train")
}

func TestQueueInUseOutlivesDeletion(t *testing.T) {
	s := story.Shared(t)
	flavor := s.Flavor("q", v1beta2.ResourceFlavorSpec{})
	s.QueueOf("q", []v1beta2.FlavorQuotas{s.Quota("q", 1)})
	s.Submit("first", "q", 1)
	s.Runs("first")
	s.Submit("second", "q", 1)

	cq := s.ClusterQueue("q")
	s.Delete(cq)
	s.Delete(flavor)
	s.Waits("second", "it is being deleted")
	s.Uses("q", 1)
	s.Must(s.Client.Get(s.Context(), client.ObjectKeyFromObject(flavor), flavor))

	s.Succeed("first")
	s.Gone(cq)
	s.Gone(flavor)
	s.Waits("second", "ClusterQueue "+cq.Name, "does not exist")
}

func TestDeletedNamespaceFreesQuota(t *testing.T) {
	s := story.Shared(t)
	s.Queue("q", 1)
	doomed := &corev1.Namespace{ObjectMeta: s.GlobalMeta("doomed")}
	queue := &v1beta2.LocalQueue{ObjectMeta: s.Meta("q"), Spec: v1beta2.LocalQueueSpec{ClusterQueue: s.Global("q")}}
	job := s.NewJob("tenant", "q", 1)
	queue.Namespace, job.Namespace = doomed.Name, doomed.Name
	s.Create(doomed, queue, job)
	s.Uses("q", 1)
	s.Submit("next", "q", 1)
	s.Waits("next")

	s.Delete(doomed)
	s.Runs("next")
	s.Gone(doomed)
}
