package lease

import (
	"time"

	"github.com/docket-queue/docket/events"
)

// writeTimeout is the deadline that the scheduler has for the actuator's writes.
const writeTimeout = time.Minute

// FirstWatermark returns when an ingest that has just found a Lease, which may be nil, may begin to log watermarks.
//
// A log of format 1 cannot note when Docket came back. A write's deadline that has passed in an outage would thus
// fire at the first watermark, just as the actuator is back to send the write. So that comes as much
// later as the outage was long, up to a whole deadline. The write then has had at least half of its time.
func FirstWatermark(level events.Format, found *Lease, now time.Time) time.Time {
	switch {
	case level > events.Format1:
		return now
	case found == nil || found.Renewed.After(now):
		return now.Add(writeTimeout)
	}
	return now.Add(min(now.Sub(found.Renewed), writeTimeout))
}
