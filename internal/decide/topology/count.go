package topology

import (
	"slices"

	"github.com/docket-queue/docket/internal/ledger"
)

// cell is what fits in one domain.
type cell struct {
	*ledger.Domain
	pods int64 // workers, whatever their slices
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
	domains := t.Terrain.Tiers()
	c := &count{Task: t, view: view, tiers: make([][]cell, len(domains))}
	for level := len(domains) - 1; level >= 0; level-- {
		c.tiers[level] = make([]cell, len(domains[level]))
		for _, d := range domains[level] {
			c.recount(level, d)
		}
	}
	return c
}

func (c *count) children(level int, d *ledger.Domain) []cell {
	first := d.Children[0].Index
	return c.tiers[level+1][first : first+len(d.Children)]
}

func (c *count) recount(level int, d *ledger.Domain) {
	n := cell{Domain: d, led: -1}
	switch {
	case d.Spot == nil:
		n = sum(c.children(level, d))
		n.Domain = d
	case c.reaches(d):
		r := c.view.room(d)
		if c.Workers.allows(d) {
			n.pods = r.fits(c.Workers.wants, nil)
		}
		if n.fit = n.pods; c.Leader != nil && c.Leader.allows(d) {
			n.led = min(r.fits(c.Workers.wants, c.Leader.wants), n.pods)
		}
	}
	for _, s := range c.slices {
		if s.level == level {
			n.fit -= n.fit % s.size
		}
	}
	c.tiers[level][d.Index] = n
}

func (t *Task) reaches(leaf *ledger.Domain) bool {
	for t.within != nil && leaf != nil && leaf != t.within {
		leaf = leaf.Parent
	}
	return leaf != nil
}

// sum charges the leader to the cell where it displaces the fewest workers.
func sum(cells []cell) cell {
	total, displaced := cell{led: -1}, int64(-1)
	for i := range cells {
		c := &cells[i]
		total.pods, total.fit = total.pods+c.pods, total.fit+c.fit
		if c.led >= 0 && (displaced < 0 || c.fit-c.led < displaced) {
			displaced = c.fit - c.led
		}
	}
	if displaced >= 0 {
		total.led = total.fit - displaced
	}
	return total
}

// follow counts again after the room on some seats has changed.
func (c *count) follow(seats []ledger.Seat) {
	var changed []*ledger.Domain
	for _, seat := range seats {
		for _, leaf := range seat.Leaves {
			if leaf.Terrain == c.Terrain {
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
