package framework_test

import (
	"slices"
	"testing"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/jobs/framework"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/observe"
)

func TestAPlacedJobHasOnlyTheTolerationsOfItsStart(t *testing.T) {
	for kind, text := range map[string]string{
		"JobSet":     "spec: {replicatedJobs: [{name: a, template: {spec: {template: POD}}}]}",
		"AppWrapper": "spec: {components: [{template: {apiVersion: batch/v1, kind: Job, spec: {template: POD}}}]}",
		"TrainJob":   "spec: {runtimeRef: {name: torch}}",
	} {
		w := newWorld()
		w.runtimes["/torch"] = must(framework.DecodeRuntime(fromYAML(
			"{metadata: {name: torch}, spec: {template: {spec: {replicatedJobs: [{name: node, template: {spec: {template: POD}}}]}}}}")))
		w.create(kind, text)
		w.start(true)
		job := observe.Observer{Format: events.Format2}.Object(observe.Seen{Kind: w.kind.Name(), Object: w.object()})

		s := ledger.New()
		s.Observe(&events.Fact{Object: &events.Object{
			Kind: events.KindResourceFlavor, UID: "a", Name: "a", Flavor: &events.Flavor{Tolerations: []events.Toleration{{Key: "later"}}},
		}})
		s.Log = job.Job.Stamp.Log
		assignment := events.PodSetAssignment{Name: w.request.PodSets[0].Name, Charges: []events.Charge{{Flavor: "a"}}}
		running := &ledger.Workload{
			Spec: w.request, Generated: true, Job: &ledger.Object{Object: job}, StampCycle: w.cycle,
			Status: &ledger.WorkloadStatus{Attempt: ledger.Attempt{Admission: &events.Admission{}}, Admitted: events.Condition{True: true}},
		}
		var keys []string
		for _, toleration := range s.Tolerations(running, &assignment) {
			keys = append(keys, toleration.Key)
		}
		if !slices.Equal(keys, []string{"spot"}) {
			t.Errorf("the pods of a %s are taken to tolerate %q, want only spot", kind, keys)
		}
	}
}
