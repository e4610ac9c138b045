package ledger

import (
	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// GrowthHeldByCap returns why the cap on its user keeps a running job at its size, or nil.
func (s *State) GrowthHeldByCap(w *Workload) (reason *events.Reason) {
	cq := s.growing[w]
	if cq == nil {
		return nil
	}
	growth := s.Growth(w)
	if growth == nil || w.HasQuotaFor(growth) {
		return nil
	}
	for _, limit := range cq.UserCaps() {
		var added quota.Amount
		for i, perPod := range s.Demand(w).PerPod {
			pods := max(growth.Needed[i]-w.chargedCount(i), 0)
			added = added.Add(quota.AmountOf(requested(perPod, limit.Resource)).Times(int64(pods)))
		}
		most := quota.AmountOf(limit.Value)
		if added == (quota.Amount{}) || !cq.Covers(limit.Resource) || !most.Less(TakenByUser(w, cq, limit.Resource).Add(added)) {
			continue
		}
		reason = &events.Reason{Cause: events.WaitUserAtCap, ClusterQueue: cq.Name, Resource: limit.Resource, Limit: limit.Value}
		if most.Less(quota.SumOf(w.Uses(), limit.Resource).Add(added)) {
			reason.Cause = events.WaitOverUserCap
			break
		}
	}
	return reason
}

// indexGrowth lists a Workload whose job is to grow under a cap. Its user's other work decides that, so markQueue marks it.
func (s *State) indexGrowth(w *Workload) {
	if last := s.growing[w]; last != nil {
		delete(last.growing, w)
		delete(s.growing, w)
	}
	cq := w.Status.admissionCharge.cq
	if cq == nil || !cq.CapsUsers() || w.WaitingGrowth() == nil {
		return
	}
	if s.growing == nil {
		s.growing = map[*Workload]*ClusterQueue{}
	}
	if cq.growing == nil {
		cq.growing = set[*Workload]{}
	}
	s.growing[w] = cq
	cq.growing.add(w)
}
