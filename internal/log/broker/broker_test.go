package broker_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/docket-queue/docket/internal/log/broker"
	"github.com/docket-queue/docket/store"
)

const childDirVariable = "DOCKET_TEST_EMBED_DIR"

// TestMain doubles as the process that a test kills.
func TestMain(m *testing.M) {
	dir := os.Getenv(childDirVariable)
	if dir == "" {
		os.Exit(m.Run())
	}
	ctx := context.Background()
	log := must(store.Create(ctx, must(must(broker.Embed(dir)).Connect("child")), store.Options{}))
	must(log.Append(ctx, store.Facts, 0, []byte("kept")))
	fmt.Println("acknowledged")
	must(io.Copy(io.Discard, os.Stdin))
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
		t.Errorf("got error %v, want one with %q and no secret", err, want)
	}
}

func startServer(t *testing.T, opts *server.Options) *server.Server {
	opts.Host, opts.Port, opts.NoSigs, opts.NoLog = "127.0.0.1", server.RANDOM_PORT, true, true
	s := must(server.NewServer(opts))
	s.Start()
	t.Cleanup(func() { s.Shutdown(); s.WaitForShutdown() })
	if !s.ReadyForConnections(time.Minute) {
		t.Fatal("the server did not start")
	}
	return s
}

func TestConnectExplainsAndKeepsSecrets(t *testing.T) {
	plain := startServer(t, &server.Options{Username: "me", Password: "secret"}).Addr().String()
	rude := must(net.Listen("tcp", "127.0.0.1:0"))
	defer func() { check(rude.Close()) }()
	go func() {
		for conn, err := rude.Accept(); err == nil; conn, err = rude.Accept() {
			_ = conn.Close()
		}
	}()
	for url, want := range map[string]string{
		"":                                      "is empty",
		"nats://me:secret@" + plain:             "no JetStream",
		"nats://me:wrongsecret@" + plain:        "check the credentials",
		"nats://me:secret%zz@" + plain:          "malformed",
		"nats://secret@" + rude.Addr().String(): "that the server runs",
	} {
		_, err := broker.Connect(t.Context(), url, "test")
		wantError(t, err, want)
	}
}

func TestConnectionComesBackAndBuffersNothing(t *testing.T) {
	s := startServer(t, &server.Options{JetStream: true, StoreDir: t.TempDir()})
	nc := must(broker.Connect(t.Context(), s.ClientURL(), "test"))
	defer nc.Close()
	connected, away := nc.StatusChanged(nats.CONNECTED), nc.StatusChanged(nats.RECONNECTING)
	check(s.DisconnectClientByID(must(nc.GetClientID())))
	<-away
	<-connected
	check(nc.Flush())
	s.Shutdown()
	<-away
	if err := nc.Publish("stale", nil); !errors.Is(err, nats.ErrReconnectBufExceeded) {
		t.Errorf("a publish without a server got error %v", err)
	}
}

func TestKilledDirectoryIsReadUntouchedAndReopened(t *testing.T) {
	dir, scratch := filepath.Join(t.TempDir(), "data [1]"), t.TempDir()
	t.Setenv("TMPDIR", scratch)
	child := exec.CommandContext(t.Context(), must(os.Executable()))
	child.Env, child.Stderr = append(os.Environ(), childDirVariable+"="+dir), os.Stderr
	must(child.StdinPipe())
	output := bufio.NewReader(must(child.StdoutPipe()))
	check(child.Start())
	must(output.ReadString('\n'))

	_, err := broker.Embed(dir)
	wantError(t, err, "in use")
	_, err = broker.EmbedCopy(dir)
	wantError(t, err, "in use")
	check(child.Process.Kill())
	_ = child.Wait()

	chmodAll(dir, 0o500)
	before := describe(dir)
	wantKept(t, must(broker.EmbedCopy(dir)))
	if after := describe(dir); !maps.Equal(before, after) {
		t.Errorf("the original changed from %v to %v", before, after)
	}
	if left := must(os.ReadDir(scratch)); len(left) > 0 {
		t.Errorf("the copy left %v behind", left)
	}
	chmodAll(dir, 0o700)

	// The second round shows that Close releases the directory.
	for range 2 {
		wantKept(t, must(broker.Embed(dir)))
	}
}

// wantKept checks for the child's record, and closes the server.
func wantKept(t *testing.T, e *broker.Embedded) {
	t.Helper()
	nc := must(e.Connect("test"))
	var got []string
	for record, err := range must(store.Open(t.Context(), nc)).Read(t.Context()) {
		got = append(got, string(must(record, err).Data))
	}
	check(e.Close())
	if fmt.Sprint(got) != "[kept]" || !nc.IsClosed() {
		t.Errorf("records: %q, connection closed: %t", got, nc.IsClosed())
	}
}

func chmodAll(dir string, mode fs.FileMode) {
	check(filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		return errors.Join(err, os.Chmod(path, mode))
	}))
}

func describe(dir string) map[string]string {
	files := map[string]string{}
	check(filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		check(err)
		files[path] = fmt.Sprint(info.Size(), info.ModTime())
		return nil
	}))
	return files
}

func TestBadDirectoriesAreRefused(t *testing.T) {
	dir := t.TempDir()
	for _, path := range []string{dir, filepath.Join(dir, "absent")} {
		_, err := broker.EmbedCopy(path)
		wantError(t, err, "holds no Docket log")
	}
	if left := must(os.ReadDir(dir)); len(left) > 0 {
		t.Errorf("reading left %v behind", left)
	}
	file := filepath.Join(dir, "log")
	check(os.WriteFile(file, nil, 0o600))
	_, err := broker.Embed(file)
	wantError(t, err, "cannot create the data directory")
	_, err = broker.Embed(dir)
	wantError(t, err, "cannot start the embedded NATS server")
}
