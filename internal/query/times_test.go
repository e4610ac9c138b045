package query

import (
	"testing"
	"time"
)

func TestParseMoment(t *testing.T) {
	now := time.Date(2026, 3, 31, 12, 0, 0, 0, time.UTC)
	for text, want := range map[string]string{
		"10m": "2026-03-31T11:50:00.000Z", "2d": "2026-03-29T12:00:00.000Z", "1d12h": "2026-03-30T00:00:00.000Z",
		"1.5d": "2026-03-30T00:00:00.000Z", "90000d": "1970-01-01T00:00:00.001Z", "17": "17",
		"2026-03-01": "2026-03-01T00:00:00.000Z", "2026-03-01T09:30:00+02:00": "2026-03-01T07:30:00.000Z",
		"": "", "0": "", "0s": "", "d": "", "-10m": "", "1d-1h": "", "1h2d": "", "1m2d": "", "999999d": "", "yesterday": "",
	} {
		if got, err := ParseMoment(text, now); got.String() != want || (err != nil) != (want == "") {
			t.Errorf("%q gives %q and %v; want %q", text, got.String(), err, want)
		}
	}
}

func TestADateIsInTheZoneOfNow(t *testing.T) {
	got, err := ParseTime("2026-03-01", time.Date(2026, 3, 31, 12, 0, 0, 0, time.FixedZone("", 3600)))
	if want := time.Date(2026, 2, 28, 23, 0, 0, 0, time.UTC); err != nil || !got.Std().Equal(want) {
		t.Errorf("got %v and %v; want %v", got.Std(), err, want)
	}
}
