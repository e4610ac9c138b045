package store

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"
	"github.com/nats-io/nats.go/jetstream"
)

// An attachment is data under a name, which is kept beside the snapshots and outlasts both them and the log. It is in
// their stream, so that it needs no other rights or backup. It is no object of their bucket, or each look at that would
// have to list hundreds.
//
// Each message is a partHead and a part of one zstd frame. Writers may race: the put that ends last counts.
const (
	attachmentPrefix = chunkPrefix + "attached."
	partBytes        = 256 << 10
	// maxAttachment is far beyond any, and bounds what a damaged one can take.
	maxAttachment = 2 << 30
)

type partHead struct {
	Put          [16]byte
	Index, Count uint32
}

// PutAttachment stores data under a name that is one token of a NATS subject, and reads it back.
func (l *Log) PutAttachment(ctx context.Context, name string, data []byte) error {
	ctx, cancel := context.WithTimeout(ctx, putTimeout)
	defer cancel()
	if err := l.putAttachment(ctx, name, data); err != nil {
		return fmt.Errorf("cannot store the attachment %s: %w", name, err)
	}
	return nil
}

func (l *Log) putAttachment(ctx context.Context, name string, data []byte) error {
	if err := l.prepareBucket(ctx); err != nil {
		return err
	}
	stream, err := l.bucketStream(ctx)
	if err != nil {
		return err
	}
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1), zstd.WithZeroFrames(true))
	if err != nil {
		return err
	}
	parts := slices.Collect(slices.Chunk(encoder.EncodeAll(data, nil), partBytes))
	head := partHead{Count: uint32(len(parts))}
	_, _ = rand.Read(head.Put[:]) // it never fails
	var first uint64
	for i, part := range parts {
		head.Index = uint32(i)
		message, _ := binary.Append(nil, binary.BigEndian, head) // its size is fixed
		message = append(message, part...)
		ack, err := retry(ctx, func(ctx context.Context) (*jetstream.PubAck, error) {
			return l.js.Publish(ctx, attachmentPrefix+name, message)
		})
		if err != nil {
			return err
		}
		if i == 0 {
			first = ack.Sequence
		}
	}
	read, err := (&bucket{stream: stream}).attachment(ctx, name, first)
	if err != nil {
		return err
	}
	if !bytes.Equal(read, data) {
		return errors.New("it reads back differently; unless two schedulers led at once, check the disks of NATS")
	}
	if first == 1 { // a purge would take that for everything
		return nil
	}
	return purge(ctx, stream, attachmentPrefix+name, first)
}

// Attachment returns what was last stored under a name, or nil if nothing whole is.
func (l *Log) Attachment(ctx context.Context, name string) ([]byte, error) {
	stream, err := l.bucketStream(ctx)
	var data []byte
	if err == nil {
		data, err = (&bucket{stream: stream}).attachment(ctx, name, 1)
	}
	if err != nil && !absent(err) {
		return nil, fmt.Errorf("cannot read the attachment %s: %w", name, err)
	}
	return data, nil
}

func (b *bucket) attachment(ctx context.Context, name string, from uint64) (last []byte, err error) {
	type progress struct {
		next uint32
		data []byte
	}
	puts := map[[16]byte]progress{}
	for {
		msg, err := b.next(ctx, attachmentPrefix+name, from)
		if absent(err) {
			return last, nil
		}
		if err != nil {
			return nil, err
		}
		from = msg.Sequence + 1
		var head partHead
		size, bad := binary.Decode(msg.Data, binary.BigEndian, &head)
		put := puts[head.Put]
		if bad != nil || head.Index != put.next { // a part may be stored twice
			continue
		}
		put = progress{put.next + 1, append(put.data, msg.Data[size:]...)}
		puts[head.Put] = put
		if put.next != head.Count {
			continue
		}
		if data, whole := decompress(put.data); whole {
			last = data
		}
	}
}

func decompress(frame []byte) (data []byte, whole bool) {
	decoder, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(maxAttachment))
	if err != nil {
		return nil, false
	}
	defer decoder.Close()
	data, err = decoder.DecodeAll(frame, []byte{})
	return data, err == nil
}

// RemoveAttachments removes those whose names are unwanted.
func (l *Log) RemoveAttachments(ctx context.Context, unwanted func(name string) bool) error {
	stream, err := l.bucketStream(ctx)
	if err != nil {
		return err
	}
	info, err := retry(ctx, func(ctx context.Context) (*jetstream.StreamInfo, error) {
		return stream.Info(ctx, jetstream.WithSubjectFilter(attachmentPrefix+">"))
	})
	if err != nil {
		return err
	}
	for subject := range info.State.Subjects {
		if !unwanted(strings.TrimPrefix(subject, attachmentPrefix)) {
			continue
		}
		if err := purge(ctx, stream, subject, 0); err != nil {
			return err
		}
	}
	return nil
}

// NewestThrough is Newest among the snapshots that are not after a sequence.
func (l *Log) NewestThrough(ctx context.Context, seq uint64) (Record, error) {
	b, err := l.listBucket(ctx)
	if err != nil {
		return Record{}, err
	}
	b.own = slices.DeleteFunc(b.own, func(o object) bool { return o.seq > seq })
	slices.Reverse(b.own)
	return l.firstUsable(ctx, b, withData)
}
