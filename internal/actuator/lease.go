package actuator

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/kube/lease"
	"github.com/docket-queue/docket/store"
)

const (
	// readEvery is far shorter than the time for which a Lease keeps others out.
	readEvery = time.Second
	// readSoon is for the moments in which ingest is about to take the Lease.
	readSoon = 100 * time.Millisecond

	leaseObstacle = "Lease"
)

// errReadopted ends a term, since its watches may be those of a cluster that was restored.
var errReadopted = errors.New("the log has adopted the cluster again")

// leases is what is known of Docket's Lease and of Kueue's.
type leases struct {
	kueue  events.Lease
	cancel context.CancelFunc
	gate   lease.Gate
	closed string // why the gate is
	failed error
	why    string // as it was last reported
	hurry  atomic.Bool
}

// holdsCluster reports whether the cluster is this log's to write to. Two managers
// would give out the same quota.
func (t *term) holdsCluster(ctx context.Context) bool {
	l, s := &t.leases, t.fold.State
	if l.cancel == nil || s.Config.KueueLease != l.kueue {
		if l.cancel != nil {
			l.cancel()
		}
		ctx, l.cancel = context.WithCancel(ctx)
		kueue := s.Config.KueueLease
		l.kueue = kueue
		l.gate.Lose()
		t.tasks.Go(func() { t.readLeases(ctx, t.log, kueue) })
	}
	closed := l.gate.Closed(s.Format, t.fold.Covers)
	if s.Config.Observing {
		closed = "the log only observes Kueue; start ingest without --observe once Kueue has stopped"
	}
	l.closed = closed
	l.hurry.Store(closed == lease.Pending && l.failed == nil)
	var why string
	switch {
	case l.failed != nil:
		why = "writes nothing: " + l.failed.Error()
	case closed != "" && closed != lease.Pending:
		why = "writes nothing: " + closed
	}
	if why != l.why {
		l.why = why
		t.Obstacle(leaseObstacle, why)
		if why != "" {
			t.Logger.Warn(why)
		}
	}
	return closed == ""
}

func (t *term) readLeases(ctx context.Context, log *store.Log, kueue events.Lease) {
	var key jobs.Key
	var keyTerm uint64
	for hurried := 0; ctx.Err() == nil; {
		r, _, err := t.cluster.ReadLeases(ctx, log, t.leaseNamespace, kueue)
		if err == nil && r.Own && r.Docket.Term != keyTerm {
			key, err = t.cluster.SigningKey(ctx, r.Docket.KeyNamespace)
			if err == nil {
				keyTerm = r.Docket.Term
			}
		}
		signing := key
		t.post(func() {
			if ctx.Err() != nil {
				return
			}
			t.leases.failed = err
			if err != nil {
				t.leases.gate.Lose()
				return
			}
			t.leases.gate.Take(r)
			t.queue.Sign(signing)
		})
		for waited := time.Duration(0); waited < readEvery && ctx.Err() == nil; waited += readSoon {
			time.Sleep(readSoon)
			if !t.leases.hurry.Load() {
				hurried = 0
			} else if hurried < int(lease.Duration/readSoon) { // or no ingest runs
				hurried++
				break
			}
		}
	}
}
