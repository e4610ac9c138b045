// Package recovery forces out the pods that are stuck terminating on unreachable nodes, where their
// owners allow it. Only a kubelet ends a pod, so such a pod would hold its job's quota for ever.
//
// It stops no work, since someone else has deleted these pods, and so it needs no decision. But a
// pod that is forced out wrongly may run beside its replacement. So each write is made only once
// the API server has confirmed the time and the node's taint.
package recovery

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/observe"
	"github.com/docket-queue/docket/internal/plan/cache"
	"github.com/docket-queue/docket/internal/plan/patch"
	"github.com/docket-queue/docket/internal/plan/reconcile"
)

const (
	// patience is how long a pod may outlast its deletionTimestamp.
	patience = events.Minute
	// keyPrefix sets a pod's key apart from the one that it may have as part of a job.
	keyPrefix = "terminating:"
	// source is Kueue's, since users filter Events by it.
	source = "kueue-pod-termination-controller"
)

// IsKey reports whether a reconcile key is one of this package's.
func IsKey(key events.UID) bool { return strings.HasPrefix(string(key), keyPrefix) }

func keyOf(pod metav1.Object) events.UID {
	return events.UID(keyPrefix + pod.GetNamespace() + "/" + pod.GetName())
}

// Concerned returns the keys that a terminating pod or an unreachable node concerns.
func Concerned(objects *cache.Cache, live *cache.Object) (keys []events.UID) {
	if live.Kind == apiwrite.KindTerminatingPod {
		return []events.UID{keyOf(live.Object)}
	}
	for _, pod := range objects.All(apiwrite.KindTerminatingPod) {
		if pod.Object.(*corev1.Pod).Spec.NodeName == live.Object.GetName() {
			keys = append(keys, keyOf(pod.Object))
		}
	}
	return keys
}

// Write returns the next write for a key, or nil.
func Write(env *reconcile.Env, key events.UID) *apiwrite.Write {
	namespace, name, _ := strings.Cut(strings.TrimPrefix(string(key), keyPrefix), "/")
	live := env.Cache.Get(apiwrite.Ref{Kind: apiwrite.KindTerminatingPod, Namespace: namespace, Name: name})
	if !env.State.Config.FailureRecovery || live == nil || !apiwrite.IsTerminatingPod(live.Object) {
		return nil
	}
	pod := live.Object.(*corev1.Pod)
	node := apiwrite.Ref{Kind: apiwrite.KindUnreachableNode, Name: pod.Spec.NodeName}
	if env.Cache.Get(node) == nil {
		return nil
	}
	due := events.TimeOf(pod.DeletionTimestamp.Time).Add(patience)
	if at := env.State.FromCluster(due); at > env.Now {
		env.Wake(key, min(at, env.Now.Add(patience))) // this clock may yet turn out to be behind
		return nil
	}
	var write *apiwrite.Write
	switch {
	case !marked(pod):
		write = mark(live, env.Now)
	case ptr.Deref(pod.DeletionGracePeriodSeconds, 0) > 0:
		write = patch.Delete(live, apiwrite.ForCleanUp, "force out a pod of an unreachable node")
		write.Body.(*metav1.DeleteOptions).GracePeriodSeconds = new(int64(0))
	default:
		return nil // only finalizers keep it
	}
	write.Class, write.Goal = apiwrite.ClassStart, string(pod.UID)
	write.Confirm = &apiwrite.Confirmation{
		Due: func(now events.Time) bool { return now >= due }, Object: node, Holds: apiwrite.IsUnreachableNode,
	}
	return write
}

func ended(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}

func marked(pod *corev1.Pod) bool { return ended(pod) && jobs.PodIs(pod, api.ConditionFailureRecovery) }

// mark ends a pod and says why.
func mark(live *cache.Object, now events.Time) *apiwrite.Write {
	type status struct {
		Phase      corev1.PodPhase       `json:"phase,omitempty"`
		Conditions []corev1.PodCondition `json:"conditions"`
	}
	pod := live.Object.(*corev1.Pod)
	message := fmt.Sprintf("The pod did not terminate in time on the unreachable node %s, and is forced out as its annotation %s allows",
		pod.Spec.NodeName, api.SafeToForceAnnotation)
	others := slices.DeleteFunc(slices.Clone(pod.Status.Conditions), func(c corev1.PodCondition) bool {
		return c.Type == api.ConditionFailureRecovery
	})
	want := status{Conditions: append(others, corev1.PodCondition{
		Type: api.ConditionFailureRecovery, Status: corev1.ConditionTrue, Reason: api.ReasonForcefullyDeleted,
		Message: message, LastTransitionTime: patch.Time(now),
	})}
	if !ended(pod) {
		want.Phase = corev1.PodFailed
	}
	about := corev1.ObjectReference{APIVersion: "v1", Kind: "Pod", Namespace: pod.Namespace, Name: pod.Name, UID: pod.UID}
	return &apiwrite.Write{
		Purpose: apiwrite.ForCondition, Doing: "end a pod of an unreachable node",
		Verb: apiwrite.MergePatch, Target: live.Ref(), Status: true, Body: patch.Status(patch.Guard(pod), &want),
		Took:   func(reply observe.Seen) bool { return marked(reply.Object.(*corev1.Pod)) },
		Events: []apiwrite.Event{{About: about, Source: source, Warning: true, Reason: api.ReasonForcefullyDeleted, Message: message}},
	}
}
