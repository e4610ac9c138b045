package manifests

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/yamlnode"
)

var (
	nodeKind = builtIn[corev1.Node](corev1.SchemeGroupVersion, clusterWide)
	// boundPodKind reads the pods that name a node, also where no pod is queued.
	boundPodKind = &kind{
		GroupVersionKind: corev1.SchemeGroupVersion.WithKind("Pod"),
		schemas:          workSchemas[corev1.SchemeGroupVersion.WithKind("Pod")],
	}
)

func (d *document) isBoundPod() bool {
	return d.gvk == boundPodKind.GroupVersionKind && yamlnode.Text(d.root, "spec", "nodeName") != ""
}

// nodeStatus keeps the fields that placement reads.
func nodeStatus(status any) any {
	fields, ok := status.(object)
	if !ok {
		return status
	}
	for key := range fields {
		if key != "allocatable" && key != "capacity" && key != "conditions" {
			delete(fields, key)
		}
	}
	return fields
}

// defaultNode does what its kubelet would.
func defaultNode(node *corev1.Node) {
	status := &node.Status
	if len(status.Allocatable) == 0 {
		status.Allocatable = status.Capacity
	}
	if !slices.ContainsFunc(status.Conditions, func(c corev1.NodeCondition) bool { return c.Type == corev1.NodeReady }) {
		status.Conditions = append(status.Conditions, corev1.NodeCondition{Type: corev1.NodeReady, Status: corev1.ConditionTrue})
	}
}

// occupies reports whether this is a bound pod that is not queued by itself, and
// then counts it on its node.
func (a arrival) occupies() bool {
	if !a.isBoundPod() {
		return false
	}
	pod := read[corev1.Pod](a)
	if pod == nil {
		return true
	}
	parent := pod.Annotations[api.SuspendingParentAnnotation]
	ofSet := parent == api.StatefulSetFramework || parent == api.LeaderWorkerSetFramework
	if _, enabled := a.rules.Integration(api.PodFramework); enabled && !ofSet && a.manages(pod.Namespace) {
		if _, errs, _ := a.rules.DefaultPod(pod, a); len(errs) > 0 { // a pod that would be gated cannot name its node
			return false
		}
	}
	if phase := corev1.PodPhase(yamlnode.Text(a.root, "status", "phase")); phase == corev1.PodSucceeded || phase == corev1.PodFailed {
		a.leaveOut(a.document, "ended, and not queued")
		return true
	}
	// If it was placed, then for a job that is not in the files.
	delete(pod.Annotations, api.WorkloadAnnotation)
	defaultPod(&pod.Spec)
	a.occupants = append(a.occupants, pod)
	return true
}
