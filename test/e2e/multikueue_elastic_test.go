package e2e

import (
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/test/e2e/story"
)

func TestMultiKueueResizesAnElasticJob(t *testing.T) {
	f := story.SharedFleet(t)
	f.Connect(4)
	f.Queue("q", 8, f.Checked(story.DispatchCheck))
	f.Steer(f.East)
	job := f.NewJob("sweep", "q", 3)
	job.Annotations, job.Spec.Completions = map[string]string{api.ElasticJobAnnotation: "true"}, new(int32(100))
	f.Create(job)
	running := func(want int) (uids []types.UID) {
		f.Eventually("the Job runs its pods on the worker", func() error {
			uids = nil
			for _, pod := range f.East.Pods("sweep") {
				if pod.Status.Phase == corev1.PodRunning && pod.DeletionTimestamp == nil {
					uids = append(uids, pod.UID)
				}
			}
			return story.Equal("their number", len(uids), want)
		})
		return uids
	}
	f.RunsOn(f.East, "sweep")
	first := running(3)

	f.Patch(job, `{"spec": {"parallelism": 2}}`)
	kept := running(2)
	f.Must(story.Want(slices.Contains(first, kept[0]) && slices.Contains(first, kept[1]), "the shrink has replaced a pod"))
	f.Uses("q", 2)
	f.East.Uses("q", 2)

	f.East.Submit("other", "q", 1)
	f.East.Runs("other")
	f.Patch(job, `{"spec": {"parallelism": 4}}`)
	running(3)
	f.Eventually("the replacement says what its worker lacks", func() error {
		var messages []string
		for _, w := range f.Workloads() {
			for _, check := range w.Status.AdmissionChecks {
				if check.State == v1beta2.CheckStatePending {
					messages = append(messages, check.Message)
				}
			}
		}
		return story.Contains(strings.Join(messages, "\n"), f.East.Link.Name, "quota", "cpu")
	})
	f.East.Relay.Cut()
	f.East.Succeed("other")
	f.East.Uses("q", 4)
	f.East.Relay.Mend()
	all := running(4)
	f.Must(story.Want(slices.Contains(all, kept[0]) && slices.Contains(all, kept[1]), "the growth has replaced a pod"))
	f.Uses("q", 4)

	f.Patch(job, `{"spec": {"parallelism": 1}}`)
	f.Must(story.Want(slices.Contains(all, running(1)[0]), "the shrink has replaced a pod"))
	f.Uses("q", 1)
	f.East.Uses("q", 1)
}
