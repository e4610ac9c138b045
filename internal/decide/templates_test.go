package decide_test

import (
	"testing"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
)

func TestAClaimTemplateConcernsOnlyItsUsers(t *testing.T) {
	f := newFixture(t, false)
	config := f.Config
	config.Devices.Mappings = []events.DeviceMapping{{Resource: "gpu", Classes: []string{"card"}}}
	f.Observe(&events.Fact{Config: &config})
	template := func(name string, devices int64) {
		f.put(events.Object{Kind: events.KindClaimTemplate, Namespace: "ns", Name: name, ClaimTemplate: &events.ClaimTemplate{
			Requests: []events.DeviceRequest{{Class: "card", Count: devices}},
		}})
	}
	waiting := map[string]*ledger.Workload{}
	for _, name := range []string{"one", "other"} {
		f.queue(name, "", 4)
		template(name, 5)
		job := f.Objects[f.submit(name, 0, 1, 0)]
		job.Job.Spec.PodSets[0].Pod.Claims = []string{name}
		f.expect(f.run(), 0, 0)
		waiting[name] = job.Bound
	}
	f.TakeChanges()
	others := f.Demand(waiting["other"])
	template("one", 4)
	changes := f.TakeChanges()
	if _, marked := changes.Buckets[waiting["one"].Bucket.Key]; !marked || len(changes.Buckets) > 1 || len(changes.ClusterQueues) > 1 {
		t.Errorf("the template has changed the buckets %v and the queues %v", changes.Buckets, changes.ClusterQueues)
	}
	if f.Demand(waiting["other"]) != others {
		t.Error("another template's demand was worked out again")
	}
	f.expect(f.run(), 1, 0)
}
