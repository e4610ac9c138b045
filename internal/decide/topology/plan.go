package topology

import (
	"slices"
	"strings"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/nodes"
)

// TopologyAssignments are by the index of their pod set.
type TopologyAssignments map[int]*events.TopologyAssignment

// Place places tasks in order, without going back on one. If one finds no room, it returns that.
func Place(tasks []Task, view View) (TopologyAssignments, *Task) {
	topologyAssignments := TopologyAssignments{}
	view = view.fork()
	for i := range tasks {
		t := &tasks[i]
		c := t.count(&view)
		if !c.suffices() {
			return nil, t
		}
		shares := c.deal()
		topologyAssignments[t.Workers.PodSet] = t.topologyAssignment(&t.Workers, shares)
		if t.Leader != nil {
			at := shares[slices.IndexFunc(shares, func(s share) bool { return s.leader })]
			topologyAssignments[t.Leader.PodSet] = t.topologyAssignment(t.Leader, []share{{cell: at.cell, workers: 1}})
		}
		if i+1 < len(tasks) {
			view.take(t, shares)
		}
	}
	return topologyAssignments, nil
}

// Misplaced returns the task that Place would fail at, or nil.
func Misplaced(tasks []Task, view View) *Task {
	if len(tasks) != 1 {
		_, failed := Place(tasks, view)
		return failed
	}
	if !tasks[0].count(&view).suffices() {
		return &tasks[0]
	}
	return nil
}

func (v *View) take(t *Task, shares []share) {
	for _, s := range shares {
		change(&v.taken, s.Usage, t.Workers.wants, s.workers)
		if s.leader {
			change(&v.taken, s.Usage, t.Leader.wants, 1)
		}
	}
}

func (t *Task) topologyAssignment(m *Member, shares []share) *events.TopologyAssignment {
	l := &events.TopologyAssignment{Levels: t.Tree.Levels, Flavor: t.Tree.Flavor, PerPod: m.PerPod}
	if t.Tree.ByHostname() {
		l.Levels = []string{events.HostnameLabel}
	}
	for _, s := range shares {
		if s.workers > 0 {
			l.Domains = append(l.Domains, events.Domain{Path: s.Usage.Path(), Count: int32(s.workers)})
		}
	}
	return l
}

// Stands reports whether the places of a claim are still on usable nodes that suit
// it, and within their room in a scope. Only for Present is the claim not counted there yet.
func Stands(w *ledger.Workload, tasks []Task, scope Scope) bool {
	view := View{Scope: scope}
	for _, t := range tasks {
		if !slices.ContainsFunc(w.QuotaClaim.Admission.PodSets, func(a events.PodSetAssignment) bool { return a.Topology != nil && w.PodSet(a.Name) == t.Workers.PodSet }) {
			return false // its flavor has got a Topology since
		}
	}
	for _, seat := range w.DomainAssignments() {
		podSet := w.PodSet(nameOf(&w.QuotaClaim.Admission, seat.Topology))
		i := slices.IndexFunc(tasks, func(t Task) bool { return t.Workers.PodSet == podSet || (t.Leader != nil && t.Leader.PodSet == podSet) })
		if i < 0 {
			return false
		}
		t, member := &tasks[i], &tasks[i].Workers
		if member.PodSet != podSet {
			member = t.Leader
		}
		j := slices.IndexFunc(seat.Leaves, func(leaf *nodes.Domain) bool {
			return leaf.Tree == t.Tree && member.allows(leaf)
		})
		if j < 0 || !slices.Equal(member.PerPod, seat.Topology.PerPod) {
			return false
		}
		if scope == Present {
			change(&view.taken, seat.LeafUsage, member.wants, int64(seat.Pods))
		}
		if r := view.room(seat.Leaves[j]); slices.ContainsFunc(member.wants, func(w want) bool { return r.free(w.slot) < 0 }) {
			return false
		}
	}
	return true
}

func nameOf(r *events.Admission, l *events.TopologyAssignment) string {
	return r.PodSets[slices.IndexFunc(r.PodSets, func(a events.PodSetAssignment) bool { return a.Topology == l })].Name
}

// maxTopologyAssignmentBytes bounds a Workload's topology assignments as the log packs them, so that they fit
// in a cycle and in the Workload's own fact. It has room for 10,000 nodes whose
// names differ in 20 characters.
const maxTopologyAssignmentBytes = 256 << 10

// Recordable reports whether a Workload's topology assignments, some of them nil, are within that bound.
func Recordable(topologyAssignments ...*events.TopologyAssignment) bool {
	size := 0
	for _, l := range topologyAssignments {
		if l != nil {
			packed, _ := l.Domains.MarshalBinary() // it never fails
			size += len(packed)
		}
	}
	return size <= maxTopologyAssignmentBytes
}

// Best is the domain that comes nearest to holding a task.
type Best struct {
	Level string // empty if any nodes will do
	Path  string
	// Fits is how many of its pods fit there, and Anywhere how many on all nodes.
	Fits, Anywhere int64
	Leaves         []*nodes.Domain
}

// Best returns the domain of the required level with the most room, among those
// that would be large enough without the placed pods if there are any.
func (t *Task) Best() Best {
	now, cleared := t.count(&View{}), t.count(&View{Scope: Foreign})
	pods := func(c *cell) int64 { return max(t.capacity(c)+t.Pods()-t.Workers.Count, 0) }
	chosen, level := sum(now.tiers[0]), -1
	best := Best{Level: t.Required(), Anywhere: max(chosen.pods, pods(&chosen))}
	chosen.Domain = t.Tree.Find(nil)
	if best.Level != "" {
		large := false
		for i := range now.tiers[t.level] {
			c, enough := &now.tiers[t.level][i], t.holds(&cleared.tiers[t.level][i])
			if level < 0 || (enough && !large) || (enough == large && pods(c) > pods(&chosen)) {
				chosen, large, level = *c, enough, t.level
			}
		}
	}
	best.Path, best.Fits = strings.Join(chosen.Path(), "/"), pods(&chosen)
	for best.Leaves = []*nodes.Domain{chosen.Domain}; len(best.Leaves) > 0 && best.Leaves[0].Usage == nil; {
		var below []*nodes.Domain
		for _, d := range best.Leaves {
			below = append(below, d.Children...)
		}
		best.Leaves = below
	}
	return best
}
