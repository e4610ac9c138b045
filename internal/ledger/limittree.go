package ledger

import (
	"math"

	"github.com/docket-queue/docket/internal/heap"
)

const (
	noLimit = math.MaxUint32 // above any limit in seconds
	topBit  = 1 << 31
)

// limitTree has a bucket's lanes by their time limits, and finds the first request up to any limit. It is a
// digital search tree: each level branches on the next bit of the limit. So it needs no balancing, and is at most 33 deep.
// Nil is the empty tree.
type limitTree struct {
	limit uint32
	lanes heap.Heap[*lane] // those with just this limit
	// below has the limits whose next bit is 0, and those whose next bit is 1.
	below [2]*limitTree
	first *Request // of the whole subtree
}

func byFirstMember(a, b *lane) int { return RequestOrder(a.members.Top(), b.members.Top()) }

func sideOf(limit, bit uint32) uint32 { return min(limit&bit, 1) }

// edit changes the lanes of one limit, and returns the tree's new root.
func (t *limitTree) edit(limit, bit uint32, change func(*heap.Heap[*lane])) *limitTree {
	if t == nil {
		t = &limitTree{limit: limit, lanes: heap.Indexed(byFirstMember, func(l *lane, slot int) { l.slot = slot })}
	}
	if t.limit == limit {
		change(&t.lanes)
	} else {
		side := sideOf(limit, bit)
		t.below[side] = t.below[side].edit(limit, bit>>1, change)
	}
	t.first = earlier(t.own(), earlier(t.below[0].head(), t.below[1].head()))
	if t.first == nil {
		return nil
	}
	return t
}

func (t *limitTree) own() *Request {
	if t.lanes.Len() == 0 {
		return nil
	}
	return t.lanes.Top().members.Top()
}

func (t *limitTree) head() *Request {
	if t == nil {
		return nil
	}
	return t.first
}

func (t *limitTree) firstWithin(limit uint32) (first *Request) {
	for bit := uint32(topBit); t != nil; bit >>= 1 {
		if t.limit <= limit {
			first = earlier(first, t.own())
		}
		side := sideOf(limit, bit)
		if side == 1 {
			first = earlier(first, t.below[0].head())
		}
		t = t.below[side]
	}
	return first
}

// earlier returns the first of two requests, either of which may be nil.
func earlier(a, b *Request) *Request {
	if a == nil || (b != nil && RequestOrder(b, a) < 0) {
		return b
	}
	return a
}
