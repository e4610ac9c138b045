package reference

import (
	"cmp"
	"slices"

	"github.com/docket-queue/docket/events"
)

// Scheduler holds what the rules depend on, other than the queues.
type Scheduler struct {
	Flavors map[string]*events.Flavor
	Config  *events.Config
	// Places, if set, reports whether a flavor's nodes allow a pod set of some size.
	Places func(w *Work, count int32, flavor string) bool

	Now          events.Time
	Policies     []*Policy      // the oldest first
	Reservations []*Reservation // those in force
	// heeds means that a request also has to leave later Reservations, and the promises.
	heeds    bool
	promises []Promise
}

// Plan is how a Workload gets quota.
type Plan struct {
	Work    *Work
	Counts  []int32
	Flavors []map[string]string // by pod set and resource
	Request Amounts
	Victims []Victim
	level   int
}

// Try returns how a Workload would get quota now, or nil.
func (s *Scheduler) Try(w *Work, preempt bool) *Plan {
	counts := make([]int32, len(w.PodSets))
	for i, podSet := range w.PodSets {
		counts[i] = podSet.Count
	}
	at := func() *Plan {
		if plan := s.plan(w, counts, preempt); plan != nil || !preempt {
			return plan
		}
		return s.plan(w, counts, false)
	}
	best := at()
	if w.Replaces != nil && (best == nil || (best.Victims != nil && w.Gated)) {
		return s.freePart(w)
	}
	i := slices.IndexFunc(w.PodSets, func(p events.PodSet) bool { return p.Fewest() < p.Count })
	if best != nil || i < 0 {
		return best
	}
	good, bad := w.PodSets[i].Fewest(), counts[i]
	counts[i] = good
	for best = at(); best != nil && bad-good > 1; {
		counts[i] = (good + bad) / 2
		if plan := at(); plan != nil {
			best, good = plan, counts[i]
		} else {
			bad = counts[i]
		}
	}
	return best
}

// Requests returns what some pods of a pod set ask for, by resource.
func Requests(podSet events.PodSet, count int32) map[string]int64 {
	requests := map[string]int64{}
	for _, c := range podSet.Pod.Containers {
		for _, q := range c.Requests {
			requests[q.Resource] += q.Value * int64(count)
		}
	}
	return requests
}

func (s *Scheduler) plan(w *Work, counts []int32, preempt bool) *Plan {
	if w.Served != nil && !w.Served(counts) {
		return nil
	}
	plan := &Plan{Work: w, Counts: slices.Clone(counts), Request: Amounts{}}
	for i, podSet := range w.PodSets {
		requests, flavors := Requests(podSet, counts[i]), map[string]string{}
		// The order of the groups does not matter, as they share no pair.
		for _, group := range w.Queue.Groups {
			asked := map[string]int64{}
			for _, resource := range group.Resources {
				if amount, found := requests[resource]; found {
					asked[resource] = amount
					delete(requests, resource)
				}
			}
			if len(asked) == 0 {
				continue
			}
			if w.Elastic {
				group.Flavors = s.elasticFlavors(w, counts[i], group)
			}
			if s.Places != nil {
				group.Flavors = slices.DeleteFunc(
					slices.Clone(group.Flavors),
					func(f events.FlavorQuota) bool { return !s.Places(w, counts[i], f.Flavor) },
				)
			}
			flavor := s.scan(w, &podSet.Pod, group, asked, plan.Request, preempt)
			if flavor == "" {
				return nil
			}
			for resource, amount := range asked {
				flavors[resource] = flavor
				if amount > 0 {
					plan.Request[Pair{flavor, resource}] += amount
				}
			}
		}
		for _, uncovered := range requests {
			if uncovered > 0 {
				return nil
			}
		}
		plan.Flavors = append(plan.Flavors, flavors)
	}
	plan.Request = w.Added(plan.Request)
	if w.OverCap(plan.Request) {
		return nil
	}
	if s.heeds && (!w.Queue.Fits(plan.Request) || !s.leavesPromises(w, plan.Request)) {
		return nil
	}
	if !w.Queue.Fits(plan.Request) {
		plan.Victims = s.victims(w, plan.Request)
		if plan.Victims == nil {
			return nil
		}
	}
	plan.level = without(works(plan.Victims), func() int { return w.Queue.level(plan.Request) })
	return plan
}

// The outcomes, the best first.
const (
	fits = iota
	reclaims
	preempts
	noVictims
	noFit
)

type outcome struct{ mode, level int }

func compareOutcomes(a, b outcome, f events.Fungibility) int {
	if f.PreferPreemption && a.mode < noVictims && b.mode < noVictims {
		return cmp.Or(cmp.Compare(a.level, b.level), cmp.Compare(a.mode, b.mode))
	}
	return cmp.Or(cmp.Compare(a.mode, b.mode), cmp.Compare(a.level, b.level))
}

func (s *Scheduler) scan(
	w *Work,
	pod *events.Pod,
	group events.ResourceGroup,
	asked map[string]int64,
	taken Amounts,
	preempt bool,
) (chosen string) {
	f, best := w.Queue.Spec.Fungibility, outcome{mode: noFit}
	if s.Config.NoFungibility {
		f = events.Fungibility{}
	}
	for _, flavor := range group.Flavors {
		if !eligible(pod, s.Flavors[flavor.Flavor]) {
			continue
		}
		var worst outcome
		for resource, amount := range asked {
			p := Pair{flavor.Flavor, resource}
			if o := s.outcome(w, p, taken[p]+amount, preempt); compareOutcomes(o, worst, f) > 0 {
				worst = o
			}
		}
		if s.Config.NoFungibility {
			worst.level = 0
		}
		goesOn := worst.mode >= noVictims || (worst.mode != fits && !f.StopAtPreemption) || (worst.level > 0 && f.ScanPastBorrowing)
		if !goesOn {
			return flavor.Flavor
		}
		if compareOutcomes(worst, best, f) < 0 {
			best, chosen = worst, flavor.Flavor
		}
	}
	return chosen
}

// eligible knows node selectors, and tolerations by key.
func eligible(pod *events.Pod, flavor *events.Flavor) bool {
	for _, taint := range flavor.Taints {
		if !slices.ContainsFunc(
			slices.Concat(pod.Tolerations, flavor.Tolerations),
			func(t events.Toleration) bool { return t.Key == taint.Key },
		) {
			return false
		}
	}
	for _, want := range pod.NodeSelector {
		if slices.ContainsFunc(flavor.NodeLabels, func(l events.Label) bool { return l.Key == want.Key && l.Value != want.Value }) {
			return false
		}
	}
	return true
}

func (s *Scheduler) outcome(w *Work, p Pair, whole int64, preempt bool) outcome {
	r := w.Added(Amounts{p: whole})[p]
	queue, request := w.Queue, Amounts{p: r}
	switch {
	case r == 0:
		return outcome{}
	case whole > max(queue.capacity(p), queue.reserved[p]), s.heeds && !s.leavesPromises(w, request):
		return outcome{mode: noFit}
	case queue.Fits(request):
		return outcome{fits, queue.level(request)}
	}
	if !preempt || w.Scavenges || (!s.mayPreemptFor(queue, p, r) && !fitsWithoutScavengers(w, request)) {
		return outcome{mode: noFit}
	}
	victims := works(s.victims(w, request))
	level := without(victims, func() int { return queue.level(request) })
	switch {
	case victims == nil:
		return outcome{noVictims, level}
	case slices.ContainsFunc(victims, func(v *Work) bool { return v.Queue == queue }):
		return outcome{preempts, level}
	}
	return outcome{reclaims, level}
}

func (s *Scheduler) mayPreemptFor(queue *Node, p Pair, r int64) bool {
	policy := queue.Spec.Preemption
	considered := r <= queue.own(p).Nominal || policy.WhileBorrowing != "" || (s.Config.FairSharing != nil && policy.Reclaim != "")
	for n := queue; n.Parent != nil; n = n.Parent {
		considered = considered || n.holds(queue, Amounts{p: r})
	}
	return considered
}

// InLine returns a queue's waiting Workloads in order.
func (n *Node) InLine() []*Work {
	return slices.SortedFunc(
		slices.Values(n.Waiting),
		func(a, b *Work) int {
			return cmp.Or(first(!a.Scavenges, !b.Scavenges), cmp.Compare(a.Past, b.Past), bySeniority(a, b))
		},
	)
}

func bySeniority(a, b *Work) int {
	return cmp.Or(cmp.Compare(b.Priority, a.Priority), cmp.Compare(a.Queued, b.Queued), cmp.Compare(a.ID, b.ID))
}

// Next returns the plan that goes first at or below a node, or nil.
func (s *Scheduler) Next(n *Node, preempt bool) *Plan {
	for _, w := range n.InLine() {
		plan := s.Try(w, preempt)
		if plan != nil && plan.Victims != nil && (w.Unborn || w.Gated) {
			plan = nil
		}
		if plan != nil || (s.Strict(n) && s.Blocks(w)) {
			return plan
		}
	}
	var best *Plan
	var from *Node
	for _, child := range n.Children {
		if plan := s.Next(child, preempt); plan != nil && (best == nil || s.compareNominees(plan, best, child, from) < 0) {
			best, from = plan, child
		}
	}
	return best
}

func (s *Scheduler) compareNominees(a, b *Plan, aSide, bSide *Node) int {
	if a.Work.Scavenges != b.Work.Scavenges {
		return first(b.Work.Scavenges, a.Work.Scavenges)
	}
	seniority := bySeniority(a.Work, b.Work)
	if s.Config.NoCohortPriority {
		seniority = cmp.Or(cmp.Compare(a.Work.Queued, b.Work.Queued), cmp.Compare(a.Work.ID, b.Work.ID))
	}
	if s.Config.FairSharing == nil {
		return cmp.Or(cmp.Compare(a.level, b.level), seniority)
	}
	borrows := func(p *Plan, side *Node) bool {
		return !s.Config.FairSharing.AdmitByShare && with(p.Work.Queue, p.Request, func() bool { return side.Borrows(p.Request) })
	}
	return cmp.Or(first(!borrows(a, aSide), !borrows(b, bSide)),
		with(a.Work.Queue, a.Request, aSide.Share).compare(with(b.Work.Queue, b.Request, bSide.Share)), seniority)
}
