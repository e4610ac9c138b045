package admit

import (
	"iter"
	"maps"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// A QueuePolicy may cap what one user holds in a queue. No assignment passes the cap, so neither does a claim or a
// booking. A request that is over it even with its fewest pods is not tried, and blocks nobody. Victims count until they have
// stopped, so nobody is preempted to bring a user under the cap.

// overCap returns why the pod sets that are charged would pass a cap, or nil. With alone, the user is supposed to hold nothing else.
func (a *assigner) overCap(alone bool) (reason *events.Reason) {
	for _, limit := range a.cq.UserCaps() {
		whole, added := a.chargedOf(limit.Resource)
		most, cause := quota.AmountOf(limit.Value), events.WaitUserAtCap
		switch {
		case added == quota.Amount{}:
			continue
		case most.Less(whole):
			cause = events.WaitOverUserCap
		case alone || reason != nil || !most.Less(ledger.TakenByUser(a.w, a.cq, limit.Resource).Add(added)):
			continue
		}
		reason = &events.Reason{Cause: cause, ClusterQueue: a.cq.Name, Resource: limit.Resource, Limit: limit.Value}
		if cause == events.WaitOverUserCap {
			break
		}
	}
	return reason
}

// chargedOf sums the pod sets' charges for a resource, and what they add to the slice that a replacement takes over.
func (a *assigner) chargedOf(resource string) (whole, added quota.Amount) {
	for _, podSet := range a.podSets {
		for _, c := range podSet.Charges {
			if c.Resource == resource {
				c.Flavor = flavorIn(a.w.Beside(), podSet.Name, resource)
				whole, added = whole.Add(quota.AmountOf(c.Amount)), added.Add(quota.AmountOf(a.w.Added(podSet.Name, c)))
			}
		}
	}
	return whole, added
}

// flavorIn returns the flavor that an admission, which may be nil, gives a pod set for a resource.
func flavorIn(admission *events.Admission, podSet, resource string) string {
	if admission == nil {
		return ""
	}
	for _, a := range admission.PodSets {
		if i := slices.IndexFunc(a.Charges, func(c events.Charge) bool { return c.Resource == resource }); i >= 0 && a.Name == podSet {
			return a.Charges[i].Flavor
		}
	}
	return ""
}

// passesOwnBooking reports whether a Workload goes ahead of a booking of its own user's, which the cap may then no longer allow.
func passesOwnBooking(w *ledger.Workload) bool {
	return w.Bucket.User != nil && slices.ContainsFunc(w.Queue.ClusterQueue.Booked, func(booked *ledger.Workload) bool {
		return booked.Bucket.User == w.Bucket.User && booked.EffectivePriority() < w.EffectivePriority()
	})
}

// capAssigner returns an assigner that is charged for the fewest pods that a Workload takes, or nil if no cap can apply.
func capAssigner(s *ledger.State, w *ledger.Workload) *assigner {
	cq := w.Queue.ClusterQueue
	if !cq.CapsUsers() {
		return nil
	}
	a := &assigner{pass: &pass{s: s}, request: &ledger.Request{Workload: w}, w: w, cq: cq}
	a.findPartial()
	if a.partial >= 0 {
		a.count = w.Spec.PodSets[a.partial].Fewest()
	}
	if demand := s.Demand(w); demand.Problem != nil || a.charge(demand) != nil {
		return nil
	}
	return a
}

// OverCap returns why the cap on its user keeps a Workload waiting, or nil.
func OverCap(s *ledger.State, w *ledger.Workload) *events.Reason {
	if a := capAssigner(s, w); a != nil {
		return a.overCap(false)
	}
	return nil
}

// CapShortage is a cap that a Workload would pass.
type CapShortage struct {
	Resource          string
	Cap, Taken, Needs quota.Amount
}

// CapShortages returns all the caps that a waiting Workload would pass with its fewest pods.
func CapShortages(s *ledger.State, w *ledger.Workload) (short []CapShortage) {
	a := capAssigner(s, w)
	if a == nil {
		return nil
	}
	for _, limit := range a.cq.UserCaps() {
		c := CapShortage{Resource: limit.Resource, Cap: quota.AmountOf(limit.Value), Taken: ledger.TakenByUser(w, a.cq, limit.Resource)}
		_, c.Needs = a.chargedOf(limit.Resource)
		if c.Needs != (quota.Amount{}) && c.Cap.Less(c.Taken.Add(c.Needs)) {
			short = append(short, c)
		}
	}
	return short
}

// growsOverCap reports whether more quota for a running Workload would take its user past a cap.
func growsOverCap(w *ledger.Workload, cq *ledger.ClusterQueue, extra []quota.Use) bool {
	return slices.ContainsFunc(cq.UserCaps(), func(limit events.Quantity) bool {
		added := quota.SumOf(extra, limit.Resource)
		return (quota.Amount{}).Less(added) && quota.AmountOf(limit.Value).Less(ledger.TakenByUser(w, cq, limit.Resource).Add(added))
	})
}

// bucketsToTry yields a queue's buckets, but for those of the users who would only wait for their cap as before.
// So a pass costs a look at each user, however many sorts of job they have waiting.
func (p *pass) bucketsToTry(cq *ledger.ClusterQueue) iter.Seq[*ledger.Bucket] {
	if !cq.CapsUsers() || !cq.Active() || cq.Object.Aside != "" {
		return maps.Keys(cq.Buckets)
	}
	return func(yield func(*ledger.Bucket) bool) {
		for user := range cq.Users() {
			if len(user.Buckets) == 0 || p.stillAtCap(user) {
				continue
			}
			for bucket := range user.Buckets {
				if !yield(bucket) {
					return
				}
			}
		}
	}
}

// stillUnderCap reports whether the cap has no say in why a bucket fails. Whether a booking counts depends on the head.
func (p *pass) stillUnderCap(bucket *ledger.Bucket, f *failure) bool {
	user := bucket.User
	ofUser := func(booked *ledger.Workload) bool { return booked.Bucket.User == user }
	if f.userVersion == user.Version && !slices.ContainsFunc(bucket.Queue.ClusterQueue.Booked, ofUser) {
		return true
	}
	if OverCap(p.s, bucket.Head().Workload) != nil {
		return false
	}
	f.userVersion = user.Version
	return true
}

// capVersion is what the reasons of a user at the cap rest on.
type capVersion struct{ spec, user uint64 }

// stillAtCap reports whether each of a user's buckets waits for the cap, and has that reason recorded.
func (p *pass) stillAtCap(user *ledger.UserUsage) bool {
	now := capVersion{p.s.SpecVersion, user.Version}
	if p.cache.atCap[user] == now {
		return true
	}
	for bucket := range user.Buckets {
		if bucket.Key.Scheduling.Alone != 0 || !bucket.WaitsForCap() {
			return false
		}
	}
	for bucket := range user.Buckets {
		if !sameReason(inadmissible(p.s, bucket.Head().Workload), bucket.Wait) {
			return false
		}
	}
	if p.cache.atCap == nil {
		p.cache.atCap = map[*ledger.UserUsage]capVersion{}
	}
	p.cache.atCap[user] = now
	return true
}
