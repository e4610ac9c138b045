package service

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go"
)

// AwaitNATS calls connect until that succeeds, and says meanwhile what the service does. It fails only if ctx ends.
func (e Env) AwaitNATS(ctx context.Context, meanwhile string, connect func(context.Context) (*nats.Conn, error)) (*nats.Conn, error) {
	e.Obstacle("NATS", meanwhile+": it has yet to connect to NATS")
	defer e.Obstacle("NATS", "")
	for first, refused := true, false; ; first = false {
		nc, err := connect(ctx)
		if err == nil {
			return nc, nil
		}
		e.Obstacle("NATS", meanwhile+": "+err.Error())
		wasRefused := refused
		refused = errors.Is(err, nats.ErrAuthorization)
		if (first || (refused && !wasRefused)) && ctx.Err() == nil {
			e.Logger.Error(meanwhile+" until NATS is there", "error", err)
		}
		if !pause(ctx, time.Second) {
			return nil, ctx.Err()
		}
	}
}
