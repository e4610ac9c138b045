package ledger

import (
	"math"
	"slices"

	"github.com/docket-queue/docket/events"
)

// ClockSlack is how far two clocks may differ before one counts as wrong. It
// allows for a Date header's whole seconds, and for a slow answer.
const ClockSlack = 15 * events.Second

// Steady is Now as a clock that was never set would show it. It does not fall,
// and adding Stepped gives the time by the present clock.
func (h *Header) Steady() events.Time {
	if h.Doubted != 0 && h.Gap > 0 {
		return h.Doubted.Add(-h.Stepped)
	}
	return h.Now.Add(-h.Stepped)
}

// SteadyAt returns what Steady will be in the next cycle.
func (h *Header) SteadyAt(next *events.Cycle) events.Time {
	after := *h
	if next.Clock != nil {
		after.setClock(next.Clock)
	}
	after.Now = max(after.Now, next.Now)
	return after.Steady()
}

// FromCluster converts a time that was read from an object.
func (h *Header) FromCluster(t events.Time) events.Time { return moved(t, material(h.Skew)) }

func material(skew events.Duration) events.Duration {
	if max(skew, -skew) <= ClockSlack {
		return 0
	}
	return skew
}

// moved leaves 0, which means never, as it is.
func moved(t events.Time, by events.Duration) events.Time {
	if t == 0 {
		return 0
	}
	return max(t.Add(by), 1)
}

func (s *State) watermark(v *events.Watermark) {
	if s.Format > events.Format1 {
		s.LastWatermark = *v
	}
	if s.Doubted == 0 {
		s.Watermark = max(s.Watermark, v.Time)
	}
}

func (h *Header) setClock(c *events.Clock) {
	h.Watermark = 0 // ingest is asked again
	// A gap that is still in doubt stays so when the next clock goes back, or nothing would take it out of the times before it.
	if c.Doubt && (h.Gap <= 0 || c.Gap >= 0) {
		h.Doubted, h.Gap = max(h.Now, 1), max(h.Gap, 0)+c.Gap
	}
	if c.Step != 0 {
		if h.Doubted == 0 { // the API server's clock may have been set too
			h.Doubted = max(h.Now, 1)
		}
		h.Now, h.Lagged, h.Doubted = moved(h.Now, c.Step), moved(h.Lagged, c.Step), moved(h.Doubted, c.Step)
		h.Stepped, h.Skew = h.Stepped+c.Step, h.Skew+c.Step
	}
	if c.Compared {
		h.Stepped += c.Excess
		h.Compared, h.Skew, h.Doubted, h.Gap, h.Watermark = true, c.Skew, 0, 0, h.LastWatermark.Time
	}
	h.LastWatermark = events.Watermark{}
}

// SetClock comes before Begin, and takes a cycle's Clock, which may be nil.
func (s *State) SetClock(c *events.Clock, now events.Time) {
	if c == nil {
		return
	}
	s.countBefore(c, now)
	before := s.Header
	s.setClock(c)
	s.followDate(&before, now)
	switch {
	case c.Step != 0:
		s.shift(shift{c.Step, math.MaxInt64, now})
	case c.Excess != 0:
		s.shift(shift{c.Excess, before.Doubted, now})
	case material(s.Skew) != material(before.Skew), s.Doubted != before.Doubted && (s.HasPolicies() || s.HasReservations()):
		s.MarkAllDirty()
	}
	// What was adopted so far has the API server's times.
	if ahead := material(c.Skew - before.Skew); !before.Compared && c.Compared && ahead > 0 {
		for _, w := range s.Workloads {
			if w.Adopted() {
				shift{ahead, now.Add(-ClockSlack), now}.status(w.Status)
				s.reindex(w)
			}
		}
	}
}

// shift moves the times up to through, and lets none of the past lie after now.
type shift struct {
	by           events.Duration
	through, now events.Time
}

func (x shift) move(times ...*events.Time) {
	for _, t := range times {
		if *t <= x.through {
			*t = moved(*t, x.by)
		}
		*t = min(*t, x.now)
	}
}

func (x shift) status(c *WorkloadStatus) {
	// These lie ahead, and go with the time at which they were set.
	evicted, reserved := c.Evicted.Since, c.ReservedAt
	x.move(&c.GateOpenedAt)
	x.notices(c)
	x.shiftBooking(c)
	x.move(&c.AwaitedAt, &c.ReservedAt, &c.DiscardedAt, &c.Admitted.Since, &c.Evicted.Since, &c.Requeued.Since, &c.Finished.Since,
		&c.PodsReady.Since, &c.Preempted.Since, &c.Dispatch.RoundAt, &c.Dispatch.AssignedAt, &c.Dispatch.LostAt, &c.Dispatch.EndedAt)
	by := events.Duration(c.Evicted.Since - evicted)
	c.RequeueAt, c.Eviction.RequeueAt = moved(c.RequeueAt, by), moved(c.Eviction.RequeueAt, by)
	if c.ReservedAt != reserved {
		c.CheckStates = slices.Clone(c.CheckStates)
		for i := range c.CheckStates {
			c.CheckStates[i].RetryAt = moved(c.CheckStates[i].RetryAt, events.Duration(c.ReservedAt-reserved))
		}
	}
}

func (s *State) shift(x shift) {
	x.move(&s.PodsWatchedSince, &s.BackSince)
	for _, o := range s.Objects {
		x.move(&o.LostAt, &o.Lagged, &o.Past.At, &o.QuietSince)
	}
	for _, w := range s.Workloads {
		// It is the API server's time, and has to compare with that of later arrivals.
		w.QueuedAt = min(w.QueuedAt, x.now.Add(-min(material(s.Skew), 0)))
		if w.Status != nil {
			x.status(w.Status)
		}
		s.reindex(w)
	}
	s.MarkAllDirty()
}

// mendAdopted brings the times of a Workload's status into the log's. In doubt,
// its deadlines come late rather than early.
func (s *State) mendAdopted(w *Workload) {
	if s.Format == events.Format1 {
		return
	}
	x := shift{through: s.Now.Add(-ClockSlack), now: s.Now}
	if s.Compared {
		x.by = max(material(s.Skew), 0)
	}
	x.status(w.Status)
}
