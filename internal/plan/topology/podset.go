package topology

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/ledger/nodes"
)

// inputs are all that a pod set's counts depend on, besides its pods. They are zero
// while no pod may be given a domain.
type inputs struct {
	assignment *events.TopologyAssignment
	ranking    ranking
	stamp      events.Stamp
	flavor     *events.Flavor
	failure    *events.Reason // it names the unhealthy nodes, if there are any
	// Unless inheritedUntil is 0, an earlier leader may have patched the pods made until then.
	inheritedUntil events.Time
	// bumpPrefix begins the annotation with which this leader bumps a pod's resourceVersion.
	bumpPrefix string
}

// podSet assigns the domains of one pod set's topology assignment to its pods. It keeps
// running counts, so that a pod's arrival or departure costs no look at the others.
//
// Domains are known by their index in the assignment. They share out the ranks in that
// order: with counts of 2 and 3, ranks 0 and 1 belong to domain 0, and 2 to 4 to domain 1.
type podSet struct {
	key  podSetKey
	pods map[*podVersion]struct{}
	inputs
	slicing *slicing

	domainByPath  map[string]int
	rankEnds      []int64 // for each domain, the first rank of the next
	room          []int32 // for each domain, how many more pods it takes; negative if it has too many
	totalRoom     int64   // the sum of the positive rooms
	firstWithRoom int     // no earlier domain has room

	podsByRank map[int64]int
	// rankViolations counts the pods that have no rank, that share one, or that are not in
	// their rank's domain. While there is any, domains are not assigned by rank.
	rankViolations int
	gatedPods      int
	inheritedPods  int

	// These lists may still have outdated versions.
	waiting       []*podVersion // gated and without a domain, the oldest first
	inherited     []*podVersion
	onFailedNodes []*podVersion // gated, and waiting for their node to be replaced
	due           []*podVersion // they may need a write

	refused *podVersion // the pod whose failed write the Workload shows
}

func (ps *podSet) add(p *podVersion) {
	p.podSet = ps
	ps.pods[p] = struct{}{}
	ps.count(p)
}

func (ps *podSet) remove(p *podVersion) {
	if p.counted {
		ps.tally(p, -1)
	}
	p.counted = false
	p.podSet = nil
	delete(ps.pods, p)
}

// recount starts over with new inputs. Only the pods for which a patch may exist keep their domains.
func (ps *podSet) recount(in inputs, s *slicing) {
	*ps = podSet{
		key:          ps.key,
		pods:         ps.pods,
		refused:      ps.refused,
		inputs:       in,
		slicing:      s,
		domainByPath: map[string]int{},
		podsByRank:   map[int64]int{},
	}
	if in.assignment != nil {
		for i, d := range in.assignment.Domains {
			ps.domainByPath[d.Path] = i
			ps.room = append(ps.room, d.Count)
			ps.totalRoom += int64(d.Count)
			ps.rankEnds = append(ps.rankEnds, ps.totalRoom)
		}
	}
	oldestFirst := slices.SortedFunc(maps.Keys(ps.pods), func(a, b *podVersion) int {
		return cmp.Or(a.pod.CreationTimestamp.Compare(b.pod.CreationTimestamp.Time), cmp.Compare(a.pod.Name, b.pod.Name))
	})
	for _, p := range oldestFirst {
		p.needsBump = false
		if !p.sent {
			p.path = ""
			p.assigned = false
		}
		ps.count(p)
	}
	// A patch must not land if its domain is gone, or now has too many pods.
	for _, p := range oldestFirst {
		if p.counted && p.sent {
			domain, found := ps.domainOf(p)
			p.needsBump = !found || ps.room[domain] < 0
			ps.due = append(ps.due, p)
		}
	}
}

// count takes a pod into the counts and lists, unless it is a leftover.
func (ps *podSet) count(p *podVersion) {
	p.counted = false
	if ps.assignment == nil {
		return
	}
	p.gated = p.gated || lacksDomain(p.pod, ps.assignment)
	if !p.gated {
		p.path = pathOf(p.pod, ps.assignment.Levels)
		if p.unscheduled() && nodes.ByHostname(ps.assignment) {
			ps.due = append(ps.due, p) // its node may have been replaced
		}
	}
	if ps.isLeftover(p) {
		return
	}
	p.counted = true
	p.rank = ps.ranking.of(p.pod)
	if len(ps.rankEnds) == 0 || p.rank >= ps.rankEnds[len(ps.rankEnds)-1] {
		p.rank = noRank
	}
	p.inherited = ps.isInherited(p)
	ps.tally(p, +1)
	if p.inherited {
		ps.inherited = append(ps.inherited, p)
	}
	if p.gated && !p.assigned {
		ps.waiting = append(ps.waiting, p)
	}
}

// isLeftover reports whether a pod is of an earlier admission, and not in the way of this
// one: it is gated and selects another flavor, or it was ungated into another domain.
func (ps *podSet) isLeftover(p *podVersion) bool {
	if _, found := ps.domainOf(p); found {
		return false
	}
	if p.gated {
		return ps.flavor != nil && slices.ContainsFunc(ps.flavor.NodeLabels, func(l events.Label) bool {
			value, selects := p.pod.Spec.NodeSelector[l.Key]
			return selects && value != l.Value
		})
	}
	stamp := jobs.StampOf(p.pod)
	return stamp.Log == ps.stamp.Log && stamp.Cycle < ps.stamp.Cycle
}

// isInherited reports whether a patch of an earlier leader may still land on a pod.
func (ps *podSet) isInherited(p *podVersion) bool {
	if !p.gated || ps.inheritedUntil == 0 {
		return false
	}
	bumped := strings.HasPrefix(p.pod.Annotations[BumpAnnotation], ps.bumpPrefix)
	return !bumped && events.TimeOf(p.pod.CreationTimestamp.Time) <= ps.inheritedUntil
}

// tally adds a pod to the counts if delta is +1, and takes it out if delta is -1.
func (ps *podSet) tally(p *podVersion, delta int) {
	domain, hasDomain := ps.domainOf(p)
	if hasDomain {
		before := max(ps.room[domain], 0)
		ps.room[domain] -= int32(delta)
		ps.totalRoom += int64(max(ps.room[domain], 0) - before)
		ps.firstWithRoom = min(ps.firstWithRoom, domain)
		ps.slicing.note(p.rank, domain)
	}
	if p.rank == noRank {
		ps.rankViolations += delta
	} else {
		inOtherDomain := hasDomain && domain != ps.domainOfRank(p.rank)
		outsideAssignment := !hasDomain && !p.gated
		if inOtherDomain || outsideAssignment {
			ps.rankViolations += delta
		}
		duplicatesBefore := max(ps.podsByRank[p.rank]-1, 0)
		ps.podsByRank[p.rank] += delta
		ps.rankViolations += max(ps.podsByRank[p.rank]-1, 0) - duplicatesBefore
	}
	if p.gated {
		ps.gatedPods += delta
	}
	if p.inherited {
		ps.inheritedPods += delta
	}
}

// domainOf returns the domain whose room a pod takes, if there is one.
func (ps *podSet) domainOf(p *podVersion) (domain int, found bool) {
	domain, found = ps.domainByPath[p.path]
	return domain, found && (p.assigned || !p.gated)
}

func (ps *podSet) domainOfRank(rank int64) int {
	domain, _ := slices.BinarySearch(ps.rankEnds, rank+1)
	return domain
}

// assignDomains gives the room that there is to the pods that wait.
func (ps *podSet) assignDomains() {
	ps.waiting = ps.compact(ps.waiting)
	ps.inherited = ps.compact(ps.inherited)
	// An earlier leader's patches could take the same room, so those must fail first.
	// A lone gated pod is safe, as only one of the patches for it can land.
	if ps.totalRoom > 0 && ps.inheritedPods > 0 && ps.gatedPods > 1 {
		if ps.totalRoom == ps.unhealthyRoom() {
			return // no pod can be ungated, so none is annotated yet
		}
		for _, p := range ps.inherited {
			p.needsBump = p.needsBump || !p.assigned
			ps.due = append(ps.due, p)
		}
		ps.inherited = nil
		return
	}
	byRank := ps.rankViolations == 0
	for ps.totalRoom > 0 && len(ps.waiting) > 0 {
		p := ps.waiting[0]
		ps.waiting = ps.waiting[1:]
		if p.outdated() {
			continue
		}
		domain := ps.chooseDomain(p, byRank)
		ps.tally(p, -1)
		p.path = ps.assignment.Domains[domain].Path
		p.assigned = true
		p.needsBump = false
		ps.tally(p, +1)
		ps.due = append(ps.due, p)
	}
}

// unhealthyRoom returns the part of totalRoom that is on nodes that wait to be replaced.
func (ps *podSet) unhealthyRoom() (room int64) {
	for i := 0; ps.failure != nil && i < len(ps.failure.Nodes); i++ {
		if domain, found := ps.domainByPath[ps.failure.Nodes[i]]; found {
			room += int64(max(ps.room[domain], 0))
		}
	}
	return room
}

// chooseDomain returns a domain with room, of which there must be one.
func (ps *podSet) chooseDomain(p *podVersion, byRank bool) int {
	if domain := ps.domainOfRank(p.rank); byRank && ps.room[domain] > 0 {
		return domain
	}
	for ps.room[ps.firstWithRoom] <= 0 {
		ps.firstWithRoom++
	}
	return ps.slicing.choose(p.rank, ps.room, ps.firstWithRoom)
}

// compact drops a list's outdated versions once they are most of it.
func (ps *podSet) compact(list []*podVersion) []*podVersion {
	if len(list) <= 2*len(ps.pods) {
		return list
	}
	return slices.DeleteFunc(list, (*podVersion).outdated)
}
