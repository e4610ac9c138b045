package broker

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"sync"
	"sync/atomic"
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
	server   atomic.Pointer[server.Server]
	dataDir  string // empty for a copy
	storeDir string
	release  func() error
	// failed gets the cause when the server has stopped taking writes.
	failed chan string

	mu       sync.Mutex
	conns    []*nats.Conn
	closed   bool
	maxStore int64    // 0 leaves it to the server
	damage   []string // yet to be reported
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
	e := &Embedded{dataDir: dataDir, storeDir: filepath.Join(dataDir, logDir), release: lock.Close}
	if err := hasRoom(dataDir); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot write to the data directory; free some disk space: %w", err), e.release())
	}
	if err := e.examine(false); err != nil {
		return nil, errors.Join(err, e.release())
	}
	return e.open()
}

var (
	errNoDataDir = errors.New("the data directory's name is empty; give a path")
	errStopped   = errors.New("the embedded NATS server has stopped")
)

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
		return nil, fmt.Errorf("the data directory %q is %w", dataDir, ErrInUse)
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
		return nil, errors.Join(
			fmt.Errorf("cannot copy the log in %q; it must be plain readable files, and TMPDIR must have room: %w", dataDir, err),
			remove(),
		)
	}
	return (&Embedded{storeDir: scratch, release: remove}).open()
}

func (e *Embedded) open() (*Embedded, error) {
	e.failed = make(chan string, 1)
	if err := e.start(); err != nil {
		return nil, errors.Join(err, e.release())
	}
	return e, nil
}

func (e *Embedded) start() error {
	s, err := server.NewServer(&server.Options{
		ServerName:        "docket",
		DontListen:        true,
		NoSigs:            true,
		JetStream:         true,
		JetStreamMaxStore: e.maxStore,
		StoreDir:          e.storeDir,
		SyncAlways:        true,
	})
	if err != nil {
		return fmt.Errorf("cannot start the embedded NATS server: %w", err)
	}
	logger := &serverLogger{fatal: make(chan string, 1), failed: e.failed}
	s.SetLogger(logger, false, false)
	s.Start()
	select {
	case cause := <-logger.fatal:
		err = errors.New(cause)
	default:
		if !s.ReadyForConnections(readyWait) {
			err = errors.New("it did not get ready")
		}
	}
	e.server.Store(s)
	if err != nil {
		e.stop()
		return fmt.Errorf("cannot start the embedded NATS server in %q: %w", e.storeDir, err)
	}
	return nil
}

func (e *Embedded) stop() {
	s := e.server.Load()
	s.Shutdown()
	s.WaitForShutdown()
}

// InProcessConn implements nats.InProcessConnProvider, for whichever server runs now.
func (e *Embedded) InProcessConn() (net.Conn, error) {
	if s := e.server.Load(); s.Running() {
		return s.InProcessConn()
	}
	return nil, errStopped
}

// Connect returns a new connection to the server.
func (e *Embedded) Connect(name string) (*nats.Conn, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed {
		return nil, errStopped
	}
	nc, err := nats.Connect("", append(clientOptions(name), nats.InProcessServer(e))...)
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
	e.stop()
	return e.release()
}

// serverLogger passes the server's errors to slog, and keeps it from exiting.
type serverLogger struct{ fatal, failed chan string }

func (l *serverLogger) Fatalf(format string, args ...any) {
	signal(l.fatal, fmt.Sprintf(format, args...))
}

func (l *serverLogger) Errorf(format string, args ...any) {
	slog.Error("embedded NATS server", "error", l.text(format, args))
}

// Warnf is quiet because each recovery after a kill warns.
func (l *serverLogger) Warnf(format string, args ...any) {
	slog.Debug("embedded NATS server", "warning", l.text(format, args))
}

// givingUp matches what the server logs when it stops taking writes. It tells its clients nothing.
var givingUp = regexp.MustCompile(`(?i)critical write error|will be disabled|disabling JetStream`)

func (l *serverLogger) text(format string, args []any) string {
	text := fmt.Sprintf(format, args...)
	if givingUp.MatchString(text) {
		signal(l.failed, text)
	}
	return text
}

func (*serverLogger) Noticef(string, ...any) {}
func (*serverLogger) Debugf(string, ...any)  {}
func (*serverLogger) Tracef(string, ...any)  {}
