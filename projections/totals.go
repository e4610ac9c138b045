package projections

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"time"

	"github.com/docket-queue/docket/internal/log/fold"
	"github.com/docket-queue/docket/internal/log/logsource"
	"github.com/docket-queue/docket/internal/query/totals"
	"github.com/docket-queue/docket/store"
)

// totalsPatience is how long the cycles wait for NATS for the sake of the totals.
const totalsPatience = 10 * time.Second

// maxRecounted is the most entries of a state beside which a recount builds a second. Tests lower it.
var maxRecounted = maxAudited

// recount brings the stored totals up to a state that came from Pebble after a crash. They are stored with each snapshot,
// so it reads what a start from that would, but in the background. Saving them each second would cost far more.
type recount struct {
	done     chan struct{} // nil if none is needed
	endDelay func()
	counter  *counter // nil once the Follower has taken its book
	err      error
	made     bool // by Resume itself
}

// beginCounting comes before a fold takes any record.
func (f *Follower) beginCounting(from *fold.Fold) {
	ctx, cancel := context.WithTimeout(f.life, totalsPatience)
	defer cancel()
	f.counter = &counter{}
	f.counter.book, f.counter.failed = loadBook(ctx, f.log)
	if own, err := totals.Decode(f.closedWith); err == nil && !errors.Is(f.counter.failed, totals.ErrNewerFormat) {
		stored := f.counter.book
		if stored == nil || stored.Empty() || (own.Log == f.log.ID().String() && (stored.Log != own.Log || stored.Seq <= own.Seq)) {
			f.counter.book, f.counter.failed = own, nil
		}
	}
	f.counter.noEarlier = f.recount.made
	f.counter.watch(from)
}

// resumeByRecount is for a state that is too large to be in memory twice. It gives that up for the one that a recount builds.
func (f *Follower) resumeByRecount(mismatched func(error) error) (cached bool, err error) {
	f.source.Close()
	f.fold, f.source, f.recorder, f.counter = nil, nil, nil, nil
	c, err := countLog(f.life, logsource.Live{Log: f.log})
	if c.failed == nil {
		c.book.Seq = math.MaxUint64 // no stored one is later
		f.closedWith = c.book.Encode()
	}
	f.recount.made = true
	if err != nil {
		warnOfGap(err)
		return f.resumeFromAny(mismatched)
	}
	if err := f.cache.state.Reset(); err != nil {
		return false, err
	}
	from := c.fold
	from.Hooks, from.Mismatched, from.State.Reindexed = fold.Hooks{}, mismatched, nil
	from.State.TakeChanges() // begins to track them
	from.MarkUnsaved()
	return false, f.resume(from)
}

func warnOfGap(cause error) {
	slog.Warn("cannot count all of the log for the totals; reports say what they lack", "error", cause)
}

// beginRecount comes once the fold is at the log's head.
func (f *Follower) beginRecount() {
	if f.recount.made || !f.counter.missedCycles() {
		f.counter.noEarlier = true
		return
	}
	f.counter.failed = errRecounting
	delay, endDelay := context.WithTimeout(f.life, auditDelay)
	f.recount = recount{done: make(chan struct{}), endDelay: endDelay}
	f.background.Go(func() {
		<-delay.Done()
		log := logsource.Live{Log: f.log}
		c, err := countLog(f.life, log)
		if errors.Is(err, store.ErrDiverged) { // trimming may have overtaken it
			c, err = countLog(f.life, log)
		}
		if err == nil { // what has come meanwhile, so that little is left for the Follower's own goroutine
			err = c.readOn(f.life, log)
		}
		f.recount.counter, f.recount.err = c, err
		close(f.recount.done)
		_ = f.between(f.life)(f.takeRecount) // or else the Follower has ended
	})
}

var errRecounting = errors.New("the totals are being brought up to date")

// takeRecount runs between two cycles.
func (f *Follower) takeRecount() {
	c, err := f.recount.counter, f.recount.err
	if c == nil {
		return
	}
	f.recount.counter = nil
	if err == nil && c.fold.At.Seq < f.fold.At.Seq {
		ctx, cancel := context.WithTimeout(f.life, totalsPatience)
		defer cancel()
		err = c.readOn(ctx, logsource.Live{Log: f.log})
	}
	if f.life.Err() != nil {
		return
	}
	if err != nil {
		warnOfGap(err)
	}
	*f.counter = counter{book: c.book, fold: f.fold, noEarlier: true, failed: c.failed}
	f.counter.count()
}

// lendCounter runs use between two cycles, once the totals are up to date.
func (f *Follower) lendCounter(ctx context.Context, run runner, use func(*counter)) (err error) {
	if f.recount.done != nil {
		f.recount.endDelay()
		select {
		case <-f.recount.done:
		case <-ctx.Done():
			return fmt.Errorf("%w: %w", errRecounting, ctx.Err())
		}
	}
	ended := run(func() {
		f.takeRecount()
		if err = f.counter.failed; err == nil {
			defer fold.Contain(f.fold.At.Seq, &err)
			use(f.counter)
		}
	})
	return errors.Join(ended, err)
}

// putTotals comes after each snapshot, and so before the log is trimmed up to that.
func (f *Follower) putTotals(ctx context.Context, run runner) error {
	var book *totals.Book
	err := f.lendCounter(ctx, run, func(c *counter) {
		if c.following {
			book = c.book.Clone()
			book.Seq = f.fold.At.Seq
		}
	})
	if book == nil {
		return err
	}
	volumes := book.Unstored()
	for _, v := range volumes {
		if err := f.log.PutAttachment(ctx, v.Name, v.Data); err != nil {
			return err
		}
		book.Stored(v.Name)
		if err := run(func() { f.counter.book.Stored(v.Name) }); err != nil {
			return err
		}
	}
	data := book.Encode()
	if err := f.log.PutAttachment(ctx, bookName, data); err != nil || len(volumes) == 0 {
		return err
	}
	return errors.Join(f.log.PutAttachment(ctx, spareBookName, data), f.log.RemoveAttachments(ctx, book.Expired))
}

// ForExport yields a log's records. The snapshot that a trimmed log begins with carries the totals, unless its format is the first.
func ForExport(ctx context.Context, log logsource.Log) logsource.Records {
	archive, hasArchive := log.(logsource.Archive)
	return func(yield func(store.Record, error) bool) {
		for record, err := range log.Read(ctx, store.Position{}) {
			if err == nil && hasArchive && record.Subject == store.Snapshot && fold.CanAttach(record.Data) {
				record.Data, err = withTotals(ctx, archive, record.Data)
			}
			if !yield(record, err) || err != nil {
				return
			}
		}
	}
}

func withTotals(ctx context.Context, archive logsource.Archive, snapshot []byte) ([]byte, error) {
	book, err := loadBook(ctx, archive)
	if err != nil || book.Log != archive.ID().String() {
		return snapshot, err
	}
	if err := book.LoadAll(func(name string) ([]byte, error) { return archive.Attachment(ctx, name) }); err != nil {
		return nil, err
	}
	return fold.Attach(snapshot, book.Encode()), nil
}
