package topology

import (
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
	if p.supposed == nil {
		p.supposed = map[int]nodes.Vector{}
	}
	for node := range p.Nodes {
		addPods(&then.supposed, node, requestsOf(then.taken[node]), 1)
		p.supposed[node] = fuller(p.supposed[node], then.supposed[node])
	}
}
