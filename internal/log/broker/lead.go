package broker

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
)

// Subjects outside the log. Nothing that is said on them is stored, and safety
// never rests on it.
const (
	leaderPrefix = "docket-control.leader."
	// WatermarkSubject is where the scheduler asks ingest to vouch for its watches.
	WatermarkSubject = "docket-control.vouch"
)

const (
	// patience is how long a leader has to answer, and how often it tells its rank.
	patience = time.Second
	// askEvery is how often a standby asks.
	askEvery = 250 * time.Millisecond
	// misses in a row end a leader. Fewer would depose one that is only busy, or
	// is moving to another server.
	misses = 3
	// unfit is the answer of a leader that cannot work.
	unfit = "unfit"
)

// ErrDeposed means that another replica took the lead while this one was away.
var ErrDeposed = errors.New("another replica has taken the lead")

// Lead waits while another process answers for a role, and calls standingBy if
// it has to. Then it calls elected, and answers for the role until ctx ends or
// another leader outranks it. It never returns nil.
//
// A leader that is not fit says so. A standby that is fit then takes over, and
// if there is none, the leader goes on as best it can.
//
// It only spares two replicas a fight: while both lead, the log's fence lets one
// write, and the actuator's writes test what they replace.
func Lead(ctx context.Context, nc *nats.Conn, role string, fit func() bool, standingBy, elected func()) error {
	subject := leaderPrefix + role
	if err := awaitVacancy(ctx, nc, subject, fit, standingBy); err != nil {
		return err
	}
	// The later leader stays. Clocks that differ only change which one that is.
	rank := fmt.Sprintf("%020d %s%s", time.Now().UnixNano(), rand.Text(), reads)
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	sub, err := nc.Subscribe(subject, func(m *nats.Msg) {
		switch other := string(m.Data); {
		case m.Reply != "" && fit():
			_ = m.Respond(nil) // it is asked again soon
		case m.Reply != "":
			_ = m.Respond([]byte(unfit))
		case other != rank && (other > rank || !fit()):
			cancel(ErrDeposed)
		}
	})
	if err != nil {
		return fmt.Errorf("cannot subscribe on NATS: %w", err)
	}
	defer func() { _ = sub.Unsubscribe() }()
	elected()
	for {
		if fit() {
			_ = nc.Publish(subject, []byte(rank)) // it is told again soon
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(patience):
		}
	}
}

func awaitVacancy(ctx context.Context, nc *nats.Conn, subject string, fit func() bool, standingBy func()) error {
	for answered, missed := false, 0; ; {
		asked := time.Now()
		attempt, cancel := context.WithTimeout(ctx, patience)
		answer, err := nc.RequestWithContext(attempt, subject, []byte(reads))
		cancel()
		nobody := errors.Is(err, nats.ErrNoResponders)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case nc.IsClosed():
			return nats.ErrConnectionClosed
		case nobody || errors.Is(err, context.DeadlineExceeded) || (err == nil && string(answer.Data) == unfit && fit()):
			missed++
			if missed == misses || nobody && !answered {
				return nil
			}
		case err == nil && !answered:
			standingBy()
			answered, missed = true, 0
		default: // an answer, or no connection to ask on
			missed = 0
		}
		select {
		case <-ctx.Done():
		case <-time.After(askEvery - time.Since(asked)):
		}
	}
}
