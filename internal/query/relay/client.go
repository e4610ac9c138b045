package relay

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/docket-queue/docket/internal/query"
)

const (
	// standbyPatience is how long a standby has to say that it is there.
	standbyPatience = time.Second
	// vacancy is how long there may be nobody to ask, as when a standby takes the lead.
	vacancy, vacancyPause = 2 * time.Second, 100 * time.Millisecond
)

var (
	errNobody = query.Unavailable("no scheduler answers; check that one runs, and has caught up with the log")
	errSilent = query.Unavailable("the scheduler stopped answering; ask again")
	errLost   = query.Unavailable("a part of the answer was lost in NATS; ask again")
)

// Client returns an Answerer that asks whichever scheduler calls Serve.
func Client(nc *nats.Conn) query.Answerer { return client{nc, silence} }

type client struct {
	nc      *nats.Conn
	silence time.Duration
}

func (c client) Answer(ctx context.Context, v query.Viewer, r query.Request, w io.Writer) error {
	data, err := json.Marshal(question{v, r})
	if err != nil {
		return err
	}
	for began := time.Now(); ; {
		err = c.ask(ctx, standbySubject, standbyPatience, data, w)
		if errors.Is(err, errNobody) {
			err = c.ask(ctx, leaderSubject, c.silence, data, w)
		}
		if !errors.Is(err, errNobody) || time.Since(began) > vacancy {
			return err
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(vacancyPause):
		}
	}
}

// ask returns errNobody, having written nothing, unless a scheduler shows up in time.
func (c client) ask(ctx context.Context, subject string, patience time.Duration, data []byte, w io.Writer) (err error) {
	in := &receiver{nc: c.nc, id: rand.Text()}
	if in.sub, err = c.nc.SubscribeSync(answerPrefix + in.id); err != nil {
		return unreachable(err)
	}
	defer func() { _, _ = c.nc.Publish(readPrefix+in.id, nil), in.sub.Unsubscribe() }() // the scheduler minds the silence
	if err := c.nc.PublishRequest(subject, in.sub.Subject, data); err != nil {
		return unreachable(err)
	}
	f, err := in.next(ctx, patience)
	if errors.Is(err, errSilent) {
		return errNobody
	} else if err != nil {
		return err
	}

	// Apart from the reading, since w may block for longer than a silence.
	var beating sync.WaitGroup
	defer beating.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	beating.Go(func() { everyBeat(ctx, in.report) })
	for reported := uint64(0); f.kind != endFrame; {
		if f.kind == dataFrame {
			if _, err := w.Write(f.payload); err != nil {
				return err
			}
		}
		if read := in.position.Add(f.cost()); read-reported >= window/4 {
			reported = read
			in.report()
		}
		if f, err = in.next(ctx, c.silence); err != nil {
			return err
		}
	}
	return outcome(f.payload)
}

func unreachable(err error) error {
	return query.Unavailable("cannot ask the scheduler through NATS: %v", err)
}

func outcome(payload []byte) error {
	if len(payload) == 0 {
		return nil
	}
	failure := &query.Error{}
	return cmp.Or(json.Unmarshal(payload, failure), error(failure))
}

// receiver reads the frames of one answer.
type receiver struct {
	nc       *nats.Conn
	id       string
	sub      *nats.Subscription
	position atomic.Uint64
	mu       sync.Mutex // keeps the reports in order
}

func (r *receiver) report() {
	r.mu.Lock()
	defer r.mu.Unlock()
	_ = r.nc.PublishRequest(readPrefix+r.id, r.sub.Subject, binary.BigEndian.AppendUint64(nil, r.position.Load())) // it is told again soon
}

func (r *receiver) next(ctx context.Context, patience time.Duration) (frame, error) {
	attempt, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	m, err := r.sub.NextMsgWithContext(attempt)
	switch {
	case ctx.Err() != nil:
		return frame{}, context.Cause(ctx)
	case errors.Is(err, nats.ErrNoResponders), errors.Is(err, context.DeadlineExceeded):
		return frame{}, errSilent
	case err != nil:
		return frame{}, unreachable(err)
	}
	f, ok := decodeFrame(m.Data)
	if !ok || f.position != r.position.Load() {
		return f, errLost
	}
	return f, nil
}
