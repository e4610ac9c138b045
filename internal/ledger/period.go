package ledger

import (
	"sort"
	"time"

	"github.com/docket-queue/docket/events"
)

// No time zone is further ahead of UTC, or behind it.
const (
	mostAhead  = 14 * events.Hour
	mostBehind = 12 * events.Hour
)

// PeriodAt returns the bounds of the budget's period that a date is in. It goes only by the offsets
// in the policy's fact, so it does not matter which time zones the machine knows.
func PeriodAt(b *events.BudgetPolicy, date events.Time) (start, end events.Time) {
	local := date
	if len(b.Offsets) > 0 {
		local = date.Add(b.Offsets[offsetAt(b.Offsets, date)].Offset)
	}
	first := firstDay(b.Period, local)
	for { // a clock that is put back may show the last period once more
		next := nextPeriod(b.Period, first)
		if start, end = whenShown(b.Offsets, first), whenShown(b.Offsets, next); date < end {
			return start, end
		}
		first = next
	}
}

// firstDay returns the midnight at which a period begins, as if the zone were UTC.
func firstDay(period events.Period, t events.Time) events.Time {
	year, month, dayOfMonth := t.Std().Date()
	switch period {
	case events.PeriodMonth:
		dayOfMonth = 1
	case events.PeriodWeek:
		dayOfMonth -= (int(t.Std().Weekday()) + 6) % 7
	case events.PeriodDay:
	}
	return events.Time(time.Date(year, month, dayOfMonth, 0, 0, 0, 0, time.UTC).UnixMilli())
}

func nextPeriod(period events.Period, first events.Time) events.Time {
	switch period {
	case events.PeriodMonth:
		return events.Time(first.Std().AddDate(0, 1, 0).UnixMilli())
	case events.PeriodWeek:
		return first.Add(7 * day)
	case events.PeriodDay:
	}
	return first.Add(day)
}

// offsetAt returns the index of the offset that holds at a date. The first also holds before its time.
func offsetAt(offsets []events.ZoneOffset, date events.Time) int {
	return max(sort.Search(len(offsets), func(i int) bool { return offsets[i].From > date })-1, 0)
}

// whenShown returns when a zone's clocks first show a time, or a later one if they skip it.
func whenShown(offsets []events.ZoneOffset, local events.Time) events.Time {
	if len(offsets) == 0 {
		return local
	}
	i := offsetAt(offsets, local.Add(-day))
	date := local.Add(-offsets[i].Offset)
	for i++; i < len(offsets) && date >= offsets[i].From; i++ {
		date = max(local.Add(-offsets[i].Offset), offsets[i].From)
	}
	return date
}
