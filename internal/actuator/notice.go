package actuator

import (
	"context"
	"log/slog"
	"time"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/kube"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/observe"
)

// workerPodsPatience is how long the first list of a worker's pods may take before that is reported.
const workerPodsPatience = 10 * time.Second

// workerPodWatch is the watch of one worker's pods, over one connection.
type workerPodWatch struct {
	client *kube.Client
	stop   context.CancelFunc
}

// followWorkerPods watches a worker's pods only while some of them may have to be told of a notice.
func (t *term) followWorkerPods(ctx context.Context) {
	for uid, watch := range t.workerPods {
		if t.workers[uid] == watch.client && t.queue.Worker(uid).NoticesNeedPods() {
			continue
		}
		watch.stop()
		delete(t.workerPods, uid)
		if t.workers[uid] != nil {
			t.queue.Worker(uid).Listed(apiwrite.KindWorkerPod, nil, "")
		}
	}
	for uid, client := range t.workers {
		if _, watched := t.workerPods[uid]; !watched && t.queue.Worker(uid).NoticesNeedPods() {
			t.watchWorkerPods(ctx, uid, client)
		}
	}
}

func (t *term) watchWorkerPods(ctx context.Context, uid events.UID, client *kube.Client) {
	ctx, stop := context.WithCancel(ctx)
	t.workerPods[uid] = workerPodWatch{client, stop}
	name := string(uid)
	if o := t.fold.State.Objects[uid]; o != nil {
		name = o.Name
	}
	overdue := time.AfterFunc(workerPodsPatience, func() {
		t.Logger.Warn("a worker's pods cannot be told of a preemption; let the manager list, watch and patch pods there", "worker", name)
	})
	t.tasks.Go(func() {
		defer overdue.Stop()
		silent := slog.New(slog.DiscardHandler) // its errors could quote the kubeconfig
		client.Watch(ctx, apiwrite.KindWorkerPod, workerPods{worker{sink{term: t, ended: ctx.Err}, uid}, overdue}, silent)
	})
}

// workerPods passes that watch to the loop.
type workerPods struct {
	worker
	overdue *time.Timer
}

func (w workerPods) Listed(items []observe.Seen, resourceVersion string) {
	w.overdue.Stop()
	w.worker.Listed(apiwrite.KindWorkerPod, items, resourceVersion)
}

func (workerPods) Connected(bool) {}
