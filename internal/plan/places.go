package plan

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/jobs/podgroup"
	"github.com/docket-queue/docket/internal/ledger/nodes"
)

// fenceAnnotation is changed on a gated pod to make the patches under way fail.
const fenceAnnotation = "docket-queue.github.io/fence"

// A pod that can never run where it was placed ends with this condition.
const (
	terminatedCondition = "TerminatedByKueue"
	strandedReason      = "UnschedulableOnAssignedNode"
)

const (
	doingPlace = "give a pod its place"
	doingFence = "annotate a pod that waits for its place"
	doingFail  = "end a pod whose node has failed"
)

// guestWrite returns what a pod needs for the sake of its place, or nil.
func (p *Planner) guestWrite(uid events.UID) *Write {
	p.Live.absorb()
	g := p.Live.lobby.byUID[uid]
	if g == nil {
		return nil
	}
	h := g.hall
	u := p.unitOfHall(h)
	if u == nil || h.topologyAssignment != topologyAssignmentOf(u.w, h.key.podSet) {
		return nil // Guests names it once the hall has followed
	}
	var w *Write
	switch _, inside := h.find(g); {
	case !g.gated:
		if g.unbound() && nodes.ByHostname(h.topologyAssignment) && g.path != "" && (!inside || u.failed(g)) {
			w = u.strand(g)
		}
	case g.fence:
		metadata := guard(g.pod)
		metadata.Annotations = map[string]*string{fenceAnnotation: new(h.token + g.pod.ResourceVersion)}
		w = editPod(g.Live, metadata, nil)
		w.Doing, w.Took = doingFence, func(reply *Live) bool { return reply.version != g.version }
	case !inside:
	case u.failed(g) && u.w.PodGroup() != nil && !u.w.MultiPod: // it is given no other place
		w = u.strand(g)
	case u.failed(g):
		h.stalled = append(h.stalled, g)
	case !podgroup.IsGated(g.pod): // or else its roster does that
		w = u.place(g)
	}
	if w == nil {
		return nil
	}
	w.Class, w.Purpose, w.Goal = ClassStart, ForPlace, w.Doing
	if h.refused == nil && p.Failure(uid, w) != nil {
		h.refused = g
		p.Wake(UnitOf(u.w), p.Now)
	}
	return w
}

func (u *unit) failed(g *guest) bool {
	return nodes.ByHostname(g.hall.topologyAssignment) && u.State.NodeFailed(u.w, assignmentOf(u.w, g.hall.key.podSet), g.path)
}

func (u *unit) place(g *guest) *Write {
	g.sent = true
	metadata := guard(g.pod)
	metadata.Annotations = map[string]*string{jobs.StampAnnotation: new(jobs.FormatStamp(g.hall.stamp))}
	for key, value := range jobs.PlacedMarks(g.pod.Annotations) {
		metadata.Annotations[key] = &value
	}
	w := editPod(g.Live, metadata, &podSpec{Gates: podgroup.OtherGates(&g.pod.Spec), NodeSelector: selectorOf(g.path, g.hall.topologyAssignment.Levels)})
	w.Doing, w.Places = doingPlace, u.w.ID
	w.Took = func(reply *Live) bool {
		return !slices.Contains(reply.Object.(*corev1.Pod).Spec.SchedulingGates, jobs.TopologyGate)
	}
	return w
}

// strand fails a pod, so that its controller makes another. Its node selector cannot be changed.
func (u *unit) strand(g *guest) *Write {
	type status struct {
		Phase      corev1.PodPhase       `json:"phase"`
		Conditions []corev1.PodCondition `json:"conditions"`
	}
	message := "The pod was placed on node " + g.path + ", which can no longer take it"
	conditions := slices.DeleteFunc(slices.Clone(g.pod.Status.Conditions), func(c corev1.PodCondition) bool { return c.Type == terminatedCondition })
	conditions = append(conditions, corev1.PodCondition{
		Type: terminatedCondition, Status: corev1.ConditionTrue, Reason: strandedReason, Message: message, LastTransitionTime: timeOf(u.Now),
	})
	about := corev1.ObjectReference{APIVersion: "v1", Kind: podgroup.PodGVK.Kind, Namespace: g.pod.Namespace, Name: g.pod.Name, UID: g.pod.UID}
	return &Write{
		Doing: doingFail, Verb: MergePatch, Target: g.Ref(), Status: true,
		Body:   patch[none, status]{Metadata: guard(g.pod), Status: &status{corev1.PodFailed, conditions}},
		Took:   func(reply *Live) bool { return reply.Object.(*corev1.Pod).Status.Phase == corev1.PodFailed },
		Events: []Event{{About: about, Source: workloadSource, Warning: true, Reason: strandedReason, Message: message}},
	}
}

// guestBlockage returns a failure among the writes that place a Workload's pods.
func (u *unit) guestBlockage() blockage {
	for _, h := range u.Live.lobby.hallsOf(u.w) {
		if g := h.refused; g != nil && g.hall != nil {
			if b := u.blockage(g.UID(), u.guestWrite(g.UID())); b.message != "" {
				return b
			}
		}
	}
	return blockage{}
}
