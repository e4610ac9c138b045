package story

import (
	"io"
	"net"
	"net/url"
	"sync"
	"testing"
)

// Relay is the network between a manager and a worker's API server, on loopback.
type Relay struct {
	// Address is where the manager connects.
	Address string
	server  string

	mu          sync.Mutex
	thawed      *sync.Cond
	cut, frozen bool
	sockets     map[net.Conn]bool
}

func newRelay(tb testing.TB, serverURL string) *Relay {
	tb.Helper()
	server, err := url.Parse(serverURL)
	if err != nil {
		tb.Fatal(err)
	}
	r := &Relay{Address: Address(), server: server.Host, sockets: map[net.Conn]bool{}}
	r.thawed = sync.NewCond(&r.mu)
	listener, err := net.Listen("tcp", r.Address)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() {
		_ = listener.Close()
		r.Cut()
	})
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			go r.serve(near)
		}
	}()
	return r
}

// Cut closes the present connections, and each new one.
func (r *Relay) Cut() { r.set(true, false) }

// Freeze holds back every byte, and closes nothing.
func (r *Relay) Freeze() { r.set(false, true) }

// Mend undoes Cut and Freeze.
func (r *Relay) Mend() { r.set(false, false) }

func (r *Relay) set(cut, frozen bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.cut, r.frozen = cut, frozen
	if cut {
		for socket := range r.sockets {
			_ = socket.Close()
		}
	}
	r.thawed.Broadcast()
}

func (r *Relay) serve(near net.Conn) {
	defer near.Close()
	r.mu.Lock()
	cut := r.cut
	r.sockets[near] = true
	r.mu.Unlock()
	defer func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.sockets, near)
	}()
	if cut {
		return
	}
	far, err := net.Dial("tcp", r.server)
	if err != nil {
		return
	}
	defer far.Close()
	go func() {
		_, _ = io.Copy(valve{near, r}, far)
		_ = near.Close()
	}()
	_, _ = io.Copy(valve{far, r}, near)
}

type valve struct {
	to    io.Writer
	relay *Relay
}

func (v valve) Write(data []byte) (int, error) {
	v.relay.mu.Lock()
	for v.relay.frozen {
		v.relay.thawed.Wait()
	}
	v.relay.mu.Unlock()
	return v.to.Write(data)
}
