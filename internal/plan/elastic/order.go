package elastic

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"

	batchv1 "k8s.io/api/batch/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/plan/reconcile"
	"github.com/docket-queue/docket/internal/plan/topology"
)

// A patch that lifts a gate may land at any time until its pod's resourceVersion changes, and any actuator may
// have sent it. So a pod is chosen only if the quota also covers every gated pod of a lower version. A pod that
// is made or changed later has a higher one. Whoever chooses that has seen this pod, and has left it its quota.
//
// An order by name or by creation time would not do, since a later pod can come first in those.
// Where another order matters, the pods that are in the way get a new version first.

// watchRetry is how soon a chain is looked at again if a reply is ahead of the watch, whose event will be no news.
const watchRetry = 50 * events.Millisecond

// fill chooses pods until a pod set has as many as its quota. It returns a key that keeps some gated, or "".
func (u *Ungater) fill(wl *reconcile.Workload, name string, ps *podSet) (conflict string) {
	ps.inTheWay = nil
	room := quotaOf(wl, name) - len(ps.ungated)
	if len(ps.chosen) > room {
		maps.Copy(ps.waiting, ps.chosen)
		clear(ps.chosen)
	}
	if len(ps.chosen) >= room {
		return ""
	}
	var next, others []*pod
	add := additionFor(wl, name)
	for _, p := range slices.SortedFunc(maps.Keys(ps.waiting), preference(wl, name)) {
		if topology.AwaitsDomain(wl.Desired, name, p.object()) {
			continue // no actuator ungates this version
		}
		if len(ps.chosen)+len(next) == room || u.tooLarge(wl, name, p) {
			others = append(others, p)
		} else if key := clash(p.object(), add); key != "" {
			others, conflict = append(others, p), max(conflict, key)
		} else {
			next = append(next, p)
		}
	}
	limit := uint64(math.MaxUint64)
	if len(others) > 0 {
		limit = slices.MinFunc(others, byVersion).Version()
	}
	for _, p := range next {
		if p.Version() < limit && u.watchHasReached(p.chain, p.object().ResourceVersion) {
			delete(ps.waiting, p)
			ps.chosen[p], u.due = true, append(u.due, p.UID())
		}
	}
	if len(next) > 0 {
		u.makeWay(ps, slices.MaxFunc(next, byVersion).Version(), limit, others)
	}
	return conflict
}

// makeWay picks the next of the other pods to get a new version. They go one at a time, in the
// order of preference. Their versions are then in that order, and later choices cost no such write.
func (u *Ungater) makeWay(ps *podSet, newest, oldestOther uint64, others []*pod) {
	if newest < oldestOther {
		return
	}
	for _, p := range others {
		if p.Version() < newest {
			ps.inTheWay, u.due = p, append(u.due, p.UID())
			return
		}
		newest = p.Version()
	}
}

// preference orders gated pods by their right to a place, then by index, and else by how long they have waited.
func preference(wl *reconcile.Workload, podSet string) func(a, b *pod) int {
	byPlace := topology.PlaceOrder(wl, podSet)
	return func(a, b *pod) int {
		return cmp.Or(byPlace(a.object(), b.object()), cmp.Compare(a.index(), b.index()), byVersion(a, b))
	}
}

func byVersion(a, b *pod) int { return cmp.Compare(a.Version(), b.Version()) }

// index is 0 unless the pod is an Indexed Job's.
func (p *pod) index() (index int) {
	if text := p.object().Labels[batchv1.JobCompletionIndexAnnotation]; text != "" {
		index, _ = strconv.Atoi(text)
	}
	return index
}

// watchHasReached reports whether the cache has all pods up to a resourceVersion. If not, the chain is looked at again soon.
func (u *Ungater) watchHasReached(c *chain, version string) bool {
	reached := u.Cache.Reached(apiwrite.KindJobPod, version)
	if !reached {
		u.Wake(c.job, u.Now.Add(watchRetry))
	}
	return reached
}

// bump gives a gated pod a new resourceVersion.
func bump(p *pod, prefix string) *apiwrite.Write {
	write := topology.Bump(p.Object, prefix)
	write.Class, write.Purpose = apiwrite.ClassStart, apiwrite.ForElasticGate
	write.Goal, write.Doing = "bump "+p.object().ResourceVersion, "annotate a pod that waits for quota"
	return write
}
