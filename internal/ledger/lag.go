package ledger

import "github.com/docket-queue/docket/events"

// slowWrite, in milliseconds, shows that the actuator is far behind.
const slowWrite = 20_000

// landed notes that a write with a deadline has been seen. It was called for at
// since, or at 0 if nothing waited for it.
func (s *State) landed(since events.Time) {
	if since != 0 && s.Now >= since+slowWrite {
		s.Lagged = s.Now
	}
}
