package ledger

import (
	"cmp"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// A Meter sums over time what a ClusterQueue's admitted Workloads hold. It runs with or without a budget, and outlasts
// its queue, so that a new budget knows its period's past and no edit gives hours back. A log of format 1 has none.
//
// It only follows the queue's tally, at the end of each cycle in which that has changed.
type Meter struct {
	// Through is the meterTime until which the Slots have counted. Each Counter has run at its Rate since.
	Through  events.Time
	Counters []Counter

	// Reading is nil unless the queue has a budget.
	Reading *events.BudgetReading
	// UnreadSince is the meterTime from which hours were used that the Reading lacks, or 0.
	UnreadSince events.Time
	Trust       Trust
}

// Counter is a Meter's part for one resource, over all flavors.
type Counter struct {
	Resource string
	Rate     quota.Amount
	// GapRate is the Rate during a gap of the clock that is in doubt.
	GapRate quota.Amount
	Last    Slot
}

// Trust says whether a policy's status may know more than a Meter.
type Trust uint8

// The degrees.
const (
	MeterUnread Trust = iota // no budget has read it, so it may have begun in mid-period
	MeterRead
	MeterBehind // it has run on through a time of which the log knows nothing
)

// meters are by the names of their ClusterQueues.
type meters struct {
	present map[string]*Meter
	past    map[string]*PastSlots
	// moved are the queues whose tallies may have changed in this cycle.
	moved set[string]
}

func newMeters() meters {
	return meters{present: map[string]*Meter{}, past: map[string]*PastSlots{}, moved: set[string]{}}
}

// Meter returns a ClusterQueue's, or nil.
func (s *State) Meter(queue string) *Meter { return s.meters.present[queue] }

// editMeter returns a queue's Meter, which it may have to create, and notes that it changes.
func (s *State) editMeter(queue string) *Meter {
	if s.Changes != nil {
		s.Changes.Meters.add(queue)
	}
	if s.meters.present[queue] == nil {
		s.meters.present[queue] = &Meter{Through: s.meterTime(s.Now)}
	}
	return s.meters.present[queue]
}

func (s *State) editPast(queue string) *PastSlots {
	if s.Changes != nil {
		s.Changes.PastSlots.add(queue)
	}
	if s.meters.past[queue] == nil {
		s.meters.past[queue] = &PastSlots{}
	}
	return s.meters.past[queue]
}

// index returns that of a resource's Counter, or -1.
func (m *Meter) index(resource string) int {
	return slices.IndexFunc(m.Counters, func(c Counter) bool { return c.Resource == resource })
}

// counter is index, but adds a Counter that is missing.
func (m *Meter) counter(resource string) int {
	if i := m.index(resource); i >= 0 {
		return i
	}
	m.Counters = append(m.Counters, Counter{Resource: resource})
	return len(m.Counters) - 1
}

func (m *Meter) runs() bool {
	return slices.ContainsFunc(m.Counters, func(c Counter) bool { return c.Rate != quota.Amount{} || c.GapRate != quota.Amount{} })
}

// Rate returns how much of a resource the admitted Workloads of a queue hold. The queue may be nil.
func (cq *ClusterQueue) Rate(resource string) (sum quota.Amount) {
	if cq == nil {
		return sum
	}
	for fr, amount := range cq.InUse {
		if fr.Resource == resource {
			sum = sum.Add(amount)
		}
	}
	return sum
}

// markMeter notes that a queue's tally has changed.
func (s *State) markMeter(cq *ClusterQueue) {
	s.meters.moved.add(cq.Name)
	if cq.Policies.Budget.Spec != nil {
		s.markBudget(cq.Name)
	}
}

// followTallies ends a cycle.
func (s *State) followTallies() {
	if s.Format >= events.Format2 && s.Synced() && !s.Adopting() {
		s.beginMetering()
	}
	if s.Metering {
		for queue := range s.meters.moved {
			s.followTally(queue)
		}
	}
	clear(s.meters.moved)
}

func (s *State) followTally(queue string) {
	cq, m := s.ClusterQueues[queue], cmp.Or(s.Meter(queue), &Meter{})
	s.noteUnread(m, cq) // also at the same rate, since it may have been read between an end and an admission
	var added []string
	if cq != nil {
		for fr := range cq.InUse {
			if m.index(fr.Resource) < 0 {
				added = append(added, fr.Resource)
			}
		}
	}
	if added == nil && !slices.ContainsFunc(m.Counters, func(c Counter) bool { return c.Rate != cq.Rate(c.Resource) }) {
		return // so a restored state, in which every queue seems to have changed, stays as it is
	}
	m = s.countUntil(queue, s.Now)
	slices.Sort(added)
	for _, resource := range added {
		m.counter(resource)
	}
	for i := range m.Counters {
		m.Counters[i].Rate = cq.Rate(m.Counters[i].Resource)
	}
}

// countUntil enters in a queue's Slots what has run until a time.
func (s *State) countUntil(queue string, now events.Time) *Meter {
	m, end := s.editMeter(queue), s.meterDate(now)
	start := end.Add(-s.meterTime(now).Sub(m.Through))
	for i := range m.Counters {
		s.enter(queue, i, m.Counters[i].Rate, start, end)
	}
	m.Through = max(m.Through, s.meterTime(now))
	return m
}

// enter counts an amount as held from one date until another.
func (s *State) enter(queue string, counter int, rate quota.Amount, start, end events.Time) {
	for start = max(start, end.Add(-meterMemory)); start < end && rate != (quota.Amount{}); {
		next := min(quarterOf(start).Add(quarter), end)
		s.enterAt(queue, counter, rate.For(next.Sub(start)), start)
		start = next
	}
}

func (s *State) enterAt(queue string, counter int, used quota.Amount, date events.Time) {
	last, slot := &s.Meter(queue).Counters[counter].Last, Slot{Start: quarterOf(date), Used: used, Leapt: s.Leap != 0}
	switch {
	case last.Start == slot.Start && last.Leapt == slot.Leapt:
		slot.Used = slot.Used.Add(last.Used)
	case last.Used != quota.Amount{}:
		past := s.editPast(queue)
		for len(past.OfCounters) <= counter {
			past.OfCounters = append(past.OfCounters, nil)
		}
		slots := past.OfCounters[counter]
		slots = append(slots, *last)
		if len(slots)%mergeEvery == 0 {
			slots = merged(slots, s.meterDate(s.Now), slot.Leapt)
		}
		past.OfCounters[counter] = slots
	}
	*last = slot
}

// Used returns the unit-milliseconds of a resource that a queue has used by a time, between two dates
// at which periods begin. It is exact if the first is that of a period which has not ended.
func (s *State) Used(cq *ClusterQueue, resource string, start, end, now events.Time) (sum quota.Amount) {
	if !s.Metering {
		return s.heldSince(cq, resource, start, min(end, s.meterDate(now)))
	}
	m := s.Meter(cq.Name)
	if m == nil || m.index(resource) < 0 {
		return sum
	}
	i := m.index(resource)
	add := func(slot Slot) {
		if start <= slot.Start && slot.Start < end {
			sum = sum.Add(slot.Used)
		}
	}
	add(m.Counters[i].Last)
	if past := s.meters.past[cq.Name]; past != nil && i < len(past.OfCounters) {
		for _, slot := range past.OfCounters[i] {
			add(slot)
		}
	}
	date := s.meterDate(now)
	start = max(start, date.Add(-s.meterTime(now).Sub(m.Through)))
	return sum.Add(m.Counters[i].Rate.For(max(min(date, end).Sub(start), 0)))
}

// forgetIdleMeters drops those that no period could read anything from.
func (s *State) forgetIdleMeters() {
	for queue, m := range s.meters.present {
		if m.Reading == nil && !m.runs() && s.meterTime(s.Now).Sub(m.Through) > meterMemory {
			s.editMeter(queue)
			s.editPast(queue)
			delete(s.meters.present, queue)
			delete(s.meters.past, queue)
		}
	}
}

// MeterEntries returns copies of a queue's, for another state.
func (s *State) MeterEntries(queue string) (entries []Stored) {
	if m := s.Meter(queue); m != nil {
		c := *m
		c.Counters = slices.Clone(m.Counters)
		entries = append(entries, Stored{Key: EntryKey{Meter: queue}, Entry: Entry{Meter: &c}})
	}
	if past := s.meters.past[queue]; past != nil {
		c := &PastSlots{}
		for _, slots := range past.OfCounters {
			c.OfCounters = append(c.OfCounters, slices.Clone(slots))
		}
		entries = append(entries, Stored{Key: EntryKey{PastSlots: queue}, Entry: Entry{PastSlots: c}})
	}
	return entries
}

func (x *meters) restore(e Stored) {
	if e.Entry.Meter != nil {
		x.present[e.Key.Meter] = e.Entry.Meter
	}
	if e.Entry.PastSlots != nil {
		x.past[e.Key.PastSlots] = e.Entry.PastSlots
	}
}

// MeterFrom gives a new state, which has no queues yet, the hours that another has counted.
func (s *State) MeterFrom(other *State) {
	s.Metering = other.Metering
	for queue := range other.meters.present {
		for _, e := range other.MeterEntries(queue) {
			s.meters.restore(e)
		}
		m := s.Meter(queue)
		m.Reading, m.UnreadSince, m.Trust = nil, 0, MeterRead
		s.meters.moved.add(queue)
	}
}
