package store_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"iter"
	"net"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/docket-queue/docket/store"
)

// patience only keeps a broken test from hanging.
const patience = 2 * time.Minute

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func wantError(t *testing.T, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("got error %v, want %v", got, want)
	}
}

func begin(t *testing.T) context.Context {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	return ctx
}

// natsServer is a real server on loopback that can stop and start again.
type natsServer struct {
	t       *testing.T
	opts    server.Options
	running *server.Server
	addr    atomic.Value
}

func startServer(t *testing.T, adjust ...func(*server.Options)) *natsServer {
	s := &natsServer{t: t, opts: server.Options{
		Host: "127.0.0.1", Port: server.RANDOM_PORT, JetStream: true, StoreDir: t.TempDir(), NoSigs: true, NoLog: true,
	}}
	for _, f := range adjust {
		f(&s.opts)
	}
	s.start()
	t.Cleanup(s.stop)
	return s
}

func (s *natsServer) start() {
	s.running = must(server.NewServer(s.opts.Clone()))
	s.running.Start()
	if !s.running.ReadyForConnections(patience) {
		s.t.Fatal("the server did not start")
	}
	s.addr.Store(s.running.Addr().String())
}

func (s *natsServer) stop() {
	s.addr.Store("")
	s.running.Shutdown()
	s.running.WaitForShutdown()
}

// Dial follows the server to its new port. It returns an error while the
// server is stopped, as another test may have taken the old one.
func (s *natsServer) Dial(network, _ string) (net.Conn, error) {
	addr := s.addr.Load().(string)
	if addr == "" {
		return nil, net.ErrClosed
	}
	return net.Dial(network, addr)
}

func (s *natsServer) connect(opts ...nats.Option) *nats.Conn {
	nc := must(nats.Connect(s.running.ClientURL(), append([]nats.Option{
		nats.SetCustomDialer(s), nats.Timeout(patience), nats.MaxReconnects(-1),
		nats.ReconnectWait(10 * time.Millisecond), nats.ReconnectJitter(0, 0), nats.ReconnectBufSize(-1),
	}, opts...)...))
	s.t.Cleanup(nc.Close)
	return nc
}

func (s *natsServer) create(ctx context.Context, opts ...nats.Option) *store.Log {
	return must(store.Create(ctx, s.connect(opts...), store.Options{}))
}

func (s *natsServer) admin() jetstream.JetStream { return must(jetstream.New(s.connect())) }

// ackThief is a dialer whose connection loses the first acknowledgement of a
// publish, and calls meanwhile at that moment.
type ackThief struct {
	net.Conn
	meanwhile func()
	stolen    atomic.Bool
}

func (a *ackThief) Dial(network, address string) (_ net.Conn, err error) {
	a.Conn, err = net.Dial(network, address)
	return a, err
}

func (a *ackThief) Read(p []byte) (int, error) {
	n, err := a.Conn.Read(p)
	if bytes.Contains(p[:n], []byte(`"seq":`)) && a.stolen.CompareAndSwap(false, true) {
		a.meanwhile()
		return a.Conn.Read(p)
	}
	return n, err
}

// fill appends n facts to a log that holds only facts, and returns them.
func fill(ctx context.Context, log *store.Log, n int, text string) []store.Record {
	var records []store.Record
	for last := must(log.Last(ctx, store.Facts)); len(records) < n; last++ {
		data := fmt.Appendf(nil, "%s %04d", text, last+1)
		at := must(log.Append(ctx, store.Facts, last, data))
		records = append(records, store.Record{Position: at, Subject: store.Facts, Data: data})
	}
	return records
}

func collect(records iter.Seq2[store.Record, error]) (all []store.Record, err error) {
	for record, err := range records {
		if err != nil {
			return all, err
		}
		all = append(all, record)
	}
	return all, nil
}

func wantRecords(t *testing.T, got, want []store.Record) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("got %d records, want %d", len(got), len(want))
	}
	for i, w := range want {
		if g := got[i]; g.Position != w.Position || g.Subject != w.Subject || !bytes.Equal(g.Data, w.Data) {
			t.Fatalf("got %v %s %.40q, want %v %s %.40q", g.Position, g.Subject, g.Data, w.Position, w.Subject, w.Data)
		}
	}
}

func follow(ctx context.Context, t *testing.T, log *store.Log, after store.Position) *store.Follower {
	f := must(log.Follow(ctx, after))
	t.Cleanup(f.Close)
	return f
}

func wantNext(t *testing.T, f *store.Follower, want []store.Record) {
	t.Helper()
	for i := range want {
		got, ok := <-f.Records()
		if !ok {
			t.Fatalf("the follower ended before record %d: %v", want[i].Seq, f.Err())
		}
		wantRecords(t, []store.Record{got}, want[i:i+1])
	}
}

func wantEnd(t *testing.T, f *store.Follower, want error) {
	t.Helper()
	if got, ok := <-f.Records(); ok {
		t.Fatalf("got record %d, want the follower to end with %v", got.Seq, want)
	}
	wantError(t, f.Err(), want)
}
