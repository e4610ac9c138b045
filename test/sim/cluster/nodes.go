package cluster

import (
	"fmt"
	"slices"
	"strconv"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/jobs/podgroup"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/observe"
)

// ForeignPod is the kind of the pods that Docket neither queues nor places.
const ForeignPod events.Kind = "ForeignPod"

// PodKinds are the parts that pods are stored in, one for each of Docket's label selectors.
var PodKinds = []events.Kind{podgroup.Pod, apiwrite.KindJobPod, ForeignPod}

// Levels are the labels that nodes have. The model's scheduler looks at no others.
var Levels = []string{"block", "rack", events.HostnameLabel}

// These say which Job a pod is of, and which of its completions.
const (
	JobAnnotation   = "sim/job"
	IndexAnnotation = "sim/index"
)

// NewNode returns a ready node.
func NewNode(block, rack, name string, allocatable corev1.ResourceList) *corev1.Node {
	if _, given := allocatable[corev1.ResourcePods]; !given {
		allocatable[corev1.ResourcePods] = resource.MustParse("110")
	}
	return &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{Levels[0]: block, Levels[1]: rack, Levels[2]: name}},
		Status: corev1.NodeStatus{
			Allocatable: allocatable,
			Conditions:  []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}},
		},
	}
}

// NewForeignPod returns a pod that runs on a node.
func NewForeignPod(name, node string, requests corev1.ResourceList) *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: "kube-system", Name: name},
		Spec: corev1.PodSpec{
			NodeName:   node,
			Containers: []corev1.Container{{Name: "c", Resources: corev1.ResourceRequirements{Requests: requests}}},
		},
		Status: corev1.PodStatus{Phase: corev1.PodRunning},
	}
}

// Healthy reports whether a node is ready and has no taint. No pod of the model tolerates one.
func Healthy(n *corev1.Node) bool {
	return n != nil && len(n.Spec.Taints) == 0 && n.Status.Conditions[0].Status == corev1.ConditionTrue
}

// Node returns a node, or nil.
func (s *Server) Node(name string) *corev1.Node {
	n, _ := s.Get(apiwrite.Ref{Kind: events.KindNode, Name: name}).(*corev1.Node)
	return n
}

// KindOf returns the part that a pod is stored in.
func (s *Server) KindOf(pod *corev1.Pod) events.Kind {
	return PodKinds[slices.IndexFunc(PodKinds, func(kind events.Kind) bool { return s.Get(RefOf(kind, pod)) == Object(pod) })]
}

// nodeFor returns "" if a pod selects a domain, and no node there can take it. It prefers a node with room.
func (s *Server) nodeFor(pod *corev1.Pod) string {
	if !slices.ContainsFunc(Levels, func(level string) bool { return pod.Spec.NodeSelector[level] != "" }) {
		return "node"
	}
	var suitable []*corev1.Node
	for _, n := range List[*corev1.Node](s, events.KindNode) {
		elsewhere := func(level string) bool {
			value, selects := pod.Spec.NodeSelector[level]
			return selects && value != n.Labels[level]
		}
		if Healthy(n) && !n.Spec.Unschedulable && !slices.ContainsFunc(Levels, elsewhere) {
			suitable = append(suitable, n)
		}
	}
	if len(suitable) == 0 {
		return ""
	}
	return suitable[max(slices.IndexFunc(suitable, func(n *corev1.Node) bool { return len(suitable) == 1 || s.hasRoom(n, pod) }), 0)].Name
}

func (s *Server) hasRoom(n *corev1.Node, pod *corev1.Pod) bool {
	for name, amount := range pod.Spec.Containers[0].Resources.Requests {
		for _, other := range List[*corev1.Pod](s, observe.AnyPod) {
			if other.Spec.NodeName == n.Name && !Done(other) {
				amount.Add(other.Spec.Containers[0].Resources.Requests[name])
			}
		}
		if amount.Cmp(n.Status.Allocatable[name]) > 0 {
			return false
		}
	}
	return true
}

// followNode binds the pods that waited for a node, and fails those of one that is gone.
func (s *Server) followNode(name string) {
	for _, kind := range PodKinds {
		for _, pod := range List[*corev1.Pod](s, kind) {
			if pod.Spec.NodeName == "" {
				s.runPod(kind, pod)
			} else if pod.Spec.NodeName == name && s.Node(name) == nil && !Done(pod) {
				s.End(pod, corev1.PodFailed)
			}
		}
	}
}

// hasPods reports whether a Job has pods in the model. Others only count theirs.
func hasPods(job *batchv1.Job) bool {
	return slices.Contains(job.Spec.Template.Spec.SchedulingGates, jobs.TopologyGate) || jobs.HasElasticGate(&job.Spec.Template.Spec)
}

// mayBeReady returns how many of a Job's active pods can be ready. Those behind the elastic gate cannot.
func (s *Server) mayBeReady(job *batchv1.Job, active int32) (ungated int32) {
	if s.worker || !jobs.HasElasticGate(&job.Spec.Template.Spec) {
		return active
	}
	for _, pod := range s.PodsOf(job) {
		if !jobs.HasElasticGate(&pod.Spec) {
			ungated++
		}
	}
	if most, err := strconv.ParseInt(job.Annotations[MostReady], 10, 32); err == nil {
		ungated = min(ungated, int32(most))
	}
	return min(ungated, active)
}

// PodsOf returns a Job's pods that have neither ended nor been deleted.
func (s *Server) PodsOf(job *batchv1.Job) []*corev1.Pod {
	return slices.DeleteFunc(List[*corev1.Pod](s, apiwrite.KindJobPod), func(pod *corev1.Pod) bool {
		return pod.Annotations[JobAnnotation] != string(job.UID) || pod.DeletionTimestamp != nil || Done(pod)
	})
}

// wakeElasticJob has the Job of an elastic pod count its ready pods again.
func (s *Server) wakeElasticJob(pod *corev1.Pod) {
	if pod.Annotations[api.SliceNameAnnotation] == "" {
		return
	}
	for _, job := range List[*batchv1.Job](s, jobs.BatchJob) {
		if string(job.UID) == pod.Annotations[JobAnnotation] && !Suspended(job) {
			s.later(Change{Kind: jobs.BatchJob, New: job}, false, func(o Object) { s.runJob(o.(*batchv1.Job)) })
		}
	}
}

func indexed(job *batchv1.Job) bool {
	return job.Spec.CompletionMode != nil && *job.Spec.CompletionMode == batchv1.IndexedCompletion
}

func (s *Server) wakeJobPods() {
	if !s.creating {
		s.creating = true
		s.clock.After(s.clock.Lag(), s.runJobPods)
	}
}

// runJobPods gives each Job the pods that its status counts. They succeed in the order of their indexes.
func (s *Server) runJobPods() {
	s.creating = false
	byUID, has := map[string]*batchv1.Job{}, map[string]bool{}
	for _, job := range List[*batchv1.Job](s, jobs.BatchJob) {
		byUID[string(job.UID)] = job
	}
	for _, pod := range List[*corev1.Pod](s, apiwrite.KindJobPod) {
		job := byUID[pod.Annotations[JobAnnotation]]
		switch index, _ := strconv.Atoi(pod.Annotations[IndexAnnotation]); {
		case pod.DeletionTimestamp != nil || pod.Annotations[JobAnnotation] == "":
		case job != nil && !Done(pod) && index < int(job.Status.Succeeded):
			s.End(pod, corev1.PodSucceeded)
		case job == nil || Done(pod) || job.DeletionTimestamp != nil || index >= int(job.Status.Succeeded+job.Status.Active):
			s.Delete(apiwrite.KindJobPod, pod, metav1.DeletePropagationBackground)
		default:
			has[fmt.Sprint(job.UID, "/", index)] = true
		}
	}
	for _, job := range List[*batchv1.Job](s, jobs.BatchJob) {
		if s.worker || Delegated(job) || !hasPods(job) || Suspended(job) || job.DeletionTimestamp != nil {
			continue
		}
		for index := job.Status.Succeeded; index < min(job.Status.Succeeded+job.Status.Active, *job.Spec.Completions); index++ {
			if !has[fmt.Sprint(job.UID, "/", index)] {
				must(s.Create(apiwrite.KindJobPod, s.podOf(job, strconv.Itoa(int(index)))))
			}
		}
	}
}

func (s *Server) podOf(job *batchv1.Job, index string) *corev1.Pod {
	template := job.Spec.Template.DeepCopy()
	pod := &corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec, Status: corev1.PodStatus{Phase: corev1.PodPending}}
	pod.Namespace, pod.Name = job.Namespace, fmt.Sprint(job.Name, "-", index, "-", s.version)
	pod.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(job, batchv1.SchemeGroupVersion.WithKind("Job"))}
	metav1.SetMetaDataAnnotation(&pod.ObjectMeta, JobAnnotation, string(job.UID))
	pod.Annotations[IndexAnnotation] = index
	if indexed(job) {
		metav1.SetMetaDataLabel(&pod.ObjectMeta, batchv1.JobCompletionIndexAnnotation, index)
	}
	return pod
}
