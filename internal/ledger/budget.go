package ledger

import (
	"errors"
	"math/big"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// Budget is how a ClusterQueue stands with its budget at one time. Its times are the API server's.
type Budget struct {
	Section[events.BudgetPolicy]
	Start, End, At events.Time
	Resources      []BudgetResource
}

// BudgetResource is the part of a Budget for one resource.
type BudgetResource struct {
	Resource string
	// Limit and Used are in unit-milliseconds.
	Limit, Used quota.Amount
	Rate        quota.Amount
	// RunsOut is when it will be spent at this Rate. It is 0 if it is spent, or lasts until the period's end.
	RunsOut events.Time
}

// Spent reports whether no hours are left.
func (r BudgetResource) Spent() bool { return !r.Used.Less(r.Limit) }

// Left is in unit-milliseconds.
func (r BudgetResource) Left() quota.Amount { return r.Limit.Sub(r.Used).Positive() }

// Budget returns how a queue stands at a time, if nothing changes until then. It is nil if the queue, which may be nil, has no budget.
func (s *State) Budget(cq *ClusterQueue, now events.Time) *Budget {
	if cq == nil || cq.Object == nil || cq.Policies.Budget.Spec == nil {
		return nil
	}
	now = max(now, s.Now)
	b := &Budget{Section: cq.Policies.Budget, At: s.ToCluster(now)}
	if last := s.Reading(cq.Name); last != nil && s.doubtedGap() > 0 { // no period ends by a leap that is in doubt
		b.At = max(s.meterDate(now), last.At)
	}
	b.Start, b.End = PeriodAt(b.Spec, b.At)
	for _, hours := range b.Spec.Hours {
		r := BudgetResource{Resource: hours.Resource, Limit: quota.FromHours(hours), Rate: cq.Rate(hours.Resource)}
		r.Used = s.Used(cq, r.Resource, b.Start, b.End, now).Positive()
		if !r.Spent() && r.Left().Less(r.Rate.For(b.End.Sub(b.At))) {
			r.RunsOut = b.At.Add(events.Duration(quota.Ceil(new(big.Rat).SetFrac(r.Left().Big(), r.Rate.Big()))))
		}
		b.Resources = append(b.Resources, r)
	}
	return b
}

// Reading returns the last one of a queue's budget, or nil.
func (s *State) Reading(queue string) *events.BudgetReading {
	if m := s.Meter(queue); m != nil {
		return m.Reading
	}
	return nil
}

// UnreadFor returns for how long a queue has been using hours that its last reading lacks.
func (s *State) UnreadFor(m *Meter) events.Duration {
	if m.UnreadSince == 0 {
		return 0
	}
	return s.meterTime(s.Now).Sub(m.UnreadSince)
}

// IdleFor returns for how long, at least, a queue with a reading has held none of its resources.
func (s *State) IdleFor(m *Meter) events.Duration {
	for _, q := range m.Reading.Used {
		if i := m.index(q.Resource); i >= 0 && m.Counters[i].Rate != (quota.Amount{}) {
			return 0
		}
	}
	return s.meterTime(s.Now).Sub(m.Through)
}

func (s *State) noteUnread(m *Meter, cq *ClusterQueue) {
	runs := func(q events.Quantity) bool { return cq.Rate(q.Resource) != quota.Amount{} }
	if m.Reading != nil && m.UnreadSince == 0 && slices.ContainsFunc(m.Reading.Used, runs) {
		s.editMeter(cq.Name).UnreadSince = s.meterTime(s.Now)
	}
}

// spentIn returns a reading, which may be nil, if it has some resource spent.
func spentIn(r *events.BudgetReading) *events.BudgetReading {
	if r == nil || r.Spent == nil {
		return nil
	}
	return r
}

// SameEffect reports whether two readings, which may be nil, hold up the same work in the same way.
func SameEffect(a, b *events.BudgetReading) bool {
	if a, b = spentIn(a), spentIn(b); a == nil || b == nil {
		return a == b
	}
	return slices.Equal(a.Spent, b.Spent) && a.Scavenge == b.Scavenge && a.End == b.End
}

func (s *State) readBudget(d *events.BudgetReading) error {
	cq := s.ClusterQueues[d.ClusterQueue]
	if d.ClusterQueue == "" || (cq == nil && d.End != 0) {
		return errors.New("there is no ClusterQueue to read a budget of")
	}
	s.beginMetering()
	m := s.editMeter(d.ClusterQueue)
	before := m.Reading
	m.Reading, m.UnreadSince = nil, 0
	switch {
	case d.End == 0:
	case d.Adopted:
		s.adoptReading(cq, d)
	default:
		m.Reading = d
	}
	m.Trust = MeterRead
	s.noteUnread(m, cq)
	s.markBudget(d.ClusterQueue)
	if cq == nil {
		return nil
	}
	if policy := s.Named(events.KindQueuePolicy, "", cq.Policies.Budget.Policy); policy != nil {
		s.markObject(policy)
	}
	cq.spent = spentIn(m.Reading)
	if before == nil || !SameEffect(before, m.Reading) {
		s.SpecVersion++
		s.markQueue(cq)
		s.followSpent(cq, !d.Adopted)
	}
	return nil
}

func (s *State) markBudget(queue string) {
	if s.Listener != nil {
		s.Listener.BudgetChanged(queue)
	}
}

// markBudgets marks the queues that have a budget, or have had one until now.
func (s *State) markBudgets() {
	for name, cq := range s.ClusterQueues {
		if cq.Policies.Budget.Spec != nil {
			s.markBudget(name)
		}
	}
	for name, m := range s.meters.present {
		if m.Reading != nil {
			s.markBudget(name)
		}
	}
}
