package topology

import (
	"maps"
	"math"
	"slices"

	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/nodes"
)

// On a leaf of several nodes it is not enough to keep the sum of a booking's pods: what is left must be whole pods' worth on single nodes.

// keptPool is the pods that are kept on such a leaf at one time, and the view of that time.
type keptPool struct {
	then *View
	pods []keptPods
}

type keptPods struct {
	perPod []podRequest
	count  int64
}

// addPooled lists the pods of those domains that are above the hostname.
func addPooled(byLeaf map[*nodes.LeafUsage][]keptPods, s *ledger.State, domains []nodes.DomainAssignment) {
	for _, d := range domains {
		if !nodes.ByHostname(d.Topology) {
			byLeaf[d.LeafUsage] = append(byLeaf[d.LeafUsage], keptPods{appendRequests(nil, s, d.Topology), int64(d.Pods)})
		}
	}
}

func (v *View) keepInPool(leaf *nodes.LeafUsage, kept keptPool) {
	if v.keptPools == nil {
		v.keptPools = map[*nodes.LeafUsage][]keptPool{}
	}
	v.keptPools[leaf] = append(slices.Clip(v.keptPools[leaf]), kept) // forks share the list
}

// keepRoom has each node count as it is at its fullest, now or with the kept pods. Those go
// first on the nodes that have no room for them yet, which leaves the most to use meanwhile.
func (p *pool) keepRoom(kept keptPool) {
	then := kept.then.pool(p.leaf, AfterPreemptions)
	for _, pods := range kept.pods {
		busy := func(node int) bool {
			now := p.room(node)
			return now.fits(pods.perPod, nil) == 0
		}
		left := then.pack(pods.perPod, pods.count, busy)
		then.pack(pods.perPod, left, func(int) bool { return true })
	}
	if p.spare == nil {
		p.unkept, p.supposed = p.supposed, make(map[int]nodes.Vector, len(p.Nodes))
		maps.Copy(p.supposed, p.unkept)
	}
	for _, pods := range kept.pods {
		spare := keptPods{perPod: pods.perPod}
		for node := range p.Nodes {
			r := then.room(node)
			spare.count += r.fits(pods.perPod, nil)
		}
		p.spare = append(p.spare, spare)
	}
	for node := range p.Nodes {
		addPods(&then.supposed, node, requestsOf(then.taken[node]), 1)
		p.supposed[node] = fuller(p.supposed[node], then.supposed[node])
	}
}

// harmless returns how many of a member's pods leave room for the kept ones, whichever nodes kube-scheduler
// gives them. It prefers the emptiest, and those are the very ones that are being drained.
func (p *pool) harmless(m *Member) int64 {
	most := int64(math.MaxInt64)
	for node := 0; p.spare != nil && node < len(p.Nodes); node++ {
		beside, open := p.room(node), p.room(node)
		open.supposed = p.unkept[node]
		if fit := beside.fits(m.perPod, nil); fit < open.fits(m.perPod, nil) && p.allows(m, node) {
			most = min(most, fit)
		}
	}
	if most == math.MaxInt64 {
		return most
	}
	further := int64(math.MaxInt32)
	for _, spare := range p.spare {
		further = min(further, spare.count/displaced(spare.perPod, m.perPod))
	}
	return most + further
}

// displaced returns how many kept pods another pod can take the room of, at most.
func displaced(kept, other []podRequest) int64 {
	most := int64(1)
	for _, k := range kept {
		for _, o := range other {
			if o.slot == k.slot && k.amount > 0 {
				most = max(most, (o.amount+k.amount-1)/k.amount)
			}
		}
	}
	return most
}
