package ingest

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/kube/lease"
	"github.com/docket-queue/docket/internal/observe"
	"github.com/docket-queue/docket/store"
)

const (
	// retryLease is how soon a Lease that is not to be had is tried again.
	retryLease = 250 * time.Millisecond
	// keyEvery is after how many renewals the signing key is looked for.
	keyEvery = 5

	leaseObstacle = "Lease"
)

// holder is what this process remembers of the cluster's Lease from one term to the next.
type holder struct {
	namespace string
	// endpoint tells this installation's webhooks from another's.
	endpoint string

	mu    sync.Mutex // guards lapse
	lapse lease.Lapse

	// logs are those that its NATS has held. All but the last are gone for good.
	logs     map[string]bool
	renewals uint64
	sawKueue bool
	key      jobs.Key
}

func (h *holder) lapsed(found *lease.Lease) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.lapse.Lapsed(found, time.Now())
}

// hold is a term's possession of the Lease.
type hold struct {
	lease  lease.Lease
	object *coordinationv1.Lease
	// noted is the count of renewals that the next facts note.
	noted atomic.Uint64
	// failing makes the facts wait, since an API server that was away may come back from a backup.
	failing atomic.Bool
	// draining makes them wait too, so that the actuator can finish its writes before Kueue starts.
	draining atomic.Bool
	// firstWatermark is before when the scheduler's requests get no answer.
	firstWatermark time.Time
}

// takeCluster waits until the cluster is free, logs the term's opening with whatever
// the log has missed, and only then takes the Lease.
func (t *term) takeCluster(ctx context.Context, log *store.Log) error {
	h, id := &t.holder, log.ID().String()
	note, err := log.LastNote(ctx, store.Facts)
	if err != nil {
		return err
	}
	logged, _ := strconv.ParseUint(note, 10, 64) // 0 if it has none
	t.hold.noted.Store(logged)
	empty := t.last == 0
	r, object, err := t.awaitCluster(ctx, log)
	if err != nil {
		return err
	}
	if err := t.ensureKey(ctx); err != nil {
		return err
	}
	served, err := t.serve(ctx, r.Docket)
	if err != nil {
		return err
	}
	known := lease.Log{ID: id, Empty: empty, Renewals: max(logged, h.renewals), SawKueue: h.sawKueue}
	cause := lease.Judge(known, r)
	if cause != "" {
		t.Logger.Warn("adopting all that runs in the cluster again; nothing is stopped for that", "cause", cause)
	}
	opening := observe.Open(id, t.config, t.written, cause)
	if len(opening.Lacks) > 0 {
		t.Logger.Warn("configuration: these settings have no effect yet; "+api.RaiseFormat, "settings", strings.Join(opening.Lacks, ", "))
	}
	if err := t.append(ctx, log, opening.Facts); err != nil {
		return err
	}
	t.config = opening.Config
	t.format1.Store(t.written == events.Format1)
	t.hold.firstWatermark = lease.FirstWatermark(t.written, r.Docket, time.Now())
	found := cmp.Or(r.Docket, &lease.Lease{})
	t.hold.object = cmp.Or(object, &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: h.namespace, Name: lease.Name}})
	t.hold.lease = lease.Lease{
		Log: id, Term: t.last, Renewals: max(found.Renewals, known.Renewals), Kueue: cmp.Or(r.Kueue.Mark, found.Kueue),
		Webhooks: h.endpoint, KeyNamespace: t.namespace, Served: served, Format: t.written,
	}
	if err := t.renew(ctx, log); err != nil {
		return err
	}
	h.sawKueue = false
	t.Obstacle(leaseObstacle, "")
	return nil
}

// awaitCluster returns once neither Kueue nor another log acts. Nothing is decided meanwhile.
func (t *term) awaitCluster(ctx context.Context, log *store.Log) (lease.Reading, *coordinationv1.Lease, error) {
	h, id := &t.holder, log.ID().String()
	h.logs[id] = true
	for reported := ""; ; {
		r, object, err := t.cluster.ReadLeases(ctx, log, h.namespace, t.config.KueueLease)
		var why string
		switch {
		case errors.Is(err, store.ErrDiverged) || ctx.Err() != nil:
			return r, nil, cmp.Or(err, ctx.Err())
		case err != nil:
			why = err.Error()
		case r.Kueue.Running:
			why, h.sawKueue = lease.KueueRuns, true
		case r.Docket == nil || r.Own || (r.Docket.Log != id && h.logs[r.Docket.Log]) || h.lapsed(r.Docket):
			return r, object, nil
		default:
			why = lease.OtherHolds
		}
		if reported == "" && t.last != 0 {
			if err := t.append(ctx, log, [][]byte{observe.Pause()}); err != nil {
				return r, nil, err
			}
		}
		if why != reported {
			reported = why
			t.Obstacle(leaseObstacle, "decides nothing: "+why)
			t.Logger.Warn("deciding nothing for now", "cause", why)
		}
		if err := pause(ctx, retryLease); err != nil {
			return r, nil, err
		}
	}
}

func (t *term) renew(ctx context.Context, log *store.Log) error {
	cycle, err := log.LastRecord(ctx, store.Cycles)
	if err != nil {
		return err
	}
	next, object := t.hold.lease, t.hold.object.DeepCopy()
	next.Sequence, next.Hash, next.Renewed = cycle.Seq, cycle.Hash, time.Now()
	next.Renewals++
	next.Write(object)
	if object, err = t.cluster.PutLease(ctx, object); err != nil {
		return err
	}
	t.hold.lease, t.hold.object, t.holder.renewals = next, object, next.Renewals
	t.hold.noted.Store(next.Renewals)
	return nil
}

var errLeaseLost = errors.New("the cluster's Lease has changed")

// keepCluster renews the Lease, and returns once the term has to end.
func (t *term) keepCluster(ctx context.Context, log *store.Log) error {
	for wait := lease.Period; ; {
		if err := pause(ctx, wait); err != nil {
			return err
		}
		err := t.checkAndRenew(ctx, log)
		t.hold.failing.Store(err != nil)
		switch {
		case errors.Is(err, errLeaseLost) || errors.Is(err, store.ErrDiverged) || ctx.Err() != nil:
			return err
		case err != nil:
			t.Obstacle(leaseObstacle, "logs no facts: "+err.Error())
			wait = retryLease
		case t.hold.draining.Load():
			t.Obstacle(leaseObstacle, "logs no facts: docket migrate to-kueue has begun; complete it, or run docket migrate from-kueue")
			wait = lease.Period
		default:
			t.Obstacle(leaseObstacle, "")
			wait = lease.Period
		}
	}
}

func (t *term) checkAndRenew(ctx context.Context, log *store.Log) error {
	own := &t.hold.lease
	theirs, err := t.cluster.Lease(ctx, t.config.KueueLease)
	if err != nil {
		return err
	}
	if lease.ReadKueue(theirs, time.Now()).ActedSince(own) {
		t.holder.sawKueue = true
		return fmt.Errorf("%w: Kueue has taken its own", errLeaseLost)
	}
	t.hold.draining.Store(lease.StageOf(theirs) == lease.Draining)
	if key := t.holder.key; own.Renewals%keyEvery == 0 {
		if err := t.ensureKey(ctx); err != nil {
			return err
		}
		if t.holder.key != key {
			return fmt.Errorf("%w: the signing key was replaced", errLeaseLost)
		}
	}
	err = t.renew(ctx, log)
	if !apierrors.IsConflict(err) && !apierrors.IsNotFound(err) {
		return err
	}
	// A renewal whose reply was lost has changed it too.
	object, err := t.cluster.Lease(ctx, events.Lease{Namespace: t.holder.namespace, Name: lease.Name})
	if err != nil {
		return err
	}
	found := lease.Read(object)
	if found == nil || found.Log != own.Log || found.Term != own.Term || found.Renewals < own.Renewals {
		return errLeaseLost
	}
	t.hold.object, own.Renewals = object, found.Renewals
	return t.renew(ctx, log)
}

// ensureKey reads the signing key. If its Secret is missing, it stores the key that it last had, or a new one.
func (t *term) ensureKey(ctx context.Context) error {
	key, err := t.cluster.SigningKey(ctx, t.namespace)
	if apierrors.IsNotFound(err) {
		key = t.holder.key
		if key == (jobs.Key{}) {
			_, _ = rand.Read(key[:]) // it never fails
		}
		err = t.cluster.CreateSigningKey(ctx, t.namespace, key)
	}
	if err == nil {
		t.holder.key = key
	}
	return err
}

// mayInstall keeps a second Docket from turning the cluster's webhooks to itself.
func (in *ingest) mayInstall(ctx context.Context) error {
	object, err := in.cluster.Lease(ctx, events.Lease{Namespace: in.holder.namespace, Name: lease.Name})
	found := lease.Read(object)
	if err != nil || found == nil || found.Webhooks == in.holder.endpoint || in.holder.lapsed(found) {
		return err
	}
	if nc := in.scheduler.nc.Load(); nc != nil {
		if log, err := store.Open(ctx, nc); err == nil && log.ID().String() == found.Log {
			return nil
		}
	}
	return errors.New(lease.OtherHolds)
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(d):
		return nil
	}
}
