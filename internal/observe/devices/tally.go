package devices

import (
	"cmp"
	"maps"
	"slices"

	"github.com/docket-queue/docket/events"
)

// A tally sums something over the usable slices. Each slice is added as it comes and subtracted
// as it goes, so only a new tally has to look at all of them.
type tally interface {
	// add is given the sign 1 or -1.
	add(s *slice, sign int64)
}

type tallyKey struct {
	selection *selection
	what      string
}

type keptTally struct {
	tally
	used bool // since the last refresh
}

// tallyOf returns the tally that has a key, and begins it if there is none.
func tallyOf[T tally](x *index, key tallyKey, begin func() T) T {
	kept := x.tallies[key]
	if kept == nil {
		kept = &keptTally{tally: begin()}
		for _, s := range x.slices {
			if s.usable {
				kept.add(s, 1)
			}
		}
		x.tallies[key] = kept
	}
	kept.used = true
	return kept.tally.(T)
}

// counts has no zeros.
type counts[K comparable] map[K]int64

func (c counts[K]) add(key K, n int64) {
	c[key] += n
	if c[key] == 0 {
		delete(c, key)
	}
}

// matching is the tally of a selection's devices.
type matching struct {
	selection *selection
	devices   int64
	// claims is how many each node's devices can serve. Devices that several nodes can reach are under "".
	claims counts[string]
	faults counts[events.DeviceFault] // of slices
}

func (x *index) matching(s *selection) *matching {
	return tallyOf(x, tallyKey{selection: s}, func() *matching {
		return &matching{selection: s, claims: counts[string]{}, faults: counts[events.DeviceFault]{}}
	})
}

func (m *matching) add(s *slice, sign int64) {
	if m.selection.compileFault().Cause != "" {
		return
	}
	found := m.selection.in(s)
	if found.fault.Cause != "" {
		m.faults.add(found.fault, sign)
	}
	for _, d := range found.devices {
		m.devices += sign
		if d.shareable() {
			m.claims.add(d.node(), sign*manyClaims)
		} else {
			m.claims.add(d.node(), sign)
		}
	}
}

// fault does not depend on the order in which the slices came. With one, the counts mean nothing.
func (m *matching) fault() events.DeviceFault {
	if len(m.faults) == 0 {
		return m.selection.compileFault()
	}
	return slices.MinFunc(slices.Collect(maps.Keys(m.faults)), func(a, b events.DeviceFault) int {
		return cmp.Or(cmp.Compare(a.SelectorOf, b.SelectorOf), cmp.Compare(a.Selector, b.Selector), cmp.Compare(a.Cause, b.Cause))
	})
}
