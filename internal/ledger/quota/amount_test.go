package quota

import (
	"flag"
	"math"
	"math/big"
	"os"
	"testing"

	"pgregory.net/rapid"

	"github.com/docket-queue/docket/events"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line may still set another
	_ = flag.Set("rapid.checks", "2000")
	os.Exit(m.Run())
}

func TestAmountsAreExact(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var sum Amount
		want := new(big.Int)
		for _, v := range rapid.SliceOf(rapid.Int64()).Draw(t, "terms") {
			before := sum
			if rapid.Bool().Draw(t, "add") {
				sum = sum.Add(AmountOf(v))
				want.Add(want, big.NewInt(v))
			} else {
				sum = sum.Sub(AmountOf(v))
				want.Sub(want, big.NewInt(v))
			}
			nearest := int64(math.MaxInt64)
			if want.IsInt64() {
				nearest = want.Int64()
			} else if want.Sign() < 0 {
				nearest = math.MinInt64
			}
			if sum.Big().Cmp(want) != 0 || sum.Less(before) != (want.Cmp(before.Big()) < 0) || sum.Int64() != nearest {
				t.Fatalf("got %v, want %v", sum.Big(), want)
			}
		}
	})
}

func TestAPartOfAChargeRoundsUp(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		amount, whole := rapid.Int64Min(0).Draw(t, "amount"), rapid.Int32Min(1).Draw(t, "whole")
		part := rapid.Int32Range(0, whole).Draw(t, "part")
		exact := big.NewRat(int64(part), int64(whole))
		if got, want := Prorate(amount, part, whole), Ceil(exact.Mul(exact, big.NewRat(amount, 1))); got != want {
			t.Fatalf("got %d, want %d", got, want)
		}
	})
}

func TestSharesCompareExactly(t *testing.T) {
	value := func(s Share) *big.Rat {
		return new(big.Rat).SetFrac(s.borrowed.Big(), new(big.Int).Mul(s.lendable.Big(), big.NewInt(int64(s.weight))))
	}
	rapid.Check(t, func(t *rapid.T) {
		draw := func(name string) int64 { return rapid.Int64Min(2).Draw(t, name) }
		a := Share{AmountOf(draw("borrowed")), AmountOf(draw("lendable")), events.Weight(draw("weight"))}
		// Twice the amounts, give or take one, is too close for a float.
		b := Share{
			a.borrowed.Add(a.borrowed).Add(AmountOf(rapid.Int64Range(-1, 1).Draw(t, "offset"))),
			a.lendable.Add(a.lendable),
			a.weight,
		}
		if rapid.Bool().Draw(t, "far") {
			b.weight = events.Weight(draw("other weight"))
		}
		if got, want := a.Compare(b), value(a).Cmp(value(b)); got != want || b.Compare(a) != -want {
			t.Fatalf("got %d, want %d", got, want)
		}
	})
}
