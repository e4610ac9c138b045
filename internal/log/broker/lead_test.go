package broker_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"

	"github.com/nats-io/nats.go"

	"github.com/docket-queue/docket/internal/log/broker"
)

type replica struct {
	standingBy, elected chan struct{}
	ended               chan error
	stop                context.CancelFunc
	unfit               *atomic.Bool
}

func campaign(t *testing.T, nc *nats.Conn) replica {
	ctx, stop := context.WithCancel(t.Context())
	r := replica{make(chan struct{}), make(chan struct{}), make(chan error, 1), stop, &atomic.Bool{}}
	go func() {
		r.ended <- broker.Lead(ctx, nc, "role", func() bool { return !r.unfit.Load() }, func() { close(r.standingBy) }, func() { close(r.elected) })
	}()
	return r
}

func TestLeadPassesOnAndTheLaterLeaderStays(t *testing.T) {
	server, err := broker.Embed(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	nc, err := server.Connect("replicas")
	if err != nil {
		t.Fatal(err)
	}
	first := campaign(t, nc)
	<-first.elected
	second := campaign(t, nc)
	<-second.standingBy
	first.stop()
	<-second.elected

	third := campaign(t, nc)
	<-third.standingBy
	second.unfit.Store(true)
	<-third.elected
	if err := <-second.ended; !errors.Is(err, broker.ErrDeposed) {
		t.Errorf("the leader that could not work ended with %v", err)
	}

	if err := nc.Publish("docket-control.leader.role", []byte("9 the rank of a later leader")); err != nil {
		t.Fatal(err)
	}
	if err := <-third.ended; !errors.Is(err, broker.ErrDeposed) {
		t.Errorf("the outranked leader ended with %v", err)
	}
}
