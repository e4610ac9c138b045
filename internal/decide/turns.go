package decide

import (
	"crypto/sha256"
	"encoding/binary"

	"github.com/docket-queue/docket/internal/decide/admit"
	"github.com/docket-queue/docket/internal/ledger"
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
	state *ledger.State
	last  ledger.Worklist[string, *ledger.QuotaNode]
	spent map[*ledger.QuotaNode]bool
}

func (t *turns) left() bool { return t.state.Dirty.Trees.Len()+t.last.Len() > 0 }

// take gives the next tree its turn, or all if they compete for the one
// admission that blockAdmission allows.
func (t *turns) take(c *cycle) {
	s, listed := t.state, &t.state.Dirty.Trees
	var roots []*ledger.QuotaNode
	if listed.Len() == 0 {
		if root := t.last.Pop(); !t.spent[root] {
			roots = append(roots, root)
		}
	}
	for listed.Len() > 0 && (len(roots) == 0 || (s.OneAtATime() && !s.Blocked())) {
		switch root := listed.Pop(); {
		case root.Parent != nil || t.spent[root]:
		case c.Used() >= busyShare && !s.OneAtATime() && backlogged(root):
			t.last.Add(lot(root, s.Cycle), root)
		default:
			roots = append(roots, root)
		}
	}
	c.subject.roots = roots
	if len(roots) > 0 && admit.Run(s, roots, c) {
		if t.spent == nil {
			t.spent = map[*ledger.QuotaNode]bool{}
		}
		t.spent[roots[0]] = true
	}
}

// end lists the unfinished trees again, and reports whether any used up its turn.
func (t *turns) end() (more bool) {
	for t.last.Len() > 0 {
		t.state.Dirty.AddTree(t.last.Pop())
	}
	for root := range t.spent {
		t.state.Dirty.AddTree(root)
	}
	return len(t.spent) > 0
}

func backlogged(root *ledger.QuotaNode) bool {
	waiting := 0
	for _, cq := range root.Queues {
		waiting += cq.Pending()
	}
	return waiting > admit.Turn
}

func lot(root *ledger.QuotaNode, cycle uint64) string {
	sum := sha256.Sum256(append(binary.BigEndian.AppendUint64(nil, cycle), root.Key()...))
	return string(sum[:])
}
