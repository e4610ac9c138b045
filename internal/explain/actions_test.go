package explain

import (
	"reflect"
	"testing"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
)

func TestEveryDecisionHasALabel(t *testing.T) {
	s := ledger.New()
	s.Workloads[1] = &ledger.Workload{
		ID: 1, Spec: &events.Spec{}, Queue: &ledger.LocalQueue{},
		Status: &ledger.WorkloadStatus{Attempt: ledger.Attempt{Admission: &events.Admission{}}},
	}
	for field := range reflect.TypeFor[events.Decision]().Fields() {
		if field.Type.Kind() != reflect.Pointer || field.Name == "Recover" { // which needs a started job
			continue
		}
		d := events.Decision{Workload: 1}
		reflect.ValueOf(&d).Elem().FieldByIndex(field.Index).Set(reflect.New(field.Type.Elem()))
		if action := Decision(s, &d).Action; actionLabels[action] == "" {
			t.Errorf("the decision %s has the action %q, which has no label", field.Name, action)
		}
	}
}

func TestReclaimablePodsNameTheirPodSets(t *testing.T) {
	w := &ledger.Workload{Spec: &events.Spec{PodSets: []events.PodSet{{Name: "driver", Count: 1}, {Name: "workers", Count: 4}}}}
	const want = "quota is no longer needed for 3 of the 4 pods of pod set workers"
	if got := reclaimablePods(w, []int32{0, 3}); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
