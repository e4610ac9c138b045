package e2e

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/test/e2e/story"
)

// fullQueue runs the Job "first", and has "second" wait for its quota.
func fullQueue(s *story.Story) {
	s.Helper()
	s.Queue("q", 2)
	s.Submit("first", "q", 2)
	s.Runs("first")
	s.Submit("second", "q", 1)
	s.Waits("second")
}

func expectOrphanFreed(s *story.Story) {
	s.Helper()
	s.Runs("second")
	s.Uses("q", 1)
	s.Shows("first", "Finished=True/OwnerNotFound")
	s.Must(story.Equal("the number of orphaned pods, which are the user's to keep,", len(s.Pods("first")), 2))
}

func TestOrphanDeletionFreesQuota(t *testing.T) {
	s := story.Shared(t)
	fullQueue(s)
	s.Delete(s.Job("first"), metav1.DeletePropagationOrphan)
	expectOrphanFreed(s)
}

func TestOrphanDeletionWhileDown(t *testing.T) {
	s := story.Alone(t, story.Options{Record: "orphan"})
	fullQueue(s)
	s.Docket.Kill()

	first := s.Job("first")
	s.Delete(first, metav1.DeletePropagationOrphan)
	s.Gone(first)
	s.Must(story.Equal("the number of the Workload's owners", len(s.Workload("first").OwnerReferences), 0))

	s.Must(s.Docket.Start())
	expectOrphanFreed(s)
}
