package e2e

import (
	"fmt"
	"slices"
	"strconv"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/docket-queue/docket/internal/jobs/podgroup"
	"github.com/docket-queue/docket/test/e2e/story"
)

// Each replica is a leader and two workers, which request one CPU each.
const leaderWorkerSetText = `
apiVersion: leaderworkerset.x-k8s.io/v1
kind: LeaderWorkerSet
metadata: {name: llm, labels: {kueue.x-k8s.io/queue-name: q}}
spec:
  replicas: 0
  startupPolicy: LeaderCreated
  leaderWorkerTemplate:
    size: 3
    leaderTemplate: &pod
      spec:
        terminationGracePeriodSeconds: 1
        containers: [{name: c, image: i, resources: {requests: {cpu: "1"}}}]
    workerTemplate: *pod
`

// leaderWorkerSet plays that kind's operator. It acts only on what it has just
// asked for, so it never races with the garbage collector.
type leaderWorkerSet struct {
	s        *story.Story
	object   *unstructured.Unstructured
	stored   podgroup.LeaderWorkerSet // with what the webhook added
	leaders  statefulSet
	replicas [][]*corev1.Pod
}

func submitLeaderWorkerSet(s *story.Story) *leaderWorkerSet {
	s.Helper()
	l := &leaderWorkerSet{s: s, object: customObject(s, leaderWorkerSetText)}
	installKind(s, l.object.GroupVersionKind())
	submitCustom(s, l.object)
	s.Must(runtime.DefaultUnstructuredConverter.FromUnstructured(l.object.Object, &l.stored))
	owner := metav1.NewControllerRef(l.object, l.object.GroupVersionKind())
	l.leaders = l.createSet(owner, *l.stored.Spec.Template.Leader.DeepCopy(), podgroup.LWSWorkerLabel, "0", 0, 0)
	return l
}

// createSet creates a StatefulSet that has its owner's name, and whose pods share an index label.
func (l *leaderWorkerSet) createSet(
	owner *metav1.OwnerReference,
	pod corev1.PodTemplateSpec,
	key, index string,
	first, count int32,
) statefulSet {
	l.s.Helper()
	selector := map[string]string{podgroup.LWSNameLabel: l.object.GetName(), key: index}
	pod.Labels = labels.Merge(pod.Labels, selector)
	set := &appsv1.StatefulSet{ObjectMeta: l.s.Meta(owner.Name), Spec: appsv1.StatefulSetSpec{
		Replicas: &count, Ordinals: &appsv1.StatefulSetOrdinals{Start: first}, Selector: &metav1.LabelSelector{MatchLabels: selector},
		Template: pod, PodManagementPolicy: appsv1.ParallelPodManagement,
	}}
	set.Labels, set.OwnerReferences = selector, []metav1.OwnerReference{*owner}
	l.s.Create(set)
	return statefulSet{l.s, set}
}

// number waits for a set's pod, and gives it the index that its template lacks.
func (l *leaderWorkerSet) number(set statefulSet, key string, index int) *corev1.Pod {
	l.s.Helper()
	pod := &corev1.Pod{ObjectMeta: l.s.Meta(fmt.Sprint(set.Name, "-", index))}
	l.s.Eventually("pod "+pod.Name+" exists", func() error { return l.s.Client.Get(l.s.Context(), client.ObjectKeyFromObject(pod), pod) })
	l.s.Patch(pod, fmt.Sprintf(`{"metadata": {"labels": {%q: "%d"}}}`, key, index))
	return pod
}

// scale returns once the new replicas' pods exist, and those of the removed ones are gone.
func (l *leaderWorkerSet) scale(replicas int) {
	l.s.Helper()
	l.s.Patch(l.object, fmt.Sprintf(`{"spec": {"replicas": %d}}`, replicas))
	l.leaders.scale(int32(replicas))
	for index := len(l.replicas); index < replicas; index++ {
		leader, template := l.number(l.leaders, podgroup.LWSIndexLabel, index), *l.stored.Spec.Template.Worker.DeepCopy()
		metav1.SetMetaDataAnnotation(&template.ObjectMeta, podgroup.LWSLeaderAnnotation, leader.Name)
		owner := metav1.NewControllerRef(leader, corev1.SchemeGroupVersion.WithKind("Pod"))
		workers := l.createSet(owner, template, podgroup.LWSIndexLabel, strconv.Itoa(index), 1, 2)
		l.replicas = append(
			l.replicas,
			[]*corev1.Pod{leader, l.number(workers, podgroup.LWSWorkerLabel, 1), l.number(workers, podgroup.LWSWorkerLabel, 2)},
		)
	}
	for _, pod := range slices.Concat(l.replicas[replicas:]...) {
		l.s.Gone(pod)
	}
	l.replicas = l.replicas[:replicas]
}

func TestLeaderWorkerSetIsScaledByWholeReplicas(t *testing.T) {
	s := story.Alone(
		t,
		story.Options{Config: "integrations: {frameworks: [batch/job, statefulset, leaderworkerset.x-k8s.io/leaderworkerset]}\n"},
	)
	poolQueue(s, "q", 8)
	holds := func(workloads int, cpu int64) {
		s.Helper()
		s.Eventually("each replica has a Workload", func() error { return story.Equal("their number", len(s.Workloads()), workloads) })
		s.Uses("q", cpu)
	}
	l := submitLeaderWorkerSet(s)
	l.scale(2)
	first := l.replicas[0]
	s.PodsRun(slices.Concat(l.replicas...)...)
	awaitPodSets(s, "llm-0", "leader=1 worker=2")

	l.scale(3)
	s.Shows("llm-2", "QuotaReserved=False", "insufficient unused quota")
	s.StayGated(l.replicas[2]...) // though two of them would fit
	holds(3, 6)

	l.scale(1)
	holds(1, 3)

	l.scale(2)
	s.PodsRun(slices.Concat(l.replicas...)...)
	holds(2, 6)
	for _, pod := range first {
		s.Must(story.Equal("the UID of pod "+pod.Name, s.Pod(pod.Name).UID, pod.UID))
	}

	l.scale(0)
	holds(0, 0)
}
