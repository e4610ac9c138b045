package ledger

import (
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// quotaCharge is what a Workload's reservation, or its claim, counts for at present.
type quotaCharge struct {
	chargeKey
	uses []quota.Use
}

type chargeKey struct {
	cq    *ClusterQueue // nil if it counts for nothing
	lq    *LocalQueue
	order victimRank

	admitted, ready bool
	draining        bool
	claimed         bool // a claim counts on its going
}

// Uses returns what the Workload counts for. A FlavorResource may appear once a pod set.
func (w *Workload) Uses() []quota.Use { return w.admissionCharge.uses }

// Usage returns the ClusterQueue and amounts of a Workload's claim, or else of
// its reservation.
func (w *Workload) Usage() (*ClusterQueue, []quota.Use) {
	h := w.charge()
	return h.cq, h.uses
}

// QuotaCharge is Usage in the form that a [quota.View] takes.
func (w *Workload) QuotaCharge() quota.Charge {
	h := w.charge()
	if h.cq == nil {
		return quota.Charge{}
	}
	return quota.Charge{Queue: &h.cq.Node, Uses: h.uses}
}

func (w *Workload) charge() *quotaCharge {
	if w.claimCharge.cq != nil {
		return &w.claimCharge
	}
	return &w.admissionCharge
}

// uses derives a Workload's usage from a reservation: the recorded charges,
// scaled down if fewer pods are needed than were admitted. It appends to uses.
func (w *Workload) uses(r *events.Admission, uses []quota.Use) []quota.Use {
	for _, a := range r.PodSets {
		needed := a.Count
		if i := w.PodSet(a.Name); i >= 0 {
			needed = min(needed, w.Count(i))
		}
		for _, c := range a.Charges {
			amount := quota.Prorate(max(c.Amount, 0), max(needed, 0), a.Count)
			uses = append(uses, quota.Use{FlavorResource: quota.FlavorResource{Flavor: c.Flavor, Resource: c.Resource}, Amount: quota.AmountOf(amount)})
		}
	}
	return uses
}

// charge makes the tallies and accounts agree with a Workload. Nothing else
// changes them, so quota cannot leak through a transition that forgets to give
// it back.
func (s *State) charge(w *Workload) {
	var held, claimed chargeKey
	var uses []quota.Use
	var buffer [8]quota.Use // spares an allocation if nothing has changed
	if w.Charged() {
		held = chargeKey{
			cq: s.clusterQueue(w.Admission.ClusterQueue), lq: w.Queue, order: victimRank{w.Priority, w.ReservedAt, w.ID},
			admitted: w.Admitted.True, ready: w.PodsReady.True, draining: w.Stopping(), claimed: w.ClaimedBy != 0,
		}
		uses = w.uses(w.Admission, buffer[:0])
	} else {
		w.ClaimedBy, w.ClaimRule = 0, ""
		if w.QuotaClaim != nil {
			claimed = chargeKey{cq: s.clusterQueue(w.QuotaClaim.Admission.ClusterQueue), order: victimRank{w.Priority, w.queuedSecond, w.ID}}
			uses = w.uses(&w.QuotaClaim.Admission, buffer[:0])
		}
	}
	blocked, old := s.Blocked(), w.charge()
	progress := held
	progress.admitted, progress.ready = old.admitted, old.ready
	if claimed == w.claimCharge.chargeKey && progress == w.admissionCharge.chargeKey && slices.Equal(uses, old.uses) {
		s.progress(old, held.admitted, held.ready)
	} else {
		left := old.cq
		s.count(w, -1)
		w.admissionCharge, w.claimCharge = quotaCharge{chargeKey: held}, quotaCharge{chargeKey: claimed}
		w.charge().uses = append([]quota.Use(nil), uses...)
		s.count(w, +1)
		if left != nil {
			s.pruneClusterQueue(left)
		}
	}
	if s.Blocked() != blocked {
		s.markQueues()
	}
}

// progress changes whether a charge is admitted and ready. Neither moves any
// quota, so no queue needs another look.
func (s *State) progress(h *quotaCharge, admitted, ready bool) {
	if h.admitted != admitted {
		h.admitted = admitted
		h.cq.CountAdmitted(h.uses, signOf(admitted))
		h.lq.CountAdmitted(h.uses, signOf(admitted))
		s.markUsage(h)
	}
	if h.ready != ready {
		h.ready = ready
		s.Unready -= signOf(ready)
	}
}

func signOf(rises bool) int {
	if rises {
		return +1
	}
	return -1
}

func (s *State) count(w *Workload, sign int) {
	h := w.charge()
	cq := h.cq
	if cq == nil {
		return
	}
	cq.book(w, sign)
	s.UsageVersion++
	s.markQueue(cq)
	switch {
	case h == &w.claimCharge:
		cq.Claimants = enlist(cq.Claimants, w, sign)
		return
	case h.draining:
		cq.Draining = enlist(cq.Draining, w, sign)
	default:
		cq.enlistRunning(w, sign)
	}
	if !h.ready {
		s.Unready += sign
	}
	cq.CountReserved(h.uses, sign)
	h.lq.CountReserved(h.uses, sign)
	if h.admitted {
		cq.CountAdmitted(h.uses, sign)
		h.lq.CountAdmitted(h.uses, sign)
	}
	s.markShares(&cq.Node)
	s.markUsage(h)
}

func (s *State) markUsage(h *quotaCharge) {
	s.markCounts(h.lq)
	if s.Changes != nil {
		s.Changes.ClusterQueues.add(h.cq.Name)
	}
	if s.Listener != nil && s.Config.UsageDecay != nil && h.lq.Object != nil {
		s.Listener.LocalQueueChanged(h.lq.Object)
	}
}

// book enters a Workload's charge in the queue's accounts, or takes it out.
func (cq *ClusterQueue) book(w *Workload, sign int) {
	h := w.charge()
	if h == &w.admissionCharge {
		cq.Book(quota.Current, h.uses, sign)
	}
	if !h.claimed {
		cq.Book(quota.AfterPreemptions, h.uses, sign)
	}
}
