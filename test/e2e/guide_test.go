package e2e

import (
	"cmp"
	"strings"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/test/e2e/story"
)

// TestTeamsGuide follows docs/guides/teams.md, and checks what it promises in bold.
func TestTeamsGuide(t *testing.T) {
	s := story.Alone(t, story.Options{})
	apply := func(names ...string) {
		t.Helper()
		for _, name := range names {
			s.Apply(s.ListingOf("docs/guides/teams.md", name))
		}
	}

	apply("namespaces.yaml", "flavor.yaml", "quota.yaml", "localqueues.yaml")
	vision, speech := s.In("vision"), s.In("speech")
	visionHistory, speechHistory := vision.History(), speech.History()

	// A team keeps to its own quota.
	apply("train.yaml", "sweep.yaml")
	vision.Runs("train")
	vision.Waits("sweep", "Waiting for quota")
	awaitGPUs(s, "vision", 8, 0)
	s.Must(story.Equal("the accelerator of train's pods", vision.Pods("train")[0].Spec.NodeSelector["accelerator"], "a100"))

	// In a cohort it borrows, and the lender has to wait.
	apply("borrowing.yaml")
	vision.Runs("sweep")
	awaitGPUs(s, "vision", 12, 4)
	apply("release.yaml")
	speech.Waits("release", "Waiting for quota")

	// The lender reclaims its quota from the Job that started last.
	apply("preemption.yaml")
	speech.Runs("release")
	vision.Shows("sweep", "Preempted=True/InCohortReclamation")
	vision.Waits("sweep")
	awaitGPUs(s, "vision", 8, 0)
	awaitGPUs(s, "speech", 8, 0)

	// An urgent Job preempts within its team, and leaves room for a small one.
	apply("priority.yaml", "hotfix.yaml")
	vision.Runs("hotfix", "sweep")
	vision.Shows("train", "Preempted=True/InClusterQueue")
	vision.Waits("train")
	speechHistory.Expect("start release")

	speech.Delete(speech.Job("release"))
	vision.Runs("train")
	awaitGPUs(s, "vision", 16, 8)

	// hotfix and sweep start in one cycle, so their order is open.
	stops := ""
	for _, change := range visionHistory.Switches() {
		if strings.HasPrefix(change, "stop ") {
			stops += change + ";"
		}
	}
	s.Must(story.Equal("vision's stops", stops, "stop sweep;stop train;"))
}

// awaitGPUs waits until a ClusterQueue shows that many GPUs in use, and borrowed.
func awaitGPUs(s *story.Story, queue string, used, borrowed int64) {
	s.Helper()
	s.Eventually("ClusterQueue "+queue+" shows its GPUs", func() error {
		var cq v1beta2.ClusterQueue
		s.Must(s.Client.Get(s.Context(), client.ObjectKey{Name: queue}, &cq))
		var gotUsed, gotBorrowed int64
		for _, flavor := range cq.Status.FlavorsUsage {
			for _, r := range flavor.Resources {
				if r.Name == "nvidia.com/gpu" {
					gotUsed += r.Total.Value()
					gotBorrowed += r.Borrowed.Value()
				}
			}
		}
		return cmp.Or(story.Equal("the number in use", gotUsed, used), story.Equal("the number borrowed", gotBorrowed, borrowed))
	})
}
