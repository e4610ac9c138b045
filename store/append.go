package store

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// tokenHeader tells a writer's own record from a rival's with the same bytes.
// Nats-Msg-Id can't do that job: a cluster checks it before the fence, and
// then reports success to a writer that lost.
const tokenHeader = "Docket-Token"

// Append adds a record, provided that the subject's last record still has
// sequence after (0 if it has none). It retries until it knows the outcome.
// After ErrFenced and ErrFull the record is not in the log; if ctx ends
// first, it may or may not be.
func (l *Log) Append(ctx context.Context, subject Subject, after uint64, data []byte) (Position, error) {
	return l.AppendNoted(ctx, subject, after, data, "")
}

// AppendNoted is Append with a note for [Log.LastNote].
func (l *Log) AppendNoted(ctx context.Context, subject Subject, after uint64, data []byte, note string) (Position, error) {
	if err := checkPayload(subject, data); err != nil {
		return Position{}, err
	}
	msg := &nats.Msg{Subject: l.subject(subject), Data: data, Header: nats.Header{
		jetstream.ExpectedLastSubjSeqHeader: {strconv.FormatUint(after, 10)},
		tokenHeader:                         {rand.Text()},
	}}
	if note != "" {
		msg.Header.Set(noteHeader, note)
	}
	seq, err := l.publish(ctx, msg)
	if refusal, ok := errors.AsType[*jetstream.APIError](err); ok {
		seq, err = l.settle(ctx, subject, after, msg, refusal)
	}
	if errors.Is(err, nats.ErrMaxPayload) {
		err = fmt.Errorf("NATS takes at most %d bytes in a message; raise its max_payload to 1MB: %w", l.nc.MaxPayload(), err)
	}
	if err != nil {
		return Position{}, fmt.Errorf("cannot append to %s: %w", subject, err)
	}
	return newRecord(l.id, seq, subject, data).Position, nil
}

// publish sends msg, unchanged, until the server stores or refuses it. The
// fence keeps a second copy out.
func (l *Log) publish(ctx context.Context, msg *nats.Msg) (uint64, error) {
	return retry(ctx, func(attempt context.Context) (uint64, error) {
		ack, err := l.js.PublishMsg(attempt, msg, jetstream.WithRetryAttempts(0))
		if err == nil {
			return ack.Sequence, nil
		}
		// Nobody listens during an election, and nobody ever will once the
		// stream has gone.
		if errors.Is(err, jetstream.ErrNoStreamResponse) {
			if _, gone := l.info(ctx); gone != nil {
				return 0, gone
			}
		}
		return 0, err
	})
}

// settle finds out what a refusal means: an earlier try, whose answer was
// lost, may have landed. It would be the subject's first record past the
// fence, though not always its last: a rival may have followed it since.
func (l *Log) settle(ctx context.Context, subject Subject, after uint64, sent *nats.Msg, refusal *jetstream.APIError) (uint64, error) {
	next, err := l.message(ctx, func(ctx context.Context) (*jetstream.RawStreamMsg, error) {
		return l.stream.GetMsg(ctx, after+1, jetstream.WithGetMsgSubject(sent.Subject))
	})
	switch {
	case err != nil:
		return 0, err
	case next != nil && next.Header.Get(tokenHeader) == sent.Header.Get(tokenHeader):
		return next.Sequence, nil
	case next != nil:
		return 0, fmt.Errorf("%w: record %d follows %d", ErrFenced, next.Sequence, after)
	case refusal.ErrorCode == jetstream.JSErrCodeStreamWrongLastSequence:
		return 0, diverged("the log lacks record %d of %s (%s)", after, subject, refusal.Description)
	case full(refusal):
		return 0, fmt.Errorf(
			"%w (%s); if the scheduler cannot trim it, give NATS more disk space, or raise max_bytes of the stream %s",
			ErrFull,
			refusal.Description,
			streamName,
		)
	}
	return 0, refusal
}

func full(refusal *jetstream.APIError) bool {
	switch refusal.ErrorCode {
	case codeAccountExceeded, codeServerExceeded:
		return true
	case codeStoreFailed: // also the answer of a server that is stopping
		return strings.Contains(refusal.Description, "maximum") || strings.Contains(refusal.Description, "no space")
	}
	return false
}
