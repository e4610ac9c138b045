package topology

import (
	"cmp"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/heap"
)

// share is what one domain gets.
type share struct {
	*cell
	workers int64
	leader  bool
}

// tighter puts the smaller capacity first. Ties go to fewer fitting pods, and then to the smaller path.
func tighter(a, b *cell) int {
	return cmp.Or(cmp.Compare(a.fit, b.fit), cmp.Compare(a.pods, b.pods), cmp.Compare(a.Index, b.Index))
}

func roomier(a, b *cell) int { return cmp.Or(cmp.Compare(b.fit, a.fit), tighter(a, b)) }

// open appends the cells that have room for anything.
func open(pool []*cell, cells []cell) []*cell {
	pool = slices.Grow(pool, len(cells))
	for i := range cells {
		if cells[i].fit > 0 || cells[i].led >= 0 {
			pool = append(pool, &cells[i])
		}
	}
	return pool
}

// tightest returns the smallest cell that holds some workers, and a leader if there is one; or nil.
func tightest(pool []*cell, workers int64, leader bool) (best *cell) {
	for _, c := range pool {
		if c.fit >= workers && (!leader || c.led >= workers) && (best == nil || tighter(c, best) < 0) {
			best = c
		}
	}
	return best
}

// deal returns the leaves' shares in the order of their paths. The count must suffice.
func (c *count) deal() []share {
	level, shares := c.start()
	pooledTo := len(c.tiers) - 1
	if c.slices != nil {
		pooledTo = c.slices[0].level
	}
	for ; level < len(c.tiers)-1; level++ {
		var pool []*cell
		var next []share
		for _, s := range shares {
			if level < pooledTo {
				pool = open(pool, c.children(level, s.Domain))
			} else {
				next = append(next, c.fill(open(nil, c.children(level, s.Domain)), s.workers, s.leader)...)
			}
		}
		shares = next
		if level < pooledTo {
			shares = c.fill(pool, c.Workers.Count, c.Leader != nil)
		}
	}
	slices.SortFunc(shares, func(a, b share) int { return cmp.Compare(a.Index, b.Index) })
	return shares
}

// start chooses the widest domains.
func (c *count) start() (level int, _ []share) {
	workers, leader := c.Workers.Count, c.Leader != nil
	level = c.level
	if level < 0 && c.slices == nil {
		level = len(c.tiers) - 1
	}
	for level = max(level, 0); ; level-- {
		pool := open(nil, c.tiers[level])
		if one := tightest(pool, workers, leader); one != nil {
			return level, []share{{one, workers, leader}}
		}
		if level == 0 || c.mode != events.Preferred {
			return level, c.fill(pool, workers, leader)
		}
	}
}

// fill deals pods to a pool that has room for them. Since each capacity is of
// whole slices, so is each share.
func (c *count) fill(pool []*cell, workers int64, leader bool) (shares []share) {
	order, bestFit := tighter, c.mode != events.Unconstrained
	if bestFit {
		if one := tightest(pool, workers, leader); one != nil {
			return []share{{one, workers, leader}}
		}
		order = roomier
	}
	if leader {
		var total int64
		for _, cell := range pool {
			total += cell.fit
		}
		at := -1
		for i, cell := range pool {
			if cell.led >= 0 && total-cell.fit+cell.led >= workers && (at < 0 || order(cell, pool[at]) < 0) {
				at = i
			}
		}
		shares = []share{{pool[at], min(pool[at].led, workers), true}}
		workers, pool = workers-shares[0].workers, slices.Delete(pool, at, at+1)
	}
	// Few of a large pool are used, so it is not sorted.
	for left := heap.Of(pool, order); workers > 0; left.Pop() {
		next := left.Top()
		if bestFit && next.fit >= workers {
			next = tightest(pool[:left.Len()], workers, false)
		}
		if taken := min(next.fit, workers); taken > 0 {
			shares, workers = append(shares, share{cell: next, workers: taken}), workers-taken
		}
	}
	return shares
}
