package sim

import (
	"cmp"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/test/sim/reference"
)

func oldestFirst(s *ledger.State, kind events.Kind) []*ledger.Object {
	all := s.All(kind, "")
	slices.SortFunc(all, func(a, b *ledger.Object) int {
		return cmp.Or(cmp.Compare(a.Created, b.Created), cmp.Compare(a.Arrival, b.Arrival))
	})
	return all
}

// addPolicies comes once the model has the trees.
func (m *model) addPolicies(s *ledger.State) {
	for _, o := range oldestFirst(s, events.KindQueuePolicy) {
		if o.QueuePolicy != nil {
			spec := *o.QueuePolicy
			spec.ClusterQueues = slices.DeleteFunc(
				slices.Clone(spec.ClusterQueues),
				func(name string) bool { return m.queues[name] == nil },
			)
			m.Policies = append(m.Policies, &reference.Policy{Name: o.Name, QueuePolicy: &spec})
		}
	}
	for _, o := range oldestFirst(s, events.KindReservation) {
		spec := o.Reservation
		if spec == nil {
			continue
		}
		r := &reference.Reservation{
			Name:    o.Name,
			Amounts: reference.Amounts{},
			Start:   s.FromCluster(spec.Start),
			End:     s.FromCluster(spec.End),
			Preempt: spec.Preempt,
		}
		if m.Flavors[spec.Flavor] != nil {
			r.Node = cmp.Or(m.queues[spec.ClusterQueue], m.cohorts[spec.Cohort])
		}
		for _, q := range spec.Resources {
			r.Amounts[reference.Pair{Flavor: spec.Flavor, Resource: q.Resource}] = q.Value
		}
		if m.verdicts == nil {
			m.verdicts = map[string]string{}
		}
		m.verdicts[o.Name] = m.Reserve(r)
	}
}

func (m *model) reservation(name string) *reference.Reservation {
	if i := slices.IndexFunc(m.Reservations, func(r *reference.Reservation) bool { return r.Name == name }); i >= 0 {
		return m.Reservations[i]
	}
	return nil
}

func seconds(n int32) events.Duration { return events.Duration(n) * events.Second }

// declared returns the limits that a Workload and its job have by their facts, and whether the job serves.
func declared(w *ledger.Workload) (limits reference.Limits, serves bool) {
	spec := w.Spec
	if job := w.Principal().Job; job != nil && job.Job.Spec != nil {
		spec = job.Job.Spec
	}
	return reference.Limits{Total: seconds(w.Spec.MaxSeconds), PerRun: seconds(spec.DeadlineSeconds)}, spec.Serving
}

func pastOf(w *ledger.Workload) reference.Past {
	past := reference.Past{Ran: seconds(w.RunSeconds())}
	if w.Status != nil && !w.Status.Limit.Deadline {
		past.ByDefault = seconds(w.Status.Limit.Seconds)
	}
	return past
}

// heldTo returns the limits of a Workload that has quota. checkGivenLimit sees to those that a policy gave it.
func heldTo(w *ledger.Workload) reference.Limits {
	limits, _ := declared(w)
	switch given := seconds(w.Status.Limit.Seconds); {
	case w.Status.Limit.Deadline:
		limits.PerRun = min(cmp.Or(limits.PerRun, given), given)
	case limits.Total == 0:
		limits.Total = given
	}
	return limits
}

// endOf returns when a Workload's quota or claim has to end, or 0.
func endOf(w *ledger.Workload) events.Time {
	if w = w.Principal(); !w.Admitted().True {
		return w.EndsBy()
	}
	if left := heldTo(w).Left(seconds(w.RunSeconds())); left != 0 {
		return w.Admitted().Since.Add(left)
	}
	return 0
}

func overMaxRunTime(s *ledger.State, w *ledger.Workload) bool {
	m := modelOf(s, false)
	limits, serves := declared(w)
	_, allowed := m.LimitsIn(m.works[w.ID].Queue, limits, serves, pastOf(w))
	return !allowed
}

// addTiming comes once a Workload has its queue. One that declares too long a limit leaves the line.
func (m *model) addTiming(s *ledger.State, w *ledger.Workload, work *reference.Work, promised bool) {
	if work.Queue == nil {
		return
	}
	var limits reference.Limits
	limits, work.Serves = declared(w)
	limits, allowed := m.LimitsIn(work.Queue, limits, work.Serves, pastOf(w))
	if !allowed && work.Replaces == nil {
		work.Queue.Waiting = slices.DeleteFunc(work.Queue.Waiting, func(other *reference.Work) bool { return other == work })
	}
	if w.Admission() != nil {
		limits = heldTo(w)
	}
	work.Sort = sortOf(w)
	work.Limit = limits.Left(seconds(w.RunSeconds()))
	work.Serves = work.Serves && work.Limit == 0
	if w.Admission() != nil || work.Replaces != nil || (promised && w.QuotaClaim() != nil) {
		work.End = endOf(w)
	}
	if w.Overdue() { // nothing counts on its stop
		work.End, work.Limit, work.Serves = 0, 0, true
	}
	if run := w.Principal(); w.KeepsQuota() {
		work.Began = run.ReservedAt()
		if run.Admitted().True {
			work.Began = run.Admitted().Since.Add(-run.Status.RanBefore)
		}
	}
	if p, _ := m.Nearest(work.Queue, reference.Backfill); p != nil {
		switch after := *cmp.Or(p.Backfill.BookAfter, new(72*events.Hour)); after {
		case 0:
			work.Due = 1
		default:
			work.Due = s.FromCluster(events.Time(work.Queued * 1000).Add(after + seconds(w.RunSeconds())))
			work.Aged = work.Due.Add(after/3 - after)
		}
	}
	if b := w.Booking(); b != nil {
		work.Booking = &reference.Booking{Request: usageOf(work, &b.Admission), Start: b.Start, Rank: b.Rank}
	}
}

func (m *model) due(w *reference.Work) bool { return w.Due != 0 && w.Due <= m.Now }

// mayKeepWithNoTime reports whether a Workload is aged, and enough run for its queue to be short.
func (m *model) mayKeepWithNoTime(w *reference.Work) bool {
	return m.aged(w) && len(w.Queue.Holders) >= 2
}

// mayAwaitBooking reports whether a Workload may be due beyond the bookings that a tree has room for.
func (m *model) mayAwaitBooking(w *reference.Work) bool {
	return m.due(w) && w.Booking == nil && len(w.Queue.Booked()) >= reference.MostBooked
}

// promisesAgainst returns all that may be kept from a Workload for others that wait, or more: their bookings, their
// provisional bookings, and what they will need once their victims have had their minimum run time.
func (m *model) promisesAgainst(w *reference.Work) (promises []reference.Promise) {
	queues := w.Queue.Root().Queues()
	busy := slices.ContainsFunc(queues, func(queue *reference.Node) bool { return len(queue.Holders) > 0 })
	for _, queue := range queues {
		for _, other := range queue.Waiting {
			if other == w || (other.Priority < w.Priority && !w.Scavenges) || len(m.Policies) == 0 {
				continue
			}
			if other.Booking != nil {
				promise := other.Promised()
				if promise.From <= m.Now { // it is late, and keeps its quota until it starts
					promise.From, promise.Until = 0, reference.Never
				}
				if m.sharesNodes { // its nodes may be any
					promise.Work, promise.Request = w, w.Everything()
				}
				promises = append(promises, promise)
			}
			if m.Backfills(queue) && (queue != w.Queue || !m.ahead(w, other)) && (w.Booking == nil || other.Priority > w.Priority) {
				from := m.Earliest(other, false)
				if from == m.Now || m.mayKeepWithNoTime(other) || (from == reference.Never && m.mayAwaitBooking(other)) {
					from = 0 // also what is past its limit is in its way
				}
				promise := reference.Promise{Work: other, Request: other.Anywhere(), From: from, Until: reference.Never}
				if m.mayAwaitBooking(other) { // all of its like count, wherever they stand
					promise.Request = other.Everything()
				}
				if from != reference.Never {
					promises = append(promises, promise)
				}
			}
			if busy && m.awaitsProtection(other) {
				promises = append(promises, reference.Promise{Work: other, Request: other.Anywhere(), Until: reference.Never})
			}
		}
	}
	return promises
}

// awaitsProtection reports whether a minimum run time may be all that keeps a Workload from preempting.
func (m *model) awaitsProtection(w *reference.Work) bool {
	protects := func(queue *reference.Node) bool {
		return slices.ContainsFunc(queue.Holders, func(v *reference.Work) bool { return m.Protected(v, w.Queue) })
	}
	return slices.ContainsFunc(w.Queue.Root().Queues(), protects) && m.Unprotected(w) != nil
}

// unpromised reports whether nothing can be kept from a Workload from a time on, so that the plain rules tell all.
func (m *model) unpromised(w *reference.Work) bool {
	return w.Booking == nil && len(m.ReservationsIn(w.Queue.Root())) == 0 && m.promisesAgainst(w) == nil
}

// timeless reports whether no rule of time but the minimum run time has a say in who goes first in a tree.
func (m *model) timeless(root *reference.Node) bool {
	return len(m.ReservationsIn(root)) == 0 && !slices.ContainsFunc(root.Queues(), func(queue *reference.Node) bool {
		return len(m.Policies) > 0 && (m.Backfills(queue) || slices.ContainsFunc(queue.Waiting, m.awaitsProtection))
	})
}

// surelyStarts returns how a Workload can get quota and break no promise, or nil if it may not be able to.
func (m *model) surelyStarts(w *reference.Work, preempt bool) *reference.Plan {
	if plan := m.Try(w, true); (w.Gated || w.Unborn) && plan != nil && plan.Victims != nil {
		return nil // it waits for its gate or its object, also if fewer pods or another flavor would need no victims
	}
	if m.unpromised(w) {
		return m.Try(w, preempt)
	}
	// More is assumed to be kept than is. That can steer an early pod set off the flavor that a later one needs.
	if m.Try(w, false) == nil || (len(w.PodSets) > 1 && len(w.Queue.Groups[0].Flavors) > 1) {
		return nil
	}
	return m.Beside(w, m.promisesAgainst(w))
}
