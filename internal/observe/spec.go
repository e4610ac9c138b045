package observe

import (
	"crypto/sha256"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/log/frozen"
)

func (ob Observer) spec(o metav1.Object, queue string, podSets []v1beta2.PodSet, maxSeconds int32) *events.Spec {
	spec := &events.Spec{Queue: queue, PodSets: ob.heeded(each(podSets, podSet)), MaxSeconds: maxSeconds, GatedBy: ob.gates(o)}
	spec.User = ob.user(o.GetAnnotations()[api.UserAnnotation], o.GetLabels())
	for i := range spec.PodSets {
		if ob.NoPartial {
			spec.PodSets[i].MinCount = 0
		}
	}
	ob.setHashes(spec)
	return spec
}

func (ob Observer) gates(o metav1.Object) string {
	if ob.IgnoreGates {
		return ""
	}
	return o.GetAnnotations()[api.AdmissionGatedByAnnotation]
}

func shapeOf(podSets []events.PodSet) events.Hash {
	if len(podSets) == 0 {
		return events.Hash{}
	}
	shape := slices.Clone(podSets)
	for i := range shape {
		shape[i].Content, shape[i].Placement = events.Hash{}, events.Hash{}
	}
	return hash(shapeForm, shape)
}

func podSet(p v1beta2.PodSet) events.PodSet {
	fact := events.PodSet{
		Name: p.Name, Count: p.Count, MinCount: ptr.Deref(p.MinCount, 0),
		Pod: pod(&p.Template.Spec), Placement: placement(&p.Template),
	}
	if p.Count > 0 && ptr.Equal(p.MinCount, new(int32(0))) {
		fact.MinCount = events.NoMinimum
	}
	fact.Pod.Preferred = preferred(&p.Template.Spec)
	fact.Content = content(&p.Template.Spec, fact.Pod)
	if p.TopologyRequest != nil {
		fact.Group, fact.Topology = clip(ptr.Deref(p.TopologyRequest.PodSetGroupName, "")), topologyRequest(p.TopologyRequest)
	}
	return fact
}

func resourcesOf(spec *corev1.PodSpec) events.Pod {
	fact := events.Pod{
		Containers:     each(spec.Containers, container),
		InitContainers: each(spec.InitContainers, container),
		Overhead:       quantities(spec.Overhead),
		RuntimeClass:   ptr.Deref(spec.RuntimeClassName, ""),
		Claims:         claimTemplates(spec),
	}
	if spec.Resources != nil {
		fact.Resources = new(container(corev1.Container{Resources: *spec.Resources}))
	}
	return fact
}

func pod(spec *corev1.PodSpec) events.Pod {
	fact := resourcesOf(spec)
	fact.NodeSelector, fact.Tolerations = labels(spec.NodeSelector), Tolerations(spec)
	if a := spec.Affinity; a != nil && a.NodeAffinity != nil && a.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution != nil {
		fact.Affinity = each(a.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms, term)
	}
	return fact
}

// Tolerations returns a pod's, as facts have them.
func Tolerations(spec *corev1.PodSpec) []events.Toleration { return each(spec.Tolerations, toleration) }

func container(c corev1.Container) events.Container {
	return events.Container{
		Requests: quantities(c.Resources.Requests), Limits: quantities(c.Resources.Limits),
		Sidecar: ptr.Deref(c.RestartPolicy, "") == corev1.ContainerRestartPolicyAlways,
	}
}

func term(t corev1.NodeSelectorTerm) events.Selector {
	requirements := each(slices.Concat(t.MatchExpressions, t.MatchFields), func(e corev1.NodeSelectorRequirement) events.Requirement {
		return events.Requirement{Key: e.Key, Operator: string(e.Operator), Values: each(e.Values, text)}
	})
	for i := len(t.MatchExpressions); i < len(requirements); i++ {
		requirements[i].Key = events.NodeNameField // Kubernetes allows no other field
	}
	return events.Selector{Requirements: requirements}
}

// What the first version of the hashes covers. None of the code below may change
// what it gives, or running jobs would look edited: see events.Spec.HashVersion.
type (
	contentV1 struct {
		Containers, InitContainers []corev1.Container
		Amounts                    events.Pod
	}
	placementV1 struct {
		Labels       map[string]string          `json:",omitempty"`
		Annotations  map[string]string          `json:",omitempty"`
		NodeSelector map[string]string          `json:",omitempty"`
		Affinity     *corev1.Affinity           `json:",omitempty"`
		Tolerations  []corev1.Toleration        `json:",omitempty"`
		Gates        []corev1.PodSchedulingGate `json:",omitempty"`
	}
)

var shapeForm, contentForm, placementForm = frozen.For[[]events.PodSet](), frozen.For[contentV1](), frozen.For[placementV1]()

func hash[T any](form frozen.Form[T], value T) events.Hash {
	sum := sha256.Sum256(append(form.JSON(value), '\n'))
	return events.Hash(sum[:])
}

// content takes amounts from the pod's fact, as one can be spelled in many ways.
func content(spec *corev1.PodSpec, fact events.Pod) events.Hash {
	plain := func(c corev1.Container) corev1.Container {
		// The API server fills these in on a Job but not on a prebuilt Workload.
		c.ImagePullPolicy, c.TerminationMessagePath, c.TerminationMessagePolicy = "", "", ""
		c.Resources.Requests, c.Resources.Limits = nil, nil
		return c
	}
	return hash(contentForm, contentV1{
		each(spec.Containers, plain), each(spec.InitContainers, plain),
		events.Pod{Containers: fact.Containers, InitContainers: fact.InitContainers, Resources: fact.Resources},
	})
}

func placement(template *corev1.PodTemplateSpec) events.Hash {
	own := maps.Clone(template.Labels)
	maps.DeleteFunc(own, func(key, _ string) bool { return jobs.ControllerLabel(key) })
	return hash(placementForm, placementV1{
		own, template.Annotations, template.Spec.NodeSelector,
		template.Spec.Affinity, template.Spec.Tolerations, template.Spec.SchedulingGates,
	})
}
