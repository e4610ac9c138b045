package e2e

import (
	"cmp"
	"fmt"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/test/e2e/story"
)

// statefulSet is a queued StatefulSet whose pods request one CPU each.
type statefulSet struct {
	s *story.Story
	*appsv1.StatefulSet
}

func submitSet(s *story.Story, name, queue string, replicas int32) statefulSet {
	s.Helper()
	template := story.Template()
	template.Labels, template.Spec.RestartPolicy = map[string]string{"app": name}, corev1.RestartPolicyAlways
	set := &appsv1.StatefulSet{ObjectMeta: s.Meta(name), Spec: appsv1.StatefulSetSpec{
		Replicas: &replicas, Selector: &metav1.LabelSelector{MatchLabels: template.Labels}, Template: template,
		PodManagementPolicy: appsv1.ParallelPodManagement,
	}}
	set.Labels = map[string]string{api.QueueLabel: queue}
	s.Create(set)
	return statefulSet{s, set}
}

func (set statefulSet) scale(replicas int32) {
	set.s.Helper()
	set.s.Patch(set.StatefulSet, fmt.Sprintf(`{"spec": {"replicas": %d}}`, replicas))
}

// restart is kubectl rollout restart.
func (set statefulSet) restart(at string) {
	set.s.Helper()
	set.s.Patch(
		set.StatefulSet,
		fmt.Sprintf(`{"spec": {"template": {"metadata": {"annotations": {"kubectl.kubernetes.io/restartedAt": %q}}}}}`, at),
	)
}

// await waits until the set's controller has seen its spec, and check accepts its status.
func (set statefulSet) await(what string, check func(appsv1.StatefulSetStatus) bool) {
	set.s.Helper()
	set.s.Eventually("the set "+what, func() error {
		var now appsv1.StatefulSet
		set.s.Must(set.s.Client.Get(set.s.Context(), client.ObjectKeyFromObject(set), &now))
		return story.Want(now.Status.ObservedGeneration == now.Generation && check(now.Status), "its status is %+v", now.Status)
	})
}

// runs waits until it has that many pods, all ready and of its latest revision.
func (set statefulSet) runs(replicas int32) {
	set.s.Helper()
	set.await(fmt.Sprint("runs ", replicas, " pods"), func(status appsv1.StatefulSetStatus) bool {
		return status.Replicas == replicas && status.ReadyReplicas == replicas && status.UpdatedReplicas == replicas
	})
}

// Kueue cannot change the size, and in a rollout ungates old pods that have no quota.
func TestSetIsResizedAndRestarted(t *testing.T) {
	const quota = 3
	s := story.Shared(t)
	poolQueue(s, "q", quota)
	recording := story.Record[*corev1.Pod](s, &corev1.PodList{})
	set := submitSet(s, "web", "q", 2)
	set.runs(2)
	admitted := s.Shows("web", "Admitted=True")

	set.restart("first")
	set.runs(2)
	s.Must(story.Equal("the Workload's UID", s.Shows("web", "Admitted=True").UID, admitted.UID))
	s.Uses("q", 2)

	// The Job takes all the quota, so no pod of the set may run beside it.
	s.Submit("batch", "q", quota)
	s.Waits("batch")
	set.scale(0)
	s.Shows("web", "QuotaReserved=False/OnHold")
	s.Runs("batch")
	set.runs(0)

	set.scale(3)
	s.Shows("web", "QuotaReserved=False", "Waiting for quota")
	s.WorkloadWhen(
		"web",
		"has the new size",
		func(w *v1beta2.Workload) error { return story.Equal("its count", w.Spec.PodSets[0].Count, 3) },
	)
	set.await("has its pods", func(status appsv1.StatefulSetStatus) bool { return status.Replicas == 3 })
	set.restart("second")
	set.await("begins its rollout", func(status appsv1.StatefulSetStatus) bool { return status.UpdateRevision != status.CurrentRevision })
	s.StayGated(s.Pod("web-0")) // the last to be replaced

	s.Succeed("batch")
	set.runs(3)
	s.Uses("q", 3)

	occupying, restarts := map[types.UID]bool{}, map[string]bool{}
	for _, pod := range recording.Versions() {
		delete(occupying, pod.UID)
		if !story.Occupies(pod) {
			continue
		}
		occupying[pod.UID], restarts[pod.Annotations["kubectl.kubernetes.io/restartedAt"]] = true, true
		s.Must(cmp.Or(story.Want(len(occupying) <= quota, "pod %s was let run beyond the quota", pod.Name),
			story.Equal("the pool of pod "+pod.Name, pod.Spec.NodeSelector[poolLabel], "q")))
	}
	s.Must(story.Want(restarts["first"] && restarts["second"], "the recording lacks a rollout: %v", restarts))
}

// A larger set of the same name may have left such a pod behind.
func TestSetsExcessPodIsToldWhyItWaitsAndHoldsNoQuota(t *testing.T) {
	s := story.Shared(t)
	poolQueue(s, "q", 2)
	set := submitSet(s, "web", "q", 1)
	set.runs(1)
	first := s.Pod("web-0")
	stray := &corev1.Pod{ObjectMeta: s.Meta("web-7"), Spec: story.Template().Spec}
	// It lacks the set's labels, so the set's controller disowns it and does not delete it.
	stray.OwnerReferences, stray.Annotations = first.OwnerReferences, map[string]string{
		api.SuspendingParentAnnotation: api.StatefulSetFramework,
	}
	s.Create(stray)
	s.Event(stray, "ErrWorkloadCompose", "this is one more")
	s.StayGated(stray)
	s.Uses("q", 1)

	set.scale(0)
	s.Shows("web", "QuotaReserved=False/OnHold", "scale it up, or delete them")
	s.Uses("q", 0)
	s.StayGated(stray)
}
