package ledger

import (
	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// A Meter takes its durations from a clock that is never set, and its dates from the API server's. So a wrong
// clock adds no hours. If the API server's is wrong too, the hours used meanwhile move back with it.

const (
	// leastLeap is more than any two clocks that count as right differ by.
	leastLeap = events.Minute
	// leapMemory is after how long a clock that has leapt is taken to be right.
	leapMemory = 7 * day
)

// doubtedGap is time that may not have passed.
func (h *Header) doubtedGap() events.Duration {
	if h.Doubted == 0 {
		return 0
	}
	return max(h.Gap, 0)
}

// meterTime is like Steady, but goes on after a gap that is in doubt.
func (h *Header) meterTime(now events.Time) events.Time { return now.Add(-h.Stepped - h.doubtedGap()) }

// meterDate is the time by the API server's clock, without such a gap.
func (h *Header) meterDate(now events.Time) events.Time {
	return now.Add(-material(h.Skew) - h.doubtedGap())
}

func (h *Header) dateOffset() events.Duration { return h.meterDate(0).Sub(h.meterTime(0)) }

// countBefore counts by the clock as it is before a correction. Of a gap, it counts what has proved real.
func (s *State) countBefore(c *events.Clock, now events.Time) {
	if !c.Compared {
		now = s.Now
	}
	for queue, m := range s.meters.present {
		if !m.runs() {
			continue
		}
		s.countUntil(queue, now)
		gap := max(s.doubtedGap()-c.Excess, 0)
		for i := range m.Counters {
			switch counter := &m.Counters[i]; {
			case c.Compared:
				s.enter(queue, i, counter.GapRate, s.meterDate(now), s.meterDate(now).Add(gap))
				counter.GapRate = quota.Amount{}
			case c.Gap != 0 && s.doubtedGap() == 0:
				counter.GapRate = counter.Rate
			}
		}
		if c.Compared {
			m.Through = m.Through.Add(gap)
		}
	}
}

// followDate comes after a correction of the clock.
func (s *State) followDate(before *Header, now events.Time) {
	defer s.markBudgets()
	leap := s.dateOffset() - before.dateOffset()
	if !s.Metering || max(leap, -leap) < leastLeap {
		return
	}
	s.editLeapt(func(slot *Slot) { slot.Start = quarterOf(slot.Start.Add(leap + quarter/2)) })
	s.Leap, s.LeaptAt = s.Leap+leap, s.meterTime(now)
	if max(s.Leap, -s.Leap) < leastLeap {
		s.endLeap()
	}
}

func (s *State) endLeap() {
	s.editLeapt(func(slot *Slot) { slot.Leapt = false })
	s.Leap, s.LeaptAt = 0, 0
}

func (s *State) editLeapt(edit func(*Slot)) {
	for queue, m := range s.meters.present {
		for i := range m.Counters {
			if m.Counters[i].Last.Leapt {
				edit(&s.editMeter(queue).Counters[i].Last)
			}
		}
	}
	for queue, past := range s.meters.past {
		for i, slots := range past.OfCounters {
			for j := range slots {
				if slots[j].Leapt {
					edit(&s.editPast(queue).OfCounters[i][j])
				}
			}
		}
	}
}

// tidyMeters acts in each day's first cycle, given the time of the cycle before.
func (s *State) tidyMeters(last events.Time) {
	if last/events.Time(day) == s.Now/events.Time(day) {
		return
	}
	s.forgetIdleMeters()
	if s.Leap != 0 && s.meterTime(s.Now).Sub(s.LeaptAt) > leapMemory {
		s.endLeap()
	}
}
