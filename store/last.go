package store

import (
	"context"

	"github.com/nats-io/nats.go/jetstream"
)

// LastRecord returns a subject's last record, which is never trimmed, or the zero Record if it has none.
func (l *Log) LastRecord(ctx context.Context, subject Subject) (Record, error) {
	if err := subject.check(); err != nil {
		return Record{}, err
	}
	msg, err := l.message(ctx, func(ctx context.Context) (*jetstream.RawStreamMsg, error) {
		return l.stream.GetLastMsgForSubject(ctx, l.subject(subject))
	})
	if msg == nil {
		return Record{}, err
	}
	return newRecord(l.id, msg.Sequence, subject, msg.Data), nil
}
