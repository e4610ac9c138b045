package sim

import (
	"maps"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1alpha1"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/test/sim/cluster"
	"github.com/docket-queue/docket/test/sim/reference"
)

// checkPolicyStatus counts again on which queues each QueuePolicy is in force.
func (w *world) checkPolicyStatus(s *ledger.State) {
	m := modelOf(s, false)
	for _, o := range cluster.List[*v1alpha1.QueuePolicy](w.api, events.KindQueuePolicy) {
		active := meta.FindStatusCondition(o.Status.Conditions, api.ConditionActive)
		if active == nil || active.Message == "" || active.ObservedGeneration != o.Generation {
			w.fail("QueuePolicy %s does not say whether it is in force: %+v", o.Name, active)
		}
		w.seen["a QueuePolicy is "+active.Reason]++
		var want v1alpha1.QueuePolicyStatus
		betweenQueues := false
		if i := slices.IndexFunc(m.Policies, func(p *reference.Policy) bool { return p.Name == o.Name }); i >= 0 {
			want = m.coverageOf(s, m.Policies[i])
			betweenQueues = m.Policies[i].Has(reference.Preemption) && len(o.Spec.Cohorts) > 0
		}
		inForce := active.Status == "True"
		if o.Status.ClusterQueueCount != want.ClusterQueueCount ||
			!reflect.DeepEqual(withoutHours(o.Status.ClusterQueues), want.ClusterQueues) ||
			(inForce != (want.ClusterQueueCount > 0) && (!inForce || !betweenQueues)) {
			w.fail("QueuePolicy %s shows %+v, but a recount gives %+v", o.Name, o.Status, want)
		}
	}
}

func (m *model) coverageOf(s *ledger.State, p *reference.Policy) (status v1alpha1.QueuePolicyStatus) {
	for _, name := range slices.Sorted(maps.Keys(m.queues)) {
		covered := false
		for n := m.queues[name]; n != nil; n = n.Parent {
			covered = covered || p.Names(n)
		}
		if !covered || s.Named(events.KindClusterQueue, "", name) == nil {
			continue
		}
		entry := v1alpha1.CoveredQueue{Name: name}
		for _, section := range []reference.Section{reference.RunTime, reference.Backfill, reference.Preemption, reference.PerUser,
			reference.Budget} {
			if winner, _ := m.Nearest(m.queues[name], section); winner == p {
				entry.Sections = append(entry.Sections, string(section))
			} else if p.Has(section) {
				entry.Overruled = append(entry.Overruled, v1alpha1.OverruledSection{Section: string(section), By: winner.Name})
			}
		}
		if entry.Sections != nil {
			status.ClusterQueueCount++
		}
		status.ClusterQueues = append(status.ClusterQueues, entry)
	}
	return status
}
