// Package clock gives each cycle its time, so that a clock that is set, or was
// wrong for a while, neither fires a deadline nor freezes one.
//
// The log's time runs at the pace of the machine's uptime, which nobody sets. When
// the wall clock parts from it, the log steps to the wall clock, and takes all its
// recorded times along. A scheduler on another machine has no uptime to go on
// from. It believes its wall clock, but lets no deadline pass until the API
// server's clock has borne that out.
package clock

import (
	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
)

const (
	// leastStep is beyond the corrections of a clock that is kept in time.
	leastStep = 2 * events.Second
	// leastStepInFormat1 is longer, since a step raises the log's format level.
	leastStepInFormat1 = events.Minute
	// fresh is how soon an answer must come to say anything of the API server's clock.
	fresh = 10 * events.Second
)

// Reading is what a machine's two clocks show at one instant.
type Reading struct {
	Wall   events.Time
	Uptime events.Duration
}

// Anchor ties a log's time to one machine's uptime. It is good until that machine
// restarts, or another scheduler corrects the log's time. It is of no use for another log.
type Anchor struct {
	Tied    bool
	Stepped events.Duration // the log's
	Boot    events.Time     // the log's time at an uptime of zero
}

// Now returns the log's time.
func (a Anchor) Now(r Reading) events.Time { return a.Boot.Add(r.Uptime) }

// Stale reports whether the wall clock was set, so that a cycle is due.
func (a Anchor) Stale(s *ledger.State, r Reading) bool {
	return s.Log != "" && step(s, events.Duration(r.Wall-a.Now(r))) != 0
}

// Next returns the next cycle's time and Clock, and the Anchor that holds once
// the log has that cycle. The state must have the facts that the cycle covers.
func (a Anchor) Next(s *ledger.State, r Reading) (events.Time, *events.Clock, Anchor) {
	var c events.Clock
	now := a.Now(r)
	if !a.Tied || a.Stepped != s.Stepped || now < s.Now.Add(-leastStep) {
		now = max(r.Wall, s.Now+1) // so that no later time is taken for one before the gap
		c = doubt(s, r.Wall)
	}
	if s.Log == "" { // no record has told the format level yet
		return now, nil, Anchor{Boot: now.Add(-r.Uptime)}
	}
	c.Step = step(s, events.Duration(r.Wall-now))
	now = now.Add(c.Step)
	if c == (events.Clock{}) {
		c = compare(s, now)
	}
	a = Anchor{Tied: true, Stepped: s.Stepped + c.Step + c.Excess, Boot: now.Add(-r.Uptime)}
	// Any Clock takes back a watermark for a time that has not come.
	if c == (events.Clock{}) && (s.Format == events.Format1 || s.Watermark <= now.Add(ledger.ClockSlack)) {
		return now, nil, a
	}
	return now, &c, a
}

// step returns how far the log's time is to be set. In format 1 it is never set
// back: it runs on ahead of the wall clock, and only its dates are wrong.
func step(s *ledger.State, drift events.Duration) events.Duration {
	if drift > leastStepInFormat1 || (s.Format > events.Format1 && max(drift, -drift) > leastStep) {
		return drift
	}
	return 0
}

func doubt(s *ledger.State, wall events.Time) events.Clock {
	gap := events.Duration(wall - s.Now)
	switch {
	case s.Format == events.Format1:
	case !s.Compared:
		return events.Clock{Doubt: true}
	case max(gap, -gap) > ledger.ClockSlack:
		return events.Clock{Doubt: true, Gap: gap}
	}
	return events.Clock{}
}

// compare reads the API server's clock from an answer that has just come.
func compare(s *ledger.State, now events.Time) events.Clock {
	v := s.LastWatermark
	if age := events.Duration(now - v.Time); age < -leastStep || age > fresh {
		return events.Clock{}
	}
	c := events.Clock{Compared: true, Skew: s.Skew}
	if v.Cluster != 0 {
		c.Skew = events.Duration(v.Time - v.Cluster)
	}
	// gained is how much more time has passed in the log than on the API server.
	gained := c.Skew - s.Skew
	switch differs := max(gained, -gained) > ledger.ClockSlack; {
	case !differs && s.Doubted == 0 && s.Compared:
		return events.Clock{}
	case !differs:
	case s.Gap < 0 && gained < 0: // the wall clock had gone back, so the gap was taken for none
		c.Excess = gained
	case s.Gap > 0 && gained > 0 && gained <= s.Gap+ledger.ClockSlack: // of two possible gaps, the shorter stops nobody early
		c.Excess = min(gained, s.Gap)
	}
	return c
}
