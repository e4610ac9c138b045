package topology

import (
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/plan/cache"
)

// GroupPod is a pod of a pod group whose admission gate is about to be lifted.
type GroupPod struct {
	Live   *cache.Object
	PodSet string
}

// UsedBy reports whether any pod set of an admitted Workload has a topology assignment.
func UsedBy(w *ledger.Workload) bool {
	return slices.ContainsFunc(w.Admission().PodSets, func(a events.PodSetAssignment) bool { return a.Topology != nil })
}

// AssignGroupPods gives domains to pods of a pod group, and returns those that must stay
// gated for now. The others keep their domains until their resourceVersions change.
func (u *Ungater) AssignGroupPods(w *ledger.Workload, pods []GroupPod) (stayGated []events.UID) {
	u.readChangedPods()
	var candidates []*podVersion
	for _, pod := range pods {
		if AssignmentOf(w, pod.PodSet) == nil {
			continue
		}
		key := podSetKey{w.Namespace, w.Name, pod.PodSet}
		p := u.byRef[pod.Live.Ref()]
		if p != nil && p.podSet.key != key {
			u.remove(p)
			p = nil
		}
		if p == nil {
			p = u.add(key, pod.Live)
		}
		candidates = append(candidates, p)
	}
	for _, ps := range u.podSetsOf(w) {
		u.assign(ps, u.workloadOf(ps))
		u.markChanged(ps)
	}
	for _, p := range candidates {
		if p.counted && p.assigned && !p.needsBump && !u.nodeFailed(w, p) {
			p.sent = true
		} else {
			stayGated = append(stayGated, p.UID())
		}
		if !p.assigned && !p.needsBump {
			u.remove(p) // the pod group's next plan may prefer another pod
		}
	}
	return stayGated
}

// NodeSelector returns the selector of the domain that AssignGroupPods gave a pod, if the pod still has it.
func (u *Ungater) NodeSelector(pod events.UID) (selector map[string]string, found bool) {
	p := u.byUID[pod]
	if p == nil || !p.counted || !p.sent {
		return nil, false
	}
	return selectorOf(p.path, p.podSet.assignment.Levels), true
}
