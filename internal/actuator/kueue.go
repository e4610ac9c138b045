package actuator

import (
	"context"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/install"
	"github.com/docket-queue/docket/internal/kube"
	"github.com/docket-queue/docket/internal/plan"
)

// leaseEvery is Kueue's own period for trying to take its lease.
const leaseEvery = 2 * time.Second

// kueueCheck is what is known of Kueue's lease.
type kueueCheck struct {
	lease   events.Lease
	cancel  context.CancelFunc
	stopped bool
}

// kueueStopped reports whether Kueue's lease was last seen free. Two managers
// would give out the same quota.
func (t *term) kueueStopped(ctx context.Context) bool {
	if lease := t.fold.State.Config.KueueLease; t.kueue.cancel == nil || lease != t.kueue.lease {
		if t.kueue.cancel != nil {
			t.kueue.cancel()
		}
		ctx, cancel := context.WithCancel(ctx)
		t.kueue = kueueCheck{lease: lease, cancel: cancel}
		t.tasks.Go(func() { t.pollLease(ctx, lease) })
	}
	return t.kueue.stopped
}

func (t *term) pollLease(ctx context.Context, lease events.Lease) {
	name, reported := lease.Namespace+"/"+lease.Name, ""
	for ctx.Err() == nil {
		attempt, cancel := context.WithTimeout(ctx, writeTimeout)
		seen, err := t.cluster.Get(attempt, plan.Ref{Kind: kube.KindLease, Namespace: lease.Namespace, Name: lease.Name})
		cancel()
		held, _ := seen.Object.(*coordinationv1.Lease)
		running, news := install.KueueRunning(held, time.Now()), ""
		if err == nil || apierrors.IsNotFound(err) {
			t.post(func() { t.kueue.stopped = !running && t.kueue.lease == lease })
		} else {
			news = "cannot tell whether Kueue runs: " + err.Error()
		}
		if running {
			news = "writing nothing while Kueue holds its lease; scale Kueue's Deployment to 0"
		}
		if news != reported && news != "" && ctx.Err() == nil {
			t.Logger.Warn(news, "lease", name)
		}
		reported = news
		select {
		case <-ctx.Done():
		case <-time.After(leaseEvery):
		}
	}
}
