package relay

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/docket-queue/docket/internal/log/broker"
	"github.com/docket-queue/docket/internal/query"
)

type answerer func(context.Context, question, io.Writer) error

func (a answerer) Answer(ctx context.Context, v query.Viewer, r query.Request, w io.Writer) error {
	return a(ctx, question{v, r}, w)
}

func says(text string) answerer {
	return func(_ context.Context, _ question, w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	}
}

// follows writes a header, and sends to ended why it had to stop.
func follows(ended chan<- error) answerer {
	return func(ctx context.Context, _ question, w io.Writer) error {
		_, _ = w.Write(nil)
		<-ctx.Done()
		ended <- context.Cause(ctx)
		return nil
	}
}

type writer func([]byte) error

func (w writer) Write(data []byte) (int, error) { return len(data), w(data) }

type rig struct {
	*testing.T
	broker *broker.Embedded
	asker  client
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	embedded, err := broker.Embed(t.TempDir())
	r := &rig{T: t, broker: embedded}
	r.must(err)
	t.Cleanup(func() { r.must(embedded.Close()) })
	r.asker = client{r.connect(), silence}
	return r
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) connect() *nats.Conn {
	nc, err := r.broker.Connect("test")
	r.must(err)
	return nc
}

// serve returns once NATS knows of the server.
func (r *rig) serve(subject string, a answerer, silence time.Duration) (nc *nats.Conn, stop func()) {
	ctx, cancel := context.WithCancel(r.Context())
	nc, ended := r.connect(), make(chan struct{})
	go func() {
		defer close(ended)
		_ = (&server{nc, a, silence}).serve(ctx, subject)
	}()
	for nc.NumSubscriptions() == 0 {
		time.Sleep(time.Millisecond)
	}
	r.must(nc.Flush())
	stop = func() { cancel(); <-ended }
	r.Cleanup(stop)
	return nc, stop
}

func (r *rig) ask() (string, error) {
	var text strings.Builder
	err := r.asker.Answer(r.Context(), query.Everything, query.Request{Topic: query.AboutQueues}, &text)
	return text.String(), err
}

// follow returns once the stream has begun.
func (r *rig) follow(ctx context.Context) <-chan error {
	begun, ended := make(chan error, 2), make(chan error, 1)
	go func() {
		err := r.asker.Answer(
			ctx,
			query.Everything,
			query.Request{Topic: query.AboutDecisions},
			writer(func([]byte) error { begun <- nil; return nil }),
		)
		begun <- err
		ended <- err
	}()
	r.must(<-begun)
	return ended
}

func (r *rig) expect(err error, code int, words string) {
	r.Helper()
	if refusal, ok := errors.AsType[*query.Error](err); !ok || refusal.Code != code || !strings.Contains(refusal.Message, words) {
		r.Errorf("got %#v, want %d with %q", err, code, words)
	}
}

func TestLargeAnswerArrivesWholeAndNoFasterThanItIsRead(t *testing.T) {
	r := newRig(t)
	want := make([]byte, 24<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(want)
	asked := question{
		query.Viewer{Namespaces: []string{"a", "b"}},
		query.Request{Topic: query.AboutLog, At: query.Moment{Time: 1_700_000_000_123}},
	}
	var sent atomic.Int64
	r.serve(leaderSubject, func(_ context.Context, q question, w io.Writer) error {
		if !reflect.DeepEqual(q, asked) {
			return fmt.Errorf("the question came as %+v", q)
		}
		for rest, size := want, 0; len(rest) > 0; size = (size*7 + 1) % (3 << 20) {
			n, err := w.Write(rest[:min(size, len(rest))])
			if err != nil {
				return err
			}
			rest = rest[n:]
			sent.Add(int64(n))
		}
		return nil
	}, silence)
	var got []byte
	r.must(r.asker.Answer(t.Context(), asked.Viewer, asked.Request, writer(func(data []byte) error {
		time.Sleep(time.Millisecond)
		if ahead := sent.Load() - int64(len(got)); ahead > window+chunkBytes {
			return fmt.Errorf("the scheduler is %d bytes ahead", ahead)
		}
		got = append(got, data...)
		return nil
	})))
	if !bytes.Equal(got, want) {
		t.Errorf("got %d bytes that differ from the %d sent", len(got), len(want))
	}
}

// The client is still reporting what it has read when these end.
func TestEndComesBeforeTheSchedulerLeaves(t *testing.T) {
	r := newRig(t)
	r.serve(leaderSubject, says(strings.Repeat("x", window+window/2)), silence)
	for range 100 {
		_, err := r.ask()
		r.must(err)
	}
}

func TestStandbyIsAskedFirst(t *testing.T) {
	r := newRig(t)
	_, err := r.ask()
	r.expect(err, http.StatusServiceUnavailable, "no scheduler answers")
	await := func(want string) { // on a busy machine, a standby may be late
		t.Helper()
		for deadline := time.Now().Add(time.Minute); ; {
			got, err := r.ask()
			r.must(err)
			if got == want {
				return
			} else if time.Now().After(deadline) {
				t.Fatalf("the %s answers, not the %s", got, want)
			}
		}
	}
	r.serve(leaderSubject, says("leader"), silence)
	await("leader")
	_, stop := r.serve(standbySubject, says("standby"), silence)
	await("standby")
	stop()
	_, err = r.asker.nc.SubscribeSync(standbySubject) // one that hangs
	r.must(err)
	await("leader")
}

func TestFailuresKeepTheirCode(t *testing.T) {
	r := newRig(t)
	var calls atomic.Int32
	r.serve(leaderSubject, func(_ context.Context, _ question, w io.Writer) error {
		switch calls.Add(1) {
		case 1:
			panic("a hidden name")
		case 2:
			return fmt.Errorf("at first: %w", query.NotFound("no such job"))
		}
		_, _ = io.WriteString(w, "a part")
		return errors.New("the disk failed")
	}, silence)
	_, err := r.ask()
	r.expect(err, http.StatusInternalServerError, "is a bug")
	if strings.Contains(err.Error(), "hidden") {
		t.Errorf("the panic's cause got out: %v", err)
	}
	_, err = r.ask()
	r.expect(err, http.StatusNotFound, "at first: no such job")
	text, err := r.ask()
	r.expect(err, http.StatusInternalServerError, "the disk failed")
	if text != "a part" {
		t.Errorf("got %q before the failure", text)
	}
	r.expect(
		r.asker.ask(t.Context(), leaderSubject, silence, []byte(`{"request": {"newer": 1}}`), io.Discard),
		http.StatusBadRequest,
		"upgrade",
	)
}

func TestEachSideNoticesThatTheOtherHasGone(t *testing.T) {
	r := newRig(t)
	stopped := make(chan error, 4)
	_, stop := r.serve(leaderSubject, follows(stopped), time.Hour)
	r.asker.silence = time.Hour

	ctx, cancel := context.WithCancel(t.Context())
	ended := r.follow(ctx)
	cancel()
	if err := <-ended; !errors.Is(err, context.Canceled) || !errors.Is(<-stopped, errGone) {
		t.Errorf("a cancelled question ended with %v", err)
	}

	ended = r.follow(t.Context())
	r.asker.nc.Close()
	r.expect(<-stopped, http.StatusServiceUnavailable, "stopped hearing")
	r.expect(<-ended, http.StatusServiceUnavailable, "NATS")

	r.asker.nc = r.connect()
	ended = r.follow(t.Context())
	stop()
	r.expect(<-ended, http.StatusServiceUnavailable, "is stopping")

	nc, _ := r.serve(leaderSubject, follows(stopped), time.Hour)
	ended = r.follow(t.Context())
	nc.Close()
	r.expect(<-ended, http.StatusServiceUnavailable, "stopped answering")
}

// shortSilence still allows for a busy machine.
const shortSilence = 5 * beat

func TestSlowIsNotDead(t *testing.T) {
	r := newRig(t)
	r.asker.silence = shortSilence
	r.serve(leaderSubject, func(_ context.Context, _ question, w io.Writer) error {
		time.Sleep(shortSilence + beat)
		_, err := w.Write(make([]byte, 2*window))
		return err
	}, shortSilence)
	pause := shortSilence + beat
	r.must(r.asker.Answer(t.Context(), query.Everything, query.Request{}, writer(func([]byte) error {
		time.Sleep(pause)
		pause = 0
		return nil
	})))
}

func TestPeersThatHangOrLoseFrames(t *testing.T) {
	r := newRig(t)
	stopped := make(chan error, 1)
	r.serve(leaderSubject, follows(stopped), shortSilence)
	in := &receiver{nc: r.asker.nc, id: "hangs"}
	var err error
	in.sub, err = in.nc.SubscribeSync(answerPrefix + in.id)
	r.must(errors.Join(err, in.nc.PublishRequest(leaderSubject, answerPrefix+in.id, []byte("{}"))))
	_, err = in.next(t.Context(), time.Minute)
	r.must(err)
	in.report()

	_, err1 := in.nc.SubscribeSync(readPrefix + "*")
	_, err2 := in.nc.Subscribe("hangs", func(m *nats.Msg) { _ = m.Respond(frame{kind: aliveFrame}.encode()) })
	_, err3 := in.nc.Subscribe("loses", func(m *nats.Msg) { _ = m.Respond(frame{kind: endFrame, position: frameCost}.encode()) })
	r.must(errors.Join(err1, err2, err3))
	r.asker.silence = beat
	r.expect(r.asker.ask(t.Context(), "hangs", time.Minute, nil, io.Discard), http.StatusServiceUnavailable, "stopped answering")
	r.expect(r.asker.ask(t.Context(), "loses", time.Minute, nil, io.Discard), http.StatusServiceUnavailable, "was lost")
	r.expect(<-stopped, http.StatusServiceUnavailable, "stopped hearing")
}

func TestStreamsAreBoundedAndKeepNoQuestionOut(t *testing.T) {
	r := newRig(t)
	stopped := make(chan error, maxStreams)
	r.serve(leaderSubject, func(ctx context.Context, q question, w io.Writer) error {
		if q.Request.Topic.Streams() {
			return follows(stopped)(ctx, q, w)
		}
		return nil
	}, silence)
	for range maxStreams {
		r.follow(t.Context())
	}
	r.expect(
		r.asker.Answer(t.Context(), query.Everything, query.Request{Topic: query.AboutLog}, io.Discard),
		http.StatusTooManyRequests,
		"ask again later",
	)
	for range 2 * maxQuestions { // each gives its slot back
		_, err := r.ask()
		r.must(err)
	}
}
