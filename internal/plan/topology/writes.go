package topology

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/jobs/podgroup"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/nodes"
	"github.com/docket-queue/docket/internal/observe"
	"github.com/docket-queue/docket/internal/plan/cache"
	"github.com/docket-queue/docket/internal/plan/patch"
	"github.com/docket-queue/docket/internal/plan/reconcile"
)

// BumpAnnotation is changed on a gated pod, so that its resourceVersion changes and
// the patches under way fail.
const BumpAnnotation = "docket-queue.github.io/fence"

// A pod that can never run on its node ends with this condition and reason.
const (
	terminatedCondition = "TerminatedByKueue"
	nodeFailedReason    = "UnschedulableOnAssignedNode"
)

// Write returns the write that a pod needs for the sake of its domain, or nil.
func (u *Ungater) Write(pod events.UID) *apiwrite.Write {
	u.readChangedPods()
	p := u.byUID[pod]
	if p == nil {
		return nil
	}
	ps := p.podSet
	wl := u.workloadOf(ps)
	var write *apiwrite.Write
	if wl == nil {
		write = u.failStranded(p)
	} else if ps.assignment == AssignmentOf(wl.Desired, ps.key.podSet) { // or Refresh returns the pod once it is counted again
		write = u.nextWrite(wl.Desired, p)
	}
	if write == nil {
		return nil
	}
	write.Class = apiwrite.ClassStart
	write.Purpose = apiwrite.ForTopology
	if wl != nil && ps.refused == nil && u.Failure(pod, write) != nil {
		ps.refused = p
		u.Wake(wl.Key(), u.Now)
	}
	return write
}

func (u *Ungater) nextWrite(w *ledger.Workload, p *podVersion) *apiwrite.Write {
	ps := p.podSet
	_, hasDomain := ps.domainOf(p)
	switch {
	case !p.gated:
		waitsForNode := p.unscheduled() && nodes.ByHostname(ps.assignment) && p.path != ""
		if waitsForNode && (!hasDomain || u.nodeFailed(w, p)) {
			return u.fail(p, p.path)
		}
	case p.needsBump:
		return Bump(p.Object, ps.bumpPrefix)
	case !hasDomain:
	case u.nodeFailed(w, p):
		if w.PodGroup() != nil && !w.MultiPod { // a single pod is given no other node
			return u.fail(p, p.path)
		}
		ps.onFailedNodes = append(ps.onFailedNodes, p)
	case !podgroup.IsGated(p.pod): // or else package pods lifts both gates at once
		return ungate(w, p)
	}
	return nil
}

func (u *Ungater) nodeFailed(w *ledger.Workload, p *podVersion) bool {
	return nodes.ByHostname(p.podSet.assignment) && u.State.NodeFailed(w, podSetAssignment(w, p.podSet.key.podSet), p.path)
}

// ungate gives a pod its domain's node selector, and lifts its topology gate.
func ungate(w *ledger.Workload, p *podVersion) *apiwrite.Write {
	p.sent = true
	metadata := patch.Guard(p.pod)
	metadata.Annotations = map[string]*string{jobs.StampAnnotation: new(jobs.FormatStamp(p.podSet.stamp))}
	for key, value := range jobs.PlacedMarks(p.pod.Annotations) {
		metadata.Annotations[key] = &value
	}
	spec := &patch.PodSpec{Gates: podgroup.OtherGates(&p.pod.Spec), NodeSelector: selectorOf(p.path, p.podSet.assignment.Levels)}
	write := patch.Pod(p.Object, metadata, spec)
	write.Goal = "ungate"
	write.Doing = "give a pod its place"
	write.IfUndone = "the pod stays gated"
	write.AssignsDomain = w.ID
	write.Took = func(reply observe.Seen) bool { return !hasTopologyGate(reply.Object.(*corev1.Pod)) }
	return write
}

// Bump changes a pod's resourceVersion. The annotation's new value begins with a prefix.
func Bump(pod *cache.Object, prefix string) *apiwrite.Write {
	metadata := patch.Guard(pod.Object)
	metadata.Annotations = map[string]*string{BumpAnnotation: new(prefix + metadata.ResourceVersion)}
	write := patch.Pod(pod, metadata, nil)
	write.Goal = "bump"
	write.Doing = "annotate a pod that waits for its place"
	write.Took = func(reply observe.Seen) bool { return reply.Object.GetResourceVersion() != metadata.ResourceVersion }
	return write
}

// fail ends a pod, so that its controller makes another. Its node selector cannot be changed.
func (u *Ungater) fail(p *podVersion, hostname string) *apiwrite.Write {
	type status struct {
		Phase      corev1.PodPhase       `json:"phase"`
		Conditions []corev1.PodCondition `json:"conditions"`
	}
	message := "The pod was placed on node " + hostname + ", which can no longer take it"
	conditions := slices.DeleteFunc(
		slices.Clone(p.pod.Status.Conditions),
		func(c corev1.PodCondition) bool { return c.Type == terminatedCondition },
	)
	conditions = append(conditions, corev1.PodCondition{
		Type:               terminatedCondition,
		Status:             corev1.ConditionTrue,
		Reason:             nodeFailedReason,
		Message:            message,
		LastTransitionTime: patch.Time(u.Now),
	})
	about := corev1.ObjectReference{
		APIVersion: "v1",
		Kind:       podgroup.PodGVK.Kind,
		Namespace:  p.pod.Namespace,
		Name:       p.pod.Name,
		UID:        p.pod.UID,
	}
	return &apiwrite.Write{
		Goal:   "fail",
		Doing:  "end a pod whose node has failed",
		Verb:   apiwrite.MergePatch,
		Target: p.Ref(),
		Status: true,
		Body:   patch.Status(patch.Guard(p.pod), &status{corev1.PodFailed, conditions}),
		Took:   func(reply observe.Seen) bool { return reply.Object.(*corev1.Pod).Status.Phase == corev1.PodFailed },
		Events: []apiwrite.Event{
			{About: about, Source: reconcile.WorkloadSource, Warning: true, Reason: nodeFailedReason, Message: message},
		},
	}
}

// Blockage returns a failure among the writes for a Workload's pods.
func (u *Ungater) Blockage(w *ledger.Workload) reconcile.Blockage {
	for _, ps := range u.podSetsOf(w) {
		if p := ps.refused; p != nil && !p.outdated() {
			if b := u.Env.Blockage(p.UID(), u.Write(p.UID())); b.Failed() {
				return b
			}
		}
	}
	return reconcile.Blockage{}
}
