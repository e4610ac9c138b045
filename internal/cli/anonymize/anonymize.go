// Package anonymize replaces the names in a log, and keeps what it decides.
//
// Decisions depend on more than the equality of names. Lists are sorted and ties
// are broken by name, a cycle ends by the lengths of the names in it, and
// resources are excluded by prefix. So a first pass collects all names, and a
// second replaces each by one with the same length, order and prefixes. A
// pseudonym is made from nothing else, so no key could undo it.
package anonymize

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/log/fold"
	"github.com/docket-queue/docket/internal/log/replay"
	"github.com/docket-queue/docket/store"
)

type records = iter.Seq2[store.Record, error]

// Progress is told how many of the records a stage has dealt with.
type Progress func(doing string, done, total int64)

// Export is store.Export under other names. It reads the log once, and writes
// nothing unless the result verifies. It needs room for two temporary copies.
func Export(ctx context.Context, w io.Writer, log records, progress Progress) (n int, report replay.Report, err error) {
	m := newMapper()
	// The copy serves the second pass: a pipe cannot, and a live log moves on.
	original, err := spool(m.rewrite(log))
	if err != nil {
		return 0, report, err
	}
	defer original.close()
	if err := m.seal(); err != nil {
		return 0, report, err
	}
	renamed, err := spool(m.rewrite(original.records(ctx, "Replacing names", progress)))
	if err != nil {
		return 0, report, err
	}
	defer renamed.close()
	if report, err = replay.Verify(renamed.records(ctx, "Verifying the result", progress), replay.Options{}); err != nil {
		if _, err := replay.Verify(original.records(ctx, "Verifying the original", progress), replay.Options{}); err != nil {
			return 0, report, fmt.Errorf("wrote nothing, as the log does not verify even under its own names: %w", err)
		}
		return 0, report, fmt.Errorf("wrote nothing, as the log does not verify under the new names; please report that as a bug: %w", err)
	}
	if _, err := io.Copy(w, renamed.reader()); err != nil {
		return 0, report, fmt.Errorf("cannot write the log file: %w", err)
	}
	return renamed.count, report, nil
}

// rewrite yields the records as they are until the mapper is sealed.
func (m *mapper) rewrite(log records) records {
	return func(yield func(store.Record, error) bool) {
		for record, err := range log {
			if err == nil {
				record, err = m.record(record)
			}
			if !yield(record, err) || err != nil {
				return
			}
		}
	}
}

func (m *mapper) record(r store.Record) (store.Record, error) {
	m.ownLog = r.Log.String()
	data, err := m.data(r)
	if err = errors.Join(err, m.err); err != nil {
		return r, &fold.RecordError{Seq: r.Seq, Err: err}
	}
	if m.sealed {
		r.Log, r.Hash, r.Data = m.newLog, m.hash(r.Hash), data
	}
	return r, nil
}

func (m *mapper) data(r store.Record) ([]byte, error) {
	switch r.Subject {
	case store.Snapshot:
		if err := fold.New().Take(r); err != nil { // it has the words for a newer format
			return nil, errors.Unwrap(err)
		}
		return fold.EditSnapshot(r.Data, m.snapshot)
	case store.Facts:
		facts, err := events.DecodeFacts(r.Data)
		m.walk(&facts)
		if !m.sealed {
			return nil, err
		}
		return events.EncodeFactsAt(events.FormatOf(r.Data), facts), err
	}
	cycle, err := events.DecodeCycle(r.Data)
	cycle.Digest = nil // it is of the state under its own names
	m.walk(&cycle)
	if !m.sealed {
		return nil, err
	}
	return events.EncodeCycle(&cycle), err
}

func (m *mapper) snapshot(c *fold.Contents) {
	m.walk(c)
	if c.Attached != nil {
		c.Attached = m.totals(c.Attached)
	}
	for _, e := range c.Entries {
		if header := e.Entry.Header; header != nil {
			slices.Sort(header.Unserved) // kinds do not keep their order
		}
	}
}

// A spooled log is in a temporary file that only its owner can read.
type spooled struct {
	file  *os.File
	count int
	size  int64
}

func spool(log records) (*spooled, error) {
	file, err := os.CreateTemp("", "docket-")
	if err != nil {
		return nil, fmt.Errorf("cannot make a temporary file: %w; check TMPDIR", err)
	}
	_ = os.Remove(file.Name()) // so that a kill leaves nothing behind; Windows refuses
	s := &spooled{file: file}
	s.count, err = store.Export(file, log)
	if err == nil {
		s.size, err = file.Seek(0, io.SeekCurrent)
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *spooled) close() { _, _ = s.file.Close(), os.Remove(s.file.Name()) }

func (s *spooled) reader() io.Reader { return io.NewSectionReader(s.file, 0, s.size) }

func (s *spooled) records(ctx context.Context, doing string, progress Progress) records {
	return func(yield func(store.Record, error) bool) {
		var done int64
		for record, err := range store.ReadFile(s.reader()) {
			progress(doing, done, int64(s.count))
			done++
			err = errors.Join(err, ctx.Err())
			if !yield(record, err) || err != nil {
				return
			}
		}
	}
}
