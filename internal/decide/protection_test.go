package decide_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/ledger"
)

const day = 24 * 60 * events.Minute

// protectedScene has a full queue q under a policy, and returns what runs there.
func protectedScene(tb testing.TB, jobs int, policy events.PreemptionPolicy) (*fixture, []*ledger.Workload) {
	f := newFixture(tb, false)
	f.decider.Cycle(events.Time(100*day), 0)
	f.queue("q", "lab", int64(jobs))
	f.put(events.Object{
		Kind: events.KindQueuePolicy, Name: "policy", QueuePolicy: &events.QueuePolicy{Cohorts: []string{"lab"}, Preemption: &policy},
	})
	var running []*ledger.Workload
	for range jobs {
		f.submit("q", 1, 1, 0)
		running = append(running, f.run().admitted...)
	}
	return f, running
}

func (f *fixture) decidesNothingAt(now events.Time, clock *events.Clock) {
	f.Helper()
	result := f.decider.CycleAt(now, clock, 0)
	for _, d := range result.Cycle.Decisions {
		if d.Wait == nil {
			f.Fatalf("the step %s is taken", d.Kind())
		}
	}
	if result.More || (result.Wake != 0 && result.Wake <= f.Now) {
		f.Fatal("the next cycle is due at once")
	}
}

func TestProtectionAndNoticeMoveWithTheClock(t *testing.T) {
	f, running := protectedScene(t, 1, events.PreemptionPolicy{MinRunTime: 10 * events.Minute, Notice: 5 * events.Minute})
	job, _ := f.preemptor("q", 1, 9)
	f.expect(f.run(), 0, 0)
	step := func() {
		f.decidesNothingAt(f.Now.Add(day), &events.Clock{Step: day})
		f.decidesNothingAt(f.Now+1, &events.Clock{Compared: true})
	}
	until := f.Objects[job].Bound.Bucket.Wait.Protection.Until
	step()
	if got := f.Objects[job].Bound.Bucket.Wait.Protection.Until; got != until.Add(day) {
		t.Fatalf("the preemptor waits until %d, want %d", got, until.Add(day))
	}
	f.decider.Cycle(until.Add(day), 0)
	stopAt := running[0].Notice().StopAt
	step()
	f.decidesNothingAt(stopAt.Add(day)-1, nil)
	f.expect(f.run(), 0, 1)
}

func TestALeapOfTheClockEndsNoProtectionUntilItIsConfirmed(t *testing.T) {
	f, _ := protectedScene(t, 1, events.PreemptionPolicy{MinRunTime: 10 * events.Minute})
	f.preemptor("q", 1, 9)
	f.expect(f.run(), 0, 0)
	f.decidesNothingAt(f.Now.Add(day), &events.Clock{Doubt: true, Gap: day})
	f.decider.CycleAt(f.Now+1, &events.Clock{Compared: true}, 0)
	if len(f.ClusterQueues["q"].Stopping) != 1 {
		t.Error("nobody is preempted once the time is confirmed")
	}
}

func TestALeapOfTheClockStartsNoReservationUntilItIsConfirmed(t *testing.T) {
	f, _ := protectedScene(t, 1, events.PreemptionPolicy{})
	f.put(events.Object{Kind: events.KindReservation, Name: "repairs", Reservation: &events.Reservation{
		Cohort: "lab", Flavor: "a100", Resources: []events.Quantity{{Resource: "gpu", Value: 1}},
		Start: f.Now.Add(day / 2), End: f.Now.Add(2 * day), Preempt: true,
	}})
	f.expect(f.run(), 0, 0)
	f.decidesNothingAt(f.Now.Add(day), &events.Clock{Doubt: true, Gap: day})
	f.decider.CycleAt(f.Now+1, &events.Clock{Compared: true}, 0)
	if len(f.ClusterQueues["q"].Stopping) != 1 {
		t.Error("nobody is preempted once the time is confirmed")
	}
}

func TestMoreVictimsThanFitInACycleAllGetNotice(t *testing.T) {
	const jobs = 5000
	f, running := protectedScene(t, jobs, events.PreemptionPolicy{Notice: events.Minute})
	f.encode = true
	f.preemptor("q", jobs, 9)
	began := f.Now
	f.expect(f.run(), 0, 0)
	for _, v := range running {
		if !v.UnderNotice() || v.Notice().StopAt < began.Add(events.Minute) {
			t.Fatalf("%s has the notice %+v", v.Name, v.Notice())
		}
	}
	f.decidesNothingAt(began.Add(events.Minute), nil)
	f.decider.Cycle(began.Add(2*events.Minute), 0)
	f.run()
	if got := len(f.ClusterQueues["q"].Stopping); got != jobs {
		t.Errorf("%d are stopping, want %d", got, jobs)
	}
}

func TestANoticeNamesNoPreemptorOfAnotherNamespace(t *testing.T) {
	f, running := protectedScene(t, 1, events.PreemptionPolicy{Notice: events.Minute})
	f.put(events.Object{Kind: events.KindNamespace, Name: "other"})
	f.put(events.Object{Kind: events.KindLocalQueue, Namespace: "other", Name: "theirs", LocalQueue: &events.LocalQueue{ClusterQueue: "q"}})
	spec := *running[0].Spec
	spec.Queue = "theirs"
	f.put(events.Object{
		Kind: events.KindWorkload, Namespace: "other", Name: "secret", UID: "uid", Workload: &events.Workload{Spec: &spec, Priority: 9},
	})
	f.expect(f.run(), 0, 0)
	_, text := explain.OwnNamespace(running[0]).Notice(running[0])
	if !strings.Contains(text, "for a Workload of ClusterQueue q") || strings.Contains(text, "other/") {
		t.Errorf("the victim is told: %s", text)
	}
}

// Requests of 20 shapes wait for the minimum run time of those that run. Each pass finds again until when.
func BenchmarkAwaitProtection(b *testing.B) {
	for _, jobs := range []int{1000, 10_000} {
		b.Run(fmt.Sprint("running=", jobs), func(b *testing.B) {
			f, _ := protectedScene(b, jobs, events.PreemptionPolicy{MinRunTime: day})
			for i := range 20 {
				f.preemptor("q", int64(1+i), 9)
			}
			f.expect(f.run(), 0, 0)
			for b.Loop() {
				f.Listener.TreeChanged(f.ClusterQueues["q"].Root)
				f.expect(f.run(), 0, 0)
			}
		})
	}
}
