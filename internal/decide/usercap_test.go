package decide_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
)

func (f *fixture) capUsers(gpus int64) {
	f.put(events.Object{Kind: events.KindQueuePolicy, Name: "policy", QueuePolicy: &events.QueuePolicy{
		ClusterQueues: []string{"q"}, PerUser: &events.PerUserPolicy{Resources: []events.Quantity{{Resource: "gpu", Value: gpus}}},
	}})
}

func TestWorkWithNoUserIsCappedByNamespace(t *testing.T) {
	f := newBackfillFixture(t, 8)
	f.capUsers(2)
	f.put(events.Object{Kind: events.KindNamespace, Name: "other"})
	f.Observe(&events.Fact{Object: &events.Object{
		Kind: events.KindLocalQueue, Namespace: "other", Name: "q", UID: "other/q", LocalQueue: &events.LocalQueue{ClusterQueue: "q"},
	}})
	for _, step := range []struct {
		user, namespace string
		starts          bool
	}{{"", "ns", true}, {"", "ns", false}, {"", "other", true}, {"ann", "ns", true}, {"ann", "other", false}} {
		f.offer(&timedJob{user: step.user, namespace: step.namespace, gpus: 2}, f.Now)
		if admitted, _ := f.runAt(f.Now); (len(admitted) == 1) != step.starts {
			t.Errorf("%+v: %d are admitted", step, len(admitted))
		}
	}
}

// 100,000 jobs wait, and one that runs ends. Each user has jobs of up to 8 sizes.
func BenchmarkUserCap(b *testing.B) {
	const limit = 8
	for _, c := range []struct {
		name        string
		users, gpus int
	}{
		{"users=10/at-cap", 10, 1e6},
		{"users=1000/at-cap", 1000, 1e6},
		{"users=100/queue-full", 100, 200},
		{"users=1000/queue-full", 1000, 200},
	} {
		b.Run(c.name, func(b *testing.B) {
			f := newBackfillFixture(b, int64(c.gpus))
			f.capUsers(limit)
			for i := range 100_000 {
				f.offer(&timedJob{user: fmt.Sprint("u", i%c.users), gpus: int64(1 + (i+i/c.users)%limit)}, f.Now)
			}
			running, _ := f.runAt(f.Now)
			var spent time.Duration
			for b.Loop() {
				done := running[0]
				again := &timedJob{user: done.User(), gpus: done.Spec.PodSets[0].Pod.Containers[0].Requests[0].Value}
				var admitted []*ledger.Workload
				timed(&spent, func() {
					f.end(done, events.Succeeded)
					admitted, _ = f.runAt(f.Now.Add(events.Millisecond))
				})
				f.remove(done.JobUID)
				f.offer(again, f.Now)
				more, _ := f.runAt(f.Now)
				running = append(append(running[1:], admitted...), more...)
			}
			b.ReportMetric(float64(spent.Nanoseconds())/float64(b.N), "ns/op")
		})
	}
}
