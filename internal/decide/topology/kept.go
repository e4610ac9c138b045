package topology

import (
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/nodes"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// Kept is places that are kept for a waiting Workload, for some time.
type Kept struct {
	Domains     []nodes.DomainAssignment
	From, Until events.Time
}

func endsBy(w *ledger.Workload, t events.Time) bool { return w.ClaimedBy() == 0 && w.End() <= t }

// At returns the room that there will be at a time, once all whose limits end by then have gone.
func At(s *ledger.State, t events.Time) View { return without(s, t, s.TopologyAssigned()) }

func without(s *ledger.State, t events.Time, holders []*ledger.Workload) View {
	view := View{Scope: AfterPreemptions}
	for i, w := range holders {
		if endsBy(w, t) {
			if view.supposed == nil {
				view.supposed = make(map[*nodes.LeafUsage]nodes.Vector, len(holders)-i)
			}
			view.Suppose(s, w, -1)
		}
	}
	if s.Noticed > 0 {
		view.supposeNoticed(s, t, holders)
	}
	return view
}

// supposeNoticed has the victims under notice count until their limits, as they may be spared. The usage after preemptions
// has their claimants in their place, who never run beside them. So each leaf counts whichever is more.
func (v *View) supposeNoticed(s *ledger.State, t events.Time, holders []*ledger.Workload) {
	var meanwhile View
	claimants := map[*ledger.Workload]bool{}
	for _, w := range holders {
		by := s.Workloads[w.ClaimedBy()]
		if by == nil || !w.UnderNotice() || w.End() <= t {
			continue
		}
		if len(claimants) == 0 {
			meanwhile = v.fork()
		}
		meanwhile.Suppose(s, w, +1)
		if !claimants[by] && !endsBy(by, t) {
			meanwhile.Suppose(s, by, -1)
		}
		claimants[by] = true
	}
	for leaf, used := range meanwhile.supposed {
		meanwhile.supposed[leaf] = fuller(used, v.supposed[leaf])
	}
	for domain, times := range meanwhile.supposedTimes {
		meanwhile.supposedTimes[domain] = max(times, v.supposedTimes[domain])
	}
	if len(claimants) > 0 {
		v.supposed, v.supposedTimes = meanwhile.supposed, meanwhile.supposedTimes
	}
}

// AtOn is At for a view that is asked only about the leaves of some domains.
func AtOn(s *ledger.State, t events.Time, domains []nodes.DomainAssignment) View {
	return without(s, t, Holders(s, domains))
}

// Holders returns the Workloads that have places on the leaves of some domains, in no order.
func Holders(s *ledger.State, domains []nodes.DomainAssignment) []*ledger.Workload {
	holders := make([]*ledger.Workload, 0, len(domains))
	seen := make(map[events.WorkloadID]bool, len(domains))
	for _, d := range domains {
		for id := range d.Workloads {
			if !seen[id] {
				holders = append(holders, s.Workloads[id])
				seen[id] = true
			}
		}
	}
	return holders
}

// Beside returns the view for pods that start at its time, which is 0 for now, and that
// run on while some places are kept. A leaf counts as it is at its fullest from then on.
// The Workloads that are gone are victims, whom the view does not count.
func (v View) Beside(s *ledger.State, start events.Time, kept []Kept, gone ...*ledger.Workload) View {
	if len(kept) == 0 {
		return v
	}
	v = v.fork()
	if v.supposed == nil {
		v.supposed = map[*nodes.LeafUsage]nodes.Vector{}
	}
	for _, k := range kept {
		at := max(k.From, start)
		then := AtOn(s, at, k.Domains)
		for _, w := range gone {
			if !endsBy(w, at) {
				then.Suppose(s, w, -1)
			}
		}
		pooled := map[*nodes.LeafUsage][]keptPods{}
		for _, other := range kept {
			if other.From <= at && at < other.Until {
				then.supposeDomains(s, other.Domains, +1)
				addPooled(pooled, s, other.Domains)
			}
		}
		for _, d := range k.Domains {
			v.supposed[d.LeafUsage] = fuller(v.supposed[d.LeafUsage], then.supposed[d.LeafUsage])
			if pods := pooled[d.LeafUsage]; pods != nil {
				v.keepInPool(d.LeafUsage, keptPool{&then, pods})
			}
		}
	}
	return v
}

// withFallbacks returns the views in which a Workload that has its quota looks for places, the best first.
func (v View) withFallbacks(s *ledger.State, booked []Kept) []View {
	lastResort := v
	lastResort.Ignores = TerminatingStrays
	if len(booked) == 0 {
		return []View{v, lastResort}
	}
	return []View{v.Beside(s, 0, booked), v, lastResort}
}

func fuller(a, b nodes.Vector) nodes.Vector {
	most := make(nodes.Vector, max(len(a), len(b)))
	for slot := range most {
		most[slot] = max(a.At(slot), b.At(slot))
	}
	return most
}

// ShareLeaf reports whether two lists of domains have a leaf in common.
func ShareLeaf(a, b []nodes.DomainAssignment) bool {
	if len(a) == 0 || len(b) == 0 {
		return false
	}
	leaves := make(map[*nodes.LeafUsage]bool, len(a))
	for _, d := range a {
		leaves[d.LeafUsage] = true
	}
	return slices.ContainsFunc(b, func(d nodes.DomainAssignment) bool { return leaves[d.LeafUsage] })
}

// PlaceAfterFewest places tasks that need room which work with no limit holds. It takes the
// domain in which the fewest have to end, if the tasks ask for one. It returns nil if only serving work could make room.
func PlaceAfterFewest(s *ledger.State, tasks []Task) Assignments {
	if FirstWithoutRoom(tasks, At(s, quota.NoEnd)) != nil {
		return nil
	}
	tracker := NewFitTracker(s, tasks, nil)
	var endless []*ledger.Workload
	for _, w := range slices.SortedFunc(slices.Values(s.TopologyAssigned()), ledger.VictimOrder) {
		if endsBy(w, quota.NoEnd-1) {
			tracker.Remove(w)
		} else if endsBy(w, quota.NoEnd) {
			endless = append(endless, w)
		}
	}
	gone := map[*ledger.Workload]bool{}
	for _, w := range slices.Concat(tracker.VictimsInOneDomain(endless), endless) {
		if tracker.Fits() {
			break
		}
		if !gone[w] {
			tracker.Remove(w)
			gone[w] = true
		}
	}
	return tracker.Place()
}

// PlaceBeside is Place for pods that run on while some places are kept. It returns nil if they do not fit then.
func (ft *FitTracker) PlaceBeside(kept []Kept) Assignments {
	assignments, _ := Place(ft.tasks, ft.view.Beside(ft.s, 0, kept, ft.gone...))
	return assignments
}

// HasRoom reports whether the places of an admission are still on usable nodes that suit it, and fit in a view that lacks them.
func HasRoom(w *ledger.Workload, admission *events.Admission, domains []nodes.DomainAssignment, tasks []Task, view View) bool {
	return placesHold(w, admission, domains, tasks, view.fork(), false)
}
