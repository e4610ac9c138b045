package decide_test

import (
	"testing"

	"github.com/docket-queue/docket/events"
)

const second, minute = events.Time(1000), events.Time(60_000)

func (f *fixture) pass(d events.Time) {
	f.Observe(&events.Fact{Vouch: &events.Vouch{Time: f.Now + d}})
	f.decider.Cycle(f.Now+d, 0)
}

func TestTheDeadlineForAWorkloadsObjectWaitsForAFlood(t *testing.T) {
	for _, c := range []struct {
		name string
		late int // how many others get their objects, one every half minute
		want events.Time
	}{
		{"alone", 0, minute},
		{"until a minute after the last late one", 6, 4 * minute},
		{"but not for ever", 40, 15 * minute},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := newFixture(t, false)
			f.queue("q", "", 100)
			var jobs []events.UID
			for range 1 + c.late {
				jobs = append(jobs, f.submit("q", 1, 1, 0))
			}
			f.expect(f.run(), len(jobs), 0)
			refused, began := f.Objects[jobs[0]].Entry, f.Now
			for others := jobs[1:]; len(refused.Evictions) == 0 && f.Now < began+20*minute; f.pass(30 * second) {
				if len(others) > 0 {
					f.createObject(others[0], 0)
					others = others[1:]
				}
			}
			if got := f.Now - began; got != c.want {
				t.Errorf("it was evicted after %d ms, want %d", got, c.want)
			}
		})
	}
}
