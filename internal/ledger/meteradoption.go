package ledger

import (
	"cmp"
	"maps"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// A new log knows the hours of what still runs from its admissions, and those of all else from the policies' status.

// holding is an amount that has been held since a date.
type holding struct {
	since  events.Time
	amount quota.Amount
}

// holdings returns what a queue's admitted Workloads hold of each resource.
func (s *State) holdings(cq *ClusterQueue) map[string][]holding {
	all := map[string][]holding{}
	for _, w := range slices.Concat(cq.Running, cq.Stopping) {
		for _, u := range w.Uses() {
			if w.Admitted().True && u.Amount != (quota.Amount{}) {
				all[u.Resource] = append(all[u.Resource], holding{s.ToCluster(cmp.Or(w.Admitted().Since, s.Now)), u.Amount})
			}
		}
	}
	return all
}

// heldSince returns the unit-milliseconds that the Workloads which are admitted now have used between two dates.
func (s *State) heldSince(cq *ClusterQueue, resource string, start, end events.Time) (sum quota.Amount) {
	for _, h := range s.holdings(cq)[resource] {
		sum = sum.Add(h.amount.For(max(end.Sub(max(start, h.since)), 0)))
	}
	return sum
}

// beginMetering counts the work that was adopted, or that ran at format level 1, from its admission on.
func (s *State) beginMetering() {
	if s.Metering {
		return
	}
	s.Metering = true
	now := s.meterDate(s.Now)
	for queue, cq := range s.ClusterQueues {
		all := s.holdings(cq)
		for _, resource := range slices.Sorted(maps.Keys(all)) {
			held, counter := all[resource], s.editMeter(queue).counter(resource)
			slices.SortFunc(held, func(a, b holding) int { return cmp.Compare(a.since, b.since) })
			var rate quota.Amount
			var since events.Time
			for _, h := range held {
				s.enter(queue, counter, rate, max(since, now.Add(-meterMemory)), min(h.since, now))
				rate, since = rate.Add(h.amount), h.since
			}
			s.enter(queue, counter, rate, since, now)
			s.meters.moved.add(queue)
		}
	}
}

// doubtMeters is for a log that adopts its cluster again. What it last knew to run says nothing of the time since.
func (s *State) doubtMeters(cause events.Divergence) {
	if cause == events.ClusterRestored {
		return // it is the status that is behind
	}
	for queue := range s.meters.present {
		m := s.editMeter(queue)
		m.Trust = MeterBehind
		for i := range m.Counters {
			m.Counters[i].GapRate = quota.Amount{}
		}
	}
}

// ShownReading returns the reading that a queue's policy showed in its status, if that may know more than the log.
func (s *State) ShownReading(cq *ClusterQueue) *events.BudgetReading {
	policy := s.Named(events.KindQueuePolicy, "", cq.Policies.Budget.Policy)
	if m := s.Meter(cq.Name); policy == nil || policy.QueuePolicy == nil || (m != nil && m.Trust == MeterRead) {
		return nil
	}
	shown := policy.QueuePolicy.Readings
	if i := slices.IndexFunc(shown, func(r events.BudgetReading) bool { return r.ClusterQueue == cq.Name }); i >= 0 {
		return new(shown[i])
	}
	return nil
}

// adoptReading has a Meter agree with a reading, and with what has run since.
func (s *State) adoptReading(cq *ClusterQueue, r *events.BudgetReading) {
	m, now := s.editMeter(cq.Name), s.clusterNow()
	// The status does not say when its hours were used, so they are spread evenly.
	correct := func(resource string, want quota.Amount, start, until, end events.Time) {
		lacks := want.Sub(s.Used(cq, resource, start, end, s.Now))
		if m.Trust != MeterBehind {
			lacks = lacks.Positive()
		}
		counter, span := m.counter(resource), min(max(until.Sub(start), 1), meterMemory)
		s.enter(cq.Name, counter, lacks.Per(span), start, start.Add(span))
		s.enterAt(cq.Name, counter, lacks.Sub(lacks.Per(span).For(span)), start.Add(span-1))
	}
	for _, used := range r.Used {
		since := s.heldSince(cq, used.Resource, r.At, min(now, r.End))
		correct(used.Resource, quota.FromHours(used).Add(since), r.Start, r.At, r.End)
		if spec := cq.Policies.Budget.Spec; spec != nil && r.End <= now {
			start, end := PeriodAt(spec, now)
			start = max(start, r.End)
			correct(used.Resource, s.heldSince(cq, used.Resource, start, now), start, now, end)
		}
	}
}
