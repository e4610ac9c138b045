package answer

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide/admit"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/internal/query/sandbox"
)

// flavorsTried bounds the suggestions that differ only in their flavor.
const flavorsTried = 3

// adviser looks for the smallest changes of each kind that let a Workload in.
type adviser struct {
	*trials
	e *query.Explanation
	// unchanged is the end of the trial of no more than resuming.
	unchanged *sandbox.Trial
}

func (r Reader) advise(e *query.Explanation, w *ledger.Workload) {
	cq := w.Queue.ClusterQueue
	if w.Queue.Object == nil || cq.Object == nil || !r.State.Selects(cq.Spec.Namespaces, w.Namespace) ||
		slices.ContainsFunc(cq.InactiveCauses, func(f events.InactiveCause) bool { return f.Reason != events.InactiveStopped }) {
		return // the message has the cure
	}
	ts := r.trials(w)
	if ts == nil {
		e.Notes = append(e.Notes, "Its cohort has too much work to try changes on, so there are no suggestions and no estimate")
		return
	}
	a := &adviser{trials: ts, e: e}
	if w.RequeueAt() == 0 {
		a.suggest()
	}
	if ts.gaveUp {
		e.Notes = append(e.Notes, "Not every change could be tried, as so much work is involved; there may be a smaller one")
	}
	if (e.Status == query.Waiting || w.RequeueAt() != 0) && w.Replaced() == nil { // a growth would seem to start as its job ends
		a.estimateStart()
	}
}

func (a *adviser) offer(m remedy, t *sandbox.Trial) {
	s := m.suggestion(a.w, t.Evictions)
	if s.Changes != nil && !slices.ContainsFunc(a.e.Suggestions, func(other query.Suggestion) bool { return other.Message == s.Message }) {
		a.e.Suggestions = append(a.e.Suggestions, s)
	}
}

func (a *adviser) suggest() {
	var in bool
	a.unchanged, in = a.try(remedy{})
	if a.unchanged == nil {
		return
	} else if in {
		a.offer(remedy{}, a.unchanged)
		return
	}
	if waitsForCap(a.w) { // no more quota or priority would help
		a.raiseCap()
		if a.w.Replaced() == nil {
			a.lowerCount()
		}
		return
	}
	if a.suggestBudget() {
		return
	}
	outranks := a.e.Status != query.NeverFits && a.raisePriority()
	flavors, found := a.flavors(), false
	if a.e.Position == nil || a.e.Position.InClusterQueue <= longLine {
		for _, flavor := range flavors {
			found = a.raiseQuota(remedy{}, a.unchanged, flavor) || found
			a.raiseQuota(remedy{borrow: true}, a.unchanged, flavor)
		}
	}
	if first := a.priorityOfFirst(); !found && !outranks && first != nil {
		if t, _ := a.try(remedy{priority: first}); t != nil {
			a.raiseQuota(remedy{priority: first}, t, flavors[0])
		}
	}
	if a.e.Status != query.NeverFits {
		a.allowPreemption()
	}
	if a.w.Replaced() == nil { // a growth takes what is free anyway, and keeps its flavors
		a.lowerCount()
		a.tolerate()
		a.shortenLimit()
	}
	slices.SortStableFunc(a.e.Suggestions, func(x, y query.Suggestion) int {
		return cmp.Or(cmp.Compare(x.Preempts, y.Preempts), cmp.Compare(len(x.Changes), len(y.Changes)))
	})
}

// least returns the first of n remedies that works, given the trial of the last,
// which does. Each that it returns was tried, even if not all after it work.
func (a *adviser) least(n int, last *sandbox.Trial, nth func(int) remedy) (remedy, *sandbox.Trial) {
	best := n - 1
	works := func(i int) bool {
		t, in := a.try(nth(i))
		if in {
			best, last = i, t
		}
		return in
	}
	// The last is often the least, and one trial shows that.
	if n > 1 && works(n-2) {
		sort.Search(n-2, works)
	}
	return nth(best), last
}

// offerLeast offers the first of n remedies that works, if the last does.
func (a *adviser) offerLeast(n int, nth func(int) remedy) bool {
	if n == 0 {
		return false
	}
	t, in := a.try(nth(n - 1))
	if in {
		a.offer(a.least(n, t, nth))
	}
	return in
}

// raisePriority tries the values at which anything could change: those of the
// others, and one above each.
func (a *adviser) raisePriority() bool {
	var values []int32
	for _, w := range a.unchanged.State.Workloads {
		if w != a.unchanged.Subject && w.ObjectUID != a.unchanged.Slice && !w.Overdue() &&
			w.EffectivePriority() >= a.w.EffectivePriority() {
			values = append(values, a.priorityFor(w.EffectivePriority()), a.priorityFor(w.EffectivePriority()+1))
		}
	}
	slices.Sort(values)
	values = slices.DeleteFunc(slices.Compact(values), func(p int32) bool { return p == a.w.Priority })
	return a.offerLeast(len(values), func(i int) remedy { return remedy{priority: &values[i]} })
}

// priorityFor returns the priority that comes nearest to an effective one, beside the Workload's boost.
func (a *adviser) priorityFor(effective int64) int32 {
	return int32(max(min(effective-int64(a.w.Boost()), math.MaxInt32), math.MinInt32))
}

// priorityOfFirst returns what would put the Workload first in line, or nil if it is.
func (a *adviser) priorityOfFirst() (first *int32) {
	order := a.State.Order(a.w.Queue.ClusterQueue)
	for bucket := range a.w.Queue.ClusterQueue.Buckets {
		head := bucket.Head().Workload
		equal := a.priorityFor(head.EffectivePriority())
		if order(head, a.w) < 0 && equal < math.MaxInt32 && (first == nil || equal >= *first) {
			first = new(equal + 1)
		}
	}
	return first
}

// allowPreemption tries the policies that would let the queue take more.
func (a *adviser) allowPreemption() {
	cq := a.w.Queue.ClusterQueue
	policy := cq.Spec.Preemption
	if policy.WithinQueue == "" && len(cq.Running) > 0 && cq.Running[0].EffectivePriority() < a.w.EffectivePriority() {
		a.offerLeast(1, func(int) remedy { return remedy{withinQueue: events.LowerPriority} })
	}
	if wider := []events.Victims{events.LowerPriority, events.AnyPriority}; cq.Parent != nil {
		wider = wider[slices.Index(wider, policy.Reclaim)+1:]
		a.offerLeast(len(wider), func(i int) remedy { return remedy{reclaim: wider[i]} })
	}
}

// lowerCount tries fewer pods in the largest pod set.
func (a *adviser) lowerCount() {
	podSets := a.w.Spec.PodSets
	if a.w.PodGroup() != nil || a.w.Reclaimed() != nil || len(podSets) == 0 {
		return
	}
	largest := slices.MaxFunc(podSets, func(x, y events.PodSet) int { return cmp.Compare(x.Count, y.Count) })
	if largest.MinCount == 0 {
		a.offerLeast(int(max(largest.Count-1, 0)), func(i int) remedy {
			return remedy{podSet: a.w.PodSet(largest.Name), count: largest.Count - 1 - int32(i)}
		})
	}
}

// tolerate tries each flavor that only its taints rule out.
func (a *adviser) tolerate() {
	tried := 0
	for _, choice := range admit.Choices(a.State, a.w, "") {
		for _, fit := range choice.Fits {
			if fit.Obstacle.Cause == events.RejectedTaint && tried < flavorsTried {
				tried++
				a.offerLeast(1, func(int) remedy { return remedy{tolerate: admit.Untolerated(a.State, a.w, a.State.Flavor(fit.Flavor))} })
			}
		}
	}
}
