package yamlnode

import (
	"errors"
	"fmt"

	"go.yaml.in/yaml/v3"
)

// maxDepth is three times that of the deepest real kind.
const maxDepth = 100

var (
	// ErrTooDeep means that values are nested beyond any real need.
	ErrTooDeep = fmt.Errorf("values are nested more than %d deep, or an alias holds itself; no manifest needs that", maxDepth)
	// ErrTooLarge means that a value expands beyond a Meter's limit.
	ErrTooLarge = errors.New("the value is too large")
)

// Size is an amount of input.
type Size struct{ Bytes, Values int }

// Add adds more to s.
func (s *Size) Add(more Size) {
	s.Bytes += more.Bytes
	s.Values += more.Values
}

// Exceeds reports whether either number is above the limit's.
func (s Size) Exceeds(limit Size) bool { return s.Bytes > limit.Bytes || s.Values > limit.Values }

// Expansion is the size of a value with its aliases expanded.
type Expansion struct {
	Size
	// AliasBytes is the part of Bytes that aliases add.
	AliasBytes int

	depth int
}

// A Meter measures the values of one file without expanding their aliases.
type Meter struct {
	// Line is that of the last value measured, which after an error is at fault.
	Line int

	limit   Size
	anchors map[*yaml.Node]Expansion
}

// NewMeter returns a Meter that refuses any one value above the limit.
func NewMeter(limit Size) *Meter {
	return &Meter{limit: limit, anchors: map[*yaml.Node]Expansion{}}
}

// Measure fails with ErrTooDeep or ErrTooLarge.
func (m *Meter) Measure(root *yaml.Node) (Expansion, error) { return m.measure(root, 0) }

func (m *Meter) measure(n *yaml.Node, depth int) (Expansion, error) {
	m.Line = n.Line
	if n.Alias != nil {
		return m.measureAlias(n, depth)
	}
	total := Expansion{Size: Size{Bytes: len(n.Value) + 1, Values: 1}}
	if depth > maxDepth {
		return total, ErrTooDeep
	}
	if n.Anchor != "" {
		// Until the anchor is measured, an alias of it is inside it.
		m.anchors[n] = Expansion{depth: maxDepth + 1}
	}
	for _, child := range n.Content {
		inner, err := m.measure(child, depth+1)
		if err != nil {
			return total, err
		}
		total.Add(inner.Size)
		total.AliasBytes += inner.AliasBytes
		total.depth = max(total.depth, inner.depth+1)
		if total.Exceeds(m.limit) {
			return total, ErrTooLarge
		}
	}
	if n.Anchor != "" {
		m.anchors[n] = total
	}
	return total, nil
}

func (m *Meter) measureAlias(n *yaml.Node, depth int) (Expansion, error) {
	if _, known := m.anchors[n.Alias]; !known { // the anchor is outside the root
		if _, err := m.measure(n.Alias, depth); err != nil {
			return Expansion{}, err
		}
	}
	anchored := m.anchors[n.Alias]
	anchored.AliasBytes = anchored.Bytes
	if depth+anchored.depth > maxDepth {
		return anchored, ErrTooDeep
	}
	return anchored, nil
}
