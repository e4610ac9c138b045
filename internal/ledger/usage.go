package ledger

import (
	"slices"
)

// Pair is a resource in a flavor: what quota is counted in.
type Pair struct {
	Flavor, Resource string
}

// Use is an amount of one pair.
type Use struct {
	Pair
	Amount Amount
}

// Tally is what a queue's Workloads hold. Admitted ones are counted in both.
type Tally struct {
	Reserving, Admitted int
	Reserved, InUse     map[Pair]Amount
}

// holding is what a Workload counts for at present.
type holding struct {
	cq       *ClusterQueue
	lq       *LocalQueue
	admitted bool
	uses     []Use
}

// Uses returns what the Workload counts for. A pair may appear once a pod set.
func (w *Workload) Uses() []Use { return w.holding.uses }

// uses derives a Workload's usage from its reservation: the recorded charges,
// scaled down if fewer pods are needed than were admitted.
func (w *Workload) uses() []Use {
	var uses []Use
	for _, a := range w.Reservation.PodSets {
		needed := a.Count
		if i := w.PodSet(a.Name); i >= 0 {
			needed = min(needed, w.Count(i))
		}
		for _, c := range a.Charges {
			amount := share(max(c.Amount, 0), max(needed, 0), a.Count)
			uses = append(uses, Use{Pair{c.Flavor, c.Resource}, AmountOf(amount)})
		}
	}
	return uses
}

// charge makes the queues' tallies agree with a Workload. Nothing else changes
// them, so quota cannot leak through a transition that forgets to give it back.
func (s *State) charge(w *Workload) {
	var next holding
	if w.Charged() {
		next = holding{s.clusterQueue(w.Reservation.ClusterQueue), w.Queue, w.Admitted.True, w.uses()}
	}
	last := w.holding
	if next.cq == last.cq && next.lq == last.lq && next.admitted == last.admitted && slices.Equal(next.uses, last.uses) {
		return
	}
	w.holding = next
	if last.cq != nil {
		delete(last.cq.Holders, w)
		s.count(last, -1)
	}
	if next.cq != nil {
		next.cq.Holders.add(w)
		s.count(next, +1)
	}
	if last.cq != nil {
		s.pruneClusterQueue(last.cq)
	}
}

func (s *State) count(h holding, sign int) {
	h.cq.count(h, sign)
	h.lq.count(h, sign)
	s.touchQueue(h.cq)
	s.touchCounts(h.lq)
}

func (t *Tally) count(h holding, sign int) {
	t.Reserving += sign
	t.Reserved = addUses(t.Reserved, h.uses, sign)
	if h.admitted {
		t.Admitted += sign
		t.InUse = addUses(t.InUse, h.uses, sign)
	}
}

func addUses(totals map[Pair]Amount, uses []Use, sign int) map[Pair]Amount {
	if totals == nil {
		totals = map[Pair]Amount{}
	}
	for _, u := range uses {
		total := totals[u.Pair].Add(u.Amount)
		if sign < 0 {
			total = totals[u.Pair].Sub(u.Amount)
		}
		if totals[u.Pair] = total; total == (Amount{}) {
			delete(totals, u.Pair)
		}
	}
	return totals
}
