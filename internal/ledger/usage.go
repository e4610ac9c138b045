package ledger

import (
	"cmp"
	"slices"

	"github.com/docket-queue/docket/events"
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

// holding is what a Workload's reservation, or its claim, counts for at present.
type holding struct {
	standing
	uses []Use
}

type standing struct {
	cq    *ClusterQueue // nil if it counts for nothing
	lq    *LocalQueue
	order victimRank

	admitted, ready bool
	draining        bool
	claimed         bool // a claim counts on its going
}

func (h *holding) equal(other *holding) bool {
	return h.standing == other.standing && slices.Equal(h.uses, other.uses)
}

// Uses returns what the Workload counts for. A pair may appear once a pod set.
func (w *Workload) Uses() []Use { return w.holding.uses }

// Stake returns the ClusterQueue and amounts of a Workload's claim, or else of
// its reservation.
func (w *Workload) Stake() (*ClusterQueue, []Use) {
	h := w.stake()
	return h.cq, h.uses
}

func (w *Workload) stake() *holding {
	if w.claiming.cq != nil {
		return &w.claiming
	}
	return &w.holding
}

// uses derives a Workload's usage from a reservation: the recorded charges,
// scaled down if fewer pods are needed than were admitted.
func (w *Workload) uses(r *events.Reserve) []Use {
	var uses []Use
	for _, a := range r.PodSets {
		needed := a.Count
		if i := w.PodSet(a.Name); i >= 0 {
			needed = min(needed, w.Count(i))
		}
		uses = slices.Grow(uses, len(a.Charges))
		for _, c := range a.Charges {
			amount := share(max(c.Amount, 0), max(needed, 0), a.Count)
			uses = append(uses, Use{Pair{c.Flavor, c.Resource}, AmountOf(amount)})
		}
	}
	return uses
}

// charge makes the tallies and accounts agree with a Workload. Nothing else
// changes them, so quota cannot leak through a transition that forgets to give
// it back.
func (s *State) charge(w *Workload) {
	var held, claimed holding
	if w.Charged() {
		held = holding{standing{
			cq: s.clusterQueue(w.Reservation.ClusterQueue), lq: w.Queue, order: victimRank{w.Priority, w.ReservedAt, w.ID},
			admitted: w.Admitted.True, ready: w.PodsReady.True, draining: w.Draining(), claimed: w.ClaimedBy != 0,
		}, w.uses(w.Reservation)}
	} else {
		w.ClaimedBy, w.ClaimRule = 0, ""
	}
	if w.Claim != nil {
		claimed = holding{standing{
			cq: s.clusterQueue(w.Claim.Reserve.ClusterQueue), order: victimRank{w.Priority, w.rank.second, w.ID},
		}, w.uses(&w.Claim.Reserve)}
	}
	if held.equal(&w.holding) && claimed.equal(&w.claiming) {
		return
	}
	blocked, left := s.Blocked(), w.stake().cq
	s.count(w, -1)
	w.holding, w.claiming = held, claimed
	s.count(w, +1)
	if left != nil {
		s.pruneClusterQueue(left)
	}
	if s.Blocked() != blocked {
		s.touchQueues()
	}
}

func (s *State) count(w *Workload, sign int) {
	h := w.stake()
	cq := h.cq
	if cq == nil {
		return
	}
	cq.book(w, sign)
	s.touchQueue(cq)
	switch {
	case h == &w.claiming:
		cq.Claimants = enlist(cq.Claimants, w, sign)
		return
	case h.draining:
		cq.Draining = enlist(cq.Draining, w, sign)
	default:
		cq.Running = enlist(cq.Running, w, sign)
	}
	if !h.ready {
		s.Unready += sign
	}
	cq.count(h, sign)
	h.lq.count(h, sign)
	s.touchCounts(h.lq)
	s.touchShares(&cq.Node)
	if s.Todo != nil && s.Config.UsageDecay != nil && h.lq.Object != nil {
		s.Todo.LocalQueues.Add(h.lq.Object.Arrival, h.lq.Object)
	}
}

// book enters a Workload's stake in the queue's accounts, or takes it out.
func (cq *ClusterQueue) book(w *Workload, sign int) {
	h := w.stake()
	for _, u := range h.uses {
		account, amount := cq.account(u.Pair), u.Amount
		if sign < 0 {
			amount = amount.Negated()
		}
		if h == &w.holding {
			account.add(Present, amount)
		}
		if !h.claimed {
			account.add(Promised, amount)
		}
	}
}

func (t *Tally) count(h *holding, sign int) {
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
		amount := u.Amount
		if sign < 0 {
			amount = amount.Negated()
		}
		if total := totals[u.Pair].Add(amount); total == (Amount{}) {
			delete(totals, u.Pair)
		} else {
			totals[u.Pair] = total
		}
	}
	return totals
}

type victimRank struct {
	priority int32
	since    events.Time
	id       events.WorkloadID
}

// VictimOrder compares Workloads that hold or claim quota: the lowest priority
// first, then whoever has the least run time to lose.
func VictimOrder(a, b *Workload) int {
	x, y := &a.stake().order, &b.stake().order
	if x.priority != y.priority {
		return cmp.Compare(x.priority, y.priority)
	}
	return cmp.Or(cmp.Compare(y.since, x.since), cmp.Compare(y.id, x.id))
}

// enlist keeps the lists sorted as they change, so that a search for victims
// costs what it finds and not what runs.
func enlist(list []*Workload, w *Workload, sign int) []*Workload {
	at, _ := slices.BinarySearchFunc(list, w, VictimOrder)
	if sign < 0 {
		return slices.Delete(list, at, at+1)
	}
	return slices.Insert(list, at, w)
}
