package store

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// The bucket is an ordinary object store, which NATS's own tools can read. It is
// read and pruned here as the stream that it is: the library's Get hangs on a
// damaged object, and its Delete leaves a marker for ever.
const (
	bucketName   = "DOCKET_SNAPSHOTS"
	bucketStream = "OBJ_" + bucketName
	chunkPrefix  = "$O." + bucketName + ".C."
	metaPrefix   = "$O." + bucketName + ".M."

	// putTimeout bounds a put, so chunks that stay unlisted for twice as long
	// belong to one that was cut off.
	putTimeout = 2 * time.Minute

	// bucketShare makes a bucket that needs a limit a quarter of the log. That is ample for its ten or so snapshots.
	bucketShare = 4
)

// object is one snapshot in the bucket. Its name is "<log ID>/<sequence>".
type object struct {
	jetstream.ObjectInfo
	subject string
	seq     uint64 // 0 if it is not a snapshot of this log
}

// bucket is the snapshots, as they were when it was listed.
type bucket struct {
	stream  jetstream.Stream // nil if there is no bucket yet
	own     []object         // oldest first
	foreign []object
	// log was read after the list. So the foreign objects are of earlier logs,
	// not of one that has replaced ours.
	log *jetstream.StreamInfo
}

func (l *Log) objectName(seq uint64) string { return fmt.Sprintf("%s/%d", l.id, seq) }

func (l *Log) bucketStream(ctx context.Context) (jetstream.Stream, error) {
	return retry(ctx, func(ctx context.Context) (jetstream.Stream, error) { return l.js.Stream(ctx, bucketStream) })
}

func (l *Log) listBucket(ctx context.Context) (*bucket, error) {
	stream, err := l.bucketStream(ctx)
	b := &bucket{stream: stream}
	for from := uint64(1); err == nil; {
		var msg *jetstream.RawStreamMsg
		msg, err = b.next(ctx, metaPrefix+">", from)
		if err == nil {
			b.add(l, msg)
			from = msg.Sequence + 1
		}
	}
	if !absent(err) {
		return nil, fmt.Errorf("cannot list the snapshots: %w", err)
	}
	if b.log, err = l.info(ctx); err != nil {
		return nil, err
	}
	// A damaged log can fall back behind a snapshot.
	b.own = slices.DeleteFunc(b.own, func(o object) bool { return o.seq > b.log.State.LastSeq })
	slices.SortFunc(b.own, func(x, y object) int { return cmp.Compare(x.seq, y.seq) })
	for i := len(b.own) - 2; i >= 0; i-- { // the server's clock may have been ahead
		if later := b.own[i+1].ModTime; b.own[i].ModTime.After(later) {
			b.own[i].ModTime = later
		}
	}
	return b, nil
}

func absent(err error) bool {
	return errors.Is(err, jetstream.ErrMsgNotFound) || errors.Is(err, jetstream.ErrStreamNotFound)
}

func (b *bucket) add(l *Log, meta *jetstream.RawStreamMsg) {
	o := object{subject: meta.Subject}
	if json.Unmarshal(meta.Data, &o.ObjectInfo) == nil && !o.Deleted {
		if seq, ok := strings.CutPrefix(o.Name, l.id.String()+"/"); ok {
			o.seq, _ = strconv.ParseUint(seq, 10, 64)
		}
	}
	o.ModTime = meta.Time
	if o.seq == 0 {
		b.foreign = append(b.foreign, o)
	} else {
		b.own = append(b.own, o)
	}
}

// next returns a subject's first message from a sequence on.
func (b *bucket) next(ctx context.Context, subject string, from uint64) (*jetstream.RawStreamMsg, error) {
	return retry(ctx, func(ctx context.Context) (*jetstream.RawStreamMsg, error) {
		return b.stream.GetMsg(ctx, from, jetstream.WithGetMsgSubject(subject))
	})
}

func (b *bucket) read(ctx context.Context, o object, visit func(chunk []byte)) error {
	from := uint64(1)
	for range o.Chunks {
		msg, err := b.next(ctx, chunkPrefix+o.NUID, from)
		if absent(err) {
			return diverged("a part of snapshot %d is missing", o.seq)
		}
		if err != nil {
			return fmt.Errorf("cannot read snapshot %d: %w", o.seq, err)
		}
		visit(msg.Data)
		from = msg.Sequence + 1
	}
	return nil
}

func (b *bucket) remove(ctx context.Context, objects ...object) error {
	for _, o := range objects {
		if err := purge(ctx, b.stream, o.subject, 0); err != nil {
			return err
		}
		if o.NUID == "" {
			continue
		}
		if err := purge(ctx, b.stream, chunkPrefix+o.NUID, 0); err != nil {
			return err
		}
	}
	return nil
}

// sweep removes the snapshots of earlier logs, and the chunks of puts that were cut off.
func (b *bucket) sweep(ctx context.Context) error {
	if err := b.remove(ctx, b.foreign...); err != nil {
		return err
	}
	info, err := retry(ctx, func(ctx context.Context) (*jetstream.StreamInfo, error) {
		return b.stream.Info(ctx, jetstream.WithSubjectFilter(chunkPrefix+"*")) // that leaves out the attachments
	})
	if err != nil {
		return err
	}
	for subject := range info.State.Subjects {
		if slices.ContainsFunc(b.own, func(o object) bool { return subject == chunkPrefix+o.NUID }) {
			continue
		}
		first, err := b.next(ctx, subject, 1)
		if err == nil && b.log.TimeStamp.Sub(first.Time) > 2*putTimeout {
			err = purge(ctx, b.stream, subject, 0)
		}
		if err != nil && !absent(err) {
			return err
		}
	}
	return nil
}

// purge removes a subject's messages before a sequence, or all for 0.
func purge(ctx context.Context, stream jetstream.Stream, subject string, before uint64) error {
	_, err := retry(ctx, func(ctx context.Context) (struct{}, error) {
		return struct{}{}, stream.Purge(ctx, jetstream.WithPurgeSubject(subject), jetstream.WithPurgeSequence(before))
	})
	return err
}

// createBucket sets no size limit, unless the account requires one (max_bytes_required).
func (l *Log) createBucket(ctx context.Context, config jetstream.StreamConfig, log *jetstream.StreamInfo) (jetstream.Stream, error) {
	stream, err := l.js.CreateStream(ctx, config)
	refusal, ok := errors.AsType[*jetstream.APIError](err)
	if !ok || refusal.ErrorCode != codeLimitRequired {
		return stream, err
	}
	config.MaxBytes = max(log.Config.MaxBytes, smallestMaxBytes) / bucketShare
	stream, err = l.js.CreateStream(ctx, config)
	if !noRoom(err) {
		return stream, err
	}
	// A log of a default size has reserved what room there was, and gives up the bucket's share, once.
	// A limit below a stream's content would drop records, so it must be far from that.
	smaller := log.Config
	isDefault := smaller.MaxBytes > 0 && defaultMaxBytes%smaller.MaxBytes == 0
	if !isDefault || int64(log.State.Bytes) > smaller.MaxBytes/2 {
		return nil, fmt.Errorf("the NATS account has no room for %d bytes of snapshots; raise its max_file: %w", config.MaxBytes, err)
	}
	smaller.MaxBytes -= config.MaxBytes
	_, err = l.js.UpdateStream(ctx, smaller)
	if err != nil {
		return nil, err
	}
	return l.js.CreateStream(ctx, config)
}

// prepareBucket creates the bucket, or raises it to as many servers as hold the log.
func (l *Log) prepareBucket(ctx context.Context) error {
	info, err := l.info(ctx)
	if err != nil {
		return err
	}
	config, change := jetstream.StreamConfig{
		Name:        bucketStream,
		Description: "Snapshots of Docket's state",
		Subjects:    []string{chunkPrefix + ">", metaPrefix + ">"},
		Storage:     jetstream.FileStorage,
		Discard:     jetstream.DiscardNew,
		AllowRollup: true,
		AllowDirect: false, // a replica that lags would answer too
	}, func(ctx context.Context, config jetstream.StreamConfig) (jetstream.Stream, error) {
		return l.createBucket(ctx, config, info)
	}
	switch stream, err := l.bucketStream(ctx); {
	case err == nil:
		config, change = stream.CachedInfo().Config, l.js.UpdateStream
	case !absent(err):
		return err
	}
	if config.Replicas >= info.Config.Replicas {
		return nil
	}
	config.Replicas = info.Config.Replicas
	_, err = retry(ctx, func(ctx context.Context) (jetstream.Stream, error) { return change(ctx, config) })
	return err
}
