package webhook

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilcache "k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"

	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/jobs/jobrules"
	"github.com/docket-queue/docket/internal/query"
)

const (
	// The scheduler is asked for its count every countEvery, and every countSoon
	// while work arrives that may reach the limit or is past it.
	countEvery, countSoon = time.Second, 100 * time.Millisecond
	// countLasts covers a change of leader, or the restart of a large scheduler.
	// After it all work is accepted, since the webhooks must not need NATS.
	countLasts = time.Minute
	// countPatience outlasts a standby that hangs, and a long cycle.
	countPatience = 10 * time.Second
	// lookUpPatience is within the time of a webhook that fails open.
	lookUpPatience = 1500 * time.Millisecond
	// maxLookUps leaves most of a scheduler's slots to users' questions.
	maxLookUps = 8
	// begunFor is how long the scheduler may take to see an accepted object, and
	// maxBegun is more groups than begin in that time. For the rest it is believed.
	begunFor, maxBegun = time.Minute, 16384
)

var workloads = v1beta2.GroupVersion.WithResource("workloads")

// Limit bounds the number of waiting Workloads. The zero Limit is none, also for the users that a QueuePolicy limits.
type Limit struct {
	Max int
	// Ask asks a scheduler a question of the topic query.AboutBacklog.
	Ask func(context.Context, query.Request) (query.Backlog, error)
}

func (l Limit) check() error {
	if l.Max < 0 {
		return fmt.Errorf("--max-waiting is %d; give a number of Workloads, or 0 for no limit", l.Max)
	}
	return nil
}

// A limiter refuses new work while too many Workloads wait, but only that of the
// namespaces that have their share of them.
//
// The count is the scheduler's, fetched in the background. The queues' statuses
// would need no NATS, but they trail the most during a flood, and leave out the
// Workloads of a LocalQueue that is missing or stopped.
type limiter struct {
	Limit
	logger  *slog.Logger
	refused prometheus.Counter

	waiting atomic.Int64           // 0 while it is not known
	shares  atomic.Pointer[shares] // set before waiting reaches the limit
	// arrived is the new work since that count. It may have started at once, so
	// it is a reason to count again, and never one to refuse.
	arrived atomic.Int64
	recount chan struct{}
	lookUps chan struct{}
	// begun has the cache.ObjectNames of the shared Workloads whose first object
	// this replica has lately accepted.
	begun *utilcache.LRUExpireCache

	// These are for the limits on users. users maps a submitter to its *userCount.
	userLimits     atomic.Bool
	policyExpected atomic.Int64 // until when, in nanoseconds
	usersMu        sync.Mutex
	users          *utilcache.LRUExpireCache
	refusedUsers   prometheus.Counter
}

func newLimiter(opts Options) (*limiter, error) {
	l := &limiter{
		Limit: opts.Limit, logger: opts.Logger,
		recount: make(chan struct{}, 1), lookUps: make(chan struct{}, maxLookUps), begun: utilcache.NewLRUExpireCache(maxBegun),
		refused: prometheus.NewCounter(prometheus.CounterOpts{
			Name: "docket_webhook_limit_refusals_total", Help: "New work that was refused because too many Workloads wait.",
		}),
		users: utilcache.NewLRUExpireCache(maxSubmitters),
		refusedUsers: prometheus.NewCounter(prometheus.CounterOpts{
			Name: "docket_webhook_user_limit_refusals_total",
			Help: "New work that was refused because its user has too many Workloads waiting.",
		}),
	}
	if opts.Metrics == nil {
		return l, nil
	}
	waiting := prometheus.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "docket_webhook_waiting_workloads", Help: "The count that is held against --max-waiting; 0 while there is none.",
	}, func() float64 { return float64(l.waiting.Load()) })
	err := errors.Join(opts.Metrics.Register(l.refused), opts.Metrics.Register(l.refusedUsers), opts.Metrics.Register(waiting))
	if err != nil {
		return nil, fmt.Errorf("cannot register the webhooks' metrics: %w", err)
	}
	return l, nil
}

func (l *limiter) reached(count int64) bool { return l.Max > 0 && count >= int64(l.Max) }

func (l *limiter) run(ctx context.Context) {
	if l.Ask == nil {
		return
	}
	var counted time.Time
	for {
		counted = l.count(ctx, counted)
		if !sleep(ctx, countSoon) {
			return
		}
		select {
		case <-ctx.Done():
			return
		case <-l.recount:
		case <-time.After(countEvery - countSoon):
		}
	}
}

// count takes and returns the time of the last answer.
func (l *limiter) count(ctx context.Context, counted time.Time) time.Time {
	ctx, cancel := context.WithTimeout(ctx, countPatience)
	defer cancel()
	before := l.arrived.Load()
	backlog, err := l.Ask(ctx, query.Request{Topic: query.AboutBacklog, Limit: l.Max})
	switch {
	case err == nil:
		if l.reached(int64(backlog.Waiting)) {
			l.shares.Store(sharesOf(l.Max, backlog.Namespaces))
		}
		if l.Max > 0 {
			l.waiting.Store(int64(backlog.Waiting))
		}
		l.userLimits.Store(backlog.LimitsUsers)
		l.arrived.Add(-before)
		return time.Now()
	case time.Since(counted) > countLasts && l.reached(l.waiting.Swap(0)):
		l.logger.Warn(
			"accepting all new work, whatever --max-waiting says, until a scheduler counts the waiting Workloads again",
			"error",
			err,
		)
	}
	return counted
}

// arrive notes what may be new work. To note too much only hastens a count.
func (l *limiter) arrive() (waiting int64, full bool) {
	waiting = l.waiting.Load()
	if l.reached(waiting + l.arrived.Add(1)) {
		select {
		case l.recount <- struct{}{}:
		default:
		}
	}
	return waiting, l.reached(waiting)
}

// refusal returns nil if the object may be created.
func (l *limiter) refusal(req *request, s requestLookups, a jobrules.Arrival) *response {
	if !a.New {
		return nil
	}
	why, refused := l.shareRefusal(req), l.refused
	if why == "" {
		why, refused = l.userRefusal(s.ctx, req, a), l.refusedUsers
	}
	shared := cache.NewObjectName(req.Namespace, a.Workload)
	switch {
	case why == "":
		if isStored(req) {
			l.begin(shared)
		}
		return nil
	case a.Workload != "" && l.mayHaveBegun(s, shared):
		return nil
	case isStored(req):
		refused.Inc()
	}
	// Without a time to retry after, so that clients show it at once.
	return &response{Result: &metav1.Status{
		Status: metav1.StatusFailure, Code: http.StatusTooManyRequests, Reason: metav1.StatusReasonTooManyRequests, Message: why,
	}}
}

// shareRefusal returns why a namespace may submit no more, or "".
func (l *limiter) shareRefusal(req *request) string {
	waiting, full := l.arrive()
	shares := l.shares.Load()
	if !full || !shares.refuses(req.Namespace) {
		return ""
	}
	return fmt.Sprintf("the queues are full: the number of waiting Workloads in this cluster is %d, and Docket's limit is %d. "+
		"Namespace %s has %d of them, and its share is %d. "+
		"This %s was not created; submit it again once some have started or been deleted, or ask an administrator to raise --max-waiting",
		waiting, l.Max, req.Namespace, shares.waiting[req.Namespace], shares.each, req.Kind.Kind)
}

func isStored(req *request) bool { return req.DryRun == nil || !*req.DryRun }

// begin notes that an object of a shared Workload was accepted. One that shares none has no name here.
func (l *limiter) begin(shared cache.ObjectName) {
	if shared.Name != "" {
		l.begun.Add(shared, nil, begunFor)
	}
}

// mayHaveBegun reports whether a shared Workload exists, or a job or pod that
// needs it. In doubt it does: a wrong no would leave accepted work incomplete.
func (l *limiter) mayHaveBegun(s requestLookups, workload cache.ObjectName) bool {
	if _, lately := l.begun.Get(workload); lately {
		return true
	}
	if len(rest.IsValidPathSegmentName(workload.Name)) > 0 {
		return false
	}
	var cancel context.CancelFunc
	s.ctx, cancel = context.WithTimeout(s.ctx, lookUpPatience)
	defer cancel()
	if found, err := s.read(workloads, workload.Namespace, workload.Name); found != nil || err != nil {
		return true
	}
	backlog, err := l.lookUp(s.ctx, query.Request{Topic: query.AboutBacklog, Namespace: workload.Namespace, Name: workload.Name})
	return backlog.Expected || err != nil
}

// lookUp asks the scheduler a question that a creation waits for.
func (l *limiter) lookUp(ctx context.Context, r query.Request) (query.Backlog, error) {
	ctx, cancel := context.WithTimeout(ctx, lookUpPatience)
	defer cancel()
	select {
	case l.lookUps <- struct{}{}:
		defer func() { <-l.lookUps }()
	case <-ctx.Done():
		return query.Backlog{}, ctx.Err()
	}
	return l.Ask(ctx, r)
}
