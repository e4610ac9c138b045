package projections

import (
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/log/fold"
	"github.com/docket-queue/docket/internal/log/logsource"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/internal/query/totals"
)

// reportsAtOnce bounds the memory and the processors that reports take from the cycles.
const reportsAtOnce = 2

// volumeCache keeps the volumes that reports have read, until none has been asked for in keepPast.
type volumeCache struct {
	sync.Mutex
	data   map[string][]byte
	expiry *time.Timer
}

func (c *volumeCache) loader(ctx context.Context, log logsource.Log) totals.Loader {
	archive, hasArchive := log.(logsource.Archive)
	return func(name string) (data []byte, err error) {
		if data = c.get(name); data != nil || !hasArchive {
			return data, nil
		}
		if data, err = archive.Attachment(ctx, name); data != nil {
			c.put(name, data)
		}
		return data, err
	}
}

func (c *volumeCache) get(name string) []byte {
	c.Lock()
	defer c.Unlock()
	if c.expiry != nil {
		c.expiry.Reset(keepPast)
	}
	return c.data[name]
}

func (c *volumeCache) put(name string, data []byte) {
	c.Lock()
	defer c.Unlock()
	if c.expiry == nil {
		c.data = map[string][]byte{}
		c.expiry = time.AfterFunc(keepPast, func() {
			c.Lock()
			defer c.Unlock()
			clear(c.data)
		})
	}
	c.data[name] = data
}

func (a *answerer) report(ctx context.Context, v query.Viewer, q query.Request, w io.Writer) error {
	report, err := a.makeReport(ctx, v, q, true)
	if err == nil && q.Report.CSV() {
		return report.WriteCSV(w)
	}
	return send[*query.Report](w)(report, err)
}

// Usage is the report that a question asks for, but for the jobs that still wait. That spares the cycles a pass over those.
func (f *Follower) Usage(ctx context.Context, now func() events.Time, q query.Request) (*query.Report, error) {
	return f.answerer(now).makeReport(ctx, query.Everything, q, false)
}

func (a *answerer) makeReport(ctx context.Context, v query.Viewer, q query.Request, withWaiting bool) (report *query.Report, err error) {
	select {
	case a.reports <- struct{}{}:
		defer func() { <-a.reports }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	var view *totals.View
	var seq uint64
	err = a.lendCounter(ctx, func(c *counter) {
		seq = c.fold.At.Seq
		if c.following {
			view = c.book.View(c.fold.State, a.end(c.fold), withWaiting)
		} else {
			view = c.book.View(nil, 0, false)
		}
	})
	if errors.Is(err, errRecounting) {
		return nil, query.Unavailable("%v after a restart; ask again in a moment", errRecounting)
	}
	if err != nil {
		return nil, err
	}
	defer fold.Contain(seq, &err)
	return view.Report(v, q, a.volumes.loader(ctx, a.log))
}

// lendCounter reads the log, unless a Follower has the totals.
func (a *answerer) lendCounter(ctx context.Context, use func(*counter)) (err error) {
	if f := a.counting; f != nil {
		return f.lendCounter(ctx, func(task func()) error { return f.lend(ctx, func(*fold.Fold) { task() }) }, use)
	}
	c, err := countLog(ctx, a.log)
	if err != nil {
		return err
	}
	defer fold.Contain(c.fold.At.Seq, &err)
	use(c)
	return nil
}
