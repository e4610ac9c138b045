package store_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/docket-queue/docket/store"
)

func TestEachSubjectHasItsOwnFence(t *testing.T) {
	ctx := begin(t)
	log := startServer(t).create(ctx)
	wantRecords(t, must(collect(log.Read(ctx))), nil)
	want := fill(ctx, log, 2, "fact")
	at := must(log.Append(ctx, store.Cycles, 0, nil))
	want = append(want, store.Record{Position: at, Subject: store.Cycles})

	_, err := log.Append(ctx, store.Facts, 1, want[1].Data)
	wantError(t, err, store.ErrFenced)
	_, err = log.Append(ctx, store.Facts, 9, nil)
	wantError(t, err, store.ErrDiverged)

	got := [3]uint64{must(log.Last(ctx, store.Facts)), must(log.Last(ctx, store.Cycles)), must(log.Head(ctx))}
	if got != [3]uint64{2, 3, 3} {
		t.Errorf("last fact, last cycle and head are %v", got)
	}
	wantRecords(t, must(collect(log.Read(ctx))), want)
}

func TestOpenCreatesNothingAndRefusesAForeignStream(t *testing.T) {
	ctx := begin(t)
	s := startServer(t)
	_, err := store.Open(ctx, s.connect())
	wantError(t, err, store.ErrNoLog)
	must(s.admin().CreateStream(ctx, jetstream.StreamConfig{Name: "DOCKET", Subjects: []string{"docket.orders"}}))
	if _, err := store.Create(ctx, s.connect(), store.Options{}); err == nil || !strings.Contains(err.Error(), "not a Docket log") {
		t.Fatalf("got error %v", err)
	}
}

func TestRacersAgree(t *testing.T) {
	ctx := begin(t)
	s := startServer(t, func(o *server.Options) { o.JetStreamMaxStore = 50 << 20 })
	race(ctx, t, []*nats.Conn{s.connect(), s.connect(), s.connect()}, store.Options{})
}

// race has all connections create the log at once, and then append the very
// same bytes at once, many times.
func race(ctx context.Context, t *testing.T, conns []*nats.Conn, opts store.Options) []*store.Log {
	logs := make([]*store.Log, len(conns))
	var racers sync.WaitGroup
	for i, nc := range conns {
		racers.Go(func() { logs[i] = must(store.Create(ctx, nc, opts)) })
	}
	racers.Wait()
	for after := range uint64(50) {
		errs := make([]error, len(logs))
		for i, log := range logs {
			racers.Go(func() { _, errs[i] = log.Append(ctx, store.Facts, after, []byte("same")) })
		}
		racers.Wait()
		winners := 0
		for _, err := range errs {
			if err == nil {
				winners++
			} else {
				wantError(t, err, store.ErrFenced)
			}
		}
		if head := must(logs[0].Head(ctx)); winners != 1 || head != after+1 {
			t.Fatalf("after %d: %d winners, head %d", after, winners, head)
		}
	}
	return logs
}

func TestLostAckIsSettled(t *testing.T) {
	ctx := begin(t)
	s := startServer(t)
	rival := s.create(ctx)
	// The subject's last record is the rival's by the time the writer asks.
	thief := &ackThief{meanwhile: func() { must(rival.Append(ctx, store.Facts, 1, []byte("rival"))) }}
	log := s.create(ctx, nats.SetCustomDialer(thief))

	data := bytes.Repeat([]byte{0xff}, store.MaxRecord)
	at := must(log.Append(ctx, store.Facts, 0, data))

	records := must(collect(rival.Read(ctx)))
	if !thief.stolen.Load() || len(records) != 2 {
		t.Fatalf("ack stolen: %t, records: %d", thief.stolen.Load(), len(records))
	}
	wantRecords(t, records[:1], []store.Record{{Position: at, Subject: store.Facts, Data: data}})
}

func TestBadRecordsAreRefused(t *testing.T) {
	ctx := begin(t)
	log := startServer(t, func(o *server.Options) { o.MaxPayload = 4096 }).create(ctx)
	for want, record := range map[string]store.Record{
		"split it":    {Subject: store.Facts, Data: make([]byte, store.MaxRecord+1)},
		"max_payload": {Subject: store.Facts, Data: make([]byte, 5000)},
		"neither":     {},
	} {
		if _, err := log.Append(ctx, record.Subject, 0, record.Data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want one with %q", err, want)
		}
	}
}

func TestFullLogKeepsItsHistoryAndCanGrow(t *testing.T) {
	ctx := begin(t)
	nc := startServer(t).connect()
	log := must(store.Create(ctx, nc, store.Options{MaxBytes: 4096}))
	want := fill(ctx, log, 2, "fact")
	_, err := log.Append(ctx, store.Facts, 2, make([]byte, 3900))
	wantError(t, err, store.ErrFull)

	log = must(store.Create(ctx, nc, store.Options{MaxBytes: 1}))
	wantRecords(t, must(collect(log.Read(ctx))), want)
	log = must(store.Create(ctx, nc, store.Options{MaxBytes: 1 << 20}))
	must(log.Append(ctx, store.Facts, 2, make([]byte, 3900)))
}

func TestLimitBeyondTheServersRoomIsRefused(t *testing.T) {
	ctx := begin(t)
	s := startServer(t, func(o *server.Options) { o.JetStreamMaxStore = 1 << 20 })
	if _, err := store.Create(ctx, s.connect(), store.Options{MaxBytes: 1 << 30}); err == nil || !strings.Contains(err.Error(), "no room") {
		t.Fatalf("got error %v", err)
	}
}

func TestReplacedStreamRefusesItsOldUsers(t *testing.T) {
	ctx := begin(t)
	s := startServer(t)
	old := s.create(ctx)
	records := fill(ctx, old, 2, "fact")
	f := follow(ctx, t, old, store.Position{})
	wantNext(t, f, records)
	wantDiverged := func() {
		t.Helper()
		_, err := old.Append(ctx, store.Facts, 2, nil)
		wantError(t, err, store.ErrDiverged)
		_, err = old.Last(ctx, store.Facts)
		wantError(t, err, store.ErrDiverged)
		_, err = collect(old.Read(ctx))
		wantError(t, err, store.ErrDiverged)
	}

	check(s.admin().DeleteStream(ctx, "DOCKET"))
	wantDiverged()
	log := s.create(ctx)
	fill(ctx, log, 2, "fact")
	wantDiverged()
	fill(ctx, log, 1, "fact")
	wantEnd(t, f, store.ErrDiverged)
	_, err := log.Follow(ctx, records[1].Position)
	wantError(t, err, store.ErrDiverged)
}

func TestAppendEndsWithItsContext(t *testing.T) {
	ctx := begin(t)
	s := startServer(t)
	log := s.create(ctx)
	s.stop()
	ctx, cancel := context.WithTimeout(ctx, 20*time.Millisecond)
	defer cancel()
	_, err := log.Append(ctx, store.Facts, 0, nil)
	wantError(t, err, context.DeadlineExceeded)
}

func TestWriterAndFollowerOutlastRestarts(t *testing.T) {
	ctx := begin(t)
	s := startServer(t)
	log := s.create(ctx)
	f := follow(ctx, t, s.create(ctx), store.Position{})
	const total = 600
	written := make(chan []store.Record, 1)
	go func() { written <- fill(ctx, log, total, "fact") }()
	var got []store.Record
	for record := range f.Records() {
		got = append(got, record)
		if len(got) == total {
			break
		}
		if len(got)%100 == 0 {
			s.stop()
			s.start()
		}
	}
	check(f.Err())
	wantRecords(t, got, <-written)
}

func TestClusterFencesAndOutlastsItsLeader(t *testing.T) {
	if testing.Short() {
		t.Skip("elections take seconds")
	}
	ctx := begin(t)
	servers := startCluster(ctx, t)
	var conns []*nats.Conn
	for _, s := range servers {
		conns = append(conns, s.connect())
	}
	logs := race(ctx, t, conns, store.Options{Replicas: 3})

	leader := 0
	for i, s := range servers {
		if s.running.JetStreamIsStreamLeader(server.DEFAULT_GLOBAL_ACCOUNT, "DOCKET") {
			leader = i
		}
	}
	log := logs[(leader+1)%len(logs)]
	f := follow(ctx, t, log, store.Position{})
	wantNext(t, f, must(collect(log.Read(ctx))))
	servers[leader].stop()
	wantNext(t, f, fill(ctx, log, 20, "fact"))
}

func startCluster(ctx context.Context, t *testing.T) []*natsServer {
	// The first server needs a route too, before the others have ports. It
	// gets one to a listener that never answers; the others route to it.
	silent := must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { _ = silent.Close() })
	route := silent.Addr().String()
	var servers []*natsServer
	for i := range 3 {
		servers = append(servers, startServer(t, func(o *server.Options) {
			o.ServerName = fmt.Sprint("server", i)
			o.Cluster = server.ClusterOpts{Name: "test", Host: "127.0.0.1", Port: server.RANDOM_PORT, NoAdvertise: true}
			o.Routes = server.RoutesFromStr("nats://" + route)
		}))
		route = servers[0].running.ClusterAddr().String()
	}
	for ; ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
		for _, s := range servers {
			if len(s.running.JetStreamClusterPeers()) == len(servers) {
				return servers
			}
		}
	}
	panic(errors.New("the cluster did not form"))
}
