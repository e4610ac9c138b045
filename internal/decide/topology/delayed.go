package topology

import (
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/nodes"
)

// Delayed returns the tasks of an admission's pod sets that are yet to be placed, or why it has none.
func Delayed(s *ledger.State, w *ledger.Workload) (tasks []Task, why *events.Reason) {
	all, done := w.Admission().PodSets, map[int]bool{}
	waits := func(i int) bool { return all[i].Delayed && all[i].Topology == nil && w.PodSet(all[i].Name) >= 0 }
	for i := range all {
		if !waits(i) || done[i] {
			continue
		}
		flavor := s.PlacingFlavor(&all[i])
		group := w.Spec.PodSets[w.PodSet(all[i].Name)].Group
		tree := s.TopologyTree(flavor)
		var together []int
		for j := i; j < len(all); j++ {
			if !waits(j) || (j > i && (group == "" || w.Spec.PodSets[w.PodSet(all[j].Name)].Group != group)) {
				continue
			}
			rejection := events.FlavorRejection{Cause: events.RejectedNoTopology}
			if tree != nil {
				rejection = CheckRequest(w.Spec.PodSets[w.PodSet(all[j].Name)].Topology, tree.Levels)
			}
			rejection.Flavor = flavor
			if rejection.Cause != "" {
				return nil, &events.Reason{PodSet: all[j].Name, Rejections: []events.FlavorRejection{rejection}}
			}
			together = append(together, j)
			done[j] = true
		}
		tasks = append(tasks, Tasks(s, w, tree, all, together)...)
	}
	return tasks, nil
}

// PlaceDelayed is Place for a Workload that has its quota. If there is no other room, it takes booked
// places, and the room of terminating pods. Those may be its victims', which would get it back otherwise.
func PlaceDelayed(s *ledger.State, w *ledger.Workload, booked []Kept, tasks []Task) (assignments Assignments, failed *Task) {
	for _, view := range Available(s, w).withFallbacks(s, booked) {
		assignments, failed = Place(tasks, view)
		if failed == nil {
			break
		}
	}
	return assignments, failed
}

// Available returns the room that a Workload may take. That leaves out what others'
// delayed placements have evicted for, or a victim that stops first would get its
// places back, and be evicted again and again.
func Available(s *ledger.State, w *ledger.Workload) (view View) {
	for _, other := range s.Unplaced() {
		if !ledger.Delayed(other.Admission()) {
			continue // it waits to replace a node, for which nobody is evicted
		}
		victims := stopping(other)
		// Once the last has stopped, an earlier victim may be looked at before its preemptor is.
		if other == w || (victims == nil && (w.Eviction().By != other.ID || w.Admission() == nil)) {
			continue
		}
		after := View{Scope: AfterPreemptions}
		for _, v := range victims {
			after.Suppose(s, v, -1)
		}
		tasks, _ := Delayed(s, other)
		assignments, _ := Place(tasks, after)
		if assignments == nil {
			continue
		}
		after.supposeDomains(s, domainsOf(tasks, assignments), +1)
		for leaf, amounts := range after.supposed {
			for slot, amount := range amounts {
				if amount > 0 {
					addPods(&view.supposed, leaf, []podRequest{{slot, amount}}, 1)
				}
			}
		}
	}
	return view
}

// stopping returns the victims that a delayed placement still waits for.
func stopping(w *ledger.Workload) (victims []*ledger.Workload) {
	for cq := range ledger.QueuesIn(w.Queue.ClusterQueue.Root) {
		for _, v := range cq.Stopping {
			if v.Evicted().True && v.Eviction().By == w.ID && v.ClaimedBy() == 0 && !v.Overdue() {
				victims = append(victims, v)
			}
		}
	}
	return victims
}

func domainsOf(tasks []Task, assignments Assignments) (domains []nodes.DomainAssignment) {
	for _, l := range assignments {
		tree := tasks[slices.IndexFunc(tasks, func(t Task) bool { return t.Tree.Flavor == l.Flavor })].Tree
		pods := make(map[string]int32, len(l.Domains))
		for _, d := range l.Domains {
			pods[d.Path] += d.Count
		}
		for _, leaf := range tree.ByLevel()[len(tree.Levels)-1] {
			if n := pods[leaf.Usage.Path()]; n > 0 {
				domains = append(domains, nodes.DomainAssignment{LeafUsage: leaf.Usage, Pods: n, Topology: l})
				delete(pods, leaf.Usage.Path())
			}
		}
	}
	return domains
}

// Supposes reports whether a view differs from the state.
func (v *View) Supposes() bool { return len(v.supposed) > 0 }
