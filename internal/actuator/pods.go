package actuator

import (
	"context"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
)

// followPods watches jobs' pods only while some may have to be placed, ungated or told of a notice.
// For the first two, no write is sent until they are listed.
func (t *term) followPods(ctx context.Context) {
	const kind = apiwrite.KindJobPod
	needed := t.queue.NeedsJobPods()
	t.watchWhile(ctx, t.queue.NoticesNeedPods() || needed, kind)
	if needed && !t.cache.Knows(kind) {
		t.unlisted[kind] = true
	} else {
		delete(t.unlisted, kind)
	}
}

// followRecovery watches the nodes under failure recovery, and all pods only while some node is unreachable.
func (t *term) followRecovery(ctx context.Context) {
	t.watchWhile(ctx, t.fold.State.Config.FailureRecovery, apiwrite.KindUnreachableNode)
	t.watchWhile(ctx, t.cache.HasAny(apiwrite.KindUnreachableNode), apiwrite.KindTerminatingPod)
}

// watchWhile begins or ends the watch of a kind that is not always needed.
func (t *term) watchWhile(ctx context.Context, wanted bool, kind events.Kind) {
	stop, runs := t.stopWatch[kind]
	switch {
	case wanted && !runs:
		watch, stop := context.WithCancel(ctx)
		t.stopWatch[kind] = stop
		t.tasks.Go(func() { t.cluster.Watch(watch, kind, sink{t, kind, watch.Err}, t.Logger) })
	case !wanted && runs:
		stop()
		delete(t.stopWatch, kind)
		delete(t.unlisted, kind)
		t.queue.Listed(kind, nil, "")
	}
}
