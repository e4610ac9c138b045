package relay

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"runtime/debug"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/docket-queue/docket/internal/query"
)

// A replica refuses any more than these at once. They are apart so that streams,
// which may never end, keep no other question out. All their windows together
// stay below the 64 MiB that NATS holds for a slow connection.
const maxQuestions, maxStreams = 32, 24

var (
	errStopping = query.Unavailable("the scheduler that was answering is stopping, or changing its role; ask again")
	errGone     = query.Unavailable("the scheduler stopped hearing from ingest; ask again")
)

// Serve answers questions until ctx ends, and returns when no call of the
// Answerer is left. A leader is asked only if no standby takes the question.
func Serve(ctx context.Context, nc *nats.Conn, answerer query.Answerer, standby bool) error {
	subject := leaderSubject
	if standby {
		subject = standbySubject
	}
	return (&server{nc, answerer, silence}).serve(ctx, subject)
}

type server struct {
	nc       *nats.Conn
	answerer query.Answerer
	silence  time.Duration
}

func (s *server) serve(ctx context.Context, subject string) error {
	var answers sync.WaitGroup
	defer answers.Wait()
	sub, err := s.nc.QueueSubscribeSync(subject, "schedulers")
	if err != nil {
		return fmt.Errorf("cannot subscribe to questions on NATS: %w", err)
	}
	defer func() { _ = sub.Unsubscribe() }()
	serving, stop := context.WithCancelCause(context.WithoutCancel(ctx))
	defer stop(errStopping)
	slots := map[bool]chan struct{}{false: make(chan struct{}, maxQuestions), true: make(chan struct{}, maxStreams)}
	for {
		m, err := sub.NextMsgWithContext(ctx)
		switch {
		case ctx.Err() != nil:
			return nil
		case errors.Is(err, nats.ErrSlowConsumer): // those clients give up by themselves
			continue
		case err != nil:
			return fmt.Errorf("cannot read questions from NATS: %w", err)
		}
		id, ours := strings.CutPrefix(m.Reply, answerPrefix)
		if !ours {
			continue
		}
		out := &sender{nc: s.nc, id: id, heard: make(chan struct{}, 1)}
		q, err := decodeQuestion(m.Data)
		if err != nil {
			out.end(err)
			continue
		}
		slot := slots[q.Request.Topic.Streams()]
		select {
		case slot <- struct{}{}:
			answers.Go(func() {
				err := s.answer(serving, q, out)
				<-slot
				out.end(err)
			})
		default:
			out.end(&query.Error{Code: http.StatusTooManyRequests, Message: fmt.Sprintf(
				"the scheduler is already answering %d such questions; ask again later, or run more replicas of it", cap(slot))})
		}
	}
}

// decodeQuestion refuses a field that it does not know, since without it the
// answer would be to another question.
func decodeQuestion(data []byte) (q question, err error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&q); err != nil {
		return q, query.BadRequest("the scheduler cannot read the question: %v; upgrade it to the release of ingest", err)
	}
	return q, nil
}

func (s *server) answer(ctx context.Context, q question, out *sender) (err error) {
	var beating sync.WaitGroup
	defer beating.Wait()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	out.ctx = ctx
	watchdog := time.AfterFunc(s.silence, func() { cancel(errGone) })
	defer watchdog.Stop()
	out.reports, err = s.nc.Subscribe(readPrefix+out.id, func(m *nats.Msg) {
		if len(m.Data) != 8 {
			cancel(errGone)
			return
		}
		watchdog.Reset(s.silence)
		out.allow(binary.BigEndian.Uint64(m.Data) + window)
	})
	if err != nil {
		return err
	}
	beating.Go(func() { everyBeat(ctx, func() { _ = out.send(aliveFrame, nil) }) }) // the client minds the silence
	err = out.await(0)
	if err == nil {
		err = s.call(ctx, q, out)
	}
	if ctx.Err() != nil { // an Answerer may take that for the end of its stream
		return context.Cause(ctx)
	}
	return cmp.Or(out.lost, err)
}

func (s *server) call(ctx context.Context, q question, out *sender) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error(
				"a question made the scheduler panic; it goes on",
				"topic",
				q.Request.Topic,
				"panic",
				cause,
				"stack",
				string(debug.Stack()),
			)
			// The cause may hold a name that the viewer must not see.
			err = errors.New("the scheduler failed on this question, which is a bug; its log has the details")
		}
	}()
	return s.answerer.Answer(ctx, q.Viewer, q.Request, out)
}

// everyBeat calls do at once, and then again and again until ctx ends.
func everyBeat(ctx context.Context, do func()) {
	ticker := time.NewTicker(beat)
	defer ticker.Stop()
	for {
		do()
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}

// sender is the io.Writer of one answer.
type sender struct {
	ctx     context.Context
	nc      *nats.Conn
	id      string
	reports *nats.Subscription
	// limit is the position up to which it may send, and heard tells of a new one.
	limit atomic.Uint64
	heard chan struct{}
	lost  error

	mu       sync.Mutex // keeps the frames in the order of their positions
	position uint64
}

func (s *sender) allow(limit uint64) {
	s.limit.Store(limit)
	select {
	case s.heard <- struct{}{}:
	default:
	}
}

func (s *sender) await(position uint64) error {
	for position >= s.limit.Load() && s.ctx.Err() == nil {
		select {
		case <-s.heard:
		case <-s.ctx.Done():
		}
	}
	return context.Cause(s.ctx)
}

// Write sends a frame even for no data, since that flushes an HTTP header.
func (s *sender) Write(data []byte) (written int, err error) {
	for first := true; first || written < len(data); first = false {
		chunk := data[written:min(len(data), written+chunkBytes)]
		if err := s.await(s.position); err != nil { // only Write changes the position
			return written, err
		}
		if err := s.send(dataFrame, chunk); err != nil {
			s.lost = query.Unavailable("the scheduler lost NATS while it answered: %v; ask again", err)
			return written, s.lost
		}
		written += len(chunk)
	}
	return written, nil
}

func (s *sender) send(kind byte, payload []byte) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	f, m := frame{kind, s.position, payload}, &nats.Msg{Subject: answerPrefix + s.id}
	m.Data = f.encode()
	switch kind {
	case aliveFrame:
		m.Reply = readPrefix + s.id
	case dataFrame:
		s.position += f.cost()
	}
	return s.nc.PublishMsg(m)
}

func (s *sender) end(err error) {
	var payload []byte
	if err != nil {
		failure := query.Error{Code: http.StatusInternalServerError, Message: err.Error()}
		if refusal, ok := errors.AsType[*query.Error](err); ok {
			failure.Code = refusal.Code
		}
		payload, _ = json.Marshal(failure) // it cannot fail
	}
	_ = s.send(endFrame, payload) // the client minds the silence
	// Not sooner, or NATS could tell the client first that nobody is there.
	if s.reports != nil {
		_ = s.reports.Unsubscribe()
	}
}
