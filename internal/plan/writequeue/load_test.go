package writequeue_test

import (
	"slices"
	"strconv"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/observe"
	"github.com/docket-queue/docket/internal/plan/cache"
	"github.com/docket-queue/docket/internal/plan/writequeue"
)

func TestAFloodHoldsUpNoOtherTeam(t *testing.T) {
	c := newCluster(t)
	c.admit("flood", 2000)
	c.round(5)
	c.admit("quiet", 1)
	if !has(c.round(5), "2001") {
		t.Error("the other team's Workload is not in the next round")
	}
}

func TestARestartAmongManyRunningLetsTheCallerListenInBetween(t *testing.T) {
	const running = 1000
	c := newCluster(t)
	c.admit("flood", running)
	c.drain()
	var all []*cache.Object
	for _, object := range c.objects {
		all = append(all, cache.NewObject(observe.Seen{Kind: events.KindWorkload, Object: object}))
	}
	c.writes = writequeue.New(c.state, cache.New())
	c.writes.Listed(events.KindWorkload, all, strconv.Itoa(c.version))
	sent := c.next()
	if c.writes.Waiting() < running/2 || c.writes.Wake() != c.now {
		t.Fatalf("%d are left to plan, and it wakes at %d when it is %d", c.writes.Waiting(), c.writes.Wake(), c.now)
	}
	for c.writes.Wake() != 0 {
		sent = append(sent, c.next()...)
	}
	if len(sent) > 0 || c.writes.Waiting() > 0 {
		t.Errorf("it sent %d writes, and %d wait", len(sent), c.writes.Waiting())
	}
}

func TestAStopOvertakesItsTeamsStarts(t *testing.T) {
	for name, stop := range map[string]events.Decision{
		"eviction":     {Evict: &events.Evict{Reason: events.EvictedClusterQueueStopped}},
		"deactivation": {Deactivate: &events.Deactivate{Cause: events.ExecutionTimeExceeded}},
	} {
		c := newCluster(t)
		c.admit("flood", 2000)
		for range 10 {
			c.round(5)
		}
		c.decide(1, stop)
		if !has(c.round(5), "1") {
			t.Errorf("the %s is not in the next round", name)
		}
	}
}

// A manager gives up on a worker that takes a minute to bind a job to its Workload.
func TestAJobTakesItsWorkloadWhileLaterAdmissionsWait(t *testing.T) {
	c := newCluster(t)
	c.admit("flood", 2000)
	c.round(5)
	job := cache.NewObject(observe.Seen{Kind: "Job.batch", Object: &batchv1.Job{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: "flood", Name: "job", UID: "job", ResourceVersion: "1",
			Labels: map[string]string{api.QueueLabel: "q", api.PrebuiltWorkloadKey: "1"},
		},
		Spec: batchv1.JobSpec{Suspend: new(true)},
	}})
	c.state.Observe(&events.Fact{Object: observe.Observer{}.Object(job.Seen)})
	c.writes.Watched(job, false)
	c.decide(1, events.Decision{Bind: &events.Bind{Job: "job"}})
	if !slices.ContainsFunc(c.next(), func(r *writequeue.Request) bool { return r.Key == "job" && r.Purpose == apiwrite.ForObject }) {
		t.Errorf("it waits among %d others", c.writes.Waiting())
	}
}

func TestAReleaseOvertakesItsTeamsStatuses(t *testing.T) {
	c := newCluster(t)
	c.localQueue("flood")
	c.admit("flood", 1)
	c.drain()
	c.state.Observe(&events.Fact{Object: observe.Observer{}.Object(observe.Seen{Kind: events.KindWorkload, Object: c.objects["1"]})})
	c.decide(1, events.Decision{Evict: &events.Evict{Reason: events.EvictedPreempted}})
	c.drain()
	c.open("flood", 2000, events.Decision{Deactivate: &events.Deactivate{}})
	c.round(1)
	c.decide(1, events.Decision{Release: &events.Release{Requeue: true}})
	if !has(c.next(), "1") {
		t.Errorf("the release waits among %d others", c.writes.Waiting())
	}
}

// expectPromptRetry lets a request fail once the statuses that wait are all planned.
func (c *cluster) expectPromptRetry(sent *writequeue.Request) {
	statuses := c.next()
	for c.writes.Wake() == c.now { // until all are planned
		statuses = append(statuses, c.next()...)
	}
	for _, r := range statuses {
		c.land(r)
	}
	c.writes.Done(sent, writequeue.Outcome{Err: "etcdserver: request timed out"}, c.now)
	c.round(1000)
	isRetry := func(r *writequeue.Request) bool { return r.Target == sent.Target && r.Purpose == sent.Purpose }
	if !slices.ContainsFunc(append(c.round(1), c.round(1)...), isRetry) {
		c.Errorf("after its pause, it waits among %d others", c.writes.Waiting())
	}
}

func TestARefusedStartIsNotRetriedBehindAllStatuses(t *testing.T) {
	c := newCluster(t)
	c.localQueue("flood")
	c.admit("flood", 1)
	start := c.next()[0]
	c.open("flood", 2000, events.Decision{Deactivate: &events.Deactivate{}})
	c.expectPromptRetry(start)
}

func TestARefusedStopIsNotRetriedBehindAllReleases(t *testing.T) {
	c := newCluster(t)
	c.localQueue("flood")
	c.admit("flood", 1)
	c.drain()
	evict := events.Decision{Evict: &events.Evict{Reason: events.EvictedClusterQueueStopped}}
	c.decide(1, evict)
	stop := c.next()[0]
	c.open("flood", 2000, reserve("flood"), evict, events.Decision{Release: &events.Release{}})
	c.expectPromptRetry(stop)
}

func TestWritesInFlightFollowTheLatency(t *testing.T) {
	c := newCluster(t)
	c.admit("flood", 6000)
	after := func(rounds int, latency events.Time) (inFlight int) {
		for range rounds {
			inFlight = len(c.round(latency))
		}
		return inFlight
	}
	if got := after(1, 50); got != 32 {
		t.Errorf("it begins with %d", got)
	}
	if got := after(10, 50); got != 256 {
		t.Errorf("with a steady latency it has %d", got)
	}
	if got := after(3, 200); got != 32 {
		t.Errorf("with a fourfold latency it has %d", got)
	}
}

func TestTooManyRequestsHalvesTheWritesAndLosesNone(t *testing.T) {
	c := newCluster(t)
	c.admit("flood", 90)
	for _, want := range []int{32, 16, 8} {
		requests := c.next()
		if len(requests) != want {
			t.Fatalf("%d are in flight, want %d", len(requests), want)
		}
		for _, r := range requests {
			c.writes.Done(r, writequeue.Outcome{Err: "too many requests", Throttled: true, RetryAfter: 1000}, c.now)
		}
	}
	for range 900 {
		if has(c.round(1), "1") {
			t.Fatal("a write is sent again before the pause that the API server asked for")
		}
	}
	c.drain()
	for name, object := range c.objects {
		if object.Status.Admission == nil || len(object.Status.Conditions) != 2 {
			t.Fatalf("Workload %s shows %v", name, object.Status)
		}
	}
	if c.reasons["Admitted"] != 90 {
		t.Errorf("the Events are %v", c.reasons)
	}
}

func TestUnderLoadEachStartKeepsOneEvent(t *testing.T) {
	c := newCluster(t)
	c.admit("quiet", 3)
	c.drain()
	if c.reasons["Admitted"] != 3 || c.reasons["QuotaReserved"] != 3 {
		t.Errorf("three Workloads get %v", c.reasons)
	}
	clear(c.reasons)
	c.admit("flood", 1000)
	c.drain()
	if c.reasons["Admitted"] != 1000 || c.reasons["QuotaReserved"] != 0 {
		t.Errorf("a thousand get %v", c.reasons)
	}
}

func TestEventsGetTheirShareWhileAStartHangs(t *testing.T) {
	c := newCluster(t)
	c.admit("quiet", 2)
	c.land(c.next()[0])
	if requests := c.next(); len(requests) > 0 {
		t.Fatalf("%s competes with the start", requests[0].Doing)
	}
	for range 2 {
		c.now = c.writes.Wake()
		c.round(0)
	}
	if c.reasons["QuotaReserved"]+c.reasons["Admitted"] == 0 {
		t.Error("no Event is sent when the Queue wakes")
	}
}

func TestAQueuesCountsWaitOnlyWhileTheLoadLasts(t *testing.T) {
	c := newCluster(t)
	c.queue = &v1beta2.ClusterQueue{ObjectMeta: metav1.ObjectMeta{Name: "flood", UID: "queue"}}
	queue := c.storeQueue()
	c.state.Observe(&events.Fact{Object: observe.Observer{}.Object(queue.Seen)})
	c.writes.Watched(queue, false)
	c.drain()
	shown := map[int32]bool{}
	c.admit("flood", 4000)
	for range 20 {
		c.admit("flood", 10)
		c.round(250)
		shown[c.queue.Status.AdmittedWorkloads] = true
	}
	if len(shown) > 3 {
		t.Errorf("in 5 seconds of load, the queue shows %v", shown)
	}
	for len(c.round(1)) > 0 || c.writes.Waiting() > 0 {
		continue
	}
	if got := c.queue.Status.AdmittedWorkloads; got != 4200 {
		t.Errorf("after the load, it shows %d admitted", got)
	}
}

func TestALimitOnEventsSlowsNoStart(t *testing.T) {
	c := newCluster(t)
	c.admit("quiet", 10)
	c.round(1)
	for requests := c.next(); len(requests) > 0; requests = c.next() {
		for _, r := range requests {
			c.writes.Done(r, writequeue.Outcome{Err: "limit reached", Throttled: true}, c.now)
		}
	}
	c.admit("flood", 50)
	if got := len(c.next()); got != 32 || c.writes.DroppedEvents != 20 {
		t.Errorf("%d are in flight, and %d Events were dropped", got, c.writes.DroppedEvents)
	}
}
