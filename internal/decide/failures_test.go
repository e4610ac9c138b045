package decide_test

import (
	"strings"
	"testing"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide"
	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/ledger"
)

func containing(t *testing.T) (*fixture, *[]*decide.Failure) {
	f, failures := newFixture(t, false), new([]*decide.Failure)
	f.encode = true
	f.decider.Contain = func(failure *decide.Failure) { *failures = append(*failures, failure) }
	f.queue("q", "lab", 2)
	return f, failures
}

func TestManyLongReasonsFitInTheirCycles(t *testing.T) {
	f := newFixture(t, false)
	f.encode = true
	put := func(finished events.Condition) {
		for i := range 1500 {
			f.put(events.Object{Kind: events.KindWorkload, Namespace: "ns", Name: strings.Repeat("w", i+1), Workload: &events.Workload{
				Spec: &events.Spec{}, Status: events.Status{Finished: finished},
			}})
		}
		f.run()
	}
	put(events.Condition{})
	put(events.Condition{True: true, Reason: strings.Repeat("r", 2000)})
	for _, w := range f.Workloads {
		if len(w.Finished().Reason) != 1024 {
			t.Fatalf("Workload %d has a reason of %d bytes", w.ID, len(w.Finished().Reason))
		}
	}
}

func TestAWorkloadWhoseDecisionIsTooLargeIsSetAsideUntilItChanges(t *testing.T) {
	f, failures := containing(t)
	bad := f.Objects[f.submit("q", 1, 2, 0)]
	good := bad.Job.Spec.PodSets[0].Pod.Containers[0].Requests[0]
	bad.Job.Spec.PodSets[0].Pod.Containers[0].Requests[0].Resource = strings.Repeat("x", 2<<20)
	f.submit("q", 1, 1, 0)
	f.expect(f.run(), 1, 0)
	if w := bad.Bound; w.Aside() != events.AsideTooLarge || !strings.Contains(explain.Waiting(f.State, w).Message, "too large") {
		t.Fatalf("it is set aside for %q, and waits for %+v", w.Aside(), explain.Waiting(f.State, w))
	}
	f.expect(f.run(), 0, 0)
	if len(*failures) != 1 {
		t.Errorf("it has failed %d times", len(*failures))
	}
	f.editJob(bad.Bound, func(job *events.Job) { job.Spec.PodSets[0].Pod.Containers[0].Requests[0] = good })
	f.expect(f.run(), 1, 0)
}

func TestRunningWorkThatIsSetAsideKeepsItsQuota(t *testing.T) {
	f, failures := containing(t)
	f.submit("q", 2, 1, 0)
	w := f.run().admitted[0]
	cq := f.ClusterQueues["q"]
	delete(f.ClusterQueues, "q") // the next look at the Workload panics
	f.decider.Contain = func(failure *decide.Failure) { *failures, f.ClusterQueues["q"] = append(*failures, failure), cq }
	f.Listener.WorkloadChanged(w)
	f.run()
	f.preemptor("q", 1, 9)
	f.expect(f.run(), 0, 0)
	if w.Aside() != events.AsideInternalError || !w.ShouldRun() || len(*failures) != 1 {
		t.Fatalf("it is set aside for %q, after %d failures, and should run: %t", w.Aside(), len(*failures), w.ShouldRun())
	}
	f.decider = decide.New(f.State)
	f.decider.TryAgain()
	f.expect(f.run(), 0, 1)
}

func TestAQueueThatFailsIsSetAside(t *testing.T) {
	f, _ := containing(t)
	f.queue("other", "", 1)
	waiting := f.Objects[f.submit("q", 3, 1, 0)]
	f.run()
	f.ClusterQueues["q"].Claimants = []*ledger.Workload{nil} // the next look at the cohort panics
	f.Listener.TreeChanged(f.ClusterQueues["q"].Root)
	f.submit("other", 1, 1, 0)
	f.expect(f.run(), 1, 0)
	if f.ClusterQueues["q"].Object.Aside == "" || f.ClusterQueues["other"].Object.Aside != "" {
		t.Fatalf("set aside: %v", f.AsideObjects())
	}
	f.ClusterQueues["q"].Claimants = nil
	f.submit("q", 1, 1, 0)
	f.expect(f.run(), 0, 0)
	if wait := explain.Waiting(f.State, waiting.Bound); !strings.Contains(wait.Message, "ClusterQueue q is set aside") {
		t.Errorf("its Workload says %q", wait.Message)
	}
	f.queue("q", "lab", 4)
	f.expect(f.run(), 2, 0)
}

func TestAFailureInMidDecisionIsSetAsideOnANewState(t *testing.T) {
	scene := func() (*fixture, *[]*decide.Failure) {
		f, failures := containing(t)
		bad := f.Objects[f.submit("q", 1, 1, 0)]
		f.submit("q", 1, 1, 0)
		f.decider.Watch = func(d *events.Decision) {
			if d.Open != nil && d.Open.Job == bad.UID {
				panic("a bug")
			}
		}
		return f, failures
	}
	f, failures := scene()
	func() {
		defer func() {
			if cause := recover(); len(*failures) != 1 || cause != (*failures)[0] {
				t.Fatalf("it ended with %v, after %d failures", cause, len(*failures))
			}
		}()
		f.run()
	}()
	f, _ = scene()
	f.decider.SetAside((*failures)[0])
	f.expect(f.run(), 1, 0)
}
