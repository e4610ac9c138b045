package quota

import (
	"math"
	"math/bits"

	"github.com/docket-queue/docket/events"
)

// An Amount can also be of unit-milliseconds. A month has under 2^32 milliseconds, so it
// would take 2^32 Workloads of the greatest size to overflow one.

const nanosPerUnit = 1_000_000_000

// For returns the unit-milliseconds of an amount that is held for a time, which is not negative.
func (a Amount) For(d events.Duration) Amount {
	carry, lo := bits.Mul64(a.lo, uint64(d))
	return Amount{hi: a.hi*int64(d) + int64(carry), lo: lo}
}

// Per returns the amount that gives a in a time above zero, rounded towards zero.
func (a Amount) Per(d events.Duration) Amount {
	if a.hi < 0 {
		return a.Negated().Per(d).Negated()
	}
	lo, _ := bits.Div64(uint64(a.hi%int64(d)), a.lo, uint64(d))
	return Amount{hi: a.hi / int64(d), lo: lo}
}

// FromHours returns the unit-milliseconds of some hours, rounded up.
func FromHours(q events.Quantity) Amount {
	part := (int64(q.Nanos)*int64(events.Hour) + nanosPerUnit - 1) / nanosPerUnit
	return AmountOf(q.Value).For(events.Hour).Add(AmountOf(part))
}

// Hours undoes FromHours, for an amount that is not negative.
func (a Amount) Hours(resource string) events.Quantity {
	whole := a.Per(events.Hour)
	if !whole.Less(AmountOf(math.MaxInt64)) {
		return events.Quantity{Resource: resource, Value: math.MaxInt64}
	}
	part := a.Sub(whole.For(events.Hour)).Int64()
	return events.Quantity{Resource: resource, Value: whole.Int64(), Nanos: int32(part * nanosPerUnit / int64(events.Hour))}
}

// UnitHours returns about how many core-hours, byte-hours or hours of whole units some unit-milliseconds are.
func UnitHours(resource string, a Amount) float64 {
	return Units(resource, a.Float()) / float64(events.Hour)
}

// Words returns the two halves in which an amount is stored.
func (a Amount) Words() (hi int64, lo uint64) { return a.hi, a.lo }

// FromWords undoes Words.
func FromWords(hi int64, lo uint64) Amount { return Amount{hi, lo} }
