package quota

import (
	"cmp"
	"math"
	"math/big"
	"math/bits"
	"strings"
)

// Amount is a signed 128-bit sum of int64 amounts. It would take 2^64 of them
// to overflow it.
type Amount struct {
	hi int64
	lo uint64
}

// AmountOf widens an int64.
func AmountOf(v int64) Amount { return Amount{hi: v >> 63, lo: uint64(v)} }

// Add returns a + b.
func (a Amount) Add(b Amount) Amount {
	lo, carry := bits.Add64(a.lo, b.lo, 0)
	return Amount{hi: a.hi + b.hi + int64(carry), lo: lo}
}

// Sub returns a - b.
func (a Amount) Sub(b Amount) Amount {
	lo, borrow := bits.Sub64(a.lo, b.lo, 0)
	return Amount{hi: a.hi - b.hi - int64(borrow), lo: lo}
}

// Less reports whether a < b.
func (a Amount) Less(b Amount) bool {
	return cmp.Or(cmp.Compare(a.hi, b.hi), cmp.Compare(a.lo, b.lo)) < 0
}

// Positive returns a, or 0 if a is negative.
func (a Amount) Positive() Amount {
	if a.hi < 0 {
		return Amount{}
	}
	return a
}

func lesser(a, b Amount) Amount {
	if b.Less(a) {
		return b
	}
	return a
}

// Negated returns -a.
func (a Amount) Negated() Amount { return Amount{}.Sub(a) }

// Float returns about the value of an amount that is not negative, and the
// same on every machine.
func (a Amount) Float() float64 { return float64(float64(a.hi)*0x1p64) + float64(a.lo) }

// Int64 returns the nearest int64.
func (a Amount) Int64() int64 {
	switch {
	case a.hi == int64(a.lo)>>63:
		return int64(a.lo)
	case a.hi < 0:
		return math.MinInt64
	}
	return math.MaxInt64
}

// Big returns the exact value.
func (a Amount) Big() *big.Int {
	v := big.NewInt(a.hi)
	return v.Add(v.Lsh(v, 64), new(big.Int).SetUint64(a.lo))
}

// Prorate returns amount × part / whole, rounded up, for 0 <= part <= whole.
func Prorate(amount int64, part, whole int32) int64 {
	if part >= whole {
		return amount
	}
	p, w := int64(part), int64(whole)
	return amount/w*p + (amount%w*p+w-1)/w
}

// Ceil rounds a fraction up, to between 0 and math.MaxInt64.
func Ceil(r *big.Rat) int64 {
	if r.Sign() <= 0 {
		return 0
	}
	n, rest := new(big.Int).QuoRem(r.Num(), r.Denom(), new(big.Int))
	n.Add(n, big.NewInt(int64(rest.Sign())))
	if !n.IsInt64() {
		return math.MaxInt64
	}
	return n.Int64()
}

// Units turns a number of the log's units into cores, bytes or whole units.
func Units(resource string, amount float64) float64 {
	if resource == "cpu" {
		return amount / 1000
	}
	return amount
}

// InBytes reports whether a resource is counted in bytes.
func InBytes(name string) bool {
	return strings.HasSuffix(name, "memory") || strings.HasSuffix(name, "storage") || strings.HasPrefix(name, "hugepages-")
}
