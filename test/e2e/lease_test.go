package e2e

import (
	"cmp"
	"testing"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/test/e2e/story"
)

func TestNothingHappensWhileKueueRuns(t *testing.T) {
	s := story.Alone(t, story.Options{})
	s.Queue("q", 1)
	lease := &coordinationv1.Lease{
		ObjectMeta: metav1.ObjectMeta{Namespace: "kueue-system", Name: "c1f6bfd2.kueue.x-k8s.io"},
		Spec: coordinationv1.LeaseSpec{
			HolderIdentity:       new("kueue-0"),
			LeaseDurationSeconds: new(int32(3600)),
			RenewTime:            new(metav1.NowMicro()),
		},
	}
	s.Create(lease)
	defer s.Delete(lease)
	s.Eventually("Docket says that it holds back", func() error {
		return story.Want(len(s.Docket.Ingest.Logged("deciding nothing", "Kueue holds its Lease")) > 0, "it has logged no such line")
	})
	decided, err := s.Docket.Scheduler.Metric("docket_scheduler_decisions_total")
	s.Must(err)

	s.Submit("train", "q", 1)
	s.Stays("Docket leaves the Job to Kueue", func() error {
		decisions, err := s.Docket.Scheduler.Metric("docket_scheduler_decisions_total")
		return cmp.Or(err, story.Equal("the number of decisions", decisions, decided),
			story.Want(story.Suspended(s.Job("train")), "it was started"), story.Equal("the number of Workloads", len(s.Workloads()), 0))
	})

	s.Docket.Kill()
	expectRefusal(
		t,
		s.Docket.Ingest.Program,
		s.Docket.Ingest.Args,
		"not installing while Kueue is running",
		"kueue-0",
		"scale Kueue's Deployment to 0",
	)

	s.Patch(lease, `{"spec": {"renewTime": "2020-01-01T00:00:00.000000Z"}}`) // as after a crash
	s.Must(s.Docket.Start())
	s.Runs("train")
	s.Must(story.Want(len(s.Docket.Ingest.Logged("adopting all that runs", "KueueActed")) > 0, "it did not notice that Kueue had run"))
}
