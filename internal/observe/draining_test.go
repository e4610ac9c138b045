package observe_test

import (
	"testing"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/kube/lease"
	"github.com/docket-queue/docket/internal/observe"
)

func TestTheOriginChangesOnlyWhileNoJobIsOnAWorker(t *testing.T) {
	for want, status := range map[string]v1beta2.WorkloadStatus{"new": {}, "old": {AdmissionChecks: []v1beta2.AdmissionCheckState{{Name: "dispatch"}}, ClusterName: new("worker")}} {
		var live observe.LiveWork
		live.Add(observe.Seen{Kind: events.KindWorkload, Object: &v1beta2.Workload{Status: status}})
		configured := &events.Config{MultiKueue: events.MultiKueue{Origin: "new"}}
		config, served := observe.Serve(configured, &lease.Lease{Served: lease.Served{Origin: "old"}}, &live, 1)
		if config.MultiKueue.Origin != want || served.Origin != want {
			t.Errorf("the origin is %q, and %q in the Lease, want %q", config.MultiKueue.Origin, served.Origin, want)
		}
	}
}
