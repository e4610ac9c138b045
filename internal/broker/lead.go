package broker

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
)

// Subjects outside the log. Nothing that is said on them is stored, and safety
// never rests on it.
const (
	leaderPrefix = "docket-control.leader."
	// VouchSubject is where the scheduler asks ingest to vouch for its watches.
	VouchSubject = "docket-control.vouch"
)

// patience is how long a leader has to answer, and how often it is asked.
const patience = time.Second

// Lead waits while another process answers for a role, and then answers for it
// until resign is called. If it has to wait, it calls standingBy. It only
// spares two replicas a fight: if both lead, the log's fence lets one write.
func Lead(ctx context.Context, nc *nats.Conn, role string, standingBy func()) (resign func(), err error) {
	for announced := false; answers(ctx, nc, leaderPrefix+role); announced = true {
		if !announced {
			standingBy()
		}
		select {
		case <-ctx.Done():
		case <-time.After(patience):
		}
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	sub, err := nc.Subscribe(leaderPrefix+role, func(m *nats.Msg) { _ = m.Respond(nil) })
	if err != nil {
		return nil, fmt.Errorf("cannot subscribe on NATS: %w", err)
	}
	return func() { _ = sub.Unsubscribe() }, nil
}

func answers(ctx context.Context, nc *nats.Conn, subject string) bool {
	for range 2 { // a busy leader may miss one
		attempt, cancel := context.WithTimeout(ctx, patience)
		_, err := nc.RequestWithContext(attempt, subject, nil)
		cancel()
		if !errors.Is(err, context.DeadlineExceeded) {
			return err == nil
		}
	}
	return false
}
