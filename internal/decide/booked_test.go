package decide_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/ledger"
)

func (f *fixture) bookAtOnce(cohort string) {
	f.put(events.Object{Kind: events.KindQueuePolicy, Name: "policy", QueuePolicy: &events.QueuePolicy{
		Cohorts: []string{cohort}, Backfill: &events.BackfillPolicy{BookAfter: new(events.Duration)},
	}})
}

// bookedScene has a queue of 4 GPUs, in which a job runs on 2 and a job of 4 waits.
func bookedScene(t *testing.T, running events.Spec) (f *fixture, large *ledger.Workload) {
	f = newFixture(t, false)
	f.queue("q", "lab", 4)
	f.bookAtOnce("lab")
	spec := f.Objects[f.submit("q", 2, 1, 0)].Job.Spec
	spec.MaxSeconds, spec.Serving = running.MaxSeconds, running.Serving
	f.decider.Cycle(1_000_000, 0)
	job := f.Objects[f.submit("q", 4, 1, 0)]
	f.expect(f.run(), 0, 0)
	return f, job.Bound
}

func TestNothingIsKeptForAJobThatServingWorkShutsOut(t *testing.T) {
	f, large := bookedScene(t, events.Spec{Serving: true})
	if large.Booking() != nil {
		t.Errorf("it has the booking %+v", large.Booking())
	}
	f.submit("q", 2, 1, 0)
	f.expect(f.run(), 1, 0)
}

func TestABookingMovesWithTheClock(t *testing.T) {
	f, large := bookedScene(t, events.Spec{MaxSeconds: 600})
	for _, step := range []events.Duration{600 * events.Minute, -599 * events.Minute} {
		want := large.Booking().Start.Add(step)
		cycle := f.decider.CycleAt(f.Now.Add(step), &events.Clock{Step: step}, 0).Cycle
		if got := large.Booking().Start; got != want || len(cycle.Decisions) > 0 {
			t.Errorf("after a step of %d it is booked for %d, with %d decisions; want %d and none", step, got, len(cycle.Decisions), want)
		}
	}
}

func TestABookingEndsWhenItsLocalQueueIsPointedElsewhere(t *testing.T) {
	f, large := bookedScene(t, events.Spec{MaxSeconds: 600})
	f.queue("tiny", "", 1)
	f.put(events.Object{Kind: events.KindLocalQueue, Namespace: "ns", Name: "q", LocalQueue: &events.LocalQueue{ClusterQueue: "tiny"}})
	f.run()
	if large.Booking() != nil || f.HasBookings() || len(f.ClusterQueues["q"].Booked) > 0 {
		t.Errorf("the booking %+v is left", large.Booking())
	}
}

func TestABookedJobIsNamedOnlyToThoseWhoMaySeeIt(t *testing.T) {
	f, large := bookedScene(t, events.Spec{MaxSeconds: 600})
	f.put(events.Object{Kind: events.KindNamespace, Name: "other"})
	f.put(events.Object{Kind: events.KindLocalQueue, Namespace: "other", Name: "theirs", LocalQueue: &events.LocalQueue{ClusterQueue: "q"}})
	spec := *large.Spec
	spec.Queue, spec.SchedulingHash, spec.PodSets = "theirs", events.Hash{1}, f.ClusterQueues["q"].Running[0].Spec.PodSets
	f.put(events.Object{Kind: events.KindWorkload, Namespace: "other", Name: "small", Workload: &events.Workload{Spec: &spec}})
	f.expect(f.run(), 0, 0)
	small := f.Objects["Workload/small"].Bound
	if text := explain.Waiting(f.State, small).Message; !strings.Contains(text, "booked for a Workload of ClusterQueue q") ||
		strings.Contains(text, "ns/"+large.Name) {
		t.Errorf("its condition says: %s", text)
	}
	if text := explain.Visibility(nil).Waiting(f.State, small).Message; !strings.Contains(text, "booked for ns/"+large.Name) {
		t.Errorf("an administrator is told: %s", text)
	}
}

func TestABookingInALargeClusterMovesSoonerOnItsOwnNodes(t *testing.T) {
	f := datacenter(t)
	f.queue("q", "lab", 100)
	f.bookAtOnce("lab")
	f.node("b/r1/n1", 4)
	for i := range 600 {
		f.node(fmt.Sprint("b/cpus/c", i), 0)
	}
	train := func(pods, seconds int32) *ledger.Workload {
		o := f.Objects[f.train(pods, 0, &events.TopologyRequest{Mode: events.Required, Level: "rack"})]
		o.Workload.Spec.MaxSeconds = seconds
		f.run()
		return o.Bound
	}
	long, short, large := train(1, 3600), train(1, 600), train(4, 600)
	if got := large.Booking().Start; got != long.End() {
		t.Errorf("it is booked for %d, want %d", got, long.End())
	}
	f.remove(long.ObjectUID)
	f.run()
	if got := large.Booking().Start; got != short.End() {
		t.Errorf("it is then booked for %d, want %d", got, short.End())
	}
}
