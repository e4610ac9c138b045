package decide_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide"
	"github.com/docket-queue/docket/internal/decide/admit"
	"github.com/docket-queue/docket/internal/ledger"
)

// lab is one seed's queues, which backfill, and their jobs, which all keep their limits.
type lab struct {
	*fixture
	*rand.Rand
	seed uint64
	// firm means that nothing may put a booking off: there is one priority, no preemption, and a policy on the root cohort.
	firm, placed bool
	runs         map[string]events.Duration
	ends         map[events.WorkloadID]events.Time
	wake         events.Time
	seen         map[string]int
	story        []string
}

func TestBookingsKeepTheirPromises(t *testing.T) {
	seen := map[string]int{}
	for seed := *firstSeed; seed < *firstSeed+*seeds/12; seed++ {
		l := &lab{
			fixture: newFixture(t, seed%5 == 0), Rand: rand.New(rand.NewPCG(seed, 1)), seed: seed, firm: seed%2 == 0, placed: seed%3 == 0,
			runs: map[string]events.Duration{}, ends: map[events.WorkloadID]events.Time{}, seen: seen,
		}
		l.build()
		jobs, apart := 25, 40
		if seed%7 == 0 { // more are due than are booked
			jobs, apart = 70, 6
		}
		for range jobs {
			l.submit()
			l.pass(events.Duration(l.IntN(apart)) * events.Second)
		}
		for len(l.ends) > 0 {
			l.pass(events.Duration(1+l.IntN(200)) * events.Second)
		}
		for _, w := range l.Workloads {
			if admit.NeverFits(l.State, w) == nil && len(w.Spec.PodSets) == 1 && !w.Queue.ClusterQueue.Spec.Strict {
				l.failf("%s could fit, and waits in an idle cluster", w.Name)
			}
		}
	}
	t.Log(seen)
	for _, what := range []string{"booked", "no time", "sooner", "later", "on time", "deadline", "QuotaBooked", "NodesBooked"} {
		if seen[what] == 0 && *seeds >= 500 {
			t.Errorf("no seed brought about: %s", what)
		}
	}
}

func (l *lab) failf(format string, args ...any) {
	l.Helper()
	for _, line := range l.story {
		l.Log(line)
	}
	l.Fatalf("seed %d at %d: %s", l.seed, l.Now, fmt.Sprintf(format, args...))
}

func (l *lab) tell(v any) {
	text, _ := json.Marshal(v)
	l.story = append(l.story, fmt.Sprintf("%d %s", l.Now, text))
}

func (l *lab) groups() []events.ResourceGroup {
	group := events.ResourceGroup{Resources: []string{"cpu", "gpu"}}
	for _, flavor := range []string{"a100", "h100"}[:1+l.seed/2%2] {
		gpu := events.Quota{Resource: "gpu", Nominal: l.Int64N(7)}
		if l.IntN(4) == 0 {
			gpu.LendingLimit = new(l.Int64N(gpu.Nominal + 1))
		}
		if l.IntN(4) == 0 {
			gpu.BorrowingLimit = new(l.Int64N(5))
		}
		quotas := []events.Quota{{Resource: "cpu", Nominal: 6}, gpu}
		group.Flavors = append(group.Flavors, events.FlavorQuota{Flavor: flavor, Quotas: quotas})
	}
	l.tell(group)
	return []events.ResourceGroup{group}
}

func (l *lab) build() {
	config := l.Config
	config.PodsReady = nil
	l.Observe(&events.Fact{Config: &config})
	flavor := &events.Flavor{}
	if l.placed {
		flavor.Topology = "dc"
		levels := []string{"rack", events.HostnameLabel}
		l.put(events.Object{Kind: events.KindTopology, Name: "dc", Topology: &events.Topology{Levels: levels}})
		for i := range 4 {
			name := fmt.Sprint("n", i)
			l.put(events.Object{
				Kind: events.KindNode, Name: name,
				Labels: []events.Label{{Key: events.HostnameLabel, Value: name}, {Key: "rack", Value: fmt.Sprint("r", i/2)}},
				Node: &events.Node{Ready: true, Allocatable: []events.Quantity{
					{Resource: "cpu", Value: 100}, {Resource: "gpu", Value: 3}, {Resource: "pods", Value: 100},
				}},
			})
		}
	}
	l.put(events.Object{Kind: events.KindResourceFlavor, Name: "a100", Flavor: flavor})
	l.put(events.Object{Kind: events.KindResourceFlavor, Name: "h100", Flavor: flavor})
	l.put(events.Object{Kind: events.KindCohort, Name: "team", Cohort: &events.Cohort{Parent: "lab", Weight: 1e9, Groups: l.groups()}})
	for i, cohort := range []string{"team", "team", "lab"} {
		name := fmt.Sprint("q", i)
		cq := &events.ClusterQueue{Cohort: cohort, Weight: 1e9, Namespaces: &events.Selector{}, Groups: l.groups()}
		if !l.firm && l.IntN(2) == 0 {
			cq.Preemption = events.Preemption{WithinQueue: events.LowerPriority, Reclaim: events.LowerPriority}
		}
		cq.Strict = !l.firm && i == 2 && l.IntN(3) == 0
		l.put(events.Object{Kind: events.KindClusterQueue, Name: name, ClusterQueue: cq})
		l.put(events.Object{Kind: events.KindLocalQueue, Namespace: "ns", Name: name, LocalQueue: &events.LocalQueue{ClusterQueue: name}})
	}
	policy := &events.QueuePolicy{
		Cohorts:  []string{"lab"},
		Backfill: &events.BackfillPolicy{BookAfter: new(events.Duration(l.IntN(2)) * events.Minute)},
	}
	if !l.firm && l.IntN(3) > 0 {
		policy.Cohorts, policy.ClusterQueues = []string{"team"}[:l.IntN(2)], []string{"q0"}
	}
	l.tell(policy)
	l.put(events.Object{Kind: events.KindQueuePolicy, Name: "policy", QueuePolicy: policy})
	l.decider.Watch = l.watch
	l.cycleAt(1_000_000)
}

func (l *lab) submit() {
	spec := &events.Spec{Queue: fmt.Sprint("q", l.IntN(3))}
	for _, name := range []string{"a", "b"}[:1+l.IntN(6)/5] {
		podSet := events.PodSet{Name: name, Count: 1 + l.Int32N(3)*l.Int32N(3)}
		requests := []events.Quantity{{Resource: "cpu", Value: 1}, {Resource: "gpu", Value: 1 + l.Int64N(2)}}
		podSet.Pod.Containers = []events.Container{{Requests: requests}}
		if l.placed && l.IntN(2) == 0 {
			podSet.Topology = &events.TopologyRequest{Mode: events.Required, Level: "rack"}
		}
		if name == "a" && podSet.Count > 2 && l.IntN(5) == 0 {
			podSet.MinCount = 2
		}
		spec.PodSets = append(spec.PodSets, podSet)
	}
	text, _ := json.Marshal(spec)
	shape := sha256.Sum256(text)
	spec.SchedulingHash = events.Hash(shape[:])
	l.jobs++
	name, seconds := fmt.Sprint("w", l.jobs), 20+l.Int32N(400)
	l.runs[name] = events.Duration(seconds) * events.Second
	if l.IntN(8) > 0 {
		spec.MaxSeconds = seconds * (1 + l.Int32N(3))
	}
	var priority int32
	if !l.firm {
		priority = l.Int32N(5) / 3
	}
	o := events.Object{
		Kind: events.KindWorkload, Namespace: "ns", Name: name, UID: events.UID(name), Created: l.Now,
		Workload: &events.Workload{Priority: priority, Spec: spec},
	}
	l.tell(o)
	l.Observe(&events.Fact{Object: &o})
	l.cycleAt(l.Now)
}

// pass lets jobs end, and the scheduler wake, for some time.
func (l *lab) pass(d events.Duration) {
	for until := l.Now.Add(d); l.Now < until; {
		next := until
		for _, at := range append(slices.Collect(maps.Values(l.ends)), l.wake) {
			if at > l.Now {
				next = min(next, at)
			}
		}
		for _, id := range slices.Sorted(maps.Keys(l.ends)) {
			if l.ends[id] <= next {
				l.remove(l.Workloads[id].ObjectUID)
				delete(l.ends, id)
			}
		}
		l.cycleAt(next)
	}
}

// cycleAt also has a restored state decide. That looks at everything, so it finds any wake-up that was missed.
func (l *lab) cycleAt(now events.Time) {
	want := decide.New(l.restored()).Cycle(now, 0)
	got := l.decider.Cycle(now, 0)
	if got.More || !bytes.Equal(events.EncodeCycle(&got.Cycle), events.EncodeCycle(&want.Cycle)) {
		other, _ := json.Marshal(want.Cycle)
		l.failf("a restored state decides %s", other)
	}
	l.wake = got.Wake
	for _, w := range l.Booked() {
		if start := w.Booking().Start; l.firm && start != 0 && start <= now {
			l.failf("%s has not started by %d", w.Name, start)
		}
	}
}

func (l *lab) watch(d *events.Decision) {
	if d.Open == nil {
		l.tell(d)
	}
	switch w := l.Workloads[d.Workload]; {
	case d.Admit != nil:
		l.ends[w.ID] = l.Now.Add(l.runs[w.Name])
	case d.Evict != nil:
		l.ends[w.ID] = l.Now.Add(events.Duration(1+l.IntN(100)) * events.Second)
	case d.Reserve != nil && w.Booking() != nil && w.Booking().Start == l.Now:
		l.seen["on time"]++
	case d.EndBy != nil:
		l.seen["deadline"]++
	case d.Wait != nil:
		for _, r := range d.Wait.Rejections {
			l.seen[string(r.Cause)]++
		}
	case d.Unbook != nil && l.firm:
		l.failf("%s loses its booking", w.Name)
	case d.Book != nil:
		l.watchBooking(w, d.Book)
	}
}

func (l *lab) watchBooking(w *ledger.Workload, next *events.Booking) {
	switch old := w.Booking(); {
	case old == nil && next.Start == 0:
		l.seen["no time"]++
	case old == nil:
		l.seen["booked"]++
	case old.Start == 0 || (next.Start != 0 && next.Start <= old.Start):
		l.seen["sooner"]++
	case l.firm:
		l.failf("%s is put off from %d to %d", w.Name, old.Start, next.Start)
	default:
		l.seen["later"]++
	}
}
