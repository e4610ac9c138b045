package webhook

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/docket-queue/docket/internal/jobs/jobrules"
	"github.com/docket-queue/docket/internal/query"
)

// usersQueue stands in for a scheduler that sees each accepted job after a lag.
type usersQueue struct {
	*limiter
	limit             atomic.Int64
	starts, down      atomic.Bool // starts means that new jobs do not wait
	waiting, arrivals atomic.Int64
	asked             atomic.Int64  // about a user
	lag               time.Duration // of such an answer
}

func inUsersQueue(t *testing.T, limit int64, test func(*testing.T, *usersQueue)) {
	synctest.Test(t, func(t *testing.T) {
		q := &usersQueue{}
		q.limit.Store(limit)
		var err error
		q.limiter, err = newLimiter(Options{Limit: Limit{Ask: q.answer}, Logger: slog.New(slog.DiscardHandler)})
		if err != nil {
			t.Fatal(err)
		}
		go q.run(t.Context())
		synctest.Wait()
		test(t, q)
	})
}

func (q *usersQueue) answer(_ context.Context, r query.Request) (query.Backlog, error) {
	limit := int(q.limit.Load())
	switch {
	case q.down.Load():
		return query.Backlog{}, errors.New("no scheduler answers")
	case r.LocalQueue == "":
		return query.Backlog{LimitsUsers: limit > 0}, nil
	}
	q.asked.Add(1)
	time.Sleep(q.lag)
	count := &query.UserBacklog{ClusterQueue: "lab", Policy: "fair", Limit: limit}
	if r.User == "ann" {
		count.Waiting, count.Arrivals = int(q.waiting.Load()), uint32(q.arrivals.Load())
	}
	return query.Backlog{User: count}, nil
}

// submit has ann create some jobs at once, and returns how many are accepted.
func (q *usersQueue) submit(t *testing.T, jobs int, a jobrules.Arrival) int64 {
	var accepted atomic.Int64
	var all sync.WaitGroup
	a.New, a.Queue, a.User = true, "q", "ann"
	for range jobs {
		all.Go(func() {
			if q.userRefusal(t.Context(), &request{}, a) != "" {
				return
			}
			accepted.Add(1)
			time.AfterFunc(200*time.Millisecond, func() {
				if !q.starts.Load() {
					q.waiting.Add(1)
				}
				q.arrivals.Add(1)
			})
		})
	}
	all.Wait()
	return accepted.Load()
}

func (q *usersQueue) wantAccepted(t *testing.T, jobs int, want int64) {
	t.Helper()
	if got := q.submit(t, jobs, jobrules.Arrival{}); got != want {
		t.Errorf("%d of %d jobs are accepted, want %d", got, jobs, want)
	}
}

func TestABurstStopsAtTheUsersLimit(t *testing.T) {
	inUsersQueue(t, 5, func(t *testing.T, q *usersQueue) {
		q.wantAccepted(t, 100, 5)
		why := q.userRefusal(t.Context(), &request{}, jobrules.Arrival{Queue: "q", User: "ann"})
		if !strings.Contains(why, "user ann has 5 waiting in ClusterQueue lab, and QueuePolicy fair allows each user 5") {
			t.Errorf("got the refusal %q", why)
		}
		if why := q.userRefusal(t.Context(), &request{}, jobrules.Arrival{Queue: "q", User: "bob"}); why != "" {
			t.Errorf("another user is refused: %s", why)
		}
		q.waiting.Add(-2)
		time.Sleep(recountEvery)
		q.wantAccepted(t, 10, 2)
	})
}

func TestWorkThatStartsAtOnceIsNotRefused(t *testing.T) {
	inUsersQueue(t, 5, func(t *testing.T, q *usersQueue) {
		q.starts.Store(true)
		q.wantAccepted(t, 40, 40)
	})
}

func TestWorkThatWasNeverStoredTakesNoPlaceForLong(t *testing.T) {
	inUsersQueue(t, 1, func(t *testing.T, q *usersQueue) {
		if why := q.userRefusal(t.Context(), &request{}, jobrules.Arrival{Queue: "q", User: "ann"}); why != "" {
			t.Fatal(why)
		}
		q.wantAccepted(t, 1, 1)
	})
}

func TestAGroupsPodsTakeOnePlace(t *testing.T) {
	inUsersQueue(t, 1, func(t *testing.T, q *usersQueue) {
		if got := q.submit(t, 20, jobrules.Arrival{Workload: "group"}); got != 20 {
			t.Errorf("%d of 20 pods are accepted", got)
		}
	})
}

func TestTheUsersLimitOutlastsOnlyAShortOutage(t *testing.T) {
	inUsersQueue(t, 3, func(t *testing.T, q *usersQueue) {
		q.wantAccepted(t, 1, 1)
		q.down.Store(true)
		time.Sleep(countLasts / 2)
		q.wantAccepted(t, 10, 2)
		time.Sleep(countLasts)
		q.wantAccepted(t, 10, 10)
	})
}

func TestWithoutAPolicyNobodyIsAskedAbout(t *testing.T) {
	inUsersQueue(t, 0, func(t *testing.T, q *usersQueue) {
		q.starts.Store(true)
		q.wantAccepted(t, 10, 10)
		if asked := q.asked.Load(); asked != 0 {
			t.Errorf("the creations cost %d questions", asked)
		}
		time.Sleep(countEvery / 2)
		q.starts.Store(false)
		q.limit.Store(2)
		q.expectPolicy()
		q.wantAccepted(t, 10, 2)
	})
}

func TestAWebhookThatFailsOpenAnswersInTime(t *testing.T) {
	inUsersQueue(t, 1, func(t *testing.T, q *usersQueue) {
		ann := jobrules.Arrival{Queue: "q", User: "ann"}
		if why := q.userRefusal(t.Context(), &request{}, ann); why != "" {
			t.Fatal(why)
		}
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
		defer cancel()
		if why := q.userRefusal(ctx, &request{}, ann); why == "" || ctx.Err() != nil {
			t.Errorf("got the refusal %q, and the API server's wait has ended with %v", why, ctx.Err())
		}
	})
}

func TestABurstSharesASlowSchedulersAnswer(t *testing.T) {
	inUsersQueue(t, 1000, func(t *testing.T, q *usersQueue) {
		q.lag = time.Second
		q.wantAccepted(t, 50, 50)
		if asked := q.asked.Load(); asked != 1 {
			t.Errorf("the creations waited for %d answers, one after another", asked)
		}
	})
}
