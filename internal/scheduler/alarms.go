package scheduler

import "time"

// alarms are the times at which a leader acts though no record has come. A zero time is off.
type alarms struct {
	cycle     time.Time // to decide
	watermark time.Time // to ask ingest for a watermark
	timer     *time.Timer
}

// next returns a channel that is ready at the earlier alarm, or nil if both are off.
func (a *alarms) next() <-chan time.Time {
	at := a.cycle
	if at.IsZero() || (!a.watermark.IsZero() && a.watermark.Before(at)) {
		at = a.watermark
	}
	switch {
	case at.IsZero():
		return nil
	case a.timer == nil:
		a.timer = time.NewTimer(time.Until(at))
	default:
		a.timer.Reset(time.Until(at))
	}
	return a.timer.C
}

func passed(alarm time.Time) bool { return !alarm.IsZero() && time.Until(alarm) <= 0 }
