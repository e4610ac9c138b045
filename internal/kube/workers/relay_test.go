package workers

import (
	"io"
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// relay is a loopback relay to the test's API server.
type relay struct {
	address      string
	down, frozen atomic.Bool

	mu   sync.Mutex
	near map[net.Conn]bool
}

func newRelay(t *testing.T, server string) *relay {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	r := &relay{address: listener.Addr().String(), near: map[net.Conn]bool{}}
	t.Cleanup(func() {
		r.frozen.Store(false)
		_ = listener.Close()
		r.drop()
	})
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			go r.serve(near, server)
		}
	}()
	return r
}

func (r *relay) serve(near net.Conn, server string) {
	defer near.Close()
	if r.down.Load() {
		return
	}
	far, err := net.Dial("tcp", server)
	if err != nil {
		return
	}
	defer far.Close()
	r.mu.Lock()
	r.near[near] = true
	r.mu.Unlock()
	go func() { _, _ = io.Copy(freezer{near, r}, far) }()
	_, _ = io.Copy(freezer{far, r}, near)
	r.mu.Lock()
	delete(r.near, near)
	r.mu.Unlock()
}

type freezer struct {
	to    io.Writer
	relay *relay
}

func (f freezer) Write(data []byte) (int, error) {
	for f.relay.frozen.Load() {
		time.Sleep(10 * time.Millisecond)
	}
	return f.to.Write(data)
}

// drop closes the present sockets.
func (r *relay) drop() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for near := range r.near {
		_ = near.Close()
	}
}

func (r *relay) idle() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.near) == 0
}
