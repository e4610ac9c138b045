package ledger

import (
	"slices"

	"github.com/docket-queue/docket/events"
)

// FlavorResource is a resource in a flavor: what quota is counted in.
type FlavorResource struct {
	Flavor, Resource string
}

// Use is an amount of one pair.
type Use struct {
	FlavorResource
	Amount Amount
}

// Tally is what a queue's Workloads hold. Admitted ones are counted in both.
type Tally struct {
	Reserving, Admitted int
	Reserved, InUse     map[FlavorResource]Amount
}

// quotaCharge is what a Workload's reservation, or its claim, counts for at present.
type quotaCharge struct {
	chargeKey
	uses []Use
}

type chargeKey struct {
	cq    *ClusterQueue // nil if it counts for nothing
	lq    *LocalQueue
	order victimRank

	admitted, ready bool
	draining        bool
	claimed         bool // a claim counts on its going
}

// Uses returns what the Workload counts for. A pair may appear once a pod set.
func (w *Workload) Uses() []Use { return w.admissionCharge.uses }

// Usage returns the ClusterQueue and amounts of a Workload's claim, or else of
// its reservation.
func (w *Workload) Usage() (*ClusterQueue, []Use) {
	h := w.charge()
	return h.cq, h.uses
}

func (w *Workload) charge() *quotaCharge {
	if w.claimCharge.cq != nil {
		return &w.claimCharge
	}
	return &w.admissionCharge
}

// uses derives a Workload's usage from a reservation: the recorded charges,
// scaled down if fewer pods are needed than were admitted. It appends to uses.
func (w *Workload) uses(r *events.Admission, uses []Use) []Use {
	for _, a := range r.PodSets {
		needed := a.Count
		if i := w.PodSet(a.Name); i >= 0 {
			needed = min(needed, w.Count(i))
		}
		for _, c := range a.Charges {
			amount := share(max(c.Amount, 0), max(needed, 0), a.Count)
			uses = append(uses, Use{FlavorResource{c.Flavor, c.Resource}, AmountOf(amount)})
		}
	}
	return uses
}

// charge makes the tallies and accounts agree with a Workload. Nothing else
// changes them, so quota cannot leak through a transition that forgets to give
// it back.
func (s *State) charge(w *Workload) {
	var held, claimed chargeKey
	var uses []Use
	var buffer [8]Use // spares an allocation if nothing has changed
	if w.Charged() {
		held = chargeKey{
			cq: s.clusterQueue(w.Admission.ClusterQueue), lq: w.Queue, order: victimRank{w.Priority, w.ReservedAt, w.ID},
			admitted: w.Admitted.True, ready: w.PodsReady.True, draining: w.Draining(), claimed: w.ClaimedBy != 0,
		}
		uses = w.uses(w.Admission, buffer[:0])
	} else {
		w.ClaimedBy, w.ClaimRule = 0, ""
		if w.QuotaClaim != nil {
			claimed = chargeKey{cq: s.clusterQueue(w.QuotaClaim.Admission.ClusterQueue), order: victimRank{w.Priority, w.rank.second, w.ID}}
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
		w.charge().uses = append([]Use(nil), uses...)
		s.count(w, +1)
		if left != nil {
			s.pruneClusterQueue(left)
		}
	}
	if s.Blocked() != blocked {
		s.markQueues()
	}
}

// progress changes whether a holding is admitted and ready. Neither moves any
// quota, so no queue needs another look.
func (s *State) progress(h *quotaCharge, admitted, ready bool) {
	if h.admitted != admitted {
		h.admitted = admitted
		h.cq.admit(h, signOf(admitted))
		h.lq.admit(h, signOf(admitted))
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
	cq.count(h, sign)
	h.lq.count(h, sign)
	s.markShares(&cq.QuotaNode)
	s.markUsage(h)
}

func (s *State) markUsage(h *quotaCharge) {
	s.markCounts(h.lq)
	if s.Changes != nil {
		s.Changes.ClusterQueues.add(h.cq.Name)
	}
	if s.Dirty != nil && s.Config.UsageDecay != nil && h.lq.Object != nil {
		s.Dirty.LocalQueues.Add(h.lq.Object.Arrival, h.lq.Object)
	}
}

// book enters a Workload's stake in the queue's accounts, or takes it out.
func (cq *ClusterQueue) book(w *Workload, sign int) {
	h := w.charge()
	for _, u := range h.uses {
		account, amount := cq.account(u.FlavorResource), u.Amount
		if sign < 0 {
			amount = amount.Negated()
		}
		if h == &w.admissionCharge {
			account.add(Current, amount)
		}
		if !h.claimed {
			account.add(AfterPreemptions, amount)
		}
	}
}

func (t *Tally) count(h *quotaCharge, sign int) {
	t.Reserving += sign
	t.Reserved = addUses(t.Reserved, h.uses, sign)
	if h.admitted {
		t.admit(h, sign)
	}
}

func (t *Tally) admit(h *quotaCharge, sign int) {
	t.Admitted += sign
	t.InUse = addUses(t.InUse, h.uses, sign)
}

func addUses(totals map[FlavorResource]Amount, uses []Use, sign int) map[FlavorResource]Amount {
	if totals == nil {
		totals = map[FlavorResource]Amount{}
	}
	for _, u := range uses {
		amount := u.Amount
		if sign < 0 {
			amount = amount.Negated()
		}
		if total := totals[u.FlavorResource].Add(amount); total == (Amount{}) {
			delete(totals, u.FlavorResource)
		} else {
			totals[u.FlavorResource] = total
		}
	}
	return totals
}
