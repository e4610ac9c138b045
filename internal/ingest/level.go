package ingest

import (
	"cmp"
	"context"
	"fmt"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/fold"
	"github.com/docket-queue/docket/store"
)

// levelOf returns the log's format level. No writer goes back to an earlier
// format, so the last record of each subject tells it.
func (in *ingest) levelOf(ctx context.Context, log *store.Log) (events.Format, error) {
	defer in.blocked.begin()()
	var level events.Format
	for _, subject := range []store.Subject{store.Facts, store.Cycles} {
		last, err := log.LastRecord(ctx, subject)
		if err != nil {
			return 0, err
		}
		format := events.FormatOf(last.Data)
		if err := format.Readable(); err != nil {
			return 0, &fold.RecordError{Seq: last.Seq, Err: err}
		}
		level = max(level, format)
	}
	return cmp.Or(level, events.NewestFormat), nil
}

// checkLevel ends the term once the level has risen, so that the next lists every
// object again, with the fields that this one has left out.
func (t *term) checkLevel(ctx context.Context, log *store.Log) error {
	if t.level == events.NewestFormat {
		return nil
	}
	level, err := t.levelOf(ctx, log)
	if err == nil && level > t.level {
		err = fmt.Errorf("the log's format level has risen to %d", level)
	}
	return err
}
