package actuator

import (
	"context"

	"github.com/docket-queue/docket/internal/plan"
)

// followPods watches jobs' pods only while some may have to be placed.
func (t *term) followPods(ctx context.Context) {
	switch wanted := t.fold.State.UsesTopology(); {
	case wanted && t.stopPods == nil:
		ctx, t.stopPods = context.WithCancel(ctx)
		t.watch(ctx, t.cluster, plan.KindJobPod)
	case !wanted && t.stopPods != nil:
		t.stopPods()
		t.stopPods = nil
		delete(t.unlisted, plan.KindJobPod)
		t.dispatcher.Listed(plan.KindJobPod, nil, "")
	}
}
