package topology

import (
	"cmp"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/nodes"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// Space is the nodes' part of a search for victims. It counts as if all claims
// were fulfilled. A nil Space has nothing to place, so it always fits.
type Space struct {
	// Pairs are those of the placed pod sets. Whoever holds one may be in the way.
	Pairs []quota.FlavorResource

	s      *ledger.State
	tasks  []Task
	view   View
	counts []*count
	gone   []*ledger.Workload
}

// NewSpace returns that of some tasks, given the Workload's assignments, or nil for none.
func NewSpace(s *ledger.State, tasks []Task, podSets []events.PodSetAssignment) *Space {
	if len(tasks) == 0 {
		return nil
	}
	sp := &Space{s: s, tasks: tasks, view: View{Scope: Promised}}
	for i := range tasks {
		sp.counts = append(sp.counts, tasks[i].count(&sp.view))
	}
	for i := range podSets {
		if s.PlacingFlavor(&podSets[i]) == "" {
			continue
		}
		for _, c := range podSets[i].Charges {
			sp.Pairs = append(sp.Pairs, quota.FlavorResource{Flavor: c.Flavor, Resource: c.Resource})
		}
	}
	return sp
}

func (sp *Space) suppose(w *ledger.Workload, sign int64) {
	sp.view.Suppose(sp.s, w, sign)
	for _, c := range sp.counts {
		c.follow(w.DomainAssignments())
	}
}

// Remove supposes that a Workload's places are free.
func (sp *Space) Remove(w *ledger.Workload) {
	if sp != nil && w.DomainAssignments() != nil {
		sp.suppose(w, -1)
		sp.gone = append(sp.gone, w)
	}
}

// Restore undoes Remove.
func (sp *Space) Restore(w *ledger.Workload) {
	if sp != nil && w.DomainAssignments() != nil {
		sp.suppose(w, +1)
		i := slices.Index(sp.gone, w)
		sp.gone = slices.Delete(sp.gone, i, i+1)
	}
}

// Reset restores all.
func (sp *Space) Reset() {
	if sp != nil {
		for _, w := range sp.gone {
			sp.suppose(w, +1)
		}
		sp.gone = nil
	}
}

// Fits reports whether all tasks can be placed.
func (sp *Space) Fits() bool {
	if sp == nil {
		return true
	}
	return !slices.ContainsFunc(sp.counts, func(c *count) bool { return !c.suffices() }) && (len(sp.tasks) == 1 || Misplaced(sp.tasks, sp.view) == nil)
}

// TopologyAssignments places the tasks. They must fit.
func (sp *Space) TopologyAssignments() TopologyAssignments {
	if sp == nil {
		return nil
	}
	topologyAssignments, _ := Place(sp.tasks, sp.view)
	return topologyAssignments
}

// Clearing returns the candidates whose going would make room in one domain: the
// domain where that takes the lowest priorities, and then the fewest. It is only
// a preference among equals, and may be empty.
func (sp *Space) Clearing(candidates []*ledger.Workload) (best []*ledger.Workload) {
	i := slices.IndexFunc(sp.counts, func(c *count) bool { return !c.suffices() })
	if i < 0 {
		return nil
	}
	c := sp.counts[i]
	level := -1
	if c.Required() != "" {
		level = c.level
	} else if c.Pods() == 1 {
		level = len(c.tiers) - 1
	}
	for _, occupants := range c.occupants(candidates, level) {
		if victims := sp.clear(c, level, occupants); victims != nil && (best == nil || cost(victims, best) < 0) {
			best = victims
		}
	}
	return best
}

// occupant is a Workload's part of one domain.
type occupant struct {
	*ledger.Workload
	domain *nodes.Domain
	seats  []nodes.DomainAssignment
	size   float64 // in pods of the task
}

// occupants sorts Workloads into the domains of a level, each in the order of their going.
func (c *count) occupants(candidates []*ledger.Workload, level int) [][]occupant {
	all := make([][]occupant, 1)
	if level >= 0 {
		all = make([][]occupant, len(c.tiers[level]))
	}
	for _, w := range candidates {
		for _, seat := range w.DomainAssignments() {
			i := slices.IndexFunc(seat.Leaves, func(leaf *nodes.Domain) bool { return leaf.Tree == c.Tree })
			if i < 0 {
				continue
			}
			d := seat.Leaves[i]
			for range len(c.tiers) - 1 - level {
				d = d.Parent
			}
			list := &all[d.Index]
			if n := len(*list); n == 0 || (*list)[n-1].Workload != w {
				*list = append(*list, occupant{Workload: w, domain: d})
			}
			last := &(*list)[len(*list)-1]
			last.seats, last.size = append(last.seats, seat), last.size+c.size(seat)
		}
	}
	for _, list := range all {
		slices.SortFunc(list, func(a, b occupant) int {
			return cmp.Or(cmp.Compare(standing(a.Workload), standing(b.Workload)), cmp.Compare(b.size, a.size), ledger.VictimOrder(a.Workload, b.Workload))
		})
	}
	return all
}

// standing is a Workload's priority, and below any if it is stopping anyway.
func standing(w *ledger.Workload) int64 {
	if w.Stopping() {
		return -1 << 32
	}
	return int64(w.Priority)
}

// size measures a seat by the resource that it has most of, other than pods.
func (c *count) size(seat nodes.DomainAssignment) (most float64) {
	for _, theirs := range seat.Topology.PerPod {
		for _, ours := range c.Workers.PerPod {
			if ours.Resource == theirs.Resource && ours.Resource != "pods" {
				most = max(most, float64(theirs.Value)/float64(ours.Value))
			}
		}
	}
	return float64(most * float64(seat.Pods))
}

// clear returns the first occupants that have to go for a domain to hold the task, or nil.
func (sp *Space) clear(c *count, level int, occupants []occupant) (victims []*ledger.Workload) {
	suppose := func(o *occupant, sign int64) {
		sp.view.supposeSeats(sp.s, o.seats, sign)
		c.follow(o.seats)
	}
	holds := false
	for i := 0; i < len(occupants) && !holds; i++ {
		suppose(&occupants[i], -1)
		victims = append(victims, occupants[i].Workload)
		holds = level < 0 && c.suffices()
		if level >= 0 {
			holds = c.holds(&c.tiers[level][occupants[i].domain.Index])
		}
	}
	for i := range victims {
		suppose(&occupants[i], +1)
	}
	if !holds {
		return nil
	}
	return victims
}

func cost(a, b []*ledger.Workload) int {
	x, y := a[len(a)-1], b[len(b)-1]
	return cmp.Or(cmp.Compare(standing(x), standing(y)), cmp.Compare(len(a), len(b)),
		ledger.VictimOrder(slices.MaxFunc(a, ledger.VictimOrder), slices.MaxFunc(b, ledger.VictimOrder)))
}
