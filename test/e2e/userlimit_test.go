package e2e

import (
	"fmt"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/docket-queue/docket/internal/api/v1alpha1"
	"github.com/docket-queue/docket/test/e2e/story"
)

func TestAUsersWaitingJobsAreLimited(t *testing.T) {
	s := story.Shared(t)
	s.Queue("q", 2)
	s.Queue("other", 1)
	policy := &v1alpha1.QueuePolicy{ObjectMeta: s.GlobalMeta("fair"), Spec: v1alpha1.QueuePolicySpec{
		ClusterQueues: []string{s.Global("q")}, PerUser: &v1alpha1.PerUser{Waiting: new(int32(3))},
	}}
	s.Create(policy)
	policyInForce(s, policy)
	refused := func(o client.Object) {
		s.Helper()
		err := s.Client.Create(s.Context(), o)
		s.Must(story.Want(apierrors.IsTooManyRequests(err), "creating %s gave %v", o.GetName(), err))
		s.Must(story.Contains(err.Error(), "has 3 waiting in ClusterQueue "+s.Global("q"), "QueuePolicy "+policy.Name, "perUser.waiting"))
	}

	// Work that runs does not count.
	pair := story.Group{Name: "pair", Queue: "q", Size: 2}
	pods := s.Join(pair, "left", "right")
	s.PodsRun(pods...)
	for i := range 3 {
		s.Submit(fmt.Sprint("waits-", i), "q", 1)
	}
	s.Waits("waits-2")
	refused(s.NewJob("fourth", "q", 1))
	refused(newWorkload(s, "bare", 1))
	refused(story.Group{Name: "new", Queue: "q", Size: 2}.Pod(s.Meta("new")))

	// Another queue, another user and a replacement of running work are not refused.
	s.Submit("elsewhere", "other", 1)
	config, err := clientcmd.BuildConfigFromFlags("", s.Kubeconfig())
	s.Must(err)
	config.Impersonate.UserName, config.Impersonate.Groups = "bob", []string{"system:masters"}
	bob, err := client.New(config, client.Options{})
	s.Must(err)
	s.Must(bob.Create(s.Context(), s.NewJob("bobs", "q", 1)))
	s.Delete(pods[1])
	s.Gone(pods[1])
	s.PodsRun(s.Join(pair, "spare")...)

	s.Delete(s.Job("waits-0"))
	s.Eventually("there is room again", func() error { return s.Client.Create(s.Context(), s.NewJob("fourth", "q", 1)) })
}
