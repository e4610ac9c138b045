package writequeue_test

import (
	"encoding/json"
	"strconv"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/observe"
	"github.com/docket-queue/docket/internal/plan/cache"
	"github.com/docket-queue/docket/internal/plan/writequeue"
)

// cluster is many bare Workloads, and an API server that answers in rounds.
type cluster struct {
	*testing.T
	state   *ledger.State
	writes  *writequeue.Queue
	now     events.Time
	objects map[string]*v1beta2.Workload
	queue   *v1beta2.ClusterQueue
	version int
	reasons map[string]int // of the Events that it took
}

func newCluster(t *testing.T) *cluster {
	c := &cluster{T: t, state: ledger.New(), now: 1_000_000, objects: map[string]*v1beta2.Workload{}, reasons: map[string]int{}}
	c.state.Observe(&events.Fact{IngestStarted: &events.IngestStarted{Log: "log"}})
	c.writes = writequeue.New(c.state, cache.New())
	return c
}

func (c *cluster) decide(id events.WorkloadID, decisions ...events.Decision) {
	c.state.Begin(c.now, 1)
	for _, d := range decisions {
		d.Workload = id
		if err := c.state.Apply(&d); err != nil {
			c.Fatal(err)
		}
	}
}

func (c *cluster) store(object *v1beta2.Workload) *cache.Object {
	c.version++
	object.ResourceVersion, c.objects[object.Name] = strconv.Itoa(c.version), object
	return cache.NewObject(observe.Seen{Kind: events.KindWorkload, Object: object})
}

func (c *cluster) storeQueue() *cache.Object {
	c.version++
	c.queue.ResourceVersion = strconv.Itoa(c.version)
	return cache.NewObject(observe.Seen{Kind: events.KindClusterQueue, Object: c.queue})
}

// localQueue puts a namespace's Workloads in the flow of the ClusterQueue of that name.
func (c *cluster) localQueue(namespace string) {
	c.state.Observe(&events.Fact{Object: &events.Object{
		Kind: events.KindLocalQueue, Namespace: namespace, Name: "q", UID: "lq", LocalQueue: &events.LocalQueue{ClusterQueue: namespace},
	}})
}

func (c *cluster) admit(namespace string, count int) {
	c.open(namespace, count, reserve(namespace), events.Decision{Admit: &events.Step{}})
}

func reserve(queue string) events.Decision {
	return events.Decision{Reserve: &events.Admission{ClusterQueue: queue, PodSets: []events.PodSetAssignment{{Name: "main", Count: 1}}}}
}

// open adds Workloads, which are named by their IDs.
func (c *cluster) open(namespace string, count int, then ...events.Decision) {
	for range count {
		id := c.state.LastID + 1
		name := strconv.Itoa(int(id))
		live := c.store(&v1beta2.Workload{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name, UID: types.UID(name)},
			Spec:       v1beta2.WorkloadSpec{QueueName: "q", PodSets: []v1beta2.PodSet{{Name: "main", Count: 1}}},
		})
		c.state.Observe(&events.Fact{Object: observe.Observer{}.Object(live.Seen)})
		c.writes.Watched(live, false)
		c.decide(id, append([]events.Decision{{Open: &events.Open{Object: events.UID(name)}}}, then...)...)
	}
}

func (c *cluster) next() (requests []*writequeue.Request) {
	c.writes.Changed(c.now)
	for r := c.writes.Next(c.now); r != nil; r = c.writes.Next(c.now) {
		requests = append(requests, r)
	}
	return requests
}

func (c *cluster) land(r *writequeue.Request) {
	var out writequeue.Outcome
	if event, ok := r.Body.(*corev1.Event); ok {
		c.reasons[event.Reason]++
	} else if r.Target.Kind == events.KindClusterQueue {
		c.queue = c.queue.DeepCopy()
		if err := json.Unmarshal(must(json.Marshal(r.Body)), c.queue); err != nil {
			c.Fatal(err)
		}
		out.Object = c.storeQueue()
	} else {
		object := c.objects[r.Target.Name].DeepCopy()
		if err := json.Unmarshal(must(json.Marshal(r.Body)), object); err != nil {
			c.Fatal(err)
		}
		out.Object = c.store(object)
	}
	if result := c.writes.Done(r, out, c.now); result != writequeue.Took {
		c.Fatalf("%s %v: %s", r.Doing, r.Target, result)
	}
}

// round sends what there is room for, and answers it all after a latency.
func (c *cluster) round(latency events.Time) []*writequeue.Request {
	requests := c.next()
	c.now += latency
	for _, r := range requests {
		c.land(r)
	}
	return requests
}

// drain moves the clock only as far as the Queue asks.
func (c *cluster) drain() {
	for len(c.round(1)) > 0 || c.writes.Wake() != 0 {
		if c.writes.Waiting() == 0 {
			c.now = max(c.now, c.writes.Wake())
		}
	}
}

func has(requests []*writequeue.Request, name string) bool {
	for _, r := range requests {
		if r.Target.Name == name {
			return true
		}
	}
	return false
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
