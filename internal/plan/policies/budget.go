package policies

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api/v1alpha1"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
	"github.com/docket-queue/docket/internal/plan/reconcile"
)

// maxBudgetLines is for how many pairs of a queue and a resource a status has figures.
const maxBudgetLines = 4000

// budgetStatus returns a queue's last reading, or nil if that has yet to be made for the budget that it has now.
func budgetStatus(s *ledger.State, cq *ledger.ClusterQueue) *v1alpha1.BudgetStatus {
	r, hours := s.Reading(cq.Name), cq.Policies.Budget.Spec.Hours
	sameResource := func(a, b events.Quantity) bool { return a.Resource == b.Resource }
	if r == nil || s.Meter(cq.Name).Trust != ledger.MeterRead || !slices.EqualFunc(r.Used, hours, sameResource) {
		return nil
	}
	status := &v1alpha1.BudgetStatus{}
	if r.AnyUsed() { // or each new period would cost a write
		status.PeriodStart, status.PeriodEnd = new(metav1.NewTime(r.Start.Std())), new(metav1.NewTime(r.End.Std()))
		status.CountedUntil = new(metav1.NewMicroTime(r.At.Std()))
	}
	for i, q := range r.Used {
		used := quota.FromHours(q)
		status.Resources = append(status.Resources, v1alpha1.BudgetHours{
			Name:  q.Resource,
			Used:  explain.Hours(q.Resource, used, explain.ExactPlaces),
			Left:  explain.Hours(q.Resource, quota.FromHours(hours[i]).Sub(used).Positive(), explain.ExactPlaces),
			Spent: slices.Contains(r.Spent, q.Resource),
		})
	}
	return status
}

// addBudgets gives the listed queues their figures. It reports whether all have been read, since
// until then the live status may be all that knows their hours.
func (p *policyStatus) addBudgets(s *ledger.State, o *ledger.Object) bool {
	lines := 0
	for i := range p.queues {
		cq := s.ClusterQueues[p.queues[i].Name]
		if cq.Policies.Budget.Policy != o.Name {
			continue
		}
		status := budgetStatus(s, cq)
		if status == nil {
			return false
		}
		lines += len(status.Resources)
		if lines <= maxBudgetLines {
			p.queues[i].Budget = status
		}
	}
	return true
}

// spentEvents returns an Event for each budget that a status shows as spent, and the last one did not.
func spentEvents(s *ledger.State, have, want []v1alpha1.CoveredQueue) (list []apiwrite.Event) {
	shown := map[[2]string]bool{}
	for _, queue := range have {
		for _, resource := range spentResources(queue) {
			shown[[2]string{queue.Name, resource}] = true
		}
	}
	for _, queue := range want {
		for _, resource := range spentResources(queue) {
			if shown[[2]string{queue.Name, resource}] {
				continue
			}
			cq := s.ClusterQueues[queue.Name]
			about := corev1.ObjectReference{APIVersion: v1beta2.GroupVersion.String(), Kind: "ClusterQueue", Name: cq.Name}
			about.UID = types.UID(cq.Object.UID)
			list = append(list, apiwrite.Event{
				About: about, Source: reconcile.AdmissionSource, Warning: true, Reason: string(events.WaitBudget),
				Message: explain.BudgetRanOut(cq, s.Reading(cq.Name), resource),
			})
		}
	}
	return list
}

func spentResources(queue v1alpha1.CoveredQueue) (names []string) {
	if queue.Budget == nil {
		return nil
	}
	for _, hours := range queue.Budget.Resources {
		if hours.Spent {
			names = append(names, hours.Name)
		}
	}
	return names
}
