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
func (l *life) notWrittenSince(since events.Time) bool {
	return l.silentUntil(min(max(since, l.s.Lagged)+writeTimeout, since+mostTimeouts*writeTimeout))
}
