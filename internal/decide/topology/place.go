package topology

import (
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/nodes"
)

// Assignments are by the index of their pod set.
type Assignments map[int]*events.TopologyAssignment

// Place places tasks in order, without going back on one. If one finds no room, it returns that.
func Place(tasks []Task, view View) (Assignments, *Task) {
	assignments := Assignments{}
	view = view.fork()
	for i := range tasks {
		t := &tasks[i]
		c := t.count(&view)
		if !c.suffices() {
			return nil, t
		}
		portions := c.distribute()
		assignment := t.topologyAssignment(&t.Workers, portions)
		if earlier := assignments[t.Workers.PodSet]; earlier != nil { // a growth may take several tasks
			assignment.Domains = append(assignment.Domains, earlier.Domains...)
		}
		assignments[t.Workers.PodSet] = assignment
		if t.Leader != nil {
			at := portions[slices.IndexFunc(portions, func(s portion) bool { return s.leader })]
			assignments[t.Leader.PodSet] = t.topologyAssignment(t.Leader, []portion{{domainCount: at.domainCount, workers: 1}})
		}
		if i+1 < len(tasks) {
			view.take(t, portions)
		}
	}
	return assignments, nil
}

// FirstWithoutRoom returns the task that Place would fail at, or nil.
func FirstWithoutRoom(tasks []Task, view View) *Task {
	if len(tasks) != 1 {
		_, failed := Place(tasks, view)
		return failed
	}
	if !tasks[0].count(&view).suffices() {
		return &tasks[0]
	}
	return nil
}

func (v *View) take(t *Task, portions []portion) {
	for _, s := range portions {
		if s.leader {
			v.takeOn(s.Domain, t.Leader, 1)
		}
		v.takeOn(s.Domain, &t.Workers, s.workers)
	}
}

func (v *View) takeOn(leaf *nodes.Domain, m *Member, pods int64) {
	addPods(&v.taken, leaf.Usage, m.perPod, pods)
	if leaf.Capacity().Pool == nil {
		return
	}
	if v.takenBy == nil {
		v.takenBy = map[*nodes.LeafUsage][]memberPods{}
	}
	v.takenBy[leaf.Usage] = append(slices.Clip(v.takenBy[leaf.Usage]), memberPods{m, pods})
}

func (t *Task) topologyAssignment(m *Member, portions []portion) *events.TopologyAssignment {
	l := &events.TopologyAssignment{Levels: assignedLevels(t.Tree), Flavor: t.Tree.Flavor, PerPod: m.PerPod}
	for _, s := range portions {
		if s.workers > 0 {
			l.Domains = append(l.Domains, events.Domain{Path: s.Usage.Path(), Count: int32(s.workers)})
		}
	}
	return l
}

// assignedLevels returns the levels of a topology assignment in a tree.
func assignedLevels(t *nodes.Tree) []string {
	if t.ByHostname() {
		return []string{events.HostnameLabel}
	}
	return t.Levels
}

// ClaimHolds reports whether the places of a claim are still on usable nodes that suit
// it, and within their room in a scope. Only for Current is the claim not counted there yet.
func ClaimHolds(w *ledger.Workload, tasks []Task, scope Scope) bool {
	return ClaimHoldsIn(View{Scope: scope}, w, tasks)
}

// ClaimHoldsIn is ClaimHolds for a view that supposes something.
func ClaimHoldsIn(view View, w *ledger.Workload, tasks []Task) bool {
	view.Ignores = LiveStrays // a claim waits for pods that terminate, but others may never go
	return placesHold(w, &w.QuotaClaim().Admission, w.DomainAssignments(), tasks, view, view.Scope != Current)
}

// placesHold is ClaimHolds for any admission, whose domains the view may have counted already.
func placesHold(
	w *ledger.Workload,
	admission *events.Admission,
	domains []nodes.DomainAssignment,
	tasks []Task,
	view View,
	counted bool,
) bool {
	if !w.KeepsPlaces(admission) {
		return false
	}
	for _, t := range tasks {
		if !slices.ContainsFunc(
			admission.PodSets,
			func(a events.PodSetAssignment) bool { return a.Topology != nil && w.PodSet(a.Name) == t.Workers.PodSet },
		) {
			return false // its flavor has got a Topology since
		}
	}
	for _, assigned := range domains {
		podSet := w.PodSet(nameOf(admission, assigned.Topology))
		i := slices.IndexFunc(
			tasks,
			func(t Task) bool { return t.Workers.PodSet == podSet || (t.Leader != nil && t.Leader.PodSet == podSet) },
		)
		if i < 0 {
			return false
		}
		t, member := &tasks[i], &tasks[i].Workers
		if member.PodSet != podSet {
			member = t.Leader
		}
		j := slices.IndexFunc(assigned.Leaves, func(leaf *nodes.Domain) bool {
			return leaf.Tree == t.Tree && view.keepsRoomFor(member, int64(assigned.Pods), leaf)
		})
		if j < 0 || !slices.Equal(member.PerPod, assigned.Topology.PerPod) {
			return false
		}
		if !counted {
			addPods(&view.taken, assigned.LeafUsage, member.perPod, int64(assigned.Pods))
		}
		if r := view.room(assigned.Leaves[j]); slices.ContainsFunc(member.perPod, func(w podRequest) bool { return r.free(w.slot) < 0 }) {
			return false
		}
	}
	return true
}

func nameOf(r *events.Admission, l *events.TopologyAssignment) string {
	return r.PodSets[slices.IndexFunc(r.PodSets, func(a events.PodSetAssignment) bool { return a.Topology == l })].Name
}

// maxAssignmentBytes bounds a Workload's topology assignments as the log packs them, so that they fit
// in a cycle and in the Workload's own fact. It has room for 10,000 nodes whose
// names differ in 20 characters.
const maxAssignmentBytes = 256 << 10

// Recordable reports whether a Workload's topology assignments, some of them nil, are within that bound.
func Recordable(assignments ...*events.TopologyAssignment) bool {
	size := 0
	for _, l := range assignments {
		if l != nil {
			packed, _ := l.Domains.MarshalBinary() // it never fails
			size += len(packed)
		}
	}
	return size <= maxAssignmentBytes
}
