package devices

import (
	"fmt"
	"math"
	"math/bits"
)

// need is a request's count, and the devices that it may get.
type need struct {
	selection *selection
	count     int64
}

// maxCombined is how many requests of a claim are tried in all their combinations. More are tried singly and all together.
const maxCombined = 6

// maxClaims returns a bound on how many claims with these needs the devices could serve at once, or nil if there is none.
// The bound is never too low: it leaves out what only Kubernetes' allocator knows, such as constraints and shared counters.
//
// No device serves two requests, so each combination of requests needs as many devices among all their candidates as
// their counts add up to. A pod runs on one node, so each node's devices serve a whole number of claims.
func (x *index) maxClaims(needs []need) *int64 {
	if len(needs) == 0 {
		return nil
	}
	needs = needs[:min(len(needs), 63)] // Kubernetes allows 32
	key := []byte("bound")
	for _, n := range needs {
		key = fmt.Appendf(key, " %d of %p", n.count, n.selection)
	}
	return tallyOf(x, tallyKey{what: string(key)}, func() *bound { return newBound(needs) }).claims()
}

// bound is the tally of the devices that some needs may get.
type bound struct {
	needs []need
	all   supply
	nodes map[string]supply
	// served counts the nodes by how many claims their devices serve.
	served counts[int64]
}

func newBound(needs []need) *bound {
	return &bound{needs: needs, all: supply{}, nodes: map[string]supply{}, served: counts[int64]{}}
}

func (b *bound) add(s *slice, sign int64) {
	matched := make([]uint64, len(s.Devices))
	for i, n := range b.needs {
		for _, d := range n.selection.in(s).devices {
			matched[d.index] |= 1 << i
		}
	}
	changed := map[string]supply{}
	for i, requests := range matched {
		if requests == 0 {
			continue
		}
		d := device{s, i}
		if changed[d.node()] == nil {
			changed[d.node()] = b.takeNode(d.node())
		}
		changed[d.node()].add(match{requests, d.shareable()}, sign)
		b.all.add(match{requests, d.shareable()}, sign)
	}
	for node, devices := range changed {
		if len(devices) > 0 {
			b.nodes[node] = devices
			b.served.add(served(devices, b.needs), 1)
		}
	}
}

// takeNode removes a node, and returns its devices.
func (b *bound) takeNode(node string) supply {
	devices := b.nodes[node]
	if devices == nil {
		return supply{}
	}
	delete(b.nodes, node)
	b.served.add(served(devices, b.needs), -1)
	return devices
}

func (b *bound) claims() *int64 {
	var total int64
	if b.nodes[""] != nil {
		// What several nodes can reach may complete the claims of any, so the nodes cannot be counted apart.
		total = served(b.all, b.needs)
	} else {
		for claims, nodes := range b.served {
			total = sum(total, product(claims, nodes))
		}
	}
	if total == math.MaxInt64 {
		return nil
	}
	return &total
}

// supply counts devices by what they match.
type supply = counts[match]

type match struct {
	requests  uint64 // a bit for each
	shareable bool   // the device can serve many
}

// served returns how many claims some devices serve.
func served(devices supply, needs []need) int64 {
	most, all := int64(math.MaxInt64), uint64(1)<<len(needs)-1
	try := func(combination uint64) {
		var wanted, available int64
		for i, n := range needs {
			if combination&(1<<i) != 0 {
				wanted = sum(wanted, n.count)
			}
		}
		shareable := false
		for m, n := range devices {
			if m.requests&combination != 0 {
				available, shareable = available+n, shareable || m.shareable
			}
		}
		switch {
		case !shareable:
			most = min(most, available/wanted)
		case bits.OnesCount64(combination) == 1 && available < wanted: // one request's devices are still distinct
			most = 0
		}
	}
	if len(needs) <= maxCombined {
		for combination := range all {
			try(combination + 1)
		}
		return most
	}
	for i := range needs {
		try(1 << i)
	}
	try(all)
	return most
}
