package quota

import (
	"cmp"
	"math"
	"math/big"

	"github.com/docket-queue/docket/events"
)

// Share is what a node borrows of its dominant resource, as a part of what it
// could be lent, and divided by its weight. The zero value borrows nothing.
type Share struct {
	borrowed, lendable Amount
	weight             events.Weight
}

// Share returns a node's share.
func (v *View) Share(n *Node) Share {
	var top Share
	if n.Parent == nil {
		return top
	}
	var borrowed Amount
	for i, a := range n.sorted {
		borrowed = borrowed.Add(v.Used(a).Sub(v.Own(a)).Positive())
		if borrowed == (Amount{}) || (i+1 < len(n.sorted) && n.sorted[i+1].Resource == a.Resource) {
			continue
		}
		share := Share{borrowed, n.Parent.lendable[a.Resource], max(n.Weight, 0)}
		if share.lendable != (Amount{}) && top.Compare(share) < 0 {
			top = share
		}
		borrowed = Amount{}
	}
	return top
}

// class is 0 for no share, 1 for a finite one and 2 for an infinite one.
func (s Share) class() int {
	switch {
	case s.borrowed == Amount{}:
		return 0
	case s.weight > 0:
		return 1
	}
	return 2
}

// Compare orders shares exactly. Two infinite ones compare as if of one weight.
func (s Share) Compare(t Share) int {
	if order := cmp.Compare(s.class(), t.class()); order != 0 || s.class() == 0 || s == t {
		return order
	}
	sWeight, tWeight := int64(max(s.weight, 1)), int64(max(t.weight, 1))
	// Floats settle all but near ties, by a margin far above their rounding.
	left := s.borrowed.Float() * t.lendable.Float() * float64(tWeight)
	right := t.borrowed.Float() * s.lendable.Float() * float64(sWeight)
	const margin = 1.000001
	if left > right*margin || right > left*margin {
		return cmp.Compare(left, right)
	}
	return product(s.borrowed, t.lendable, tWeight).Cmp(product(t.borrowed, s.lendable, sWeight))
}

func product(a, b Amount, c int64) *big.Int {
	p := a.Big()
	return p.Mul(p.Mul(p, b.Big()), big.NewInt(c))
}

// Weighted returns the share in thousandths, rounded up, as a status shows it.
func (s Share) Weighted() int64 {
	switch s.class() {
	case 0:
		return 0
	case 2:
		return math.MaxInt64
	}
	return Ceil(
		new(big.Rat).SetFrac(product(s.borrowed, AmountOf(1000), int64(unitWeight)), product(s.lendable, AmountOf(1), int64(s.weight))),
	)
}
