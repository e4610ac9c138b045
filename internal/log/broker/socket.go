package broker

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"

	"github.com/nats-io/nats.go"
)

// A running Docket lets commands of the same user read its data directory, through a Unix socket that the lock file
// names. The socket lies elsewhere, since its path must be short, and a backup of the directory would trip over it.

const socketName = "nats.sock"

// ErrInUse means that a running Docket has a data directory.
var ErrInUse = errors.New("in use by a running Docket")

// Share takes connections from ConnectShared until stop is called.
func (e *Embedded) Share(ctx context.Context) (stop func(), err error) {
	removeStaleSocket(ctx, e.dataDir)
	private, err := os.MkdirTemp("", "docket-") // only its owner may enter it
	if err != nil {
		return nil, err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "unix", filepath.Join(private, socketName))
	if err != nil {
		return nil, errors.Join(err, os.Remove(private))
	}
	stop = func() {
		_ = listener.Close() // it removes the socket
		_ = os.Remove(private)
	}
	if err := os.WriteFile(filepath.Join(e.dataDir, lockFile), []byte(private), 0o600); err != nil {
		stop()
		return nil, err
	}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go e.relay(client)
		}
	}()
	return stop, nil
}

func (e *Embedded) relay(client net.Conn) {
	defer func() { _ = client.Close() }()
	server, err := e.InProcessConn()
	if err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(server, client)
		_ = server.Close()
	}()
	_, _ = io.Copy(client, server)
}

// socketOf returns the path of the socket of whichever Docket last had a data directory.
func socketOf(dataDir string) (string, error) {
	private, err := os.ReadFile(filepath.Join(dataDir, lockFile))
	if err == nil && len(private) == 0 {
		err = errors.New("it takes no connections")
	}
	return filepath.Join(string(private), socketName), err
}

// removeStaleSocket tidies up after a kill. One that answers belongs to the Docket of which this directory is a copy.
func removeStaleSocket(ctx context.Context, dataDir string) {
	socket, err := socketOf(dataDir)
	if err != nil {
		return
	}
	if conn, err := new(net.Dialer).DialContext(ctx, "unix", socket); err == nil {
		_ = conn.Close()
	} else if os.Remove(socket) == nil {
		_ = os.Remove(filepath.Dir(socket))
	}
}

// unixSocket dials itself, whatever address it is given.
type unixSocket string

func (s unixSocket) InProcessConn() (net.Conn, error) {
	return new(net.Dialer).DialContext(context.Background(), "unix", string(s))
}

// ConnectShared connects to the Docket that runs on a data directory.
func ConnectShared(dataDir, name string) (nc *nats.Conn, err error) {
	socket, err := socketOf(dataDir)
	if err == nil {
		nc, err = nats.Connect("", append(clientOptions(name), nats.InProcessServer(unixSocket(socket)))...)
	}
	if err != nil {
		return nil, fmt.Errorf("the data directory %q is %w, which cannot be reached: %w; "+
			"run this as its user and on its machine or in its container, or stop it first", dataDir, ErrInUse, err)
	}
	return nc, nil
}
