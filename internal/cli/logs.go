package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/nats-io/nats.go"

	"github.com/docket-queue/docket/internal/log/broker"
	"github.com/docket-queue/docket/internal/log/logsource"
	"github.com/docket-queue/docket/store"
)

var errNoNATS = errors.New("the other --nats flags need --nats-url")

// openLog gives use a context that also ends when the log is out of reach.
func (s *source) openLog(ctx context.Context, use func(context.Context, logsource.Log) error) error {
	var err error
	switch {
	case s.natsURL == "" && s.credentials != (broker.Credentials{}):
		return errNoNATS
	case s.server() != "":
		return errors.New("give only one of --server, --log, --data-dir and --nats-url")
	case s.dataDir+s.natsURL == "":
		err = s.readFile(ctx, func(log records) error { return use(ctx, logsource.Ended(log)) })
	case s.file+s.natsURL == "":
		err = readDataDir(ctx, s.dataDir, use)
	case s.file+s.dataDir == "":
		err = readServer(ctx, s.natsURL, s.credentials, use)
	default:
		return errors.New("give only one of --log, --data-dir and --nats-url")
	}
	return interrupted(ctx, err)
}

func interrupted(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil {
		return errors.New("interrupted before the end of the log")
	}
	return err
}

func (s *source) readFile(ctx context.Context, use func(records) error) error {
	path := s.file
	file, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("cannot read %q: %w; check --log", path, cmp.Or(errors.Unwrap(err), err))
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if info.IsDir() {
		return fmt.Errorf(`%q is a directory; if it is that of a "docket run", give it as --data-dir`, path)
	}
	// Closing fails the next read, and ends one that waits on a pipe.
	defer context.AfterFunc(ctx, func() { _ = file.Close() })()
	return use(func(yield func(store.Record, error) bool) {
		var data io.Reader = file // a pipe gives an error the second time
		if info.Mode().IsRegular() {
			data = &measured{Reader: io.NewSectionReader(file, 0, info.Size()), progress: &s.progress, size: info.Size()}
		}
		for record, err := range store.ReadFile(data) {
			if err != nil {
				err = fmt.Errorf("%q: %w", path, err)
			}
			if !yield(record, err) {
				return
			}
		}
	})
}

func readDataDir(ctx context.Context, dir string, use func(context.Context, logsource.Log) error) (err error) {
	if info, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf(`the data directory %q does not exist; give the --data-dir of a "docket run"`, dir)
	} else if err == nil && !info.IsDir() {
		return fmt.Errorf("%q is not a directory; if it is an exported log, give it as --log", dir)
	}
	server, err := broker.EmbedCopy(dir)
	if errors.Is(err, broker.ErrInUse) {
		nc, err := broker.ConnectShared(dir, clientName)
		if err != nil {
			return err
		}
		return readLive(ctx, nc, use)
	}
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
	return use(ctx, logsource.Stopped{Live: logsource.Live{Log: log}})
}

var errLostNATS = errors.New("lost the connection to NATS before the end of the log; try again once the server is back")

func readServer(ctx context.Context, url string, credentials broker.Credentials, use func(context.Context, logsource.Log) error) error {
	nc, err := credentials.Connect(ctx, url, clientName)
	if err != nil {
		return err
	}
	return readLive(ctx, nc, use)
}

// readLive closes the connection.
func readLive(ctx context.Context, nc *nats.Conn, use func(context.Context, logsource.Log) error) error {
	defer nc.Close()
	// The services wait for a server that is away. A command should end.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	nc.SetDisconnectErrHandler(func(*nats.Conn, error) { cancel() })
	log, err := store.Open(ctx, nc)
	if err == nil {
		err = use(ctx, connected{logsource.Live{Log: log}, ctx, nc})
	}
	switch {
	case errors.Is(err, store.ErrNoLog):
		return fmt.Errorf("%w; give the --nats-url that Docket's services use", err)
	case errors.Is(err, context.Canceled):
		return errLostNATS
	}
	return err
}

// connected is a live log whose reading ends with its connection.
type connected struct {
	logsource.Live
	link context.Context
	nc   *nats.Conn
}

func (c connected) Read(ctx context.Context, after store.Position) records {
	return func(yield func(store.Record, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(c.link, cancel)()
		c.Live.Read(ctx, after)(yield)
	}
}
