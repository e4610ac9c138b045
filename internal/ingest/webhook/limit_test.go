package webhook

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/docket-queue/docket/internal/jobs/jobrules"
	"github.com/docket-queue/docket/internal/query"
)

// backlog stands in for a scheduler, which is down while waiting is negative.
// It expects only the Workload "expected".
type backlog struct{ waiting, asked atomic.Int64 }

func (b *backlog) limit(most int) Limit {
	return Limit{Max: most, Ask: func(_ context.Context, r query.Request) (query.Backlog, error) {
		b.asked.Add(1)
		waiting := int(b.waiting.Load())
		if waiting < 0 {
			return query.Backlog{}, errors.New("no scheduler answers")
		}
		return query.Backlog{Waiting: waiting, Expected: r.Name == "expected"}, nil
	}}
}

func TestTheLimitFollowsTheCount(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var b backlog
		l, err := newLimiter(Options{Limit: b.limit(100), Logger: slog.New(slog.DiscardHandler)})
		if err != nil {
			t.Fatal(err)
		}
		go l.run(t.Context())
		for _, step := range []struct {
			name           string
			waiting        int64
			after          time.Duration
			arrivals       int
			refused, asked int64
		}{
			{"far below, arrivals cause no question", 0, 10*countEvery + countSoon/2, 50, 0, 11},
			{"arrivals alone refuse nothing", 0, countEvery, 500, 0, 1},
			{"but they hasten the next count", 100, countSoon, 3, 3, 1},
			{"room is seen as soon", 99, countSoon, 1, 0, 1},
			{"past the limit", 200, countSoon, 1, 1, 1},
			{"a short outage changes nothing", -1, countLasts / 2, 1, 1, 30},
			{"a long one lifts the limit", -1, countLasts, 1, 0, 61},
			{"until its end", 200, countEvery, 1, 1, 1},
		} {
			b.waiting.Store(step.waiting)
			time.Sleep(step.after)
			synctest.Wait()
			asked, refused := b.asked.Swap(0), int64(0)
			for range step.arrivals {
				if l.refusal(&request{}, requestLookups{}, jobrules.Arrival{New: true}) != nil {
					refused++
				}
			}
			if refused != step.refused || asked != step.asked {
				t.Errorf("%s: got %d refusals after %d questions, want %d after %d", step.name, refused, asked, step.refused, step.asked)
			}
		}
	})
}

func TestANegativeLimitNamesTheCure(t *testing.T) {
	_, err := Start(t.Context(), Options{Limit: Limit{Max: -1}})
	wantError(t, err, "--max-waiting is -1", "0 for no limit")
}
