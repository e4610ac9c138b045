package observe_test

import (
	"fmt"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/jobs/podgroup"
	"github.com/docket-queue/docket/internal/observe"
)

func TestAReplicaThatWasScaledAwayNeedsNoQuota(t *testing.T) {
	type pod struct{ leader, gated bool }
	for name, c := range map[string]struct {
		replicas int32
		pods     []pod
		paused   bool
	}{
		"only a gated worker is left":     {1, []pod{{gated: true}}, true},
		"the set still has the replica":   {2, []pod{{gated: true}}, false},
		"a rollout has added the replica": {1, []pod{{leader: true, gated: true}, {gated: true}}, false},
		"another of its workers runs":     {1, []pod{{gated: true}, {}}, false},
	} {
		set := &podgroup.LeaderWorkerSet{ObjectMeta: metav1.ObjectMeta{Name: "serve", UID: "set"}}
		set.Spec.Replicas, set.Spec.Template.Size = &c.replicas, new(int32(3))
		set.Spec.Template.Worker.Annotations = map[string]string{api.SuspendingParentAnnotation: api.LeaderWorkerSetFramework}
		index := podgroup.NewIndex()
		observe.IndexItem(index, observe.Seen{Kind: podgroup.Replica, Object: set}, false, false)
		var podGroups []events.UID
		for i, p := range c.pods {
			o := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{
				Name: fmt.Sprint("serve-1-", i), UID: types.UID(fmt.Sprint(i)),
				Labels:      map[string]string{api.ManagedKey: "true", podgroup.LWSNameLabel: "serve", podgroup.LWSIndexLabel: "1"},
				Annotations: map[string]string{api.SuspendingParentAnnotation: api.LeaderWorkerSetFramework},
			}}
			if !p.leader {
				o.Annotations[podgroup.LWSLeaderAnnotation] = "serve-1"
			}
			if p.gated {
				o.Spec.SchedulingGates = []corev1.PodSchedulingGate{{Name: api.AdmissionGate}}
			}
			podGroups = observe.IndexItem(index, observe.Seen{Kind: podgroup.Pod, Object: o}, false, false)
		}
		if got := observe.For(
			&events.Config{},
			events.NewestFormat,
		).PodGroup(
			index.Group(podGroups[0]).Snapshot(nil),
		).Job.Paused; got != c.paused {
			t.Errorf("when %s, paused is %t, want %t", name, got, c.paused)
		}
	}
}

func TestASetIsReadyWithAPodThatNoWebhookMarked(t *testing.T) {
	for reported, want := range map[int32]bool{1: false, 2: true} {
		notes := map[string]string{api.SuspendingParentAnnotation: api.StatefulSetFramework}
		set := &appsv1.StatefulSet{ObjectMeta: metav1.ObjectMeta{Name: "serve", UID: "set"}}
		set.Spec.Replicas, set.Spec.Template.Annotations, set.Status.ReadyReplicas = new(int32(2)), notes, reported
		pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{
			Name: "serve-0", UID: "0", Labels: map[string]string{api.ManagedKey: "true"}, Annotations: notes,
			OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(set, appsv1.SchemeGroupVersion.WithKind("StatefulSet"))},
		}}
		pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
		index := podgroup.NewIndex()
		observe.IndexItem(index, observe.Seen{Kind: podgroup.StatefulSet, Object: set}, false, false)
		podGroups := observe.IndexItem(index, observe.Seen{Kind: podgroup.Pod, Object: pod}, false, false)
		if got := index.Group(podGroups[0]).Snapshot(nil).Ready(); got != want {
			t.Errorf("with %d of 2 pods reported ready, the set's readiness is %t", reported, got)
		}
	}
}
