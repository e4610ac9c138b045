package lease

import (
	"reflect"
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"

	"github.com/docket-queue/docket/events"
)

var noon = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

func at(seconds int) time.Time { return noon.Add(time.Duration(seconds) * time.Second) }

func renewal(count uint64, seconds int) *Lease {
	return &Lease{Log: "own", Term: 5, Renewals: count, Renewed: at(seconds), Kueue: "then"}
}

func TestALeaseReadsAsItWasWritten(t *testing.T) {
	want := renewal(3, 0)
	want.Hash, want.Served = events.Hash{
		7,
	}, Served{
		Kinds:    []events.Kind{"Pod"},
		Draining: map[events.Kind]events.Time{"Pod": events.TimeOf(noon)},
	}
	var object coordinationv1.Lease
	if got := Read(&object); got != nil {
		t.Errorf("a Lease with no holder reads as %+v", got)
	}
	want.Write(&object)
	if got := Read(&object); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
	object.Annotations[annotation] = "{"
	if got := Read(&object); got.Log != "own" || got.Renewals != 0 {
		t.Errorf("a damaged Lease reads as %+v", got)
	}
}

func TestJudge(t *testing.T) {
	log := Log{ID: "own", Renewals: 7}
	for name, c := range map[string]struct {
		log     Log
		reading Reading
		want    events.Divergence
	}{
		"a restart":           {log, Reading{Docket: renewal(9, 0), Own: true, Kueue: Kueue{Mark: "then"}}, ""},
		"Kueue's Lease gone":  {log, Reading{Docket: renewal(7, 0), Own: true}, ""},
		"an upgrade":          {Log{ID: "own"}, Reading{Kueue: Kueue{Mark: "then"}}, ""},
		"an empty log":        {Log{ID: "new", Empty: true}, Reading{Docket: renewal(9, 0)}, ""},
		"an older copy":       {log, Reading{Docket: renewal(9, 0)}, events.LogBehind},
		"another log":         {Log{ID: "old"}, Reading{Docket: renewal(9, 0)}, events.OtherLogActed},
		"a restored cluster":  {log, Reading{Docket: renewal(6, 0), Own: true}, events.ClusterRestored},
		"a deleted Lease":     {log, Reading{}, events.ClusterRestored},
		"Kueue while down":    {log, Reading{Docket: renewal(9, 0), Own: true, Kueue: Kueue{Mark: "since"}}, events.KueueActed},
		"Kueue, leaving none": {Log{ID: "own", SawKueue: true}, Reading{Docket: renewal(9, 0), Own: true}, events.KueueActed},
	} {
		if got := Judge(c.log, c.reading); got != c.want {
			t.Errorf("after %s the verdict is %q, not %q", name, got, c.want)
		}
	}
}

func TestALeaseThatIsRenewedNeverLapses(t *testing.T) {
	var lapse Lapse
	const behind = 3600 // the holder's clock
	for second := range 30 {
		if lapse.Lapsed(renewal(uint64(second/2), second/2*2-behind), at(second)) {
			t.Fatalf("it has lapsed after %d s", second)
		}
	}
	if !lapse.Lapsed(renewal(14, 28-behind), at(31)) {
		t.Error("it has not lapsed after a missed renewal")
	}
	ahead := renewal(15, 3600)
	if lapse.Lapsed(ahead, at(40)) || lapse.Lapsed(ahead, at(49)) || !lapse.Lapsed(ahead, at(50)) {
		t.Error("one from the future does not lapse after its duration")
	}
}

func TestGate(t *testing.T) {
	var gate Gate
	covered := uint64(5)
	expect := func(after string, level events.Format, want string) {
		t.Helper()
		if got := gate.Closed(level, func(sequence uint64) bool { return sequence <= covered }); got != want {
			t.Errorf("after %s the gate says %q, not %q", after, got, want)
		}
	}
	expect("no reading", events.Format1, Pending)
	gate.Take(Reading{At: at(0)})
	expect("no Lease, as under the first release", events.Format1, "")
	expect("no Lease", events.Format2, Pending)
	gate.Take(Reading{Docket: renewal(1, 1), Own: true, At: at(1)})
	expect("ingest took it", events.Format2, "")

	gate.Lose()
	gate.Take(Reading{Docket: renewal(1, 1), Own: true, At: at(60)})
	expect("an outage", events.Format2, Pending)
	next := renewal(2, 61)
	next.Term = 9
	gate.Take(Reading{Docket: next, Own: true, At: at(61)})
	expect("a term that the state lacks", events.Format2, Pending)
	covered = 9
	expect("the state has the term", events.Format2, "")

	gate.Take(Reading{Docket: next, Own: true, Kueue: Kueue{Running: true, Mark: "now"}, At: at(62)})
	expect("Kueue came", events.Format2, KueueRuns)
	gate.Take(Reading{Docket: next, Own: true, Kueue: Kueue{Mark: "now"}, At: at(63)})
	expect("Kueue went", events.Format2, Pending)
	gate.Take(Reading{Docket: renewal(1, 64), Own: true, At: at(64)})
	expect("the Lease went back", events.Format2, Pending)
	gate.Take(Reading{Docket: &Lease{Log: "other"}, At: at(65)})
	expect("another log took it", events.Format1, OtherHolds)
}
