package topology_test

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"testing"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/observe"
	"github.com/docket-queue/docket/internal/plan/cache"
	"github.com/docket-queue/docket/internal/plan/writequeue"
)

const host = events.HostnameLabel

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// world is one bare Workload, whose first pod set is placed, and an API server for its pods.
type world struct {
	testing.TB
	state    *ledger.State
	queue    *writequeue.Queue
	now      events.Time
	workload *v1beta2.Workload

	version int
	pods    map[string]*corev1.Pod
	unseen  []change // by the watch
	status  *writequeue.Request
}

type change struct {
	pod     *corev1.Pod
	deleted bool
}

func newWorld(t testing.TB, podSets ...v1beta2.PodSet) *world {
	w := &world{TB: t, state: ledger.New(), now: 1_000_000, pods: map[string]*corev1.Pod{}, version: 1}
	w.workload = &v1beta2.Workload{
		ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: "wl", UID: "wl", ResourceVersion: "1"},
		Spec:       v1beta2.WorkloadSpec{QueueName: "q", PodSets: podSets},
	}
	flavor := &events.Flavor{Topology: "t", NodeLabels: []events.Label{{Key: "pool", Value: "a"}}}
	for _, f := range []events.Fact{
		{IngestStarted: &events.IngestStarted{Log: "log"}},
		{List: &events.List{Kind: events.KindNode, Begin: true, End: true, Unserved: true}},
		{Object: &events.Object{Kind: events.KindTopology, Name: "t", UID: "topology", Topology: &events.Topology{Levels: []string{"rack", host}}}},
		{Object: &events.Object{Kind: events.KindResourceFlavor, Name: "a", UID: "flavor", Flavor: flavor}},
		{Object: observe.Observer{}.Object(observe.Seen{Kind: events.KindWorkload, Object: w.workload})},
	} {
		w.state.Observe(&f)
	}
	w.decide(events.Decision{Open: &events.Open{Object: "wl"}})
	w.restart()
	w.next()
	return w
}

func (w *world) decide(decisions ...events.Decision) {
	w.state.Begin(w.now, 1)
	for _, d := range decisions {
		d.Workload = 1
		if err := w.state.Apply(&d); err != nil {
			w.Fatal(err)
		}
	}
}

// assign admits the Workload, or else moves it.
func (w *world) assign(levels []string, domains events.Domains) {
	podSet, topologyAssignment := w.workload.Spec.PodSets[0], &events.TopologyAssignment{Levels: levels, Domains: domains, Flavor: "a"}
	if w.state.Workloads[1].Admission() != nil {
		w.decide(events.Decision{Relocate: &events.Relocate{PodSets: []events.Move{{PodSet: podSet.Name, Topology: topologyAssignment}}}})
		return
	}
	reserve := &events.Admission{
		ClusterQueue: "cq",
		PodSets:      []events.PodSetAssignment{{Name: podSet.Name, Count: podSet.Count, Topology: topologyAssignment}},
	}
	w.decide(events.Decision{Reserve: reserve}, events.Decision{Admit: &events.Step{}})
}

func live(pod *corev1.Pod) *cache.Object {
	return cache.NewObject(observe.Seen{Kind: apiwrite.KindJobPod, Object: pod})
}

// restart replaces the actuator.
func (w *world) restart() {
	w.now++
	w.queue, w.status = writequeue.New(w.state, cache.New()), nil
	w.queue.Listed(events.KindWorkload, []*cache.Object{cache.NewObject(observe.Seen{Kind: events.KindWorkload, Object: w.workload})}, "1")
	w.relist()
}

func (w *world) names() []string { return slices.Sorted(maps.Keys(w.pods)) }

func (w *world) relist() {
	var all []*cache.Object
	for _, name := range w.names() {
		all = append(all, live(w.pods[name]))
	}
	w.unseen = nil
	w.queue.Listed(apiwrite.KindJobPod, all, strconv.Itoa(w.version))
}

func (w *world) watch(changes int) {
	for _, c := range w.unseen[:changes] {
		w.queue.Watched(live(c.pod), c.deleted)
	}
	w.unseen = w.unseen[changes:]
}

func (w *world) store(pod *corev1.Pod, deleted bool) {
	w.version++
	pod.ResourceVersion, w.unseen = strconv.Itoa(w.version), append(w.unseen, change{pod, deleted})
	w.pods[pod.Name] = pod
	if deleted {
		delete(w.pods, pod.Name)
	}
}

func (w *world) newPod(name string) *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Namespace:         "ns",
			Name:              name,
			UID:               types.UID(name + "/" + strconv.Itoa(w.version)),
			CreationTimestamp: metav1.Unix(int64(w.now)/1000, 0),
			Labels: map[string]string{
				api.PodSetLabel: w.workload.Spec.PodSets[0].Name,
			},
			Annotations: map[string]string{api.WorkloadAnnotation: "wl"},
		},
		Spec:   corev1.PodSpec{SchedulingGates: []corev1.PodSchedulingGate{jobs.TopologyGate}, NodeSelector: map[string]string{}},
		Status: corev1.PodStatus{Phase: corev1.PodPending},
	}
}

// next returns the pods' writes. One of the Workload's status is kept in flight.
func (w *world) next() (requests []*writequeue.Request) {
	w.queue.Changed(w.now)
	for r := w.queue.Next(w.now); r != nil; r = w.queue.Next(w.now) {
		switch r.Target.Kind {
		case apiwrite.KindJobPod:
			requests = append(requests, r)
		case events.KindWorkload:
			w.status = r
		default:
			w.queue.Done(r, writequeue.Outcome{}, w.now)
		}
	}
	return requests
}

// land applies a patch, if it is for the pod's present version.
func (w *world) land(r *writequeue.Request) writequeue.Outcome {
	old := w.pods[r.Target.Name]
	if old == nil {
		return writequeue.Outcome{Gone: true, Err: "not found"}
	}
	pod := &corev1.Pod{}
	if err := json.Unmarshal(must(jsonpatch.MergePatch(must(json.Marshal(old)), must(json.Marshal(r.Body)))), pod); err != nil {
		w.Fatal(err)
	}
	if pod.ResourceVersion != old.ResourceVersion {
		return writequeue.Outcome{Object: live(old), Conflict: true, Err: "conflict"}
	}
	w.store(pod, false)
	return writequeue.Outcome{Object: live(pod)}
}

// fail ends a request without saying whether it has landed, or will.
func (w *world) fail(r *writequeue.Request, answer string) {
	out := writequeue.Outcome{Err: answer, Gone: true}
	if pod := w.pods[r.Target.Name]; pod != nil {
		out.Object, out.Gone = live(pod), false
	}
	w.queue.Done(r, out, w.now)
}

// settle runs without faults until nothing is left to write, and returns what was.
func (w *world) settle() (sent []*writequeue.Request) {
	for {
		w.watch(len(w.unseen))
		requests := w.next()
		if requests == nil {
			return sent
		}
		for _, r := range requests {
			w.queue.Done(r, w.land(r), w.now)
		}
		sent = append(sent, requests...)
	}
}

func gated(pod *corev1.Pod) bool { return len(pod.Spec.SchedulingGates) > 0 }

func over(pod *corev1.Pod) bool {
	return pod.DeletionTimestamp != nil || pod.Status.Phase == corev1.PodFailed || pod.Status.Phase == corev1.PodSucceeded
}
