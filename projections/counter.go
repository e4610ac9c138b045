package projections

import (
	"context"
	"errors"
	"log/slog"

	"github.com/docket-queue/docket/internal/log/fold"
	"github.com/docket-queue/docket/internal/log/logsource"
	"github.com/docket-queue/docket/internal/query/totals"
	"github.com/docket-queue/docket/store"
)

// The totals are attachments of the log: each sealed volume under its own name, and the book that lists them under
// these. The spare is a day old at most, and keeps one damaged message from costing a year.
const bookName, spareBookName = "totals", "totals-spare"

// counter has a book follow a fold, once that has reached it.
type counter struct {
	book      *totals.Book
	fold      *fold.Fold
	following bool
	// noEarlier means that no fold can begin earlier than this one did. So if it is past the book, what lies between is lost.
	noEarlier bool
	failed    error
}

// loadBook returns the stored book, or a new one if there is none that is whole.
func loadBook(ctx context.Context, from logsource.Archive) (*totals.Book, error) {
	for _, name := range []string{bookName, spareBookName} {
		data, err := from.Attachment(ctx, name)
		if err != nil {
			return nil, err
		}
		if data == nil {
			continue
		}
		book, err := totals.Decode(data)
		if err == nil || errors.Is(err, totals.ErrNewerFormat) {
			return book, err
		}
		slog.Warn("passing over stored totals", "name", name, "cause", err)
	}
	return totals.New(), nil
}

// watch adds to the fold's hooks.
func (c *counter) watch(f *fold.Fold) {
	c.fold = f
	others := f.Hooks.AfterRecord
	f.Hooks.AfterRecord = func(subject store.Subject) {
		if others != nil {
			others(subject)
		}
		c.noEarlier = c.noEarlier || (f.At.Seq == 1 && subject != store.Snapshot)
		if subject != store.Facts {
			c.count()
		}
	}
	c.count()
}

// count comes between two cycles. No decision needs the totals, so a fault in them stops nothing else.
func (c *counter) count() {
	if c.failed != nil {
		return
	}
	defer fold.Contain(c.fold.At.Seq, &c.failed)
	if c.following {
		c.book.EndCycle(c.fold.State)
	} else {
		c.join()
	}
}

func (c *counter) join() {
	s, log := c.fold.State, c.fold.At.Log.String()
	if attached := c.fold.Attached; attached != nil {
		c.fold.Attached = nil
		if c.book, c.failed = totals.Decode(attached); c.failed != nil {
			return
		}
		c.book.Log = log
	}
	switch {
	case s.Cycle == 0 || c.bookIsAhead():
		return
	case c.book.Log == log && c.book.IsAt(s):
		c.book.Follow(s)
	case c.noEarlier:
		c.book.Restart(s, log)
	default:
		return
	}
	c.following = true
}

func (c *counter) bookIsAhead() bool {
	return c.book.Log == c.fold.At.Log.String() && c.book.IsAhead(c.fold.State)
}

// missedCycles reports whether the fold began after the book's last cycle, or the book is missing.
func (c *counter) missedCycles() bool {
	return c.failed != nil || (!c.following && c.fold.At.Seq > 0 && !c.noEarlier && !c.bookIsAhead())
}

// countLog returns a counter at a log's present end, with a fold of its own. After an error, it has what came before that.
func countLog(ctx context.Context, log logsource.Log) (*counter, error) {
	c := &counter{book: totals.New(), noEarlier: true}
	archive, hasArchive := log.(logsource.Archive)
	if hasArchive {
		c.book, c.failed = loadBook(ctx, archive)
	}
	c.watch(fold.New())
	if c.failed != nil {
		return c, c.failed
	}
	if hasArchive && c.book.Log == archive.ID().String() {
		// Without one, the log is read from where it begins.
		if snapshot, err := archive.NewestThrough(ctx, c.book.Seq); err == nil && snapshot.Seq > 0 {
			if err := c.fold.Take(snapshot); err != nil {
				return c, err
			}
		}
	}
	return c, c.readOn(ctx, log)
}

func (c *counter) readOn(ctx context.Context, log logsource.Log) error {
	return errors.Join(c.fold.TakeAll(c.fold.Ahead(log.Read(ctx, c.fold.At))), c.failed)
}
