package ledger

import (
	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger/requests"
)

// Demand returns what a Workload would be charged. It is computed once for all of a bucket.
func (s *State) Demand(w *Workload) *requests.Demand {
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
	s.SpecVersion++
}
