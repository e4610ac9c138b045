package multikueue_test

import (
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/observe"
	"github.com/docket-queue/docket/internal/plan/cache"
	"github.com/docket-queue/docket/internal/plan/multikueue"
	"github.com/docket-queue/docket/internal/plan/reconcile"
)

func TestWhatIsLeftOnAWorker(t *testing.T) {
	for _, test := range []struct {
		rule        string
		stamp       events.Stamp
		hasJob      bool
		keepOrphans bool
		want        events.Kind // of the one object that is deleted, if any
	}{
		{"the job goes before its Workload", events.Stamp{Log: "log", Cycle: 1}, true, false, jobs.BatchJob},
		{"then the Workload goes", events.Stamp{Log: "log", Cycle: 1}, false, false, events.KindWorkload},
		{"what a later cycle has sent stays", events.Stamp{Log: "log", Cycle: 9}, true, false, ""},
		{"what another log has sent goes", events.Stamp{Log: "other", Cycle: 1}, false, false, events.KindWorkload},
		{"unless orphans are kept", events.Stamp{Log: "other", Cycle: 1}, false, true, ""},
	} {
		s := ledger.New()
		s.Observe(&events.Fact{IngestStarted: &events.IngestStarted{Log: "log"}})
		s.Observe(&events.Fact{Object: &events.Object{Kind: events.KindMultiKueueCluster, Name: "worker", UID: "worker"}})
		s.Cycle = 1
		s.Config.MultiKueue.KeepOrphans = test.keepOrphans
		objects := multikueue.NewWorkerCache(&s.Config)
		metadata := metav1.ObjectMeta{Namespace: "lab", Name: "train", ResourceVersion: "1", Annotations: map[string]string{
			jobs.AttemptAnnotation: jobs.FormatStamp(test.stamp), api.PrebuiltWorkloadKey: "train",
		}}
		objects.Watched(cache.NewObject(observe.Seen{Kind: events.KindWorkload, Object: &v1beta2.Workload{ObjectMeta: metadata}}), false)
		if test.hasJob {
			objects.Watched(cache.NewObject(observe.Seen{Kind: jobs.BatchJob, Object: &batchv1.Job{ObjectMeta: metadata}}), false)
		}
		manager := multikueue.NewManager(&reconcile.Env{State: s, Cache: cache.New()})
		worker := manager.NewWorker("worker", &reconcile.Env{State: s, Cache: objects, Wake: func(events.UID, events.Time) {}})
		var deleted events.Kind
		for _, w := range worker.For(multikueue.Key("lab", "train")) {
			if w.Verb == apiwrite.Delete {
				deleted += w.Target.Kind
			}
		}
		if deleted != test.want {
			t.Errorf("%s: it deletes %q, not %q", test.rule, deleted, test.want)
		}
	}
}
