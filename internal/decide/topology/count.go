package topology

import (
	"slices"

	"github.com/docket-queue/docket/internal/ledger/nodes"
)

// cell is what fits in one domain.
type cell struct {
	*nodes.Domain
	Index int   // the domain's, at hand for sorting
	pods  int64 // workers, whatever their slices
	// fit is the workers in whole slices, and led those that fit beside the
	// leader. That is -1 if the leader does not fit.
	fit, led int64
}

// count is what fits of a task in each domain, by level and index.
type count struct {
	*Task
	view  *View
	tiers [][]cell
}

func (t *Task) count(view *View) *count {
	domains := t.Tree.ByLevel()
	c := &count{Task: t, view: view, tiers: make([][]cell, len(domains))}
	for level := len(domains) - 1; level >= 0; level-- {
		c.tiers[level] = make([]cell, len(domains[level]))
		for _, d := range domains[level] {
			c.recount(level, d)
		}
	}
	return c
}

func (c *count) children(level int, d *nodes.Domain) []cell {
	first := d.Children[0].Index
	return c.tiers[level+1][first : first+len(d.Children)]
}

func (c *count) recount(level int, d *nodes.Domain) {
	if d.Usage == nil {
		c.tiers[level][d.Index] = c.sliced(level, d, sum(c.children(level, d)))
	} else {
		c.tiers[level][d.Index] = c.sliced(level, d, c.leaf(c.view, d))
	}
}

// leaf looks at the room first, since labels are dearer and most nodes are full.
func (t *Task) leaf(view *View, d *nodes.Domain) cell {
	n := cell{led: -1}
	if !t.reaches(d) {
		return n
	}
	r := view.room(d)
	if pods := r.fits(t.Workers.wants, nil); pods > 0 && t.Workers.allows(d) {
		n.pods, n.fit = pods, pods
	}
	if t.Leader != nil {
		if led := r.fits(t.Workers.wants, t.Leader.wants); led >= 0 && t.Leader.allows(d) {
			n.led = min(led, n.pods)
		}
	}
	return n
}

// sliced makes a count that of a domain, in whole slices.
func (t *Task) sliced(level int, d *nodes.Domain, n cell) cell {
	for _, s := range t.slices {
		if s.level == level {
			n.fit -= n.fit % s.size
		}
	}
	n.Domain, n.Index = d, d.Index
	return n
}

func (t *Task) reaches(leaf *nodes.Domain) bool {
	for t.within != nil && leaf != nil && leaf != t.within {
		leaf = leaf.Parent
	}
	return leaf != nil
}

func sum(cells []cell) cell {
	total := cell{led: -1}
	for i := range cells {
		total.add(&cells[i])
	}
	return total
}

// add leaves the leader on the side where it displaces fewer workers.
func (c *cell) add(other *cell) {
	if c.led >= 0 {
		c.led += other.fit
	}
	if other.led >= 0 {
		c.led = max(c.led, c.fit+other.led)
	}
	c.pods, c.fit = c.pods+other.pods, c.fit+other.fit
}

// follow counts again after the room on some seats has changed.
func (c *count) follow(seats []nodes.DomainAssignment) {
	var changed []*nodes.Domain
	for _, seat := range seats {
		for _, leaf := range seat.Leaves {
			if leaf.Tree == c.Tree {
				changed = append(changed, leaf)
			}
		}
	}
	for level := len(c.tiers) - 1; level >= 0; level-- {
		// Seats are in the order of their paths, so this spares most repeats.
		changed = slices.Compact(changed)
		for i, d := range changed {
			c.recount(level, d)
			changed[i] = d.Parent
		}
	}
}

// holds reports whether a cell has room for the whole task.
func (t *Task) holds(c *cell) bool { return t.capacity(c) >= t.Workers.Count }

func (t *Task) capacity(c *cell) int64 {
	if t.Leader != nil {
		return c.led
	}
	return c.fit
}

// suffices reports whether the task can be placed.
func (c *count) suffices() bool {
	if c.Required() == "" {
		all := sum(c.tiers[0])
		return c.holds(&all)
	}
	for i := range c.tiers[c.level] {
		if c.holds(&c.tiers[c.level][i]) {
			return true
		}
	}
	return false
}
