package e2e

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/docket-queue/docket/internal/api/v1alpha1"
	"github.com/docket-queue/docket/test/e2e/story"
)

func TestASpentBudgetHoldsAndThenScavenges(t *testing.T) {
	s := story.Shared(t)
	s.Queue("q", 8)
	s.Submit("spender", "q", 4)
	s.Runs("spender")
	policy := &v1alpha1.QueuePolicy{ObjectMeta: s.GlobalMeta("budget"), Spec: v1alpha1.QueuePolicySpec{
		ClusterQueues: []string{s.Global("q")},
		Budget: &v1alpha1.Budget{
			Period: "Month", TimeZone: "Asia/Kathmandu", Hours: corev1.ResourceList{"cpu": resource.MustParse("1m")},
		},
	}}
	s.Create(policy)
	s.Eventually("the status shows that the budget is spent", func() error {
		s.Must(s.Client.Get(s.Context(), client.ObjectKeyFromObject(policy), policy))
		queues := policy.Status.ClusterQueues
		return story.Want(len(queues) == 1 && queues[0].Budget != nil && queues[0].Budget.Resources[0].Spent, "it has %+v", queues)
	})
	s.Eventually("the ClusterQueue has an Event", func() error {
		var events corev1.EventList
		s.Must(s.Client.List(s.Context(), &events, client.MatchingFields{"involvedObject.name": s.Global("q"), "reason": "BudgetSpent"}))
		return story.Equal("their number", len(events.Items), 1)
	})

	s.Submit("late", "q", 1)
	s.Waits("late", "budget", "until the next period")
	s.Patch(policy, `{"spec": {"budget": {"whenSpent": "Scavenge"}}}`)
	s.Runs("spender", "late")
	s.Shows("late", "BudgetSpent=True/Scavenging")
}
