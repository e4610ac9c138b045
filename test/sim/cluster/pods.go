package cluster

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/jobs/podgroup"
)

// ExitsCleanly marks a pod that succeeds when it is deleted.
const ExitsCleanly = "sim/exits-cleanly"

const grace = 30 * time.Second

// Gate does to a new pod what Docket's webhook does.
func Gate(pod *corev1.Pod) *corev1.Pod {
	metav1.SetMetaDataLabel(&pod.ObjectMeta, api.ManagedKey, "true")
	metav1.SetMetaDataAnnotation(&pod.ObjectMeta, api.RoleHashAnnotation, podgroup.RoleHash(&pod.Spec))
	if pod.Annotations[api.SuspendingParentAnnotation] == "" {
		pod.Finalizers = []string{api.ManagedKey}
	}
	pod.Spec.SchedulingGates, pod.Status.Phase = []corev1.PodSchedulingGate{
		{Name: api.AdmissionGate},
		{Name: api.TopologyGate},
	}, corev1.PodPending
	return pod
}

// Done reports whether a pod has succeeded or failed.
func Done(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}

// End has a pod's containers exit.
func (s *Server) End(pod *corev1.Pod, phase corev1.PodPhase) {
	must(Edit(s, s.KindOf(pod), pod, func(pod *corev1.Pod) {
		setReady(pod, false)
		pod.Status.Phase = phase
		pod.Status.ContainerStatuses = []corev1.ContainerStatus{
			{State: corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{FinishedAt: s.now()}}},
		}
	}))
}

func setReady(pod *corev1.Pod, ready bool) {
	pod.Status.Conditions = slices.DeleteFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == corev1.PodReady })
	if ready {
		pod.Status.Conditions = append(pod.Status.Conditions, corev1.PodCondition{Type: corev1.PodReady, Status: corev1.ConditionTrue})
	}
}

// runPod takes one step of kube-scheduler or of the kubelet.
func (s *Server) runPod(kind events.Kind, pod *corev1.Pod) {
	graceful := ptr.Deref(pod.DeletionGracePeriodSeconds, 0) > 0
	switch {
	case graceful && !Done(pod) && pod.Annotations[ExitsCleanly] != "":
		s.End(pod, corev1.PodSucceeded)
	case graceful && !Done(pod):
		s.End(pod, corev1.PodFailed)
	case graceful:
		must(Edit(s, kind, pod, func(pod *corev1.Pod) {
			pod.DeletionTimestamp, pod.DeletionGracePeriodSeconds = new(metav1.NewTime(pod.DeletionTimestamp.Add(-grace))), new(int64(0))
		}))
	case pod.DeletionTimestamp == nil && len(pod.Spec.SchedulingGates) == 0 && pod.Spec.NodeName == "" && !Done(pod) && s.nodeFor(pod) != "":
		must(Edit(s, kind, pod, func(pod *corev1.Pod) {
			pod.Spec.NodeName, pod.Status.Phase = s.nodeFor(pod), corev1.PodRunning
			setReady(pod, pod.Annotations[NeverReady] == "")
		}))
	}
}

// LeaderWorkerSet is that kind as an API object.
type LeaderWorkerSet struct{ podgroup.LeaderWorkerSet }

// DeepCopyObject makes it an Object.
func (l *LeaderWorkerSet) DeepCopyObject() runtime.Object { return decodeLike(l, encode(l)) }

// runSets is the controllers of StatefulSets and LeaderWorkerSets.
func (s *Server) runSets() {
	s.reconciling = false
	for _, set := range List[*appsv1.StatefulSet](s, podgroup.StatefulSet) {
		wanted := map[string]*corev1.PodTemplateSpec{}
		for i := range *set.Spec.Replicas {
			wanted[fmt.Sprint(set.Name, "-", i)] = &set.Spec.Template
		}
		s.keepPods(set, podgroup.StatefulSetGVK, wanted)
	}
	for _, set := range List[*LeaderWorkerSet](s, podgroup.Replica) {
		spec, wanted := &set.Spec.Template, map[string]*corev1.PodTemplateSpec{}
		for replica := range int(*set.Spec.Replicas) {
			for i := range *spec.Size {
				template := spec.Leader.DeepCopy()
				if i > 0 {
					template = spec.Worker.DeepCopy()
					template.Annotations[podgroup.LWSLeaderAnnotation] = "leader"
				}
				template.Labels = map[string]string{podgroup.LWSNameLabel: set.Name, podgroup.LWSIndexLabel: strconv.Itoa(replica)}
				wanted[fmt.Sprint(set.Name, "-", replica, "-", i)] = template
			}
		}
		s.keepPods(set, podgroup.LWSGVK, wanted)
	}
}

// keepPods creates, adopts and deletes pods until a set has those that it wants.
func (s *Server) keepPods(set Object, gvk schema.GroupVersionKind, wanted map[string]*corev1.PodTemplateSpec) {
	if set.GetDeletionTimestamp() != nil {
		return
	}
	owners := []metav1.OwnerReference{*metav1.NewControllerRef(set, gvk)}
	for _, pod := range List[*corev1.Pod](s, podgroup.Pod) {
		switch {
		case pod.Namespace != set.GetNamespace():
			continue
		case wanted[pod.Name] != nil && len(pod.OwnerReferences) == 0:
			must(Edit(s, podgroup.Pod, pod, func(pod *corev1.Pod) { pod.OwnerReferences = owners }))
		case metav1.IsControlledBy(pod, set) && (wanted[pod.Name] == nil || Done(pod)):
			s.Delete(podgroup.Pod, pod, metav1.DeletePropagationBackground)
		}
		delete(wanted, pod.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		template := wanted[name].DeepCopy()
		template.Namespace, template.Name, template.OwnerReferences = set.GetNamespace(), name, owners
		must(s.Create(podgroup.Pod, Gate(&corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec})))
	}
}
