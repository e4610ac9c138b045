package admit

import (
	"slices"

	"github.com/docket-queue/docket/internal/decide/preempt"
	"github.com/docket-queue/docket/internal/decide/topology"
	"github.com/docket-queue/docket/internal/ledger"
)

// FitCache remembers why buckets did not fit, so that they are not tried again
// until that has changed. It only saves work. The zero value is empty.
type FitCache struct {
	failures map[*ledger.Bucket]*failure
	bare     map[*ledger.Bucket]*bareWatches
	atCap    map[*ledger.UserUsage]capVersion
	// indexes are good while specVersion is the state's.
	indexes     map[*ledger.ClusterQueue]*stuckIndex
	specVersion uint64
}

// Forget must be called when a bucket's recorded reason changes, and when the bucket is gone.
func (c *FitCache) Forget(bucket *ledger.Bucket) {
	delete(c.failures, bucket)
	delete(c.bare, bucket)
	if x := c.indexes[bucket.Queue.ClusterQueue]; x != nil && x.buckets[bucket] != nil {
		x.loosen(x.buckets[bucket])
	}
	delete(c.atCap, bucket.User)
}

// set notes what a bucket's recorded reason rests on, or with nil that this is not known.
func (c *FitCache) set(bucket *ledger.Bucket, f *failure) {
	if f == nil {
		delete(c.failures, bucket)
		return
	}
	if c.failures == nil {
		c.failures = map[*ledger.Bucket]*failure{}
	}
	c.failures[bucket] = f
}

// failure is what a reason to wait rests on. The reason holds while specVersion is
// the state's and each probe and placement gives the same answer.
type failure struct {
	specVersion uint64
	probes      []preempt.Probe
	// passed means that some flavor had the quota for a pod set, so a keep could change the reason.
	passed bool
	// placements are the topology placements that found no room.
	placements []*topology.Watch
	// Unless usageVersion is 0, the placements fail even without all whom this
	// priority may preempt, for as long as usageVersion is the state's.
	usageVersion uint64
	priority     int64
	// userVersion is the last at which the bucket was under the cap on its user, or 0.
	userVersion uint64
}

// failure returns what the assigner's failure rests on, or nil if that cannot be told.
func (a *assigner) failure() *failure {
	if a.uncacheable || len(a.held.list) > 0 || (a.cq.Strict() && a.unplaced == nil) {
		return nil
	}
	f := &failure{specVersion: a.s.SpecVersion, probes: a.probes, passed: a.passed}
	var view topology.View
	if a.unplaced != nil && (holdsBack(a.cq) || !a.finder.NoCandidates(a.w)) {
		lacksQuota := slices.ContainsFunc(a.probes, func(p preempt.Probe) bool { return p.Shortage != "" })
		if holdsBack(a.cq) || lacksQuota || a.finder.HasScavengers(a.cq) {
			return nil
		}
		f.usageVersion = a.s.UsageVersion
		f.priority = a.w.EffectivePriority()
		view = preempt.NodesWithoutCandidates(a.s, a.w)
	}
	for _, task := range a.unplaced {
		watch := topology.NewWatch(task, view)
		if watch == nil {
			return nil
		}
		f.placements = append(f.placements, watch)
	}
	return f
}

// stillFails reports whether trying a bucket's head would only give the recorded reason. staysStuck must heed all that it does.
func (p *pass) stillFails(bucket *ledger.Bucket) bool {
	f, w := p.cache.failures[bucket], bucket.Head().Workload
	if f == nil || f.specVersion != p.s.SpecVersion || len(p.held.list) > 0 || w.QuotaClaim() != nil {
		return false
	}
	if bucket.User != nil && !p.stillUnderCap(bucket, f) {
		return false
	}
	if f.passed && w.Booking() != nil && len(w.Spec.PodSets) > 1 {
		return false // its booking may be an assignment that the search misses
	}
	if f.passed && len(p.keeps) > 0 && p.touchesKeep(w, f.probes) {
		return false
	}
	for _, probe := range f.probes {
		if shortage(&p.current, &p.afterPreemptions, probe.Account, probe.Amount) != probe.Shortage {
			return false
		}
	}
	switch {
	case f.placements == nil:
		return p.finder.NoVictimsHelp(w, f.probes)
	case f.usageVersion == 0:
		if !p.finder.NoCandidates(w) {
			return false
		}
	case f.usageVersion != p.s.UsageVersion || f.priority != w.EffectivePriority():
		return false // a view without some Workloads is of no use once they may have moved
	}
	return !slices.ContainsFunc(f.placements, func(watch *topology.Watch) bool { return !watch.StillFails() })
}
