package sim

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1alpha1"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/test/sim/cluster"
	"github.com/docket-queue/docket/test/sim/reference"
)

// checkStaysOut wants a Workload to get reserved quota only if it is its queue's, or if its limit ends in time.
func (a *audit) checkStaysOut(m *model, w *ledger.Workload, request reference.Amounts) {
	work := m.works[w.ID]
	first := m.RunsInto(work.Queue, request, reference.Never)
	delete(a.gaps, w.ID)
	switch {
	case first != nil && first.Start < work.EndAfter(m.Now):
		a.fail("%s gets %v until %d, which Reservation %s keeps from %d", w.Name, request, work.EndAfter(m.Now), first.Name, first.Start)
	case first != nil:
		a.seen["fill the gap before a Reservation"]++
		a.gaps[w.ID] = *first
	}
	for _, r := range m.Reservations {
		for pair := range r.Amounts {
			beyond := request[pair] > 0 && work.Queue.Used(pair)+request[pair] > work.Queue.Quota(pair)
			if r.Node == work.Queue && r.Holds(m.Now) && beyond {
				a.seen["use a Reservation beyond the nominal quota"]++
			}
		}
	}
}

// checkGap wants a Workload that has waited for its checks to still end in time. One on a worker may have started before.
func (a *audit) checkGap(w *ledger.Workload) {
	before, inGap := a.gaps[w.ID]
	if !inGap || w.Remote() {
		return
	}
	m := modelOf(a.fold.State, true)
	work := m.works[w.ID]
	work.Remove()
	if work.Replaces == nil {
		work.End = 0
	}
	if r := m.RunsInto(work.Queue, work.Usage, work.EndAfter(m.Now)); r != nil && r.Name == before.Name && r.Start == before.Start &&
		w.EndsBy() != 0 {
		a.fail("%s starts too late to end before Reservation %s", w.Name, r.Name)
	}
}

// checkEvictionForReservation wants a Reservation to preempt only if it says so, and no sooner or more than it needs.
func (a *audit) checkEvictionForReservation(w *ledger.Workload, name string) {
	m := modelOf(a.fold.State, true)
	r, v := m.reservation(name), m.works[w.ID]
	if r == nil || !r.Preempt || !r.Holds(m.Now) || r.Node.Root() != v.Queue.Root() {
		a.fail("%s is preempted for Reservation %s, which may not do that now", w.Name, name)
	}
	for pair := range r.Amounts {
		if v.Usage[pair] > 0 && r.Node.Shortfall(pair) > 0 {
			return
		}
	}
	a.fail("%s is preempted for Reservation %s, which lacks nothing that it has", w.Name, name)
}

// checkWayIsCleared wants nothing to run on in the way of Reservations that preempt, unless it is protected or has notice.
// The model must be of the usage after preemptions, and is of no use afterwards.
func (w *world) checkWayIsCleared(s *ledger.State, m *model) {
	var holders []*reference.Work
	for _, wl := range s.Workloads {
		if work := m.works[wl.ID]; wl.Charged() && (!wl.KeepsQuota() || wl.UnderNotice() || (work.End != 0 && work.End <= m.Now)) {
			work.Remove()
		} else if wl.KeepsQuota() && wl.ClaimedBy() == 0 {
			holders = append(holders, work)
		}
	}
	slices.SortFunc(holders, func(a, b *reference.Work) int { return int(a.ID) - int(b.ID) })
	for _, r := range m.Reservations {
		lenient := func(other *reference.Reservation) bool { return !other.Preempt && other.Holds(m.Now) }
		if !r.Holds(m.Now) || slices.ContainsFunc(m.ReservationsIn(r.Node.Root()), lenient) {
			continue
		}
		w.seen["keep the way of a Reservation clear"]++
		protected := func(v *reference.Work) bool {
			return slices.ContainsFunc(m.ReservationsIn(r.Node.Root()), func(other *reference.Reservation) bool {
				return m.Protected(v, v.Queue) || m.Protected(v, reference.Common(v.Queue.Parent, other.Node))
			})
		}
		for _, v := range holders {
			if v.Queue.Root() == r.Node.Root() && !protected(v) && r.Lacks(v) {
				w.fail("Workload %d runs on in the way of Reservation %s", v.ID, r.Name)
			}
		}
	}
}

func (w *world) checkReservationStatus(s *ledger.State) {
	m := w.idleModel(s, false)
	for _, o := range cluster.List[*v1alpha1.Reservation](w.api, events.KindReservation) {
		if cyclic(s, o.Spec.Cohort) || inCycle(s, o.Spec.ClusterQueue) {
			continue // its tree admits nothing
		}
		r, reason, phase := m.reservation(o.Name), m.verdicts[o.Name], ""
		switch {
		case w.log.level < events.Format2:
			reason = "FormatLevelTooLow"
		case reason == "":
			reason = "InvalidSpec"
		case r != nil && r.Holds(m.Now):
			phase = "Started"
		case r != nil:
			phase = "Upcoming"
		case reason == "Ended":
			phase = reason
		}
		w.seen["a Reservation is "+reason]++
		active := meta.FindStatusCondition(o.Status.Conditions, api.ConditionActive)
		if active == nil || active.Reason != reason || (active.Status == "True") != (r != nil) || o.Status.Phase != phase {
			w.fail("Reservation %s shows %+v, but a recount gives %s and the phase %q", o.Name, o.Status, reason, phase)
		}
		if r == nil && len(o.Status.Shortfall) > 0 {
			w.fail("Reservation %s is not in force, and shows a shortfall", o.Name)
		}
		if r != nil {
			w.checkShortfall(s, o)
		}
	}
}

func inCycle(s *ledger.State, queue string) bool {
	o := s.Named(events.KindClusterQueue, "", queue)
	return o != nil && cyclic(s, o.ClusterQueue.Cohort)
}

// checkShortfall is exact for a Reservation that shares its time with no other.
func (w *world) checkShortfall(s *ledger.State, o *v1alpha1.Reservation) {
	m := w.idleModel(s, false)
	if !m.reservation(o.Name).Holds(m.Now) {
		m = w.idleModel(s, true)
	}
	r := m.reservation(o.Name)
	shares := slices.ContainsFunc(m.ReservationsIn(r.Node.Root()), func(other *reference.Reservation) bool {
		return other != r && other.Holds(max(r.Start, m.Now))
	})
	for pair := range r.Amounts {
		quantity := o.Status.Shortfall[corev1.ResourceName(pair.Resource)]
		shown, want := quantity.Value(), m.ShortfallAtStart(r, pair)
		if pair.Resource == string(corev1.ResourceCPU) {
			shown = quantity.MilliValue()
		}
		if want > 0 {
			w.seen["show a shortfall"]++
		}
		if shown > want || (shown < want && !shares) {
			w.fail("Reservation %s shows a shortfall of %d %s, but a recount gives %d", o.Name, shown, pair.Resource, want)
		}
	}
}
