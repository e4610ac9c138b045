package sim

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/docket-queue/docket/events"
)

// clock is virtual time, and the one source of chance.
type clock struct {
	*rand.Rand
	now   time.Time
	tasks []task // the next last
	added int
	// steady makes every hop take the same time, and leaves nothing to chance.
	steady bool
}

type task struct {
	at    time.Time
	order int
	do    func()
}

// Now returns the time.
func (c *clock) Now() time.Time { return c.now }

func (c *clock) millis() events.Time { return events.TimeOf(c.now) }

// After schedules a step.
func (c *clock) After(d time.Duration, do func()) {
	c.added++
	t := task{c.now.Add(max(d, 0)), c.added, do}
	i, _ := slices.BinarySearchFunc(c.tasks, t, func(a, b task) int { return cmp.Or(b.at.Compare(a.at), cmp.Compare(b.order, a.order)) })
	c.tasks = slices.Insert(c.tasks, i, t)
}

// Lag returns the time that a healthy hop takes.
func (c *clock) Lag() time.Duration {
	if c.steady {
		return time.Millisecond
	}
	if c.oneIn(10) {
		return c.upTo(400 * time.Millisecond)
	}
	return c.upTo(20 * time.Millisecond)
}

func (c *clock) upTo(d time.Duration) time.Duration {
	return time.Duration(1+c.Int64N(d.Milliseconds())) * time.Millisecond
}

func (c *clock) oneIn(n int) bool { return !c.steady && c.IntN(n) == 0 }

// step runs the next task that is due by a time. If there is none, it goes to that time.
func (c *clock) step(until time.Time) bool {
	last := len(c.tasks) - 1
	if last < 0 || c.tasks[last].at.After(until) {
		c.now = until
		return false
	}
	t := c.tasks[last]
	c.now, c.tasks = t.at, c.tasks[:last]
	t.do()
	return true
}

func pick[T any](c *clock, choices ...T) T { return choices[c.IntN(len(choices))] }

// process is one run of a service. Its steps end with it.
type process struct {
	*docket
	dead   bool
	parent *process // nil unless it is a part of another
}

func (p *process) ended() bool { return p.dead || (p.parent != nil && p.parent.dead) }

func (p *process) after(d time.Duration, do func()) {
	p.After(d, func() {
		if !p.ended() {
			do()
		}
	})
}

// once schedules a step unless it is scheduled already.
func (p *process) once(scheduled *bool, d time.Duration, do func()) {
	if !*scheduled {
		*scheduled = true
		p.after(d, func() { *scheduled = false; do() })
	}
}
