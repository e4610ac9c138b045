package ingest

import (
	"context"
	"strconv"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/kube"
	"github.com/docket-queue/docket/internal/service"
)

// watermark answers the scheduler's requests. It logs a watermark for a time if every watch
// was open from before it until after the API server was heard from again, and
// those of the busy kinds have delivered all that it had by then. What the pods of unready jobs say goes first.
func (t *term) watermark(ctx context.Context, asked <-chan *nats.Msg, sources []*source, unready *unreadyJobs) {
	connections := func() (sum int64, open bool) {
		for _, s := range sources {
			n := s.connections.Load()
			sum += n
			if n%2 == 0 {
				return 0, false
			}
		}
		return sum, true
	}
	for {
		var v events.Watermark
		select {
		case <-ctx.Done():
			return
		case request := <-asked:
			v.Time = askedAt(request)
		}
		before, open := connections()
		if !open || time.Now().Before(t.hold.firstWatermark) {
			continue
		}
		date, err := t.cluster.Date(ctx)
		if err != nil {
			continue
		}
		if t.level > events.Format1 {
			v.Cluster = events.TimeOf(date)
		}
		settled := time.After(kube.Settle)
		err = t.cluster.Current(ctx)
		<-settled
		if err == nil {
			err = unready.readPods(ctx)
		}
		if after, _ := connections(); after == before && err == nil {
			t.push(events.EncodeFact(&events.Fact{Watermark: &v}))
		}
	}
}

// askedAt returns the log's time at which a request was made, so that ingest's own
// clock does not matter. A scheduler of the first release does not tell it.
func askedAt(request *nats.Msg) events.Time {
	if at, err := strconv.ParseInt(string(request.Data), 10, 64); err == nil {
		return events.Time(at)
	}
	return service.Now()
}
