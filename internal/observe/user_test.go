package observe_test

import (
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/jobs/podgroup"
	"github.com/docket-queue/docket/internal/observe"
)

func TestTheUserLabelNamesAUserThatNoWebhookHasRecorded(t *testing.T) {
	const label = "example.com/user"
	for _, test := range []struct{ key, recorded, want string }{{label, "", "ada"}, {label, "bob", "bob"}, {"", "", ""}} {
		ob := observe.Observer{Format: events.Format2, UserLabel: test.key}
		meta := metav1.ObjectMeta{
			Namespace: "vision", Name: "train", UID: "1",
			Labels:      map[string]string{api.QueueLabel: "q", api.ManagedKey: "true", label: "ada"},
			Annotations: map[string]string{api.UserAnnotation: test.recorded},
		}
		job := ob.Object(observe.Seen{Kind: jobs.BatchJob, Object: &batchv1.Job{ObjectMeta: meta}})
		index := podgroup.NewIndex()
		pod := &corev1.Pod{ObjectMeta: meta, Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "c"}}}}
		changed := observe.IndexItem(index, observe.Seen{Kind: podgroup.Pod, Object: pod}, false, false)
		for _, fact := range []*events.Object{job, ob.PodGroup(index.Group(changed[0]).Snapshot(nil))} {
			if got := fact.Job.Spec.User; got != test.want {
				t.Errorf("%+v: the user of a %s is %q", test, fact.Kind, got)
			}
		}
	}
}
