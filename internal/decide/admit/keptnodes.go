package admit

import (
	"slices"
	"sort"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide/preempt"
	"github.com/docket-queue/docket/internal/decide/topology"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/nodes"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// keepsOnNodes returns the keeps that have places, and a say in some needs that begin at a time, which is 0 for now.
func (t *taker) keepsOnNodes(start events.Time, needs []preempt.Need) (keeps []*keep) {
	for _, k := range t.keeps {
		hasSay := func(need preempt.Need) bool {
			if k.need(need.Account.FlavorResource) != nil {
				return slices.Contains(t.keepsFrom(start, need), k)
			}
			holder := t.holderAt(start, t.w, need) // it may borrow in another flavor that has the same nodes
			return holder == nil || holder.Contains(&k.keeper.Queue.ClusterQueue.Node)
		}
		if k.places != nil && (k.scope.Contains(&t.cq.Node) || slices.ContainsFunc(needs, hasSay)) {
			keeps = append(keeps, k)
		}
	}
	return keeps
}

// runsInto returns the keeps on nodes that the job does not end in time for.
func (t *taker) runsInto(needs []preempt.Need) []*keep {
	return slices.DeleteFunc(t.keepsOnNodes(0, needs), t.endsInTime)
}

func keptPlaces(keeps []*keep) []topology.Kept {
	kept := make([]topology.Kept, len(keeps))
	for i, k := range keeps {
		kept[i] = topology.Kept{Domains: k.places, From: k.from, Until: k.until}
	}
	return kept
}

// bookedPlaces returns the keeps of all bookings that have places, in any tree.
func (p *pass) bookedPlaces() []*keep {
	if p.otherPlaces == nil {
		p.otherPlaces = []*keep{}
		for _, w := range p.s.Booked() {
			if k := p.bookedKeep(w, nil); k != nil && k.places != nil {
				p.otherPlaces = append(p.otherPlaces, k)
			}
		}
	}
	return p.otherPlaces
}

// BookedPlaces returns the booked places that a Workload with quota does not end in time for.
func BookedPlaces(s *ledger.State, w *ledger.Workload) []topology.Kept {
	if !s.HasBookings() {
		return nil
	}
	p, end := &pass{s: s}, w.EndAfter(s.Now)
	if w.Admitted().True {
		end = w.End()
	}
	return keptPlaces(slices.DeleteFunc(p.bookedPlaces(), func(k *keep) bool { return end <= k.from }))
}

// placeAsIs is placeBesideKeeps for a job that has no victims.
func (a *assigner) placeAsIs(tasks []topology.Task, assignments topology.Assignments) (topology.Assignments, events.FlavorRejection) {
	return a.placeBesideKeeps(&a.kept, tasks, assignments, func(kept []topology.Kept) topology.Assignments {
		beside, _ := topology.Place(tasks, a.nodeView.Beside(a.s, 0, kept))
		return beside
	})
}

// placeFunc places a request's tasks beside some kept places, or returns nil.
type placeFunc func([]topology.Kept) topology.Assignments

// placeBesideKeeps takes the places that tasks get if nothing is kept, and returns places that delay
// no keep which binds the job. If there are none, the rejection names the first such keep.
// The job also keeps off the nodes of other bookings if it can.
func (a *assigner) placeBesideKeeps(
	t *taker,
	tasks []topology.Task,
	assignments topology.Assignments,
	place placeFunc,
) (topology.Assignments, events.FlavorRejection) {
	if len(t.keeps) == 0 && !a.s.HasBookings() {
		return assignments, events.FlavorRejection{}
	}
	binding := t.runsInto(a.needsSoFar())
	all := slices.Clone(binding)
	for _, k := range a.bookedPlaces() {
		listed := slices.ContainsFunc(binding, func(other *keep) bool { return other.keeper == k.keeper })
		if k.keeper != a.w && !listed && !t.endsInTime(k) {
			all = append(all, k)
		}
	}
	if len(all) > len(binding) {
		if avoiding := place(keptPlaces(all)); avoiding != nil {
			return avoiding, events.FlavorRejection{}
		}
	}
	if len(binding) == 0 {
		return assignments, events.FlavorRejection{}
	}
	if beside := place(keptPlaces(binding)); beside != nil {
		return beside, events.FlavorRejection{}
	}
	first := 0
	for first+1 < len(binding) && place(keptPlaces(binding[:first+1])) != nil {
		first++
	}
	task := &tasks[len(tasks)-1]
	rejection := events.FlavorRejection{
		Flavor: task.Tree.Flavor, Cause: events.RejectedNodesBooked, Name: task.Required(), Need: task.Pods(),
	}
	a.refusedBy(t, binding[first], &rejection)
	return nil, rejection
}

// overlapping returns the keeps that cover some of the time from a start to the job's end.
func (t *taker) overlapping(keeps []*keep, start events.Time) []topology.Kept {
	if start == quota.NoEnd {
		return nil
	}
	end := t.w.EndAfter(start)
	return keptPlaces(slices.DeleteFunc(slices.Clone(keeps), func(k *keep) bool { return k.until <= start || end <= k.from }))
}

// placeAt places tasks that are to start at a time, or returns nil.
func (t *taker) placeAt(start events.Time, tasks []topology.Task, keeps []*keep) topology.Assignments {
	s := t.p.s
	if start == quota.NoEnd {
		return topology.PlaceAfterFewest(s, tasks)
	}
	assignments, _ := topology.Place(tasks, topology.At(s, start).Beside(s, start, t.overlapping(keeps, start)))
	return assignments
}

// roomAt reports whether the places of the job's booking have room for it from a start on.
func (t *taker) roomAt(start events.Time, places []nodes.DomainAssignment, tasks []topology.Task, needs []preempt.Need) bool {
	s := t.p.s
	view := topology.AtOn(s, start, places)
	var gone []*ledger.Workload
	for _, v := range t.gone {
		if v.End() > start {
			view.Suppose(s, v.Workload, -1)
			gone = append(gone, v.Workload)
		}
	}
	view = view.Beside(s, start, t.overlapping(t.keepsOnNodes(start, needs), start), gone...)
	return topology.HasRoom(t.w, &t.w.Booking().Admission, places, tasks, view)
}

// firstRoom returns the first time after one, and up to another, at which the end of a holder or
// of a keep has made room for the job; or quota.NoEnd.
func (t *taker) firstRoom(after, last events.Time, holders []*ledger.Workload, room func(events.Time) bool) events.Time {
	keeps := slices.DeleteFunc(slices.Clone(t.keeps), func(k *keep) bool { return k.places == nil })
	var times []events.Time
	for _, w := range holders {
		times = append(times, w.End())
	}
	for _, k := range keeps {
		times = append(times, k.until)
	}
	times = slices.DeleteFunc(times, func(at events.Time) bool { return at <= after || at > last })
	slices.Sort(times)
	times = slices.Compact(times)
	// Waiting only adds room, for as long as the job runs into no further keep.
	runsInto := func(start events.Time) int {
		end := t.w.EndAfter(start)
		return sort.Search(len(keeps), func(i int) bool { return end <= keeps[i].from })
	}
	for len(times) > 0 {
		n := sort.Search(len(times), func(i int) bool { return runsInto(times[i]) > runsInto(times[0]) })
		fits := func(i int) bool { return room(times[i]) }
		if fits(n - 1) {
			return times[sort.Search(n-1, fits)]
		}
		times = times[n:]
	}
	return quota.NoEnd
}
