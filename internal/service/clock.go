package service

import (
	"time"

	"github.com/docket-queue/docket/events"
)

// Clocks returns the wall clock's time, and the machine's uptime at that instant.
func Clocks() (events.Time, events.Duration) {
	const instant = 100 * time.Millisecond
	for {
		before, wall := uptime(), Now()
		if uptime()-before < instant {
			return wall, events.Duration(before.Milliseconds())
		}
	}
}

// WatchClock returns a function that reports whether the wall clock has been set since.
func WatchClock() (wasSet func() bool) {
	const leastStep = 5 * time.Second
	began := time.Now()
	return func() bool {
		now := time.Now()
		return (now.Round(0).Sub(began.Round(0)) - now.Sub(began)).Abs() > leastStep
	}
}
