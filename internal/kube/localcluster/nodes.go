package localcluster

import (
	"cmp"
	"context"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coreinformers "k8s.io/client-go/informers/core/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
)

// Annotations that make a pod misbehave under RunNodes, when not empty.
const (
	// HoldTermination keeps a deleted pod terminating.
	HoldTermination = "docket-queue.github.io/test-hold-termination"
	// NeverReady keeps a bound pod Pending.
	NeverReady = "docket-queue.github.io/test-never-ready"
)

// nodeWorkers is enough to keep up with the Job controller.
const nodeWorkers = 4

// RunNodes plays kube-scheduler and kubelet, and blocks until ctx ends. It
// binds ungated pods, makes them Running and Ready, and ends deleted ones. No
// container runs, so a pod succeeds only when the caller sets its phase.
func (c *ControlPlane) RunNodes(ctx context.Context) {
	queue := workqueue.NewTypedRateLimitingQueue(workqueue.DefaultTypedItemBasedRateLimiter[string]())
	enqueue := func(obj any) {
		if key, err := cache.MetaNamespaceKeyFunc(obj); err == nil {
			queue.Add(key)
		}
	}
	informer := coreinformers.NewPodInformer(c.client, metav1.NamespaceAll, 0, nil)
	// These fail only on an informer that has been started.
	_ = informer.SetWatchErrorHandler(func(*cache.Reflector, error) {})
	_, _ = informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    enqueue,
		UpdateFunc: func(_, obj any) { enqueue(obj) },
	})
	var workers sync.WaitGroup
	for range nodeWorkers {
		workers.Go(func() { c.tendPods(ctx, queue, informer.GetStore()) })
	}
	informer.RunWithContext(ctx)
	queue.ShutDown()
	workers.Wait()
}

func (c *ControlPlane) tendPods(ctx context.Context, queue workqueue.TypedRateLimitingInterface[string], pods cache.Store) {
	for {
		key, closed := queue.Get()
		if closed {
			return
		}
		obj, _, _ := pods.GetByKey(key)
		if pod, ok := obj.(*corev1.Pod); ok && c.advance(ctx, pod) != nil {
			queue.AddRateLimited(key)
		} else {
			queue.Forget(key)
		}
		queue.Done(key)
	}
}

// advance takes a pod one step further; the resulting event brings the next.
func (c *ControlPlane) advance(ctx context.Context, pod *corev1.Pod) error {
	bound, deleted := pod.Spec.NodeName != "", pod.DeletionTimestamp != nil
	switch {
	case deleted && bound && pod.Annotations[HoldTermination] == "":
		return c.terminate(ctx, pod)
	case deleted:
		return nil
	case !bound && len(pod.Spec.SchedulingGates) == 0:
		return c.client.CoreV1().Pods(pod.Namespace).Bind(ctx, &corev1.Binding{
			ObjectMeta: metav1.ObjectMeta{Name: pod.Name, UID: pod.UID},
			Target:     corev1.ObjectReference{Kind: "Node", Name: cmp.Or(pod.Spec.NodeSelector[corev1.LabelHostname], "node-1")},
		}, metav1.CreateOptions{})
	case bound && pod.Status.Phase == corev1.PodPending && pod.Annotations[NeverReady] == "":
		return c.setPhase(ctx, pod, corev1.PodRunning, corev1.ConditionTrue)
	}
	return nil
}

func (c *ControlPlane) terminate(ctx context.Context, pod *corev1.Pod) error {
	if pod.Status.Phase == corev1.PodPending || pod.Status.Phase == corev1.PodRunning {
		return c.setPhase(ctx, pod, corev1.PodFailed, corev1.ConditionFalse)
	}
	if grace := pod.DeletionGracePeriodSeconds; grace == nil || *grace == 0 {
		return nil // only finalizers keep it
	}
	return c.client.CoreV1().Pods(pod.Namespace).Delete(ctx, pod.Name, metav1.DeleteOptions{
		GracePeriodSeconds: new(int64(0)),
		Preconditions:      &metav1.Preconditions{UID: &pod.UID},
	})
}

func (c *ControlPlane) setPhase(ctx context.Context, pod *corev1.Pod, phase corev1.PodPhase, ready corev1.ConditionStatus) error {
	pod = pod.DeepCopy()
	pod.Status.Phase = phase
	pod.Status.Conditions = []corev1.PodCondition{
		{Type: corev1.PodScheduled, Status: corev1.ConditionTrue},
		{Type: corev1.PodReady, Status: ready},
	}
	_, err := c.client.CoreV1().Pods(pod.Namespace).UpdateStatus(ctx, pod, metav1.UpdateOptions{})
	return err
}
