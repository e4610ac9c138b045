package store

import (
	"context"
	"errors"

	"github.com/nats-io/nats.go/jetstream"
)

// noteHeader holds what a writer wants its successor to know. It is no part of the
// record, so any release can read a log that has it.
const noteHeader = "Docket-Note"

// LastNote returns the note of a subject's last record, or "".
func (l *Log) LastNote(ctx context.Context, subject Subject) (string, error) {
	msg, err := l.message(ctx, func(ctx context.Context) (*jetstream.RawStreamMsg, error) {
		return l.stream.GetLastMsgForSubject(ctx, l.subject(subject))
	})
	if msg == nil {
		return "", err
	}
	return msg.Header.Get(noteHeader), nil
}

// Has reports whether the log has the record at a position, or has trimmed it.
func (l *Log) Has(ctx context.Context, p Position) (bool, error) {
	if p.Log != l.id {
		return false, nil
	}
	err := l.holds(ctx, p)
	if !errors.Is(err, ErrDiverged) {
		return err == nil, err
	}
	info, err := l.info(ctx)
	if err != nil {
		return false, err
	}
	return p.Seq < info.State.FirstSeq, nil
}
