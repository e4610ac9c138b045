package decide

import (
	"crypto/sha256"
	"encoding/binary"

	"github.com/docket-queue/docket/internal/decide/admit"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// busyShare is far less of a cycle than any turn takes.
const busyShare = 6

// turns is the order in which one cycle visits the trees, so that a backlog
// holds up nobody. Trees go by name until the cycle is busy. Those with a
// backlog then go last, in an order that each cycle draws anew. A tree that has
// used up its turn waits for the next cycle.
//
// No tree's place depends on what else is listed, or a new Decider, which lists
// all, would decide otherwise.
type turns struct {
	state  *ledger.State
	lists  *worklists
	timers *timers[*quota.Node]

	deferred worklist[string, *quota.Node] // the trees that go last, by their lots
	spent    map[*quota.Node]bool
}

func (t *turns) left() bool { return t.lists.trees.len()+t.deferred.len() > 0 }

// take gives the next trees their turn.
func (t *turns) take(c *cycle) {
	roots := t.next(c)
	c.subject.roots = roots
	if len(roots) == 0 {
		return
	}
	result := admit.Run(t.state, roots, c, &t.lists.fits)
	// A tree that asks to be woken now has had its turn, and means the next cycle.
	spent := result.Wake != 0 && result.Wake <= t.state.Now
	for _, root := range roots {
		if result.Again || spent {
			t.lists.TreeChanged(root)
		}
		if spent {
			t.spent[root] = true
		} else {
			t.timers.set(root, result.Wake)
		}
	}
}

// next returns the tree whose turn it is, or all listed trees if they compete for
// the one admission that blockAdmission allows. It may return none.
func (t *turns) next(c *cycle) (roots []*quota.Node) {
	s, listed := t.state, &t.lists.trees
	if listed.len() == 0 {
		if root := t.deferred.pop(); !t.spent[root] {
			roots = append(roots, root)
		}
	}
	allCompete := s.OneAtATime() && !s.Blocked()
	for listed.len() > 0 && (len(roots) == 0 || allCompete) {
		switch root := listed.pop(); {
		case root.Parent != nil || t.spent[root]:
		case c.Used() >= busyShare && !s.OneAtATime() && backlogged(root):
			t.deferred.add(lot(root, s.Cycle), root)
		default:
			roots = append(roots, root)
		}
	}
	return roots
}

// end lists the unfinished trees again, and reports whether any used up its turn.
func (t *turns) end() (more bool) {
	for t.deferred.len() > 0 {
		t.lists.TreeChanged(t.deferred.pop())
	}
	for root := range t.spent {
		t.lists.TreeChanged(root)
	}
	return len(t.spent) > 0
}

func backlogged(root *quota.Node) bool {
	waiting := 0
	for cq := range ledger.QueuesIn(root) {
		waiting += cq.Pending()
	}
	return waiting > admit.Turn
}

// lot is a tree's place among those that go last in a cycle.
func lot(root *quota.Node, cycle uint64) string {
	sum := sha256.Sum256(append(binary.BigEndian.AppendUint64(nil, cycle), root.Key()...))
	return string(sum[:])
}
