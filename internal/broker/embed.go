package broker

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
)

// What a data directory holds.
const (
	logDir = "log"
	// lockFile is ours because NATS has none: two servers on one directory
	// both acknowledge writes, and one's are lost. The kernel releases the
	// lock when its process dies, so the file itself is never removed.
	lockFile = "lock"
)

// readyWait is a formality: Start returns only once the streams are recovered.
const readyWait = time.Minute

// Embedded is a NATS server inside this process.
type Embedded struct {
	server  *server.Server
	release func() error

	mu     sync.Mutex
	conns  []*nats.Conn
	closed bool
}

// Embed starts a server that keeps its streams under dataDir, and syncs each
// write before acknowledging it. It refuses a directory that is in use.
func Embed(dataDir string) (*Embedded, error) {
	if dataDir == "" {
		return nil, errNoDataDir
	}
	if err := os.MkdirAll(dataDir, 0o700); err != nil {
		return nil, fmt.Errorf("cannot create the data directory; choose one that you can write to: %w", err)
	}
	lock := flock.New(filepath.Join(dataDir, lockFile))
	switch locked, err := lock.TryLock(); {
	case err != nil:
		return nil, fmt.Errorf("cannot lock the data directory; choose one that you can write to: %w", err)
	case !locked:
		return nil, fmt.Errorf("the data directory %q is in use by another Docket; stop that one or choose another directory", dataDir)
	}
	return start(filepath.Join(dataDir, logDir), lock.Close)
}

var errNoDataDir = errors.New("the data directory's name is empty; give a path")

// EmbedCopy starts a server on a temporary copy of a data directory whose
// Docket has stopped or was killed. Opening a stream can repair it, so the
// original is only read. Close removes the copy.
func EmbedCopy(dataDir string) (*Embedded, error) {
	if dataDir == "" {
		return nil, errNoDataDir
	}
	lock := flock.New(filepath.Join(dataDir, lockFile), flock.SetFlag(os.O_RDONLY))
	defer func() { _ = lock.Close() }()
	if locked, err := lock.TryRLock(); err == nil && !locked {
		return nil, fmt.Errorf("the data directory %q is in use by a running Docket; stop it first", dataDir)
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot read the data directory %q: %w", dataDir, err)
	}
	original := os.DirFS(filepath.Join(dataDir, logDir))
	if streams, _ := fs.Glob(original, "jetstream/*/streams/*"); len(streams) == 0 {
		return nil, fmt.Errorf(`%q holds no Docket log; give the --data-dir of a "docket run"`, dataDir)
	}
	scratch, err := os.MkdirTemp("", "docket-log-")
	if err != nil {
		return nil, fmt.Errorf("cannot copy the log; set TMPDIR to a directory that you can write to: %w", err)
	}
	remove := func() error { return os.RemoveAll(scratch) }
	// The wrapper hides ReadLink: a copied link would lead back to the original.
	if err := os.CopyFS(scratch, struct{ fs.FS }{original}); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot copy the log in %q; it must be plain readable files, and TMPDIR must have room: %w", dataDir, err), remove())
	}
	return start(scratch, remove)
}

// start runs a server on storeDir. It calls release once that has stopped.
func start(storeDir string, release func() error) (*Embedded, error) {
	s, err := server.NewServer(&server.Options{
		ServerName: "docket",
		DontListen: true,
		NoSigs:     true,
		JetStream:  true,
		StoreDir:   storeDir,
		SyncAlways: true,
	})
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot start the embedded NATS server: %w", err), release())
	}
	logger := &serverLogger{fatal: make(chan string, 1)}
	s.SetLogger(logger, false, false)
	s.Start()
	e := &Embedded{server: s, release: release}
	select {
	case cause := <-logger.fatal:
		err = errors.New(cause)
	default:
		if !s.ReadyForConnections(readyWait) {
			err = errors.New("it did not get ready")
		}
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot start the embedded NATS server in %q: %w", storeDir, err), e.Close())
	}
	return e, nil
}

// Connect returns a new connection to the server.
func (e *Embedded) Connect(name string) (*nats.Conn, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed {
		return nil, errors.New("the embedded NATS server has stopped")
	}
	nc, err := nats.Connect("", append(clientOptions(name), nats.InProcessServer(e.server))...)
	if err != nil {
		return nil, fmt.Errorf("cannot connect to the embedded NATS server: %w", err)
	}
	e.conns = append(e.conns, nc)
	return nc, nil
}

// Close closes the server's connections, stops it and releases its directory.
func (e *Embedded) Close() error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed {
		return nil
	}
	e.closed = true
	for _, nc := range e.conns {
		nc.Close()
	}
	e.server.Shutdown()
	e.server.WaitForShutdown()
	return e.release()
}

// serverLogger passes the server's errors to slog, and keeps it from exiting.
type serverLogger struct{ fatal chan string }

func (l *serverLogger) Fatalf(format string, args ...any) {
	select {
	case l.fatal <- fmt.Sprintf(format, args...):
	default:
	}
}

func (*serverLogger) Errorf(format string, args ...any) {
	slog.Error("embedded NATS server", "error", fmt.Sprintf(format, args...))
}

// Warnf is quiet because each recovery after a kill warns.
func (*serverLogger) Warnf(format string, args ...any) {
	slog.Debug("embedded NATS server", "warning", fmt.Sprintf(format, args...))
}

func (*serverLogger) Noticef(string, ...any) {}
func (*serverLogger) Debugf(string, ...any)  {}
func (*serverLogger) Tracef(string, ...any)  {}
