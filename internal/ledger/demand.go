package ledger

import (
	"cmp"
	"math"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger/quota"
	"github.com/docket-queue/docket/internal/ledger/requests"
)

// Demand returns what a Workload would be charged.
func (s *State) Demand(w *Workload) *requests.Demand {
	demand := s.demandOfSpec(w)
	if w.Replaced() != nil && demand.Problem == nil {
		return s.coveringReplaced(w, demand)
	}
	return demand
}

// coveringReplaced charges a replacement's pods no less than those of the running slice. It takes those
// over, and they keep their size when a claim template or a LimitRange is replaced by a smaller one.
func (s *State) coveringReplaced(w *Workload, demand *requests.Demand) *requests.Demand {
	old := w.Replaced()
	if !old.Charged() {
		return demand
	}
	for _, a := range old.Admission().PodSets {
		i := old.PodSet(a.Name)
		if i < 0 || i >= len(demand.PerPod) || old.PodsWithQuota(i) <= 0 {
			continue
		}
		for _, c := range a.Charges {
			held := min(quota.Prorate(max(c.Amount, 0), 1, a.Count), (math.MaxInt64-1)/int64(max(w.Count(i), 1)))
			if held <= requested(demand.PerPod[i], c.Resource) || s.flavorBeside(old.Admission().ClusterQueue, nil, c.Resource) == "" {
				continue
			}
			perPod := slices.DeleteFunc(slices.Clone(demand.PerPod[i]), func(q events.Quantity) bool { return q.Resource == c.Resource })
			perPod = append(perPod, events.Quantity{Resource: c.Resource, Value: held})
			slices.SortFunc(perPod, func(a, b events.Quantity) int { return cmp.Compare(a.Resource, b.Resource) })
			demand = &requests.Demand{PerPod: slices.Clone(demand.PerPod)}
			demand.PerPod[i] = perPod
		}
	}
	return demand
}

// demandOfSpec is computed once for all of a bucket.
func (s *State) demandOfSpec(w *Workload) *requests.Demand {
	bucket := w.Bucket
	if bucket == nil {
		return s.computeDemand(w)
	}
	if bucket.demand == nil || bucket.specVersion != s.SpecVersion {
		bucket.demand = s.computeDemand(w)
		bucket.specVersion = s.SpecVersion
	}
	return bucket.demand
}

func (s *State) computeDemand(w *Workload) *requests.Demand {
	return s.Requests.Demand(&s.Config, w.Namespace, w.Spec, w.Count)
}

// podDefaultsChanged follows a LimitRange or a RuntimeClass that was put or removed.
func (s *State) podDefaultsChanged(o *Object) {
	now := &events.Object{}
	if s.Objects[o.UID] != nil {
		now = o.Object
	}
	if o.Kind == events.KindLimitRange {
		s.Requests.SetLimitRange(o.Namespace, o.Name, now.LimitRange)
	} else {
		s.Requests.SetRuntimeClass(o.Name, now.RuntimeClass)
	}
	s.demandsChanged(o)
}

// demandsChanged follows an object that demands are computed from, or nil if any may have changed. Quota may no
// longer fit the pods to come, and Workloads that wait show their demands, even where their reason stays the same.
func (s *State) demandsChanged(cause *Object) {
	s.SpecVersion++
	bears := func(w *Workload) bool { return cause == nil || cause.Namespace == "" || w.Namespace == cause.Namespace }
	for _, cq := range s.ClusterQueues {
		for _, w := range cq.Running {
			if w.podsToCome() && bears(w) {
				s.markWorkload(w)
			}
		}
		for bucket := range cq.Buckets {
			if s.Changes != nil && bears(bucket.Head().Workload) {
				s.Changes.Buckets.add(bucket.Key)
			}
		}
	}
}

// podsToCome reports whether none of the pods of a Workload with quota has been created or let run.
// A pod that is queued by itself exists already, and no later default changes it.
func (w *Workload) podsToCome() bool {
	if podGroup := w.PodGroup(); podGroup != nil {
		return podGroup.FromParent && !w.Admitted().True
	}
	return !w.Admitted().True || (w.Job != nil && CleanlySuspended(w.Job.Job))
}

// DefaultsOutgrew reports whether a LimitRange, RuntimeClass or claim template has changed since the reservation, so that
// the pods to come would be refused or ask for more. Another manager may have charged by other rules,
// and a worker cluster has its own defaults.
func (s *State) DefaultsOutgrew(w *Workload) bool {
	if !w.KeepsQuota() || !w.podsToCome() || w.Adopted() || w.Remote() {
		return false
	}
	if !s.Requests.HasDefaults(w.Namespace, w.Spec) && (!s.Config.Devices.Watched() || !w.Spec.ClaimsDevices()) {
		return false
	}
	return s.outgrows(w, s.Demand(w))
}

// refused reports whether pods of a demand would be. They only wait for a
// template that is missing, and their size is looked at again once that is back.
func refused(demand *requests.Demand) bool {
	return demand.Problem != nil && !demand.Problem.Devices.Cause.Passing()
}

// outgrows reports whether pods of a demand would be refused, or ask for more than a Workload's quota.
func (s *State) outgrows(w *Workload, demand *requests.Demand) bool {
	if refused(demand) {
		return true
	}
	return slices.ContainsFunc(w.Admission().PodSets, func(a events.PodSetAssignment) bool {
		i := w.PodSet(a.Name)
		return i >= 0 && slices.ContainsFunc(demand.PerPod[i], func(q events.Quantity) bool { return s.undercharged(w, &a, q) })
	})
}

// undercharged reports whether a pod set's quota is too little for its pods to ask for an amount each.
func (s *State) undercharged(w *Workload, a *events.PodSetAssignment, perPod events.Quantity) bool {
	needed := perPod.Value * int64(min(a.Count, w.Count(w.PodSet(a.Name))))
	if i := slices.IndexFunc(a.Charges, func(c events.Charge) bool { return c.Resource == perPod.Resource }); i >= 0 {
		return a.Charges[i].Amount < needed
	}
	covers := func(g events.ResourceGroup) bool { return slices.Contains(g.Resources, perPod.Resource) }
	return needed > 0 && (!s.Config.IgnoreUncovered || slices.ContainsFunc(s.ClusterQueues[w.Admission().ClusterQueue].Spec.Groups, covers))
}
