package e2e

import (
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/test/e2e/story"
)

// In Kueue, a dispatched Job that was preempted on the manager kept its quota for
// ever, as its mirrored status never went inactive.

// recallTimeout is how long a worker gets to stop a job before that is deleted.
const recallTimeout = 10 * time.Second

// recall is a full manager whose Job "victim" runs in the east. All else goes west.
type recall struct {
	*story.Fleet
	remote  *batchv1.Job
	history *story.History
	doubled func() time.Time
}

func beginRecall(t *testing.T) recall {
	f := story.WholeFleet(t)
	f.Connect(4)
	f.Create(&v1beta2.WorkloadPriorityClass{ObjectMeta: f.GlobalMeta("high"), Value: 100})
	f.West.Create(&v1beta2.WorkloadPriorityClass{ObjectMeta: f.GlobalMeta("high"), Value: 100})
	f.Queue("q", 2, f.Checked(story.DispatchCheck), func(spec *v1beta2.ClusterQueueSpec) {
		spec.Preemption = &v1beta2.ClusterQueuePreemption{WithinClusterQueue: "LowerPriority"}
	})
	r := recall{Fleet: f, history: f.History(), doubled: f.WatchForDouble("victim")}
	f.Steer(f.East)
	f.Submit("victim", "q", 2)
	f.RunsOn(f.East, "victim")
	r.remote = f.East.Job("victim")
	f.Steer(f.West)
	return r
}

func (r recall) preempt() {
	r.Helper()
	r.Submit("urgent", "q", 2, story.Label(api.PriorityClassLabel, r.Global("high")))
	r.Shows("victim", "Preempted=True/InClusterQueue")
}

// preemptHalfway returns once the east has been asked to stop the victim, which
// it cannot do until its actuator is started again.
func (r recall) preemptHalfway() {
	r.Helper()
	r.Must(r.East.Docket.Actuator.Stop())
	copied := r.East.Workload("victim")
	r.preempt()
	r.Eventually("the worker is asked to stop the victim", func() error {
		if err := r.East.Client.Get(r.Context(), client.ObjectKeyFromObject(copied), copied); err != nil {
			return client.IgnoreNotFound(err)
		}
		return story.Want(
			story.Is(copied, api.ConditionDeactivationTarget) || copied.DeletionTimestamp != nil,
			"it shows %v",
			copied.Status.Conditions,
		)
	})
}

// writesNothing checks for a moment that none of the three clusters is written
// to. It looks no further than a deadline at which Docket is to act, if one is given.
func (r recall) writesNothing(deadline time.Time) {
	r.Helper()
	count := func() (sums [3]float64) {
		for i, s := range []*story.Story{r.Story, r.East.Story, r.West.Story} {
			for _, n := range s.Writes() {
				sums[i] += n
			}
		}
		return sums
	}
	var before [3]float64
	still := 0
	r.Eventually("nobody writes", func() error {
		last := before
		before, still = count(), still+1
		if before != last || r.Docket.Idle() != nil {
			still = 0
		}
		return story.Want(still >= 5, "the writes go on")
	})
	r.Stays("nobody writes", func() error {
		now := count()
		return story.Want(
			now == before || (!deadline.IsZero() && time.Now().After(deadline)),
			"the writes to manager, east and west went from %v to %v",
			before,
			now,
		)
	})
}

// takeTurns follows the preemptor to its end, and the victim to its next worker.
func (r recall) takeTurns() {
	r.Helper()
	r.RunsOn(r.West, "urgent")
	r.Waits("victim", "Waiting for quota")
	r.Eventually("the victim shows no pods", func() error { return story.Equal("their number", r.Job("victim").Status.Active, 0) })
	r.Uses("q", 2)
	r.writesNothing(time.Time{})

	r.SucceedOn(r.West, "urgent")
	r.RunsOn(r.West, "victim")
	r.history.Expect("start victim", "stop victim", "start urgent", "start victim")
}

// finish is takeTurns for an east that can be reached.
func (r recall) finish() {
	r.Helper()
	r.East.Vacated()
	r.takeTurns()
	r.SucceedOn(r.West, "victim")
	r.Must(story.Want(r.doubled().IsZero(), "the victim ran on both workers"))
}

func TestDispatchedJobIsPreempted(t *testing.T) {
	r := beginRecall(t)
	r.preempt()
	r.finish()
}

func TestPreemptedJobVanishesFromWorker(t *testing.T) {
	r := beginRecall(t)
	r.preemptHalfway()
	r.Must(client.IgnoreNotFound(r.East.Client.Delete(r.Context(), r.remote, client.PropagationPolicy(metav1.DeletePropagationBackground))))
	r.Must(r.East.Docket.Start())
	r.finish()
}

func TestManagerIsKilledInAPreemption(t *testing.T) {
	r := beginRecall(t)
	began := time.Now()
	r.preemptHalfway()
	r.writesNothing(began.Add(recallTimeout))
	r.Docket.Kill()
	r.Must(r.East.Docket.Start())
	r.Eventually(
		"the worker stops the victim unseen",
		func() error { return story.Equal("the number of its pods", len(r.East.Pods("victim")), 0) },
	)
	r.Must(r.Docket.Start())
	r.finish()
}

func TestWorkerDropsOutInAPreemption(t *testing.T) {
	r := beginRecall(t)
	earliest := time.Now().Add(story.WorkerLostTimeout)
	r.East.Relay.Cut()
	r.Active(r.East.Link, "False/ClientConnectionFailed")
	r.preempt()
	r.writesNothing(earliest)
	r.Eventually("the victim's quota is released", func() error {
		return story.Want(r.Workload("victim").Status.Admission == nil, "it is held")
	})
	r.Must(story.Want(time.Now().After(earliest), "the quota was released before workerLostTimeout"))
	r.takeTurns()

	// This is the one way to run twice, and it shows that the look-out works.
	r.Eventually("the victim runs on both workers", func() error { return story.Want(!r.doubled().IsZero(), "it was not seen to") })
	r.Must(story.Want(r.doubled().After(earliest), "it did so before workerLostTimeout"))

	// Kueue would keep the stale run, as the one admitted first.
	second := r.West.Job("victim")
	r.East.Relay.Mend()
	r.East.Vacated()
	r.Must(story.Equal("the UID of the Job in the west", r.West.Job("victim").UID, second.UID))
	r.SucceedOn(r.West, "victim")
}
