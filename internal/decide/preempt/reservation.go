package preempt

import (
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// leftToRun reports whether only a Reservation would entitle the preemptor to another queue's Workload. That evicts
// nobody unless it says so, and then by itself.
func (c *candidates) leftToRun(v *ledger.Workload) bool {
	if c.q.reservedAt == 0 || c.theirs == nil || !v.KeepsQuota() || v.RunningSince() > c.q.reservedAt {
		return false
	}
	return c.q.State.Config.FairSharing != nil || v.EffectivePriority() > c.q.maxPriorityWhileBorrowing()
}

// entitlingReservation returns when the last Reservation was made without which a request would have to borrow, or 0.
func (q *search) entitlingReservation() (made events.Time) {
	for _, r := range q.State.ReservationsIn(q.cq.Root) {
		beyondNominal := func(n Need) bool {
			after := q.view.Used(n.Account).Add(n.Amount)
			return r.In(n.Account.FlavorResource) != nil && n.Account.Quota.Less(after) && n.Account.Quota.Less(q.view.Own(n.Account))
		}
		if r.Node == &q.cq.Node && r.Phase == ledger.ReservationActive && slices.ContainsFunc(q.needs, beyondNominal) {
			made = max(made, r.Made.Add(events.Second)) // that is in whole seconds
		}
	}
	return made
}

// ForReservation chooses the victims that make up a Reservation's shortfall, or as much of it as is not protected. The view
// is of the time at which they are to be gone, and is left without them. Those that it lacks already are in gone.
//
// It keeps to those that are under notice. Among them, and then among the others, it takes first from queues that borrow.
// Scavengers come before all those others.
func (f *Finder) ForReservation(r *ledger.Reservation, view *quota.View, gone map[*ledger.Workload]bool) (victims []*ledger.Workload) {
	s := f.State
	short := func() []quota.Amount {
		amounts := make([]quota.Amount, len(r.Quota))
		for i, kept := range r.Quota {
			amounts[i] = s.ShortOf(r, kept, view)
		}
		return amounts
	}
	lacking, nothing := short(), make([]quota.Amount, len(r.Quota))
	if slices.Equal(lacking, nothing) {
		return nil
	}
	borrows := func(v *ledger.Workload) bool {
		cq, _ := v.Usage()
		return slices.ContainsFunc(r.Quota, func(kept quota.Reserved) bool { return view.Borrows(cq.Account(kept.Account.FlavorResource)) })
	}
	all := holdersIn(r, view, gone)
	taken := map[*ledger.Workload]bool{}
	for _, comesNow := range []func(*ledger.Workload) bool{
		func(v *ledger.Workload) bool { return v.UnderNotice() && borrows(v) },
		(*ledger.Workload).UnderNotice,
		(*ledger.Workload).Scavenging,
		borrows,
		func(*ledger.Workload) bool { return true },
	} {
		for _, v := range all {
			if slices.Equal(lacking, nothing) {
				break
			}
			cq, _ := v.Usage()
			if taken[v] || !comesNow(v) || f.protected(v, s.PreemptionForReservation(cq, borrows(v), r)) {
				continue
			}
			// One may help only beside others, so those that do not are spared afterwards.
			view.Remove(v.QuotaCharge())
			taken[v], victims, lacking = true, append(victims, v), short()
		}
	}
	for _, v := range slices.Backward(victims) {
		view.Restore(v.QuotaCharge())
		if taken[v] = !slices.Equal(short(), lacking); taken[v] {
			view.Remove(v.QuotaCharge())
		}
	}
	return slices.DeleteFunc(victims, func(v *ledger.Workload) bool { return !taken[v] })
}

// holdersIn returns those who hold some of a Reservation's resources at a view's time, in the order of their choice.
func holdersIn(r *ledger.Reservation, view *quota.View, gone map[*ledger.Workload]bool) (all []*ledger.Workload) {
	var sought []quota.FlavorResource
	for _, kept := range r.Quota {
		sought = append(sought, kept.Account.FlavorResource)
	}
	for cq := range ledger.QueuesIn(r.Node.Root) {
		for _, v := range cq.Running {
			if !gone[v] && v.ClaimedBy() == 0 && v.Aside() == "" && v.End() > view.At && holdsAny(v, sought) {
				all = append(all, v)
			}
		}
	}
	slices.SortFunc(all, ledger.VictimOrder)
	return all
}
