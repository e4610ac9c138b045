package preempt

import (
	"slices"
	"sort"

	"github.com/docket-queue/docket/internal/ledger"
)

// A victim that can shrink keeps the pods that the preemptor does not need (leaveMost). If a search would
// still stop somebody, a second one takes only pods that their jobs can spare (shrinkInstead).

// maxShrinks is for one preemptor, so that they fit in the cycle of its claim. Further victims are stopped.
const maxShrinks = 200

func (v Victim) stopsWork() bool {
	return v.Keeps == nil && harm(v.Workload) == running && !v.Scavenging()
}

// shrinkInstead returns a search that succeeds without stopping anyone, or nil. It takes from the
// queues that q has taken from, at no higher priorities.
func (q *search) shrinkInstead(found bool) *search {
	// A share may be too low without a whole victim, and high enough without a part of it.
	byShare := !found && q.State.Config.FairSharing != nil
	if q.State.Shrinkable == 0 || q.tracker != nil || (!byShare && !slices.ContainsFunc(q.victims, Victim.stopsWork)) {
		return nil
	}
	next := q.search(q.w, q.needs, nil)
	next.shrinksOnly = true
	if found {
		next.limits = map[*ledger.ClusterQueue]int64{}
		for _, v := range q.victims {
			cq, _ := v.Usage()
			if limit, known := next.limits[cq]; !v.Scavenging() && (!known || limit < v.EffectivePriority()) {
				next.limits[cq] = v.EffectivePriority()
			}
		}
	}
	if !next.find() || len(next.victims) > maxShrinks {
		return nil
	}
	return next
}

// mayTake is the further test of a candidate in a search that only shrinks.
func (q *search) mayTake(v *ledger.Workload) bool {
	if !q.shrinksOnly || harm(v) != running {
		return true
	}
	cq, _ := v.Usage()
	limit, known := q.limits[cq]
	return (q.limits == nil || (known && v.EffectivePriority() <= limit)) && fewestPods(v) != nil
}

// fewestPods returns the lowest counts that a Workload can shrink to, or nil if it has no pod to spare.
func fewestPods(v *ledger.Workload) []int32 {
	if !v.Shrinkable() {
		return nil
	}
	counts, spares := make([]int32, len(v.Spec.PodSets)), false
	for i := range counts {
		units, size := v.SpareUnits(i)
		counts[i], spares = v.PodsKept(i)-units*size, spares || units > 0
	}
	if !spares {
		return nil
	}
	return counts
}

// victim returns a candidate with the most that this search takes from it.
func (q *search) victim(v *ledger.Workload) Victim {
	if q.shrinksOnly && !v.Scavenging() {
		return Victim{Workload: v, Keeps: fewestPods(v)}
	}
	return Victim{Workload: v}
}

// leaveMost takes a victim that is removed from the view, and gives it back all the pods that are not needed, for
// one pod set after the other. If its minimum is too much to keep, it stays as it is.
func (q *search) leaveMost(v Victim, suffices func() bool) Victim {
	keeps := fewestPods(v.Workload)
	if keeps == nil || q.w.Charged() { // a delayed placement wants nodes, and has no claim
		return v
	}
	shrunk := Victim{Workload: v.Workload, Rule: v.Rule, Keeps: keeps}
	enough := func() bool {
		shrunk.RemoveFrom(&q.view)
		defer shrunk.restoreTo(&q.view)
		return suffices()
	}
	v.restoreTo(&q.view)
	if enough() {
		for i, fewest := range keeps {
			units, size := v.SpareUnits(i)
			more := sort.Search(int(units), func(n int) bool {
				keeps[i] = fewest + int32(n+1)*size
				return !enough()
			})
			keeps[i] = fewest + int32(more)*size
		}
		v = shrunk
	}
	v.RemoveFrom(&q.view)
	return v
}
