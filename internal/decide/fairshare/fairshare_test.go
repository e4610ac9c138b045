package fairshare

import (
	"math"
	"testing"

	"github.com/docket-queue/docket/events"
)

func TestRemainderIsAPowerOfAHalf(t *testing.T) {
	const halfLife = 600_000
	for elapsed := events.Duration(0); elapsed < 50*halfLife; elapsed += 7919 {
		if got, want := remainder(elapsed, halfLife), math.Pow(0.5, float64(elapsed)/halfLife); math.Abs(got/want-1) > 1e-13 {
			t.Fatalf("after %d ms: got %v, want %v", elapsed, got, want)
		}
	}
	if got := remainder(math.MaxInt64, 1); got != 0 {
		t.Errorf("after for ever, %v remains", got)
	}
}
