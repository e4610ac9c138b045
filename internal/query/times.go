package query

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/docket-queue/docket/events"
)

const aTime = "a time such as 2026-03-01T09:30:00Z (UTC unless it says otherwise)"

var timeLayouts = []string{time.RFC3339, "2006-01-02T15:04:05", time.DateTime, "2006-01-02T15:04", "2006-01-02 15:04", time.DateOnly}

// ParseAge reads a positive length of time, such as 10m, 30d or 1d12h. A day is 24 hours.
func ParseAge(text string) (age time.Duration, ok bool) {
	if strings.ContainsAny(text, "+-") {
		return 0, false
	}
	if days, rest, inDays := strings.Cut(text, "d"); inDays {
		hours, err := time.ParseDuration(days + "h")
		if err != nil || strings.Trim(days, "0123456789.") != "" || hours > math.MaxInt64/24 {
			return 0, false
		}
		age, text = hours*24, rest
	}
	if text != "" {
		rest, err := time.ParseDuration(text)
		if err != nil {
			return 0, false
		}
		age += rest // an overflow makes it negative
	}
	return age, age > 0
}

// ParseTime reads a time, a date, or an age before now. A time or date that names no zone is in now's.
func ParseTime(text string, now time.Time) (events.Time, error) {
	if age, ok := ParseAge(text); ok {
		return max(events.TimeOf(now.Add(-age)), 1), nil // 0 would be the present
	}
	if t, ok := parseDate(text, now.Location()); ok {
		return t, nil
	}
	return 0, errors.New("give a time such as 2026-03-01T09:30:00Z, a date such as 2026-03-01, or an age such as 10m or 2d")
}

func parseDate(text string, zone *time.Location) (events.Time, bool) {
	for _, layout := range timeLayouts {
		if t, err := time.ParseInLocation(layout, text, zone); err == nil && t.UnixMilli() > 0 {
			return events.TimeOf(t), true
		}
	}
	return 0, false
}

// Set reads a parameter: a time or a record's sequence.
func (m *Moment) Set(text string) error {
	if sequence, err := strconv.ParseUint(text, 10, 64); err == nil && sequence > 0 {
		*m = Moment{Sequence: sequence}
		return nil
	}
	if t, ok := parseDate(text, time.UTC); ok {
		*m = Moment{Time: t}
		return nil
	}
	return errors.New("give " + aTime + ", or a record's sequence from 1")
}

// ParseMoment reads what Set does, and also an age before now.
func ParseMoment(text string, now time.Time) (m Moment, err error) {
	if m.Set(text) == nil {
		return m, nil
	}
	if m.Time, err = ParseTime(text, now); err != nil {
		return m, errors.New("give " + aTime + ", an age such as 10m or 2d, or a record's sequence from 1")
	}
	return m, nil
}
