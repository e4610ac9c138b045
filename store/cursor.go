package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	// pullBytes must exceed a record. The default of 500 messages can be so
	// many bytes that the server cuts the client off.
	pullBytes = 8 << 20

	heartbeat = 500 * time.Millisecond
	// idleCheck is the silence after which a cursor asks whether it is behind.
	// It exceeds two heartbeats, so that a dead consumer is noticed first.
	idleCheck = 2*heartbeat + 100*time.Millisecond
	// consumerLinger is how long the server keeps a dead client's consumer.
	consumerLinger = 10 * time.Second

	// replicaTries is how often damage must be seen in a replicated log. A
	// consumer lands on a random replica, and the others may be whole.
	replicaTries = 12
)

// errRestart ends a consumer that can't be trusted, though the log can.
var errRestart = errors.New("the consumer lost its place")

// cursor walks a log with one plain consumer after another. The library's
// ordered consumer would be shorter, but it skips gaps, stalls in a cluster,
// and carries on into a stream that was created again.
type cursor struct {
	log     *Log
	at      Position // the last record emitted
	reached uint64   // a sequence that the log is known to have had
	emit    func(Record) error
}

// run emits records until ctx ends or the log fails. It never returns nil.
func (c *cursor) run(ctx context.Context) error {
	tries := 1
	if c.log.stream.CachedInfo().Config.Replicas > 1 {
		tries = replicaTries
	}
	for damaged, pause := 0, firstPause; ; pause = min(2*pause, lastPause) {
		before := c.at.Seq
		err := c.session(ctx)
		if c.at.Seq > before {
			damaged, pause = 0, firstPause
		}
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case c.log.nc.IsClosed():
			return fmt.Errorf("cannot follow the log: %w", nats.ErrConnectionClosed)
		case errors.Is(err, ErrDiverged):
			damaged++
			if damaged == tries {
				return err
			}
		case refused(err):
			return fmt.Errorf("cannot follow the log: %w", err)
		}
		if err := sleep(ctx, pause); err != nil {
			return err
		}
	}
}

// refused reports whether the server forbids consumers, which waiting won't cure.
func refused(err error) bool {
	api, ok := errors.AsType[*jetstream.APIError](err)
	return ok && api.ErrorCode == jetstream.JSErrCodeMaximumConsumersLimit
}

// session reads from one consumer until anything goes wrong.
func (c *cursor) session(ctx context.Context) error {
	if err := c.log.reaches(ctx, max(c.reached, c.at.Seq)); err != nil {
		return err
	}
	ctx, cancel := whileConnected(ctx, c.log.nc)
	defer cancel()
	// The consumer starts on the last record emitted, not after it, so that
	// the hash is compared on the very copy of the log that is then read.
	first := max(c.at.Seq, 1)
	consumer, err := retry(ctx, func(ctx context.Context) (jetstream.Consumer, error) {
		return c.log.js.CreateConsumer(ctx, streamName, jetstream.ConsumerConfig{
			DeliverPolicy:     jetstream.DeliverByStartSequencePolicy,
			OptStartSeq:       first,
			AckPolicy:         jetstream.AckNonePolicy,
			InactiveThreshold: consumerLinger,
			MemoryStorage:     true,
			Replicas:          1,
		})
	})
	if err != nil {
		return err
	}
	defer c.drop(ctx, consumer)
	messages, err := consumer.Messages(jetstream.PullMaxMessagesWithBytesLimit(1000, pullBytes), jetstream.PullHeartbeat(heartbeat))
	if err != nil {
		return err
	}
	defer messages.Stop()
	defer context.AfterFunc(ctx, messages.Stop)()
	for seq := first; ; seq++ {
		msg, err := c.next(ctx, messages, seq)
		if err != nil {
			return err
		}
		if err := c.accept(msg, seq, seq-first+1); err != nil {
			return err
		}
	}
}

// next waits for the message that should have sequence seq.
func (c *cursor) next(ctx context.Context, messages jetstream.MessagesContext, seq uint64) (jetstream.Msg, error) {
	for overdue := false; !overdue; {
		msg, err := messages.Next(jetstream.NextMaxWait(idleCheck))
		if !errors.Is(err, nats.ErrTimeout) {
			return msg, err
		}
		head, err := c.log.Head(ctx)
		if err != nil {
			return nil, err
		}
		overdue = head >= seq
		if overdue {
			// A cut-off stream counts records that it will never deliver.
			if _, err := c.log.get(ctx, seq); err != nil {
				return nil, err
			}
		}
	}
	// The record exists, and may have been appended just now.
	return messages.Next(jetstream.NextMaxWait(idleCheck))
}

// accept checks that msg is record seq and the consumer's nth delivery, and
// emits it unless that was done before.
func (c *cursor) accept(msg jetstream.Msg, seq, nth uint64) error {
	meta, err := msg.Metadata()
	if err != nil {
		return err
	}
	record, err := c.log.record(meta.Sequence.Stream, msg.Subject(), msg.Data())
	switch {
	case err != nil:
		return err
	case meta.Sequence.Consumer != nth || record.Seq < seq:
		return errRestart
	case record.Seq > seq:
		return diverged("record %d is missing, and the next is %d", seq, record.Seq)
	case record.Seq == c.at.Seq:
		return sameRecord(record, c.at)
	}
	if err := c.emit(record); err != nil {
		return err
	}
	c.at = record.Position
	return nil
}

// drop deletes a consumer if it can. Otherwise the server does, later.
func (c *cursor) drop(ctx context.Context, consumer jetstream.Consumer) {
	if !c.log.nc.IsConnected() {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastPause)
	defer cancel()
	_ = c.log.js.DeleteConsumer(ctx, streamName, consumer.CachedInfo().Name)
}

// whileConnected returns a context that also ends when the connection breaks.
func whileConnected(ctx context.Context, nc *nats.Conn) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	changed := nc.StatusChanged(nats.RECONNECTING, nats.DISCONNECTED, nats.CLOSED)
	go func() {
		defer nc.RemoveStatusListener(changed)
		defer cancel()
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}()
	return ctx, cancel
}
