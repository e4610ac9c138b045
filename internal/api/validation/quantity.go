package validation

import (
	"cmp"
	"math/big"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/conversion"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// semantic is equality.Semantic, made safe for huge quantities.
var semantic = func() conversion.Equalities {
	e := equality.Semantic.Copy()
	if err := e.AddFunc(func(a, b resource.Quantity) bool { return compare(a, b) == 0 }); err != nil {
		panic(err) // only for a function of the wrong type
	}
	return e
}()

// decimal returns q as digits × 10^exponent, without multiplying that out.
func decimal(q resource.Quantity) (digits *big.Int, exponent int64) {
	d := q.AsDec()
	return d.UnscaledBig(), -int64(d.Scale())
}

// compare orders two quantities. Quantity.Cmp brings both to one scale first,
// which for 1e1000000000 means writing out a billion digits.
func compare(a, b resource.Quantity) int {
	if a.Sign() != b.Sign() || a.Sign() == 0 {
		return cmp.Compare(a.Sign(), b.Sign())
	}
	if order := cmp.Compare(magnitude(a), magnitude(b)); order != 0 {
		return order * a.Sign()
	}
	return a.Cmp(b) // the scales now differ by no more than the digits written
}

// magnitude is the length of q's whole part written out, sign included.
func magnitude(q resource.Quantity) int64 {
	digits, exponent := decimal(q)
	return int64(len(digits.String())) + exponent
}

// divisible reports whether q, rounded up to whole units (for cpu, thousandths),
// is a multiple of n.
func divisible(name corev1.ResourceName, q resource.Quantity, n int32) bool {
	digits, exponent := decimal(q)
	if name == corev1.ResourceCPU {
		exponent += 3
	}
	ten, modulus, units := big.NewInt(10), big.NewInt(int64(n)), new(big.Int).Abs(digits)
	if exponent >= 0 || units.Sign() == 0 {
		units.Mul(units, new(big.Int).Exp(ten, big.NewInt(max(exponent, 0)), modulus))
	} else {
		// Parsing rounds to nanos, so this power is small.
		_, rest := units.QuoRem(units, new(big.Int).Exp(ten, big.NewInt(-exponent), nil), new(big.Int))
		units.Add(units, big.NewInt(int64(rest.Sign())))
	}
	return units.Mod(units, modulus).Sign() == 0
}

func nonNegative(q resource.Quantity, path *field.Path) field.ErrorList {
	if q.Sign() < 0 {
		return field.ErrorList{field.Invalid(path, q.String(), "must not be negative")}
	}
	return nil
}
