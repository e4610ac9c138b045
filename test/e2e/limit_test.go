package e2e

import (
	"cmp"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/test/e2e/story"
)

func TestFullQueuesRefuseOnlyNewWork(t *testing.T) {
	s := story.Alone(t, story.Options{Split: true, Config: "integrations: {frameworks: [batch/job, pod]}\n"})
	ingest := s.Docket.Ingest
	counts := func(want float64) {
		s.Helper()
		s.Eventually("ingest has the count", func() error {
			got, err := ingest.Metric("docket_webhook_waiting_workloads")
			return cmp.Or(err, story.Equal("the number of waiting Workloads", got, want))
		})
	}
	refused := func(o client.Object) {
		s.Helper()
		err := s.Client.Create(s.Context(), o)
		s.Must(story.Want(apierrors.IsTooManyRequests(err), "creating %s gave %v", o.GetName(), err))
		s.Must(story.Contains(err.Error(), "waiting Workloads in this cluster is 2", "limit is 2", "submit it again", "--max-waiting"))
	}
	s.Queue("q", 1)
	s.Queue("wide", 10)
	s.Submit("first", "q", 1)
	s.Runs("first")
	s.Submit("second", "q", 1)
	s.Submit("astray", "missing", 1)
	s.Submit("early", "wide", 1, story.Label(api.PrebuiltWorkloadKey, "booked"))
	pair := story.Group{Name: "pair", Queue: "wide", Size: 2}
	left := s.Join(pair, "left")[0]
	s.Event(left, "ErrWorkloadCompose")
	s.Held("early")

	// The new process has seen none of that arrive.
	s.Must(ingest.Stop())
	ingest.Args = append(ingest.Args, "--max-waiting=2")
	s.Must(ingest.Start())
	counts(2)
	refused(s.NewJob("third", "q", 1))
	refused(newWorkload(s, "bare", 1))
	refused(story.Group{Name: "other", Queue: "wide", Size: 2}.Pod(s.Meta("other")))
	refusals, err := ingest.Metric("docket_webhook_limit_refusals_total")
	s.Must(cmp.Or(err, story.Equal("the number of refusals", refusals, 3)))

	// Another namespace is not refused.
	neighbour := *s
	neighbour.Namespace = "beside-" + s.Namespace
	s.Create(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: neighbour.Namespace}})
	s.Must(s.Client.Create(s.Context(), neighbour.NewJob("spared", "q", 1), client.DryRunAll))

	// What was accepted is completed, and gets its Workload and its pods.
	booked := newWorkload(s, "booked", 1)
	booked.Spec.QueueName = "wide"
	s.Create(booked)
	s.Runs("early")
	right := s.Join(pair, "right")[0]
	s.PodsRun(left, right)
	s.Delete(right)
	s.Gone(right)
	s.PodsRun(s.Join(pair, "spare")...)

	s.Succeed("first")
	s.Runs("second")
	counts(1)
	s.Submit("third", "q", 1)
	s.Succeed("second")
	s.Runs("third")
}
