package sim

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/jobs/podgroup"
	"github.com/docket-queue/docket/test/sim/cluster"
)

// groupActions and the two lists after it each begin with the actions that make
// no sense without each other.
var groupActions = []action{
	{"submit a pod group", 8, (*world).submitGroup},
	{"let a pod end", 5, (*world).endPod},
	{"replace a group's pods", 5, (*world).replacePods},
	{"submit a pod", 4, func(w *world) { w.create(podgroup.Pod, w.newPod(w.newQueuedMeta(), w.newTemplate().Spec)) }},
	{"add a pod too many, or one that differs", 2, (*world).addPod},
	{"delete a pod", 3, func(w *world) { w.deleteAny(podgroup.Pod, w.propagation()) }},
	{"delete a group's pods", 2, func(w *world) {
		if len(w.groups) > 0 {
			for _, pod := range w.podsOf(pick(w.clock, w.groups...)) {
				w.api.Delete(podgroup.Pod, pod, w.propagation())
			}
		}
	}},
	{"relabel a gated pod", 1, func(w *world) {
		editAny(w, podgroup.Pod, func(pod *corev1.Pod) {
			if podgroup.IsGated(pod) {
				pod.Labels[api.QueueLabel] = w.queueName()
			}
		})
	}},
}

var setActions = []action{
	{"submit a StatefulSet", 3, (*world).submitSet},
	{"submit a LeaderWorkerSet", 2, (*world).submitLeaders},
	{"scale a set", 4, func(w *world) {
		if w.oneIn(2) {
			editAny(w, podgroup.StatefulSet, func(set *appsv1.StatefulSet) { set.Spec.Replicas = new(pick[int32](w.clock, 0, 0, 1, 2, 3)) })
		} else {
			editAny(w, podgroup.Replica, func(set *cluster.LeaderWorkerSet) { set.Spec.Replicas = new(w.Int32N(3)) })
		}
	}},
	{"restart a set's pod", 3, func(w *world) {
		editAny(w, podgroup.StatefulSet, func(set *appsv1.StatefulSet) { set.Spec.Template.Spec.Containers[0].Image += "x" })
		w.deleteAny(podgroup.Pod, metav1.DeletePropagationBackground)
	}},
	{"delete a set", 2, func(w *world) { w.deleteAny(pick(w.clock, podgroup.StatefulSet, podgroup.Replica), w.propagation()) }},
}

var trainingActions = []action{
	{"submit a PyTorchJob", 6, (*world).submitTraining},
	{"let a PyTorchJob succeed", 2, func(w *world) {
		editAny(w, cluster.TrainingKind, func(t *cluster.Training) {
			if len(t.Status.Roles) > 0 && !cluster.Delegated(t) {
				t.Succeed()
			}
		})
	}},
	{"resize a PyTorchJob", 1, func(w *world) {
		editAny(w, cluster.TrainingKind, func(t *cluster.Training) { t.Spec.Roles["Worker"].Replicas = 1 + w.Int32N(3) })
	}},
	{"delete a PyTorchJob", 1, func(w *world) { w.deleteAny(cluster.TrainingKind, w.propagation()) }},
}

// group is what a user's controller makes a group's pods from.
type group struct {
	metav1.ObjectMeta
	specs []corev1.PodSpec // one for each pod
}

func (w *world) newQueuedMeta() metav1.ObjectMeta {
	meta := w.newMeta()
	meta.Labels[api.QueueLabel], meta.Labels[api.PriorityClassLabel] = w.queueName(), pick(w.clock, classes...)
	if w.oneIn(4) {
		meta.Annotations[cluster.ExitsCleanly] = "true"
	}
	w.askForPlaces(&meta)
	return meta
}

func (w *world) newPod(meta metav1.ObjectMeta, spec corev1.PodSpec) *corev1.Pod {
	return cluster.Gate(&corev1.Pod{ObjectMeta: *meta.DeepCopy(), Spec: *spec.DeepCopy()})
}

func (w *world) submitGroup() {
	g := &group{ObjectMeta: w.newQueuedMeta()}
	roles := []corev1.PodSpec{w.newTemplate().Spec, w.newTemplate().Spec}
	if w.oneIn(5) {
		g.Annotations[api.FastAdmissionAnnotation], roles = "true", roles[:1]
	}
	if w.oneIn(4) {
		g.Annotations[api.ServingAnnotation] = "true"
	} else if w.oneIn(4) {
		g.Annotations[api.RetriableAnnotation] = "false"
	}
	for range 1 + w.IntN(3) {
		g.specs = append(g.specs, pick(w.clock, roles...))
	}
	g.Labels[api.GroupNameKey], g.Annotations[api.GroupTotalAnnotation] = g.Name, strconv.Itoa(len(g.specs))
	w.groups = append(w.groups, g)
	w.fill(g, "")
}

// fill creates, one after the other, the pods whose places are empty.
func (w *world) fill(g *group, suffix string) {
	filled := map[string]bool{}
	for _, pod := range w.podsOf(g) {
		if pod.DeletionTimestamp == nil && pod.Status.Phase != corev1.PodFailed && len(pod.Finalizers) > 0 {
			filled[pod.Labels["place"]] = true
		}
	}
	for i, spec := range g.specs {
		if pod := w.newPod(g.ObjectMeta, spec); !filled[strconv.Itoa(i)] {
			pod.Name, pod.Labels["place"] = fmt.Sprint(g.Name, "-", i, suffix), strconv.Itoa(i)
			if w.racked {
				pod.Labels[api.PodIndexLabel] = strconv.Itoa(i)
			}
			w.After(w.upTo(pick(w.clock, 5*time.Millisecond, time.Second)), func() { w.create(podgroup.Pod, pod) })
		}
	}
}

func (w *world) podsOf(g *group) []*corev1.Pod {
	return slices.DeleteFunc(
		cluster.List[*corev1.Pod](w.api, podgroup.Pod),
		func(pod *corev1.Pod) bool { return pod.Labels[api.GroupNameKey] != g.Name },
	)
}

func (w *world) replacePods() {
	w.submitted++
	for _, g := range w.groups {
		if w.oneIn(2) {
			w.fill(g, pick(w.clock, "", fmt.Sprint("-r", w.submitted)))
		}
	}
}

func (w *world) addPod() {
	if len(w.groups) == 0 {
		return
	}
	w.submitted++
	g := pick(w.clock, w.groups...)
	pod := w.newPod(g.ObjectMeta, pick(w.clock, g.specs[0], g.specs[0], w.newTemplate().Spec))
	pod.Name = fmt.Sprint(g.Name, "-extra", w.submitted)
	if w.oneIn(4) {
		pod.Annotations[api.GroupTotalAnnotation] = "7"
	}
	w.create(podgroup.Pod, pod)
}

func (w *world) endPod() {
	running := slices.DeleteFunc(
		cluster.List[*corev1.Pod](w.api, podgroup.Pod),
		func(pod *corev1.Pod) bool { return pod.Status.Phase != corev1.PodRunning || podgroup.IsGated(pod) },
	)
	if len(running) > 0 {
		w.api.End(pick(w.clock, running...), pick(w.clock, corev1.PodSucceeded, corev1.PodSucceeded, corev1.PodFailed))
	}
}

// newSetMeta has few names, so that sets are often made again.
func (w *world) newSetMeta(prefix string) metav1.ObjectMeta {
	meta := w.newQueuedMeta()
	meta.Name = fmt.Sprint(prefix, w.IntN(2))
	return meta
}

// newSetTemplate gives namesakes the same requests, as orphaned pods pass from one to the next.
func (w *world) newSetTemplate(meta metav1.ObjectMeta, framework string) *corev1.PodTemplateSpec {
	if w.setTemplate == nil {
		w.setTemplate = new(w.newTemplate())
	}
	template := w.setTemplate.DeepCopy()
	template.Annotations = maps.Clone(meta.Annotations)
	template.Annotations[api.SuspendingParentAnnotation] = framework
	return template
}

func (w *world) submitSet() {
	set := &appsv1.StatefulSet{ObjectMeta: w.newSetMeta("set")}
	set.Spec.Replicas, set.Spec.Template = new(w.Int32N(4)), *w.newSetTemplate(set.ObjectMeta, api.StatefulSetFramework)
	w.create(podgroup.StatefulSet, set)
}

func (w *world) submitLeaders() {
	set := &cluster.LeaderWorkerSet{}
	set.ObjectMeta, set.Spec.Replicas = w.newSetMeta("lws"), new(1+w.Int32N(2))
	spec := &set.Spec.Template
	spec.Size, spec.Leader = new(1+w.Int32N(2)), w.newSetTemplate(set.ObjectMeta, api.LeaderWorkerSetFramework)
	spec.Worker = *spec.Leader.DeepCopy()
	w.create(podgroup.Replica, set)
}

func (w *world) submitTraining() {
	t := &cluster.Training{TypeMeta: metav1.TypeMeta{APIVersion: "kubeflow.org/v1", Kind: "PyTorchJob"}, ObjectMeta: w.newQueuedMeta()}
	t.Spec.RunPolicy.Suspend, t.Spec.Roles = true, map[string]*cluster.Replicas{
		"Master": {Replicas: 1, Template: w.newTemplate()}, "Worker": {Replicas: 1 + w.Int32N(2), Template: w.newTemplate()},
	}
	w.askTogether(&t.Spec.Roles["Master"].Template, &t.Spec.Roles["Worker"].Template)
	if len(w.workers) > 0 {
		t.Spec.RunPolicy.ManagedBy = api.MultiKueueManager
	}
	w.create(cluster.TrainingKind, t)
}
