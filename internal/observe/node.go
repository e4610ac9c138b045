package observe

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/ledger/nodes"
	"github.com/docket-queue/docket/internal/ledger/requests"
)

// AnyPod is the kind under which all pods that have not ended are watched, queued
// or not. The log has no facts of it.
const AnyPod events.Kind = "AnyPod"

func node(o *corev1.Node) *events.Node {
	fact := &events.Node{Silent: true, Unschedulable: o.Spec.Unschedulable, Allocatable: quantities(o.Status.Allocatable)}
	for _, c := range o.Status.Conditions {
		if c.Type == corev1.NodeReady {
			fact.Silent, fact.Ready = false, c.Status == corev1.ConditionTrue
		}
	}
	for _, t := range o.Spec.Taints {
		if t.Effect == corev1.TaintEffectNoSchedule || t.Effect == corev1.TaintEffectNoExecute {
			fact.Taints = append(fact.Taints, events.Taint{Key: t.Key, Value: t.Value, Effect: string(t.Effect)})
		}
	}
	slices.SortStableFunc(
		fact.Taints,
		func(a, b events.Taint) int { return cmp.Or(cmp.Compare(a.Key, b.Key), cmp.Compare(a.Effect, b.Effect)) },
	)
	return fact
}

// podLoad is what a pod adds to the load of a node.
type podLoad struct {
	node   string            // empty if it adds nothing; a hostname if it is pinned
	takes  []events.Quantity // unless it is a tenant
	tenant *podSetRef
	pinned bool
}

type podSetRef struct{ namespace, workload, podSet string }

func (l podLoad) equal(other podLoad) bool {
	return l.node == other.node && l.pinned == other.pinned && slices.Equal(l.takes, other.takes) &&
		(l.tenant == other.tenant || (l.tenant != nil && other.tenant != nil && *l.tenant == *other.tenant))
}

// slimPod stands for a pod while a list is read.
type slimPod struct {
	metav1.ObjectMeta
	podLoad
}

// Slim returns as much of a Node or an AnyPod as a NodeFeed reads, so that a
// list need not hold them whole. It may change the object.
func Slim(object metav1.Object) metav1.Object {
	switch o := object.(type) {
	case *corev1.Pod:
		return &slimPod{metav1.ObjectMeta{UID: o.UID, ResourceVersion: o.ResourceVersion}, lodgingOf(o)}
	case *corev1.Node:
		o.Annotations, o.Status = nil, corev1.NodeStatus{Allocatable: o.Status.Allocatable, Conditions: o.Status.Conditions}
	}
	return object
}

func lodgingOf(object metav1.Object) podLoad {
	if slim, ok := object.(*slimPod); ok {
		return slim.podLoad
	}
	pod := object.(*corev1.Pod)
	switch placed := jobs.Placed(pod.Annotations); {
	case pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed:
	case placed && pod.DeletionTimestamp == nil:
		return podLoad{
			node: cmp.Or(pod.Spec.NodeName, pod.Spec.NodeSelector[events.HostnameLabel]), pinned: pod.Spec.NodeName == "",
			tenant: &podSetRef{pod.Namespace, clip(pod.Annotations[api.WorkloadAnnotation]), pod.Labels[api.PodSetLabel]},
		}
	case !placed && pod.Spec.NodeName != "":
		return podLoad{node: pod.Spec.NodeName, takes: takenBy(pod)}
	}
	return podLoad{}
}

func takenBy(pod *corev1.Pod) []events.Quantity {
	spec := pod.Spec
	refused := slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodResizePending && c.Reason == corev1.PodReasonInfeasible
	})
	spec.Containers = resized(spec.Containers, pod.Status.ContainerStatuses, refused)
	spec.InitContainers = resized(spec.InitContainers, pod.Status.InitContainerStatuses, refused)
	takes := requests.OfPod(new(resourcesOf(&spec)))
	for i := range takes {
		takes[i].Value = min(max(takes[i].Value, 0), nodes.MaxAmount)
	}
	return takes
}

// resized counts a container that is being resized at the larger of its sizes, as
// Kubernetes' scheduler does, and at its present one if the node has refused.
func resized(containers []corev1.Container, statuses []corev1.ContainerStatus, refused bool) []corev1.Container {
	own := false
	for _, status := range statuses {
		i := slices.IndexFunc(containers, func(c corev1.Container) bool { return c.Name == status.Name })
		if i < 0 || status.Resources == nil {
			continue
		}
		requests := corev1.ResourceList{}
		maps.Copy(requests, containers[i].Resources.Requests)
		if refused {
			maps.Copy(requests, status.Resources.Requests)
		}
		for _, list := range []corev1.ResourceList{status.Resources.Requests, status.AllocatedResources} {
			for name, amount := range list {
				if amount.Cmp(requests[name]) > 0 {
					requests[name] = amount
				}
			}
		}
		if !own {
			containers, own = slices.Clone(containers), true
		}
		containers[i].Resources.Requests = requests
	}
	return containers
}

// load is the sum of the podLoads on one node.
type load struct {
	taken   map[string]int64
	tenants map[podSetRef]events.PodSetOnNode
}

func (l *load) add(pod podLoad, sign int32) {
	if pod.tenant == nil {
		take := func(resource string, amount int64) {
			l.taken[resource] += int64(sign) * amount
			if l.taken[resource] == 0 {
				delete(l.taken, resource)
			}
		}
		take(string(corev1.ResourcePods), 1)
		for _, q := range pod.takes {
			take(q.Resource, q.Value)
		}
		return
	}
	t := l.tenants[*pod.tenant]
	t.Namespace, t.Workload, t.PodSet = pod.tenant.namespace, pod.tenant.workload, pod.tenant.podSet
	if pod.pinned {
		t.Pinned += sign
	} else {
		t.Bound += sign
	}
	l.tenants[*pod.tenant] = t
	if t.Bound == 0 && t.Pinned == 0 {
		delete(l.tenants, *pod.tenant)
	}
}

func loadUID(node string) events.UID { return events.UID("load/" + node) }

func (l *load) fact(node string) *events.Object {
	return &events.Object{Kind: events.KindNodeLoad, UID: loadUID(node), Name: node, Load: &events.NodeLoad{
		Taken: each(
			slices.Sorted(maps.Keys(l.taken)),
			func(name string) events.Quantity { return events.Quantity{Resource: name, Value: l.taken[name]} },
		),
		PodSets: slices.SortedFunc(maps.Values(l.tenants), func(a, b events.PodSetOnNode) int {
			return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Workload, b.Workload), cmp.Compare(a.PodSet, b.PodSet))
		}),
	}}
}

func newLoad() *load {
	return &load{taken: map[string]int64{}, tenants: map[podSetRef]events.PodSetOnNode{}}
}

// Loads returns the NodeLoad facts of some pods, by the nodes' names.
func Loads(pods []*corev1.Pod) []*events.Object {
	loads := map[string]*load{}
	for _, pod := range pods {
		if l := lodgingOf(pod); l.node != "" {
			if loads[l.node] == nil {
				loads[l.node] = newLoad()
			}
			loads[l.node].add(l, +1)
		}
	}
	return each(slices.Sorted(maps.Keys(loads)), func(node string) *events.Object { return loads[node].fact(node) })
}
