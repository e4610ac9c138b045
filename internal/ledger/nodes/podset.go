package nodes

import (
	"cmp"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger/requests"
)

// PodSet is a pod set whose topology assignment an Index has booked.
type PodSet struct {
	Charge
	PerPod Vector
	// Choosy is the pods' template if that rules out some nodes, and else nil.
	Choosy *events.PodSet

	id   events.WorkloadID
	name podSetName
}

func (p *PodSet) noteNodeChoice(name string) {
	for i := 0; p.Spec != nil && i < len(p.Spec.PodSets); i++ {
		if podSet := &p.Spec.PodSets[i]; podSet.Name == name && len(podSet.Pod.NodeSelector)+len(podSet.Pod.Affinity) > 0 {
			p.Choosy = podSet
		}
	}
}

// Selects reports whether the pods' node selector and affinity allow a node.
func (p *PodSet) Selects(n *Node) bool {
	if p.Choosy == nil {
		return true
	}
	pod := &p.Choosy.Pod
	return requests.HasAll(pod.NodeSelector, n.Object.Labels) && requests.MatchesAffinity(pod.Affinity, n.Name, n.Object.Labels)
}

// CompareChoice orders pod sets by the nodes that they select, the choosy first. Those that tie select the same.
func (p *PodSet) CompareChoice(other *PodSet) int {
	switch {
	case p.Choosy == nil && other.Choosy == nil:
		return 0
	case p.Choosy == nil:
		return 1
	case other.Choosy == nil:
		return -1
	}
	return cmp.Or(slices.Compare(p.Spec.SchedulingHash[:], other.Spec.SchedulingHash[:]), cmp.Compare(p.Choosy.Name, other.Choosy.Name))
}

type podSetName struct {
	workloadName
	podSet string
}

// podSets lets pods be matched with their assignments. A name has several, in the order
// of their IDs, while a Workload is being replaced.
type podSets map[podSetName][]*PodSet

func (all podSets) add(p *PodSet) {
	all[p.name] = append(all[p.name], p)
	slices.SortStableFunc(all[p.name], func(a, b *PodSet) int { return cmp.Compare(a.id, b.id) })
}

func (all podSets) remove(p *PodSet) {
	all[p.name] = slices.DeleteFunc(all[p.name], func(other *PodSet) bool { return other == p })
	if len(all[p.name]) == 0 {
		delete(all, p.name)
	}
}

// ofSlices returns the pod sets of the elastic job that some pods may belong to.
func (all podSets) ofSlices(pods *events.PodSetOnNode) []*PodSet {
	if name := AnySlice(pods.Workload); name != pods.Workload {
		return all[podSetName{workloadName{pods.Namespace, name}, pods.PodSet}]
	}
	return nil
}

// covering returns the pod set whose places on a leaf some pods are in, and how many of
// them are. A terminating pod has left its place to the one that replaces it.
func (d *Domain) covering(pods events.PodSetOnNode) (*PodSet, int64) {
	named := d.Tree.podSets[podSetName{workloadName{pods.Namespace, pods.Workload}, pods.PodSet}]
	if named == nil {
		named = d.Tree.podSets.ofSlices(&pods)
	}
	for _, p := range named {
		_, here := d.Usage.Workloads[p.id]
		switch {
		case !here || !p.Current:
		case p.Stopping:
			return p, int64(pods.Bound + pods.Terminating)
		default:
			return p, int64(pods.Bound)
		}
	}
	return nil, 0
}

// strays reports whether a node of a leaf has placed pods that no assignment to the leaf
// stands for, and whether any of those are terminating.
func (d *Domain) strays(n *Node) (some, terminating bool) {
	if len(n.Load.Placed) == 0 {
		return false, false
	}
	for _, pods := range n.Load.PodSets {
		if _, covered := d.covering(pods); covered < int64(pods.Bound+pods.Terminating) {
			some = true
			terminating = terminating || pods.Terminating > 0
		}
	}
	return some, terminating
}

// HasStrays reports whether any place of a topology assignment has placed pods that have outlasted their own assignment.
func (x *Index) HasStrays(t *events.TopologyAssignment) bool {
	for _, d := range DomainsOf(t) {
		usage := x.UsageOf(t, d.Path)
		for i := 0; usage != nil && i < len(usage.Leaves); i++ {
			for _, n := range usage.Leaves[i].Nodes {
				if some, _ := usage.Leaves[i].strays(n); some {
					return true
				}
			}
		}
	}
	return false
}

// podsMatter reports whether the capacity of any of a node's leaves depends on its placed pods.
func (n *Node) podsMatter() bool {
	return slices.ContainsFunc(n.leaves, func(leaf *Domain) bool {
		some, _ := leaf.strays(n)
		return some || len(leaf.Nodes) > 1
	})
}
