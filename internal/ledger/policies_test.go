package ledger

import (
	"testing"

	"github.com/docket-queue/docket/events"
)

func TestOnlyACommonCohortProtectsAgainstAnotherQueue(t *testing.T) {
	s := New()
	put := func(o events.Object) {
		o.UID = events.UID(string(o.Kind) + o.Name)
		s.Observe(&events.Fact{Object: &o})
	}
	for name, parent := range map[string]string{"lab": "company", "sales": "company"} {
		put(events.Object{Kind: events.KindCohort, Name: name, Cohort: &events.Cohort{Parent: parent}})
	}
	for name, cohort := range map[string]string{"vision": "lab", "speech": "lab", "ads": "sales", "alone": ""} {
		put(events.Object{Kind: events.KindClusterQueue, Name: name, ClusterQueue: &events.ClusterQueue{Cohort: cohort}})
	}
	protect := func(name string, spec events.QueuePolicy) {
		spec.Preemption = &events.PreemptionPolicy{MinRunTime: events.Hour}
		put(events.Object{Kind: events.KindQueuePolicy, Name: name, QueuePolicy: &spec})
		s.Begin(1000, firstPolicy)
	}
	want := func(victim, preemptor, policy string) {
		t.Helper()
		if got := s.PreemptionAgainst(s.ClusterQueues[victim], s.ClusterQueues[preemptor]).Policy; got != policy {
			t.Errorf("%s is protected from %s by %q, want %q", victim, preemptor, got, policy)
		}
	}
	protect("own", events.QueuePolicy{ClusterQueues: []string{"vision", "speech"}})
	want("vision", "vision", "own")
	want("vision", "speech", "")
	protect("of-lab", events.QueuePolicy{Cohorts: []string{"lab"}})
	want("vision", "speech", "of-lab")
	want("vision", "ads", "")
	want("ads", "vision", "")
	protect("of-company", events.QueuePolicy{Cohorts: []string{"company"}})
	want("vision", "vision", "own")
	want("vision", "speech", "of-lab")
	want("vision", "ads", "of-company")
	want("ads", "vision", "of-company")
	want("vision", "alone", "")
}
