package lifecycle

import "github.com/docket-queue/docket/events"

const (
	// writeTimeout, in milliseconds, ends the wait for a write of Docket's own that
	// may be refused for good. It is far above the time one takes outside a flood.
	writeTimeout = 60_000
	// mostTimeouts is how many of them a flood can put that off to.
	mostTimeouts = 15
)

// notWrittenSince reports whether a write that was called for then is given up.
// That is put off while others land late: the actuator is then working through a
// flood, and giving up would only add to its writes. The deadline never comes
// sooner, so a timer that was set earlier still fires in time.
func (l *life) notWrittenSince(since events.Time) bool { return l.givenUp(since, l.s.Lagged) }

// notTaken is notWrittenSince for the job on a worker, which only that worker's lag puts off.
func (l *life) notTaken() bool {
	return l.givenUp(l.Dispatch.AssignedAt, l.s.Worker(l.Dispatch.Worker).Lagged)
}

func (l *life) givenUp(since, lagged events.Time) bool {
	return l.silentUntil(min(max(since, lagged)+writeTimeout, since+mostTimeouts*writeTimeout))
}

// awaitObject lets a bucket go on without a head that cannot preempt for lack of its object.
func (l *life) awaitObject() *events.Decision {
	if l.AwaitedAt == 0 || l.ObjectUID != "" || l.Uncreated || l.Bucket == nil || !l.notWrittenSince(l.AwaitedAt) {
		return nil
	}
	return &events.Decision{Uncreated: &events.Step{}}
}
