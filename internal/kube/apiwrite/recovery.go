package apiwrite

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
)

// The kinds of failure recovery. No selector can express them, so their watches
// get all nodes or all pods, and pass on only those of the kind.
const (
	KindUnreachableNode events.Kind = "UnreachableNode"
	KindTerminatingPod  events.Kind = "TerminatingPod"
)

// IsUnreachableNode reports whether a Node is of the kind KindUnreachableNode.
func IsUnreachableNode(node metav1.Object) bool {
	return slices.ContainsFunc(node.(*corev1.Node).Spec.Taints, func(t corev1.Taint) bool { return t.Key == corev1.TaintNodeUnreachable })
}

// IsTerminatingPod reports whether a pod is of the kind KindTerminatingPod: it is being deleted, and may be forced out.
func IsTerminatingPod(pod metav1.Object) bool {
	return pod.GetDeletionTimestamp() != nil && pod.GetAnnotations()[api.SafeToForceAnnotation] == "true"
}

// A Confirmation is a write's precondition on something other than its target.
// The API server cannot test that, so the sender asks for it just before the write.
type Confirmation struct {
	// Due, unless it is nil, must pass the time by the API server's clock.
	Due func(events.Time) bool
	// Object must exist, and pass Holds.
	Object Ref
	Holds  func(metav1.Object) bool
}
