package metrics

import (
	"testing"

	"github.com/docket-queue/docket/events"
)

func TestLagIsTheAgeOfTheOldestUnreadRecord(t *testing.T) {
	var lag Lag
	for second, step := range []struct {
		head, read   uint64
		records, age float64
	}{
		{10, 10, 0, 0},
		{20, 15, 5, 0},
		{30, 25, 5, 0}, // always behind, but never for long
		{40, 25, 15, 1},
		{40, 25, 15, 2},
		{40, 35, 5, 2},
		{40, 45, 0, 0}, // the head was polled earlier
	} {
		if records, age := lag.Measure(step.head, step.read, events.Time(second*1000)); records != step.records || age != step.age {
			t.Errorf("at second %d, %+v: got %v records and %v s", second, step, records, age)
		}
	}
}

func TestStuckReaderCostsLittle(t *testing.T) {
	var lag Lag
	var age float64
	for second := range uint64(2*maxMarks + 1) {
		_, age = lag.Measure(second+1, 0, events.Time(second*1000))
	}
	if len(lag.marks) > maxMarks || age != 2*maxMarks {
		t.Errorf("it has %d marks, and is %v s behind", len(lag.marks), age)
	}
}
