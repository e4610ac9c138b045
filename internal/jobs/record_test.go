package jobs

import (
	"reflect"
	"testing"

	"github.com/docket-queue/docket/events"
)

// Running jobs keep their records across upgrades, so this value never changes.
const recorded = "cMt9ZgkLIVOL2Uvn725ZUqgBowFjbG9nAgcD9QJod29ya2xvYWQDogFkdGVhbQKBowFkbWFpbgICA4GjAWNncHUCZGExMDADEAQZA-gFGQfQBoGiAWlQcmVlbXB0ZWQDBQcDCAQ"

func TestRecordOfAStart(t *testing.T) {
	key, start := Key{1}, &events.Start{
		Stamp: events.Stamp{
			Log:   "log",
			Cycle: 7,
			Start: true,
		},
		Object:     "workload",
		ReservedAt: 1000,
		AdmittedAt: 2000,
		RunSeconds: 3,
		Requeues:   4,
		Evictions:  []events.EvictionCount{{Reason: events.EvictedPreempted, Count: 5}},
		Admission: events.Admission{ClusterQueue: "team", PodSets: []events.PodSetAssignment{
			{Name: "main", Count: 2, Charges: []events.Charge{{Resource: "gpu", Flavor: "a100", Amount: 16}}},
		}},
	}
	if got := key.Sign("job", EncodeStart(start)); got != recorded {
		t.Errorf("the annotation is %q", got)
	}
	if got := key.Verify("job", recorded); !reflect.DeepEqual(got, start) {
		t.Errorf("the record reads as %+v", got)
	}
	for name, got := range map[string]*events.Start{
		"a copy":             key.Verify("other job", recorded),
		"another key's":      Key{2}.Verify("job", recorded),
		"one with no key":    Key{}.Verify("job", Key{}.Sign("job", EncodeStart(start))),
		"an edited one":      key.Verify("job", recorded[:40]+"_"+recorded[41:]),
		"one that is cut":    key.Verify("job", recorded[:8]),
		"one that is a word": key.Verify("job", "admitted!"),
	} {
		if got != nil {
			t.Errorf("%s is accepted", name)
		}
	}
}
