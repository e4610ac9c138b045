package ledger

import (
	"cmp"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

const (
	// quarter is the length of a new Slot. Every time zone is some quarters of an hour from UTC.
	quarter = 15 * events.Minute
	// meterMemory is longer than any period.
	meterMemory = 32 * day
	// mergeEvery is after how many Slots the old ones are merged. That leaves about 400 at most.
	mergeEvery = 128
)

// Slot is the unit-milliseconds of a resource that were used from a date on, until the next Slot.
type Slot struct {
	Start events.Time
	Used  quota.Amount
	// Leapt means that its date is by a clock that has leapt, and may be set right again.
	Leapt bool
}

// PastSlots has the earlier Slots of each of a Meter's Counters, in no order. They are an
// entry of their own, since they change far less often than the Meter.
type PastSlots struct {
	OfCounters [][]Slot
}

func quarterOf(date events.Time) events.Time { return date - date%events.Time(quarter) }

// merged returns Slots that give the same sum for each period that a date can be in, in any time zone.
// It leaves those alone that were dated by another clock.
func merged(slots []Slot, date events.Time, leapt bool) (kept []Slot) {
	var own []Slot
	for _, slot := range slots {
		if slot.Leapt == leapt {
			own = append(own, slot)
		} else {
			kept = append(kept, slot)
		}
	}
	slices.SortFunc(own, func(a, b Slot) int { return cmp.Compare(a.Start, b.Start) })
	for i := 0; i < len(own); {
		sum := own[i]
		for i++; i < len(own) && !mayBegin(own[i-1].Start, own[i].Start, date); i++ {
			sum.Used = sum.Used.Add(own[i].Used)
		}
		if date.Sub(sum.Start) <= meterMemory {
			kept = append(kept, sum)
		}
	}
	return kept
}

// mayBegin reports whether a period that lasts until a date may begin after one time, and no later than another.
func mayBegin(after, by, date events.Time) bool {
	near := func(period events.Period) bool { return firstDay(period, by.Add(mostAhead)).Add(mostBehind) > after }
	age := date.Sub(by)
	return after < by && (age <= day+2*events.Hour || (age <= 8*day && near(events.PeriodWeek)) || near(events.PeriodMonth))
}
