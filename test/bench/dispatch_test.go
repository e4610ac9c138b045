package bench

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apimeta "k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/test/e2e/story"
)

const (
	// dispatchedJobs is above inFlight, so that writes which hang would fill a shared limit.
	dispatchedJobs = 40
	// dispatchTimeout is reached only if some Job is never dispatched.
	dispatchTimeout = 5 * time.Minute
)

// third is the state of the last worker. It never admits, so the same two
// workers run the Jobs in every round.
type third string

const (
	healthy third = "healthy"
	// absent is not in the MultiKueueConfig. It is the stricter baseline, since a
	// healthy worker's copies take processor time that an unreachable one's do not.
	absent third = "absent"
	// silent freezes as the round begins, so it is nominated and its writes hang.
	silent third = "silent"
	// down refuses connections, and Docket has noticed.
	down third = "down"
)

type fleet struct {
	bench
	workers []bench
	names   []string
	relay   *story.Relay // the third's
}

// BenchmarkDispatch compares rounds that differ only in the third worker. They
// run there and back, so that a drift in the machine's speed cancels.
func BenchmarkDispatch(tb *testing.B) {
	f := newFleet(tb)
	f.round(healthy) // warms up caches and connections
	took := map[third]float64{}
	for f.Loop() {
		for _, state := range []third{absent, silent, healthy, down, down, healthy, silent, absent} {
			took[state] += f.round(state).Seconds() / 2
		}
	}
	f.ReportMetric(0, "ns/op") // mostly the rounds' preparation
	for state, seconds := range took {
		f.ReportMetric(seconds/float64(f.N), string(state)+"-s")
	}
	worse := max(took[silent], took[down])
	f.ReportMetric(worse/took[healthy], "vs-healthy")
	f.ReportMetric(worse/took[absent], "vs-absent")
}

func newFleet(tb *testing.B) *fleet {
	f := &fleet{bench: begin(tb), names: []string{"first", "second", "third"}}
	for _, name := range f.names {
		worker := begin(tb)
		var kubeconfig []byte
		f.relay, kubeconfig = worker.Relay(tb)
		f.workers = append(f.workers, worker)
		link := &v1beta2.MultiKueueCluster{ObjectMeta: metav1.ObjectMeta{Name: name}}
		link.Spec.ClusterSource.KubeConfig = &v1beta2.KubeConfig{Location: name}
		f.must(
			f.create(
				&corev1.Secret{
					ObjectMeta: metav1.ObjectMeta{Namespace: "kueue-system", Name: name},
					Data:       map[string][]byte{"kubeconfig": kubeconfig},
				},
			),
		)
		f.must(f.create(link))
	}
	for _, name := range f.names {
		f.awaitLink(name, true)
	}
	return f
}

func (f *fleet) awaitLink(name string, active bool) {
	f.must(f.Await(func() error {
		var link v1beta2.MultiKueueCluster
		f.must(f.Client.Get(f.Context(), client.ObjectKey{Name: name}, &link))
		return story.Equal("the activity of "+name, apimeta.IsStatusConditionTrue(link.Status.Conditions, api.ConditionActive), active)
	}))
}

// round returns how long a held backlog takes until all its Jobs are dispatched and resumed.
func (f *fleet) round(state third) time.Duration {
	queue := f.backlog(state)
	if state == down {
		f.relay.Cut()
		f.awaitLink("third", false)
	}
	f.settle()
	took := f.timeResuming(queue.Name, func() {
		if state == silent {
			f.relay.Freeze()
		}
		f.must(f.patch(queue, `{"spec": {"stopPolicy": "None"}}`))
	})
	f.Logf("third worker %s: %.2f s", state, took.Seconds())
	sent := 0
	for _, worker := range f.workers[:2] {
		var jobs batchv1.JobList
		f.must(worker.Client.List(f.Context(), &jobs, client.InNamespace(queue.Name)))
		sent += len(jobs.Items)
	}
	f.must(story.Equal("the number of Jobs on the two workers", sent, dispatchedJobs))
	// Every round ends with a new connection, so that none begins with one that is about to fail.
	f.relay.Cut()
	f.awaitLink("third", false)
	f.relay.Mend()
	f.awaitLink("third", true)
	return took
}

// backlog creates queues in a new namespace, and Jobs that wait in the manager's.
func (f *fleet) backlog(state third) *v1beta2.ClusterQueue {
	name := f.namespace()
	global, listed := metav1.ObjectMeta{Name: name}, f.names
	if state == absent {
		listed = listed[:2]
	}
	for i, worker := range f.workers {
		f.must(worker.create(&corev1.Namespace{ObjectMeta: global}))
		worker.queue(name, func(spec *v1beta2.ClusterQueueSpec) {
			if i == 2 {
				spec.StopPolicy = v1beta2.StopPolicyHold
			}
		})
	}
	f.must(f.create(&v1beta2.MultiKueueConfig{ObjectMeta: global, Spec: v1beta2.MultiKueueConfigSpec{Clusters: listed}}))
	f.must(f.create(&v1beta2.AdmissionCheck{ObjectMeta: global, Spec: v1beta2.AdmissionCheckSpec{
		ControllerName: events.MultiKueueController,
		Parameters:     &v1beta2.AdmissionCheckParameters{APIGroup: api.Group, Kind: string(events.KindMultiKueueConfig), Name: name},
	}}))
	queue := f.queue(name, func(spec *v1beta2.ClusterQueueSpec) {
		spec.StopPolicy = v1beta2.StopPolicyHold
		spec.AdmissionChecksStrategy = &v1beta2.AdmissionChecksStrategy{AdmissionChecks: []v1beta2.AdmissionCheckStrategyRule{{Name: name}}}
	})
	f.eachPod(name, dispatchedJobs, func(meta metav1.ObjectMeta) error {
		meta.Labels = map[string]string{api.QueueLabel: "q"}
		return f.create(&batchv1.Job{ObjectMeta: meta, Spec: batchv1.JobSpec{Template: story.Template()}})
	})
	f.must(f.Await(func() error {
		var workloads v1beta2.WorkloadList
		f.must(f.Client.List(f.Context(), &workloads, client.InNamespace(name)))
		waiting := slices.DeleteFunc(workloads.Items, func(w v1beta2.Workload) bool { return len(w.Status.Conditions) == 0 })
		return story.Equal("the number of waiting Workloads", len(waiting), dispatchedJobs)
	}))
	return queue
}

// queue creates a flavor, a ClusterQueue with room for a round, and its LocalQueue "q".
func (b bench) queue(name string, edit func(*v1beta2.ClusterQueueSpec)) *v1beta2.ClusterQueue {
	global := metav1.ObjectMeta{Name: name}
	queue := &v1beta2.ClusterQueue{ObjectMeta: global, Spec: v1beta2.ClusterQueueSpec{
		NamespaceSelector: &metav1.LabelSelector{},
		ResourceGroups: []v1beta2.ResourceGroup{{
			CoveredResources: []corev1.ResourceName{corev1.ResourceCPU},
			Flavors: []v1beta2.FlavorQuotas{{Name: name, Resources: []v1beta2.ResourceQuota{
				{Name: corev1.ResourceCPU, NominalQuota: *resource.NewQuantity(dispatchedJobs, resource.DecimalSI)},
			}}},
		}},
	}}
	edit(&queue.Spec)
	b.must(b.create(&v1beta2.ResourceFlavor{ObjectMeta: global}))
	b.must(b.create(queue))
	b.must(
		b.create(
			&v1beta2.LocalQueue{
				ObjectMeta: metav1.ObjectMeta{Namespace: name, Name: "q"},
				Spec:       v1beta2.LocalQueueSpec{ClusterQueue: name},
			},
		),
	)
	return queue
}

// settle waits until no Docket has anything left to write.
func (f *fleet) settle() {
	for _, b := range append(slices.Clone(f.workers), f.bench) {
		f.must(f.Await(b.Docket.Idle))
	}
}

// timeResuming returns how long after start a watch has seen all Jobs resumed.
func (b bench) timeResuming(namespace string, start func()) time.Duration {
	var jobs batchv1.JobList
	b.must(b.Client.List(b.Context(), &jobs, client.InNamespace(namespace)))
	ctx, cancel := context.WithTimeout(b.Context(), dispatchTimeout)
	defer cancel()
	resumed, began := map[string]bool{}, time.Now()
	start()
	_, err := watchtools.Until(ctx, jobs.ResourceVersion, &cache.ListWatch{
		WatchFuncWithContext: func(ctx context.Context, opts metav1.ListOptions) (watch.Interface, error) {
			return b.Client.Watch(ctx, &batchv1.JobList{}, &client.ListOptions{Namespace: namespace, Raw: &opts})
		},
	}, func(event watch.Event) (bool, error) {
		if job, ok := event.Object.(*batchv1.Job); ok && !story.Suspended(job) {
			resumed[job.Name] = true
		}
		return len(resumed) == len(jobs.Items), nil
	})
	if err != nil {
		b.must(fmt.Errorf("only %d Jobs were resumed: %w", len(resumed), err))
	}
	return time.Since(began)
}
