package broker_test

import (
	"context"
	"errors"
	"testing"

	"github.com/nats-io/nats.go"

	"github.com/docket-queue/docket/internal/broker"
)

type replica struct {
	standingBy, elected chan struct{}
	ended               chan error
	stop                context.CancelFunc
}

func campaign(t *testing.T, nc *nats.Conn) replica {
	ctx, stop := context.WithCancel(t.Context())
	r := replica{make(chan struct{}), make(chan struct{}), make(chan error, 1), stop}
	go func() {
		r.ended <- broker.Lead(ctx, nc, "role", func() { close(r.standingBy) }, func() { close(r.elected) })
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

	if err := nc.Publish("docket-control.leader.role", []byte("9 the rank of a later leader")); err != nil {
		t.Fatal(err)
	}
	if err := <-second.ended; !errors.Is(err, broker.ErrDeposed) {
		t.Errorf("the outranked leader ended with %v", err)
	}
}
