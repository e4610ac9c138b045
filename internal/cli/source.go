package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"

	"github.com/nats-io/nats.go"
	"github.com/spf13/cobra"

	"github.com/docket-queue/docket/internal/broker"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/internal/query/web"
	"github.com/docket-queue/docket/store"
)

const clientName = "docket-cli"

// records can be iterated over more than once, unless they come from a pipe.
type records = iter.Seq2[store.Record, error]

var errNoCluster = errors.New("there is no kubeconfig; give --kubeconfig FILE or --server URL, or read a log with --log FILE, --data-dir DIR or --nats-url URL")

// source is the flags that say where a log is. With none, it is the live one
// of the kubeconfig's cluster.
type source struct {
	connection
	file, dataDir, natsURL string
	credentials            broker.Credentials
}

func (s *source) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&s.file, "log", "", "read a `FILE` that \"docket log export\" wrote")
	cmd.Flags().StringVar(&s.dataDir, "data-dir", "", "read the `DIR` of a \"docket run\" that has stopped or was killed")
	cmd.Flags().StringVar(&s.natsURL, "nats-url", "", "read from the NATS server at `URL`, up to the log's present end")
	s.credentials.Register(cmd)
	s.connection.register(cmd)
}

// direct reports whether the log is read without asking a cluster.
func (s *source) direct() bool { return s.file+s.dataDir+s.natsURL != "" }

// ask gives use something to ask, as query.Everything.
func (s *source) ask(cmd *cobra.Command, use func(query.Answerer) error) error {
	config, err := s.restConfig()
	if err != nil {
		return err
	}
	client, err := web.NewClient(config)
	if err != nil {
		return err
	}
	return use(client)
}

// read opens the log for as long as use runs.
func (s *source) read(ctx context.Context, use func(records) error) error {
	var err error
	if s.natsURL == "" && s.credentials != (broker.Credentials{}) {
		return errors.New("the other --nats flags need --nats-url")
	}
	switch {
	case !s.direct():
		return errors.New("say which log to read, with --log FILE, --data-dir DIR or --nats-url URL")
	case s.dataDir+s.natsURL == "":
		err = readFile(ctx, s.file, use)
	case s.file+s.natsURL == "":
		err = readDataDir(ctx, s.dataDir, use)
	case s.file+s.dataDir == "":
		err = readServer(ctx, s.natsURL, s.credentials, use)
	default:
		return errors.New("give only one of --log, --data-dir and --nats-url")
	}
	if err != nil && ctx.Err() != nil {
		return errors.New("interrupted before the end of the log")
	}
	return err
}

func readFile(ctx context.Context, path string, use func(records) error) error {
	file, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("cannot read %q: %w; check --log", path, cmp.Or(errors.Unwrap(err), err))
	}
	defer func() { _ = file.Close() }()
	if info, err := file.Stat(); err == nil && info.IsDir() {
		return fmt.Errorf(`%q is a directory; if it is that of a "docket run", give it as --data-dir`, path)
	}
	// Closing fails the next read, and ends one that waits on a pipe.
	defer context.AfterFunc(ctx, func() { _ = file.Close() })()
	return use(func(yield func(store.Record, error) bool) {
		_, _ = file.Seek(0, io.SeekStart) // a pipe cannot, and then gives an error the second time
		for record, err := range store.ReadFile(file) {
			if err != nil {
				err = fmt.Errorf("%q: %w", path, err)
			}
			if !yield(record, err) {
				return
			}
		}
	})
}

func readDataDir(ctx context.Context, dir string, use func(records) error) (err error) {
	if info, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf(`the data directory %q does not exist; give the --data-dir of a "docket run"`, dir)
	} else if err == nil && !info.IsDir() {
		return fmt.Errorf("%q is not a directory; if it is an exported log, give it as --log", dir)
	}
	server, err := broker.EmbedCopy(dir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, server.Close()) }()
	nc, err := server.Connect(clientName)
	if err != nil {
		return err
	}
	log, err := store.Open(ctx, nc)
	if errors.Is(err, store.ErrNoLog) {
		return fmt.Errorf(`%q holds no readable Docket log; give the --data-dir of a "docket run"`, dir)
	}
	if err != nil {
		return err
	}
	return use(log.Read(ctx))
}

var errLostNATS = errors.New("lost the connection to NATS before the end of the log; try again once the server is back")

func readServer(ctx context.Context, url string, credentials broker.Credentials, use func(records) error) error {
	nc, err := credentials.Connect(ctx, url, clientName)
	if err != nil {
		return err
	}
	defer nc.Close()
	// The services wait for a server that is away. A command should end.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	nc.SetDisconnectErrHandler(func(*nats.Conn, error) { cancel() })
	log, err := store.Open(ctx, nc)
	if err == nil {
		err = use(log.Read(ctx))
	}
	switch {
	case errors.Is(err, store.ErrNoLog):
		return fmt.Errorf("%w; give the --nats-url that Docket's services use", err)
	case errors.Is(err, context.Canceled):
		return errLostNATS
	}
	return err
}
