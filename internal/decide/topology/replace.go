package topology

import (
	"maps"
	"slices"
	"strings"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/nodes"
)

// podsAt is some pods on a node, with that node's whole path.
type podsAt struct {
	path []string
	pods int64
}

// replacement is one admission whose lost pods are placed anew.
type replacement struct {
	s    *ledger.State
	w    *ledger.Workload
	view View
	// These are by the index of the assignment.
	places map[int][]podsAt
	lost   map[int]int64
	tasks  map[int]Task
}

// Replace finds places for the pods on failed nodes, and keeps all others. It returns no moves if it cannot.
// To delay a booking, or to wait for terminating pods, is better than an eviction.
func Replace(s *ledger.State, w *ledger.Workload, booked []Kept, failed func(*events.PodSetAssignment, string) bool) []events.Move {
	for _, view := range (View{}).withFallbacks(s, booked) {
		if moves := replaceIn(view, s, w, failed); moves != nil {
			return moves
		}
	}
	return nil
}

func replaceIn(view View, s *ledger.State, w *ledger.Workload, failed func(*events.PodSetAssignment, string) bool) (moves []events.Move) {
	m := &replacement{s: s, w: w, view: view, places: map[int][]podsAt{}, lost: map[int]int64{}, tasks: map[int]Task{}}
	all := w.Admission().PodSets
	for i := range all {
		if !nodes.ByHostname(all[i].Topology) {
			continue
		}
		levels := s.LevelsOf(all[i].Topology.Flavor)
		for _, d := range all[i].Topology.Domains {
			if failed(&all[i], d.Path) {
				m.lost[i] += int64(d.Count)
			} else if path, lacks := s.Nodes.WithHostname(d.Path).Path(levels); lacks == "" && path != nil && path[len(path)-1] == d.Path {
				m.places[i] = append(m.places[i], podsAt{path, int64(d.Count)})
			} else {
				return nil // it has lost a label, so nothing can be said to be near it
			}
		}
	}
	affected := slices.Sorted(maps.Keys(m.lost))
	if slices.ContainsFunc(affected, func(i int) bool { return m.lost[i] > 0 && !m.replaceLost(i) }) {
		return nil
	}
	for _, i := range affected {
		moves = append(moves, events.Move{PodSet: all[i].Name, Topology: m.topologyAssignment(i)})
	}
	return moves
}

func (m *replacement) replaceLost(i int) bool {
	a := &m.w.Admission().PodSets[i]
	tree, podSet := m.s.TopologyTree(a.Topology.Flavor), m.w.PodSet(a.Name)
	if tree == nil || podSet < 0 || CheckRequest(m.w.Spec.PodSets[podSet].Topology, tree.Levels).Cause != "" {
		return false
	}
	task := m.task(i, tree)
	i = m.assignment(task.Workers.PodSet)
	lost := m.missing(i)
	m.lost[i] = 0
	if m.shrunk(i) { // its slices have been broken up by pods that are done
		task.slices, task.partial = nil, partial{}
	}
	m.tasks[i] = task
	// The leader goes with the pods that are free to move, unless they or it then find no room.
	tries := 1
	if task.Leader != nil {
		tries += len(m.gaps(i, &task, len(task.slices)-1))
	}
	for try := range tries {
		trial := m.fork()
		if trial.addAll(i, task, lost, try-1) {
			*m = *trial
			return true
		}
	}
	return false
}

func (m *replacement) fork() *replacement {
	fork := *m
	fork.view, fork.places = m.view.fork(), map[int][]podsAt{}
	for i, places := range m.places {
		fork.places[i] = slices.Clone(places)
	}
	return &fork
}

// addAll places a task's lost pods. Its leader goes with the gap that has some number, or for -1 with the other pods.
func (m *replacement) addAll(i int, task Task, lost int64, leadersGap int) bool {
	// The narrowest slices are made whole first, which leaves whole ones for the next.
	for layer := range slices.Backward(task.slices) {
		for _, gap := range m.gaps(i, &task, layer) {
			part := task
			part.slices = append([]slice(nil), task.slices[layer+1:]...)
			if leadersGap == 0 {
				task.Leader = nil
			} else {
				part.Leader = nil
			}
			leadersGap--
			gap.pods = min(gap.pods, lost)
			lost -= gap.pods
			if !m.add(i, part, gap) {
				return false
			}
		}
	}
	rest := podsAt{pods: lost}
	if task.mode == events.Required {
		rest.path = m.anchor(task.Workers.PodSet, task.level)
	}
	return m.add(i, task, rest)
}

func (m *replacement) assignment(podSet int) int {
	return slices.IndexFunc(m.w.Admission().PodSets, func(a events.PodSetAssignment) bool { return m.w.PodSet(a.Name) == podSet })
}

func (m *replacement) shrunk(i int) bool {
	a := &m.w.Admission().PodSets[i]
	return m.w.Count(m.w.PodSet(a.Name)) < a.Count
}

// missing returns how many of its lost places a pod set still needs.
func (m *replacement) missing(i int) int64 {
	if a := &m.w.Admission().PodSets[i]; m.shrunk(i) {
		return min(m.lost[i], int64(m.w.Count(m.w.PodSet(a.Name)))-(a.Topology.Domains.Pods()-m.lost[i]))
	}
	return m.lost[i]
}

// task returns that of a pod set. A leader and workers that are both lost are
// placed as one, or the first might take the only room that the other has.
func (m *replacement) task(i int, tree *nodes.Tree) Task {
	all := m.w.Admission().PodSets
	own := taskOf(m.s, m.w, tree, &all[i])
	var group []int
	for j, a := range all {
		name, podSet := m.w.Spec.PodSets[own.Workers.PodSet].Group, m.w.PodSet(a.Name)
		if name != "" && podSet >= 0 && m.w.Spec.PodSets[podSet].Group == name && a.Topology != nil && a.Topology.Flavor == tree.Flavor &&
			CheckRequest(m.w.Spec.PodSets[podSet].Topology, tree.Levels).Cause == "" {
			group = append(group, j)
		}
	}
	tasks := Tasks(m.s, m.w, tree, all, group)
	if len(tasks) != 1 || tasks[0].Leader == nil {
		return own
	}
	both := tasks[0]
	if leader := m.assignment(both.Leader.PodSet); m.missing(leader) > 0 && m.missing(m.assignment(both.Workers.PodSet)) > 0 {
		m.lost[leader] = 0
		return both
	} else if leader == i {
		own.Workers = *both.Leader
	}
	return own
}

// gaps returns the domains of one layer of slices in which a slice is not full, with what they lack. layer may be -1.
func (m *replacement) gaps(i int, task *Task, layer int) []podsAt {
	if layer < 0 {
		return nil
	}
	return gapsIn(m.places[i], task.slices[layer], m.partialSlice(i, task), task.partial.rest)
}

// gapsIn is gaps for some places, which it sorts. last is what is left of a partial slice of rest pods, if there is one.
func gapsIn(places []podsAt, s slice, last podsAt, rest int64) (gaps []podsAt) {
	slices.SortStableFunc(places, byPath)
	for len(places) > 0 {
		gap, pods := podsAt{path: places[0].path[:s.level+1]}, int64(0)
		for ; len(places) > 0 && slices.Equal(places[0].path[:s.level+1], gap.path); places = places[1:] {
			pods += places[0].pods
		}
		if last.pods > 0 && slices.Equal(last.path[:s.level+1], gap.path) {
			pods -= last.pods
			gap.pods = rest - last.pods
		}
		gap.pods += (s.size - pods%s.size) % s.size
		if gap.pods > 0 {
			gaps = append(gaps, gap)
		}
	}
	return gaps
}

// partialSlice returns how many pods of a partial slice are left, and one of their nodes. It has the last ranks.
func (m *replacement) partialSlice(i int, task *Task) (left podsAt) {
	ranks := task.partial.rest
	for _, d := range slices.Backward(m.w.Admission().PodSets[i].Topology.Domains) {
		pods := min(int64(d.Count), ranks)
		if pods == 0 {
			break
		}
		ranks -= pods
		if at := slices.IndexFunc(m.places[i], func(p podsAt) bool { return p.path[len(p.path)-1] == d.Path }); at >= 0 {
			left = podsAt{m.places[i][at].path, left.pods + pods}
		}
	}
	return left
}

func byPath(a, b podsAt) int { return slices.Compare(a.path, b.path) }

// anchor returns the domain in which a pod set, or its group, still has pods; or nil.
func (m *replacement) anchor(podSet, level int) []string {
	group := m.w.Spec.PodSets[podSet].Group
	for i, a := range m.w.Admission().PodSets {
		other := m.w.PodSet(a.Name)
		if together := other == podSet ||
			(other >= 0 && group != "" && m.w.Spec.PodSets[other].Group == group); together &&
			len(m.places[i]) > 0 {
			return m.places[i][0].path[:min(level+1, len(m.places[i][0].path))]
		}
	}
	return nil
}

// add places some pods within a domain, or anywhere if that has no path.
func (m *replacement) add(i int, task Task, at podsAt) bool {
	if at.pods <= 0 && task.Leader == nil {
		return true
	}
	task.setCount(max(at.pods, 0))
	task.within = task.Tree.Find(at.path)
	if task.within == nil {
		return false
	}
	c := task.count(&m.view)
	if !c.suffices() {
		return false
	}
	portions := c.distribute()
	m.view.take(&task, portions)
	for _, s := range portions {
		if s.workers > 0 {
			m.places[i] = append(m.places[i], podsAt{s.Path(), s.workers})
		}
		if s.leader {
			m.places[m.assignment(task.Leader.PodSet)] = []podsAt{{s.Path(), 1}}
		}
	}
	return true
}

func (m *replacement) topologyAssignment(i int) *events.TopologyAssignment {
	l := *m.w.Admission().PodSets[i].Topology
	task := m.tasks[i]
	l.Domains = task.domainsAt(m.places[i], true)
	return &l
}

// domainsAt returns the domains of some places in the order of their ranks. It sorts the places.
func (t *Task) domainsAt(places []podsAt, byHostname bool) (domains events.Domains) {
	slices.SortStableFunc(places, byPath)
	if t.partial.rest > 0 {
		depth := t.sliceLevel() + 1
		same := func(a, b podsAt) bool { return slices.Equal(a.path[:depth], b.path[:depth]) }
		places = partialLast(places, t.partial.size, same, func(p podsAt) int64 { return p.pods })
	}
	for _, p := range places {
		path := p.path[len(p.path)-1]
		if !byHostname {
			path = strings.Join(p.path, "/")
		}
		if n := len(domains); n > 0 && domains[n-1].Path == path {
			domains[n-1].Count += int32(p.pods)
		} else {
			domains = append(domains, events.Domain{Path: path, Count: int32(p.pods)})
		}
	}
	return domains
}

// UnneededDomains returns the places that a pod set no longer needs, or nil. Which those
// are is known only while each pod that it still needs is in a place.
func UnneededDomains(s *ledger.State, w *ledger.Workload, a *events.PodSetAssignment) (unneeded events.Domains) {
	podSet := w.PodSet(a.Name)
	if a.Topology == nil || podSet < 0 || a.Topology.Domains.Pods() <= int64(w.Count(podSet)) {
		return nil
	}
	if w.Count(podSet) >= a.Count && w.Elastic() == nil { // only a slice takes over more places than it is admitted for
		return nil
	}
	live, total := map[string]int32{}, int32(0)
	for _, node := range s.Nodes.WithPodsOf(w.Namespace, w.PodsName()) {
		if path, lacks := node.Path(a.Topology.Levels); lacks == "" {
			pods := node.PodSet(w.Namespace, w.PodsName(), a.Name)
			live[strings.Join(path, "/")] += pods.Bound + pods.Pinned
		}
	}
	for _, d := range a.Topology.Domains {
		kept := min(live[d.Path], d.Count)
		total += kept
		if kept < d.Count {
			unneeded = append(unneeded, events.Domain{Path: d.Path, Count: d.Count - kept})
		}
	}
	if total != w.Count(podSet) {
		return nil
	}
	return unneeded
}
