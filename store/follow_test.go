package store_test

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/docket-queue/docket/store"
)

func TestFollowResumesAtAPosition(t *testing.T) {
	ctx := begin(t)
	log := startServer(t).create(ctx)
	records := fill(ctx, log, 5, "fact")
	f := follow(ctx, t, log, records[2].Position)
	wantNext(t, f, records[3:])
	wantNext(t, f, fill(ctx, log, 2, "live"))
	check(f.Err())
	f.Close()
	wantEnd(t, f, context.Canceled)

	otherHash, beyond := records[2].Position, records[4].Position
	otherHash.Hash[0]++
	beyond.Seq = 8
	for _, at := range []store.Position{otherHash, beyond} {
		_, err := log.Follow(ctx, at)
		wantError(t, err, store.ErrDiverged)
	}
}

func TestFollowerEndsWithItsConnection(t *testing.T) {
	ctx := begin(t)
	nc := startServer(t).connect()
	log := must(store.Create(ctx, nc, store.Options{}))
	f := follow(ctx, t, log, store.Position{})
	wantNext(t, f, fill(ctx, log, 1, "fact"))
	nc.Close()
	wantEnd(t, f, nats.ErrConnectionClosed)
}

func TestIdleReaderMissesNoLargeRecord(t *testing.T) {
	ctx := begin(t)
	log := startServer(t).create(ctx)
	f := follow(ctx, t, log, store.Position{})
	// These are more bytes than the follower buffers or pulls at once.
	wantNext(t, f, fill(ctx, log, 80, strings.Repeat("x", store.MaxRecord-5)))
}

func TestReadStopsAtItsHeadOrWhenTold(t *testing.T) {
	ctx := begin(t)
	s := startServer(t)
	log := s.create(ctx)
	want := fill(ctx, log, 3, "fact")
	var got []store.Record
	for record, err := range log.Read(ctx) {
		got = append(got, must(record, err))
		fill(ctx, log, 1, "later")
	}
	wantRecords(t, got, want)
	for record, err := range log.Read(ctx) {
		wantRecords(t, []store.Record{must(record, err)}, want[:1])
		break
	}
}

func TestTrimmedStartIsNotSkipped(t *testing.T) {
	ctx := begin(t)
	s := startServer(t)
	log := s.create(ctx)
	fill(ctx, log, 5, "fact")
	stream := must(s.admin().Stream(ctx, "DOCKET"))
	check(stream.Purge(ctx, jetstream.WithPurgeSequence(3)))
	wantEnd(t, follow(ctx, t, log, store.Position{}), store.ErrDiverged)

	// Now the head is counted, but no record will ever arrive.
	check(stream.Purge(ctx))
	wantEnd(t, follow(ctx, t, log, store.Position{}), store.ErrDiverged)
}

func TestDamageOnDiskIsNotSkipped(t *testing.T) {
	for name, damage := range map[string]func(block []byte, at int) []byte{
		"flipped bit": func(block []byte, at int) []byte { block[at] ^= 1; return block },
		"cut tail":    func(block []byte, at int) []byte { return block[:at] },
	} {
		t.Run(name, func(t *testing.T) {
			ctx := begin(t)
			s := startServer(t)
			log := s.create(ctx)
			records := fill(ctx, log, 10, "fact")
			s.stop()
			path := must(filepath.Glob(filepath.Join(s.opts.StoreDir, "jetstream/*/streams/DOCKET/msgs/*.blk")))[0]
			block := must(os.ReadFile(path))
			check(os.WriteFile(path, damage(block, bytes.Index(block, records[5].Data)), 0o600))
			s.start()

			// The server either hides records, or falls back to an earlier head.
			// Whoever had record 6 must learn of it in both cases.
			f, err := log.Follow(ctx, records[5].Position)
			if err == nil {
				wantEnd(t, f, store.ErrDiverged)
			} else {
				wantError(t, err, store.ErrDiverged)
			}
			got, err := collect(log.Read(ctx))
			wantRecords(t, got, records[:min(len(got), 5)])
			if must(log.Head(ctx)) > uint64(len(got)) {
				wantError(t, err, store.ErrDiverged)
			}
		})
	}
}

func TestReissuedSequenceIsNoticedOnReconnect(t *testing.T) {
	ctx := begin(t)
	s := startServer(t)
	log := s.create(ctx)
	records := fill(ctx, log, 3, "fact")

	// A fork of the log gets other records from 4 on.
	s.stop()
	forkDir := t.TempDir()
	check(os.CopyFS(forkDir, os.DirFS(s.opts.StoreDir)))
	s.start()
	fork := &natsServer{t: t, opts: *s.opts.Clone()}
	fork.opts.StoreDir = forkDir
	fork.start()
	fill(ctx, fork.create(ctx), 3, "other")
	fork.stop()

	f := follow(ctx, t, log, store.Position{})
	wantNext(t, f, append(records, fill(ctx, log, 1, "fact")...))
	s.stop()
	s.opts.StoreDir = forkDir
	s.start()
	defer s.stop()
	wantEnd(t, f, store.ErrDiverged)
	if !strings.Contains(f.Err().Error(), "record 4 has the hash") {
		t.Errorf("got error %v", f.Err())
	}
}

// The server believes its index, so it counts the record that it cannot deliver.
func TestCheckFindsALostRecordAndTrimmingGetsPastIt(t *testing.T) {
	ctx := begin(t)
	s := startServer(t)
	log := s.create(ctx)
	records := fill(ctx, log, 10, "fact")
	check(log.Check(ctx))
	s.stop()
	path := must(filepath.Glob(filepath.Join(s.opts.StoreDir, "jetstream/*/streams/DOCKET/msgs/*.blk")))[0]
	block := must(os.ReadFile(path))
	block[bytes.Index(block, records[5].Data)] ^= 1
	check(os.WriteFile(path, block, 0o600))
	s.start()

	damage, found := errors.AsType[*store.Damage](log.Check(ctx))
	if !found || damage.Seq != 6 {
		t.Fatalf("got %v, want record 6 to be lost", damage)
	}
	check(log.PutSnapshot(ctx, records[8].Position, []byte("state")))
	check(log.TrimPast(ctx, damage.Seq))
	check(log.Check(ctx))
	wantRecords(t, must(collect(log.Read(ctx)))[1:], records[9:])
}
