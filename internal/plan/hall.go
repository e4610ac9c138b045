package plan

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/ledger/nodes"
)

// guest is one version of a pod that has a place or waits for one. A patch tests
// that version, so it may land at any time until the guest is replaced, however
// its request ended. That is why an offer is never taken back, only fenced.
type guest struct {
	*Live
	pod   *corev1.Pod
	hall  *hall // nil once it is replaced
	gated bool

	// path is the domain that it selects or, if it is gated, was offered.
	path    string
	offered bool
	sent    bool // a patch for the offer may exist
	// fence means that its version must change before it gets a place.
	fence bool

	// These are as the hall counts it at present.
	counted, doubtful bool
	rank              int64
}

const noRank = -1

// ranking says how to read a pod's rank.
type ranking struct {
	index, subGroup          string // labels
	pods, subGroups, leaders int64
}

func (r ranking) of(pod *corev1.Pod) int64 {
	number := func(text string) (int64, bool) {
		n, err := strconv.ParseInt(text, 10, 32)
		return n, err == nil && n >= 0
	}
	rank, indexed := number(pod.Labels[r.index])
	offset, valid := number(cmp.Or(pod.Annotations[api.PodIndexOffsetAnnotation], "0"))
	if !indexed || !valid {
		return noRank
	}
	if r.subGroup != "" {
		group, valid := number(pod.Labels[r.subGroup])
		if !valid || group >= r.subGroups || rank >= r.pods/r.subGroups {
			return noRank
		}
		rank += group * (r.pods / r.subGroups)
	}
	rank -= offset + r.leaders
	if rank < 0 || rank >= r.pods {
		return noRank
	}
	return rank
}

// terms are all that a hall's counts depend on. They are zero while no pod may be placed.
type terms struct {
	topologyAssignment *events.TopologyAssignment
	ranking            ranking
	stamp              events.Stamp
	flavor             *events.Flavor
	// Unless it is 0, an earlier leader may have patched the pods made until then.
	inherited events.Time
	token     string // begins what this leader's fences write
}

// hall gives one pod set's places to its pods. It keeps counts, so that a pod's
// arrival or departure costs no look at the others.
type hall struct {
	key    hallKey
	guests map[*guest]struct{}
	terms

	domains map[string]int
	ends    []int64 // of each domain's ranks
	room    []int32 // negative where it is overfull
	free    int64
	first   int // no earlier domain has room

	ranks   map[int64]int
	slicing *slicing
	// disorder counts what rules out the order of ranks.
	disorder, gated, doubts int
	// These lists may still have guests that were replaced.
	waiting, doubted, stalled []*guest
	due                       []*guest // they may need a write
	refused                   *guest   // the one whose failure the Workload shows
}

func (h *hall) enter(g *guest) {
	g.hall, h.guests[g] = h, struct{}{}
	h.count(g)
}

func (h *hall) leave(g *guest) {
	h.uncount(g)
	delete(h.guests, g)
	g.hall = nil
}

// open counts everyone again, on new terms.
func (h *hall) open(t terms, s *slicing) {
	*h = hall{key: h.key, guests: h.guests, refused: h.refused, terms: t, slicing: s, domains: map[string]int{}, ranks: map[int64]int{}}
	if t.topologyAssignment != nil {
		for i, d := range t.topologyAssignment.Domains {
			h.free += int64(d.Count)
			h.domains[d.Path], h.ends, h.room = i, append(h.ends, h.free), append(h.room, d.Count)
		}
	}
	all := slices.SortedFunc(maps.Keys(h.guests), func(a, b *guest) int {
		return cmp.Or(a.pod.CreationTimestamp.Compare(b.pod.CreationTimestamp.Time), cmp.Compare(a.pod.Name, b.pod.Name))
	})
	for _, g := range all {
		g.fence = false
		if !g.sent {
			g.path, g.offered = "", false
		}
		h.count(g)
	}
	for _, g := range all {
		if at, kept := h.find(g); g.counted && g.sent {
			g.fence, h.due = !kept || h.room[at] < 0, append(h.due, g)
		}
	}
}

// count leaves out what an earlier admission has left behind and is not in the
// way: a gated pod for another flavor, and one that was placed elsewhere.
func (h *hall) count(g *guest) {
	g.counted = false
	if h.topologyAssignment == nil {
		return
	}
	if !g.gated {
		g.path = pathOf(g.pod, h.topologyAssignment.Levels)
		if g.unbound() && nodes.ByHostname(h.topologyAssignment) {
			h.due = append(h.due, g)
		}
	}
	_, inside := h.find(g)
	stamp := jobs.StampOf(g.pod)
	earlier := stamp.Log == h.stamp.Log && stamp.Cycle < h.stamp.Cycle
	if !inside && ((g.gated && !h.suits(g.pod)) || (!g.gated && earlier)) {
		return
	}
	g.counted, g.rank = true, h.ranking.of(g.pod)
	if len(h.ends) == 0 || g.rank >= h.ends[len(h.ends)-1] {
		g.rank = noRank
	}
	g.doubtful = g.gated && h.inherited != 0 && events.TimeOf(g.pod.CreationTimestamp.Time) <= h.inherited &&
		!strings.HasPrefix(g.pod.Annotations[fenceAnnotation], h.token)
	h.tally(g, +1)
	if g.doubtful {
		h.doubted = append(h.doubted, g)
	}
	if g.gated && !g.offered {
		h.waiting = append(h.waiting, g)
	}
}

func (h *hall) uncount(g *guest) {
	if g.counted {
		h.tally(g, -1)
	}
	g.counted = false
}

func (h *hall) tally(g *guest, sign int) {
	at, inside := h.find(g)
	if inside {
		before := max(h.room[at], 0)
		h.room[at] -= int32(sign)
		h.free, h.first = h.free+int64(max(h.room[at], 0)-before), min(h.first, at)
		h.slicing.note(g.rank, at)
	}
	if g.rank == noRank || ((inside || !g.gated) && (!inside || at != h.domainOf(g.rank))) {
		h.disorder += sign
	}
	if g.rank != noRank {
		before := h.ranks[g.rank]
		h.ranks[g.rank] += sign
		h.disorder += max(before+sign-1, 0) - max(before-1, 0)
	}
	if g.gated {
		h.gated += sign
	}
	if g.doubtful {
		h.doubts += sign
	}
}

// find returns the domain of which a guest takes a place.
func (h *hall) find(g *guest) (at int, inside bool) {
	at, inside = h.domains[g.path]
	return at, inside && (g.offered || !g.gated)
}

func (h *hall) domainOf(rank int64) int {
	at, _ := slices.BinarySearch(h.ends, rank+1)
	return at
}

func (h *hall) suits(pod *corev1.Pod) bool {
	return h.flavor == nil || !slices.ContainsFunc(h.flavor.NodeLabels, func(l events.Label) bool {
		value, found := pod.Spec.NodeSelector[l.Key]
		return found && value != l.Value
	})
}

// offer gives the free places to those who wait.
func (h *hall) offer() {
	replaced := func(g *guest) bool { return g.hall == nil }
	for _, list := range []*[]*guest{&h.waiting, &h.doubted} {
		if len(*list) > 2*len(h.guests) {
			*list = slices.DeleteFunc(*list, replaced)
		}
	}
	// A lone pod needs no fence, as only one of the patches for it can land.
	if h.free > 0 && h.doubts > 0 && h.gated > 1 {
		for _, g := range h.doubted {
			g.fence, h.due = g.fence || !g.offered, append(h.due, g)
		}
		h.doubted = nil
		return
	}
	for ranked := h.disorder == 0; h.free > 0 && len(h.waiting) > 0; h.waiting = h.waiting[1:] {
		g := h.waiting[0]
		if replaced(g) {
			continue
		}
		at := h.domainOf(g.rank)
		if !ranked || h.room[at] <= 0 {
			for h.room[h.first] <= 0 {
				h.first++
			}
			at = h.slicing.choose(g.rank, h.room, h.first)
		}
		h.tally(g, -1)
		g.path, g.offered, g.fence = h.topologyAssignment.Domains[at].Path, true, false
		h.tally(g, +1)
		h.due = append(h.due, g)
	}
}

func (g *guest) unbound() bool {
	return g.pod.Spec.NodeName == "" && cmp.Or(g.pod.Status.Phase, corev1.PodPending) == corev1.PodPending
}

// pathOf returns the domain that a pod selects.
func pathOf(pod *corev1.Pod, levels []string) string {
	values := make([]string, len(levels))
	for i, level := range levels {
		values[i] = pod.Spec.NodeSelector[level]
	}
	return strings.Join(values, "/")
}

// selectorOf is the reverse.
func selectorOf(path string, levels []string) map[string]string {
	selector := make(map[string]string, len(levels))
	for _, level := range levels {
		selector[level], path, _ = strings.Cut(path, "/")
	}
	return selector
}
