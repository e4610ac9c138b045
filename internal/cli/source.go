package cli

import (
	"context"
	"errors"
	"io"
	"iter"
	"sync"
	"sync/atomic"

	"github.com/spf13/cobra"

	"github.com/docket-queue/docket/internal/cli/inspect"
	"github.com/docket-queue/docket/internal/log/broker"
	"github.com/docket-queue/docket/internal/log/logsource"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/internal/query/relay"
	"github.com/docket-queue/docket/internal/service"
	"github.com/docket-queue/docket/projections"
	"github.com/docket-queue/docket/store"
)

const clientName = "docket-cli"

// records can be iterated over more than once, unless they come from a pipe.
type records = iter.Seq2[store.Record, error]

var errNoCluster = errors.New(
	"there is no kubeconfig; give --kubeconfig FILE or --server URL, or read a log with --log FILE, --data-dir DIR or --nats-url URL",
)

// source is the flags that say where a log is. With none, it is the live one
// of the kubeconfig's cluster.
type source struct {
	connection
	file, dataDir, natsURL string
	credentials            broker.Credentials

	progress progress
	showing  sync.Mutex
}

func (s *source) register(cmd *cobra.Command) {
	inSection(cmd, logSection, func() {
		cmd.Flags().StringVar(&s.file, "log", "", "read a `FILE` that \"docket log export\" wrote")
		cmd.Flags().StringVar(&s.dataDir, "data-dir", "", "read the `DIR` of a \"docket run\"")
		cmd.Flags().StringVar(&s.natsURL, "nats-url", "", "read from the NATS server at `URL`, up to the log's present end")
		s.credentials.Register(cmd)
	})
	s.connection.register(cmd)
}

// direct reports whether the log is read without asking a cluster.
func (s *source) direct() bool { return s.file+s.dataDir+s.natsURL != "" }

// ask gives use something to ask, as query.Everything.
func (s *source) ask(cmd *cobra.Command, use func(query.Answerer) error) error {
	return s.open(cmd.Context(), func(a query.Answerer) error { return use(withProgress{a, s, cmd.ErrOrStderr()}) })
}

// withProgress shows progress until an answer begins.
type withProgress struct {
	query.Answerer
	source *source
	stderr io.Writer
}

func (p withProgress) Answer(ctx context.Context, v query.Viewer, r query.Request, w io.Writer) error {
	if !p.source.showing.TryLock() { // only one of several questions at a time
		return p.Answerer.Answer(ctx, v, r, w)
	}
	defer p.source.showing.Unlock()
	p.source.progress.begin(p.stderr, "Waiting for the answer")
	defer p.source.progress.end()
	return p.Answerer.Answer(ctx, v, r, w)
}

// open is ask without progress.
func (s *source) open(ctx context.Context, use func(query.Answerer) error) error {
	if s.direct() {
		return s.openLog(ctx, func(ctx context.Context, log logsource.Log) error {
			if live, runs := log.(connected); runs && s.dataDir != "" { // its scheduler has the state at hand
				return use(inspect.Answerer(relay.Client(live.nc), nil))
			} else if runs {
				return use(inspect.Answerer(projections.NewAnswerer(ctx, log, service.Now), nil))
			}
			return use(inspect.Answerer(projections.NewAnswerer(ctx, log, nil), nil))
		})
	}
	if s.credentials != (broker.Credentials{}) {
		return errNoNATS
	}
	config, err := s.restConfig()
	if err != nil {
		return err
	}
	client, err := inspect.Connect(config)
	if err != nil {
		return err
	}
	return interrupted(ctx, use(client))
}

// read opens the log for as long as use runs.
func (s *source) read(ctx context.Context, use func(records) error) error {
	if s.direct() {
		return s.openLog(ctx, func(ctx context.Context, log logsource.Log) error { return use(projections.ForExport(ctx, log)) })
	}
	return s.open(ctx, func(a query.Answerer) error {
		return use(func(yield func(store.Record, error) bool) {
			stream := streamOf(ctx, a, query.Request{Topic: query.AboutLog})
			defer stream.close()
			for record, err := range store.ReadFile(stream) {
				if !yield(record, stream.blame(err)) {
					return
				}
			}
		})
	})
}

// stream is an answer that is read while it comes.
type stream struct {
	*io.PipeReader
	close  func()
	failed atomic.Pointer[error]
}

func streamOf(ctx context.Context, a query.Answerer, r query.Request) *stream {
	ctx, cancel := context.WithCancel(ctx)
	in, out := io.Pipe()
	s := &stream{PipeReader: in, close: func() { cancel(); _ = in.Close() }}
	go func() {
		err := a.Answer(ctx, query.Everything, r, out)
		s.failed.Store(&err)
		out.CloseWithError(err)
	}()
	return s
}

// blame prefers the server's own words to a reader's complaint that the stream broke off.
func (s *stream) blame(err error) error {
	if cause := s.failed.Load(); err != nil && cause != nil && *cause != nil {
		return *cause
	}
	return err
}
