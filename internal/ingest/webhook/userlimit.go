package webhook

import (
	"context"
	"fmt"
	"slices"
	"time"

	"k8s.io/client-go/tools/cache"

	"github.com/docket-queue/docket/internal/jobs/jobrules"
	"github.com/docket-queue/docket/internal/query"
)

// A QueuePolicy may limit how many Workloads one user has waiting in a queue. The scheduler counts them, but it sees a job only
// some time after the webhook has. So a replica remembers what it has accepted until the scheduler has seen that too. Such work
// may start at once, so near the limit a creation waits for the scheduler to catch up, and is not refused on a guess.

const (
	// unseenFor is how long accepted work counts, if the scheduler never sees it: the API server may have refused it after all.
	unseenFor = 3 * time.Second
	// userPatience outlasts unseenFor, and leaves a webhook's time for the look-ups before and after it.
	userPatience = 4 * time.Second
	// recountEvery is how often the scheduler is asked about a user who is near the limit.
	recountEvery = 20 * time.Millisecond
	// maxSubmitters is more than submit work within countLasts. One that is forgotten is counted anew.
	maxSubmitters = 4096
)

// submitter is a user of a LocalQueue.
type submitter struct{ namespace, queue, user string }

// userCount is what this replica knows of a submitter's waiting work.
type userCount struct {
	// turn is a lock, held by sending.
	turn chan struct{}
	// last is the answer to the question that was asked at counted. Its Limit is 0 for none.
	last                      query.UserBacklog
	counted, answered, failed time.Time
	unseen                    []acceptance // the oldest first
}

type acceptance struct {
	at         time.Time
	kind, name string // the name is empty if it is to be generated
}

func (c *userCount) hasRoom() bool {
	return c.last.Limit == 0 || c.last.Waiting+len(c.unseen) < c.last.Limit
}

// limitsUsers reports whether a QueuePolicy may limit some user. Without one, no creation costs a question.
func (l *limiter) limitsUsers() bool {
	return l.Ask != nil && (l.userLimits.Load() || time.Now().UnixNano() < l.policyExpected.Load())
}

// expectPolicy covers the time until the next count shows a policy that this replica has just admitted.
func (l *limiter) expectPolicy() { l.policyExpected.Store(time.Now().Add(distrustFor).UnixNano()) }

func (l *limiter) countOf(who submitter) *userCount {
	l.usersMu.Lock()
	defer l.usersMu.Unlock()
	c, found := l.users.Get(who)
	if !found {
		c = &userCount{turn: make(chan struct{}, 1)}
	}
	l.users.Add(who, c, countLasts)
	return c.(*userCount)
}

// userRefusal returns why a user may submit no more to a queue, or "".
func (l *limiter) userRefusal(ctx context.Context, req *request, a jobrules.Arrival) string {
	if a.Queue == "" || !l.limitsUsers() {
		return ""
	}
	who := submitter{req.Namespace, a.Queue, a.User}
	patience := userPatience
	if deadline, limited := ctx.Deadline(); limited { // a webhook that fails open has less time, and then the job would run unqueued
		patience = min(patience, time.Until(deadline)/2)
	}
	c, giveUp := l.countOf(who), time.Now().Add(patience)
	for {
		full, sure := l.takePlace(ctx, c, who, req, a)
		if full == nil {
			return ""
		}
		if sure || time.Now().After(giveUp) || !sleep(ctx, recountEvery) {
			return tooManyWaiting(who, full, req.Kind.Kind)
		}
	}
}

// takePlace returns nil if the work is accepted. Otherwise it returns the count, which is sure unless waiting may lower it.
func (l *limiter) takePlace(
	ctx context.Context, c *userCount, who submitter, req *request, a jobrules.Arrival,
) (full *query.UserBacklog, sure bool) {
	came := time.Now()
	c.turn <- struct{}{}
	defer func() { <-c.turn }()
	shared := cache.NewObjectName(req.Namespace, a.Workload)
	_, begun := l.begun.Get(shared)
	// The API server calls again for an object that another webhook has changed.
	again := func(b acceptance) bool { return b.name != "" && b.name == req.Name && b.kind == req.Kind.Kind }
	if begun || slices.ContainsFunc(c.unseen, again) {
		return nil, true
	}
	age := time.Since(c.counted)
	due := age >= countSoon || (age >= recountEvery && !c.hasRoom())
	// Those who have waited for an answer share it. Otherwise a slow scheduler would be asked by each in turn.
	if due && !c.answered.After(came) && time.Since(c.failed) >= countEvery {
		l.recountUser(ctx, c, who)
	}
	switch {
	case time.Since(c.counted) > countLasts: // the webhooks must not need NATS
		return nil, true
	case !c.hasRoom():
		count := c.last
		sure = count.Waiting >= count.Limit || c.failed.After(c.counted)
		if count.Waiting < count.Limit {
			count.Waiting += len(c.unseen)
		}
		return &count, sure
	case c.last.Limit > 0 && isStored(req):
		c.unseen = append(c.unseen, acceptance{time.Now(), req.Kind.Kind, req.Name})
		l.begin(shared) // under the lock, or each of a group's first pods would take a place
	}
	return nil, true
}

// recountUser asks the scheduler, and forgets the accepted work that this has seen since its last answer.
func (l *limiter) recountUser(ctx context.Context, c *userCount, who submitter) {
	asked := time.Now()
	backlog, err := l.lookUp(ctx, query.Request{Topic: query.AboutBacklog, Namespace: who.namespace, LocalQueue: who.queue, User: who.user})
	if err != nil {
		c.failed = time.Now()
		return
	}
	var next query.UserBacklog
	if backlog.User != nil {
		next = *backlog.User
	}
	seen := min(int64(next.Arrivals-c.last.Arrivals), int64(len(c.unseen)))
	c.unseen = slices.DeleteFunc(c.unseen[seen:], func(a acceptance) bool { return asked.Sub(a.at) > unseenFor })
	c.last, c.counted, c.answered = next, asked, time.Now()
}

func tooManyWaiting(who submitter, count *query.UserBacklog, kind string) string {
	whose := "user " + who.user
	if who.user == "" {
		whose = "the work of namespace " + who.namespace + " that has no known user"
	}
	return fmt.Sprintf("too many jobs wait: %s has %d waiting in ClusterQueue %s, and QueuePolicy %s allows each user %d. "+
		"This %s was not created; submit it again once some have started or been deleted, or ask an administrator to raise perUser.waiting",
		whose, count.Waiting, count.ClusterQueue, count.Policy, count.Limit, kind)
}
