package bench

import (
	"context"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apimeta "k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/test/e2e/story"
)

const (
	groupSize = 1000
	// ungateTimeout is reached only if some pod is never ungated.
	ungateTimeout = 5 * time.Minute
)

// BenchmarkUngateGroup compares Docket with a client that only lifts gates.
// That one runs before and after, so that a drift in the machine's speed cancels.
func BenchmarkUngateGroup(tb *testing.B) {
	b := begin(tb)
	var docket, bare time.Duration
	for b.Loop() {
		before, group, after := b.barePods(), b.heldGroup(), b.barePods()
		bare += before() / 2
		docket += group()
		bare += after() / 2
	}
	b.ReportMetric(0, "ns/op") // mostly the pods' creation
	b.ReportMetric(docket.Seconds()/float64(b.N), "docket-s")
	b.ReportMetric(bare.Seconds()/float64(b.N), "bare-s")
	b.ReportMetric(docket.Seconds()/bare.Seconds(), "ratio")
}

// barePods creates pods that are not queued, and returns the function that ungates them.
func (b bench) barePods() func() time.Duration {
	namespace := b.namespace()
	b.eachPod(namespace, groupSize, func(meta metav1.ObjectMeta) error {
		pod := &corev1.Pod{ObjectMeta: meta, Spec: story.Template().Spec}
		pod.Spec.SchedulingGates = []corev1.PodSchedulingGate{{Name: "example.com/gate"}}
		return b.create(pod)
	})
	return func() time.Duration {
		return b.timeUngating(namespace, func() {
			b.eachPod(namespace, groupSize, func(meta metav1.ObjectMeta) error {
				return b.patch(&corev1.Pod{ObjectMeta: meta}, `{"spec": {"schedulingGates": null}}`)
			})
		})
	}
}

// heldGroup creates a group in a stopped queue, and returns the function that resumes that.
func (b bench) heldGroup() func() time.Duration {
	name := b.namespace()
	global := metav1.ObjectMeta{Name: name}
	queue := &v1beta2.ClusterQueue{ObjectMeta: global, Spec: v1beta2.ClusterQueueSpec{
		NamespaceSelector: &metav1.LabelSelector{},
		ResourceGroups: []v1beta2.ResourceGroup{{
			CoveredResources: []corev1.ResourceName{corev1.ResourceCPU},
			Flavors: []v1beta2.FlavorQuotas{{Name: name, Resources: []v1beta2.ResourceQuota{
				{Name: corev1.ResourceCPU, NominalQuota: *resource.NewQuantity(groupSize, resource.DecimalSI)},
			}}},
		}},
	}}
	b.must(
		b.create(
			&v1beta2.ResourceFlavor{ObjectMeta: global, Spec: v1beta2.ResourceFlavorSpec{NodeLabels: map[string]string{"pool": name}}},
		),
	)
	b.must(b.create(queue))
	b.must(b.patch(queue, `{"spec": {"stopPolicy": "Hold"}}`))
	b.must(
		b.create(
			&v1beta2.LocalQueue{
				ObjectMeta: metav1.ObjectMeta{Namespace: name, Name: "q"},
				Spec:       v1beta2.LocalQueueSpec{ClusterQueue: name},
			},
		),
	)
	group := story.Group{Name: "group", Queue: "q", Size: groupSize}
	b.eachPod(name, groupSize, func(meta metav1.ObjectMeta) error { return b.create(group.Pod(meta)) })
	b.awaitWorkload(name, group.Name, api.ConditionQuotaReserved)
	return func() time.Duration {
		took := b.timeUngating(name, func() { b.must(b.patch(queue, `{"spec": {"stopPolicy": "None"}}`)) })
		b.awaitWorkload(name, group.Name, api.ConditionAdmitted)
		return took
	}
}

func (b bench) awaitWorkload(namespace, name, condition string) {
	b.must(b.Await(func() error {
		var w v1beta2.Workload
		if err := b.Client.Get(b.Context(), client.ObjectKey{Namespace: namespace, Name: name}, &w); err != nil {
			return err
		}
		return story.Want(apimeta.FindStatusCondition(w.Status.Conditions, condition) != nil, "the Workload has no condition %s", condition)
	}))
}

func (b bench) patch(o client.Object, patch string) error {
	return b.Client.Patch(b.Context(), o, client.RawPatch(types.MergePatchType, []byte(patch)))
}

// timeUngating returns how long after start a watch has seen all pods without gates.
func (b bench) timeUngating(namespace string, start func()) time.Duration {
	b.must(b.Await(b.Docket.Idle))
	var pods corev1.PodList
	b.must(b.Client.List(b.Context(), &pods, client.InNamespace(namespace)))
	gated := map[types.UID]bool{}
	for _, pod := range pods.Items {
		b.must(story.Want(len(pod.Spec.SchedulingGates) > 0, "pod %s was ungated early", pod.Name))
		gated[pod.UID] = true
	}
	ctx, cancel := context.WithTimeout(b.Context(), ungateTimeout)
	defer cancel()
	done, began := make(chan error, 1), time.Now()
	go func() {
		_, err := watchtools.Until(ctx, pods.ResourceVersion, &cache.ListWatch{
			WatchFuncWithContext: func(ctx context.Context, opts metav1.ListOptions) (watch.Interface, error) {
				return b.Client.Watch(ctx, &corev1.PodList{}, &client.ListOptions{Namespace: namespace, Raw: &opts})
			},
		}, func(event watch.Event) (bool, error) {
			if pod, ok := event.Object.(*corev1.Pod); ok && len(pod.Spec.SchedulingGates) == 0 {
				delete(gated, pod.UID)
			}
			return len(gated) == 0, nil
		})
		done <- err
	}()
	start()
	if err := <-done; err != nil {
		b.Fatalf("%d pods are still gated: %v", len(gated), err)
	}
	return time.Since(began)
}
